//! Tidying all the files that a call wrote, side by side and within a limit.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use hook_core::{Answer, Event, TEXT_LIMIT};
use hook_project::{Located, excerpt, notice, paths};

use super::tidy::{Occasion, Tidied, tools_for};

/// More files than this are a generator's, and one run of the project's own command suits them.
pub(super) const MOST_FILES: usize = 100;
/// No further file is begun after this long.
const PATIENCE: Duration = Duration::from_secs(10);
const MOST_AT_ONCE: usize = 8;
/// The findings of so many tools are shown. With more, each would be cut to a scrap.
const MOST_FINDINGS: usize = 20;
/// The rest of what the host passes on is for the notes and for other policies.
const ROOM_FOR_FINDINGS: usize = TEXT_LIMIT - 1800;

/// Each file with what came of it, or with nothing if it was left.
pub(super) struct Batch<'a> {
    occasion: Occasion<'a>,
    files: Vec<(&'a Located, Option<Tidied>)>,
}

impl<'a> Batch<'a> {
    pub(super) fn run(occasion: Occasion<'a>, files: &'a [Located]) -> Self {
        let (started, next) = (Instant::now(), AtomicUsize::new(0));
        let results = Mutex::new(Vec::from_iter(files.iter().map(|file| (file, None))));
        let due = &files[..files.len().min(MOST_FILES)];
        let work = || {
            while started.elapsed() < PATIENCE {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(file) = due.get(index) else { break };
                let tidied = occasion.tidy(file);
                results.lock().expect("nothing panics with the lock")[index].1 = Some(tidied);
            }
        };
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let at_once = match due.len() {
            ..=1 => 1,
            // A tool spends much of its start waiting for the disk.
            files => files.min(MOST_AT_ONCE).min(2 * cores()),
        };
        thread::scope(|threads| {
            for _ in 1..at_once {
                threads.spawn(work);
            }
            work();
        });
        let files = results.into_inner().expect("nothing panics with the lock");
        Self { occasion, files }
    }

    fn tidied(&self) -> impl Iterator<Item = (&Located, &Tidied)> {
        let files = self.files.iter();
        files.filter_map(|(file, tidied)| Some((*file, tidied.as_ref()?)))
    }

    /// The files that a formatter changed.
    pub(super) fn changed(&self) -> impl Iterator<Item = &Located> {
        let changed = self.tidied().filter(|(_, tidied)| tidied.is_changed);
        changed.map(|(file, _)| file)
    }

    /// What the agent has to resolve, if anything.
    pub(super) fn findings(&self) -> Option<String> {
        let of_files = self.tidied().flat_map(|(file, tidied)| {
            let findings = tidied.findings.iter();
            findings.map(move |finding| (file, finding))
        });
        let all: Vec<_> = of_files.collect();
        let (shown, rest) = all.split_at(all.len().min(MOST_FINDINGS));
        let lengths = shown.iter().map(|(_, text)| excerpt::length(text));
        let share = excerpt::fair_share(lengths, ROOM_FOR_FINDINGS);
        let shown = shown.iter().map(|(_, text)| excerpt::start(text, share));
        let more = (!rest.is_empty()).then(|| {
            let files = names(rest.iter().map(|(file, _)| *file));
            format!("There are more findings in {files}.").into()
        });
        let parts: Vec<_> = shown.chain(more).collect();
        (!parts.is_empty()).then(|| parts.join("\n\n"))
    }

    /// Which files were left, and which tools they still need.
    pub(super) fn left(&self) -> Option<String> {
        let left = self.files.iter().filter(|(_, tidied)| tidied.is_none());
        let left: Vec<_> = left.map(|(file, _)| *file).collect();
        let project = self.occasion.project;
        let tools = left.iter().flat_map(|file| tools_for(project, file));
        let trusted = tools.filter(|(_, tool)| project.trusts(&tool.origin));
        let lines: BTreeSet<_> = trusted.map(|(_, tool)| format!("`{}`", tool.run)).collect();
        (!left.is_empty()).then(|| {
            format!(
                "{} of {} files were left unformatted and unlinted, to save time: {}. \
                 Unless they are generated, they still need {}.",
                left.len(),
                self.files.len(),
                names(left),
                excerpt::start(&Vec::from_iter(lines).join(" and "), 400),
            )
        })
    }

    /// The faults of the set-up that the person has not yet heard of in this session.
    pub(super) fn troubles<E: Event>(&self) -> Answer<E> {
        let Occasion {
            project, session, ..
        } = self.occasion;
        let mut topics = BTreeSet::new();
        (self.tidied().flat_map(|(_, tidied)| &tidied.troubles))
            .filter(|trouble| topics.insert(&trouble.topic))
            .map(|trouble| notice::once_about(project, session, &trouble.topic, &trouble.message))
            .collect()
    }
}

/// The first few names, and how many more there are.
pub(super) fn names<'a>(files: impl IntoIterator<Item = &'a Located>) -> String {
    let names = files
        .into_iter()
        .map(|file| paths::with_slashes(&file.relative));
    crate::name_list::some_of(&Vec::from_iter(BTreeSet::from_iter(names)))
}
