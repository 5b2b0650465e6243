//! What a shell remembers from one command to the next.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use crate::syntax::{Node, OWN};
use crate::table::Table;
use crate::word::Globbing;
use crate::{Context, Dialect, Origin, Place, Word, limits};

/// Cheap to copy, because every branch and subshell takes a copy.
#[derive(Clone)]
pub(super) struct State {
    pub(super) place: Place,
    /// Where else the shell may be, after a `cd` that may have failed or been skipped.
    pub(super) other_places: Vec<Place>,
    /// What `cd -` goes back to.
    pub(super) previous: Option<Place>,
    /// What `popd` goes back to.
    pub(super) pushed: Option<Rc<Vec<Place>>>,
    pub(super) variables: Table<Rc<[Word]>>,
    pub(super) functions: Table<Rc<Node>>,
    pub(super) aliases: Table<Rc<Word>>,
    pub(super) exported: Table<Arc<Word>>,
    /// `$0`, `$1` and so on, if they are known.
    pub(super) positional: Option<Rc<[Word]>>,
    /// The branch switched to, and the root of its repository if that is known.
    pub(super) branch: Option<Rc<(Word, Option<PathBuf>)>>,
    /// Never [`Dialect::Zsh`], which is Bash with `is_zsh`.
    pub(super) dialect: Dialect,
    pub(super) is_zsh: bool,
    /// Whether an unquoted `$name` falls apart at its blanks.
    pub(super) splits_parameters: bool,
    pub(super) globbing: Globbing,
    /// Whether zsh's `^` and `~` leave names out of a glob.
    pub(super) has_extended_globs: bool,
    /// Whether the variables of the [`Context`] reach this shell.
    pub(super) inherits: bool,
    /// `set -e`
    pub(super) exits_on_error: bool,
    /// `set -a`
    pub(super) exports_all: bool,
    /// Whether no run gets here, as after `exit`. Such code is listed, but changes nothing.
    pub(super) unreachable: bool,
}

impl State {
    pub(super) fn new(context: &Context) -> Self {
        let mut state = Self {
            place: Place::new(&context.dir),
            other_places: Vec::new(),
            previous: None,
            pushed: None,
            variables: Table::default(),
            functions: Table::default(),
            aliases: Table::default(),
            exported: Table::default(),
            positional: None,
            branch: None,
            dialect: Dialect::Bash,
            is_zsh: false,
            splits_parameters: true,
            has_extended_globs: false,
            globbing: Globbing::default(),
            inherits: true,
            exits_on_error: false,
            exports_all: false,
            unreachable: false,
        };
        state.set_dialect(context.dialect);
        if let Some(caller) = &context.caller {
            state.place.adopt_links(&caller.place);
            for (name, value) in caller.assignments() {
                state.exported.set(name, value.without_producers().into());
            }
            let in_repository = |branch: &Word| {
                let root = super::effects::repository(&caller.place);
                Rc::new((branch.without_producers(), root))
            };
            state.branch = caller.branch.as_ref().map(in_repository);
        }
        if let Some(words @ [file, ..]) = context.arguments.as_deref() {
            state.positional = Some(words.into());
            state.variables.set("BASH_SOURCE", [file.clone()].into());
            let path = state.place.lexical(file);
            if let Some(folder) = path.as_deref().and_then(std::path::Path::parent) {
                let name = format!("{OWN}PSSCRIPTROOT");
                state.variables.set(&name, [Word::from_path(folder)].into());
            }
        }
        state
    }

    /// Takes the habits that a new shell of this kind has.
    pub(super) fn set_dialect(&mut self, dialect: Dialect) {
        self.is_zsh = dialect == Dialect::Zsh;
        self.dialect = if self.is_zsh { Dialect::Bash } else { dialect };
        self.splits_parameters = !self.is_zsh;
        self.has_extended_globs = false;
        self.globbing = Globbing {
            is_deep: self.is_zsh,
            ..Globbing::default()
        };
        self.place.set_backslashes(self.dialect != Dialect::Bash);
    }

    /// The failure of a command that cannot fail.
    pub(super) fn never(&self) -> super::Failure {
        let mut never = Box::new(self.clone());
        never.unreachable = true;
        Some(never)
    }

    /// Goes on from `outer`, keeping only what was changed on disk.
    pub(super) fn return_to(&mut self, mut outer: State) {
        outer.place.adopt_links(&self.place);
        if self.place.is_remote() == outer.place.is_remote() {
            outer.branch = self.branch.take();
        }
        *self = outer;
    }

    /// Widens this to what holds whether the shell got here this way or by `other`.
    /// Returns the work that it took.
    pub(super) fn join(&mut self, other: State) -> usize {
        if other.unreachable {
            return 0;
        }
        if self.unreachable {
            *self = other;
            return 0;
        }
        self.place.adopt_links(&other.place);
        for place in [other.place].into_iter().chain(other.other_places) {
            self.may_be_in(place);
        }
        if self.previous != other.previous {
            self.previous = None;
        }
        if self.pushed.as_ref().map(Rc::as_ptr) != other.pushed.as_ref().map(Rc::as_ptr) {
            self.pushed = self.pushed.take().or(other.pushed);
        }
        if self.positional.as_ref().map(Rc::as_ptr) != other.positional.as_ref().map(Rc::as_ptr) {
            self.positional = None;
        }
        self.branch = match (self.branch.take(), other.branch) {
            (Some(one), Some(two)) if one != two => {
                Some(Rc::new((Word::variable("$branch"), None)))
            }
            (one, two) => one.or(two),
        };
        self.exits_on_error &= other.exits_on_error;
        self.variables.join(&other.variables, either_value)
            + self
                .functions
                .join(&other.functions, |_, one, _| Rc::clone(one))
            + self
                .aliases
                .join(&other.aliases, |_, one, _| Rc::clone(one))
            + self.exported.join(&other.exported, |name, one, two| {
                match Arc::ptr_eq(one, two) || one.text() == two.text() {
                    true => Arc::clone(one),
                    false => Arc::new(Word::variable(&format!("${name}"))),
                }
            })
    }

    fn may_be_in(&mut self, mut place: Place) {
        if !self.is_among_places(&place) && self.other_places.len() + 1 >= limits::PLACES {
            self.other_places.pop();
            place = place.at(None);
        }
        if !self.is_among_places(&place) {
            self.other_places.push(place);
        }
    }

    fn is_among_places(&self, place: &Place) -> bool {
        let mut places = self.other_places.iter().chain([&self.place]);
        places.any(|known| known.pwd() == place.pwd())
    }
}

fn either_value(name: &str, one: &Rc<[Word]>, two: &Rc<[Word]>) -> Rc<[Word]> {
    let (texts, others) = (one.iter().map(Word::text), two.iter().map(Word::text));
    if Rc::ptr_eq(one, two) || texts.eq(others) {
        return Rc::clone(one);
    }
    let origin = match (&**one, &**two) {
        ([one], [two]) if one.is_number() && two.is_number() => Origin::Number,
        _ => Origin::Variable,
    };
    Rc::new([Word::unknown(&format!("${name}"), origin, 0..0)])
}
