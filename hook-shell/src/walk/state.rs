//! What a shell remembers from one command to the next.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use crate::syntax::Node;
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
    pub(super) pushed: Option<Rc<Pushed>>,
    pub(super) variables: Table<Rc<[Word]>>,
    pub(super) functions: Table<Arc<Node>>,
    pub(super) aliases: Table<Word>,
    pub(super) exported: Arc<Vec<(Arc<str>, Word)>>,
    /// `$0`, `$1` and so on, if they are known.
    pub(super) positional: Option<Rc<[Word]>>,
    /// The branch switched to, and the root of its repository if that is known.
    pub(super) branch: Option<Rc<(Word, Option<PathBuf>)>>,
    pub(super) dialect: Dialect,
    /// Whether the variables of the [`Context`] reach this shell.
    pub(super) inherits: bool,
    /// `set -e`
    pub(super) exits_on_error: bool,
    /// `set -a`
    pub(super) exports_all: bool,
    /// Whether no run gets here, as after `exit`. Such code is listed, but changes nothing.
    pub(super) unreachable: bool,
}

pub(super) type Pushed = Vec<Place>;

impl State {
    pub(super) fn new(context: &Context) -> Self {
        let mut place = Place::new(&context.dir);
        place.set_backslashes(context.dialect != Dialect::Bash);
        Self {
            place,
            other_places: Vec::new(),
            previous: None,
            pushed: None,
            variables: Table::default(),
            functions: Table::default(),
            aliases: Table::default(),
            exported: Arc::default(),
            positional: None,
            branch: None,
            dialect: context.dialect,
            inherits: true,
            exits_on_error: false,
            exports_all: false,
            unreachable: false,
        }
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

    pub(super) fn export(&mut self, name: &str, value: Word) {
        let exported = Arc::make_mut(&mut self.exported);
        match exported.iter_mut().find(|(key, _)| **key == *name) {
            Some((_, old)) => *old = value,
            None => exported.push((name.into(), value)),
        }
    }

    pub(super) fn is_exported(&self, name: &str) -> bool {
        self.exported.iter().any(|(key, _)| **key == *name)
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
        let mut entries = self.variables.join(&other.variables, either_value)
            + self
                .functions
                .join(&other.functions, |_, one, _| Arc::clone(one))
            + self.aliases.join(&other.aliases, |_, one, _| one.clone());
        if !Arc::ptr_eq(&self.exported, &other.exported) {
            entries += self.exported.len() * other.exported.len() / 16;
            for (name, value) in other.exported.iter() {
                match self.exported.iter().find(|(key, _)| key == name) {
                    Some((_, own)) if own.text() == value.text() => {}
                    Some(_) => self.export(name, Word::variable(&format!("${name}"))),
                    None => self.export(name, value.clone()),
                }
            }
        }
        entries * limits::ENTRY_COST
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

#[derive(Clone)]
pub(super) struct Entry<T> {
    pub(super) value: T,
    /// False if only some ways here set it.
    pub(super) certain: bool,
}

/// Names with their values, shared between copies until one of them writes.
#[derive(Clone)]
pub(super) struct Table<T>(Option<Rc<BTreeMap<Rc<str>, Entry<T>>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Table<T> {
    pub(super) fn get(&self, name: &str) -> Option<&Entry<T>> {
        self.0.as_ref()?.get(name)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Entry<T>)> {
        let entries = self.0.iter().flat_map(|map| map.iter());
        entries.map(|(name, entry)| (&**name, entry))
    }

    /// Returns the work that it took.
    pub(super) fn set(&mut self, name: &str, value: T) -> usize {
        let certain = true;
        self.put(name, Some(Entry { value, certain }))
    }

    /// Sets or removes an entry, and returns the work that it took.
    pub(super) fn put(&mut self, name: &str, entry: Option<Entry<T>>) -> usize {
        let map = self.0.get_or_insert_default();
        let copied = if Rc::strong_count(map) > 1 {
            map.len()
        } else {
            0
        };
        match entry {
            Some(entry) => Rc::make_mut(map).insert(name.into(), entry),
            None => Rc::make_mut(map).remove(name),
        };
        copied * limits::ENTRY_COST
    }

    /// Returns how many entries it looked at.
    fn join(&mut self, other: &Self, either: impl Fn(&str, &T, &T) -> T) -> usize {
        if self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr) {
            return 0;
        }
        let map = Rc::make_mut(self.0.get_or_insert_default());
        for (name, entry) in map.iter_mut() {
            let theirs = other.get(name);
            entry.certain &= theirs.is_some_and(|theirs| theirs.certain);
            if let Some(theirs) = theirs {
                entry.value = either(name, &entry.value, &theirs.value);
            }
        }
        for (name, entry) in other.iter() {
            if !map.contains_key(name) {
                let (value, certain) = (entry.value.clone(), false);
                map.insert(name.into(), Entry { value, certain });
            }
        }
        map.len() * 4
    }
}
