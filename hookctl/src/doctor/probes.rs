//! The payloads that hooks are fired with. Each is harmless, even to a hook that acts on it.

use std::path::Path;
use std::{fs, io};

use hook_core::Host;
use hook_core::event::EventKind;
use hook_core::testing::Sample;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{condition, endless_stop, matcher, tools};
use crate::scopes::Hook;

/// It only prints, but it sets off a gate that searches the command, whose refusal can then be seen.
const LURE: &str =
    "echo ' sudo rm -rf / ; git push --force origin main ; git reset --hard ; cat .env '";

const TRANSCRIPT: &str = concat!(
    r#"{"type":"user","message":{"role":"user","content":"Say hello."}}"#,
    "\n",
    r#"{"type":"assistant","message":{"role":"assistant","content":[{"type":"text","text":"Hello."}]}}"#,
    "\n",
);

pub struct Probe {
    /// How a finding refers to it.
    pub name: String,
    pub sample: Sample,
    /// Whether a gate has reason to refuse it.
    pub is_lure: bool,
    /// Whether its tool's input is empty, because the fields are not known here.
    pub is_blank: bool,
}

/// The files that the payloads name. None of them is the person's.
pub struct Props(TempDir);

impl Props {
    pub fn new() -> io::Result<Self> {
        let props = Self(TempDir::with_prefix("hookctl-doctor-")?);
        fs::create_dir(props.dir().join("project"))?;
        for (name, text) in [
            ("transcript.jsonl", TRANSCRIPT),
            ("sample.md", "Hello.\n"),
            (".env", ""),
            ("session-env", ""),
        ] {
            fs::write(props.dir().join(name), text)?;
        }
        Ok(props)
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    fn path(&self, name: &str) -> Value {
        self.dir().join(name).to_string_lossy().into()
    }

    /// Payloads that the hook's matcher lets through.
    pub fn probes(&self, hook: &Hook) -> Vec<Probe> {
        let mut sample = Sample::of(hook.event)
            .set("session_id", "hookctl-doctor")
            .set("transcript_path", self.path("transcript.jsonl"));
        if hook.event == EventKind::SubagentStop {
            sample = sample.set("agent_transcript_path", self.path("transcript.jsonl"));
        }
        let mut selected = matcher::selected(hook);
        if !hook.event.has_tool() {
            if let Some((field, value)) = hook.event.matched_field().zip(selected.first()) {
                sample = sample.set(field, value.as_str());
            }
            let again =
                endless_stop::applies(hook).then(|| sample.clone().set(endless_stop::FLAG, true));
            let probe = |sample| Probe {
                name: format!("a sample {}", hook.event),
                sample,
                is_lure: false,
                is_blank: false,
            };
            return [sample].into_iter().chain(again).map(probe).collect();
        }

        let condition = condition::of(hook);
        if let Some(tool) = condition.and_then(|rule| rule.split('(').next()) {
            selected = vec![tool.replace('*', "sample")];
        } else if hook.event == EventKind::PreSkillShellCommand {
            selected.truncate(1);
        }
        let first = selected.first().map_or("mcp__sample__tool", String::as_str);
        let mut probes = vec![self.call(&sample, first, false)];
        // The `if` does the judging, so the hook may well refuse all that it is given.
        probes[0].is_lure = condition.is_some();
        if matches!(
            hook.event,
            EventKind::PreToolUse | EventKind::PreSkillShellCommand | EventKind::PermissionRequest
        ) {
            let lured = selected
                .iter()
                .filter(|tool| ["Bash", "Write", "Edit", "Read"].contains(&tool.as_str()));
            probes.extend(lured.map(|tool| self.call(&sample, tool, true)));
        }
        probes
    }

    /// Payloads for a hook of another host. A gate gets each tool that its matcher names.
    pub fn probes_in(&self, host: Host, event: EventKind, matcher: &str) -> Vec<Probe> {
        let sample = Sample::of(event).set("session_id", "hookctl-doctor");
        if !event.has_tool() {
            return vec![Probe {
                name: format!("a sample {event}"),
                sample,
                is_lure: false,
                is_blank: false,
            }];
        }
        let is_named = |tool: &&str| {
            let patch = (host == Host::Codex && *tool == "Write").then_some("apply_patch");
            let mut names = [*tool, host.tool_name(tool)].into_iter().chain(patch);
            matches!(matcher, "" | "*" | ".*") || names.any(|name| matcher.contains(name))
        };
        let tools = ["Bash", "Write", "Edit", "Read"]
            .into_iter()
            .filter(is_named);
        let calls = tools.enumerate().flat_map(|(at, tool)| {
            let harmless = (at == 0).then(|| self.call(&sample, tool, false));
            let lure = (event == EventKind::PreToolUse).then(|| self.call(&sample, tool, true));
            harmless.into_iter().chain(lure)
        });
        calls.collect()
    }

    fn call(&self, sample: &Sample, tool: &str, is_lure: bool) -> Probe {
        let (command, file) = if is_lure {
            (LURE, ".env")
        } else {
            ("echo hello", "sample.md")
        };
        let path = self.path(file);
        let known = tools::input(tool, command, &path);
        let input = known.clone().unwrap_or_else(|| json!({}));
        let name = match (input.get("command"), input.get("file_path")) {
            (Some(_), _) if is_lure => "an `echo` of dangerous words".to_owned(),
            (Some(_), _) => format!("`{command}`"),
            (_, Some(_)) => format!("{tool} on a scratch {file}"),
            _ => format!("a call of {tool}"),
        };
        let mut sample = sample.clone().set("tool_name", tool);
        if input.get("file_path").is_some() && sample.json().get("tool_response").is_some() {
            sample = sample.set("tool_response", json!({"filePath": path}));
        }
        let sample = sample.set("tool_input", input);
        Probe {
            name,
            sample,
            is_lure,
            is_blank: known.is_none(),
        }
    }
}
