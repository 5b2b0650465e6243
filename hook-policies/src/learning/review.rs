//! The checks that stand between a model's proposal and a lesson.

use std::collections::BTreeSet;

use hook_project::mask::mask;

use super::Target;
use super::answer::Proposal;
use super::ledger::Undone;
use super::lesson_file::without_bullet;
use super::observation::Observation;
use super::target::Targets;
use super::wording::{self, restates};

const MOST_LESSONS: usize = 5;
const MOST_QUOTES: usize = 10;
const LONGEST_RULE: usize = 300;

/// Why a proposal was not written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("it is not one line of at most {LONGEST_RULE} characters")]
    NotOneLine,
    #[error("it holds markup that the host would act on")]
    Markup,
    #[error("it holds a secret")]
    Secret,
    #[error("its target is no agent or project skill that exists or was observed")]
    UnknownTarget,
    #[error("one of its quotes is not in the person's words")]
    QuoteNotFound,
    #[error("it has no quote that is more than a scrap")]
    NoEvidence,
    #[error("its quotes come from one session only")]
    OneSession,
    #[error("it is a duplicate")]
    Duplicate,
    #[error("it was undone before")]
    Undone,
    #[error("a run writes at most {MOST_LESSONS} lessons")]
    TooMany,
}

/// A proposal that passed.
#[derive(Debug)]
pub(super) struct Approved {
    pub rule: String,
    pub target: Target,
    pub quotes: Vec<String>,
}

/// One message that the person typed.
pub(super) struct Message<'a> {
    pub session: &'a Observation,
    pub number: usize,
    pub text: &'a str,
    pub words: Vec<String>,
}

impl<'a> Message<'a> {
    pub(super) fn all(sessions: &'a [Observation]) -> Vec<Self> {
        let of = |session: &'a Observation| {
            session.numbered().map(move |(number, text)| Self {
                session,
                number,
                text,
                // The model quotes the text as it was sent.
                words: wording::words(&mask(text)),
            })
        };
        sessions.iter().flat_map(of).collect()
    }

    /// Tells this message from every other.
    pub(super) fn key(&self) -> String {
        key(self.session, self.number)
    }
}

/// Tells a session's message of this number from every other.
pub(super) fn key(session: &Observation, number: usize) -> String {
    format!("{}#{number}", session.session_id)
}

/// The messages that hold a quote. A scrap is in none.
pub(super) fn holding<'a, 'b>(
    messages: &'a [Message<'b>],
    quote: &str,
) -> impl Iterator<Item = &'a Message<'b>> + use<'a, 'b> {
    let words = (!wording::is_scrap(quote)).then(|| wording::words(quote));
    let words = words.unwrap_or_default();
    messages
        .iter()
        .filter(move |message| wording::holds(&message.words, &words))
}

/// Judges the proposals of one run.
pub(super) struct Review<'a> {
    pub messages: &'a [Message<'a>],
    pub targets: &'a Targets,
    pub undone: &'a Undone,
    /// Every line of every lesson file, those of this run included.
    pub known: Vec<(Target, String)>,
    pub written: usize,
}

impl Review<'_> {
    pub(super) fn judge(&self, proposal: &Proposal) -> Result<Approved, Refusal> {
        let target = self
            .targets
            .find(&proposal.target)
            .ok_or(Refusal::UnknownTarget)?;
        let rule = plain_line(&proposal.rule, &target)?;
        let quotes = self.evidence(&proposal.quotes)?;
        let covers = |own: &Target| *own == target || *own == Target::Global;
        if self.was_undone(&rule, &quotes) {
            Err(Refusal::Undone)
        } else if self
            .known
            .iter()
            .any(|(own, known)| covers(own) && restates(&rule, known))
        {
            Err(Refusal::Duplicate)
        } else if self.written >= MOST_LESSONS {
            Err(Refusal::TooMany)
        } else {
            Ok(Approved {
                rule,
                target,
                quotes,
            })
        }
    }

    /// Notes that an approved lesson is now in its file.
    pub(super) fn count(&mut self, lesson: &Approved) {
        self.known
            .push((lesson.target.clone(), lesson.rule.clone()));
        self.written += 1;
    }

    /// The quotes that count. One invented quote discredits the whole proposal.
    fn evidence(&self, quotes: &[String]) -> Result<Vec<String>, Refusal> {
        let (mut counted, mut sessions) = (Vec::new(), BTreeSet::new());
        for quote in quotes.iter().filter(|quote| !wording::is_scrap(quote)) {
            let found: Vec<_> = holding(self.messages, quote).collect();
            if found.is_empty() {
                return Err(Refusal::QuoteNotFound);
            }
            sessions.extend(found.iter().map(|message| &message.session.session_id));
            let quote = mask(quote.trim());
            if !counted.contains(&quote) && counted.len() < MOST_QUOTES {
                counted.push(quote);
            }
        }
        match sessions.len() {
            0 => Err(Refusal::NoEvidence),
            1 => Err(Refusal::OneSession),
            _ => Ok(counted),
        }
    }

    /// Under any target. A model words the same lesson anew in each run, so a rule on the same
    /// topic that rests on the same words of the person counts too.
    fn was_undone(&self, rule: &str, quotes: &[String]) -> bool {
        let (topics, quotes) = (
            wording::topics(rule),
            quotes.iter().map(|quote| wording::words(quote)),
        );
        let quotes: Vec<_> = quotes.collect();
        self.undone.0.iter().any(|undone| {
            let shares_quote = undone
                .quotes
                .iter()
                .map(|quote| wording::words(quote))
                .any(|old| {
                    quotes
                        .iter()
                        .any(|new| wording::holds(new, &old) || wording::holds(&old, new))
                });
            restates(rule, &undone.rule)
                || restates(&undone.rule, rule)
                || (shares_quote && !topics.is_disjoint(&wording::topics(&undone.rule)))
        })
    }
}

/// The rule as it will be written, if it is text and nothing more wherever it is read.
fn plain_line(rule: &str, target: &Target) -> Result<String, Refusal> {
    let rule = without_bullet(rule);
    // Line separators, and characters that hide or reorder text for the person who reviews it.
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
    };
    if !rule.contains(char::is_alphanumeric)
        || rule.chars().count() > LONGEST_RULE
        || rule.contains(is_hidden)
    {
        return Err(Refusal::NotOneLine);
    }
    let packed = rule.to_lowercase().replace(' ', "");
    let frames = [
        "<!--",
        "-->",
        "mnemosyne>",
        "<mnemosyne",
        "</mnemosyne",
        "system-reminder>",
        "```",
    ];
    // Loading a skill runs its !`command` and attaches its @file.
    let acts_in_skill = matches!(target, Target::Skill(_))
        && (rule.contains("!`") || rule.split(' ').any(|word| word.starts_with('@')));
    if acts_in_skill || frames.iter().any(|frame| packed.contains(frame)) {
        Err(Refusal::Markup)
    } else if mask(rule) != rule {
        Err(Refusal::Secret)
    } else {
        Ok(rule.to_owned())
    }
}
