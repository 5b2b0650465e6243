//! A Stop with learning on: a turn early in a session, beside one after 100 MB of transcript.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::{Bench, Contender};

/// With one session the worker is never due, so no model is called.
const HOOKS_TOML: &str = "[learning]\nenabled = true\n";
/// A turn is about 50 kB.
const TURNS_IN_100_MB: usize = 2000;

pub fn run(bench: &Bench) -> Result<()> {
    let program = bench.program("hook-stop")?;
    let session = |name, turns| Session::new(bench, name, turns);
    let (early, late) = (session("early", 0)?, session("late", TURNS_IN_100_MB)?);
    let mut turns = [
        early.next_turn(bench, "An early turn", &program),
        late.next_turn(bench, "A turn after 100 MB", &program),
    ];
    bench.compare("A Stop after one more turn", 50, &mut turns)?;

    let unread = session("unread", TURNS_IN_100_MB)?;
    let observations = unread.observations();
    let forget =
        move || Ok(fs::create_dir_all(&observations).and(fs::remove_dir_all(&observations))?);
    let first = unread.stop(bench, "All 100 MB at once", &program);
    bench.compare(
        "A session's first Stop",
        5,
        &mut [first.before_each(forget)],
    )
}

struct Session {
    project: PathBuf,
    transcript: PathBuf,
    turns: usize,
}

impl Session {
    fn new(bench: &Bench, name: &str, turns: usize) -> Result<Self> {
        let transcript = bench.home().join(format!("{name}.jsonl"));
        append(&transcript, 0..turns)?;
        let project = bench.project(name, [(".claude/hooks.toml", HOOKS_TOML)])?;
        Ok(Self {
            project,
            transcript,
            turns,
        })
    }

    fn observations(&self) -> PathBuf {
        self.project.join(".claude/learning/sessions")
    }

    /// A Stop, which counts only if it has recorded the transcript to its end.
    fn stop(&self, bench: &Bench, name: &str, program: &Path) -> Contender {
        let payload = json!({
            "hook_event_name": "Stop", "session_id": "bench",
            "transcript_path": self.transcript, "cwd": self.project,
        });
        let (observations, transcript) = (self.observations(), self.transcript.clone());
        let is_recorded = move || -> Result<bool> {
            let end = format!("\"offset\":{},", fs::metadata(&transcript)?.len());
            let mut files = fs::read_dir(&observations)?.flatten();
            Ok(files
                .any(|file| fs::read_to_string(file.path()).is_ok_and(|text| text.contains(&end))))
        };
        let stop = bench.contender(name, program, &self.project).input(payload);
        stop.expect(move |output| output.stdout.is_empty() && is_recorded().unwrap_or(false))
    }

    fn next_turn(mut self, bench: &Bench, name: &str, program: &Path) -> Contender {
        self.stop(bench, name, program).before_each(move || {
            self.turns += 1;
            append(&self.transcript, self.turns - 1..self.turns)
        })
    }
}

/// In each turn the person types a line, and the agent reads ten files and answers.
fn append(transcript: &Path, turns: Range<usize>) -> Result<()> {
    let mut file = BufWriter::new(File::options().create(true).append(true).open(transcript)?);
    let source = "let total = items.iter().sum::<u64>();\n".repeat(118);
    for turn in turns {
        let mut row = |role: &str, content| {
            writeln!(
                file,
                "{}",
                json!({"type": role, "message": {"content": content}})
            )
        };
        row(
            "user",
            json!(format!(
                "Step {turn}: rename the field, and this time keep the tests beside the code."
            )),
        )?;
        for call in 0..10 {
            let id = format!("toolu_{turn}_{call}");
            let input = json!({"file_path": "src/lib.rs"});
            row(
                "assistant",
                json!([{"type": "tool_use", "id": id, "name": "Read", "input": input}]),
            )?;
            row(
                "user",
                json!([{"type": "tool_result", "tool_use_id": id, "content": source}]),
            )?;
        }
        row("assistant", json!([{"type": "text", "text": "Done."}]))?;
    }
    Ok(file.flush()?)
}
