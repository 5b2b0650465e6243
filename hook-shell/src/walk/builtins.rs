//! The commands that act on the shell itself.

use std::mem;
use std::rc::Rc;

use super::certainty::Ended;
use super::{Failure, Walk};
use crate::{Dialect, Invocation, Options, Place, Word, limits};

impl Walk<'_> {
    /// Follows `run`, which is listed at `index`. `None` if it is no builtin.
    pub(super) fn builtin(&mut self, run: &Invocation, index: usize) -> Option<Failure> {
        if run.dialect != Dialect::Bash {
            return self.windows_builtin(run, index);
        }
        if self.state.is_zsh
            && let Some(failure) = self.zsh_builtin(run, index)
        {
            return Some(failure);
        }
        let operands = || Options::new("").stop_at_operand().read(&run.args).operands;
        match run.name.known()? {
            "cd" | "chdir" => return Some(self.change_dir(operands().first())),
            "pushd" => return Some(self.push_dir(operands().first())),
            "popd" => self.pop_dir(),
            "export" | "declare" | "typeset" | "local" | "readonly" => self.declare(run),
            "let" => {
                run.args.iter().for_each(|word| self.calculate(word.text()));
                return Some(None);
            }
            "unset" => self.unset(run),
            "set" => self.set(&run.args),
            "shift" => self.shift(run.args.first()),
            "read" | "mapfile" | "readarray" | "getopts" => {
                self.read(run);
                return Some(None);
            }
            "printf" if run.args.first().is_some_and(|first| first == "-v") => {
                let name = run.args.get(1)?.known()?;
                let value = self.printf(&run.args[2..]);
                self.assign(
                    name,
                    vec![value.unwrap_or_else(|| Word::variable(&format!("${name}")))],
                );
            }
            "alias" => {
                for (name, value) in run.args.iter().filter_map(|word| word.split_once('=')) {
                    let cost = self.state.aliases.set(name.text(), value.into());
                    self.spend(cost);
                }
            }
            "trap" => {
                if let [action, _, ..] = &operands()[..]
                    && action != "-"
                {
                    self.traps.push(action.clone());
                }
            }
            "eval" => {
                let skipped = usize::from(run.args.first().is_some_and(|first| first == "--"));
                let script = Word::join(&run.args[skipped..], " ");
                return Some(self.within(index, |walk| walk.script(&script)));
            }
            "source" | "." => {
                let file = operands().into_iter().next()?;
                self.take_variables_of(&file);
                return Some(self.within(index, |walk| walk.script_file(Some(&file), run)));
            }
            "command" | "builtin" => {
                let read = Options::new("v,V").stop_at_operand().read(&run.args);
                let start = |walk: &mut Self| walk.start(read.operands.clone(), Vec::new(), true);
                return (!read.has("v")).then(|| self.within(index, start));
            }
            name @ ("exit" | "return" | "break" | "continue") => self.jump(name),
            ":" | "true" => {}
            "shopt" => {
                let read = Options::new("").read(&run.args);
                for name in read
                    .operands
                    .iter()
                    .filter(|_| read.has("s") || read.has("u"))
                {
                    self.set_option(name.text(), read.has("s"));
                }
                return Some(None);
            }
            "test" | "[" | "false" | "wait" => return Some(None),
            _ => return None,
        }
        Some(self.state.never())
    }

    pub(super) fn jump(&mut self, name: &str) {
        if self.is_certain() {
            self.ended = match name {
                "exit" => Some(Ended::Shell),
                "return" => Some(Ended::Function),
                _ => None,
            };
        }
        let mut jumps = mem::take(&mut self.jumps);
        match name {
            "exit" => {}
            "return" => self.gather(&mut jumps.from_function, self.snapshot()),
            _ => self.gather(&mut jumps.from_loop, self.snapshot()),
        }
        self.jumps = jumps;
        self.state.unreachable = true;
    }

    /// A move can fail unless its target exists, or the line has made it.
    pub(super) fn change_dir(&mut self, target: Option<&Word>) -> Failure {
        let home = self.variable("HOME").and_then(|home| home.first().cloned());
        let here = self.state.place.clone();
        let place = match target.or(home.as_ref()) {
            Some(target) if target == "-" => {
                here.at(self.state.previous.as_ref().and_then(Place::pwd))
            }
            Some(target) if target.is_empty() => here,
            Some(target) => self.enter(&here, target),
            None => here.at(None),
        };
        let certain = place.is_remote() || place.dir().is_some_and(|dir| self.disk.has_dir(dir));
        let failure = if certain { None } else { Some(self.snapshot()) };
        self.state.previous = Some(mem::replace(&mut self.state.place, place));
        failure.or_else(|| self.state.never())
    }

    pub(super) fn push_dir(&mut self, target: Option<&Word>) -> Failure {
        let here = self.state.place.clone();
        // With no directory, or with `+1`, it turns the stack, which is not followed.
        let unknown = Word::variable("$dir");
        let target = target.filter(|target| !target.text().starts_with('+'));
        let failure = self.change_dir(target.or(Some(&unknown)));
        let pushed = Rc::make_mut(self.state.pushed.get_or_insert_default());
        pushed.push(here);
        let cost = pushed.len() * limits::ENTRY_COST;
        self.spend(cost);
        failure
    }

    pub(super) fn pop_dir(&mut self) {
        let top = self
            .state
            .pushed
            .as_mut()
            .and_then(|pushed| Rc::make_mut(pushed).pop());
        if let Some(top) = top {
            let place = self.state.place.at(top.pwd());
            self.state.previous = Some(mem::replace(&mut self.state.place, place));
        }
    }
}
