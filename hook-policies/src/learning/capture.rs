//! At Stop: adds what is new in the transcript to the session's line.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use hook_core::Tool;
use hook_core::event::Common;
use hook_core::transcript::{Entry, Kind, ToolUse, Transcript};
use hook_project::mask::mask;
use hook_project::state::{Record, digest};
use hook_project::{Project, excerpt, secret_files};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::LearningError;
use super::condense::condense;
use super::folder::Folder;
use super::ledger::push;
use super::observation::{self, AgentRun, Observation, RefusedCall, Sessions};

const MESSAGE_LENGTH: usize = 300;
const NAME_LENGTH: usize = 100;
const PROMPT_LENGTH: usize = 150;
const OUTPUT_LENGTH: usize = 400;
const CALL_LENGTH: usize = 160;

/// Every Stop rewrites the line, so its size is bounded. The latest entries stay.
const MOST_MESSAGES: usize = 500;
const MOST_AGENTS: usize = 100;
const MOST_SKILLS: usize = 100;
const MOST_REFUSALS: usize = 100;
const MOST_OPEN_CALLS: usize = 20;

/// The lock is held for one rewrite. Whatever a Stop has to leave, the next one reads.
const PATIENCE: Duration = Duration::from_secs(5);

/// A forked session starts with a copy of another's transcript. Counted again, one correction
/// would pass for two sessions' evidence.
#[derive(Serialize, Deserialize)]
struct Fork {
    at_millisecond: i64,
}

impl Record for Fork {
    const KIND: &'static str = "learning-fork";
    const VERSION: u32 = 1;
}

impl Fork {
    fn copied(&self, entry: &Entry) -> bool {
        let written = entry.timestamp.as_deref().map(str::parse::<Timestamp>);
        matches!(written, Some(Ok(time)) if time.as_millisecond() < self.at_millisecond)
    }
}

pub(super) fn note_fork(
    project: &Project,
    session: &Common,
    now: Timestamp,
) -> Result<(), LearningError> {
    let at_millisecond = now.as_millisecond();
    Ok(project
        .state()
        .save(&session.session_id, &Fork { at_millisecond })?)
}

pub(super) fn record(
    project: &Project,
    session: &Common,
    now: Timestamp,
) -> Result<(), LearningError> {
    let (folder, state) = (Folder::of(project), project.state());
    let (sessions, today) = (Sessions::in_folder(&folder), observation::date(now));
    sessions.expire(today, project.learning().keep_days);

    let id = &session.session_id;
    let Some(transcript) = session.transcript_path.as_ref().filter(|_| !id.is_empty()) else {
        return Ok(());
    };
    // A long first read takes no lock, so it holds up no other session.
    let (held_by, earlier) = sessions.find(id).unzip();
    let earlier = earlier.unwrap_or_default();
    let cursor = earlier.cursor.clone();
    let mut observation = match read_on(earlier, transcript, state.load(id)) {
        // A session need not keep a transcript.
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
        read => read.map_err(LearningError::at(transcript))?,
    };
    if observation.cursor == cursor {
        return Ok(());
    }
    observation.version = observation::VERSION;
    observation.session_id.clone_from(id);
    observation.ts = format!("{now:.0}");
    match state.lock_within("learning-sessions", PATIENCE)? {
        Some(_lock) => sessions.save(&observation, today, held_by.as_deref()),
        None => Ok(()),
    }
}

fn read_on(mut seen: Observation, path: &Path, fork: Option<Fork>) -> io::Result<Observation> {
    if seen.cursor.before != digest_before(path, seen.cursor.offset)? {
        seen = Observation::default();
    }
    let mut transcript = Transcript::resume(path, seen.cursor.offset)?;
    for entry in &mut transcript {
        let entry = entry?;
        if !fork.as_ref().is_some_and(|fork| fork.copied(&entry)) {
            add(&mut seen, entry.kind);
        }
    }
    // Masking is slow, so it waits until a call is refused or has to be stored.
    for (_, note) in &mut seen.cursor.open {
        *note = preview(note, CALL_LENGTH);
    }
    seen.cursor.offset = transcript.offset();
    seen.cursor.before = digest_before(path, seen.cursor.offset)?;
    Ok(seen)
}

fn digest_before(path: &Path, offset: u64) -> io::Result<String> {
    let (mut file, start) = (File::open(path)?, offset.saturating_sub(1024));
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(offset - start).read_to_end(&mut bytes)?;
    Ok(digest(bytes)[..16].to_owned())
}

fn add(seen: &mut Observation, kind: Kind) {
    match kind {
        Kind::Human(human) => {
            let message = condense(&mask(&human.text), MESSAGE_LENGTH);
            seen.cursor.dropped += push(&mut seen.human_messages, message, MOST_MESSAGES);
        }
        Kind::ToolUse(call) => {
            let note = note(&call);
            push(&mut seen.cursor.open, (call.id, note), MOST_OPEN_CALLS);
        }
        Kind::ToolResult(result) => {
            let open = &mut seen.cursor.open;
            let ended = open
                .extract_if(.., |(id, _)| *id == result.tool_use_id)
                .last();
            if let Some((_, note)) = ended.filter(|_| result.is_refusal()) {
                let (call, message) = (preview(&note, CALL_LENGTH), seen.typed());
                push(
                    &mut seen.refused_calls,
                    RefusedCall { call, message },
                    MOST_REFUSALS,
                );
            }
        }
        Kind::AgentStarted(agent) => {
            let run = AgentRun {
                r#type: preview(&agent.agent_type, NAME_LENGTH),
                prompt_preview: preview(&agent.prompt, PROMPT_LENGTH),
                output_preview: String::new(),
            };
            push(&mut seen.agents_run, run, MOST_AGENTS);
            push(&mut seen.cursor.calls, agent.tool_use_id, MOST_AGENTS);
        }
        Kind::AgentFinished(agent) => {
            let mut runs = seen.cursor.calls.iter().zip(&mut seen.agents_run);
            if let Some((_, run)) = runs.rfind(|(call, _)| **call == agent.tool_use_id) {
                run.output_preview = preview(&agent.output, OUTPUT_LENGTH);
            }
        }
        Kind::SkillLoad(skill) => {
            let name = preview(&skill.name, NAME_LENGTH);
            if !seen.skills_read.contains(&name) {
                push(&mut seen.skills_read, name, MOST_SKILLS);
            }
        }
        _ => {}
    }
}

/// What a call would have done, not yet masked. The first cut only bounds the work.
fn note(call: &ToolUse) -> String {
    let tool = Tool::new(&call.name, &call.input);
    let what = match (tool.command(), tool.path()) {
        (Some(command), _) => command.to_owned(),
        (_, Some(path)) => {
            let written = ["new_string", "content", "new_source"].iter();
            let text = written.filter_map(|key| call.input[key].as_str()).next();
            // Masking goes by shapes, and would miss some of what a file of secrets holds.
            let text = text
                .filter(|_| !secret_files::is_secret(path))
                .unwrap_or_default();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            format!("{name} {}", excerpt::start(text, 20 * CALL_LENGTH))
        }
        _ => call.input.to_string(),
    };
    format!(
        "{}: {}",
        call.name,
        excerpt::start(what.trim(), 20 * CALL_LENGTH)
    )
}

/// Masks first: a cut could leave too little of a secret to recognise.
fn preview(text: &str, length: usize) -> String {
    excerpt::start(&mask(text), length).into_owned()
}
