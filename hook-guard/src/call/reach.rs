//! How much of a checkout a call can change, which tells the journal where to look.

use std::path::PathBuf;

use hook_core::Tool;
use hook_project::journal::{GitUse, Reach};
use hook_shell::Invocation;

use super::Call;
use super::file_use::Effect;
use super::git::Git;
use super::read_only::{is_reader, lists, writes_by_redirection};

/// The subcommands with which git puts committed or stashed content into the working files.
const PLACING: &str = "bisect checkout cherry-pick merge pull rebase reset restore revert \
    sparse-checkout stash submodule switch";

/// These change only what lies in `.git`.
const RECORDING: &str = "add branch config fetch push remote tag";

/// These put what the agent wrote into the index.
const STAGING: &str = "add am apply commit mv rm stage update-index";

/// Whatever these set off arrives as calls of its own.
const DELEGATING: &str = "Agent ExitPlanMode Skill Workflow";

/// Programs that leave another one running.
const DETACHING: &str =
    "at daemon disown nohup pm2 screen setsid start start-job start-process tmux";

impl Call<'_> {
    /// What the [journal](hook_project::journal) has to look at around this call.
    pub fn reach(&self) -> Reach {
        if self.only_reads() || lists(DELEGATING, self.tool.name()) {
            return Reach::Nothing;
        }
        let is_file_tool = self.tool.command().is_none()
            && !matches!(self.tool, Tool::Mcp { .. } | Tool::Other { .. });
        if is_file_tool {
            let files: Vec<_> = self.changes().collect();
            if !files.is_empty() {
                return Reach::Files(files);
            }
        }
        let runs = self.all_programs().filter(|run| !is_reader(run));
        let changes = self.files(Effect::changes, |_| true);
        // A folder may be a whole worktree.
        let named = changes.filter_map(|path| match path.is_dir() {
            true => Some(path),
            false => Some(path.parent()?.into()),
        });
        let mut folders: Vec<_> =
            (runs.filter_map(|run| self.folder_of(run)).chain(named)).collect();
        folders.extend(self.worktrees_removed());
        folders.sort();
        folders.dedup();
        Reach::Anything {
            folders,
            git: self.git_use(),
            is_background: self.may_linger(),
        }
    }

    /// Those of the team's scripts too, because whose script it is does not matter here.
    fn all_programs(&self) -> impl Iterator<Item = &Invocation> {
        self.all_lines().flat_map(Call::runs)
    }

    /// Git also takes the last names of a worktree's path, so the last one will do.
    fn worktrees_removed(&self) -> Vec<PathBuf> {
        let removed = |git: Git| match &git.arguments.operands[..] {
            [action, named] if git.verb == "worktree" && action == "remove" => {
                let path = git.place.path(named)?;
                let trees = self.git.worktrees(&git.repository()?);
                let tops = trees.iter().map(|tree| tree.top().to_owned());
                Some(Vec::from_iter(
                    tops.filter(|top| top.file_name() == path.file_name()),
                ))
            }
            _ => None,
        };
        let runs = self.all_programs().filter_map(Git::read);
        runs.filter_map(removed).flatten().collect()
    }

    fn git_use(&self) -> GitUse {
        let runs_git = |run: &Invocation, verbs| {
            Git::read(run).is_some_and(|git| git.verb.known().is_some_and(|it| lists(verbs, it)))
        };
        let is_git_or_reader = |run: &Invocation| {
            let is_git = runs_git(run, PLACING) || runs_git(run, RECORDING);
            is_reader(run) || is_git && !writes_by_redirection(run)
        };
        if !self.all_programs().any(|run| runs_git(run, PLACING)) {
            GitUse::Unknown
        } else if self.analysis.gaps.is_empty() && self.all_programs().all(is_git_or_reader) {
            GitUse::Alone
        } else if self.all_programs().any(|run| runs_git(run, STAGING)) {
            GitUse::AmongOthersAndStages
        } else {
            GitUse::AmongOthers
        }
    }

    /// It only decides which command a later change is listed under, so a guess will do.
    fn may_linger(&self) -> bool {
        let has_ampersand = |line: &str| {
            let mut words = line.split_whitespace();
            words.any(|word| {
                word.trim_end_matches([')', ';']).ends_with('&') && !word.contains("&&")
            })
        };
        match self.tool {
            Tool::Monitor(_) => true,
            Tool::Bash(shell) | Tool::PowerShell(shell) => {
                shell.run_in_background()
                    || has_ampersand(shell.command())
                    || self
                        .all_programs()
                        .any(|run| lists(DETACHING, &run.program))
            }
            _ => false,
        }
    }
}
