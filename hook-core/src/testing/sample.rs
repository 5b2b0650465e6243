//! Builds an event in a line, and runs a hook on it.

use std::env;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{OnFailure, Outcome, Reply, hosts, judge_in, payloads};
use crate::event::{AnyEvent, EventKind, UserPromptSubmit};
use crate::{Event, Hook, Host, Policy, ToolEvent};

/// A payload of the event `E`, with every field that the host always sends.
///
/// ```
/// use hook_core::{event::*, testing::Sample};
///
/// let edit = Sample::<PostToolUse>::edit("src/a.ts", "let", "const").in_dir("/project").event();
/// assert!(edit.tool().path().unwrap().ends_with("project/src/a.ts"));
///
/// let stop = Sample::<Stop>::new().set("stop_hook_active", true).event();
/// assert!(stop.stop_hook_active);
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Sample<E = AnyEvent> {
    kind: EventKind,
    host: Host,
    cwd: PathBuf,
    fields: Value,
    on_failure: OnFailure,
    timeout: Duration,
    event: PhantomData<fn() -> E>,
}

impl Sample {
    /// A sample of an event that is chosen at run time.
    pub fn of(kind: EventKind) -> Self {
        Self::with_kind(kind)
    }
}

impl<E: Event + Default> Default for Sample<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Event + Default> Sample<E> {
    /// A harmless sample in the current directory. A tool event is about `echo hello`.
    pub fn new() -> Self {
        Self::with_kind(E::KIND.expect("the types with a default are single events"))
    }
}

impl<E: ToolEvent + Default> Sample<E> {
    /// A call of any tool.
    pub fn tool(name: &str, input: Value) -> Self {
        Self::new().set("tool_name", name).set("tool_input", input)
    }

    /// A call of `Bash`. The command is only text: nothing runs it.
    pub fn bash(command: &str) -> Self {
        Self::tool("Bash", json!({"command": command}))
    }

    /// A call of `Read`.
    pub fn read(path: impl AsRef<Path>) -> Self {
        Self::tool(
            "Read",
            json!({"file_path": path.as_ref().to_string_lossy()}),
        )
    }

    /// A call of `Write`.
    pub fn write(path: impl AsRef<Path>, content: &str) -> Self {
        Self::tool(
            "Write",
            json!({"file_path": path.as_ref().to_string_lossy(), "content": content}),
        )
    }

    /// A call of `Edit`.
    pub fn edit(path: impl AsRef<Path>, old: &str, new: &str) -> Self {
        let path = path.as_ref().to_string_lossy();
        Self::tool(
            "Edit",
            json!({"file_path": path, "old_string": old, "new_string": new}),
        )
    }
}

impl Sample<UserPromptSubmit> {
    /// The person submits this prompt.
    pub fn prompt(text: &str) -> Self {
        Self::new().set("prompt", text)
    }
}

impl<E: Event> Sample<E> {
    fn with_kind(kind: EventKind) -> Self {
        Self {
            kind,
            host: Host::Claude,
            cwd: env::current_dir().unwrap_or_default(),
            fields: json!({}),
            on_failure: OnFailure::Continue,
            timeout: Duration::from_secs(30),
            event: PhantomData,
        }
    }

    /// Sets a field of the payload, by the host's name for it.
    pub fn set(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields[field] = value.into();
        self
    }

    /// Moves the session to this directory. A tool's relative `file_path` is read from there,
    /// since the host sends absolute ones.
    pub fn in_dir(mut self, dir: impl AsRef<Path>) -> Self {
        self.cwd = self.cwd.join(dir);
        self
    }

    /// Has it happen inside a subagent of this type.
    pub fn in_agent(self, agent_type: &str) -> Self {
        self.set("agent_id", "sample-agent")
            .set("agent_type", agent_type)
    }

    /// Has this host send the payload and judge the answer. Describe the event in Claude Code's
    /// terms all the same: in Codex, a [`write`](Self::write) then goes out as a patch.
    ///
    /// ```
    /// use hook_core::{Host, Permission, event::PreToolUse, testing::Sample};
    ///
    /// let asks = |_: &PreToolUse| Permission::ask("This deploys.");
    /// let deploy = Sample::<PreToolUse>::bash("make deploy");
    /// deploy.clone().host(Host::Copilot).run(asks).assert_asks("deploys");
    /// deploy.host(Host::Codex).run(asks).assert_denied("deploys");
    /// ```
    pub fn host(mut self, host: Host) -> Self {
        self.host = host;
        self
    }

    /// Judges as if the hook were registered with this `onFailure`.
    pub fn on_failure(mut self, on_failure: OnFailure) -> Self {
        self.on_failure = on_failure;
        self
    }

    /// Sets the time that a program gets. The default is 30 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The payload.
    pub fn json(&self) -> Value {
        let mut payload = payloads::join(payloads::of(self.kind, &self.cwd), self.fields.clone());
        if let Some(Value::String(path)) = payload.pointer_mut("/tool_input/file_path") {
            *path = self.cwd.join(&path).to_string_lossy().into_owned();
        }
        hosts::spell(self.host, self.kind, payload)
    }

    /// The event, to pass to a policy.
    ///
    /// # Panics
    ///
    /// If a field was [set](Self::set) to a value that the event cannot hold.
    #[track_caller]
    pub fn event(&self) -> E {
        match E::from_json(self.json().to_string()) {
            Ok(event) => event,
            Err(cause) => panic!("the sample is no {} event: {cause}", self.kind),
        }
    }

    /// What the host does if a hook with this one policy answers.
    pub fn run(&self, policy: impl Policy<E> + 'static) -> Outcome {
        self.run_hook(&Hook::new().with(policy))
    }

    /// What the host does if this hook answers.
    pub fn run_hook<T: Event>(&self, hook: &Hook<T>) -> Outcome {
        self.judge(&hook.respond(self.json().to_string().as_bytes()).into())
    }

    /// What the host does if this program answers. As under the host, it starts in the session's
    /// directory, which is also `CLAUDE_PROJECT_DIR`, unless the command sets its own.
    pub fn run_command(&self, command: &mut Command) -> Outcome {
        if command.get_current_dir().is_none() {
            command.current_dir(&self.cwd);
        }
        if !command
            .get_envs()
            .any(|(name, _)| name == "CLAUDE_PROJECT_DIR")
        {
            command.env("CLAUDE_PROJECT_DIR", &self.cwd);
        }
        self.judge(&Reply::of(command, self.json().to_string(), self.timeout))
    }

    fn judge(&self, reply: &Reply) -> Outcome {
        judge_in(self.host, self.kind, reply, self.on_failure)
    }
}
