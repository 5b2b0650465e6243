//! Reads a session's transcript as a stream of typed entries.
//!
//! ```no_run
//! use hook_core::transcript::{Kind, Transcript};
//!
//! # fn main() -> std::io::Result<()> {
//! # let (path, saved_offset) = ("session.jsonl", 0);
//! let mut transcript = Transcript::resume(path, saved_offset)?;
//! for entry in &mut transcript {
//!     if let Kind::Human(message) = entry?.kind {
//!         println!("{}", message.text);
//!     }
//! }
//! let saved_offset = transcript.offset();
//! # Ok(()) }
//! ```
//!
//! - Rows that are unknown or damaged are skipped. Only a failure to read is an error.
//! - A half-written last line is left for the next read.
//! - An entry depends on its own row alone, so reading in parts gives the same entries as reading
//!   at once. The one exception is noted at [`LoadedBy::Read`].
//! - Memory is bounded. In a row over 1 MiB, a long text keeps at least its first and last 32 KiB,
//!   with ` […] ` between them, and a long list loses its end.
//!
//! A subagent's own transcript, `SESSION/subagents/agent-ID.jsonl`, reads the same way.
//!
//! So do the transcripts of Codex, Gemini CLI and Copilot CLI, as far as they hold the same things:
//! what the person and the agent said, and the calls with their results.

mod clip;
mod dialog;
mod entry;
mod markup;
mod other_hosts;
mod row;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

pub use entry::{
    AgentFinished, AgentStarted, Entry, Human, Kind, LoadedBy, PlanApproved, SkillLoad,
    SlashCommand, TaskNotification, ToolResult, ToolUse, Typed,
};

/// A row up to this size is read whole.
const WHOLE_ROW: u64 = 1 << 20;

/// An iterator over the [entries](Entry) of a transcript.
#[derive(Debug)]
pub struct Transcript<R = BufReader<File>> {
    source: R,
    line: Vec<u8>,
    rows: row::Rows,
    ready: VecDeque<Entry>,
    row_start: u64,
    row_end: u64,
    ended: bool,
}

impl Transcript {
    /// Reads a file from its start.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::resume(path, 0)
    }

    /// Reads a file from an earlier [`offset`](Self::offset). A file that is now shorter than
    /// that has been replaced, and is read from its start: `offset` is then 0.
    pub fn resume(path: impl AsRef<Path>, offset: u64) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let offset = if offset <= file.metadata()?.len() {
            offset
        } else {
            0
        };
        file.seek(SeekFrom::Start(offset))?;
        let mut transcript = Self::new(BufReader::with_capacity(64 << 10, file));
        transcript.row_end = offset;
        Ok(transcript)
    }
}

impl<R: BufRead> Transcript<R> {
    /// Reads from any source, such as a byte slice.
    pub fn new(source: R) -> Self {
        Self {
            source,
            line: Vec::new(),
            rows: row::Rows::default(),
            ready: VecDeque::new(),
            row_start: 0,
            row_end: 0,
            ended: false,
        }
    }

    /// The byte at which to [`resume`](Transcript::resume) without losing an entry. If the
    /// iterator was left among the entries of one row, that row is read again.
    pub fn offset(&self) -> u64 {
        if self.ready.is_empty() {
            self.row_end
        } else {
            self.row_start
        }
    }

    fn read_row(&mut self) -> io::Result<()> {
        let mut length = self.read_piece()?;
        let mut clipper = None;
        if length == WHOLE_ROW && !self.line.ends_with(b"\n") {
            let clipper = clipper.insert(clip::Clipper::default());
            clipper.feed(&self.line);
            while !self.line.is_empty() && !self.line.ends_with(b"\n") {
                length += self.read_piece()?;
                clipper.feed(&self.line);
            }
        }
        let row = clipper.as_ref().map_or(&self.line[..], clip::Clipper::row);

        self.ended = !self.line.ends_with(b"\n");
        if !self.ended || row::is_whole(row) {
            self.ready.extend(self.rows.entries(row));
            self.row_start = self.row_end;
            self.row_end += length;
        }
        Ok(())
    }

    fn read_piece(&mut self) -> io::Result<u64> {
        self.line.clear();
        let length = (&mut self.source)
            .take(WHOLE_ROW)
            .read_until(b'\n', &mut self.line)?;
        Ok(length as u64)
    }
}

impl<R: BufRead> Iterator for Transcript<R> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.ended {
            if let Err(error) = self.read_row() {
                self.ended = true;
                return Some(Err(error));
            }
        }
        self.ready.pop_front().map(Ok)
    }
}

#[cfg(test)]
mod tests;
