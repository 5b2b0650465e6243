//! Which messages make a lesson's correction again. A false count advises a rule that nobody needs,
//! so a message in doubt does not count.
//!
//! The words that a lesson was learned from are looked for here. Whether other words make the same
//! correction is the worker's to say, and its report is only checked.

use std::collections::{BTreeSet, HashMap};

use super::observation::Observation;
use super::review::{Message, key};
use super::wording::{topic, topics};
use crate::words::{holds, is_correcting, negates, words};

/// A word of a message, and its place in its sentence.
struct Word {
    text: String,
    opens_sentence: bool,
    opens_clause: bool,
    is_asked: bool,
}

struct Said(Vec<Word>);

impl Said {
    fn new(text: &str) -> Self {
        let mut all = Vec::new();
        // A full stop within a word, as in `notes.md`, ends nothing.
        let text = text.replace(". ", "\n").replace(" - ", ",");
        for sentence in text.split_inclusive(['!', '?', '\n', '。', '！', '？']) {
            let first = all.len();
            for clause in sentence.split([',', ';', '—', '，', '；']) {
                for (place, text) in words(clause).into_iter().enumerate() {
                    all.push(Word {
                        text,
                        opens_sentence: all.len() == first,
                        opens_clause: place == 0,
                        is_asked: sentence.ends_with(['?', '？']),
                    });
                }
            }
        }
        Self(all)
    }

    /// Whether the quote stands at `start` as a correction, and its clause is about nothing else.
    /// "Run the linter" does in "I said run the linter", but not in "never run the linter", in "CI
    /// should run the linter", or as one step of a task.
    fn repeats(&self, quote: &[String], start: usize) -> bool {
        let (before, rest) = self.0.split_at(start);
        let Some((own, after)) = rest.split_at_checked(quote.len()) else {
            return false;
        };
        if !own.iter().map(|word| &word.text).eq(quote) || own.iter().any(|word| word.is_asked) {
            return false;
        }
        let since = |opens: fn(&Word) -> bool| {
            &before[self.0[..=start].iter().rposition(opens).unwrap_or(0)..]
        };
        let (lead, sentence) = (since(|it| it.opens_clause), since(|it| it.opens_sentence));
        let tail = after.iter().take_while(|word| !word.opens_clause);
        let has_topic = |word: &Word| topic(&word.text).is_some();
        let corrects = |word: &Word| is_correcting(&word.text);
        let stands_alone =
            !lead.iter().chain(tail).any(has_topic) && !lead.iter().any(|it| negates(&it.text));
        let insists = sentence.iter().any(corrects) && !sentence.iter().any(has_topic);
        stands_alone && (own.iter().any(corrects) || insists || own.len() == self.0.len())
    }

    fn states(&self, quote: &[String]) -> bool {
        let stated = self.0.iter().filter(|word| !word.is_asked);
        holds(&Vec::from_iter(stated.map(|it| it.text.clone())), quote)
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
            if let Some(opening) = quote.first().cloned() {
                by_opening.entry(opening).or_default().push((lesson, quote));
            }
        }
    }
    for session in sessions.iter().filter(|_| !by_opening.is_empty()) {
        for (number, text) in session.numbered() {
            let said = Said::new(text);
            for (start, opening) in said.0.iter().enumerate() {
                for (lesson, quote) in by_opening.get(&opening.text).into_iter().flatten() {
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
            "don't commit",
            "never push to main",
            "不要改生成的文件",
        ];
        let quotes = quotes.map(String::from);
        for (text, expected) in [
            ("I said: DON'T write duplicate tests.", true),
            ("Why two? Don't write duplicate tests", true),
            ("Nice post. No emoji!", true),
            ("I said run the linter", true),
            ("Again, run the linter", true),
            ("no, run the linter", true),
            ("come on, don't write duplicate tests here", true),
            ("don't commit, I do that", true),
            ("不要改生成的文件。", true),
            ("run the linter again", false),
            ("never mind, just run the linter", false),
            ("CI should run the linter", false),
            ("don't commit the .env file", false),
            ("the bot should never push to main", false),
            ("add \"don't write duplicate tests\" to the guide", false),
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

    /// A line with `=` has a lesson and its quotes. Those below it are later messages, with `+` for
    /// a repeat and `-` for another message on the subject. The labels are a model's.
    #[test]
    fn nine_in_ten_counted_messages_are_repeats() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/learning");
        for (set, least) in [("tuned", 53), ("held-out", 23)] {
            let text = std::fs::read_to_string(format!("{folder}/repeats-{set}.txt")).unwrap();
            let (mut quotes, mut right, mut wrong) = (Vec::new(), 0, Vec::new());
            for (label, line) in text.lines().map(|line| line.split_at(2)) {
                match label {
                    "= " => quotes = line.split(" | ").skip(1).map(String::from).collect(),
                    _ if quoting(&session(&[line]), [&quotes[..]])[0].is_empty() => {}
                    "+ " => right += 1,
                    _ => wrong.push(line),
                }
            }
            assert!(
                right >= least && right >= 9 * wrong.len(),
                "{set}: {right}, {wrong:?}"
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
