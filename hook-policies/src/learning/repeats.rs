//! Which messages make a lesson's correction in the very words that it was learned from.
//!
//! Whether other words make the same correction is the worker's to say: a word list cannot tell a
//! correction from a message that is merely on the same subject.

use std::collections::{BTreeSet, HashMap};

use super::observation::Observation;
use super::review::key;
use crate::words::words;

/// A shorter quote, such as "duplicate tests", names a subject. It counts only as a whole message.
const OPENING: usize = 3;

/// For each lesson, given as its quotes, the keys of the messages that say one of them. Each
/// message is read once, however many lessons there are.
pub(super) fn quoting<'a>(
    sessions: &[Observation],
    lessons: impl IntoIterator<Item = &'a [String]>,
) -> Vec<BTreeSet<String>> {
    let (mut found, mut by_opening) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for (lesson, quotes) in lessons.into_iter().enumerate() {
        found.push(BTreeSet::new());
        for quote in quotes.iter().map(|quote| words(quote)) {
            let opening = quote[..quote.len().min(OPENING)].to_vec();
            by_opening.entry(opening).or_default().push((lesson, quote));
        }
    }
    by_opening.remove(&Vec::new());
    for session in sessions.iter().filter(|_| !by_opening.is_empty()) {
        for (number, text) in session.numbered() {
            let said = words(&without_questions(text));
            let starts = (0..=said.len().saturating_sub(OPENING)).map(|start| &said[start..]);
            for rest in starts {
                let candidates = by_opening.get(&rest[..rest.len().min(OPENING)]);
                for (lesson, quote) in candidates.into_iter().flatten() {
                    if rest.starts_with(quote) {
                        found[*lesson].insert(key(session, number));
                    }
                }
            }
        }
    }
    found
}

/// A question may use a correction's words to ask about it.
fn without_questions(text: &str) -> String {
    let sentences = text.split_inclusive(['.', '!', '?', '\n', '。', '？']);
    sentences
        .filter(|sentence| !sentence.ends_with(['?', '？']))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_told_from_a_message_on_the_same_subject() {
        let quotes = ["don't write duplicate tests", "duplicate tests", "no emoji"];
        let quotes = quotes.map(String::from);
        for (text, expected) in [
            ("I said: DON'T write duplicate tests.", true),
            ("Why two? Don't write duplicate tests", true),
            ("No emoji!", true),
            ("why is the upload test not running on Windows?", false),
            ("the duplicate tests are not in this folder", false),
            ("is \"don't write duplicate tests\" still a lesson?", false),
            ("there is no emoji picker on the page", false),
            ("", false),
        ] {
            let sessions = [Observation {
                human_messages: vec![text.into()],
                ..Observation::default()
            }];
            let found = quoting(&sessions, [&[][..], &quotes[..]]);
            assert_eq!(
                (found[0].len(), found[1].len()),
                (0, expected.into()),
                "{text}"
            );
        }
    }
}
