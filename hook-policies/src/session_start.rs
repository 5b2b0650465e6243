//! Three policies give text at a session's start, and the host's limit is for all of them together.
//!
//! This is the one place that knows all three. It builds the hand-over and the lessons once, in
//! whichever order a hook lists the policies, and hands each policy its share.

use std::rc::Rc;
use std::sync::Arc;

use hook_core::event::SessionStart;
use hook_core::{Answer, Policy, Result, once_per_run};
use hook_project::{Environment, Project, excerpt};

use crate::context::{self, Context};
use crate::context_budget;
use crate::hand_over::{self, HandOver};
use crate::learning::{self, Learning};

struct Shares {
    project: Arc<Project>,
    hand_over: Option<String>,
    lessons: Answer<SessionStart>,
    context_budget: usize,
}

impl Shares {
    fn of(environment: &Environment, start: &SessionStart) -> Rc<Self> {
        let project = environment.project(&start.common.cwd);
        let is_this_project = |shares: &Self| Arc::ptr_eq(&shares.project, &project);
        once_per_run(is_this_project, || Self::new(project.clone(), start))
    }

    fn new(project: Arc<Project>, start: &SessionStart) -> Self {
        let hand_over = hand_over::message_at(&project, start);
        let taken = hand_over.as_deref().map_or(0, excerpt::length);
        let budget = context_budget::for_lessons(taken, context::longest_at(&project, start));
        let lessons = learning::lessons_at(&project, start, budget);
        let of_lessons = lessons.context_text().map_or(0, excerpt::length);
        Self {
            project,
            hand_over,
            lessons,
            context_budget: context_budget::for_context_at_start(taken, of_lessons),
        }
    }
}

impl Policy<SessionStart> for HandOver {
    fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
        let text = Shares::of(&self.environment, start).hand_over.clone();
        Ok(text.map_or_else(Answer::no_opinion, Answer::context))
    }
}

impl Policy<SessionStart> for Learning {
    fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
        Ok(self.at_start(start, || {
            Shares::of(&self.environment, start).lessons.clone()
        }))
    }
}

impl Policy<SessionStart> for Context {
    fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
        Ok(self.at_start(start, || {
            Shares::of(&self.environment, start).context_budget
        }))
    }
}

#[cfg(test)]
mod tests {
    use hook_core::event::{PreCompact, UserPromptSubmit};
    use hook_core::testing::Sample;
    use hook_core::{Hook, TEXT_LIMIT};
    use hook_project::testing::Scratch;
    use serde_json::json;

    use super::*;
    use crate::Skills;

    const ENTRIES: &str = "[[context]]\non = ['startup', 'compact']\nprompt = '.'\nfile = 'long.md'\n\
        [[context]]\non = ['startup', 'compact']\nprompt = '.'\ntext = 'The short entry.'\n";

    fn with_a_long_entry(more: &str) -> Scratch {
        let scratch = Scratch::with_config(&format!("{ENTRIES}{more}"));
        scratch.write("long.md", "The long entry. ".repeat(2000));
        scratch
    }

    #[track_caller]
    fn assert_holds(text: Option<&str>, parts: &[&str]) {
        let text = text.unwrap();
        assert!((9000..=TEXT_LIMIT).contains(&excerpt::length(text)));
        for part in ["The long entry.", "The short entry."].iter().chain(parts) {
            assert!(text.contains(part), "{part}");
        }
    }

    #[test]
    fn the_hand_over_the_lessons_and_the_context_all_arrive() {
        let scratch = with_a_long_entry("[learning]\nenabled = true");
        scratch.write(".claude/learning/global.md", "- Be brief.\n".repeat(2000));
        let row =
            |n| json!({"type": "user", "message": {"content": format!("Wish {n}. ").repeat(900)}});
        let transcript = scratch.home().join("session.jsonl");
        scratch.write(&transcript, format!("{}\n{}\n", row(1), row(2)));
        let environment = scratch.environment();
        let mut compaction = PreCompact::default();
        compaction.common.transcript_path = Some(transcript);
        let hand_over = HandOver::new(environment.clone());
        assert!(hand_over.evaluate(&compaction).unwrap().is_no_opinion());

        let hook = Hook::<SessionStart>::new()
            .with(hand_over)
            .with(Context::new(environment.clone()))
            .with(Learning::new(environment));
        for (source, wish) in [("startup", ""), ("compact", "Wish 2.")] {
            let mut start = SessionStart::default();
            start.source = serde_json::from_value(source.into()).unwrap();
            let answer = hook.answer(&start);
            assert_holds(answer.context_text(), &[wish, "Be brief.", "</mnemosyne>"]);
        }
    }

    #[test]
    fn a_skills_reminder_arrives_beside_a_long_entry() {
        let scratch = with_a_long_entry("[[skill]]\nname = 'billing'\nprompt = 'invoice'");
        let hook = Hook::<UserPromptSubmit>::new()
            .with(Context::new(scratch.environment()))
            .with(Skills::new(scratch.environment()));
        let prompt = Sample::<UserPromptSubmit>::prompt("Fix the invoice");
        let outcome = prompt.in_dir(scratch.root()).run(hook);
        assert_holds(outcome.context.as_deref(), &["The skill `billing`"]);
    }
}
