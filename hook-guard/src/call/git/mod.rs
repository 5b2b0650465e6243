//! Reading a run of git: its options, its subcommand and its aliases.

mod commits;
mod config;
mod options;
mod questions;
mod unwatched;

use std::path::PathBuf;

use hook_project::git::Repository;
use hook_project::paths;
use hook_shell::{Arguments, Invocation, Options, Place, Word};

use super::Call;
use super::one_liner::quoted;
pub(crate) use config::Config;
pub(crate) use questions::{Questions, checkout_at, is_linked};

/// One run of git, split at its subcommand.
pub(crate) struct Git<'a> {
    pub(crate) run: &'a Invocation,
    /// Where it acts, after `-C` and `--work-tree`.
    pub(crate) place: Place,
    pub(crate) verb: Word,
    pub(crate) args: Vec<Word>,
    /// The same words, sorted into options and operands as the subcommand does.
    pub(crate) arguments: Arguments,
    /// The options before the subcommand.
    pub(crate) global: Arguments,
}

impl<'a> Git<'a> {
    /// `None` for another program, and for a call that only asks for help.
    pub(crate) fn read(run: &'a Invocation) -> Option<Self> {
        if run.program != "git" {
            return None;
        }
        let mut global = Options::GIT.read(&run.args);
        let mut args = std::mem::take(&mut global.operands);
        let verb = (!args.is_empty()).then(|| args.remove(0))?;
        let mut place = global
            .values("C")
            .fold(run.place.clone(), |place, dir| place.enter(dir));
        let work_tree = global.value("work-tree").or(run.env("GIT_WORK_TREE"));
        if let Some(dir) = work_tree.or(global.value("git-dir")).or(run.env("GIT_DIR")) {
            place = place.enter(dir);
        }
        let helps = global.has("help")
            || args.first().is_some_and(|arg| arg == "-h")
            || verb == "push" && args.iter().any(|arg| arg == "-h")
            || args.iter().any(|arg| arg == "--help");
        (!helps).then(|| Self {
            run,
            place,
            arguments: options::of(verb.text()).read(&args),
            verb,
            args,
            global,
        })
    }

    /// The folder that it runs in, if that is known and on this machine.
    pub(crate) fn dir(&self) -> Option<PathBuf> {
        self.place.path(&".".into())
    }

    pub(crate) fn repository(&self) -> Option<Repository> {
        Repository::discover(&self.dir()?)
    }

    /// Whether it works in a repository of its own under a temp folder.
    pub(crate) fn is_throwaway(&self, call: &Call) -> bool {
        self.dir().is_some_and(|dir| call.is_temp(&dir))
    }

    /// The earlier git commands of the line, latest first.
    pub(crate) fn earlier<'c>(&self, call: &Call<'c>) -> impl Iterator<Item = Git<'c>> {
        call.before(self.run).iter().rev().filter_map(Git::read)
    }
}

/// The alias that a run of git calls, as a command line.
pub(crate) fn aliased(call: &Call, run: &Invocation) -> Option<String> {
    const BUILT_IN: &str = "add am apply archive bisect blame branch cat-file check-ignore checkout cherry \
        cherry-pick clean clone commit config describe diff diff-tree fetch for-each-ref format-patch fsck gc grep \
        help init lfs log ls-files ls-remote ls-tree merge merge-base mv notes pull push rebase reflog remote \
        reset restore rev-list rev-parse revert rm shortlog show show-ref stash status submodule switch \
        symbolic-ref tag update-index update-ref version worktree";
    let git = Git::read(run)?;
    let verb = git
        .verb
        .known()
        .filter(|verb| !BUILT_IN.split_whitespace().any(|known| known == *verb))?;
    let key = format!("alias.{verb}");
    let config = Config::of(call, &git);
    let alias = config.get(&key)?;
    let written = |words: &[Word]| {
        let words: Vec<_> = words.iter().map(Word::source).collect();
        words.join(" ")
    };
    let global = &run.args[..run.args.len() - git.args.len() - 1];
    let command = match alias.strip_prefix('!') {
        // `hook-shell` has followed an alias that the options themselves define.
        _ if (git.global.values("c")).any(|set| set.text().starts_with(&format!("{key}="))) => {
            return None;
        }
        // Git runs these at the top of the repository.
        Some(line) => match git.repository() {
            Some(found) => format!("cd {}\n{line}", quoted(&paths::with_slashes(found.top()))),
            None => line.to_owned(),
        },
        None => format!("git {} {alias}", written(global)),
    };
    Some(format!("{} {}", command.trim(), written(&git.args)))
}
