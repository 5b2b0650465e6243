//! `[journal]`: records what each call changes, and says so when one destroys uncommitted work.

mod report;

use hook_core::event::{
    Common, EventKind, PostToolUse, PostToolUseFailure, PreSkillShellCommand, PreToolUse,
    SessionStart, Stop, SubagentStart, SubagentStop, UserPromptSubmit,
};
use hook_core::{Answer, Event, Policy, Result, Tool, ToolEvent, can};
use hook_guard::{Call, Inspection};
use hook_project::journal::{self, JournalError, Loss, Moment, Named, Reach, ToolCall};
use hook_project::{Environment, Project, notice};
use serde_json::json;

const SLOW: &str = "Looking for changed files takes over half a second in this project, so the \
    hooks look once a turn instead of after each command. `hookctl undo` then takes back all the \
    commands of a turn together.";

/// Records what each call changes in the project's files, so that `hookctl undo` can take it back.
///
/// It never stops a call. Give it [`PreToolUse`], after any policy that may deny the call, and
/// [`PostToolUse`] and [`PostToolUseFailure`]. With [`SessionStart`], [`UserPromptSubmit`] and
/// [`Stop`] it also tells the person's edits from the agent's.
///
/// ```no_run
/// use hook_core::Hook;
/// use hook_core::event::{PostToolUse, PostToolUseFailure, PreToolUse};
/// use hook_policies::Journal;
///
/// fn main() -> std::process::ExitCode {
///     Hook::<PreToolUse>::new()
///         .with(Journal::default())
///         .or(Hook::<PostToolUse>::new().with(Journal::default()))
///         .or(Hook::<PostToolUseFailure>::new().with(Journal::default()))
///         .run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Journal {
    environment: Environment,
}

impl Journal {
    /// The policy for an environment other than the process's own.
    pub fn new(environment: Environment) -> Self {
        Self { environment }
    }

    fn before<E: ToolEvent + can::AddContext>(&self, event: &E, call: ToolCall) -> Answer<E> {
        self.begin(event, call, report::to_both)
    }

    /// The host takes no context from this event.
    fn before_inline<E: ToolEvent>(&self, event: &E, call: ToolCall) -> Answer<E> {
        self.begin(event, call, report::to_the_person)
    }

    fn begin<E: ToolEvent>(
        &self,
        event: &E,
        call: ToolCall,
        tell: fn(&[Loss]) -> Answer<E>,
    ) -> Answer<E> {
        self.around(event, |journal, reach| {
            journal.before_call(call, reach)?;
            Ok(tell(&self.losses(journal, event.common(), None)))
        })
    }

    fn after<E: ToolEvent + can::AddContext>(&self, event: &E, call: ToolCall) -> Answer<E> {
        self.around(event, |journal, reach| {
            journal.after_call(call, reach)?;
            let ended = Inspection::of(&self.environment, event);
            let losses = self.losses(journal, event.common(), Some(&ended));
            Ok(report::to_both(&losses))
        })
    }

    /// `ended` is the call that has just ended. Of an earlier one only the command is known.
    fn losses(
        &self,
        journal: &journal::Journal,
        common: &Common,
        ended: Option<&Inspection>,
    ) -> Vec<Loss> {
        journal.losses(common, |earlier| {
            match ended.filter(|_| earlier.is_none()) {
                Some(ended) => named_by(ended.call()),
                None => {
                    let project = self.environment.project(&common.cwd);
                    let input = json!({ "command": earlier });
                    named_by(Inspection::new(&project, Tool::new("Bash", &input), None).call())
                }
            }
        })
    }

    fn around<E: ToolEvent>(
        &self,
        event: &E,
        record: impl FnOnce(&journal::Journal, &Reach) -> Result<Answer<E>, JournalError>,
    ) -> Answer<E> {
        // This comes first, so that a call that only reads costs no look at any file.
        match Inspection::of(&self.environment, event).call().reach() {
            Reach::Nothing => Answer::no_opinion(),
            reach => self.recording(event, |journal| record(journal, &reach)),
        }
    }

    fn mark<E: Event>(&self, event: &E, moment: Moment) -> Answer<E> {
        self.recording(event, |journal| {
            journal.mark(event.common(), moment)?;
            // Without a hook after the command, this is the first chance to tell.
            Ok(report::to_the_person(&self.losses(
                journal,
                event.common(),
                None,
            )))
        })
    }

    /// Whatever goes wrong becomes one message to the person, and never an error.
    fn recording<E: Event>(
        &self,
        event: &E,
        record: impl FnOnce(&journal::Journal) -> Result<Answer<E>, JournalError>,
    ) -> Answer<E> {
        let common = event.common();
        let project = self.environment.project(&common.cwd);
        let journal = journal::Journal::of(&project);
        if !journal.is_recording() || event.kind().is_some_and(|kind| project.stands_down(kind)) {
            return Answer::no_opinion();
        }
        let answer = record(&journal);
        let trouble = match (&answer, journal.fault()) {
            (_, Some(fault)) => Some(("journal-fault", cannot_undo(&fault))),
            (Err(JournalError::TimedOut(_)), _) => Some(("journal-slow", SLOW.to_owned())),
            (Err(cause), _) => Some(("journal-blind", cannot_undo(&cause.to_string()))),
            (Ok(_), None) => (journal.is_slow()).then(|| ("journal-slow", SLOW.to_owned())),
        };
        let told = trouble.map(|(topic, message)| tell(&project, event, topic, &message));
        answer.into_iter().chain(told).collect()
    }
}

fn named_by(call: &Call) -> Named {
    Named {
        command: call.tool().command().unwrap_or_default().to_owned(),
        writes: call.writes().collect(),
        edits: call.edits().collect(),
    }
}

/// `claude -p` shows no message from `SessionStart`, so the one telling is saved for later.
fn tell<E: Event>(project: &Project, event: &E, topic: &str, text: &str) -> Answer<E> {
    match event.kind() {
        Some(EventKind::SessionStart) => Answer::no_opinion(),
        _ => notice::once_about(project, &event.common().session_id, topic, text),
    }
}

fn cannot_undo(cause: &str) -> String {
    format!("Changes are not being recorded, so `hookctl undo` cannot take them back: {cause}.")
}

macro_rules! around_calls {
    ($($event:ty => $method:ident),*) => {$(
        impl Policy<$event> for Journal {
            fn evaluate(&self, event: &$event) -> Result<Answer<$event>> {
                Ok(self.$method(event, event.into()))
            }

            fn takes_whole_patches(&self) -> bool {
                true
            }
        }
    )*};
}

around_calls!(
    PreToolUse => before,
    PreSkillShellCommand => before_inline,
    PostToolUse => after,
    PostToolUseFailure => after
);

impl Policy<SessionStart> for Journal {
    fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
        let moment = Moment::of_start(start);
        Ok(moment.map_or_else(Answer::no_opinion, |moment| self.mark(start, moment)))
    }
}

impl Policy<UserPromptSubmit> for Journal {
    fn evaluate(&self, submit: &UserPromptSubmit) -> Result<Answer<UserPromptSubmit>> {
        Ok(self.mark(submit, Moment::of_prompt(submit)))
    }
}

impl Policy<Stop> for Journal {
    fn evaluate(&self, stop: &Stop) -> Result<Answer<Stop>> {
        Ok(self.mark(stop, Moment::Stop))
    }
}

impl Policy<SubagentStart> for Journal {
    fn evaluate(&self, start: &SubagentStart) -> Result<Answer<SubagentStart>> {
        Ok(self.mark(start, Moment::SubagentStart))
    }
}

impl Policy<SubagentStop> for Journal {
    fn evaluate(&self, stop: &SubagentStop) -> Result<Answer<SubagentStop>> {
        // The host's own helpers, such as the one that compacts, change no file.
        Ok(match stop.common.agent_type.as_deref() {
            Some("") => Answer::no_opinion(),
            _ => self.mark(stop, Moment::Stop),
        })
    }
}
