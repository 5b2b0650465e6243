//! The journal as a person reads it: one entry for each call that changed files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use super::activity::Part;
use super::change::{Author, Change, Step};
use super::reader::same;
use super::version::path_of;
use super::{Journal, prune};

/// What one call changed, with what a formatter then made of it. Changes that were found between two
/// calls are an entry too.
#[derive(Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The number that `hookctl undo` takes. Later entries mostly have higher ones.
    pub id: u64,
    /// When the changes were found.
    pub time: SystemTime,
    /// Who was active. Each change says whether git made it.
    pub author: Author,
    /// The session's id, or nothing.
    pub session: String,
    /// The subagent's id.
    pub subagent: Option<String>,
    /// The tool that was called. `None` for changes between calls.
    pub tool: Option<String>,
    /// The command line, masked. Between calls, the last one that was left running.
    pub command: Option<String>,
    /// The checkout in which it changed files, or the first of them.
    pub checkout: PathBuf,
    /// One for each file.
    pub changes: Vec<Change>,
    /// The staged versions that it dropped and that no working file held, each as a change from that
    /// version. An undo does not bring them back, but [`Change::staging_command`] does.
    pub unstaged: Vec<Change>,
}

impl Entry {
    /// Whether a call is known to have made it. Anything else may be the person's own edit, so it is
    /// only undone by its id.
    pub fn is_of_a_call(&self) -> bool {
        self.author != Author::Person && (self.tool.is_some() || self.command.is_some())
    }
}

impl Journal {
    /// The entries of all the project's checkouts, latest first. The person's own edits are left
    /// out, unless a command in the background may have made them.
    pub fn entries(&self) -> Vec<Entry> {
        let numbers = self.part_numbers(&self.activity());
        let mut by_id = BTreeMap::<_, (usize, Vec<Part>)>::new();
        for (place, part) in self.load_parts(numbers).enumerate() {
            if !prune::has_expired(self, part.time) {
                let (latest, parts) = by_id.entry(part.maker.id).or_insert((place, Vec::new()));
                if part.maker.author != Author::Hook {
                    *latest = place;
                }
                parts.push(part);
            }
        }
        let mut groups: Vec<_> = by_id.into_values().collect();
        groups.sort_by_key(|(place, _)| *place);
        let entries = groups.into_iter().rev().map(|(_, parts)| self.entry(parts));
        let is_listed = |entry: &Entry| entry.author != Author::Person || entry.command.is_some();
        entries
            .filter(|entry| !entry.changes.is_empty() && is_listed(entry))
            .collect()
    }

    fn entry(&self, parts: Vec<Part>) -> Entry {
        let (maker, time) = (parts[0].maker.clone(), parts[0].time);
        let checkout = path_of(&parts[0].checkout);
        let unstaged = parts.iter().filter(|part| !part.unstaged.is_empty());
        let unstaged = unstaged.flat_map(|part| {
            let journal = self.beside(&part.checkout);
            Change::all(&journal, part.unstaged.clone(), part.nested.clone())
        });
        let unstaged = unstaged.collect();
        let changes = self.changes_of(parts, |steps| {
            let mut files = BTreeMap::<_, Step>::new();
            for step in steps {
                let file = files.entry(step.name.clone());
                file.and_modify(|first| first.extend(&step)).or_insert(step);
            }
            let all = files.into_values();
            all.filter(|step| !same(&step.old, &step.new)).collect()
        });
        Entry {
            id: maker.id,
            time,
            author: maker.author,
            session: maker.session,
            subagent: maker.subagent,
            tool: maker.tool,
            command: maker.command,
            checkout,
            changes,
            unstaged,
        }
    }

    /// The changes of the steps that `choose` makes of each checkout's own.
    pub(super) fn changes_of(
        &self,
        parts: Vec<Part>,
        choose: impl Fn(Vec<Step>) -> Vec<Step>,
    ) -> Vec<Change> {
        let mut checkouts = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for part in parts {
            let (steps, nested) = checkouts.entry(part.checkout).or_default();
            steps.extend(part.steps);
            nested.extend(part.nested);
        }
        let changes = checkouts.into_iter().flat_map(|(key, (steps, nested))| {
            Change::all(&self.beside(&key), choose(steps), nested)
        });
        changes.collect()
    }
}
