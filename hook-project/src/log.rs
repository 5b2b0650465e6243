//! The decision log: what was denied, asked, blocked and formatted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use hook_core::event::EventKind;
use serde::{Deserialize, Serialize};

use crate::excerpt;
use crate::mask::mask;
use crate::state::{State, StateError};

const VERSION: u32 = 1;
const CURRENT: &str = "log.jsonl";
const PREVIOUS: &str = "log.previous.jsonl";
const ROTATE_AT_BYTES: u64 = 1 << 20;
const FIELD_LENGTH: usize = 500;

/// What a policy did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// A call was refused.
    Deny,
    /// A call was put to the person.
    Ask,
    /// The agent was told something and went on.
    Note,
    /// The agent was sent back to work, or a change was stopped.
    Block,
    /// A formatter changed a file.
    Format,
    /// A check ran and passed.
    Pass,
    /// The agent was allowed to stop although a check was red.
    LetGo,
    /// A rule with `decision = "log"` matched, and nobody was told.
    Log,
    /// A call that would have been stopped went through, because of `hookctl allow`.
    Allow,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    version: u32,
    /// When it happened, in RFC 3339 and UTC.
    pub time: String,
    /// The host's id of the session.
    pub session: String,
    /// The name of the hook event.
    pub event: String,
    /// What was done.
    pub verdict: Action,
    /// The id of the rule, or the name of the check or formatter.
    pub rule: String,
    /// The command or path.
    pub subject: String,
    /// How long the policy took, in microseconds.
    pub duration_us: u64,
    /// The project's folder. [`append`] fills it in, and lines of release 0.1.0 have none.
    #[serde(default)]
    pub project: String,
}

impl Decision {
    /// A decision made now. Its texts are masked and cut.
    pub fn new(
        session: &str,
        event: EventKind,
        verdict: Action,
        rule: &str,
        subject: &str,
        took: Duration,
    ) -> Self {
        // The first cut bounds the work. The second comes after masking, so that it cannot leave
        // half a secret that is no longer recognised.
        let tidy = |text| {
            excerpt::start(&mask(&excerpt::start(text, 8 * FIELD_LENGTH)), FIELD_LENGTH)
                .into_owned()
        };
        Self {
            version: VERSION,
            time: format!("{:.3}", jiff::Timestamp::now()),
            session: excerpt::start(session, FIELD_LENGTH).into_owned(),
            event: event.name().to_owned(),
            verdict,
            rule: tidy(rule),
            subject: tidy(subject),
            duration_us: took.as_micros().try_into().unwrap_or(u64::MAX),
            project: String::new(),
        }
    }
}

/// Adds a line to the project's log. A log that cannot be written never changes a verdict, so a
/// failure is dropped.
pub fn append(state: &State, decision: &Decision) {
    let decision = Decision {
        project: state.project().display().to_string(),
        ..decision.clone()
    };
    let _ = try_append(state, &decision);
}

fn try_append(state: &State, decision: &Decision) -> Result<(), StateError> {
    let _lock = state.lock("log")?;
    let path = state.dir().join(CURRENT);
    let write = || -> io::Result<()> {
        if fs::metadata(&path).is_ok_and(|log| log.len() >= ROTATE_AT_BYTES) {
            fs::rename(&path, state.dir().join(PREVIOUS))?;
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        // The line break comes first, to end a line that a killed process left unfinished.
        let line = format!("\n{}", serde_json::to_string(decision)?);
        options
            .append(true)
            .create(true)
            .open(&path)?
            .write_all(line.as_bytes())
    };
    write().map_err(StateError::at(&path))
}

/// The project's log, oldest first. Damaged lines and those of other versions are left out.
pub fn read(state: &State) -> Vec<Decision> {
    read_in(state.dir())
}

/// The logs of every project whose state lies beside this one's, oldest first.
pub fn read_all(state: &State) -> Vec<Decision> {
    let folders = state.dir().parent().and_then(|all| fs::read_dir(all).ok());
    let folders = folders.into_iter().flatten().flatten();
    let mut all: Vec<_> = folders.flat_map(|it| read_in(&it.path())).collect();
    all.sort_by(|a, b| a.time.cmp(&b.time));
    all
}

fn read_in(folder: &Path) -> Vec<Decision> {
    let files = [PREVIOUS, CURRENT].map(|name| fs::read(folder.join(name)).unwrap_or_default());
    let lines = files
        .iter()
        .flat_map(|bytes| bytes.split(|byte| *byte == b'\n'));
    let mut decisions: Vec<_> = lines
        .filter_map(|line| serde_json::from_slice::<Decision>(line).ok())
        .filter(|decision| decision.version == VERSION)
        .collect();
    // The state's folder is named after the project, which is all that is known of an older log.
    let mut named = decisions.iter().map(|it| it.project.clone());
    let project = named
        .rfind(|project| !project.is_empty())
        .unwrap_or_else(|| folder.file_name().unwrap_or_default().display().to_string());
    for decision in &mut decisions {
        decision.project.clone_from(&project);
    }
    decisions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scratch;

    fn denial(subject: &str) -> Decision {
        Decision::new(
            "s",
            EventKind::PreToolUse,
            Action::Deny,
            "rule",
            subject,
            Duration::ZERO,
        )
    }

    #[test]
    fn parallel_writers_lose_no_line_across_a_rotation() {
        let scratch = Scratch::new();
        let state = scratch.project().state();
        scratch.write(
            state.dir().join(CURRENT),
            "x".repeat(ROTATE_AT_BYTES as usize - 500),
        );
        std::thread::scope(|threads| {
            for _ in 0..20 {
                threads.spawn(|| append(&state, &denial("git reset --hard")));
            }
        });
        assert_eq!(read(&state).len(), 20);
        assert!(fs::metadata(state.dir().join(CURRENT)).unwrap().len() < 10_000);
    }

    #[test]
    fn the_subject_is_masked_and_cut() {
        let decision = denial(&format!(
            "API_TOKEN=hunter2hunter2 deploy {}",
            "x ".repeat(9000)
        ));
        assert!(decision.subject.starts_with("API_TOKEN=[masked] deploy x"));
        assert_eq!(excerpt::length(&decision.subject), FIELD_LENGTH);
    }
}
