//! Spelling a path so that it can be compared with another.

use std::path::{Component, Path, PathBuf};

/// Removes `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in dunce::simplified(path).components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

/// Follows symlinks as far as the path exists, and keeps the rest as written.
pub fn resolve(path: &Path) -> PathBuf {
    let through = |existing: &Path| {
        let real = dunce::canonicalize(existing).ok()?;
        Some(real.join(path.strip_prefix(existing).ok()?))
    };
    normalize(
        path.ancestors()
            .find_map(through)
            .as_deref()
            .unwrap_or(path),
    )
}

/// A relative path with `/` between its parts on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path as a program such as git prints it. On Unix it need not be UTF-8.
pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_removed() {
        for (path, normal) in [
            ("/a/./b/../c", "/a/c"),
            ("/../a", "/a"),
            ("../../a", "../../a"),
        ] {
            assert_eq!(normalize(Path::new(path)), Path::new(normal));
        }
    }
}
