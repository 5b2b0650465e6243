//! What happened in one run of the real host.

use std::path::PathBuf;
use std::{fmt, fs};

use serde_json::Value;

use crate::Request;
use crate::model::{items, text_of};

/// A finished `claude -p`. `Display` tells its story, for assertion messages.
#[derive(Debug)]
pub struct Run {
    /// What the host sent to the model, in order.
    pub requests: Vec<Request>,
    /// The host's `stream-json` output.
    pub events: Vec<Value>,
    /// The host's exit code.
    pub code: i32,
    /// The host's standard error.
    pub stderr: String,
    pub(crate) home: PathBuf,
}

/// One run of one hook, as the host reports it.
#[derive(Debug, Clone)]
pub struct HookRun {
    /// The event and what was matched, such as `PreToolUse:Bash`.
    pub name: String,
    /// The exit code, if the hook got as far as one.
    pub code: Option<i64>,
    /// `success`, `error` or `cancelled`.
    pub outcome: String,
    /// The hook's standard output.
    pub stdout: String,
    /// The hook's standard error.
    pub stderr: String,
}

impl Run {
    /// Whether the text reached the model in any request. That includes the model's own earlier
    /// tool calls, so look for text that the script does not contain.
    pub fn saw(&self, text: &str) -> bool {
        self.requests.iter().any(|request| request.contains(text))
    }

    /// Whether the text reached a subagent.
    pub fn subagent_saw(&self, text: &str) -> bool {
        self.requests
            .iter()
            .any(|request| request.is_subagent() && request.contains(text))
    }

    /// The hooks that ran for an event, such as `Stop`, in the order in which they ended.
    pub fn hooks(&self, event: &str) -> Vec<HookRun> {
        self.system("hook_response")
            .filter(|response| response["hook_event"] == event)
            .map(|response| HookRun {
                name: string(&response["hook_name"]),
                code: response["exit_code"].as_i64(),
                outcome: string(&response["outcome"]),
                stdout: string(&response["stdout"]),
                stderr: string(&response["stderr"]),
            })
            .collect()
    }

    /// What the host showed the person. A `systemMessage` reads like `Stop says: TEXT`.
    pub fn system_messages(&self) -> Vec<String> {
        self.system("informational")
            .map(|notice| string(&notice["content"]))
            .collect()
    }

    /// Whether one of the [`system_messages`](Self::system_messages) holds the text.
    pub fn told_person(&self, text: &str) -> bool {
        self.system_messages()
            .iter()
            .any(|message| message.contains(text))
    }

    /// The text of each tool result, refusals included, in order.
    pub fn tool_results(&self) -> Vec<String> {
        self.events
            .iter()
            .flat_map(|event| items(&event["message"]["content"]))
            .filter(|block| block["type"] == "tool_result")
            .map(|block| text_of(&block["content"]))
            .collect()
    }

    /// The session's id.
    #[track_caller]
    pub fn session_id(&self) -> &str {
        let mut ids = self
            .events
            .iter()
            .rev()
            .filter_map(|event| event["session_id"].as_str());
        ids.next().expect("an event with a session id")
    }

    /// The session's transcript file.
    #[track_caller]
    pub fn transcript(&self) -> PathBuf {
        let name = format!("{}.jsonl", self.session_id());
        fs::read_dir(self.home.join(".claude/projects"))
            .expect("the host's transcripts")
            .flatten()
            .map(|project| project.path().join(&name))
            .find(|path| path.is_file())
            .expect("this session's transcript")
    }

    fn system(&self, subtype: &str) -> impl Iterator<Item = &Value> {
        let events = self.events.iter();
        events.filter(move |event| event["type"] == "system" && event["subtype"] == subtype)
    }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "the host exited {} after {} requests",
            self.code,
            self.requests.len()
        )?;
        for event in &self.events {
            let (label, text) = match (event["type"].as_str(), event["subtype"].as_str()) {
                (Some(role @ ("user" | "assistant")), _) => {
                    (role.to_owned(), text_of(&event["message"]["content"]))
                }
                (_, Some("hook_response")) => (
                    format!(
                        "{} exit {}",
                        string(&event["hook_name"]),
                        event["exit_code"]
                    ),
                    string(&event["output"]),
                ),
                (_, Some("informational")) => ("notice".to_owned(), string(&event["content"])),
                (Some("result"), _) => ("result".to_owned(), string(&event["result"])),
                _ => continue,
            };
            writeln!(f, "[{label}] {:.1000}", text.trim_end())?;
        }
        write!(f, "{}", self.stderr)
    }
}
