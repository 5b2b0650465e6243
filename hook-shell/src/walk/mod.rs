//! Follows a script as a shell would, noting each program instead of starting it.

mod arguments;
mod braces;
mod builtins;
mod certainty;
mod command;
mod effects;
mod expand;
mod flow;
mod output;
mod parameter;
mod script;
mod sourced;
mod state;
mod tilde;
mod variables;
mod windows;
mod zsh;

use std::borrow::Cow;
use std::path::PathBuf;

use self::certainty::{Ended, Outcome};
use self::output::Capture;
use self::state::State;
use crate::{Analysis, Context, Gap, GapKind, Word, limits};

pub(crate) fn line(line: &str, context: &Context) -> Analysis {
    let is_too_long = line.len() > limits::LINE;
    let line = if is_too_long { "" } else { line };
    let line = line.trim_start_matches('\u{feff}');
    // Git Bash can be set to ignore the carriage returns, so they must not hide a command.
    let text = match line.as_bytes().contains(&b'\r') {
        true => Cow::Owned(line.replace("\r\n", "\n")),
        false => Cow::Borrowed(line),
    };
    let mut walk = Walk::new(context, &text, State::new(context));
    if is_too_long {
        walk.past_limit("length");
    }
    walk.source(&text);
    walk.run_traps(0);
    walk.found
}

/// The state in which a command leaves the shell if it fails, where that is not the state after
/// success. The latter is always [`Walk::state`].
type Failure = Option<Box<State>>;

/// The standard input of the commands being read.
#[derive(Clone, Default)]
struct Input {
    text: Option<Word>,
    upstream: std::ops::Range<usize>,
}

struct Walk<'a> {
    context: &'a Context,
    /// The whole text, and the offset of each of its line ends.
    text: &'a str,
    line_ends: Vec<u32>,
    /// The line of the command being read.
    line: usize,
    outcome: Outcome,
    /// Whether a branch that may not be taken encloses the command being read.
    in_doubt: bool,
    ended: Option<Ended>,
    found: Analysis,
    state: State,
    input: Input,
    /// Standard output, while a pipe or a substitution takes it.
    capture: Option<Capture>,
    /// Whether a substitution encloses the command being read.
    is_substituted: bool,
    /// The wrapper whose command is being read.
    parent: Option<usize>,
    depth: usize,
    /// What is left of [`limits::WORK`]. `None` once it is spent, which ends the walk.
    work: Option<usize>,
    /// How many pipes and background jobs enclose the command being read.
    forks: usize,
    /// The functions and aliases being read, each with `forks` at its start.
    calls: Vec<(String, usize)>,
    /// The variables that those functions have declared as their own.
    locals: Vec<String>,
    jumps: flow::Jumps,
    traps: Vec<Word>,
    /// The unknown parts of scripts. See [`Walk::script`].
    stand_ins: Vec<Word>,
    disk: effects::Disk,
}

impl<'a> Walk<'a> {
    fn new(context: &'a Context, text: &'a str, state: State) -> Self {
        Self {
            context,
            text,
            line_ends: text.match_indices('\n').map(|(at, _)| at as u32).collect(),
            line: 1,
            outcome: Outcome::default(),
            in_doubt: false,
            ended: None,
            found: Analysis::default(),
            state,
            input: Input::default(),
            capture: None,
            is_substituted: false,
            parent: None,
            depth: 0,
            work: Some(limits::WORK),
            forks: 0,
            calls: Vec::new(),
            locals: Vec::new(),
            jumps: flow::Jumps::default(),
            traps: Vec::new(),
            stand_ins: Vec::new(),
            disk: effects::Disk::default(),
        }
    }

    fn gap(&mut self, kind: GapKind, word: Word) {
        let line = self.line;
        let gap = Gap { kind, word, line };
        if self.found.gaps.last() != Some(&gap) && self.spend(gap.word.text().len()) {
            self.found.gaps.push(gap);
        }
    }

    /// Goes to the line of a piece of text, given by its address, if it is part of the whole text.
    fn go_to(&mut self, address: usize) {
        let offset = address.checked_sub(self.text.as_ptr().addr());
        if let Some(offset) = offset.filter(|&offset| offset < self.text.len()) {
            self.line = 1 + self
                .line_ends
                .partition_point(|&end| (end as usize) < offset);
        }
    }

    fn past_limit(&mut self, limit: &str) {
        self.gap(GapKind::Limit, limit.into());
    }

    /// Whether the walk can afford `cost`.
    fn spend(&mut self, cost: usize) -> bool {
        let Some(left) = self.work else {
            return false;
        };
        self.work = left.checked_sub(cost);
        if self.work.is_none() {
            let (kind, word, line) = (GapKind::Limit, limits::SIZE.into(), self.line);
            self.found.gaps.push(Gap { kind, word, line });
        }
        self.work.is_some()
    }

    /// Runs `inner` one level down, if there is room for that.
    fn deeper<T: Default>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= limits::DEPTH {
            self.past_limit(limits::NESTING);
            return T::default();
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Runs `inner` in a process of its own, whose changes are lost except for those on disk.
    fn subshell<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = Box::new(self.state.clone());
        let jumps = std::mem::take(&mut self.jumps);
        let traps = self.traps.len();
        let ended = self.ended;
        let result = inner(self);
        self.ended = ended;
        self.run_traps(traps);
        self.jumps = jumps;
        self.state.return_to(*outer);
        result
    }

    /// Reads the traps from the `first` on. They fire last, when their variables have been set.
    fn run_traps(&mut self, first: usize) {
        for action in self.traps.split_off(first) {
            self.deeper(|walk| walk.subshell(|walk| walk.script(&action)));
        }
    }

    fn home(&self) -> Option<PathBuf> {
        let local = !self.state.place.is_remote();
        self.context.home.clone().filter(|_| local)
    }

    fn next_index(&self) -> usize {
        self.found.invocations.len()
    }
}
