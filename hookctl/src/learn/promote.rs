//! `hookctl learn promote`: a remembered rule gets broken, and a hook does not.

use std::io::{self, ErrorKind, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use console::Term;
use hook_policies::learning::Target;
use hook_policies::learning::enforce::{self, Ban};
use hook_policies::learning::lessons::{self, Lesson};
use hook_project::Project;
use hook_project::config::{Config, Scope};
use hook_project::state::write_atomically;
use serde::Serialize;
use toml_edit::{Array, InlineTable, Table, value};

use super::select;
use crate::report::{Output, Page, Report, inline};

#[derive(clap::Args)]
pub struct Args {
    /// Its id from `learn list`, or some of its words. By default, the most repeated one
    lesson: Option<String>,

    /// Stop this program and its leading words, such as "npm install"
    #[arg(long, conflicts_with_all = ["content", "files"])]
    command: Option<String>,

    /// Stop writing text that matches this regex
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    content: Option<String>,

    /// Only in these files. May be repeated
    #[arg(long, value_name = "GLOB")]
    files: Vec<String>,

    /// What the rule does on a match
    #[arg(long, default_value = "deny", value_parser = ["deny", "ask", "note"])]
    decision: String,

    /// Write it without asking. Without this and without a terminal, it is only shown
    #[arg(long, short)]
    yes: bool,
}

#[derive(Serialize)]
struct Promotion {
    lesson: Lesson,
    file: PathBuf,
    /// The `[[rule]]`, as TOML.
    rule: String,
    written: bool,
}

pub fn run(project: &Project, args: &Args, output: Output) -> Result<ExitCode> {
    let rules = &project.config().rules;
    let is_promoted = |lesson: &Lesson| rules.iter().any(|rule| rule.id == rule_id(lesson));
    let all = lessons::list(project)?;
    let lesson = match &args.lesson {
        Some(wanted) => select(all, wanted)?,
        None => all
            .into_iter()
            .filter(|lesson| lesson.repeats > 0 && !is_promoted(lesson))
            .max_by_key(|lesson| lesson.repeats)
            .context("no lesson is being ignored. To promote one anyway, give its id from `hookctl learn list`")?,
    };
    if is_promoted(&lesson) {
        bail!("this lesson is already the rule `{}`", rule_id(&lesson));
    }
    let file = project.config_file(Scope::Project);
    let rule = draft(&lesson, args)?;
    with_rule(&file, &rule)?;

    if !output.is_json() {
        output.write(format!("For {}:\n\n{rule}\n", inline(file.display())).as_bytes())?;
    }
    let written = args.yes || (!output.is_json() && is_confirmed()?);
    if written {
        // Read again: the question may have stood for a long time.
        write_atomically(&file, with_rule(&file, &rule)?.as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    output.print(&Promotion {
        lesson,
        file,
        rule,
        written,
    })
}

fn rule_id(lesson: &Lesson) -> String {
    format!("lesson-{}", lesson.id)
}

fn draft(lesson: &Lesson, args: &Args) -> Result<String> {
    let given = (args.command.clone().map(Ban::Command)).or(args.content.clone().map(Ban::Content));
    let mut rule = Table::new();
    rule["id"] = value(rule_id(lesson));
    match given.or_else(|| enforce::ban(&lesson.rule)) {
        Some(Ban::Content(regex)) => rule["content"] = value(regex),
        _ if !args.files.is_empty() => {}
        Some(Ban::Command(command)) => rule["command"] = value(command),
        None => bail!(
            "\"{}\" names nothing that a hook could see. Say what to stop, with --command, --content or --files",
            inline(&lesson.rule)
        ),
    }
    if !args.files.is_empty() {
        rule["files"] = value(Array::from_iter(&args.files));
    }
    if let Target::Agent(name) = &lesson.target {
        rule["when"] = value(InlineTable::from_iter([(
            "agent",
            Array::from_iter([name]),
        )]));
    }
    rule["decision"] = value(&args.decision);
    rule["reason"] = value(&lesson.rule);
    Ok(format!("[[rule]]\n{rule}"))
}

/// The file's text with the rule at its end, if that loads.
fn with_rule(file: &Path, rule: &str) -> Result<String> {
    let before = match hook_project::file::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => "version = 1\n".to_owned(),
        read => read.with_context(|| format!("cannot read {}", file.display()))?,
    };
    let gap = if before.ends_with('\n') { "\n" } else { "\n\n" };
    let line_end = if before.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let after = before + &format!("{gap}{rule}").replace('\n', line_end);
    match Config::parse(Scope::Project, file, &after)
        .validate()
        .first()
    {
        Some(error) => bail!(
            "nothing was written, because the file would not load: {}",
            inline(error)
        ),
        None => Ok(after),
    }
}

fn is_confirmed() -> Result<bool> {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Ok(false);
    }
    Term::stdout().write_str("Write it? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

impl Report for Promotion {
    fn render(&self, page: &mut Page) {
        page.line(if self.written {
            "Written. The lesson stays, so that the agent knows the rule before it meets it."
        } else {
            "Nothing was written. Add --yes to write it, or change it with --command, --content or --files."
        });
    }
}
