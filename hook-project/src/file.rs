//! Reading a file that somebody else put there.
//!
//! A name in a project may be a link to `/dev/zero`, a pipe that nobody writes to, or a file of any
//! size. Nothing here waits for one of those or holds it in memory.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// What [`read`] and [`read_to_string`] take at most, in bytes.
pub const LARGEST: u64 = 16 << 20;

/// Opens a regular file. A link to `/dev/null`, with which people blank a file, counts as one.
pub fn open(path: impl AsRef<Path>) -> io::Result<File> {
    let path = path.as_ref();
    let is_blank = || fs::canonicalize(path).is_ok_and(|real| real == Path::new("/dev/null"));
    match fs::metadata(path)?.is_file() || is_blank() {
        true => File::open(path),
        false => Err(io::Error::new(
            ErrorKind::InvalidInput,
            "it is not a regular file",
        )),
    }
}

/// At most the first `bytes` of a regular file.
pub fn read_start(path: impl AsRef<Path>, bytes: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::with_capacity(4096);
    open(path)?.take(bytes).read_to_end(&mut content)?;
    Ok(content)
}

/// A whole regular file. One of more than `limit` bytes is an error.
pub fn read_up_to(path: impl AsRef<Path>, limit: u64) -> io::Result<Vec<u8>> {
    let content = read_start(path, limit.saturating_add(1))?;
    if content.len() as u64 <= limit {
        return Ok(content);
    }
    let limit = match limit >> 20 {
        0 => format!("{limit} bytes"),
        mebibytes => format!("{mebibytes} MiB"),
    };
    Err(io::Error::new(
        ErrorKind::FileTooLarge,
        format!("it is larger than {limit}"),
    ))
}

/// As [`fs::read`], for a regular file of at most [`LARGEST`] bytes.
pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    read_up_to(path, LARGEST)
}

/// As [`fs::read_to_string`], for a regular file of at most [`LARGEST`] bytes.
pub fn read_to_string(path: impl AsRef<Path>) -> io::Result<String> {
    io::read_to_string(&*read(path)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scratch;

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let scratch = Scratch::new();
        let file = scratch.write("a", "12345");
        assert_eq!(read_up_to(&file, 5).unwrap(), b"12345");
        assert_eq!(read_start(&file, 2).unwrap(), b"12");
        assert_eq!(
            read_up_to(&file, 4).unwrap_err().kind(),
            ErrorKind::FileTooLarge
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_device_or_a_pipe_is_refused_unread() {
        let scratch = Scratch::new();
        let pipe = scratch.root().join("pipe");
        let made = std::process::Command::new("mkfifo").arg(&pipe).status();
        assert!(made.unwrap().success());
        for path in [Path::new("/dev/zero"), &pipe] {
            assert_eq!(read(path).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
        assert_eq!(read("/dev/null").unwrap(), b"");
    }
}
