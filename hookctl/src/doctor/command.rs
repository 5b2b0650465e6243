//! How the host starts a command hook, and what would keep it from starting.

use std::collections::BTreeMap;
use std::path::Path;

use hook_core::event::EventKind;
use hook_core::settings::Action;
use hook_core::testing::{Exit, OnFailure, Reply, judge};
use hook_project::process::{Process, shell_search_path};
use hook_shell::Language;

use super::line::{self, Need, Setting, Start};
use super::script::Obstacle;
use super::source::{self, Source};
use super::{endless_stop, habits, payload, source_warnings, syntax};
use crate::diagnosis::Diagnosis;
use crate::init::presence;
use crate::scopes::{Hook, Scopes};

pub struct Command {
    form: Form,
    /// The variables that the host and the settings give it.
    env: BTreeMap<String, String>,
}

enum Form {
    /// A program and its arguments.
    Exec(Vec<String>),
    Shell(String),
    PowerShell(String),
}

impl Command {
    /// `None` for another type of handler, for one that needs values that only the host has, and
    /// for `init`'s look for the programs, whose own handlers tell what is missing.
    pub fn of(hook: &Hook, scopes: &Scopes) -> Option<Self> {
        let Action::Command {
            command,
            args,
            shell,
            ..
        } = &hook.handler.action
        else {
            return None;
        };
        if presence::is_unedited(&hook.handler)
            || hook
                .command()
                .any(|word| word.contains("${user_config.") || word.contains("CLAUDE_PLUGIN_DATA"))
        {
            return None;
        }
        let folders = [
            ("CLAUDE_PROJECT_DIR", Some(&scopes.start)),
            ("CLAUDE_PLUGIN_ROOT", hook.root.as_ref()),
        ];
        let folders = folders.map(|(name, dir)| {
            (
                name.to_owned(),
                dir.map(|dir| dir.display().to_string()).unwrap_or_default(),
            )
        });
        let fill = |word: &str| {
            folders.iter().fold(word.to_owned(), |word, (name, dir)| {
                word.replace(&format!("${{{name}}}"), dir)
            })
        };
        let form = match (args, shell.as_deref()) {
            (Some(_), _) => Form::Exec(hook.command().map(fill).collect()),
            (None, Some("powershell")) => Form::PowerShell(command.clone()),
            (None, _) => Form::Shell(command.clone()),
        };
        let mut env = scopes.env.clone();
        env.extend(folders);
        Some(Self { form, env })
    }

    /// The process, without its variables.
    pub fn process(&self) -> Process {
        match &self.form {
            Form::Exec(words) => Process::program(&words[0]).args(&words[1..]),
            Form::Shell(line) => Process::shell(line).merge_errors(false),
            Form::PowerShell(line) => {
                Process::program(powershell()).args(["-NoProfile", "-Command", line])
            }
        }
    }

    pub fn is_exec(&self) -> bool {
        matches!(self.form, Form::Exec(_))
    }

    pub fn env(&self) -> &BTreeMap<String, String> {
        &self.env
    }

    pub fn check(&self, hook: &Hook, scopes: &Scopes) -> Vec<Diagnosis> {
        if hook
            .command()
            .next()
            .is_some_and(|command| command.trim().is_empty())
        {
            let finding =
                Diagnosis::fault("missing-program", hook.place.clone(), "`command` is empty");
            return vec![
                finding
                    .effect("The hook does nothing.")
                    .fix("Write the command, or remove the handler."),
            ];
        }
        let quote = |word: &String| hook_shell::quoted(word);
        let line = match &self.form {
            Form::Exec(words) => words.iter().map(quote).collect::<Vec<_>>().join(" "),
            Form::Shell(line) => line.clone(),
            Form::PowerShell(_) => powershell().to_owned(),
        };
        if let Form::Shell(line) = &self.form
            && let Some((problem, code)) = syntax::problem(line)
        {
            let fix = "Write it for plain sh, or move it to a script that begins with #!/bin/bash.";
            let finding = Diagnosis::fault("shell-syntax", hook.place.clone(), problem);
            return vec![finding.effect(failure(hook, Exit::Code(code))).fix(fix)];
        }
        let setting = Setting {
            dir: scopes.start.clone(),
            home: scopes.project.environment().home().to_owned(),
            env: self.env.clone(),
            search_path: match self.form {
                Form::Shell(_) => shell_search_path(scopes.search_path()),
                _ => scopes.search_path(),
            },
            start: match self.form {
                Form::Exec(_) => Start::Exec,
                _ => Start::Shell,
            },
        };
        let needs = line::needs(&line, &setting);
        let findings = needs.iter().filter_map(|need| self.finding(hook, need));
        let mut sources = vec![Source::new(Language::Shell, &line)];
        sources.extend(needs.iter().filter_map(Source::of_script));
        let text = source::joined(&sources);
        findings
            .chain(source_warnings::check(hook, &text))
            .chain(payload::check(hook, scopes, &sources))
            .chain(endless_stop::by_reading(hook, &sources))
            .chain(habits::formatter_in_auto_mode(hook, scopes, &text))
            .collect()
    }

    fn finding(&self, hook: &Hook, need: &Need) -> Option<Diagnosis> {
        let Some(finding) = need.finding(&hook.place) else {
            return need.is_relative.then(|| {
                Diagnosis::warning("relative-path", hook.place.clone(), format!("`{}` is a relative path", need.name))
                    .effect("The host starts hooks where the agent is, so after a `cd` this one is not found.")
                    .fix(r#"Begin it with "${CLAUDE_PROJECT_DIR}/", quotes included."#)
            });
        };
        if need.is_optional {
            return Some(
                finding
                    .effect("The part of the command that needs it does nothing on this machine."),
            );
        }
        if need.obstacle == Some(Obstacle::Crlf) {
            return Some(
                finding.effect("The script does not start, or the shell misreads its lines."),
            );
        }
        // Python exits with 2 when its script is missing, which the host takes for a block.
        let is_python = need
            .reader
            .as_ref()
            .is_some_and(|reader| reader.starts_with("python"));
        let finding = finding.effect(failure(hook, Exit::Code(if is_python { 2 } else { 127 })));
        let expects_shell = self.is_exec()
            && (need.name.contains('$')
                || need.name.starts_with('~')
                || (need.name.contains(' ') && !Path::new(&need.name).has_root()));
        Some(if expects_shell && finding.kind == "missing-program" {
            finding.fix("With `args` there is no shell: `command` is the program alone, and only ${CLAUDE_PROJECT_DIR} and a plugin's folders are filled in.")
        } else {
            finding
        })
    }
}

fn powershell() -> &'static str {
    if cfg!(windows) { "powershell" } else { "pwsh" }
}

pub fn on_failure(hook: &Hook) -> OnFailure {
    if hook.handler.blocks_on_failure() && !hook.handler.background {
        OnFailure::Block
    } else {
        OnFailure::Continue
    }
}

/// What comes of a hook that always ends in this way.
fn failure(hook: &Hook, exit: Exit) -> String {
    if hook.handler.async_rewake && exit == Exit::Code(2) {
        "The hook fails in the background, and wakes the agent with its error.".to_owned()
    } else if hook.handler.background || hook.handler.async_rewake {
        "The hook fails in the background, and the host does not wait for it.".to_owned()
    } else if judge(hook.event, &Reply::new(exit, "", ""), on_failure(hook)).goes_ahead() {
        "The hook fails, and the host goes on without it.".to_owned()
    } else if matches!(
        hook.event,
        EventKind::PostToolUse | EventKind::PostToolUseFailure
    ) {
        "The hook fails, and the agent is given its error after each call.".to_owned()
    } else {
        format!(
            "The hook fails, and the host blocks every {} that it matches.",
            hook.event
        )
    }
}
