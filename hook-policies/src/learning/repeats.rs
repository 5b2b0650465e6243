//! Which messages make a lesson's correction again. A false count advises a rule that nobody needs,
//! so a message in doubt does not count.
//!
//! The words that a lesson was learned from are looked for here. Whether other words make the same
//! correction is the worker's to say, and its report is only checked.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::observation::Observation;
use super::review::{Message, key};
use super::wording::{corrects, holds, negates, topics, words};

/// A shorter quote, such as "duplicate tests", names a subject. It counts only as a whole sentence.
const SHORTEST_PHRASE: usize = 3;

/// People often leave out the question mark.
const ASKING: [&str; 8] = ["why", "how", "what", "where", "which", "is", "are", "does"];

/// A message's words, and where its sentences lie among them.
struct Said {
    words: Vec<String>,
    statements: Vec<Range<usize>>,
}

impl Said {
    fn new(text: &str) -> Self {
        let (mut all, mut statements) = (Vec::new(), Vec::new());
        // A full stop within a word, as in `notes.md`, ends nothing.
        for sentence in text
            .replace(". ", "\n")
            .split_inclusive(['!', '?', '\n', '。', '！', '？'])
        {
            let own = words(sentence);
            let asks = own.first().is_some_and(|first| ASKING.contains(&&**first));
            if !asks && !sentence.ends_with(['?', '？']) {
                statements.push(all.len()..all.len() + own.len());
            }
            all.extend(own);
        }
        Self {
            words: all,
            statements,
        }
    }

    /// The statements that these words lie in. A question may use a correction's words to ask about it.
    fn statement_around(&self, place: &Range<usize>) -> Option<Range<usize>> {
        let holding = |word: usize| self.statements.iter().find(|it| it.contains(&word));
        Some(holding(place.start)?.start..holding(place.end - 1)?.end)
    }

    /// Whether the quote stands at `start`, and corrects there. "Run the linter" does in "I said run
    /// the linter", but not in "never run the linter" or as one step of a task.
    fn repeats(&self, quote: &[String], start: usize) -> bool {
        let place = start..start + quote.len();
        let is_there = self.words[start..].starts_with(quote);
        let Some(sentence) = is_there.then(|| self.statement_around(&place)).flatten() else {
            return false;
        };
        let is_phrase = quote.len() >= SHORTEST_PHRASE;
        if corrects(&quote.join(" ")) {
            return is_phrase || sentence == place;
        }
        let is_reversed = self.words[sentence.start..start]
            .iter()
            .any(|word| negates(word));
        let is_most_of_it = 2 * quote.len() >= sentence.len();
        let insists = corrects(&self.words[sentence].join(" "));
        self.words == quote || (is_phrase && is_most_of_it && insists && !is_reversed)
    }

    fn states(&self, quote: &[String]) -> bool {
        let all = self
            .statements
            .iter()
            .flat_map(|it| &self.words[it.clone()]);
        holds(&Vec::from_iter(all.cloned()), quote)
    }
}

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
            if let Some(opening) = quote.get(..2).map(<[String]>::to_vec) {
                by_opening.entry(opening).or_default().push((lesson, quote));
            }
        }
    }
    for session in sessions.iter().filter(|_| !by_opening.is_empty()) {
        for (number, text) in session.numbered() {
            let said = Said::new(text);
            for (start, opening) in said.words.windows(2).enumerate() {
                for (lesson, quote) in by_opening.get(opening).into_iter().flatten() {
                    if said.repeats(quote, start) {
                        found[*lesson].insert(key(session, number));
                    }
                }
            }
        }
    }
    found
}

/// The one message that a model's report of a repeat is about, of the `holding` ones. A question
/// counts only if it names what the rule is about, and one word in common does not show that.
pub(super) fn reported<'a, 'b>(
    rule: &str,
    quote: &str,
    holding: Vec<&'a Message<'b>>,
) -> Option<&'a Message<'b>> {
    let is_on_the_point = topics(quote).intersection(&topics(rule)).count() >= 2;
    let quote = words(quote);
    let fits = |message: &&Message| is_on_the_point || Said::new(message.text).states(&quote);
    let fitting = holding.into_iter().filter(fits);
    fitting.min_by_key(|message| message.words.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session(messages: &[&str]) -> [Observation; 1] {
        [Observation {
            human_messages: messages.iter().map(|text| (*text).into()).collect(),
            ..Observation::default()
        }]
    }

    #[test]
    fn a_repeat_is_told_from_a_message_on_the_same_subject() {
        let quotes = [
            "don't write duplicate tests",
            "duplicate tests",
            "no emoji",
            "run the linter",
        ];
        let quotes = quotes.map(String::from);
        for (text, expected) in [
            ("I said: DON'T write duplicate tests.", true),
            ("Why two? Don't write duplicate tests", true),
            ("Nice post. No emoji!", true),
            ("I said run the linter", true),
            ("why is the upload test not running on Windows?", false),
            ("the duplicate tests are not in this folder", false),
            ("is \"don't write duplicate tests\" still a lesson?", false),
            (
                "did \"don't write duplicate tests\" get into global.md?",
                false,
            ),
            ("how do I run the linter", false),
            ("don't run the linter", false),
            ("Run the linter.", true),
            ("commit, then run the linter", false),
            ("add a job to run the linter on every pull request", false),
            ("there is no emoji picker on the page", false),
            ("", false),
        ] {
            let found = quoting(&session(&[text]), [&[][..], &quotes[..]]);
            assert_eq!(
                (found[0].len(), found[1].len()),
                (0, expected.into()),
                "{text}"
            );
        }
    }

    #[test]
    fn a_report_counts_one_message_and_no_question_that_is_merely_on_the_subject() {
        let sessions = session(&[
            "why is the upload test not running on Windows?",
            "why did you add another duplicate test?",
            "list the checks we have twice over in the billing code",
            "we have twice the same",
        ]);
        let messages = Message::all(&sessions);
        for (quote, expected) in [
            ("why is the upload test not running on Windows?", None),
            ("upload test not running", None),
            ("another duplicate test", Some(1)),
            ("have twice", Some(3)),
        ] {
            let holding = messages.iter().filter(|it| holds(&it.words, &words(quote)));
            let counted = reported("Never write duplicate tests.", quote, holding.collect());
            assert_eq!(counted.map(|it| it.number), expected, "{quote}");
        }
    }
}
