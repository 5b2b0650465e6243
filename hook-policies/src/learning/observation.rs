//! `sessions/DATE.jsonl`: one line a session, in the file of the day on which it last stopped.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Span, Timestamp};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::LearningError;
use super::folder::{self, Folder};

pub(super) const VERSION: u32 = 1;

/// What is kept of one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Observation {
    /// 0 in a line that was written by hand, which reads as version 1.
    pub version: u32,
    #[serde(deserialize_with = "or_default")]
    pub ts: String,
    pub session_id: String,
    pub human_messages: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub agents_run: Vec<AgentRun>,
    #[serde(deserialize_with = "or_default")]
    pub skills_read: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub refused_calls: Vec<RefusedCall>,
    #[serde(deserialize_with = "or_default")]
    pub cursor: Cursor,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct AgentRun {
    pub r#type: String,
    #[serde(deserialize_with = "or_default")]
    pub prompt_preview: String,
    #[serde(deserialize_with = "or_default")]
    pub output_preview: String,
}

/// A call that the person refused. It shows what "not like that" meant, and is no evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RefusedCall {
    /// The tool's name and the start of what it was given.
    pub call: String,
    /// The number of the person's next message in the session.
    pub message: usize,
}

/// How far the transcript has been read. It lies in the line itself, so that one write moves both
/// and no kill can make a message count twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cursor {
    pub offset: u64,
    /// A digest of the bytes before `offset`, which tells when the transcript was replaced.
    pub before: String,
    /// How many early messages made room for later ones.
    pub dropped: usize,
    /// The id of the call that started each of `agents_run`.
    pub calls: Vec<String>,
    /// The calls that have no result yet and may still be refused, each as its id and its note.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub open: Vec<(String, String)>,
}

/// A slip in a minor field does not cost the person's words.
fn or_default<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(field)?).unwrap_or_default())
}

impl Observation {
    fn parse(line: &str) -> Option<Self> {
        let observation: Self = serde_json::from_str(line).ok()?;
        (observation.version <= VERSION && !observation.session_id.is_empty())
            .then_some(observation)
    }

    /// How many messages the person has typed, dropped ones included.
    pub(super) fn typed(&self) -> usize {
        self.cursor
            .dropped
            .saturating_add(self.human_messages.len())
    }

    /// The messages, each with its number in the session.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, &String)> {
        (self.cursor.dropped..self.typed()).zip(&self.human_messages)
    }

    pub(super) fn time(&self) -> Option<Timestamp> {
        let without_offset = || Offset::UTC.to_timestamp(self.ts.parse().ok()?).ok();
        self.ts.parse().ok().or_else(without_offset)
    }
}

/// Dates are in UTC, which is the same for every teammate and costs no time zone lookup.
pub(super) fn date(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

/// The stored observations.
pub(super) struct Sessions<'a> {
    folder: &'a Folder,
    dir: PathBuf,
}

impl<'a> Sessions<'a> {
    pub(super) fn in_folder(folder: &'a Folder) -> Self {
        let dir = folder.path("sessions");
        Self { folder, dir }
    }

    fn newest_first(&self) -> impl Iterator<Item = PathBuf> {
        folder::files(&self.dir, "jsonl").into_iter().rev()
    }

    /// The last `count` sessions in which the person typed something, oldest first.
    pub(super) fn recent(&self, count: usize) -> Result<Vec<Observation>, LearningError> {
        let (mut found, mut ids) = (Vec::new(), HashSet::new());
        for file in self.newest_first() {
            if found.len() >= count {
                break;
            }
            let text = folder::text(&folder::read(&file)?);
            for mut session in text.lines().rev().filter_map(Observation::parse) {
                if session.time().is_none() {
                    session.ts = day_of(&file).map(|day| day.to_string()).unwrap_or_default();
                }
                if session.typed() > 0 && ids.insert(session.session_id.clone()) {
                    found.push(session);
                }
            }
        }
        found.reverse();
        found.sort_by_cached_key(Observation::time);
        Ok(found.split_off(found.len().saturating_sub(count)))
    }

    /// A session's line and the file that holds it.
    pub(super) fn find(&self, id: &str) -> Option<(PathBuf, Observation)> {
        self.newest_first().find_map(|file| {
            let text = folder::text(&fs::read(&file).ok()?);
            let line = text.lines().rev().find_map(line_of(id))?;
            Some((file, line))
        })
    }

    /// Puts the session's line into today's file, and takes it out of the file that held it. The
    /// caller holds the lock.
    pub(super) fn save(
        &self,
        session: &Observation,
        today: Date,
        held_by: Option<&Path>,
    ) -> Result<(), LearningError> {
        let file = self.dir.join(format!("{today}.jsonl"));
        let line = serde_json::to_string(session).expect("an observation is plain data");
        let text = others(&file, &session.session_id)? + &line + "\n";
        self.keep_private()?;
        self.folder.write(&file, text.as_bytes())?;

        // In this order a kill leaves the session twice, and readers take the newer line.
        let Some(earlier) = held_by.filter(|earlier| *earlier != file) else {
            return Ok(());
        };
        match others(earlier, &session.session_id)?.as_str() {
            "" => fs::remove_file(earlier).map_err(LearningError::at(earlier)),
            rest => self.folder.write(earlier, rest.as_bytes()),
        }
    }

    /// The folder ignores itself, so the project's own `.gitignore` needs no edit.
    fn keep_private(&self) -> Result<(), LearningError> {
        let file = self.dir.join(".gitignore");
        let rules = folder::text(&folder::read(&file)?);
        if rules.lines().any(|rule| rule == "*") {
            return Ok(());
        }
        self.folder
            .write(&file, (rules + "\n*\n").trim_start().as_bytes())
    }

    /// Deletes the files of days more than `keep_days` ago.
    pub(super) fn expire(&self, today: Date, keep_days: u32) {
        let oldest = Span::new()
            .try_days(keep_days)
            .and_then(|days| today.checked_sub(days));
        let oldest = oldest.unwrap_or(Date::MIN);
        for file in self.newest_first() {
            if day_of(&file).is_some_and(|day| day < oldest) && self.folder.confine(&file).is_ok() {
                // The next Stop tries again.
                let _ = fs::remove_file(file);
            }
        }
    }
}

fn day_of(file: &Path) -> Option<Date> {
    file.file_stem()?.to_str()?.parse().ok()
}

/// Reads a line if it is that session's. Other lines are not parsed.
fn line_of(id: &str) -> impl Fn(&str) -> Option<Observation> {
    let quoted = Value::from(id).to_string();
    move |line| {
        let session = line.contains(&quoted).then(|| Observation::parse(line))??;
        (session.session_id == id).then_some(session)
    }
}

/// A file without one session's line. Lines that cannot be read are kept as they are.
fn others(file: &Path, id: &str) -> Result<String, LearningError> {
    let (text, own) = (folder::text(&folder::read(file)?), line_of(id));
    Ok(text
        .lines()
        .filter(|line| !line.trim().is_empty() && own(line).is_none())
        .flat_map(|line| [line, "\n"])
        .collect())
}
