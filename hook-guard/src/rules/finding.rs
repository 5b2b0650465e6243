//! What the rules found, and how it is told.

use std::cmp::Reverse;
use std::fmt;

use hook_project::config::{GuardSettings, Origin, RuleDecision, Scope};
use hook_project::{excerpt, log};
use serde::Serialize;

use crate::call::Subject;
use crate::rules::Rule;

/// What a rule does to a call, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Lets it through, records it in the log and tells nobody.
    Log,
    /// Lets it through and tells the agent something.
    Note,
    /// Puts it to the person.
    Ask,
    /// Refuses it.
    Deny,
}

impl From<Verdict> for log::Action {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Log => Self::Log,
            Verdict::Note => Self::Note,
            Verdict::Ask => Self::Ask,
            Verdict::Deny => Self::Deny,
        }
    }
}

impl From<RuleDecision> for Verdict {
    fn from(decision: RuleDecision) -> Self {
        match decision {
            RuleDecision::Log => Self::Log,
            RuleDecision::Note => Self::Note,
            RuleDecision::Ask => Self::Ask,
            RuleDecision::Deny => Self::Deny,
        }
    }
}

/// One rule's objection to a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id.
    pub rule: String,
    /// What it does to the call.
    pub verdict: Verdict,
    /// The command or the path that it objects to.
    pub subject: String,
    /// What that would cost, and what to do instead.
    pub reason: String,
    /// The table of a `hooks.toml` that asks for this, if one does.
    pub origin: Option<Origin>,
}

impl Finding {
    /// Refuses the call. The agent reads `reason`, so it should say what to do instead.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Deny, reason.into())
    }

    /// Puts the call to the person.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Ask, reason.into())
    }

    /// Lets the call through and tells the agent `reason`.
    pub fn note(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Note, reason.into())
    }

    /// The guard fills in the rule's id and the call.
    fn new(verdict: Verdict, reason: String) -> Self {
        Self {
            rule: String::new(),
            verdict,
            subject: String::new(),
            reason,
            origin: None,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 200;
        let subject = excerpt::one_line(&excerpt::start(&self.subject, SHOWN));
        write!(f, "[{}] `{subject}`: {}", self.rule, self.reason)
    }
}

/// What the rules say of one call.
#[derive(Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// At most one for each rule, the strongest first.
    pub findings: Vec<Finding>,
}

impl Judgement {
    /// The strongest verdict, or `None` for no opinion.
    pub fn verdict(&self) -> Option<Verdict> {
        self.findings.first().map(|finding| finding.verdict)
    }

    /// The findings with this verdict, one a line.
    pub fn told(&self, verdict: Verdict) -> String {
        let findings = self
            .findings
            .iter()
            .filter(|found| found.verdict == verdict);
        let lines: Vec<_> = findings.map(Finding::to_string).collect();
        lines.join("\n")
    }
}

/// Collects findings, one for each rule, and leaves out the rules that are switched off.
pub(super) struct Findings<'a> {
    settings: &'a GuardSettings,
    list: Vec<Finding>,
    /// Which of the built-in rules' objections count, if not all do.
    pub(super) only: Option<&'a Counts<'a>>,
}

type Counts<'a> = dyn Fn(&Rule, &dyn Subject) -> bool + 'a;

impl<'a> Findings<'a> {
    pub(super) fn new(settings: &'a GuardSettings) -> Self {
        let (list, only) = (Vec::new(), None);
        Self {
            settings,
            list,
            only,
        }
    }

    pub(super) fn has(&self, rule: &Rule) -> bool {
        self.list.iter().any(|found| found.rule == rule.id)
    }

    /// Objects to a program's run or to a use.
    pub(super) fn add(&mut self, rule: &Rule, subject: &impl Subject) {
        self.add_with(rule, subject, "", None);
    }

    /// As [`Self::add`], with a sentence about this case, and the table that asks for the denial.
    pub(super) fn add_with(
        &mut self,
        rule: &Rule,
        subject: &impl Subject,
        detail: &str,
        origin: Option<&Origin>,
    ) {
        let disabled = match origin {
            Some(origin) => self.settings.disables_for(rule.id, origin),
            None => self.settings.disables(rule.id),
        };
        let verdict = rule.verdict_under(self.settings, origin);
        let counts = || self.only.is_none_or(|counts| counts(rule, subject));
        if !disabled && self.lacks(rule.id, verdict, origin) && counts() {
            self.insist(rule, verdict, subject, detail, origin);
        }
    }

    /// As [`Self::add_with`], whatever `disable` and `ask` say.
    pub(super) fn insist(
        &mut self,
        rule: &Rule,
        verdict: Verdict,
        subject: &impl Subject,
        detail: &str,
        origin: Option<&Origin>,
    ) {
        // It names files, and whoever made them chose those names.
        let detail = excerpt::one_line(detail);
        let sentences = [rule.reason, &detail, rule.instead];
        let sentences: Vec<_> = sentences.into_iter().filter(|s| !s.is_empty()).collect();
        self.push(Finding {
            rule: rule.id.to_owned(),
            verdict,
            subject: subject.shown(),
            reason: sentences.join(" "),
            origin: origin.cloned(),
        });
    }

    /// Adds a finding that is not a built-in rule's, so `disable` does not apply.
    pub(super) fn push(&mut self, finding: Finding) {
        if self.lacks(&finding.rule, finding.verdict, finding.origin.as_ref()) {
            let same = |it: &&mut Finding| it.rule == finding.rule && it.verdict == finding.verdict;
            match self.list.iter_mut().find(same) {
                Some(earlier) => *earlier = finding,
                None => self.list.push(finding),
            }
        }
    }

    /// A managed finding takes the place of another of its rule, which could be waved through.
    fn lacks(&self, id: &str, verdict: Verdict, origin: Option<&Origin>) -> bool {
        let is_managed =
            |origin: Option<&Origin>| origin.is_some_and(|it| it.scope == Scope::Managed);
        !self.list.iter().any(|found| {
            (found.rule == id && found.verdict == verdict)
                && (is_managed(found.origin.as_ref()) || !is_managed(origin))
        })
    }

    /// Those of `other` that this does not hold yet.
    pub(super) fn news_in(&self, other: Findings) -> Vec<Finding> {
        let is_new = |it: &Finding| self.lacks(&it.rule, it.verdict, it.origin.as_ref());
        other.list.into_iter().filter(is_new).collect()
    }

    /// Runs `find`, and has whatever it finds quote `typed`.
    pub(super) fn quoting(&mut self, typed: &impl Subject, find: impl FnOnce(&mut Self)) {
        let earlier = self.list.len();
        find(self);
        for found in &mut self.list[earlier..] {
            found.subject = typed.shown();
        }
    }

    /// The findings, the strongest first. With `strict`, every ask is a deny.
    pub(super) fn finish(mut self, strict: bool) -> Vec<Finding> {
        self.list.sort_by_key(|found| Reverse(found.verdict));
        for found in &mut self.list {
            if strict && found.verdict == Verdict::Ask {
                found.verdict = Verdict::Deny;
                found
                    .reason
                    .push_str(" `strict` is on, so only the person can do this.");
            }
        }
        self.list
    }
}
