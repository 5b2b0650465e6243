//! From one line of JSON to its entries.

use std::collections::VecDeque;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{
    AgentFinished, AgentStarted, Entry, Kind, LoadedBy, PlanApproved, SkillLoad, ToolResult,
    ToolUse, Typed, dialog, markup, other_hosts,
};
use crate::surrogates::without_lone_surrogates;

/// More reads of a SKILL.md than this are never open at once.
const OPEN_READS: usize = 64;

/// A field that is parsed only when needed, and counts as absent if its type is not the expected.
#[derive(Clone, Copy, Default, Deserialize)]
struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    fn text(self) -> Option<String> {
        self.get()
    }

    fn is(self, word: &str) -> bool {
        self.get() == Some(word)
    }

    fn is_set(self) -> bool {
        self.get() == Some(true)
    }

    fn object<T: Deserialize<'a> + Default>(self) -> T {
        self.get().unwrap_or_default()
    }

    /// The texts of some content, which is either a string or a list of blocks.
    fn texts(self) -> Vec<String> {
        if let Some(text) = self.text() {
            return vec![text];
        }
        let blocks = self.object::<Vec<Block>>().into_iter();
        blocks
            .filter(|block| block.r#type.is("text"))
            .filter_map(|block| block.text.text())
            .collect()
    }
}

/// Declares the fields of a JSON object that matter here.
macro_rules! objects {
    ($($name:ident in $case:literal { $($field:ident),* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = $case)]
        struct $name<'a> { $(#[serde(borrow)] $field: Field<'a>),* }
    )*};
}

objects! {
    Row in "camelCase" {
        r#type, subtype, uuid, timestamp, message, attachment, origin, row_source, is_meta,
        is_sidechain, is_compact_summary, user_feedback, plan_feedback, tool_use_result, cwd, git_branch
    }
    Message in "camelCase" { content }
    Origin in "camelCase" { kind }
    Attachment in "camelCase" { r#type, prompt, origin, command_mode, is_meta }
    Block in "snake_case" { r#type, text, id, name, input, tool_use_id, is_error, content }
    Details in "camelCase" { success, command_name, agent_id, content, file, answers, is_agent, plan, file_path }
    FileDetails in "camelCase" { file_path }
}

/// Turns rows into entries.
#[derive(Debug, Default)]
pub(super) struct Rows {
    /// Calls that read a SKILL.md and have no result yet: the call's id and the skill's name.
    open_reads: VecDeque<(String, String)>,
}

/// Whether a line that lacks its line end is all there even so.
pub(super) fn is_whole(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"}") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// The host's bookkeeping rows, which are most of a transcript, give their type first.
fn cannot_matter(line: &[u8]) -> bool {
    let kinds = ["user\"", "assistant\"", "attachment\"", "system\""];
    line.strip_prefix(br#"{"type":""#)
        .is_some_and(|rest| !kinds.iter().any(|kind| rest.starts_with(kind.as_bytes())))
}

impl Rows {
    pub(super) fn entries(&mut self, line: &[u8]) -> Vec<Entry> {
        let other_host = other_hosts::writer(line);
        if other_host.is_none() && cannot_matter(line) {
            return Vec::new();
        }
        let line = String::from_utf8_lossy(line);
        let line = without_lone_surrogates(line.trim_start_matches('\u{feff}'));
        if let Some(entries) = other_host.and_then(|host| other_hosts::entries(host, &line)) {
            return entries;
        }
        let Ok(row) = serde_json::from_str::<Row>(&line) else {
            return Vec::new();
        };

        let mut kinds = Vec::new();
        match row.r#type.get() {
            Some("user") => self.user(&row, &mut kinds),
            Some("assistant") => self.assistant(&row, &mut kinds),
            Some("attachment") => attachment(&row, &mut kinds),
            Some("system") if row.subtype.is("compact_boundary") => kinds.push(Kind::Compaction),
            _ => {}
        }
        let entry = |kind| Entry {
            row_id: row.uuid.text(),
            timestamp: row.timestamp.text(),
            cwd: row.cwd.text(),
            git_branch: row.git_branch.text(),
            kind,
        };
        kinds.into_iter().map(entry).collect()
    }

    fn user(&mut self, row: &Row, kinds: &mut Vec<Kind>) {
        let content = row.message.object::<Message>().content;
        let blocks = content.object::<Vec<Block>>();
        for block in blocks.iter().filter(|block| block.r#type.is("tool_result")) {
            self.tool_result(block, row.tool_use_result, kinds);
        }
        let by_person = may_be_human(row, row.origin) && !row.row_source.is("harness");
        let texts = content.texts();
        let reason = row.user_feedback.text().or_else(|| {
            kinds.iter().find_map(|kind| match kind {
                Kind::ToolResult(result) if result.is_refusal() => {
                    dialog::reason_in(&result.text).map(str::to_owned)
                }
                _ => None,
            })
        });
        if let Some(reason) = reason.and_then(|text| dialog::rejection(&text)) {
            kinds.push(reason);
        } else if !kinds.is_empty() {
            markup::read(texts, by_person.then_some(Typed::Approval), kinds);
        } else if row.is_compact_summary.is_set() {
            kinds.push(Kind::Summary(texts.join("\n")));
        } else if let Some(plan) = (texts.first())
            .filter(|_| !row.is_sidechain.is_set() && !row.is_meta.is_set())
            .and_then(|prompt| dialog::plan(prompt, row.plan_feedback.text()))
        {
            kinds.extend(plan);
        } else {
            markup::read(texts, by_person.then_some(Typed::Prompt), kinds);
        }
    }

    fn tool_result(&mut self, block: &Block, details: Field, kinds: &mut Vec<Kind>) {
        let tool_use_id = block.tool_use_id.text().unwrap_or_default();
        let open_read = self
            .open_reads
            .iter()
            .position(|(id, _)| *id == tool_use_id);
        let open_read = open_read.and_then(|index| self.open_reads.remove(index));
        let result = ToolResult {
            tool_use_id,
            is_error: block.is_error.is_set(),
            text: block.content.texts().join("\n"),
            details: details.0.map_or("", RawValue::get).to_owned(),
        };
        let read = open_read.map(|(_, name)| name);
        let known = details.object::<Details>();
        let meaning = (!result.is_error).then(|| meaning_of(&result, &known, read));
        let answers = known
            .answers
            .0
            .map(|_| dialog::typed_answers(&result.details()));
        kinds.push(Kind::ToolResult(result));
        kinds.extend(meaning.flatten());
        kinds.extend(answers.into_iter().flatten());
    }

    fn assistant(&mut self, row: &Row, kinds: &mut Vec<Kind>) {
        let content = row.message.object::<Message>().content;
        kinds.extend(content.text().map(Kind::Assistant));
        for block in content.object::<Vec<Block>>() {
            match block.r#type.get() {
                Some("text") => kinds.extend(block.text.text().map(Kind::Assistant)),
                Some("tool_use") => self.tool_use(&block, kinds),
                _ => {}
            }
        }
    }

    fn tool_use(&mut self, block: &Block, kinds: &mut Vec<Kind>) {
        let call = ToolUse {
            id: block.id.text().unwrap_or_default(),
            name: block.name.text().unwrap_or_default(),
            input: block.input.object(),
        };
        let argument = |name| call.input[name].as_str();
        if call.name == "Read"
            && let Some(skill) = argument("file_path").and_then(skill_at)
        {
            self.open_reads.truncate(OPEN_READS - 1);
            self.open_reads.push_front((call.id.clone(), skill));
        }
        let agent = matches!(call.name.as_str(), "Agent" | "Task").then(|| AgentStarted {
            tool_use_id: call.id.clone(),
            agent_type: argument("subagent_type")
                .unwrap_or("general-purpose")
                .to_owned(),
            prompt: argument("prompt").unwrap_or_default().to_owned(),
        });
        kinds.push(Kind::ToolUse(call));
        kinds.extend(agent.map(Kind::AgentStarted));
    }
}

/// The approved plan, skill load or agent's answer that a successful result stands for.
fn meaning_of(result: &ToolResult, details: &Details, open_read: Option<String>) -> Option<Kind> {
    if details.plan.0.is_some() && details.is_agent.get() == Some(false) {
        return Some(Kind::PlanApproved(PlanApproved {
            file: details.file_path.text().map(Into::into),
            planned_in: None,
        }));
    }
    let read = || skill_at(&details.file.object::<FileDetails>().file_path.text()?);
    if let Some(name) = open_read.or_else(read) {
        return Some(Kind::SkillLoad(SkillLoad {
            name,
            by: LoadedBy::Read,
        }));
    }
    let launched = if result.details.is_empty() {
        result
            .text
            .strip_prefix("Launching skill: ")
            .map(str::to_owned)
    } else {
        details
            .command_name
            .text()
            .filter(|_| details.success.is_set())
    };
    if let Some(name) = launched {
        return Some(Kind::SkillLoad(SkillLoad {
            name,
            by: LoadedBy::SkillTool,
        }));
    }
    details.agent_id.0.and(details.content.0).map(|_| {
        Kind::AgentFinished(AgentFinished {
            tool_use_id: result.tool_use_id.clone(),
            output: details.content.texts().join("\n"),
        })
    })
}

fn attachment(row: &Row, kinds: &mut Vec<Kind>) {
    let queued = row.attachment.object::<Attachment>();
    if queued.r#type.is("queued_command") {
        let is_prompt = queued.command_mode.get().unwrap_or("prompt") == "prompt";
        let by_person = is_prompt && may_be_human(row, queued.origin) && !queued.is_meta.is_set();
        markup::read(
            queued.prompt.texts(),
            by_person.then_some(Typed::MidTurn),
            kinds,
        );
    }
}

/// Under `claude -p` a prompt names no origin. In a subagent's transcript it is the parent's.
fn may_be_human(row: &Row, origin: Field) -> bool {
    match origin.object::<Origin>().kind.get::<&str>() {
        _ if row.is_meta.is_set() => false,
        Some(kind) => kind == "human",
        None => !row.is_sidechain.is_set(),
    }
}

/// Splits by hand, because the transcript may come from another system than the one reading it.
fn skill_at(path: &str) -> Option<String> {
    let mut parts = path.rsplit(['/', '\\']);
    parts
        .next()
        .filter(|file| file.eq_ignore_ascii_case("SKILL.md"))?;
    parts.next().map(str::to_owned)
}
