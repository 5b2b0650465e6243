//! Secrets that reach the model through what a program prints, with no file named.

use hook_project::secret_files;
use hook_project::secret_values::Secrets;
use hook_shell::{Access, Invocation, Origin, Word};

use super::{credentials, filters, harmless};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::call::file_use::sieve;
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
    if let Some(statement) = credentials::printing_statement(call) {
        findings.add(&PRINT, &statement);
    }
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
        let is_shown = match prints {
            true => loaded.is_some() || !is_filtered_out(call, run),
            false => searches_for_secrets(call, run),
        };
        if is_shown && reaches_the_model(call, run) {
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
        let sets_it = |line: &&str| {
            let rest = line.trim_start_matches("export ").strip_prefix(name);
            rest.is_some_and(|rest| rest.starts_with('='))
        };
        !name.is_empty() && !file.lines().filter(sets_it).all(harmless::is_setting)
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
        _ if lists_variables(run) => true,
        "printenv" => run.args.iter().any(names_one),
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

fn lists_variables(run: &Invocation) -> bool {
    matches!(
        &*run.program,
        "env" | "printenv" | "set" | "export" | "declare"
    ) && run.args.iter().all(|arg| arg == "-p")
}

/// As in `env | grep -i token`. A whole list is left to the masks.
fn searches_for_secrets(call: &Call, run: &Invocation) -> bool {
    if !lists_variables(run) {
        return false;
    }
    let is_search = |stage: &Invocation| sieve(stage).is_some_and(|(_, keeps)| keeps);
    later_stages(call, run).any(is_search) && {
        let variables = call.project.environment().variables();
        let lines = variables
            .into_iter()
            .map(|(name, value)| format!("{name}={value}\n"));
        keeps_a_secret(call, run, lines.collect()) == Some(true)
    }
}

/// As in `echo $DATABASE_URL | sed 's/:.*@/:***@/'`.
fn is_filtered_out(call: &Call, run: &Invocation) -> bool {
    let piped = later_stages(call, run)
        .next()
        .and_then(|stage| stage.stdin.as_ref()?.known());
    piped.is_some_and(|text| keeps_a_secret(call, run, text.to_owned()) == Some(false))
}

/// Whether the pipe after `run` leaves a good part of a variable's secret in the `text` that `run`
/// prints. `None` if that cannot be told.
fn keeps_a_secret(call: &Call, run: &Invocation, text: String) -> Option<bool> {
    const GOOD_PART: usize = 12;
    let secrets = Secrets::of_variables(call.project.environment());
    let shown =
        later_stages(call, run).try_fold(text, |text, stage| filters::output(stage, &text))?;
    let is_shown = |value: &str| {
        let mut parts = value.as_bytes().windows(value.len().min(GOOD_PART));
        parts.any(|part| str::from_utf8(part).is_ok_and(|part| shown.contains(part)))
    };
    Some(secrets.values().any(is_shown))
}

/// The stages of its pipe that come after `run`.
pub(super) fn later_stages<'a>(
    call: &'a Call,
    run: &'a Invocation,
) -> impl Iterator<Item = &'a Invocation> {
    (call.after(run).iter()).filter(|later| holds(call.analysis.upstream(later), run))
}

/// The runs that get all of what `run` prints as an argument, at once or through a variable.
pub(super) fn takers<'a>(
    call: &'a Call,
    run: &'a Invocation,
) -> impl Iterator<Item = &'a Invocation> {
    let takes_it = move |word: &Word| {
        let (producers, source) = (call.analysis.producers(word), word.source());
        let is_whole = || {
            source.contains("$(")
                || source.contains('`')
                || credentials::variables_in(source).next().is_some()
        };
        (producers.element_offset(run))
            .is_some_and(|at| producers[at + 1..].iter().all(passes_on) && is_whole())
    };
    (call.after(run).iter())
        .filter(move |later| later.args.iter().chain(&later.stdin).any(takes_it))
}

/// Whether it stands in a substitution.
pub(super) fn is_captured(call: &Call, run: &Invocation) -> bool {
    run.is_substituted
        || call.after(run).iter().any(|later| {
            let mut words = (later.args.iter()).chain(later.assignments().map(|(_, value)| value));
            words.any(|word| holds(call.analysis.producers(word), run))
        })
}

/// Whether a program prints what it is given, in some form.
pub(super) fn passes_on(run: &Invocation) -> bool {
    const PROGRAMS: &str = "cat|grep|egrep|rg|head|tail|sort|uniq|tee|echo|printf|print|jq|sed|awk|cut|\
        tr|rev|fold|nl|less|more|base64|base32|xxd|od|hexdump";
    let is_few = |count: &str| count.trim_start_matches('1').trim_start_matches('-').len() <= 1;
    let cuts_short =
        fits("head|tail|cut", &run.program) && CommandLine::of(run).values("-c").any(is_few);
    fits(PROGRAMS, &run.program) && !cuts_short && !filters::only_counts(run)
}

/// Whether a run's output is left on the terminal, at most after a filter or an `echo`.
fn reaches_the_model(call: &Call, run: &Invocation) -> bool {
    const MOST_TAKERS: usize = 16;
    let gets_through = |run: &Invocation| {
        let stages: Vec<_> = later_stages(call, run).collect();
        keeps_output(run)
            && (stages.iter()).all(|stage| passes_on(stage) && keeps_output(stage))
            && !stages.into_iter().any(filters::keeps_only_names)
    };
    let shows_it =
        |taker: &Invocation| passes_on(taker) && gets_through(taker) && !is_captured(call, taker);
    gets_through(run)
        && (!is_captured(call, run) || takers(call, run).take(MOST_TAKERS).any(shows_it))
}

/// The file that a redirection sends a run's standard output to.
fn output_file(run: &Invocation) -> Option<&str> {
    let mut files = run.redirections.iter();
    let file = files.rfind(|file| file.is_standard && file.access != Access::Read)?;
    Some(file.target.text())
}

fn keeps_output(run: &Invocation) -> bool {
    output_file(run).is_none_or(|file| fits("/dev/stderr|/dev/stdout|/dev/tty", file))
}

/// Whether a run's standard output goes to `/dev/null`.
pub(super) fn is_discarded(run: &Invocation) -> bool {
    output_file(run) == Some("/dev/null")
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
                        .all(|file| file.access == Access::Read)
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
