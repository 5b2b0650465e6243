//! `hookctl learn promote`: a remembered rule gets broken, and a hook does not.

use std::io::{self, ErrorKind, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use console::Term;
use hook_guard::Guard;
use hook_guard::Hits;
use hook_policies::learning::enforce::{self, Draft};
use hook_policies::learning::lessons::{self, Lesson};
use hook_project::Project;
use hook_project::config::{Config, Scope};
use hook_project::state::write_atomically;
use serde::Serialize;

use super::draft::{self, Source, rule_id};
use super::select;
use crate::report::{Output, Page, Report, count, inline};

#[derive(clap::Args)]
pub struct Args {
    /// Its id from `learn list`, or some of its words. By default, the most repeated one
    lesson: Option<String>,

    /// Stop commands that start like this, such as "npm install"
    #[arg(long, conflicts_with_all = ["content", "files"])]
    command: Option<String>,

    /// Stop writing text that matches this regex
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    content: Option<String>,

    /// Only in these files. May be repeated
    #[arg(long, value_name = "GLOB")]
    files: Vec<String>,

    /// What the rule does on a match
    #[arg(long, default_value = "deny", value_parser = ["deny", "ask", "note", "log"])]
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
    drafted: Source,
    must_match: Vec<String>,
    must_pass: Vec<String>,
    replay: Past,
    written: bool,
}

/// What the rule would have done in the project's past sessions.
#[derive(Serialize)]
struct Past {
    sessions: usize,
    calls: usize,
    hits: Option<Hits>,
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
    let (draft, drafted) = match by_flags(&lesson, args) {
        Some(draft) => (draft, Source::Flags),
        None => draft::choose(project, &lesson)?,
    };
    let rule = draft::as_toml(&lesson, &draft, &args.decision);
    with_rule(&file, &rule)?;

    let mut promotion = Promotion {
        replay: replay(project, &rule, &rule_id(&lesson))?,
        lesson,
        file,
        rule,
        drafted,
        must_match: draft.must_match,
        must_pass: draft.must_pass,
        written: false,
    };
    if !output.is_json() {
        output.write(promotion.preview().as_bytes())?;
    }
    promotion.written = args.yes || (!output.is_json() && is_confirmed()?);
    if promotion.written {
        let Promotion { file, rule, .. } = &promotion;
        // Read again: the question may have stood for a long time.
        write_atomically(file, with_rule(file, rule)?.as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    output.print(&promotion)
}

/// `--files` alone narrows a ban on text, if the lesson is certain to be one.
fn by_flags(lesson: &Lesson, args: &Args) -> Option<Draft> {
    let certain =
        || Some(enforce::certain(&lesson.rule)?.content).filter(|_| !args.files.is_empty());
    let draft = Draft {
        command: args.command.clone().unwrap_or_default(),
        content: args.content.clone().or_else(certain).unwrap_or_default(),
        files: args.files.clone(),
        ..Draft::default()
    };
    (draft != Draft::default()).then_some(draft)
}

fn replay(project: &Project, rule: &str, id: &str) -> Result<Past> {
    let guard = Guard::new(project.environment().clone().with_config(rule)?);
    let replay = guard.replay(
        project.root(),
        &hook_project::transcripts::of(project),
        |_| {},
    );
    Ok(Past {
        sessions: replay.sessions,
        calls: replay.calls,
        hits: replay.rules.into_iter().find(|hits| hits.rule == id),
    })
}

impl Promotion {
    /// What the person needs in order to decide.
    fn preview(&self) -> String {
        let mut text = format!("For {}:\n\n{}\n", inline(self.file.display()), self.rule);
        text += &match &self.drafted {
            Source::Flags => String::new(),
            Source::Model { model, cost_usd } => {
                let cost = cost_usd
                    .map(|cost| format!(" for ${cost:.4}"))
                    .unwrap_or_default();
                format!(
                    "Drafted by {}{cost}.\n",
                    inline(model.as_deref().unwrap_or("a model"))
                )
            }
            Source::Words { because } => {
                format!("Drafted from the lesson's words ({}).\n", inline(because))
            }
        };
        for (label, examples) in [("matches", &self.must_match), ("passes ", &self.must_pass)] {
            text.extend(
                examples
                    .iter()
                    .map(|example| format!("  {label}  {}\n", inline(example))),
            );
        }
        let Past {
            sessions,
            calls,
            hits,
        } = &self.replay;
        text += &match hits.as_ref().map_or(0, |hits| hits.count) {
            _ if *sessions == 0 => "Replay: there is no past session to try it on.\n".to_owned(),
            matched => format!(
                "Replay: it would have matched {matched} of {} in {}.\n",
                count(*calls, "call"),
                count(*sessions, "past session"),
            ),
        };
        let examples = hits.iter().flat_map(|hits| &hits.examples);
        text.extend(examples.map(|example| format!("  {}\n", inline(example))));
        text + "\n"
    }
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
