//! The person's own words, and which of them to keep when not all fit.

use std::cmp::Reverse;

use hook_core::transcript::{Human, Typed};
use hook_project::excerpt;
use hook_project::mask::mask_sparingly;
use serde::{Deserialize, Serialize};

use super::noise::{self, TRACE};
use crate::words::{corrects, holds, words};

const MOST_KEPT: usize = 200;
const LONGEST: usize = 6000;
/// A message is left out rather than cut below this.
const SHORTEST_CUT: usize = 300;
/// So many of the latest messages are the work in hand.
const LATEST: usize = 3;
/// A summary may hold fewer words than this by chance.
const SHORTEST_QUOTE: usize = 3;
const BULLET: &str = "\n- ";

/// The host's own commands whose argument is a request rather than a setting.
const ASKING_COMMANDS: [&str; 3] = ["compact", "goal", "plan"];

#[derive(Serialize, Deserialize)]
struct Request {
    text: String,
    is_correction: bool,
    /// How many bytes of `text` say where it was typed.
    #[serde(default)]
    label: usize,
    /// Whether the latest summary holds it word for word.
    #[serde(default)]
    is_quoted: bool,
}

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Requests {
    kept: Vec<Request>,
    dropped: usize,
}

impl Requests {
    pub(super) fn add_message(&mut self, message: &Human) {
        let label = match message.typed {
            Typed::Rejection => "(refusing a tool call) ",
            Typed::Approval => "(approving a tool call) ",
            Typed::PlanFeedback => "(approving the plan) ",
            _ => "",
        };
        if !noise::is_bare_assent(&message.text) {
            self.add(label, &message.text, message.typed != Typed::Prompt);
        }
    }

    pub(super) fn add_command(&mut self, name: &str, arguments: &str) {
        if ASKING_COMMANDS.contains(&name) && !arguments.trim().is_empty() {
            self.add_skill(name, arguments);
        }
    }

    pub(super) fn add_skill(&mut self, name: &str, arguments: &str) {
        self.add("", &format!("/{name} {}", arguments.trim()), false);
    }

    pub(super) fn add_answer(&mut self, question: &str, answer: &str) {
        let question = mask_sparingly(question);
        let question = excerpt::start(&question, 200);
        self.add(&format!("(asked \"{question}\") "), answer, true);
    }

    /// Marks the messages that a summary quotes whole, and no others.
    pub(super) fn compare_with(&mut self, summary: &str) {
        let summary = words(&mask_sparingly(summary));
        for request in &mut self.kept {
            let said = request.text.get(request.label..).unwrap_or_default();
            let parts: Vec<_> = said.split(TRACE).map(words).collect();
            request.is_quoted = parts.iter().any(|part| part.len() >= SHORTEST_QUOTE)
                && parts
                    .iter()
                    .all(|part| part.is_empty() || holds(&summary, part));
        }
    }

    /// How many messages are left to the summary.
    pub(super) fn quoted(&self) -> usize {
        self.kept.iter().filter(|request| request.is_quoted).count()
    }

    fn add(&mut self, label: &str, text: &str, is_correction: bool) {
        // The first cut bounds the work. The second comes after masking, so that it cannot leave
        // half a secret that is no longer recognised.
        let masked = mask_sparingly(&excerpt::both_ends(text.trim(), 4 * LONGEST));
        let lines = noise::without_traces(&masked).join("\n  ");
        let text = label.to_owned() + &excerpt::both_ends(&lines, LONGEST);
        // What is said again counts from then, but the opening request keeps its place too.
        match self.kept.iter().rposition(|kept| kept.text == text) {
            Some(last) if last + 1 == self.kept.len() => return,
            Some(0) | None => {}
            Some(earlier) => drop(self.kept.remove(earlier)),
        }
        self.kept.push(Request {
            is_correction: is_correction || corrects(&text),
            text,
            label: label.len(),
            is_quoted: false,
        });
        if self.kept.len() > MOST_KEPT
            && let Some(least) = self.by_worth().pop()
        {
            self.kept.remove(least);
            self.dropped += 1;
        }
    }

    /// The indices, from the last to be left out to the first.
    fn by_worth(&self) -> Vec<usize> {
        let mut indices: Vec<_> = (0..self.kept.len()).collect();
        indices.sort_by_key(|&index| {
            let is_vital = index == 0 || index + LATEST >= self.kept.len();
            Reverse((is_vital, self.kept[index].is_correction, index))
        });
        indices
    }

    /// A list of at most `room` characters, and how many messages it lacks.
    pub(super) fn list(&self, room: usize) -> (String, usize) {
        let length = |index: &usize| excerpt::length(&self.kept[*index].text) + BULLET.len();
        let mut needed = 0;
        let mut shown = self.by_worth();
        shown.retain(|index| !self.kept[*index].is_quoted);
        shown.retain(|index| {
            needed += length(index).min(SHORTEST_CUT);
            needed <= room
        });
        shown.sort_unstable();
        let share = excerpt::fair_share(shown.iter().map(length), room);
        let item = |index: &usize| {
            let text = &self.kept[*index].text;
            BULLET.to_owned() + &excerpt::both_ends(text, share.saturating_sub(BULLET.len()))
        };
        let missing = self.dropped + self.kept.len() - self.quoted() - shown.len();
        (shown.iter().map(item).collect(), missing)
    }
}
