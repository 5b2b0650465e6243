//! Secrets that reach the model through what a program prints, with no file named.

use hook_project::secret_files;
use hook_shell::{Invocation, Origin, Word};

use super::{credentials, harmless};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Findings, Rule, Verdict};

pub(super) static PRINT: Rule = Rule {
    id: "secret-print",
    verdict: Verdict::Deny,
    reason: "This prints a credential into the conversation.",
    instead: "Pass it straight to the program that needs it, as in `TOKEN=$(…) program`.",
    stops: &[
        "source .env && printenv",
        ". ./.env; echo $API_TOKEN",
        "echo $GITHUB_TOKEN",
        "gh auth token",
        "kubectl config view --raw",
    ],
    passes: &[
        "source .env && npm start",
        "test -n \"$GITHUB_TOKEN\" && echo set",
        "export $(grep -v '^#' .env | xargs)",
        "GH_TOKEN=$(gh auth token) ./release",
    ],
};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    let mut loaded: Option<String> = None;
    for run in call.runs() {
        if let Some(text) = loaded_file(call, run) {
            let known = loaded.get_or_insert_default();
            if !known.contains(&text) {
                known.push_str(&text);
            }
        }
        let prints = credentials::is_printed_by(call, run)
            || traces_secrets(call, run)
            || loaded
                .as_ref()
                .is_some_and(|file| prints_variables(run, file));
        if prints && reaches_the_model(call, run) {
            findings.add(&PRINT, run);
        }
    }
}

/// The text of the env file that a run loads into the shell.
fn loaded_file(call: &Call, run: &Invocation) -> Option<String> {
    let is_loader = matches!(&*run.program, "source" | "." | "dotenv")
        || matches!(&*run.program, "cat" | "grep") && only_sets_variables(call, run);
    let mut named: Vec<_> = run.args.iter().filter(|_| is_loader).cloned().collect();
    // A file that is handed to a program matters only where the guard sees what that goes on to do.
    let shows_variables = |word: &Word| {
        matches!(word.text(), "env" | "printenv") || word.text().contains("process.env")
    };
    if run.args.iter().any(shows_variables) {
        let line = CommandLine::of(run);
        named.extend(line.values("--env-file").map(Word::from));
        named.extend(line.is("-r dotenv/config").then(|| ".env".into()));
    }
    if run.program == "dotenv" && !CommandLine::of(run).has("-e|-f|--file") {
        named.push(".env".into());
    }
    let mut files = named.iter().filter_map(|file| run.place.path(file));
    files
        .find(|file| secret_files::is_secret(file))
        .map(|file| secret_files::start_of(&file).unwrap_or_default())
}

/// Under `set -x` the shell prints each assignment of the file that it loads.
fn traces_secrets(call: &Call, run: &Invocation) -> bool {
    let tracing = |set: &Invocation| {
        let mut flags = set.args.iter().filter(|_| set.program == "set");
        let flag = flags.find(|flag| fits("-*x*|+*x*", flag.text()))?;
        Some(flag.text().starts_with('-'))
    };
    matches!(&*run.program, "source" | ".")
        && call.before(run).iter().rev().find_map(tracing) == Some(true)
        && loaded_file(call, run).is_some()
}

fn prints_variables(run: &Invocation, file: &str) -> bool {
    let is_set_there = |name: &str| {
        let mut lines = file.lines().map(|line| line.trim_start_matches("export "));
        !name.is_empty()
            && lines.any(|line| {
                line.strip_prefix(name)
                    .is_some_and(|rest| rest.starts_with('='))
            })
    };
    let names_one = |arg: &Word| {
        arg.text()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(is_set_there)
    };
    let shows_value = |arg: &Word| {
        arg.origin() == Some(Origin::Variable)
            && !arg.text().contains(":+")
            && !arg.text().contains("${#")
            && names_one(arg)
    };
    match &*run.program {
        "env" | "set" | "export" | "declare" => run.args.iter().all(|arg| arg == "-p"),
        "printenv" => run.args.is_empty() || run.args.iter().any(names_one),
        "echo" | "printf" => run.args.iter().any(shows_value),
        "node" | "bun" => run.args.iter().any(|code| {
            let shown = code.text().trim_start_matches("console.log(");
            let rest = shown.strip_prefix("process.env");
            rest.is_some_and(|rest| !rest.starts_with(['.', '[']) || names_one(code))
        }),
        _ => false,
    }
}

fn holds(runs: &[Invocation], run: &Invocation) -> bool {
    runs.element_offset(run).is_some()
}

/// Whether a run's output is left on the terminal, at most after a filter.
fn reaches_the_model(call: &Call, run: &Invocation) -> bool {
    let shows = |run: &Invocation| {
        let cuts_short = run.program == "head"
            && CommandLine::of(run)
                .values("-c")
                .any(|count| count.len() == 1);
        !cuts_short
            && !harmless::only_counts(run)
            && !harmless::keeps_only_names(run)
            && keeps_output(call, run)
            && matches!(
                &*run.program,
                "cat"
                    | "grep"
                    | "head"
                    | "tail"
                    | "sort"
                    | "tee"
                    | "echo"
                    | "base64"
                    | "jq"
                    | "sed"
                    | "awk"
            )
    };
    let takes_it = |other: &Invocation| {
        let mut words = other
            .args
            .iter()
            .chain(other.assignments().map(|(_, value)| value));
        holds(call.analysis.upstream(other), run)
            || words.any(|word| holds(call.analysis.producers(word), run))
    };
    let line = call.tool.command().unwrap_or_default();
    let is_assigned = line.contains(&format!("=$({}", run.name.source()))
        || line.contains(&format!("=\"$({}", run.name.source()));
    keeps_output(call, run)
        && !is_assigned
        && call
            .after(run)
            .iter()
            .filter(|other| takes_it(other))
            .all(shows)
}

/// Whether no redirection takes a run's standard output away. One of its errors alone does not.
fn keeps_output(call: &Call, run: &Invocation) -> bool {
    let mut files =
        (run.redirections.iter()).filter(|file| file.access != hook_shell::Access::Read);
    let line = call.tool.command().unwrap_or_default();
    let last = run.args.last().unwrap_or(&run.name).source();
    files.next().is_none()
        || files.next().is_none()
            && [">/", "> /"]
                .iter()
                .any(|arrow| line.contains(&format!("{last} 2{arrow}")))
}

/// Whether all that a run prints becomes variables, as in `export $(cat .env | xargs)`.
pub(super) fn only_sets_variables(call: &Call, run: &Invocation) -> bool {
    let only_filters = |stages: &[Invocation]| {
        let filters = |stage: &Invocation| {
            matches!(
                &*stage.program,
                "cat" | "grep" | "egrep" | "sed" | "xargs" | "tr" | ""
            )
        };
        holds(stages, run)
            && stages.iter().all(|stage| {
                filters(stage)
                    && stage
                        .redirections
                        .iter()
                        .all(|file| file.access == hook_shell::Access::Read)
            })
    };
    call.after(run).iter().any(|other| {
        matches!(&*other.program, "export" | "env" | "eval" | "source" | ".")
            && other
                .args
                .iter()
                .any(|arg| arg.prefix().is_empty() && only_filters(call.analysis.producers(arg)))
    })
}
