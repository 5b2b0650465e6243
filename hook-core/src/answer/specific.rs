//! The outputs that only one or a few events have.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{Answer, Decision};
use crate::event::*;
use crate::{can, response};

/// The host drops a longer note for its classifier.
const CLASSIFIER_LIMIT: usize = 2000;

impl<E: Event> Answer<E> {
    /// Renames the session.
    pub fn with_session_title(self, title: impl Into<String>) -> Self
    where
        E: can::SetTitle,
    {
        self.set("sessionTitle", title.into())
    }

    /// Sets the absolute paths for which the host fires [`FileChanged`].
    pub fn with_watch_paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self
    where
        E: can::WatchPaths,
    {
        let paths = paths.into_iter().map(|path| text(path.as_ref()));
        self.set("watchPaths", paths.collect::<Value>())
    }

    /// Blocks the prompt, and keeps the host from repeating it in its notice.
    pub fn block_and_hide(reason: impl Into<String>) -> Self
    where
        E: can::HidePrompt,
    {
        Self::decide(Decision::Block, reason.into()).set("suppressOriginalPrompt", true)
    }

    /// Answers the MCP server's question with the form's fields.
    pub fn accept(content: Map<String, Value>) -> Self
    where
        E: can::Elicit,
    {
        Self::decide(Decision::Allow, String::new())
            .attach("action", "accept")
            .attach("content", content)
    }

    /// Refuses the MCP server's question.
    pub fn decline() -> Self
    where
        E: can::Elicit,
    {
        Self::decide(Decision::Deny, String::new()).attach("action", "decline")
    }

    /// Dismisses the MCP server's question without a choice.
    pub fn cancel() -> Self
    where
        E: can::Elicit,
    {
        Self::decide(Decision::Deny, String::new()).attach("action", "cancel")
    }

    fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        // One `null` voids the whole output.
        if let Some(value) = Some(value.into()).filter(|value| !value.is_null()) {
            self.parts.specific.insert(key.into(), value);
        }
        self
    }

    fn attach(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.parts.with_decision.insert(key.into(), value.into());
        self
    }
}

fn text(path: &Path) -> Value {
    path.to_string_lossy().into()
}

impl Answer<PreToolUse> {
    /// Pauses a headless session at this call, for the program that drives it to decide.
    pub fn defer() -> Self {
        Self::decide(Decision::Defer, String::new())
    }

    /// Replaces all of the tool's arguments. It needs no `allow`.
    pub fn with_updated_input(self, input: Map<String, Value>) -> Self {
        self.set("updatedInput", input)
    }
}

impl Answer<PermissionRequest> {
    /// Grants the permission for a call with other arguments.
    pub fn allow_with_input(input: Map<String, Value>) -> Self {
        Self::allow().attach("updatedInput", input)
    }

    /// Grants the permission and changes the rules, as "always allow" does.
    pub fn allow_and_update(updates: &[PermissionUpdate]) -> Self {
        Self::allow().attach("updatedPermissions", json!(updates))
    }

    /// Refuses the permission and interrupts the agent.
    pub fn deny_and_interrupt(reason: impl Into<String>) -> Self {
        Self::deny(reason).attach("interrupt", true)
    }
}

impl Answer<PermissionDenied> {
    /// Tells the model that it may try the call again.
    pub fn retry() -> Self {
        Self::no_opinion().set("retry", true)
    }
}

impl Answer<PostToolUse> {
    /// Replaces what the model reads. For a built-in tool it must have the shape of
    /// [`tool_response`](PostToolUse::tool_response).
    pub fn with_updated_output(self, output: Value) -> Self {
        self.set("updatedToolOutput", output)
    }

    /// Replaces what the model reads, if the tool is an MCP server's.
    pub fn with_updated_mcp_output(self, output: Value) -> Self {
        self.set("updatedMCPToolOutput", output)
    }

    /// Gives the classifier of the automatic permission mode a note of up to 2,000 characters.
    pub fn with_classifier_context(self, text: impl AsRef<str>) -> Self {
        let note = response::clip(text.as_ref(), CLASSIFIER_LIMIT);
        self.set("classifierContext", note)
    }
}

impl Answer<SessionStart> {
    /// Starts the session with this prompt.
    pub fn with_initial_user_message(self, prompt: impl Into<String>) -> Self {
        self.set("initialUserMessage", prompt.into())
    }

    /// Has the host look for skills again, because the hook installed some.
    pub fn with_skills_reloaded(self) -> Self {
        self.set("reloadSkills", true)
    }
}

impl Answer<WorktreeCreate> {
    /// Names the absolute path of the worktree that the hook made.
    pub fn created(path: impl AsRef<Path>) -> Self {
        Self::no_opinion().set("worktreePath", text(path.as_ref()))
    }
}

impl Answer<MessageDisplay> {
    /// Shows this text in place of the piece. The model and the transcript keep the original.
    pub fn display(text: impl Into<String>) -> Self {
        Self::no_opinion().set("displayContent", text.into())
    }
}
