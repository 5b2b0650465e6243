//! Which messages make a lesson's correction. Those that came after it show that it was ignored.

use std::collections::BTreeSet;

use super::review::{Message, holding};
use super::wording::{self, topics};

/// The messages that hold one of the quotes, or that correct something on the lesson's subject.
pub(super) fn making<'a, 'b>(
    messages: &'a [Message<'b>],
    rule: &str,
    quotes: &[String],
) -> Vec<&'a Message<'b>> {
    let subject = subject(rule, quotes);
    let needed = subject.len().clamp(1, 2);
    let in_other_words = messages.iter().filter(|message| {
        // Stems are prefixes, which spares most messages the closer look.
        let mentions = |topic: &&String| message.words.iter().any(|word| word.starts_with(*topic));
        subject.iter().filter(mentions).count() >= needed
            && wording::corrects(message.text)
            && topics(message.text).intersection(&subject).count() >= needed
    });
    let quoted = quotes.iter().flat_map(|quote| holding(messages, quote));
    quoted.chain(in_other_words).collect()
}

/// The words that the rule shares with every quote, else with any, else its first sentence's.
fn subject(rule: &str, quotes: &[String]) -> BTreeSet<String> {
    let quoted: Vec<_> = quotes.iter().map(|quote| topics(quote)).collect();
    let shared_by = |least: usize| {
        let mut shared = topics(rule);
        shared.retain(|topic| quoted.iter().filter(|quote| quote.contains(topic)).count() >= least);
        Some(shared).filter(|shared| !shared.is_empty())
    };
    shared_by(quoted.len().max(1))
        .or_else(|| shared_by(1))
        .unwrap_or_else(|| topics(rule.split(". ").next().unwrap_or(rule)))
}

#[cfg(test)]
mod tests {
    use super::super::observation::Observation;
    use super::*;

    #[test]
    fn a_repeat_is_told_from_a_mention() {
        let dashes = (
            "Never use em-dashes in a post.",
            ["no em-dashes please", "still has em-dashes"],
        );
        let pnpm = (
            "Use pnpm, never npm.",
            ["we use pnpm here", "pnpm, not npm"],
        );
        for ((rule, quotes), text, expected) in [
            (dashes, "No em dashes, please!", true),
            (dashes, "there is an em-dash in it AGAIN", true),
            (dashes, "do not publish the post yet", false),
            (dashes, "no dashboard for them", false),
            (pnpm, "I told you, pnpm", true),
            (pnpm, "run pnpm test", false),
        ] {
            let sessions = [Observation {
                human_messages: vec![text.into()],
                ..Observation::default()
            }];
            let messages = Message::all(&sessions);
            let found = making(&messages, rule, &quotes.map(String::from));
            assert_eq!(!found.is_empty(), expected, "{text}");
        }
    }
}
