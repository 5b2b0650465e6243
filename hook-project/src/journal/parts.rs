//! Storing what a look found, as one part for each maker.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use hook_core::event::Common;

use super::Journal;
use super::activity::{Maker, Part, Touched};
use super::authorship::GitWork;
use super::change::{Author, Step};
use super::compare::Difference;
use super::loss::may_destroy;
use super::reader::Held;
use super::recorder::{Recorder, part_name};
use super::scan::Seen;

impl Recorder<'_> {
    pub(super) fn record(
        &mut self,
        journal: &Journal,
        (earlier, now): (&Seen, &Seen),
        differences: &[Difference],
        touched: &BTreeMap<String, Touched>,
        maker: &Maker,
    ) {
        let mut unstaged = unstaged(earlier, now, maker.author);
        let dropped = dropped_stashes(earlier, now);
        if differences.is_empty() && unstaged.is_empty() && dropped.is_empty() {
            return;
        }
        let work = GitWork::between(journal, earlier, now, maker.git);
        let nested: Vec<_> = earlier.nested().chain(now.nested()).collect();
        unstaged.retain(|step| !work.has_committed(&step.name));
        if !unstaged.is_empty() || !dropped.is_empty() {
            let (number, part) = (
                self.next_number(),
                Part::new(journal, maker, Vec::new(), &nested),
            );
            self.add_part(
                number,
                &Part {
                    unstaged,
                    dropped,
                    ..part
                },
            );
        }
        let is_first = self.checkout(journal).seen.is_none();
        let mut found = Found::default();
        for path in differences {
            let steps = |old: &Option<Held>, new: &Option<Held>, maker: &Maker| {
                work.steps(path, (old, new), maker.author, maker.git)
            };
            let touched = touched.get(&path.name);
            let was_watched = !is_first && !now.ignored.contains(&path.name);
            if let Some(first) = touched.and_then(|it| it.unchecked.as_ref())
                && was_watched
                && !earlier.ignored.contains(&path.name)
            {
                let steps = steps(&path.old, &first.held, &first.maker);
                self.add_part(
                    first.number,
                    &Part::new(journal, &first.maker, steps, &nested),
                );
            }
            let naming = self.activity.naming(&journal.key, &path.name).cloned();
            let maker = naming.as_ref().unwrap_or(maker);
            let old = touched.map_or(&path.old, |touched| &touched.latest);
            found.add(maker, steps(old, &path.new, maker));
            let mut calls = self.activity.calls.iter();
            if calls.any(|call| call.names(&journal.key).contains(&path.name)) {
                let (latest, unchecked) = (path.new.clone(), None);
                let all = &mut self.checkout(journal).touched;
                all.insert(path.name.clone(), Touched { latest, unchecked });
            }
        }
        self.add_found(journal, found, &nested);
    }

    pub(super) fn add_found(&mut self, journal: &Journal, found: Found, nested: &[PathBuf]) {
        for (maker, steps) in found.0.into_values().filter(|(_, all)| !all.is_empty()) {
            let number = self.next_number();
            self.add_part(number, &Part::new(journal, &maker, steps, nested));
        }
    }

    fn add_part(&mut self, number: u64, part: &Part) {
        let Part { maker, steps, .. } = part;
        let took_from_git = !part.unstaged.is_empty() || !part.dropped.is_empty();
        if steps.is_empty() && !took_from_git {
            return;
        }
        let mut calls = self.activity.calls.iter_mut();
        if let Some(call) = calls.rfind(|call| call.maker.id == maker.id) {
            call.parts.push(number);
        }
        if maker.author == Author::Agent
            && let Some(session) = self.activity.sessions.get_mut(&maker.session)
        {
            session.unseen.push(number);
            if took_from_git || steps.iter().any(may_destroy) {
                session.suspects.push((number, maker.subagent.clone()));
            }
        }
        self.journal.store.add(&part_name(number), part);
    }

    /// Hands this hook run the agent's parts that may have destroyed work, so that each loss is told
    /// once. A command that is still running may yet put its files back, so its parts wait.
    pub(super) fn take_suspects(&mut self, common: &Common, of_subagents_too: bool) {
        let Some(session) = self.activity.sessions.get_mut(&common.session_id) else {
            return;
        };
        let (calls, sees_end) = (&self.activity.calls, session.sees_commands_end);
        let is_due = |(number, subagent): &mut (u64, Option<String>)| {
            let is_running = sees_end && calls.iter().any(|call| call.parts.contains(number));
            (of_subagents_too || *subagent == common.agent_id) && !is_running
        };
        let due = session.suspects.extract_if(.., is_due);
        let mut run = self.journal.run.borrow_mut();
        run.suspects.extend(due.map(|(number, _)| number));
    }
}

/// The versions that only the index held, and that no later one has replaced there.
fn unstaged(earlier: &Seen, now: &Seen, author: Author) -> Vec<Step> {
    let steps = earlier.files.iter().filter_map(|(name, file)| {
        let staged = file.only_staged.clone()?;
        let is_staged =
            (now.files.get(name)).is_some_and(|it| it.is_staged || it.only_staged.is_some());
        (!is_staged).then(|| Step {
            committed: file.committed.clone(),
            ..Step::new(name, author, Some(staged.into()), file.held.clone())
        })
    });
    steps.collect()
}

/// Those of the checkout's own repository.
fn dropped_stashes(earlier: &Seen, now: &Seen) -> Vec<String> {
    let Some((then, now)) = earlier.repositories.get("").zip(now.repositories.get("")) else {
        return Vec::new();
    };
    let gone = then.stashes.iter().filter(|it| !now.stashes.contains(it));
    gone.cloned().collect()
}

impl Part {
    fn new(journal: &Journal, maker: &Maker, steps: Vec<Step>, nested: &[PathBuf]) -> Self {
        Self {
            maker: maker.clone(),
            time: SystemTime::now(),
            checkout: journal.key.clone(),
            nested: nested.to_vec(),
            steps,
            unstaged: Vec::new(),
            dropped: Vec::new(),
        }
    }
}

/// The steps of one look, by their maker's id.
#[derive(Default)]
pub(super) struct Found(BTreeMap<u64, (Maker, Vec<Step>)>);

impl Found {
    pub(super) fn add(&mut self, maker: &Maker, steps: Vec<Step>) {
        let entry = self.0.entry(maker.id);
        let (_, all) = entry.or_insert_with(|| (maker.clone(), Vec::new()));
        all.extend(steps);
    }
}
