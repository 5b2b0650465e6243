//! Uses of a secret file that give no secret away.

use std::path::Path;

use hook_project::git::Repository;
use hook_project::secret_files;
use hook_project::secret_values::{Secrets, is_secret_name};
use hook_shell::{Access, Invocation, Options, Word};

use super::{filters, git_says, output};
use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::{Effect, FileUse, Manner, sieve};
use crate::call::git::Git;

/// The secrets that a file holds now.
pub(super) fn secrets_in(file: &Path) -> Option<Secrets> {
    let text = hook_project::file::read_up_to(file, 1 << 20).ok()?;
    let mut secrets = Secrets::default();
    secrets.add_file(&file.to_string_lossy(), &String::from_utf8_lossy(&text));
    Some(secrets)
}

/// Whether it is an env file with nothing but settings in it, such as a port or `use flake`.
pub(super) fn holds_only_settings(call: &Call, file: &Path) -> bool {
    secret_files::is_env_file(file)
        && secret_files::listed(call.project, file).is_none()
        && secrets_in(file).is_some_and(|secrets| secrets.values().next().is_none())
}

/// Whether the team has committed this env file, and it holds no secret.
pub(super) fn is_shared(call: &Call, file: &Path) -> bool {
    holds_only_settings(call, file) && git_says(call, file, &["ls-files", "--error-unmatch"])
}

/// Whether the reader of an env file, with the later stages of its pipe, shows no secret value.
pub(super) fn shows_no_value(call: &Call, file_use: &FileUse, file: &Path) -> bool {
    if matches!(&file_use.manner, Manner::Search(search) if search.quiet && file_use.run.is_none())
    {
        return true;
    }
    let (Some(run), Some(text)) = (file_use.run, secret_files::start_of(file)) else {
        return false;
    };
    let stages: Vec<_> = [run]
        .into_iter()
        .chain(output::later_stages(call, run))
        .collect();
    let is_saved = |stage: &&Invocation| {
        (stage.redirections.iter()).any(|to| to.access != Access::Read && to.target != "/dev/null")
    };
    let unsaved = stages
        .iter()
        .position(is_saved)
        .map_or(&stages[..], |at| &stages[..=at]);
    hides_values(call, unsaved, &text)
        || secret_files::is_env_file(file)
            && (picks_settings(run, &text)
                || !stages.iter().any(is_saved) && hands_over_a_value(call, &stages))
}

/// Whether the stages print the same whatever the values in `text` are.
fn hides_values(call: &Call, stages: &[&Invocation], text: &str) -> bool {
    // A line with no name, as in a key that spans several, would be shown whole.
    let is_named = |line: &str| {
        let (name, _) = line.split_once('=').unwrap_or((line, ""));
        let is_comment = line.trim_start().starts_with('#');
        holds_no_secret(name) && (is_comment || line.contains('=') || line.trim().is_empty())
    };
    let with_other_value = |line: &str| {
        let (name, value) = line.split_at(line.find('=').unwrap_or(line.len()));
        let value = value.chars().map(|c| match c {
            'a' | 'A' | '0' => char::from(c as u8 + 1),
            'b'..='z' => 'a',
            'B'..='Z' => 'A',
            _ if c.is_alphanumeric() => '0',
            _ => c,
        });
        name.chars().chain(value).chain(['\n']).collect::<String>()
    };
    // The file may have more lines than were read, or get them before this runs.
    let mut real: String = text
        .lines()
        .chain(["ANY_KEY=a1=b2"])
        .flat_map(|line| [line, "\n"])
        .collect();
    let mut other: String = real.lines().map(with_other_value).collect();
    for stage in stages {
        if reads_only_names(call, stage) {
            return text.lines().all(is_named);
        }
        if !filters::picks_lines(stage) {
            let Some(both) = filters::output(stage, &real).zip(filters::output(stage, &other))
            else {
                return false;
            };
            (real, other) = both;
        }
        if filters::only_counts(stage) || output::is_discarded(stage) {
            return true;
        }
        if real == other {
            return text.lines().all(is_named);
        }
    }
    false
}

/// As in `while IFS== read -r name value; do echo "$name"; done`.
fn reads_only_names(call: &Call, run: &Invocation) -> bool {
    if run.program != "read" || run.env("IFS").is_none_or(|signs| signs != "=") {
        return false;
    }
    let [_, value] = &Options::new("").read(&run.args).operands[..] else {
        return false;
    };
    let forms = [format!("${value}"), format!("${{{value}")];
    let is_value = |word: &Word| forms.iter().any(|form| word.text().contains(form));
    call.after(run).iter().all(|later| match &*later.program {
        "export" | "[" | "[[" | "test" | "continue" | "read" => true,
        "echo" | "printf" => !later.args.iter().any(is_value),
        _ => false,
    })
}

fn holds_no_secret(text: &str) -> bool {
    let mut secrets = Secrets::default();
    secrets.add_file("", text);
    secrets.values().next().is_none()
}

/// Whether a line of an env file sets a value that is no secret.
pub(super) fn is_setting(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, _)| {
        !is_secret_name(name.trim_start_matches("export ")) && !name.contains("KEY")
    }) && holds_no_secret(line)
}

/// Whether a search names settings that are there and are no secrets, as `grep ^PORT= .env` does.
fn picks_settings(run: &Invocation, text: &str) -> bool {
    let names_them = |word: &Word| {
        let is_plain = |c: char| c.is_ascii_uppercase() || "^_=(|)\\".contains(c);
        word.text().len() > 2 && word.text().chars().all(is_plain)
    };
    filters::picks_lines(run)
        && run.args.iter().any(names_them)
        && sieve(run).is_some_and(|(_, keeps)| keeps)
        && filters::output(run, text)
            .is_some_and(|shown| !shown.is_empty() && shown.lines().all(is_setting))
}

/// Whether one value is picked out for a program, as in `psql "$(grep ^URL= .env | cut -d= -f2)"`.
fn hands_over_a_value(call: &Call, stages: &[&Invocation]) -> bool {
    let only_trims = |stage: &&Invocation| fits("cut|tr|sed|awk|head|tail", &stage.program);
    let [search, rest @ ..] = stages else {
        return false;
    };
    filters::picks_lines(search)
        && sieve(search).is_some_and(|(search, keeps)| keeps && !search.shows("ANY=a1"))
        && !rest.is_empty()
        && rest.iter().all(only_trims)
        && output::is_captured(call, search)
        && !output::takers(call, search).any(output::passes_on)
}

/// Whether this is either end of a copy from one checkout of a repository into another, under the
/// same name and over nothing else.
pub(super) fn is_copied_to_worktree(call: &Call, file_use: &FileUse, file: &Path) -> bool {
    let Some(run) = file_use
        .run
        .filter(|_| matches!(file_use.manner, Manner::Copy))
    else {
        return false;
    };
    let is_fine = |written: &FileUse| {
        let source = written
            .source
            .as_ref()
            .and_then(|word| written.place.lexical(word));
        let (Some(source), Some([target])) = (source, written.targets()) else {
            return false;
        };
        let (from, to) = (Repository::discover(&source), &target.path);
        let keeps_name = source.file_name() == to.file_name();
        let is_sibling = || {
            let both = from.as_ref().zip(Repository::discover(to));
            both.is_some_and(|(from, to)| {
                from.common_dir() == to.common_dir() && from.top() != to.top()
            })
        };
        let is_added = |git: Git| match &git.arguments.operands[..] {
            [action, folder, ..] if git.verb == "worktree" && action == "add" => {
                let folder = git.place.path(folder).filter(|_| git.repository() == from);
                folder.is_some_and(|folder| *to == folder || keeps_name && to.starts_with(folder))
            }
            _ => false,
        };
        (!to.exists() || secret_files::start_of(to) == secret_files::start_of(&source))
            && (keeps_name && is_sibling()
                || call.before(run).iter().filter_map(Git::read).any(is_added))
    };
    if file_use.effect == Effect::Write {
        return is_fine(file_use);
    }
    // A copy's writes follow its read.
    let is_its_copy = |later: &&FileUse| {
        let source = || later.place.lexical(later.source.as_ref()?);
        later.run.is_some_and(|own| std::ptr::eq(own, run))
            && source().is_some_and(|source| {
                source == file || hook_project::paths::resolve(&source) == file
            })
    };
    call.uses_after(file_use)
        .iter()
        .find(is_its_copy)
        .is_some_and(is_fine)
}
