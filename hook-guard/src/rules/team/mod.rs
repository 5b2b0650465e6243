//! A team's own `[[rule]]`s.

mod examples;
mod when;

use std::borrow::Cow;
use std::path::Path;

pub use examples::matches_example;
use hook_core::Tool;
use hook_project::config::{ConfigError, Entry, Rule, RuleDecision};
use hook_project::paths;
use hook_shell::{Invocation, Word};
use serde_json::Value;

use self::when::Circumstances;
use crate::call::file_use::{Effect, FileUse};
use crate::call::{Call, Subject, command_line};
use crate::rules::{Finding, Findings, Verdict};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    for rule in &call.project.config().rules {
        let finding = |id: &str, verdict, subject, reason| Finding {
            rule: id.to_owned(),
            verdict,
            subject,
            reason,
            origin: Some(rule.origin.clone()),
        };
        let verdict = match rule.decision {
            RuleDecision::Note => Verdict::Note,
            RuleDecision::Ask => Verdict::Ask,
            RuleDecision::Deny => Verdict::Deny,
        };
        match Matching::new(call, rule, Circumstances::Real).subject() {
            Ok(None) => {}
            Ok(Some(subject)) => {
                findings.push(finding(&rule.id, verdict, subject, rule.reason.clone()))
            }
            Err(_) if mends(call, rule) => {}
            Err(error) => {
                let reason = format!(
                    "The rule `{}` cannot be applied: {error}. Mend it first.",
                    rule.id
                );
                findings.push(finding(
                    "broken-config",
                    Verdict::Ask,
                    call.tool.name().to_owned(),
                    reason,
                ));
            }
        }
    }
}

/// With `strict`, a broken rule must not lock its own file.
fn mends(call: &Call, rule: &Entry<Rule>) -> bool {
    let file = paths::resolve(&rule.origin.file);
    call.tool.command().is_none()
        && call
            .uses
            .iter()
            .any(|file_use| file_use.paths().contains(&file))
}

/// One rule held against one call.
struct Matching<'a> {
    call: &'a Call<'a>,
    rule: &'a Entry<Rule>,
    circumstances: Circumstances,
}

/// The part of a call that meets a rule's `tool`, `command` and `files`.
#[derive(Clone, Copy)]
enum Part<'a> {
    FileUse(&'a FileUse<'a>),
    Run(&'a Invocation),
    Whole,
}

impl<'a> Matching<'a> {
    fn new(call: &'a Call<'a>, rule: &'a Entry<Rule>, circumstances: Circumstances) -> Self {
        Self {
            call,
            rule,
            circumstances,
        }
    }

    /// What the rule objects to, if the call meets all of its keys.
    fn subject(&self) -> Result<Option<String>, ConfigError> {
        let tool = self.call.tool;
        for part in self.parts() {
            let run = match part {
                Part::FileUse(file_use) => file_use.run,
                Part::Run(run) => Some(run),
                Part::Whole => None,
            };
            if self.circumstances.meet(&self.rule.when, self.call, run) && self.has_content(part)? {
                return Ok(Some(match part {
                    Part::FileUse(file_use) => file_use.shown(),
                    Part::Run(run) => run.shown(),
                    Part::Whole => tool.command().unwrap_or(tool.name()).to_owned(),
                }));
            }
        }
        Ok(None)
    }

    fn parts(&self) -> Vec<Part<'a>> {
        let Self { call, rule, .. } = *self;
        if rule.tool.as_ref().is_some_and(|tool| {
            !(call.tool.names().iter()).any(|name| command_line::fits(&tool.0, name))
        }) {
            return Vec::new();
        }
        let is_command = |run: &Invocation| {
            rule.command
                .as_ref()
                .is_none_or(|phrase| command_line::runs(run, phrase))
        };
        let uses = call.uses.iter();
        if !rule.files.is_empty() {
            // A rule that names a program or a reading tool means whatever that does to the files.
            let any_effect = rule.command.is_some()
                || rule.tool.is_some() && matches!(call.tool, Tool::Read(_) | Tool::Grep(_));
            let fits = |file_use: &&FileUse| {
                (any_effect || file_use.effect.changes())
                    && file_use.run.map_or(rule.command.is_none(), is_command)
                    && (rule.content.is_none() || new_text(file_use).is_some())
                    && self.reaches_files(file_use)
            };
            uses.filter(fits).map(Part::FileUse).collect()
        } else if rule.command.is_some() {
            call.runs()
                .iter()
                .filter(|run| is_command(run))
                .map(Part::Run)
                .collect()
        } else if rule.tool.is_some() && call.tool.writes().is_empty() {
            vec![Part::Whole]
        } else {
            uses.filter(|file_use| new_text(file_use).is_some())
                .map(Part::FileUse)
                .collect()
        }
    }

    fn reaches_files(&self, file_use: &FileUse) -> bool {
        let is_meant = |path: &Path| {
            let relative = self.call.project.relative(path);
            relative.is_some_and(|path| self.rule.files.is_match(&path))
        };
        file_use.reached_where(is_meant).next().is_some()
    }

    fn has_content(&self, part: Part) -> Result<bool, ConfigError> {
        let Some(pattern) = &self.rule.content else {
            return Ok(true);
        };
        let regex = self.rule.regex(pattern)?;
        Ok(match part {
            Part::FileUse(file_use) => new_text(file_use).is_some_and(|text| regex.is_match(&text)),
            Part::Run(run) => {
                let words: Vec<_> = run.args.iter().chain(&run.stdin).map(Word::text).collect();
                words.iter().any(|word| regex.is_match(word)) || regex.is_match(&words.join(" "))
            }
            Part::Whole => match self.call.tool.command() {
                Some(line) => regex.is_match(line),
                None => any_string(self.call.tool.input(), &|text| regex.is_match(text)),
            },
        })
    }
}

/// The text that a use puts into its file, as far as the call spells it out.
fn new_text<'a>(file_use: &'a FileUse) -> Option<Cow<'a, str>> {
    let substitutes = |run: &&Invocation| {
        file_use.effect == Effect::Edit && matches!(&*run.program, "sed" | "gsed" | "perl")
    };
    match (&file_use.text, file_use.run.filter(substitutes)) {
        (None, Some(run)) => {
            let scripts = run
                .args
                .iter()
                .flat_map(|word| word.text().split([';', '\n']));
            Some(
                scripts
                    .filter_map(replacement)
                    .collect::<Vec<_>>()
                    .join("\n")
                    .into(),
            )
        }
        (text, _) => text.as_deref().map(Cow::from),
    }
}

/// The `new` of `s/old/new/`.
fn replacement(script: &str) -> Option<&str> {
    let command = script.trim_start_matches(|c: char| c.is_ascii_digit() || " ,$".contains(c));
    let mut rest = command.strip_prefix('s')?.chars();
    let divider = rest.next().filter(char::is_ascii_punctuation)?;
    let mut escaped = false;
    let divides = |character: char| {
        !std::mem::replace(&mut escaped, character == '\\') && character == divider
    };
    rest.as_str().split(divides).nth(1)
}

fn any_string(value: &Value, fits: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => fits(text),
        Value::Array(items) => items.iter().any(|item| any_string(item, fits)),
        Value::Object(fields) => fields.values().any(|field| any_string(field, fits)),
        _ => false,
    }
}

#[cfg(test)]
mod tests;
