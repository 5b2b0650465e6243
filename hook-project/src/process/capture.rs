//! Draining a process's output while keeping only a part of it.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Which bytes of a stream are kept, and how many.
#[derive(Clone, Copy, Debug)]
pub(super) enum Keep {
    Start(usize),
    End(usize),
}

#[derive(Default)]
struct Kept {
    bytes: VecDeque<u8>,
    cut: bool,
}

pub(super) struct Capture {
    streams: [Arc<Mutex<Kept>>; 2],
    /// Nothing is ever sent. It disconnects when the last reader has seen the end of its pipe.
    readers: Receiver<()>,
}

impl Capture {
    /// Returns the ends to give to the process as its output and its errors.
    pub(super) fn start(keep: Keep, merged: bool) -> io::Result<(Self, PipeWriter, PipeWriter)> {
        let (alive, readers) = mpsc::channel();
        let streams: [Arc<Mutex<Kept>>; 2] = Default::default();
        let open = |kept: &Arc<Mutex<Kept>>| {
            let (reader, writer) = io::pipe()?;
            let (kept, alive) = (Arc::clone(kept), alive.clone());
            std::thread::Builder::new().spawn(move || drain(reader, &kept, keep, alive))?;
            io::Result::Ok(writer)
        };
        let stdout = open(&streams[0])?;
        let stderr = if merged {
            stdout.try_clone()?
        } else {
            open(&streams[1])?
        };
        Ok((Self { streams, readers }, stdout, stderr))
    }

    pub(super) fn wait_until_closed(&self, patience: Duration) -> bool {
        self.readers.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected)
    }

    /// The output, the errors, and whether either was cut.
    pub(super) fn finish(self, patience: Duration) -> (Vec<u8>, Vec<u8>, bool) {
        self.wait_until_closed(patience);
        let [stdout, stderr] = self
            .streams
            .map(|kept| std::mem::take(&mut *kept.lock().unwrap_or_else(PoisonError::into_inner)));
        (
            stdout.bytes.into(),
            stderr.bytes.into(),
            stdout.cut || stderr.cut,
        )
    }
}

fn drain(mut pipe: PipeReader, kept: &Mutex<Kept>, keep: Keep, _alive: Sender<()>) {
    let mut chunk = [0; 16 << 10];
    loop {
        let length = match pipe.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(length) => length,
        };
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.bytes.extend(&chunk[..length]);
        let received = kept.bytes.len();
        match keep {
            Keep::Start(most) => kept.bytes.truncate(most),
            Keep::End(most) => drop(kept.bytes.drain(..received.saturating_sub(most))),
        }
        kept.cut |= kept.bytes.len() < received;
    }
}
