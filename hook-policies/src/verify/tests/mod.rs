//! The gate as an agent meets it. The checks are `sh`, and count their runs outside the project.
#![cfg(unix)]

mod before;
mod changed_files;
mod fairness;
mod review;
mod running;
mod stopping;
mod subagents;
mod verdicts;
mod weakened;

use std::fs;

use hook_core::Event;
use hook_core::testing::{Outcome, Sample};
use hook_project::testing::Scratch;
use serde_json::json;

use super::*;

/// Red while `api/code` says `bad`.
const CHECK: &str = r#"
[[check]]
name = "api"
files = ["api/**"]
dir = "api"
run = 'COUNT; cat code; ! grep -q bad code'
before = ["git push"]
"#;

struct Session {
    scratch: Scratch,
    id: &'static str,
}

impl Session {
    /// A project without git, in which no hook has run.
    fn unborn(hooks_toml: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("api/code", "good");
        let session = Self { scratch, id: "one" };
        session.configure(hooks_toml);
        session
    }

    fn started(hooks_toml: &str) -> Self {
        let session = Self::unborn(hooks_toml);
        session.scratch.commit();
        session.start("startup");
        session.prompt("go");
        session
    }

    fn configure(&self, hooks_toml: &str) {
        let count = format!("echo >> \"{}/runs\"", self.scratch.home().display());
        self.write(".claude/hooks.toml", &hooks_toml.replace("COUNT", &count));
    }

    fn write(&self, path: &str, text: &str) {
        self.scratch.write(path, text);
    }

    fn runs(&self) -> usize {
        fs::read(self.scratch.home().join("runs")).map_or(0, |lines| lines.len())
    }

    fn sample<E: Event>(&self, sample: Sample<E>) -> Sample<E> {
        sample
            .set("session_id", self.id)
            .in_dir(self.scratch.root())
    }

    fn fire<E: Event>(&self, sample: Sample<E>) -> Outcome
    where
        Verify: Policy<E>,
    {
        sample.run(Verify::new(self.scratch.environment()))
    }

    fn start(&self, source: &str) {
        let start = self.sample(Sample::<SessionStart>::new());
        assert_silent(self.fire(start.set("source", source)));
    }

    fn prompt(&self, text: &str) {
        assert_silent(self.fire(self.sample(Sample::<UserPromptSubmit>::prompt(text))));
    }

    fn stop(&self) -> Outcome {
        self.fire(self.sample(Sample::<Stop>::new()))
    }

    /// Stops until it is let go.
    fn blocks(&self) -> usize {
        let again = || self.sample(Sample::<Stop>::new().set("stop_hook_active", true));
        (0..20)
            .take_while(|_| !self.fire(again()).goes_ahead())
            .count()
    }

    /// Changes a file before each stop, until it is let go.
    fn blocks_while_trying(&self) -> usize {
        let is_blocked = |attempt: &usize| {
            self.write("api/code", &format!("bad, attempt {attempt}"));
            !self.stop().goes_ahead()
        };
        (0..20).take_while(is_blocked).count()
    }

    /// What the log says, as in `Block api`.
    fn log(&self) -> Vec<String> {
        let decisions = log::read(&self.scratch.project().state()).into_iter();
        decisions
            .map(|it| format!("{:?} {}", it.verdict, it.rule))
            .collect()
    }

    fn bash(&self, command: &str) -> Outcome {
        self.fire(self.sample(Sample::<PreToolUse>::bash(command)))
    }
}

#[track_caller]
fn assert_silent(outcome: Outcome) {
    outcome.assert_runs().assert_flawless();
    assert_eq!((outcome.message, outcome.context), (None, None));
}
