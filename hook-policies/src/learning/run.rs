//! One run: ask the model, review its proposals, and write those that pass.

use hook_project::mask::mask;
use hook_project::{Project, excerpt};
use jiff::Timestamp;

use super::answer::{self, Answer, Proposal, Remark};
use super::folder::{self, Folder};
use super::ledger::{Evidence, Ledger, News, Runs, Single, Undone};
use super::lessons::{self, FILES_LOCK, Lesson, Shelf};
use super::observation::{self, Observation, Sessions};
use super::review::{Approved, Message, Review, holding};
use super::target::Targets;
use super::worker::{Outcome, Rejected, RunError};
use super::{LearningError, Target, lesson_file, prompt, repeats, wording};

pub(super) struct Run<'a> {
    pub project: &'a Project,
    pub folder: &'a Folder,
    /// As they stood before this one.
    pub runs: &'a Runs,
    pub sent: &'a [Observation],
    pub now: Timestamp,
}

impl Run<'_> {
    pub(super) fn learn(&self) -> Result<Outcome, RunError> {
        let targets = Targets::discover(self.project, self.folder, self.sent);
        let known = Shelf::read(&targets)?.lessons(self.folder, &Ledger::default());
        let undone = Undone::read(&self.project.state());
        let message = prompt::message(self.sent, self.runs, &known, &undone, &targets);
        let answer = answer::lessons(self.project, message)?;
        Ok(self.apply(&answer, &targets)?)
    }

    /// Reads the files afresh, because the person may have edited or undone while the model thought.
    fn apply(&self, answer: &Answer, targets: &Targets) -> Result<Outcome, LearningError> {
        let state = self.project.state();
        let _lock = state.lock(FILES_LOCK)?;
        let (shelf, undone) = (Shelf::read(targets)?, Undone::read(&state));
        let older = shelf.lessons(self.folder, &Ledger::read(&state));
        let stored = Sessions::in_folder(self.folder).recent(usize::MAX)?;
        let sent = Message::all(self.sent);
        let mut review = Review {
            messages: &sent,
            targets,
            undone: &undone,
            known: shelf.rules(),
            written: 0,
        };

        let (mut written, mut rejected, mut fault) = (Vec::new(), Vec::new(), None);
        for proposal in &answer.lessons {
            match review.judge(proposal) {
                Err(refusal) => rejected.push(Rejected::new(proposal, &refusal)),
                Ok(lesson) => match self.write(&lesson, targets, &stored) {
                    Ok(()) => {
                        review.count(&lesson);
                        written.push(lesson);
                    }
                    // Trying again would not help, so these do not fail the run.
                    Err(error @ (LearningError::Link(_) | LearningError::Encoding(_))) => {
                        rejected.push(Rejected::new(proposal, &error));
                    }
                    Err(error) => fault = Some(error),
                },
            }
        }

        let mut contradicted = Vec::new();
        Ledger::change(&state, |ledger| {
            let entries = lessons::evidence(&older, ledger, &stored);
            for (lesson, mut evidence) in older.iter().zip(entries) {
                self.add_remarks(&mut evidence, lesson, answer, &written, &sent);
                if evidence.contradicted_by.is_some() && lesson.contradicted_by.is_none() {
                    contradicted.push(lesson.id.clone());
                }
                ledger.put(evidence);
            }
        })?;

        let all = Shelf::read(targets)?.lessons(self.folder, &Ledger::read(&state));
        let find = |id: String| all.iter().find(|lesson| lesson.id == id).cloned();
        let ids = written
            .iter()
            .map(|lesson| lessons::id(&lesson.target, &lesson.rule));
        let learned = Vec::from_iter(ids.filter_map(find));
        let contradicted = Vec::from_iter(contradicted.into_iter().filter_map(find));
        News::change(&state, |news| {
            for lesson in learned.iter().chain(&contradicted) {
                news.add(lesson.headline());
            }
        })?;
        let new = self.sent.iter().filter(|session| self.runs.is_new(session));
        let outcome = Outcome {
            skipped: None,
            sessions: self.sent.len(),
            new_sessions: new.count(),
            cost_usd: answer.cost_usd,
            model: answer.model.clone(),
            learned,
            rejected,
            contradicted,
        };
        fault.map_or(Ok(outcome), Err)
    }

    /// The evidence goes first: without its lesson it is never shown, and the reverse would be a
    /// lesson that nobody can check.
    fn write(
        &self,
        lesson: &Approved,
        targets: &Targets,
        stored: &[Observation],
    ) -> Result<(), LearningError> {
        let path = targets.file(&lesson.target);
        self.folder.confine(path)?;
        let content = folder::read(path)?;
        if content.contains(&0) {
            return Err(LearningError::Encoding(path.to_owned()));
        }
        let (state, id) = (
            self.project.state(),
            lessons::id(&lesson.target, &lesson.rule),
        );
        let before = repeats::quoting(stored, [&lesson.quotes[..]]);
        let evidence = Evidence {
            id,
            quotes: lesson.quotes.clone(),
            before: before.into_iter().flatten().collect(),
            ..Evidence::default()
        };
        Ledger::change(&state, |ledger| ledger.put(evidence))?;
        let today = observation::date(self.now);
        self.folder
            .write(path, &lesson_file::append(&content, &lesson.rule, today))
    }

    /// Adds what this run's new messages show about an older lesson.
    fn add_remarks(
        &self,
        evidence: &mut Evidence,
        lesson: &Lesson,
        answer: &Answer,
        written: &[Approved],
        sent: &[Message],
    ) {
        let remarked = |remarks: &[Remark]| {
            let own = remarks.iter().filter(|remark| remark.id == lesson.id);
            Vec::from_iter(own.flat_map(|remark| remark.quotes.clone()))
        };
        let confirmed = |quotes: Vec<String>| {
            let mut found = Vec::from_iter(quotes.iter().flat_map(|quote| holding(sent, quote)));
            found.retain(|message| {
                message.number >= self.runs.seen_of(message.session)
                    && !evidence.before.contains(&message.key())
            });
            found
        };
        let mut objections = remarked(&answer.contradicted);
        let reversals = written.iter().filter(|new| reverses(new, lesson));
        objections.extend(reversals.flat_map(|new| new.quotes.clone()));
        let objections = confirmed(objections);
        let repeats = remarked(&answer.repeated).into_iter().filter_map(|quote| {
            repeats::reported(&lesson.rule, &quote, confirmed(vec![quote.clone()]))
        });
        let repeats = Vec::from_iter(repeats.map(Message::key));

        evidence.repeats.extend(repeats);
        // An objection is on the lesson's subject too, but it is no repeat.
        for message in objections {
            evidence.contradicted_by = Some(shown(message.text));
            evidence.repeats.remove(&message.key());
            evidence.before.insert(message.key());
        }
    }
}

impl Rejected {
    fn new(proposal: &Proposal, reason: &dyn std::error::Error) -> Self {
        Self {
            rule: shown(&proposal.rule),
            target: shown(&proposal.target),
            reason: reason.to_string(),
        }
    }
}

/// Whether a new lesson says the opposite of an older one, to some of the same agents.
fn reverses(new: &Approved, older: &Lesson) -> bool {
    (new.target == older.target || [&new.target, &older.target].contains(&&Target::Global))
        && wording::opposes(&new.rule, &older.rule)
}

fn shown(text: &str) -> String {
    excerpt::start(&mask(text), 300).into_owned()
}
