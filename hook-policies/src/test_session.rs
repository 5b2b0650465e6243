//! A session for tests, in which shell commands really run between the journal's looks.

use hook_core::Policy;
use hook_core::event::{PostToolUse, PostToolUseFailure, PreToolUse, Stop, UserPromptSubmit};
use hook_core::testing::{Outcome, Sample};
use hook_guard::Inspection;
use hook_project::Environment;
use hook_project::journal::{Journal, Moment};
use hook_project::process::Process;
use hook_project::testing::Scratch;

pub(crate) struct Session<P> {
    pub(crate) scratch: Scratch,
    policy: fn(Environment) -> P,
}

impl<P> Session<P>
where
    P: Policy<PostToolUse> + Policy<PostToolUseFailure> + Policy<Stop> + 'static,
{
    /// A repository with these files committed, after the first prompt.
    pub(crate) fn start(
        config: &str,
        files: &[(&str, &str)],
        policy: fn(Environment) -> P,
    ) -> Self {
        let scratch = Scratch::with_config(config);
        for (name, content) in files {
            scratch.write(name, content);
        }
        scratch.commit();
        scratch.git(&["config", "user.name", "Test"]);
        scratch.git(&["config", "user.email", "test@example.com"]);
        let session = Self { scratch, policy };
        session.prompt();
        session
    }

    pub(crate) fn prompt(&self) {
        let prompt = self
            .here(Sample::<UserPromptSubmit>::prompt("Go on"))
            .event();
        let journal = Journal::of(&self.scratch.project());
        journal.mark(&prompt.common, Moment::Prompt).unwrap();
    }

    /// Runs a line, and then the policy.
    pub(crate) fn bash(&self, line: &str) -> Outcome {
        let policy = (self.policy)(self.scratch.environment());
        match self.unwatched(line) {
            true => self
                .here(Sample::<PostToolUse>::bash(line).set("tool_use_id", "t"))
                .run(policy),
            false => self
                .here(Sample::<PostToolUseFailure>::bash(line).set("tool_use_id", "t"))
                .run(policy),
        }
    }

    /// As [`Self::bash`], through a script whose text no hook sees.
    pub(crate) fn script(&self, body: &str) -> Outcome {
        self.scratch.write(self.scratch.home().join("script"), body);
        self.bash("cat ~/script | sh")
    }

    /// Runs a line with no hook after it, and returns whether it succeeded.
    pub(crate) fn unwatched(&self, line: &str) -> bool {
        let call = self
            .here(Sample::<PreToolUse>::bash(line).set("tool_use_id", "t"))
            .event();
        let project = self.scratch.project();
        let reach = Inspection::new(&project, call.tool(), None).call().reach();
        Journal::of(&project).before_call(&call, &reach).unwrap();
        let shell = Process::shell(line).env("HOME", self.scratch.home());
        shell.dir(self.scratch.root()).run().unwrap().succeeded()
    }

    /// The stop is a boundary for the journal, whether or not the policy looks.
    pub(crate) fn stop(&self, is_again: bool) -> Outcome {
        let stop = self.here(Sample::<Stop>::new().set("stop_hook_active", is_again));
        let outcome = stop.run((self.policy)(self.scratch.environment()));
        let journal = Journal::of(&self.scratch.project());
        journal.mark(&stop.event().common, Moment::Stop).unwrap();
        outcome
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.scratch.root().join(name)).unwrap()
    }

    fn here<E: hook_core::Event>(&self, sample: Sample<E>) -> Sample<E> {
        sample.set("session_id", "s").in_dir(self.scratch.root())
    }
}
