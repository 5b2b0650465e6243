//! Collects the uses of a call: its tool's, its redirections' and its programs'.

use std::borrow::Cow;

use hook_core::Tool;
use hook_project::Project;
use hook_shell::{Access, Analysis, Invocation, Origin, Word};

use super::disk::Allowance;
use super::{ANY_NAME, Effect, FileUse, Manner, fed, patch, programs, split, tools};
use crate::call::command_line::fits;

/// Everything that a call touches.
pub(crate) fn list<'a>(
    project: &Project,
    tool: Tool<'a>,
    analysis: &'a Analysis,
) -> Vec<FileUse<'a>> {
    let mut uses = tools::uses(project, tool);
    let (runs, allowance) = (&analysis.invocations, Allowance::default());
    let mut wraps = vec![false; runs.len()];
    for parent in runs
        .iter()
        .filter_map(|run| runs.element_offset(analysis.parent(run)?))
    {
        wraps[parent] = true;
    }
    for (run, wraps) in runs.iter().zip(wraps) {
        let mut of_run = FileUses {
            analysis,
            run,
            wraps,
            allowance: &allowance,
            list: &mut uses,
        };
        of_run.redirections();
        if !patch::describe(&mut of_run) {
            programs::describe(&mut of_run);
        }
    }
    uses
}

/// Collects the uses of one program's run.
pub(super) struct FileUses<'a, 'list> {
    pub(super) analysis: &'a Analysis,
    pub(super) run: &'a Invocation,
    /// Whether it starts another program, whose run has touches of its own.
    pub(super) wraps: bool,
    allowance: &'list Allowance,
    pub(super) list: &'list mut Vec<FileUse<'a>>,
}

impl<'a> FileUses<'a, '_> {
    /// Files, and no folder's content.
    pub(super) fn files<'w>(&mut self, effect: Effect, words: impl IntoIterator<Item = &'w Word>) {
        self.add(effect, words, false);
    }

    /// Files, or with `recursive` whole folders. Returns what it added.
    pub(super) fn add<'w>(
        &mut self,
        effect: Effect,
        words: impl IntoIterator<Item = &'w Word>,
        recursive: bool,
    ) -> &mut [FileUse<'a>] {
        self.in_manner(effect, words, recursive, &Manner::Plain)
    }

    pub(super) fn in_manner<'w>(
        &mut self,
        effect: Effect,
        words: impl IntoIterator<Item = &'w Word>,
        recursive: bool,
        manner: &Manner,
    ) -> &mut [FileUse<'a>] {
        let first = self.list.len();
        let names_a_file =
            |word: &&Word| !word.text().is_empty() && word.origin() != Some(Origin::Pipe);
        for word in words.into_iter().filter(names_a_file) {
            let mut listed = fed::listed(self.analysis, word, effect);
            if let Some(listed) = &mut listed
                && matches!(effect, Effect::Delete | Effect::Move)
                && split::splits(self.analysis, self.run, word)
            {
                for file_use in listed.iter_mut() {
                    file_use.allowance = self.allowance.clone();
                }
                let pieces = listed.iter().flat_map(|it| split::pieces(it, self.run));
                listed.extend(pieces.collect::<Vec<_>>());
            }
            let plain = || vec![FileUse::new(effect, word.clone(), self.run.place.clone())];
            for file_use in self.adopt(listed.unwrap_or_else(plain), recursive) {
                file_use.manner = manner.clone();
            }
        }
        &mut self.list[first..]
    }

    /// Takes touches as this run's.
    pub(super) fn adopt(&mut self, uses: Vec<FileUse<'a>>, recursive: bool) -> &mut [FileUse<'a>] {
        let first = self.list.len();
        let own = |file_use| FileUse {
            recursive,
            run: Some(self.run),
            allowance: self.allowance.clone(),
            ..file_use
        };
        self.list.extend(uses.into_iter().map(own));
        &mut self.list[first..]
    }

    /// New files in a folder, as from an archive or a download.
    pub(super) fn fills(&mut self, folder: Option<&Word>) {
        let inside = folder.and_then(Word::known);
        let inside = inside.map(|folder| Word::from(format!("{folder}/{ANY_NAME}")));
        self.in_manner(Effect::Write, &inside, false, &Manner::Generate);
    }

    /// Whether what the run prints goes down a pipe to a program that talks to another machine.
    pub(super) fn is_piped_away(&self) -> bool {
        const NEARBY: usize = 8;
        let runs = &self.analysis.invocations;
        let later = &runs[runs.element_offset(self.run).unwrap_or_default()..];
        later.iter().take(NEARBY).any(|other| {
            let feeders = self.analysis.upstream(other);
            feeders.element_offset(self.run).is_some()
                && fits("ssh|curl|nc|ncat|socat|aws|gsutil|rclone", &other.program)
        })
    }

    pub(super) fn exists(&self, word: &Word) -> bool {
        word.is_glob()
            || !self.allowance.spend(Allowance::PATH)
            || self.run.place.path(word).is_some_and(|path| path.exists())
    }

    fn redirections(&mut self) {
        let run = self.run;
        for redirection in run
            .redirections
            .iter()
            .filter(|to| to.target != "/dev/null")
        {
            let effect = match redirection.access {
                Access::Read => Effect::Read,
                Access::Write => Effect::Write,
                _ => Effect::Edit,
            };
            for file_use in self.add(effect, [&redirection.target], false) {
                file_use.text = printed(run).filter(|_| effect.changes());
                match &run.args[..] {
                    _ if effect != Effect::Write => {}
                    _ if drops_content(run, &file_use.word) => file_use.manner = Manner::Erase,
                    [source] if run.program == "cat" => file_use.source = Some(source.clone()),
                    _ => {}
                }
            }
        }
    }
}

/// Whether redirecting a run's output to `file` puts nothing new there.
fn drops_content(run: &Invocation, file: &Word) -> bool {
    match &*run.program {
        ":" | "true" => true,
        "git" => run
            .args
            .iter()
            .any(|arg| arg.split_once(':').is_some_and(|(_, path)| path == *file)),
        "echo" | "printf" => (run.args.iter()).all(|arg| matches!(arg.text(), "" | "-n" | "\\n")),
        "cat" | "head" if run.args.iter().any(is_blank_device) => true,
        // The shell empties the file before the program reads it.
        "cat" | "sort" | "uniq" | "sed" | "awk" | "grep" | "head" | "tail" | "jq" => {
            run.args.contains(file)
        }
        _ => false,
    }
}

/// Whether reading it gives nothing, zeros or noise.
pub(super) fn is_blank_device(file: &Word) -> bool {
    matches!(
        file.text(),
        "/dev/null" | "/dev/zero" | "/dev/random" | "/dev/urandom"
    )
}

/// What a program prints, where the line spells it out.
pub(super) fn printed(run: &Invocation) -> Option<Cow<'_, str>> {
    match &*run.program {
        "echo" | "printf" | "write-output" => Some(
            run.args
                .iter()
                .map(Word::text)
                .collect::<Vec<_>>()
                .join(" ")
                .into(),
        ),
        "cat" | "tee" => run.stdin.as_ref().map(|text| text.text().into()),
        _ => None,
    }
}
