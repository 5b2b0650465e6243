//! Comparing what people and models wrote, whatever its case, spacing and punctuation.
//!
//! What a text is about is judged by English words. In another language a quote is still found and
//! an exact duplicate still caught; only the finer judgements are lost.

use std::collections::BTreeSet;

use crate::words::{assents, is_correcting, negates};
pub(super) use crate::words::{corrects, holds, words};

/// With those that agree or correct, the words that are about nothing in particular.
const FILLER: &str = "a about already also an and any anything are as at bad be been better but by \
    can cant could did does doesnt doing done ever fix from had has have here how i if im in into \
    is isnt its just keep like lot make masked meant more my nope one or other our out quite redo \
    than thats the their them there these they thing those too try undo up use used using very wait \
    want was way we were what when why will works would your youre";

/// The word without a plural ending, unless it is about nothing.
pub(super) fn topic(word: &str) -> Option<String> {
    if assents(word) || is_correcting(word) || FILLER.split(' ').any(|filler| filler == word) {
        return None;
    }
    let stem = word.trim_end_matches(['s', 'e']);
    Some(if stem.len() < 3 { word } else { stem }.to_owned())
}

/// What a text is about.
pub(super) fn topics(text: &str) -> BTreeSet<String> {
    words(text).iter().filter_map(|word| topic(word)).collect()
}

/// Whether a quote is too slight to show anything, as `no`, `not that` or `try again please`.
pub(super) fn is_scrap(quote: &str) -> bool {
    let words = words(quote);
    let letters: usize = words.iter().map(|word| word.chars().count()).sum();
    words.len() < 2 || letters < 5 || topics(quote).is_empty()
}

/// A rule's sentences, each as its topics in order and whether it wants them.
fn stances(rule: &str) -> Vec<Vec<(String, bool)>> {
    let clause = |clause: &str| {
        let mut wanted = true;
        let stance = move |word: String| {
            wanted &= !negates(&word);
            Some((topic(&word)?, wanted))
        };
        words(clause).into_iter().filter_map(stance)
    };
    let sentences = rule.split(". ").flat_map(|part| part.split("; "));
    sentences
        .map(|sentence| {
            sentence
                .split([',', ':'])
                .flat_map(clause)
                .collect::<Vec<_>>()
        })
        .filter(|sentence| !sentence.is_empty())
        .collect()
}

/// Whether `rule` says nothing that `known` does not.
pub(super) fn restates(rule: &str, known: &str) -> bool {
    let (new, old) = (stances(rule), stances(known));
    if new.is_empty() {
        return rule
            .trim_end_matches('.')
            .eq_ignore_ascii_case(known.trim_end_matches('.'));
    }
    new.concat() == old.concat() || new.iter().all(|sentence| old.contains(sentence))
}

/// Whether two rules open with sentences about the same things, and one wants what the other bans.
pub(super) fn opposes(rule: &str, known: &str) -> bool {
    let opening = |rule| stances(rule).into_iter().next().unwrap_or_default();
    let (new, old) = (opening(rule), opening(known));
    let covers = |wide: &[(String, bool)], narrow: &[(String, bool)]| {
        narrow
            .iter()
            .all(|(topic, _)| wide.iter().any(|(other, _)| other == topic))
    };
    let reverses = |stance: &(String, bool)| {
        !old.contains(stance) && old.contains(&(stance.0.clone(), !stance.1))
    };
    (covers(&new, &old) || covers(&old, &new)) && new.iter().any(reverses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_found_as_whole_words_in_any_case_and_spacing() {
        let message = words("No, DON’T use\n  em-dashes! 请不要用破折号");
        for (quote, found) in [
            ("don't use em dashes", true),
            ("不要用破折号", true),
            ("use em-dash", false),
            ("don't em-dashes", false),
            ("…", false),
        ] {
            assert_eq!(holds(&message, &words(quote)), found, "{quote}");
        }
    }

    #[test]
    fn scraps_are_told_from_short_corrections() {
        for scrap in [
            "no",
            "No!!!!!!!!!!",
            "pnpm",
            "no, not that",
            "yes, that is better",
            "try again please",
            "[masked] again",
            "go ahead",
            "thanks a lot, that works",
            "not quite what I meant",
            "",
            "不要",
        ] {
            assert!(is_scrap(scrap), "{scrap}");
        }
        for quote in [
            "use pnpm",
            "no emoji",
            "use uv",
            "keine Gedankenstriche",
            "不要用破折号",
        ] {
            assert!(!is_scrap(quote), "{quote}");
        }
    }

    #[test]
    fn a_restatement_is_told_from_a_reversal_and_from_another_rule() {
        let dashes = "Never use em-dashes. Use commas or short sentences.";
        for (rule, known, expected) in [
            ("never  use EM DASHES", dashes, (true, false)),
            ("Do not use an em-dash.", dashes, (true, false)),
            ("Always use em-dashes.", dashes, (false, true)),
            (
                "Never use semicolons. Use commas or short sentences.",
                dashes,
                (false, false),
            ),
            (
                "Use npm, never pnpm.",
                "Use pnpm, never npm.",
                (false, true),
            ),
            (
                "Prefer tabs over spaces.",
                "Prefer spaces over tabs.",
                (false, true),
            ),
            (
                "Lint before testing.",
                "Testing before lint.",
                (false, false),
            ),
            ("Write C++.", "Write C#.", (false, false)),
            ("Never use —", "Never use !", (false, false)),
        ] {
            assert_eq!(
                (restates(rule, known), opposes(rule, known)),
                expected,
                "{rule}"
            );
        }
    }
}
