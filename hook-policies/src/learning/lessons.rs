//! The lessons that exist, with their evidence, and their removal.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hook_project::Project;
use hook_project::state::digest;
use serde::Serialize;

use super::folder::{self, Folder};
use super::ledger::{Evidence, Headline, Ledger, Single, Undone, UndoneLesson};
use super::lesson_file::{self, Line};
use super::observation::{Observation, Sessions};
use super::target::Targets;
use super::{LearningError, Target, repeats};

/// Held while a lesson file is read and rewritten.
pub(super) const FILES_LOCK: &str = "learning-files";

/// A line that was learned, or a list item that a person put in `global.md` or an agent's file.
#[derive(Clone, Debug, Serialize)]
pub struct Lesson {
    /// Stays the same as long as the target and the rule do.
    pub id: String,
    /// Whom it is for.
    pub target: Target,
    /// What it says.
    pub rule: String,
    /// The day on which it was learned. A person's own line has none.
    pub date: Option<String>,
    /// The file, from the project's root.
    pub file: String,
    /// The line in it, counted from 1.
    pub line: usize,
    /// The person's words that it rests on. Only the machine that learned it has them.
    pub quotes: Vec<String>,
    /// In how many messages the person has made the same correction since.
    pub repeats: usize,
    /// The newer correction that says otherwise.
    pub contradicted_by: Option<String>,
    #[serde(skip)]
    path: PathBuf,
}

pub(super) fn id(target: &Target, rule: &str) -> String {
    digest(format!("{target} {rule}"))[..7].to_owned()
}

/// Every line of every lesson file.
pub(super) struct Shelf(Vec<(Target, PathBuf, Line)>);

impl Shelf {
    pub(super) fn read(targets: &Targets) -> Result<Self, LearningError> {
        let mut all = Vec::new();
        for (target, path) in targets
            .files()
            .filter(|(_, path)| folder::is_markdown(path))
        {
            let lines = lesson_file::lines(&folder::read(path)?).into_iter();
            all.extend(lines.map(|line| (target.clone(), path.to_owned(), line)));
        }
        Ok(Self(all))
    }

    pub(super) fn rules(&self) -> Vec<(Target, String)> {
        let lines = self.0.iter();
        lines
            .map(|(target, _, line)| (target.clone(), line.rule.clone()))
            .collect()
    }

    /// The lessons, with the repeats that the ledger has counted so far.
    pub(super) fn lessons(&self, folder: &Folder, ledger: &Ledger) -> Vec<Lesson> {
        let is_lesson = |(target, _, line): &&(Target, PathBuf, Line)| {
            line.learned.is_some() || (line.is_item && !matches!(target, Target::Skill(_)))
        };
        let lesson = |(target, path, line): &(Target, PathBuf, Line)| {
            let id = id(target, &line.rule);
            let evidence = ledger.get(&id).cloned().unwrap_or_default();
            Lesson {
                id,
                target: target.clone(),
                rule: line.rule.clone(),
                date: line.learned.clone(),
                file: folder.show(path),
                line: line.number,
                quotes: evidence.quotes,
                repeats: evidence.repeats.len(),
                contradicted_by: evidence.contradicted_by,
                path: path.clone(),
            }
        };
        self.0.iter().filter(is_lesson).map(lesson).collect()
    }
}

impl Lesson {
    /// What the next session tells the person about it.
    pub(super) fn headline(&self) -> Headline {
        let Self {
            id,
            target,
            rule,
            file,
            ..
        } = self.clone();
        let text = match &self.contradicted_by {
            None => format!("Learned for {target} [{id}]: {rule}"),
            Some(newer) => format!(
                "Consider removing [{id}] {rule:?} from {file}. It is contradicted by your {newer:?}"
            ),
        };
        Headline { text, file, rule }
    }
}

/// Each lesson's entry in the ledger, with the messages added that say one of its quotes again.
pub(super) fn evidence(
    lessons: &[Lesson],
    ledger: &Ledger,
    sessions: &[Observation],
) -> Vec<Evidence> {
    let found = repeats::quoting(sessions, lessons.iter().map(|lesson| &lesson.quotes[..]));
    let entry = |(lesson, keys): (&Lesson, BTreeSet<String>)| {
        let mut evidence = ledger.get(&lesson.id).cloned().unwrap_or_default();
        evidence.id.clone_from(&lesson.id);
        evidence.repeats.extend(&keys - &evidence.before);
        evidence
    };
    lessons.iter().zip(found).map(entry).collect()
}

/// Every lesson: the global ones, then the agents', then the skills'.
pub fn list(project: &Project) -> Result<Vec<Lesson>, LearningError> {
    let (folder, ledger) = (Folder::of(project), Ledger::read(&project.state()));
    let sessions = Sessions::in_folder(&folder).recent(usize::MAX)?;
    let shelf = Shelf::read(&Targets::discover(project, &folder, &[]))?;
    let mut lessons = shelf.lessons(&folder, &ledger);
    let entries = evidence(&lessons, &ledger, &sessions);
    for (lesson, evidence) in lessons.iter_mut().zip(entries) {
        lesson.repeats = evidence.repeats.len();
    }
    Ok(lessons)
}

/// Takes a learned lesson out of its file, and keeps the worker from writing it again.
pub fn undo(project: &Project, lesson: &Lesson) -> Result<(), LearningError> {
    if lesson.date.is_none() {
        let place = format!("{}:{}", lesson.file, lesson.line);
        return Err(LearningError::HandWritten(place));
    }
    let state = project.state();
    let _lock = state.lock(FILES_LOCK)?;
    Undone::change(&state, |undone| {
        undone.add(UndoneLesson {
            rule: lesson.rule.clone(),
            quotes: lesson.quotes.clone(),
        });
    })?;
    let mut content = folder::read(&lesson.path)?;
    // A merge can leave the same line twice.
    for line in lesson_file::lines(&content).iter().rev() {
        if line.rule == lesson.rule && line.learned.is_some() {
            content = lesson_file::remove(&content, line);
        }
    }
    Folder::of(project).write(&lesson.path, &content)
}
