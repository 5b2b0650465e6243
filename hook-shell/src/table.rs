//! Names with their values, as every branch, subshell and invocation needs a copy of.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::limits;

const SHARDS: usize = 32;

type Shard<T> = Option<Arc<BTreeMap<Arc<str>, Entry<T>>>>;

#[derive(Debug, Clone)]
pub(crate) struct Entry<T> {
    pub(crate) value: T,
    /// False if only some ways here set it.
    pub(crate) certain: bool,
}

/// Copies share their entries. A write copies only the shard that it touches, and a join looks only
/// at the shards that differ, so a script with many variables does not take quadratic time.
///
/// The methods that change it return the work that they took.
#[derive(Debug, Clone)]
pub(crate) struct Table<T>(Option<Arc<[Shard<T>; SHARDS]>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(None)
    }
}

fn shard_of(name: &str) -> usize {
    let mix = |hash: usize, byte: u8| hash.wrapping_mul(37).wrapping_add(byte.into());
    name.bytes().fold(0, mix) % SHARDS
}

fn same<T>(one: &Option<Arc<T>>, two: &Option<Arc<T>>) -> bool {
    one.as_ref().map(Arc::as_ptr) == two.as_ref().map(Arc::as_ptr)
}

impl<T: Clone> Table<T> {
    pub(crate) fn get(&self, name: &str) -> Option<&Entry<T>> {
        self.0.as_ref()?[shard_of(name)].as_ref()?.get(name)
    }

    /// In no particular order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Entry<T>)> {
        self.changed_in(&Self(None))
    }

    /// The entries that `other` may lack, or hold with another value.
    pub(crate) fn changed_in<'a>(
        &'a self,
        other: &Self,
    ) -> impl Iterator<Item = (&'a str, &'a Entry<T>)> + use<'a, T> {
        let other = other.0.clone();
        let shards = self.0.iter().flat_map(|shards| shards.iter().enumerate());
        let differing = shards.filter(move |(at, shard)| {
            other.as_ref().is_none_or(|other| !same(shard, &other[*at]))
        });
        let entries = differing.flat_map(|(_, shard)| shard.iter().flat_map(|map| map.iter()));
        entries.map(|(name, entry)| (&**name, entry))
    }

    pub(crate) fn set(&mut self, name: &str, value: T) -> usize {
        let certain = true;
        self.put(name, Some(Entry { value, certain }))
    }

    /// Sets or removes an entry.
    pub(crate) fn put(&mut self, name: &str, entry: Option<Entry<T>>) -> usize {
        let shards = Arc::make_mut(self.0.get_or_insert_default());
        let map = Arc::make_mut(shards[shard_of(name)].get_or_insert_default());
        match entry {
            Some(entry) => map.insert(name.into(), entry),
            None => map.remove(name),
        };
        (SHARDS + map.len()) * limits::ENTRY_COST
    }

    /// Widens this to what holds here or in `other`, with `either` for the names that both have.
    pub(crate) fn join(&mut self, other: &Self, either: impl Fn(&str, &T, &T) -> T) -> usize {
        if same(&self.0, &other.0) {
            return 0;
        }
        let mut entries = SHARDS;
        let shards = Arc::make_mut(self.0.get_or_insert_default());
        for (at, shard) in shards.iter_mut().enumerate() {
            let theirs = other.0.as_ref().map_or(&None, |shards| &shards[at]);
            if same(shard, theirs) {
                continue;
            }
            let map = Arc::make_mut(shard.get_or_insert_default());
            for (name, entry) in map.iter_mut() {
                let theirs = theirs.as_ref().and_then(|theirs| theirs.get(name));
                entry.certain &= theirs.is_some_and(|theirs| theirs.certain);
                if let Some(theirs) = theirs {
                    entry.value = either(name, &entry.value, &theirs.value);
                }
            }
            for (name, entry) in theirs.iter().flat_map(|theirs| theirs.iter()) {
                let (value, certain) = (entry.value.clone(), false);
                map.entry(Arc::clone(name))
                    .or_insert(Entry { value, certain });
            }
            entries += map.len() * 2;
        }
        entries * limits::ENTRY_COST
    }
}
