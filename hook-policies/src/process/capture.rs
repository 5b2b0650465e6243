//! Draining a process's output while keeping only its end.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

#[derive(Default)]
struct Tail {
    bytes: VecDeque<u8>,
    cut: bool,
}

pub(super) struct Capture {
    tails: [Arc<Mutex<Tail>>; 2],
    /// Nothing is ever sent. It disconnects when the last reader has seen the end of its pipe.
    readers: Receiver<()>,
}

impl Capture {
    /// Returns the ends to give to the process as its output and its errors.
    pub(super) fn start(keep: usize, merged: bool) -> io::Result<(Self, PipeWriter, PipeWriter)> {
        let (alive, readers) = mpsc::channel();
        let tails: [Arc<Mutex<Tail>>; 2] = Default::default();
        let open = |tail: &Arc<Mutex<Tail>>| {
            let (reader, writer) = io::pipe()?;
            let (tail, alive) = (Arc::clone(tail), alive.clone());
            std::thread::Builder::new().spawn(move || drain(reader, &tail, keep, alive))?;
            io::Result::Ok(writer)
        };
        let stdout = open(&tails[0])?;
        let stderr = if merged {
            stdout.try_clone()?
        } else {
            open(&tails[1])?
        };
        Ok((Self { tails, readers }, stdout, stderr))
    }

    pub(super) fn wait_until_closed(&self, patience: Duration) -> bool {
        self.readers.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected)
    }

    /// The output, the errors, and whether either was cut.
    pub(super) fn finish(self, patience: Duration) -> (Vec<u8>, Vec<u8>, bool) {
        self.wait_until_closed(patience);
        let [stdout, stderr] = self
            .tails
            .map(|tail| std::mem::take(&mut *tail.lock().unwrap_or_else(PoisonError::into_inner)));
        (
            stdout.bytes.into(),
            stderr.bytes.into(),
            stdout.cut || stderr.cut,
        )
    }
}

fn drain(mut pipe: PipeReader, tail: &Mutex<Tail>, keep: usize, _alive: Sender<()>) {
    let mut chunk = [0; 16 << 10];
    loop {
        let length = match pipe.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(length) => length,
        };
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.bytes.extend(&chunk[..length]);
        let excess = tail.bytes.len().saturating_sub(keep);
        tail.bytes.drain(..excess);
        tail.cut |= excess > 0;
    }
}
