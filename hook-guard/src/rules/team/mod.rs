//! A team's own `[[rule]]`s.

pub(super) mod added;
pub(super) mod change;
mod examples;
pub(super) mod when;
mod written;

use std::path::Path;

pub use examples::matches_example;
use hook_core::Tool;
use hook_project::config::{ConfigError, Entry, Pattern, Rule};
use hook_project::paths;
use hook_shell::{Invocation, Word};
use serde_json::Value;

use self::added::Rewrite;
use self::when::Setting;
use crate::call::file_use::{Effect, FileUse};
use crate::call::{Call, Subject, command_line};
use crate::rules::{Finding, Findings, Verdict, broken_config, read_only};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    for rule in &call.project.config().rules {
        let finding = |id: &str, verdict, subject, reason| Finding {
            rule: id.to_owned(),
            verdict,
            subject,
            reason,
            origin: Some(rule.origin.clone()),
        };
        let matching = Matching {
            call,
            rule,
            is_example: false,
        };
        match matching.subject() {
            Ok(None) => {}
            Ok(Some(subject)) => {
                let verdict = rule.decision.into();
                findings.push(finding(&rule.id, verdict, subject, rule.reason.clone()))
            }
            Err(_) if !rule.decision.stops() || mends(call, rule) => {}
            Err(error) => {
                let reason = format!(
                    "The rule `{}` cannot be applied: {error}. Mend it first.",
                    rule.id
                );
                findings.push(finding(
                    broken_config::ID,
                    Verdict::Ask,
                    call.shown(),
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
#[derive(Clone, Copy)]
struct Matching<'a> {
    call: &'a Call<'a>,
    rule: &'a Entry<Rule>,
    /// An example must give the same result whatever the files hold and whatever is committed.
    is_example: bool,
}

/// The part of a call that meets a rule's `tool`, `command` and `files`.
#[derive(Clone, Copy)]
enum Part<'a> {
    FileUse(&'a FileUse<'a>),
    Run(&'a Invocation),
    Whole,
}

impl<'a> Matching<'a> {
    /// What the rule objects to, if the call meets all of its keys.
    fn subject(self) -> Result<Option<String>, ConfigError> {
        let tool = self.call.tool;
        for part in self.parts() {
            let run = match part {
                Part::FileUse(file_use) => file_use.run,
                Part::Run(run) => Some(run),
                Part::Whole => None,
            };
            // `change` comes last, because it may start git.
            if Setting::of_call(self.call, run, self.is_example).meets(&self.rule.when)
                && self.text_offends(part)?
                && self.is_such_a_change(part)
            {
                return Ok(Some(match part {
                    Part::FileUse(file_use) => file_use.shown(),
                    Part::Run(run) => run.shown(),
                    Part::Whole => tool.command().unwrap_or(tool.name()).to_owned(),
                }));
            }
        }
        Ok(None)
    }

    fn parts(self) -> Vec<Part<'a>> {
        let Self { call, rule, .. } = self;
        let is_tool = |wanted: &str| {
            let wanted = wanted.to_lowercase();
            (call.tool.names().iter()).any(|name| command_line::fits(&wanted, &name.to_lowercase()))
        };
        if !rule.tool.as_ref().is_none_or(|wanted| is_tool(&wanted.0)) {
            return Vec::new();
        }
        let is_command = |run: &Invocation| {
            (rule.command.as_ref())
                .is_none_or(|phrase| command_line::runs(call.project, run, phrase))
        };
        let has_text = |file_use: &FileUse| written::new_text(file_use).is_some();
        let uses = call.uses.iter();
        if !rule.files.is_empty() {
            // A rule that names a program or a reading tool means whatever that does to the files.
            let any_effect = rule.command.is_some()
                || rule.tool.is_some() && matches!(call.tool, Tool::Read(_) | Tool::Grep(_));
            let fits = |file_use: &&FileUse| {
                (any_effect || file_use.effect.changes() && !read_only::restores(file_use))
                    && file_use.run.map_or(rule.command.is_none(), is_command)
                    && (rule.content.is_none() || has_text(file_use))
                    && file_use
                        .reached_where(|path| self.is_meant(path))
                        .next()
                        .is_some()
            };
            uses.filter(fits).map(Part::FileUse).collect()
        } else if rule.command.is_some() {
            let runs = call.runs().iter();
            runs.filter(|run| is_command(run)).map(Part::Run).collect()
        } else if rule.tool.is_some() && call.tool.writes().is_empty() {
            vec![Part::Whole]
        } else {
            uses.filter(|file_use| has_text(file_use))
                .map(Part::FileUse)
                .collect()
        }
    }

    fn is_meant(self, path: &Path) -> bool {
        let files = &self.rule.files;
        files.is_empty()
            || self
                .call
                .project
                .relative(path)
                .is_some_and(|it| files.is_match(it))
    }

    fn is_such_a_change(self, part: Part) -> bool {
        let (Part::FileUse(file_use), Some(_)) = (part, &self.rule.change) else {
            return true;
        };
        let removes = matches!(file_use.effect, Effect::Delete | Effect::Move);
        let fits = |path: &Path| {
            change::covers(self.rule, removes, || match self.is_example {
                true => file_use.effect != Effect::Write,
                false => change::is_committed(&self.call.git, path, path.exists()),
            })
        };
        let mut meant = file_use.reached_where(|path| self.is_meant(path));
        file_use.effect.changes() && meant.any(|path| fits(&path))
    }

    /// Whether `content` is found and `unless` is not.
    fn text_offends(self, part: Part) -> Result<bool, ConfigError> {
        let Rule {
            content, unless, ..
        } = self.rule.value();
        let part = match (part, content, unless) {
            (_, None, None) => return Ok(true),
            (Part::FileUse(file_use), Some(content), _) => return self.adds(file_use, content),
            (Part::FileUse(file_use), None, Some(unless)) => match file_use.run {
                Some(run) if self.rule.command.is_some() => Part::Run(run),
                _ if file_use.effect.changes() => return self.leaves_without(file_use, unless),
                _ => Part::Whole,
            },
            _ => part,
        };
        let texts = self.texts(part);
        let is_found = |pattern: &Pattern| {
            let found =
                |so_far, text: &String| Ok(so_far || self.rule.matches_text(pattern, text)?);
            texts.iter().try_fold(false, found)
        };
        Ok(content.as_ref().map_or(Ok(true), is_found)?
            && !unless.as_ref().map_or(Ok(false), is_found)?)
    }

    /// A program's words, each alone and all in a row, or else the strings of the tool's input.
    fn texts(self, part: Part) -> Vec<String> {
        let mut texts = Vec::new();
        match (part, self.call.tool.command()) {
            (Part::Run(run), _) => {
                texts.extend(
                    run.args
                        .iter()
                        .chain(&run.stdin)
                        .map(Word::text)
                        .map(str::to_owned),
                );
                texts.push(texts.join(" "));
            }
            (_, Some(line)) => texts.push(line.to_owned()),
            (_, None) => add_strings(self.call.tool.input(), &mut texts),
        }
        texts
    }

    fn adds(self, file_use: &FileUse, content: &Pattern) -> Result<bool, ConfigError> {
        let new = written::new_text(file_use).unwrap_or_default();
        if !self
            .rule
            .matches_text(content, new.trim_start_matches('\u{feff}'))?
        {
            return Ok(false);
        }
        // Today's file already holds what a past call added.
        let reads_files = !self.is_example && self.call.past.is_none();
        let old = written::old_text(file_use, self.call.tool, reads_files);
        let lines = Rewrite::new(&old, &new).offending_lines(self.rule, content)?;
        Ok(!lines.is_empty())
    }

    /// Whether the file is sure to lack `wanted` afterwards. A line may write it in several steps.
    fn leaves_without(self, file_use: &FileUse<'a>, wanted: &Pattern) -> Result<bool, ConfigError> {
        let nearby = self
            .call
            .uses_before(file_use)
            .iter()
            .chain(self.call.uses_after(file_use));
        let others = nearby.filter(|it| it.effect.changes() && it.paths() == file_use.paths());
        for step in std::iter::once(file_use).chain(others) {
            let result = match self.is_example {
                true => step.text.clone(),
                false => written::result(step),
            };
            let Some(text) = result else {
                return Ok(false);
            };
            if self
                .rule
                .matches_text(wanted, text.trim_start_matches('\u{feff}'))?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn add_strings(value: &Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) => texts.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| add_strings(item, texts)),
        Value::Object(fields) => fields.values().for_each(|field| add_strings(field, texts)),
        _ => {}
    }
}

#[cfg(test)]
mod tests;
