//! Telling that a call cannot change a file.
//!
//! The journal does not look around such a call, so a wrong yes loses work and a wrong no only costs
//! time. Every list here therefore names what is known to be harmless.

mod inquiries;
mod scripts;

use hook_shell::{Access, Dialect, Invocation, Redirection, Word};

use super::Call;
use super::git::Git;

const READING_TOOLS: &str = "AskUserQuestion BashOutput CronList EnterPlanMode Glob Grep LS LSP \
    ListMcpResourcesTool NotebookRead Read ReadMcpResourceTool SendMessage StructuredOutput \
    TaskCreate TaskGet TaskList TaskOutput TaskUpdate TodoWrite list_directory update_topic ToolSearch WebFetch WebSearch";

/// No argument makes one of these write. What `xargs` or `timeout` starts is a program of its own.
const ALWAYS_READING: &str = ": [ [[ basename break cat cd cksum cmp column comm continue cut date df \
    diff dirname du echo egrep exit expand expr false fgrep fold grep head hexdump id jq ls lsof md5 \
    md5sum nl nproc od paste pgrep popd printenv printf ps pushd pwd read readlink realpath rev seq \
    set sha1sum sha256sum shasum sleep stat strings tac tail test timeout tr true type uname uptime \
    wait wc whereis which whoami xargs";

const READING_CMDLETS: &str = "format-list format-table get-childitem get-content get-item \
    get-location measure-object out-string resolve-path select-object select-string set-location \
    sort-object test-path write-host write-output";

const READING_GIT: &str = "blame cat-file check-ignore cherry count-objects describe diff diff-tree \
    for-each-ref grep log ls-files ls-remote ls-tree merge-base name-rev rev-list rev-parse shortlog \
    show show-ref status";

/// Any other variable may name a program to run, as `GIT_EXTERNAL_DIFF` and `LD_PRELOAD` do.
const HARMLESS_VARIABLES: &str =
    "COLUMNS FORCE_COLOR IFS LANG LC_ALL LC_COLLATE LC_CTYPE NO_COLOR TERM TZ";

const SYSTEM_FOLDERS: [&str; 2] = ["/bin/", "/usr/bin/"];
const SINKS: &str = "/dev/null /dev/stderr /dev/stdout";

impl Call<'_> {
    /// Whether it provably changes no file. False if in doubt.
    pub fn only_reads(&self) -> bool {
        self.consists_of(is_reader)
    }

    /// Whether it is meant only to find something out. It may still fill a cache on the way.
    pub(crate) fn only_inquires(&self) -> bool {
        inquiries::is_by_mcp(self.tool)
            || self.consists_of(|run| is_reader(run) || inquiries::is_one(run))
    }

    fn consists_of(&self, is_harmless: fn(&Invocation) -> bool) -> bool {
        let Some(line) = self.tool.command() else {
            return lists(READING_TOOLS, self.tool.name());
        };
        // A PowerShell expression can write by a method or a property, and starts no program.
        let has_expression = || line.contains(['(', '{', '$', '[', '=']);
        let is_powershell = matches!(self.tool, hook_core::Tool::PowerShell(_));
        self.analysis.gaps.is_empty()
            && self.inner.is_empty()
            && !line.contains("PATH=")
            && !(is_powershell && has_expression())
            && self.runs().iter().all(is_harmless)
    }
}

pub(super) fn is_reader(run: &Invocation) -> bool {
    let name = run.name.text();
    let is_the_systems = !name.contains(['/', '\\'])
        || (SYSTEM_FOLDERS.iter()).any(|folder| name.strip_prefix(folder) == Some(&run.program));
    let is_harmless = |(name, _): (&str, &Word)| lists(HARMLESS_VARIABLES, name);
    is_the_systems
        && !writes_by_redirection(run)
        && run.assignments().all(is_harmless)
        && match run.program.as_str() {
            // The redirection of a loop or a group.
            "" => name.is_empty() && run.args.is_empty(),
            program if run.dialect == Dialect::PowerShell && lists(READING_CMDLETS, program) => {
                true
            }
            program => lists(ALWAYS_READING, program) || reads_with_these_arguments(run),
        }
}

pub(super) fn writes_by_redirection(run: &Invocation) -> bool {
    let is_sink = |file: &Redirection| file.target.known().is_some_and(|it| lists(SINKS, it));
    !(run.redirections.iter()).all(|file| file.access == Access::Read || is_sink(file))
}

/// For programs that write when an option says so. A word that is not known may be that option.
fn reads_with_these_arguments(run: &Invocation) -> bool {
    let known = run
        .args
        .iter()
        .map(|word| word.known().or(word.is_glob().then(|| word.text())));
    let Some(words) = known.collect::<Option<Vec<_>>>() else {
        return false;
    };
    let has = |starts: &[&str]| (words.iter()).any(|it| starts.iter().any(|at| it.starts_with(at)));
    let is_short = |word: &&&str| word.starts_with('-') && !word.starts_with("--");
    let has_letter =
        |letters: &[char]| words.iter().filter(is_short).any(|it| it.contains(letters));
    match run.program.as_str() {
        "awk" | "gawk" | "mawk" => scripts::awk_only_prints(&words),
        "command" => matches!(words[..], ["-v" | "-V", ..]),
        "env" | "time" => !words.first().is_some_and(|first| first.starts_with('-')),
        "fd" | "fdfind" => !has(&["--exec"]) && !has_letter(&['x', 'X']),
        "file" => !has(&["--co"]) && !has_letter(&['C']),
        "find" => !has(&["-delete", "-fls", "-fprint"]),
        "gh" => matches!(
            words[..],
            [
                "issue" | "pr" | "release" | "repo" | "run",
                "checks" | "diff" | "list" | "status" | "view",
                ..
            ]
        ),
        "git" => !has(&["--ou", "--op", "--ext-diff", "--up", "--exec"]) && git_only_reads(run),
        "rg" => !has(&["--pre", "--hostname-bin"]),
        "sed" | "gsed" => scripts::sed_only_prints(&words),
        "sort" => !has(&["--o", "--co"]) && !has_letter(&['o']),
        "tree" => !has_letter(&['o', 'R']),
        // A file name after the first is where these write, and a wildcard may give several.
        "uniq" | "xxd" => {
            let files = words
                .iter()
                .filter(|it| **it == "-" || !it.starts_with('-'));
            files.count() <= 1 && !has(&["--"]) && !run.args.iter().any(Word::is_glob)
        }
        _ => false,
    }
}

fn git_only_reads(run: &Invocation) -> bool {
    let Some(git) = Git::read(run) else {
        return false;
    };
    let words: Vec<_> = git.args.iter().map(Word::text).collect();
    let only = |allowed| words.iter().all(|word| lists(allowed, word));
    let first_is = |allowed| words.first().is_some_and(|word| lists(allowed, word));
    let sets_config = ["c", "config-env"].iter().any(|it| git.global.has(it));
    !sets_config
        && match git.verb.text() {
            "branch" => only(
                "-a -r -v -vv -av -avv --all --list --merged --no-merged --remotes --show-current",
            ),
            "config" => first_is("--get --get-all --get-regexp --list -l"),
            "grep" => !words
                .iter()
                .any(|it| it.starts_with('-') && it.contains('O')),
            "reflog" => !words
                .iter()
                .any(|word| lists("delete drop expire write", word)),
            "remote" => only("-v") || first_is("get-url"),
            "stash" | "worktree" => first_is("list show"),
            "tag" => words.is_empty() || first_is("-l --list"),
            verb => lists(READING_GIT, verb),
        }
}

pub(super) fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

#[cfg(test)]
mod tests;
