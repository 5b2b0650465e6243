//! What the line changes on disk that later commands depend on.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Walk;
use crate::analysis::Write;
use crate::interpreter::is_shell;
use crate::wrappers::{Code, Launch, dialect_of};
use crate::{Access, Invocation, Options, Origin, Place, Redirection, Word, limits};

#[derive(Default)]
pub(super) struct Disk {
    /// What the line has made: a directory, or a file with the text that the line spells out.
    made: BTreeMap<PathBuf, Option<Word>>,
    /// The names that `mktemp` gave.
    temps: Vec<String>,
    /// What each `<(…)` holds, by the start and the end of its producers.
    pipes: BTreeMap<(usize, usize), Word>,
}

impl Disk {
    pub(super) fn has_dir(&self, dir: &Path) -> bool {
        let from = self
            .made
            .range::<Path, _>((std::ops::Bound::Included(dir), std::ops::Bound::Unbounded));
        from.take(1).any(|(made, _)| made.starts_with(dir)) || dir.is_dir()
    }

    pub(super) fn note_temp(&mut self, name: &Word, place: &Place) {
        const MOST: usize = 64;
        if self.temps.len() < MOST && !self.temps.iter().any(|temp| temp == name.text()) {
            self.temps.push(name.text().to_owned());
        }
        self.made
            .extend(place.lexical(name).map(|path| (path, None)));
    }

    pub(super) fn mark_temp(&self, word: Word) -> Word {
        match self.temps.iter().any(|temp| word.text().starts_with(temp)) {
            true => word.into_temp(),
            false => word,
        }
    }

    pub(super) fn note_pipe(&mut self, producers: Range<usize>, text: Word) {
        self.pipes.insert((producers.start, producers.end), text);
    }
}

impl Walk<'_> {
    /// Globs get only half of the work, so that many of them leave things unknown but end nothing.
    pub(super) fn affords_glob(&mut self) -> bool {
        self.work > Some(limits::WORK / 2) && self.spend(limits::GLOB_COST)
    }

    /// As [`Place::enter`], within the limits.
    pub(super) fn enter(&mut self, place: &Place, dir: &Word) -> Place {
        let cost = limits::DISK_COST + place.pwd().map_or(0, |dir| dir.as_os_str().len());
        match self.spend(cost) && (!dir.is_glob() || self.affords_glob()) {
            true => place.enter(dir),
            false => place.at(None),
        }
    }

    /// Where a `git` command acts, and its words from the subcommand on.
    fn git_subcommand(&mut self, run: &Invocation) -> (Place, Vec<Word>) {
        let read = Options::GIT.read(&run.args);
        let place = read
            .values("C")
            .fold(run.place.clone(), |place, dir| self.enter(&place, dir));
        (place, read.operands)
    }

    /// The text of a file or a `<(…)`, if the line spells it out.
    pub(super) fn contents(&mut self, file: &Word) -> Option<Word> {
        let text = match file.first_hole() {
            Some(hole) if hole.origin == Origin::Pipe => self
                .disk
                .pipes
                .get(&(hole.producers.start, hole.producers.end))?,
            _ if self.disk.made.is_empty() || self.state.place.is_remote() => return None,
            _ => self
                .disk
                .made
                .get(&self.state.place.lexical(file)?)?
                .as_ref()?,
        };
        let text = text.clone();
        self.spend(text.text().len()).then_some(text)
    }

    pub(super) fn note_written(&mut self, file: &Redirection, text: Option<Word>) {
        let place = &self.state.place;
        let Some(path) = place
            .lexical(&file.target)
            .filter(|path| !place.is_remote() && !path.starts_with("/dev"))
        else {
            return;
        };
        self.found.writes.push(Write {
            after: self.found.invocations.len(),
            path: path.clone(),
            access: file.access,
            text: text.clone(),
        });
        let old = self.disk.made.remove(&path).flatten();
        if let Some(text) = text {
            let mut whole = old
                .filter(|_| file.access == Access::Append)
                .unwrap_or_default();
            whole.push(&text);
            self.disk.made.insert(path, Some(whole));
        }
    }

    /// The script that `./name` runs, if the line wrote it and it is for a shell.
    pub(super) fn written_script(&mut self, run: &Invocation) -> Option<Launch> {
        let text = run
            .name
            .text()
            .contains('/')
            .then(|| self.contents(&run.name))??;
        let first = text.text().lines().next()?;
        let shell = match first.strip_prefix("#!") {
            Some(line) => line.split(['/', ' ']).find(|name| is_shell(name))?,
            None => "sh",
        };
        let args = [&run.name].into_iter().chain(&run.args).cloned().collect();
        let dialect = dialect_of(shell);
        Some(Launch::new(Code::Script(text, dialect, args)))
    }

    pub(super) fn note_effects(&mut self, run: &Invocation) {
        match &*run.program {
            "git" => {
                self.note_switch(run);
                if run
                    .args
                    .iter()
                    .any(|arg| arg == "clone" || arg == "init" || arg == "worktree")
                {
                    let (place, words) = self.git_subcommand(run);
                    let cloned = words.iter().filter_map(|url| {
                        Some(url.rsplit_once('/')?.1.replace(".git", &Word::default()))
                    });
                    self.note_dirs(
                        &words.iter().cloned().chain(cloned).collect::<Vec<_>>(),
                        &place,
                    );
                }
            }
            _ if run.place.is_remote() => {}
            "mkdir" | "new-item" => self.note_dirs(&run.args, &run.place),
            "cp" | "mv" | "rsync" | "unzip" | "copy-item" => {
                self.note_dirs(run.args.last(), &run.place)
            }
            "tee" => {
                let read = Options::new("a,append").read(&run.args);
                let access = if read.has("a") {
                    Access::Append
                } else {
                    Access::Write
                };
                for target in read.operands {
                    if self.spend(run.stdin.as_ref().map_or(0, |text| text.text().len())) {
                        let file = Redirection {
                            access,
                            target,
                            is_standard: false,
                        };
                        self.note_written(&file, run.stdin.clone());
                    }
                }
            }
            "ln" => _ = self.note_links(run),
            _ => {}
        }
    }

    /// Notes that a `cd` to any of `words` will work. Options among them do no harm.
    fn note_dirs<'w>(&mut self, words: impl IntoIterator<Item = &'w Word>, place: &Place) {
        for word in words {
            if self.spend(place.pwd().map_or(0, |dir| dir.as_os_str().len())) {
                self.disk.made.extend(
                    place
                        .lexical(&word.with_numbers_as_text())
                        .map(|dir| (dir, None)),
                );
            }
        }
    }

    fn note_links(&mut self, run: &Invocation) -> Option<()> {
        const LN: Options = Options::new(
            "s,symbolic r,relative t,target-directory= S,suffix= T,n,h,no-target-directory,no-dereference",
        );
        let read = LN.read(&run.args);
        let here = Word::from(".");
        let (destination, targets) = match (read.value("t"), &read.operands[..]) {
            (Some(dir), targets) => (dir, targets),
            (None, targets @ [_]) => (&here, targets),
            (None, operands) => operands.split_last()?,
        };
        let place = &run.place;
        let into = place
            .path(destination)
            .filter(|dir| !read.has("T") && self.disk.has_dir(dir));
        for target in targets {
            if !self.spend(limits::DISK_COST + self.state.place.link_count() * limits::WORD_COST) {
                break;
            }
            let link = match &into {
                Some(dir) => dir.join(Path::new(target.known()?).file_name()?),
                None => place.entry(destination)?,
            };
            let from_link = read.has("s") && !read.has("r");
            let base = if from_link {
                place.at(link.parent())
            } else {
                place.clone()
            };
            self.state
                .place
                .add_link(link, base.lexical(target).filter(|_| !target.is_glob()));
        }
        Some(())
    }

    fn note_switch(&mut self, run: &Invocation) {
        const CHECKOUT: Options = Options::new(
            "b,B,c,C,create,force-create,orphan= d,detach t,track? p,patch ours theirs conflict=",
        );
        if !run
            .args
            .iter()
            .any(|arg| arg == "checkout" || arg == "switch")
        {
            return;
        }
        let (place, words) = self.git_subcommand(run);
        let Some((verb, args)) = words
            .split_first()
            .filter(|(verb, _)| *verb == "checkout" || *verb == "switch")
        else {
            return;
        };
        self.spend(limits::DISK_COST);
        let read = CHECKOUT.read(args);
        let on_disk =
            |word: &Word| word.is_glob() || place.entry(word).is_some_and(|path| path.exists());
        let restores = ["p", "ours", "theirs"].iter().any(|flag| read.has(flag))
            || read.double_dash == Some(0);
        let branch = match (read.value("b"), &read.operands[..]) {
            (Some(created), _) => created.clone(),
            _ if read.has("detach") => "HEAD".into(),
            (None, [name]) if name == "-" || name.text().starts_with("@{") => {
                Word::variable(name.text())
            }
            (None, [name]) if read.has("track") => {
                name.split_once('/').map_or(name.clone(), |(_, name)| name)
            }
            (None, [name]) if verb == "switch" || !restores && name != "HEAD" && !on_disk(name) => {
                name.clone()
            }
            _ => return,
        };
        self.state.branch = Some(Rc::new((branch, repository(&place))));
    }

    pub(super) fn current_branch(&self) -> Option<Word> {
        let (branch, root) = &**self.state.branch.as_ref()?;
        (root.is_none() || *root == repository(&self.state.place)).then(|| branch.clone())
    }
}

/// The root of the working tree that `place` lies in.
pub(super) fn repository(place: &Place) -> Option<PathBuf> {
    let dir = place.path(&".".into())?;
    dir.ancestors()
        .find(|dir| dir.join(".git").exists())
        .map(Path::to_owned)
}
