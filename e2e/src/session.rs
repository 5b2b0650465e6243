//! Starting the real host.

use std::path::Path;
use std::process::Command;

use crate::{Output, Reply, Request, Run, Sandbox, host, in_order};

/// One `claude -p`, not yet started. Made by [`Sandbox::claude`].
///
/// Without [`replies`](Self::replies) or [`model`](Self::model), the sandbox's model goes on as it
/// was last scripted. At first it says "done" to everything.
#[must_use = "nothing starts before `run`"]
pub struct Session<'a> {
    sandbox: &'a Sandbox,
    command: Command,
    prompt: String,
    allowed: String,
}

impl<'a> Session<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, prompt: &str) -> Self {
        let mut command = sandbox.command(host());
        command
            .args(["-p", "--output-format", "stream-json", "--verbose"])
            .args(["--include-hook-events", "--permission-mode", "manual"]);
        let allowed = "Bash,Edit,Write,Read,NotebookEdit,Grep,Glob,Monitor,Agent,Skill";
        Self {
            sandbox,
            command,
            prompt: prompt.to_owned(),
            allowed: allowed.to_owned(),
        }
    }

    /// The model gives these replies [`in_order`].
    pub fn replies(self, replies: impl IntoIterator<Item = Reply>) -> Self {
        self.model(in_order(replies))
    }

    /// The model answers each request through this function, which may be called from several
    /// threads at once.
    ///
    /// ```no_run
    /// # use e2e::{Sandbox, bash, say, subagent};
    /// # let sandbox = Sandbox::new();
    /// let session = sandbox.claude("go").model(|request| {
    ///     match (request.is_subagent(), request.turn()) {
    ///         (false, 0) => subagent("general-purpose", "make a file"),
    ///         (true, 0) => bash("touch made"),
    ///         _ => say("done"),
    ///     }
    /// });
    /// ```
    pub fn model(self, script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        self.sandbox.set_model(script);
        self
    }

    /// Goes on with the session of an earlier run.
    pub fn resume(self, earlier: &Run) -> Self {
        self.flags(&["--resume", earlier.session_id()])
    }

    /// Adds arguments, such as `--continue` or `--plugin-dir DIR`.
    pub fn flags(mut self, flags: &[&str]) -> Self {
        self.command.args(flags);
        self
    }

    /// Replaces the tools that need no permission, separated by commas. By default these are the
    /// shell, the file tools, `Agent` and `Skill`. With `""`, every call that would prompt is refused.
    pub fn allow(mut self, tools: &str) -> Self {
        tools.clone_into(&mut self.allowed);
        self
    }

    /// Starts the host in another directory of the project.
    pub fn in_dir(mut self, dir: impl AsRef<Path>) -> Self {
        self.command.current_dir(self.sandbox.path(dir));
        self
    }

    /// Runs the host to its end. Fails the test if no session began, so that a host that does not
    /// start never passes for a hook that blocked.
    #[track_caller]
    pub fn run(mut self) -> Run {
        if !self.allowed.is_empty() {
            self.command.args(["--allowedTools", &self.allowed]);
        }
        let before = self.sandbox.requests().len();
        let output = Output::of(&mut self.command, &self.prompt);
        let events: Vec<_> = output
            .stdout
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect();
        assert!(!events.is_empty(), "the host did not start\n{output}");
        Run {
            requests: self.sandbox.requests().split_off(before),
            events,
            code: output.code,
            stderr: output.stderr,
            home: self.sandbox.home().into(),
        }
    }
}
