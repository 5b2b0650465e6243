//! How the policies of one hook share the 10,000 characters that the host takes from it.
//!
//! Left to the runner, whatever came last would be cut off. The hand-over goes first, then the
//! lessons, then `[[context]]`. Every length here is in characters.

use hook_core::TEXT_LIMIT;

/// What the runner puts between two policies' texts.
const GAP: usize = 2;
/// For the line that reminds of one skill.
const REMINDER: usize = 300;

/// The lessons leave `[[context]]` what it wants, up to a third.
pub(crate) fn for_lessons(hand_over: usize, context_wants: usize) -> usize {
    let left = after(TEXT_LIMIT, hand_over);
    left - context_wants.min(left / 3)
}

pub(crate) fn for_context_at_start(hand_over: usize, lessons: usize) -> usize {
    after(after(TEXT_LIMIT, hand_over), lessons)
}

pub(crate) fn for_context_at_prompt(skill_reminders: usize) -> usize {
    TEXT_LIMIT - (skill_reminders * REMINDER).min(TEXT_LIMIT / 5)
}

fn after(budget: usize, text: usize) -> usize {
    match text {
        0 => budget,
        _ => budget.saturating_sub(text + GAP),
    }
}
