//! How the policies of one hook share the 10,000 characters that the host takes from it.
//!
//! Left to the runner, whatever came last would be cut off. So each policy asks here what the
//! others need. The hand-over goes first, then the lessons, then `[[context]]`.

use hook_core::TEXT_LIMIT;
use hook_core::event::SessionStart;

use crate::project::Project;
use crate::{context, excerpt, hand_over, learning};

/// What the runner puts between two policies' texts.
const GAP: usize = 2;
/// For the line that reminds of one skill.
const REMINDER: usize = 300;

/// The lessons leave `[[context]]` what it needs, up to a third.
pub(crate) fn for_lessons(project: &Project, start: &SessionStart) -> usize {
    let room = beside_hand_over(project, start);
    room - context::longest_at(project, start).min(room / 3)
}

pub(crate) fn for_context_at_start(project: &Project, start: &SessionStart) -> usize {
    let lessons = learning::lessons_at(project, start);
    beside_hand_over(project, start).saturating_sub(taken_by(lessons.context_text()))
}

pub(crate) fn for_context_at_prompt(project: &Project) -> usize {
    let skills = project.config().skills.iter();
    let reminders = skills.filter(|skill| skill.prompt.is_some()).count();
    TEXT_LIMIT - (reminders * REMINDER).min(TEXT_LIMIT / 5)
}

fn beside_hand_over(project: &Project, start: &SessionStart) -> usize {
    TEXT_LIMIT.saturating_sub(taken_by(hand_over::letter_at(project, start).as_deref()))
}

fn taken_by(text: Option<&str>) -> usize {
    text.map_or(0, |text| excerpt::length(text) + GAP)
}

#[cfg(test)]
mod tests {
    use hook_core::event::{PreCompact, UserPromptSubmit};
    use hook_core::testing::Sample;
    use hook_core::{Hook, Policy};
    use serde_json::json;

    use super::*;
    use crate::scratch::Scratch;
    use crate::{Context, HandOver, Learning, Skills};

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
