//! Uses of a secret file that give no secret away.

use std::path::Path;

use hook_project::git::Repository;
use hook_project::secret_files;
use hook_project::secret_values::Secrets;
use hook_shell::{Access, Invocation, Options, Word};
use regex_lite::Regex;

use super::git_says;
use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::{Effect, FileUse, Manner};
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

/// Whether the reader of an env file, or a later stage of its pipe, keeps no more than the names.
pub(super) fn shows_no_value(call: &Call, file_use: &FileUse, file: &Path) -> bool {
    let (Some(run), Some(text)) = (file_use.run, secret_files::start_of(file)) else {
        return false;
    };
    // A line with no name, as in a key that spans several, would be shown whole.
    let is_named = |line: &str| {
        let (name, _) = line.split_once('=').unwrap_or((line, ""));
        let mut alone = Secrets::default();
        alone.add_file("", name);
        let is_comment = line.trim_start().starts_with('#');
        alone.values().next().is_none()
            && (is_comment || line.contains('=') || line.trim().is_empty())
    };
    let is_fed = |later: &&Invocation| call.analysis.upstream(later).element_offset(run).is_some();
    for stage in [run]
        .into_iter()
        .chain(call.after(run).iter().filter(is_fed))
    {
        if only_counts(stage) {
            return true;
        }
        if keeps_only_names(stage) {
            return text.lines().all(is_named);
        }
        let keeps_lines = matches!(
            &*stage.program,
            "cat" | "grep" | "egrep" | "sort" | "uniq" | "head"
        ) && !stage
            .args
            .iter()
            .any(|arg| fits("-o*|-?o*|--only-matching|--output*", arg.text()));
        if !keeps_lines
            || (stage.redirections.iter())
                .any(|to| to.access != Access::Read && to.target != "/dev/null")
        {
            return false;
        }
    }
    false
}

/// Whether a filter prints at most a number.
pub(super) fn only_counts(run: &Invocation) -> bool {
    match &*run.program {
        "wc" => true,
        "grep" | "egrep" => Options::new("q,quiet,silent,c,count e= f=")
            .read(&run.args)
            .has("q"),
        _ => false,
    }
}

/// Whether a filter prints only what stands before the first `=` of a line.
pub(super) fn keeps_only_names(run: &Invocation) -> bool {
    let read = |options| Options::new(options).read(&run.args);
    let is = |word: Option<&Word>, text: &str| word.is_some_and(|word| word == text);
    let matches = |pattern: &str, word: Option<&Word>| {
        let text = word.and_then(Word::known).unwrap_or_default();
        Regex::new(pattern).is_ok_and(|regex| regex.is_match(text))
    };
    match &*run.program {
        "cut" => {
            let cut = read("d,delimiter= f,fields= complement");
            is(cut.value("d"), "=") && is(cut.value("f"), "1") && !cut.has("complement")
        }
        "awk" | "gawk" => {
            let awk = read("F= v= f=");
            let prints_first = r#"^\s*(!?/[^/]*/|NF)?\s*\{\s*print \$1(\s*"[^"]*")?\s*;?\s*\}\s*$"#;
            is(awk.value("F"), "=") && matches(prints_first, awk.operands.first())
        }
        "sed" | "gsed" => {
            let sed = read("e,expression= i,in-place? f=");
            let drops_value = r"^s/=\.[*+]\$?/[^/&\\]*/[gp]?$";
            let script = sed.value("e").or(sed.operands.first());
            sed.count("e") < 2 && !sed.has("i") && matches(drops_value, script)
        }
        "grep" | "egrep" | "rg" => {
            let grep = read("o,only-matching e=");
            let name = r"^\^((\[(\^#?=#?|[\w-]+)\]|\\w)(\*|\\?\+)?)+=?$";
            grep.has("o")
                && grep.count("e") < 2
                && matches(name, grep.value("e").or(grep.operands.first()))
        }
        _ => false,
    }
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
