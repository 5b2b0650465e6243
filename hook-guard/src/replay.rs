//! What today's rules would have done in past sessions. It runs nothing and records nothing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hook_core::Tool;
use hook_core::transcript::{Entry, Kind, ToolUse, Transcript};
use hook_project::mask::mask;
use hook_project::{Project, excerpt, paths, transcripts};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::Value;

use crate::call::git::Questions;
use crate::call::{Inspection, Past};
use crate::rules::broken_config::ID as BROKEN_CONFIG;
use crate::{Finding, Guard, Verdict};

const EXAMPLES: usize = 3;
const EXAMPLE_LENGTH: usize = 200;

/// What [`Guard::replay`] found.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// How many files were read.
    pub transcripts: usize,
    /// How many sessions made a call. A subagent counts with its session.
    pub sessions: usize,
    /// How many tool calls were judged.
    pub calls: usize,
    /// How many of them would have been denied or put to the person.
    pub stopped: usize,
    /// The rules that matched, the most frequent first.
    pub rules: Vec<Hits>,
    /// The transcripts that could not be read, each with the cause.
    pub unreadable: Vec<String>,
}

/// How often one rule matched.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Hits {
    /// The rule's id.
    pub rule: String,
    /// What it would have done.
    pub verdict: Verdict,
    /// To how many calls.
    pub count: usize,
    /// In how many sessions.
    pub sessions: usize,
    /// The first few different commands or paths. Secrets are masked.
    pub examples: Vec<String>,
}

impl Guard {
    /// Judges each tool call in these transcripts as a call in the project at `root`.
    ///
    /// The folder, the branch, the time and the subagent are those of the transcript. The rules, the
    /// files and the commits are today's. `progress` is shown the counts as they grow.
    pub fn replay(
        &self,
        root: &Path,
        files: &[PathBuf],
        mut progress: impl FnMut(&Replay),
    ) -> Replay {
        let mut player = Player {
            guard: self,
            root,
            projects: HashMap::new(),
            git: Rc::default(),
            zone: TimeZone::system(),
            seen: HashMap::new(),
            sessions: BTreeSet::new(),
            tallies: BTreeMap::new(),
            replay: Replay::default(),
        };
        for file in files {
            if let Err(cause) = player.play(file, &mut progress) {
                (player.replay.unreadable).push(format!("{}: {cause}", file.display()));
            }
            player.replay.transcripts += 1;
        }
        player.finish()
    }
}

struct Player<'a> {
    guard: &'a Guard,
    root: &'a Path,
    /// By working directory, so that the rules are read and compiled once for each.
    projects: HashMap<PathBuf, Arc<Project>>,
    git: Rc<Questions>,
    zone: TimeZone,
    /// The file in which each row was first met. A forked session repeats the rows that it copied.
    seen: HashMap<(String, String), &'a Path>,
    sessions: BTreeSet<&'a Path>,
    tallies: BTreeMap<(String, Verdict), Tally<'a>>,
    replay: Replay,
}

#[derive(Default)]
struct Tally<'a> {
    count: usize,
    sessions: BTreeSet<&'a Path>,
    examples: Vec<String>,
}

impl<'a> Player<'a> {
    fn play(&mut self, file: &'a Path, progress: &mut impl FnMut(&Replay)) -> io::Result<()> {
        let session = transcripts::session_of(file);
        let agent = transcripts::agent_type(file);
        let former_root = transcripts::started_in(file).and_then(|dir| self.former_root(&dir));
        for entry in Transcript::open(file)? {
            let entry = entry?;
            let Kind::ToolUse(call) = &entry.kind else {
                continue;
            };
            let key = entry.row_id.clone().map(|row| (row, call.id.clone()));
            if key.is_some_and(|key| *self.seen.entry(key).or_insert(file) != file) {
                continue;
            }
            let findings = self.judge(&entry, call, agent.as_deref(), former_root.as_deref());
            self.count(session, findings);
            progress(&self.replay);
        }
        Ok(())
    }

    /// What stood for the root in a session that started in `dir`, if it was another folder: on a
    /// teammate's machine, or in a worktree that is gone.
    fn former_root(&self, dir: &Path) -> Option<String> {
        let real = paths::resolve(dir);
        let former = match real.strip_prefix(self.root) {
            Ok(inside) => {
                let name = inside
                    .strip_prefix(".claude/worktrees")
                    .ok()?
                    .iter()
                    .next()?;
                Some(self.root.join(".claude/worktrees").join(name)).filter(|it| !it.exists())?
            }
            Err(_) => Some(dir.to_owned()).filter(|dir| dir.parent().is_some())?,
        };
        Some(former.to_string_lossy().into_owned())
    }

    fn judge(
        &mut self,
        entry: &Entry,
        call: &ToolUse,
        agent: Option<&str>,
        former_root: Option<&str>,
    ) -> Vec<Finding> {
        let root = self.root.to_string_lossy();
        let moved = |text: &str| match former_root {
            Some(former) => move_paths(text, former, &root),
            None => text.to_owned(),
        };
        let mut input = call.input.clone();
        if former_root.is_some() {
            change_strings(&mut input, &moved);
        }
        let cwd = entry
            .cwd
            .as_deref()
            .map_or_else(|| self.root.to_owned(), |cwd| moved(cwd).into());
        let project = self.projects.entry(cwd).or_insert_with_key(|cwd| {
            let environment = self.guard.environment().clone();
            environment.with_project_dir(self.root).project(cwd)
        });
        let time = entry
            .timestamp
            .as_ref()
            .and_then(|time| time.parse::<Timestamp>().ok());
        let past = Past {
            time: time.map(|time| time.to_zoned_datetime(self.zone.clone()).datetime()),
            branch: entry.git_branch.clone().filter(|name| !name.is_empty()),
            git: Rc::clone(&self.git),
        };
        let inspection = Inspection::at(project, Tool::new(&call.name, &input), agent, Some(past));
        self.guard.judge_call(inspection.call()).findings
    }

    fn count(&mut self, session: &'a Path, mut findings: Vec<Finding>) {
        self.sessions.insert(session);
        self.replay.calls += 1;
        // A fault of today's file says nothing about a past call.
        findings.retain(|found| found.rule != BROKEN_CONFIG);
        self.replay.stopped += usize::from(findings.iter().any(|it| it.verdict >= Verdict::Ask));
        for found in findings {
            let tally = self.tallies.entry((found.rule, found.verdict)).or_default();
            tally.count += 1;
            tally.sessions.insert(session);
            if tally.examples.len() < EXAMPLES {
                let masked = mask(&excerpt::start(&found.subject, 20 * EXAMPLE_LENGTH));
                let example = excerpt::start(&masked, EXAMPLE_LENGTH).into_owned();
                if !tally.examples.contains(&example) {
                    tally.examples.push(example);
                }
            }
        }
    }

    fn finish(self) -> Replay {
        let hits = |((rule, verdict), tally): (_, Tally)| Hits {
            rule,
            verdict,
            count: tally.count,
            sessions: tally.sessions.len(),
            examples: tally.examples,
        };
        let mut rules: Vec<_> = self.tallies.into_iter().map(hits).collect();
        rules.sort_by_key(|hits| Reverse(hits.count));
        Replay {
            sessions: self.sessions.len(),
            rules,
            ..self.replay
        }
    }
}

/// Puts `to` in the place of each mention of the folder `from`, but not of `from-2` or `/x/from`.
fn move_paths(text: &str, from: &str, to: &str) -> String {
    let is_of_a_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let (mut moved, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(from) {
        let end = start + from.len();
        if !text[..start].ends_with(is_of_a_name) && !text[end..].starts_with(is_of_a_name) {
            moved.extend([&text[copied..start], to]);
            copied = end;
        }
    }
    moved + &text[copied..]
}

fn change_strings(value: &mut Value, change: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| change_strings(item, change)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| change_strings(field, change)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use hook_project::testing::Scratch;
    use serde_json::json;

    use super::*;

    /// Holds each line to whether it is stopped, and returns how many questions git was asked.
    fn questions_for(scratch: &Scratch, lines: &[(&str, bool)]) -> usize {
        let (project, git) = (scratch.project(), Rc::<Questions>::default());
        for &(line, is_stopped) in lines {
            let past = Past {
                time: None,
                branch: None,
                git: Rc::clone(&git),
            };
            let input = json!({ "command": line });
            let inspection = Inspection::at(&project, Tool::new("Bash", &input), None, Some(past));
            let judgement = Guard::new(scratch.environment()).judge_call(inspection.call());
            assert_eq!(judgement.verdict().is_some(), is_stopped, "{line}");
        }
        git.count()
    }

    #[test]
    fn calls_that_name_other_files_share_one_look_at_the_checkout() {
        let scratch = Scratch::new();
        scratch.write("src/edited.rs", "saved");
        scratch.write("src/clean.rs", "saved");
        scratch.commit();
        scratch.write("src/edited.rs", "unsaved");
        let lines = [
            ("git restore src/edited.rs", true),
            ("git restore src/clean.rs", false),
            ("git restore src/edited", false),
            ("git checkout -- src", true),
            ("cd src && git restore ./edited.rs", true),
        ];
        assert_eq!(questions_for(&scratch, &lines), 1);
    }

    #[test]
    fn a_folder_that_is_in_no_commit_is_not_listed() {
        let scratch = Scratch::with_config(
            "[[rule]]\nid = 'a'\nfiles = ['db/**']\nchange = ['edit']\ndecision = 'deny'\nreason = 'No.'",
        );
        scratch.write("db/1/up.sql", "");
        scratch.commit();
        let lines = [
            ("echo a >> db/1/up.sql", true),
            ("echo a >> db/1/down.sql", false),
            ("echo a >> db/2/up.sql", false),
            ("echo a >> db/3/up.sql", false),
        ];
        assert_eq!(questions_for(&scratch, &lines), 3);
    }
}
