//! What a file's own functions are called with, so that `clean("notes")` reaches `rmtree(folder)`.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::Paths;
use super::tokens::Token::{self, Mark, Name};
use super::tokens::expression;

/// How an argument finds its parameter.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Slot<'a> {
    Position(usize),
    Keyword(&'a str),
}

/// The shell words that each function is given, anywhere in the file.
#[derive(Default)]
pub(super) struct Given<'a>(BTreeMap<(&'a str, Slot<'a>), BTreeSet<String>>);

impl<'a> Given<'a> {
    pub(super) fn note(&mut self, function: &'a str, arguments: &[Token<'a>], paths: &Paths<'a>) {
        const MOST_VALUES: usize = 16;
        for (at, argument) in items(arguments).enumerate() {
            let slot = match argument {
                [Name(keyword), Mark('='), ..] => Slot::Keyword(keyword),
                _ => Slot::Position(at),
            };
            // Lists from several calls would run together.
            if let Some(word) = paths.of(argument).filter(|word| !word.starts_with('{')) {
                let words = self.0.entry((function, slot)).or_default();
                words.extend((words.len() < MOST_VALUES).then_some(word));
            }
        }
    }

    /// All that a parameter is known to hold, as one shell word.
    pub(super) fn to(&self, function: &'a str, at: usize, parameter: &'a str) -> Option<String> {
        let slots = [Slot::Position(at), Slot::Keyword(parameter)].into_iter();
        let words = slots.filter_map(|slot| self.0.get(&(function, slot)));
        let words: Vec<_> = words.flatten().map(String::as_str).collect();
        match words[..] {
            [] => None,
            [only] => Some(only.to_owned()),
            _ => Some(format!("{{{}}}", words.join(","))),
        }
    }
}

/// The name and the parameters of the function whose definition starts here.
pub(super) fn defined<'a>(tokens: &[Token<'a>]) -> Option<(&'a str, Vec<&'a str>)> {
    let (name, list) = match tokens {
        [Name("def" | "function"), Name(name), Mark('('), rest @ ..] => {
            (name, expression(rest, ""))
        }
        [Name(name), Mark('='), Mark('('), rest @ ..]
        | [Name(name), Mark('='), Name("async"), Mark('('), rest @ ..] => {
            let list = expression(rest, "");
            let is_arrow = rest[list.len()..].starts_with(&[Mark(')'), Mark('='), Mark('>')]);
            is_arrow.then_some((name, list))?
        }
        [Name(name), Mark('='), Name(_), Mark('='), Mark('>'), ..] => (name, &tokens[2..3]),
        _ => return None,
    };
    let names = items(list).map(|item| match item {
        [Name(name), ..] | [Mark('*'), Name(name), ..] | [Mark('.'), _, _, Name(name), ..] => *name,
        _ => "",
    });
    let names = names.filter(|name| !matches!(*name, "self" | "cls"));
    Some((name, names.collect()))
}

/// The items of a list with commas, each without the line breaks before it.
pub(super) fn items<'a, 't>(mut list: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    std::iter::from_fn(move || {
        list = &list[list.iter().position(|token| *token != Mark('\n'))?..];
        let item = expression(list, ",");
        list = list.get(item.len() + 1..).unwrap_or_default();
        Some(item)
    })
}
