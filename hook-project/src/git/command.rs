//! The one place that starts git.
//!
//! A repository's config can name programs, and whoever made the folder wrote that config: an
//! unpacked archive has a `.git` of its own, and a clone can track a bare repository. So git is
//! started in a way that runs none of them, whether or not the project is trusted.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Repository;
use crate::process::{Ending, Process};
use crate::{file, paths};

/// Overrides the keys with fixed names that make a reading git start a program.
const SETTINGS: [&str; 6] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.alternateRefsCommand=",
    "log.showSignature=false",
    "status.submoduleSummary=false",
    "submodule.recurse=false",
];

/// The keys whose names the config chooses, so they have to be listed before they are overridden.
const PROGRAM_KEYS: &str =
    r"^(filter\..*|diff\.(.*\.(command|textconv)|external)|merge\..*\.driver|gpg\.(.*\.)?program)$";

/// Subcommands that convert no file and check no signature, and so need no such list.
const NEED_NO_LIST: [&str; 8] = [
    "check-ignore",
    "init",
    "ls-tree",
    "merge-base",
    "remote",
    "rev-parse",
    "show-ref",
    "symbolic-ref",
];

/// git with these arguments in `dir`, set up to run no program that any config names, to fetch
/// nothing, to ask nothing and to take no optional lock.
///
/// - No filter runs, so a file under LFS or git-crypt whose time has changed reads as modified.
/// - `status` and `diff` do not look into a submodule's files, because git would go by that
///   submodule's config there. Ask each of the [`submodules`](super::submodules) in turn.
///
/// It keeps stdout whole and has ten seconds. Put `--literal-pathspecs` first and `--` before paths
/// that come from outside.
pub fn command(dir: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Process {
    command_without(dir, arguments, || ProgramKeys::listed(dir))
}

/// The keys of git's config that name a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ProgramKeys(Vec<Vec<u8>>);

impl ProgramKeys {
    /// Asks git. `None` if it cannot read its config.
    pub(crate) fn listed(dir: &Path) -> Option<Self> {
        let question = ["config", "--null", "--name-only", "--get-regexp"];
        let listing = with_overrides(dir).args(question).args([PROGRAM_KEYS]);
        // 1 says that no key matches.
        let listed =
            (listing.run().ok()).filter(|it| matches!(it.ending, Ending::Exited(0 | 1)))?;
        let keys = listed.stdout.split(|byte| *byte == 0);
        let keys = keys.filter(|key| !key.is_empty()).map(<[u8]>::to_vec);
        Some(Self(keys.collect()))
    }
}

/// Whether the repository's own config can name a filter, which is the one kind of program that
/// `git status` would run. If not, any filter is from the person's config or the machine's.
pub(crate) fn may_name_a_filter(repository: &Repository) -> bool {
    let may_name_one = |path: &Path| match file::read(path) {
        Ok(config) => {
            let config = String::from_utf8_lossy(&config).to_lowercase();
            config.contains("[filter") || config.contains("[include")
        }
        Err(_) => path.symlink_metadata().is_ok(),
    };
    may_name_one(&repository.common_dir().join("config"))
        || may_name_one(&repository.git_dir().join("config.worktree"))
}

/// As [`command`], for a caller that may already have the `keys`.
pub(crate) fn command_without(
    dir: &Path,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    keys: impl FnOnce() -> Option<ProgramKeys>,
) -> Process {
    let mut arguments: Vec<OsString> = arguments
        .into_iter()
        .map(|word| word.as_ref().into())
        .collect();
    // A word with `=` is the value of a `-c`.
    let is_subcommand = |word: &OsString| {
        let word = word.as_encoded_bytes();
        !word.starts_with(b"-") && !word.contains(&b'=')
    };
    let Some(at) = arguments.iter().position(is_subcommand) else {
        return with_overrides(dir).args(arguments);
    };
    let rest = arguments.split_off(at + 1);
    let subcommand = arguments[at].to_str().unwrap_or_default();
    // It starts nothing, and would answer with the overrides.
    if subcommand == "config" {
        return base(dir).args(&arguments).args(rest);
    }
    let flags: &[&str] = match subcommand {
        "status" | "diff-files" | "diff-index" => &["--ignore-submodules=dirty"],
        "diff" => &[
            "--ignore-submodules=dirty",
            "--submodule=short",
            "--no-ext-diff",
            "--no-textconv",
        ],
        "log" | "show" => &["--submodule=short", "--no-ext-diff", "--no-textconv"],
        _ => &[],
    };
    let reads_files = match subcommand {
        "ls-files" => rest.iter().any(|word| word == "--modified" || word == "-m"),
        // Only its other options convert a file.
        "cat-file" => rest != ["--batch"],
        _ => !NEED_NO_LIST.contains(&subcommand),
    };
    let git = match reads_files {
        true => without_programs(dir, keys()),
        false => with_overrides(dir),
    };
    git.args(&arguments).args(flags).args(rest)
}

fn without_programs(dir: &Path, keys: Option<ProgramKeys>) -> Process {
    let Some(ProgramKeys(keys)) = keys else {
        // Git refuses an option that it does not know, and so runs nothing.
        return with_overrides(dir).args(["--config-could-not-be-read"]);
    };
    (keys.iter().map(Vec::as_slice)).fold(with_overrides(dir), |git, key| {
        let emptied = |ending: &[u8]| paths::from_bytes(&[key, ending].concat()).into_os_string();
        match key.contains(&b'=') {
            // `-c` would take a part of this name for the value.
            true => git
                .env("HOOKS_EMPTY", "")
                .args(["--config-env".into(), emptied(b"=HOOKS_EMPTY")]),
            false => git.args(["-c".into(), emptied(b"=")]),
        }
    })
}

fn with_overrides(dir: &Path) -> Process {
    base(dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
}

fn base(dir: &Path) -> Process {
    let git = Process::program("git");
    let git = match std::env::var_os("PATH").and_then(|path| without_relative_folders(&path)) {
        Some(path) => git.env("PATH", path),
        None => git,
    };
    let git = git
        .args(["--no-optional-locks", "--no-pager"])
        .args(["-c", "safe.bareRepository=explicit"])
        .dir(dir)
        .env("GIT_TERMINAL_PROMPT", "0")
        // A partial clone would fetch a missing object, through a program that its config names.
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "none")
        .env("LC_ALL", "C")
        .timeout(Duration::from_secs(10))
        .keep(usize::MAX);
    // The first four are set when the host was started from a git hook, and would override `dir`.
    // The last would make `git config` list another file than the one that git goes by.
    [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
    ]
    .into_iter()
    .fold(git, Process::env_remove)
}

/// `PATH` without an entry such as `.` or an empty one, by which a project's own file named `git`
/// would be found. `None` if it has none, or if the system does not search from the child's folder.
fn without_relative_folders(path: &OsStr) -> Option<OsString> {
    let folders = || std::env::split_paths(path);
    let kept = folders().filter(|folder| folder.is_absolute());
    (cfg!(unix) && folders().any(|folder| folder.is_relative()))
        .then(|| std::env::join_paths(kept).ok())?
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::testing::Scratch;

    /// Sets a key to a program that leaves a file in the home, and makes `a` look worth reading.
    fn arm(scratch: &Scratch, repository: &str, key: &str) {
        let program = format!("touch '{}/ran'; cat", scratch.home().display());
        scratch.git(&["-C", repository, "config", key, &program]);
        scratch.write(format!("{repository}/a"), "two\n");
    }

    fn with_attributes(attributes: &str) -> Scratch {
        let scratch = Scratch::new();
        scratch.write("a", "one\n");
        scratch.write(".gitattributes", attributes);
        scratch.commit();
        scratch
    }

    #[track_caller]
    fn assert_only_plain_git_runs_it(scratch: &Scratch, question: &[&str]) -> String {
        let output = command(scratch.root(), question).run().unwrap();
        let ran = scratch.home().join("ran");
        assert!(
            output.succeeded() && !ran.exists(),
            "{question:?}: {output:?}"
        );
        let mut plain = std::process::Command::new("git");
        plain
            .args(question)
            .current_dir(scratch.root())
            .env("HOME", scratch.home());
        plain.output().unwrap();
        assert!(ran.exists(), "{question:?} sets nothing off");
        output.stdout_text().into_owned()
    }

    #[test]
    fn no_program_that_the_config_names_is_run() {
        for (attributes, key, question) in [
            (
                "a filter=x",
                "filter.x.clean",
                &["status", "--porcelain"][..],
            ),
            (
                "a filter=x=y",
                "filter.x=y.clean",
                &["status", "--porcelain"],
            ),
            ("a filter=x", "filter.x.clean", &["hash-object", "a"]),
            ("a filter=x", "filter.x.clean", &["ls-files", "--modified"]),
            ("a diff=x", "diff.x.textconv", &["diff"]),
            ("a diff=x", "diff.x.textconv", &["log", "--patch"]),
            ("", "diff.external", &["diff"]),
            ("", "core.fsmonitor", &["status", "--porcelain"]),
        ] {
            let scratch = with_attributes(attributes);
            scratch.git(&["config", "filter.x.required", "true"]);
            arm(&scratch, ".", key);
            assert_ne!(assert_only_plain_git_runs_it(&scratch, question), "");
        }
    }

    #[test]
    fn only_a_section_of_the_config_can_name_a_filter() {
        for (key, may) in [
            ("remote.origin.partialclonefilter", false),
            ("branch.include-filters.remote", false),
            ("Filter.x.clean", true),
            ("includeIf.onbranch:x.path", true),
        ] {
            let scratch = with_attributes("");
            scratch.git(&["config", key, "x"]);
            let repository = Repository::discover(scratch.root()).unwrap();
            assert_eq!(may_name_a_filter(&repository), may, "{key}");
        }
    }

    #[test]
    fn git_is_not_looked_for_in_the_project() {
        let kept = |path: &str| without_relative_folders(path.as_ref());
        assert_eq!(kept(":/a:.:node_modules/.bin:/b:"), Some("/a:/b".into()));
        assert_eq!(kept("/a:/b"), None);
    }

    #[test]
    fn a_submodules_filter_is_not_run() {
        let scratch = with_attributes("");
        scratch.write("lib/a", "one\n");
        scratch.write("lib/.gitattributes", "a filter=x");
        for step in ["init", "add --all", "commit --message=Save"] {
            scratch.git(
                &["-C", "lib"]
                    .into_iter()
                    .chain(step.split(' '))
                    .collect::<Vec<_>>(),
            );
        }
        scratch.commit();
        arm(&scratch, "lib", "filter.x.clean");
        assert_only_plain_git_runs_it(&scratch, &["status", "--porcelain"]);
        let inner = super::super::submodules(scratch.root(), &[]).unwrap();
        assert_eq!(inner[0].top(), scratch.root().join("lib"));
    }

    #[test]
    fn a_tracked_bare_repository_is_not_entered() {
        let scratch = with_attributes("");
        scratch.git(&["init", "--bare", "vendor"]);
        let asked = command(&scratch.root().join("vendor"), ["rev-parse", "--git-dir"]);
        assert!(!asked.run().unwrap().succeeded());
    }
}
