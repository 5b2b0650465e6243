//! What anyone may ask of a [`Call`]. Each answer covers its aliases and one-liners too, and the
//! scripts that are new or changed since the last commit.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use hook_core::Tool;
use hook_project::Project;
use hook_shell::{Analysis, Invocation};

use super::file_use::Effect;
use super::git::Git;
use super::{Call, command_line};

impl<'a> Call<'a> {
    /// The project that the call is made in.
    pub fn project(&self) -> &'a Project {
        self.project
    }

    /// The tool and its input, as the agent gave them.
    pub fn tool(&self) -> Tool<'a> {
        self.tool
    }

    /// The subagent's type, or `None` for the main agent.
    pub fn agent(&self) -> Option<&'a str> {
        self.agent
    }

    /// The command line as it was typed, read by `hook-shell`. Empty for any other call.
    pub fn analysis(&self) -> &'a Analysis {
        self.analysis
    }

    /// Every program that it would run, however it is wrapped.
    ///
    /// What a one-liner does to files is listed as the program that does the same, so
    /// `os.remove('a')` appears as `rm a`.
    ///
    /// Like every other answer, this looks into a script only if that is new or changed since the
    /// last commit. A committed script is the team's, and counts as the one program that starts it.
    pub fn programs(&self) -> impl Iterator<Item = &'a Invocation> {
        self.with_inner().flat_map(Call::runs)
    }

    /// Those of its [`programs`](Self::programs) that a phrase such as `git push` names, as for
    /// `command` in `hooks.toml`.
    pub fn commands(&self, phrase: &str) -> impl Iterator<Item = &'a Invocation> {
        // Whose script it is comes last, because that takes git.
        self.all_lines().flat_map(move |line| {
            let runs = line.runs().iter();
            runs.filter(move |run| {
                command_line::runs(line.project, run, phrase) && line.is_the_agents()
            })
        })
    }

    /// The folder that one of its programs acts on, which `cd` and `git -C` move. `None` if that is
    /// not known or lies on another machine.
    pub fn folder_of(&self, run: &Invocation) -> Option<PathBuf> {
        Git::read(run).map_or_else(|| run.place.path(&".".into()), |git| git.dir())
    }

    /// The files that it would write, move or delete.
    ///
    /// Like the other lists of files, it holds absolute paths, each both as spelled and through its
    /// links. A folder that is taken whole is followed by its first few thousand files. A path that
    /// is only known when the command runs is left out.
    pub fn changes(&self) -> impl Iterator<Item = PathBuf> {
        self.files(Effect::changes, Self::is_the_agents)
    }

    /// The files that it would create, replace or edit.
    pub fn writes(&self) -> impl Iterator<Item = PathBuf> {
        self.files(
            |effect| matches!(effect, Effect::Write | Effect::Edit),
            Self::is_the_agents,
        )
    }

    /// Those of its [`writes`](Self::writes) that start from the file's own text, as `sed -i` and
    /// `sort a > b && mv b a` do. A file that is replaced first and edited then is not among them.
    pub fn edits(&self) -> impl Iterator<Item = PathBuf> {
        let mut first = BTreeMap::new();
        for (place, line) in self.all_lines().enumerate() {
            for file_use in &line.uses {
                // Git takes its text from a commit.
                let is_git = file_use.run.is_some_and(|run| run.program == "git");
                let takes_text = !is_git && matches!(file_use.effect, Effect::Read | Effect::Edit);
                let counts = takes_text || file_use.effect.changes();
                for path in (counts.then(|| file_use.reached_where(|_| true)))
                    .into_iter()
                    .flatten()
                {
                    let is_edit = first.entry(path).or_insert(takes_text);
                    // In code, as in `write(read())`, what stands last may run first.
                    *is_edit |= place > 0 && takes_text && file_use.effect == Effect::Read;
                }
            }
        }
        (self.writes()).filter(move |path| first.get(path) == Some(&true))
    }

    /// The files and folders that it would delete or move away.
    pub fn deletes(&self) -> impl Iterator<Item = PathBuf> {
        self.files(
            |effect| matches!(effect, Effect::Delete | Effect::Move),
            Self::is_the_agents,
        )
    }

    /// The files whose content it would show, copy or send.
    pub fn reads(&self) -> impl Iterator<Item = PathBuf> {
        self.files(|effect| effect == Effect::Read, Self::is_the_agents)
    }

    /// The files with a `wanted` effect, in the lines that count.
    pub(super) fn files(
        &self,
        wanted: fn(Effect) -> bool,
        counts: fn(&Self) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        let uses = self.all_lines().flat_map(move |line| {
            let uses = line.uses.iter();
            uses.filter(move |file_use| wanted(file_use.effect) && counts(line))
        });
        uses.flat_map(|file_use| file_use.reached_where(|_| true))
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let programs: Vec<_> = self.programs().map(|run| &run.program).collect();
        f.debug_struct("Call")
            .field("tool", &self.tool.name())
            .field("programs", &programs)
            .finish_non_exhaustive()
    }
}
