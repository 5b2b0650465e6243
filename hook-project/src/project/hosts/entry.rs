//! Finding the one wrong value for which a host drops a whole file of hooks.

use hook_core::Host;
use hook_core::event::EventKind;
use serde_json::Value;

use crate::settings::{Refusal, Shape};

/// A place in a settings file, which may hold nothing.
pub(super) struct Entry<'a> {
    pointer: String,
    pub(super) value: Option<&'a Value>,
}

impl<'a> Entry<'a> {
    pub(super) fn top(content: &'a Value) -> Self {
        Self {
            pointer: String::new(),
            value: Some(content),
        }
    }

    fn below(&self, step: impl std::fmt::Display, value: Option<&'a Value>) -> Self {
        let pointer = format!("{}/{step}", self.pointer);
        Self { pointer, value }
    }

    pub(super) fn key(&self, key: &str) -> Self {
        self.below(key, self.value.and_then(|it| it.get(key)))
    }

    /// The items of a list. Any other value has none.
    pub(super) fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.value.map_or(&[][..], super::items).iter().enumerate();
        items.map(|(at, item)| self.below(at, Some(item)))
    }

    /// The members of an object, with their keys.
    pub(super) fn members(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = self.value.and_then(Value::as_object).into_iter().flatten();
        members.map(|(key, value)| (key.as_str(), self.below(key, Some(value))))
    }

    /// The lists of hooks for the events that the host knows. It does not look at the others.
    pub(super) fn events(&self, host: Host) -> Vec<(EventKind, Self)> {
        let hooks = self.key("hooks");
        let known = |(name, list)| Some((host.event(name)?, list));
        hooks.members().filter_map(known).collect()
    }

    pub(super) fn text(&self) -> Option<&'a str> {
        self.value?.as_str()
    }

    /// For a host that takes `null` as a key that is left out.
    pub(super) fn unless_null(mut self) -> Self {
        self.value = self.value.filter(|it| !it.is_null());
        self
    }

    pub(super) fn must_be(&self, shape: Shape) -> Result<(), Refusal> {
        match self.value {
            Some(value) if shape.fits(value) => Ok(()),
            value => Err(Refusal {
                pointer: self.pointer.clone(),
                shape,
                is_missing: value.is_none(),
            }),
        }
    }

    pub(super) fn may_be(&self, shape: Shape) -> Result<(), Refusal> {
        self.value.map_or(Ok(()), |_| self.must_be(shape))
    }
}
