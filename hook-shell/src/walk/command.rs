//! One simple command: its words, its files, and whatever it starts in turn.

use std::mem;

use super::{Failure, Input, Walk};
use crate::syntax::{Node, Redirect, Simple};
use crate::table::Table;
use crate::wrappers::{self, Code, Launch};
use crate::{Access, Dialect, GapKind, Invocation, Origin, Place, Redirection, Word, limits};

/// What the redirections of a command set up.
#[derive(Default)]
struct Files<'n> {
    opened: Vec<Redirection>,
    input: Option<Input>,
    /// Where standard output goes instead.
    output: Option<Redirection>,
    /// The scripts in `> >(…)`, which read what the command writes.
    readers: Vec<&'n Node>,
}

impl Walk<'_> {
    pub(super) fn simple(&mut self, simple: &Simple) -> Failure {
        let first = self.next_index();
        self.go_to(simple.address);
        let words = self.command_words(&simple.words);
        let files = self.open(&simple.redirects);
        // A substitution may have gone on to a later line.
        self.go_to(simple.address);
        let outcome = self.outcome_of(&words);
        let failure = self.expanded(simple, words, files, first);
        self.outcome = outcome;
        failure
    }

    /// Goes on with a command whose substitutions are listed from `first` on.
    fn expanded(
        &mut self,
        simple: &Simple,
        words: Vec<Word>,
        files: Files,
        first: usize,
    ) -> Failure {
        if words.is_empty() {
            for token in &simple.assignments {
                self.assignment(token);
            }
            let printed = simple.redirects.iter().any(Redirect::reads);
            // Alone, `> file` is `: > file`, and nothing follows that would fill the file again.
            if !files.opened.is_empty() {
                self.list(":".into(), Vec::new(), files.opened);
            }
            if printed {
                self.print(None);
            }
            return (self.next_index() == first).then(|| self.state.never())?;
        }
        let injected = simple
            .words
            .first()
            .is_some_and(|name| self.is_stand_in(&name.source));
        if injected && words[0].suffix().is_empty() && words[0].origin() != Some(Origin::Variable) {
            self.gap(GapKind::UnknownScript, words[0].clone());
        }
        self.with_assignments(&simple.assignments, |walk| {
            walk.with_files(files, |walk, opened| walk.call(words, opened))
        })
    }

    pub(super) fn redirected(&mut self, inner: &Node, redirects: &[Redirect]) -> Failure {
        let first = self.next_index();
        let mut files = self.open(redirects);
        self.bare(mem::take(&mut files.opened));
        // The file of `while read …; done < list` is what feeds the loop.
        if let Some(input) = files
            .input
            .as_mut()
            .filter(|input| input.upstream.is_empty())
        {
            input.upstream = first..self.next_index();
        }
        self.with_files(files, |walk, _| walk.node(inner))
    }

    fn open<'n>(&mut self, redirects: &'n [Redirect]) -> Files<'n> {
        let mut files = Files::default();
        for redirect in redirects {
            let first = self.next_index();
            match redirect {
                Redirect::Copy(token) => _ = self.value(&token.parts),
                Redirect::Text(token) => {
                    let text = Some(self.value(token.get().map_or(&[], |token| &token.parts)));
                    let upstream = first..self.next_index();
                    files.input = Some(Input { text, upstream });
                }
                Redirect::File {
                    access,
                    target,
                    standard,
                } => {
                    if let Some(script) = target.process().filter(|_| *access != Access::Read) {
                        files.readers.push(script);
                        continue;
                    }
                    for target in self.words(std::slice::from_ref(target)) {
                        let file = Redirection {
                            access: *access,
                            target,
                            is_standard: *standard,
                        };
                        if *standard && *access == Access::Read {
                            let text = self.contents(&file.target);
                            let upstream = first..self.next_index();
                            files.input = Some(Input { text, upstream });
                        } else if *standard {
                            files.output = Some(file.clone());
                        }
                        files.opened.push(file);
                    }
                }
            }
        }
        files
    }

    fn with_files(
        &mut self,
        files: Files,
        inner: impl FnOnce(&mut Self, Vec<Redirection>) -> Failure,
    ) -> Failure {
        let first = self.next_index();
        let outer = files
            .input
            .map(|input| mem::replace(&mut self.input, input));
        let diverted = files.output.is_some() || !files.readers.is_empty();
        let capture = diverted.then(|| self.capture.replace(Default::default()));
        let failure = inner(self, files.opened);
        let text = capture.and_then(|outer| mem::replace(&mut self.capture, outer)?.into_text());
        if let Some(outer) = outer {
            self.input = outer;
        }
        let upstream = first..self.next_index();
        for script in &files.readers {
            let (text, upstream) = (text.clone(), upstream.clone());
            let outer = mem::replace(&mut self.input, Input { text, upstream });
            self.deeper(|walk| walk.subshell(|walk| walk.node(script)));
            self.input = outer;
        }
        if let Some(file) = files.output {
            self.note_written(&file, text);
        }
        failure
    }

    /// Lists redirections that belong to no program.
    fn bare(&mut self, opened: Vec<Redirection>) {
        if !opened.is_empty() {
            self.list(Word::default(), Vec::new(), opened);
        }
    }

    /// Runs a command as the shell does: an alias or a function comes before a program.
    pub(super) fn call(&mut self, words: Vec<Word>, opened: Vec<Redirection>) -> Failure {
        match self.call_defined(&words) {
            Some((failure, true)) => {
                self.bare(opened);
                failure
            }
            _ => self.start(words, opened, true),
        }
    }

    /// Lists a program and follows it. Builtins act only if the shell runs them `itself`.
    pub(super) fn start(
        &mut self,
        mut words: Vec<Word>,
        opened: Vec<Redirection>,
        itself: bool,
    ) -> Failure {
        if words.is_empty() {
            return None;
        }
        let name = words.remove(0);
        let index = self.list(name, words, opened)?;
        // Lifted out while it is read, because reading it adds to the list.
        let run = self.found.invocations[index].clone();
        let reported = self
            .found
            .gaps
            .last()
            .is_some_and(|gap| gap.word == run.name);
        if run.program.is_empty() && !reported && !wrappers::is_block(&run.name) {
            self.gap(GapKind::UnknownProgram, run.name.clone());
        }
        if itself && let Some(failure) = self.builtin(&run, index) {
            return failure;
        }
        let mut launches = wrappers::launches(&run, index);
        launches.extend(self.written_script(&run));
        if launches.is_empty() {
            self.note_effects(&run);
            return self.print_output(&run).then(|| self.state.never())?;
        }
        for launch in launches {
            self.within(index, |walk| {
                walk.subshell(|walk| walk.launch(launch, &run))
            });
        }
        None
    }

    /// Reads `inner` as the doing of the invocation at `index`.
    pub(super) fn within<T: Default>(
        &mut self,
        index: usize,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.parent.replace(index);
        let result = self.deeper(inner);
        self.parent = outer;
        result
    }

    fn list(
        &mut self,
        name: Word,
        mut args: Vec<Word>,
        redirections: Vec<Redirection>,
    ) -> Option<usize> {
        let words = args.iter().chain(&self.input.text);
        let size: usize = words
            .map(|word| word.text().len() + limits::WORD_COST)
            .sum();
        let branch = self
            .state
            .branch
            .as_ref()
            .map_or(0, |branch| limits::DISK_COST + branch.0.text().len());
        if !self.spend(limits::COMMAND_COST + name.text().len() + size + branch) {
            return None;
        }
        let program = crate::program::name(&name, self.state.dialect);
        if self.state.dialect != Dialect::Bash {
            self.expand_for_cmdlet(&program, &mut args);
        }
        self.found.invocations.push(Invocation {
            program,
            name,
            args,
            redirections,
            stdin: self.input.text.clone(),
            place: self.state.place.clone(),
            branch: self.current_branch(),
            dialect: self.state.dialect,
            line: self.line,
            is_certain: self.is_certain(),
            is_substituted: self.is_substituted,
            env: self.state.exported.clone(),
            upstream: self.input.upstream.clone(),
            parent: self.parent,
        });
        Some(self.next_index() - 1)
    }

    fn launch(&mut self, launch: Launch, wrapper: &Invocation) {
        if launch.remote {
            self.state.place = Place::remote();
            self.state.branch = None;
        }
        if launch.remote || launch.clears_env {
            self.state.exported = Table::default();
            self.state.inherits = false;
        }
        if let Some(dir) = &launch.dir {
            self.state.place = self.enter(&self.state.place.clone(), dir);
        }
        for (name, value) in launch.env {
            self.set_env(&name, value);
        }
        let input = launch.takes_input.then(|| mem::take(&mut self.input));
        match launch.code {
            Code::Command(words) => {
                self.state.dialect = Dialect::Bash;
                self.start(words, Vec::new(), false);
            }
            Code::Script(text, dialect, args) => {
                self.new_shell(dialect, args);
                self.script(&text);
            }
            Code::File(file, dialect, args) => {
                self.new_shell(dialect, args);
                self.script_file(file.as_ref(), wrapper);
            }
        }
        if let Some(input) = input {
            self.input = input;
        }
    }

    /// Forgets what a child process does not inherit. Functions stay: they may be exported.
    fn new_shell(&mut self, dialect: Dialect, args: Vec<Word>) {
        let state = &mut self.state;
        state.variables = Table::default();
        state.aliases = Table::default();
        state.positional = Some(args.into());
        (state.previous, state.pushed) = (None, None);
        (state.exits_on_error, state.exports_all) = (false, false);
        state.set_dialect(dialect);
    }

    /// An item of the standard input, which is not known.
    pub(super) fn fed(&self, shown: &str) -> Word {
        Word::unknown(shown, Origin::Fed, self.input.upstream.clone())
    }
}
