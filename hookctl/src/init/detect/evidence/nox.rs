//! The commands of nox's sessions, as far as a noxfile spells them out. Like tox, nox builds
//! environments, so only its tools are proposed.

use regex_lite::Regex;

use super::ci::is_elsewhere;
use super::{Origin, Sighting};
use crate::init::detect::tree::{Tree, join, quoted};

const FILE: &str = "noxfile.py";

pub(super) fn commands(tree: &Tree, dir: &str) -> Vec<Sighting> {
    let text = tree.text(dir, FILE);
    if text.is_empty() {
        return Vec::new();
    }
    let call = Regex::new(r"\bsession\.run\(([^()]*)\)").expect("a valid regex");
    let mut found = Vec::new();
    for function in text.split("\ndef ").skip(1) {
        let name = function.split('(').next().unwrap_or_default();
        if is_elsewhere(name) || function.contains(".chdir(") || function.contains(".cd(") {
            continue;
        }
        for call in call.captures_iter(function) {
            let origin = Origin::Environment(name.to_owned());
            let line = words(&call[1], function);
            found.push(Sighting::new(origin, &join(dir, FILE), dir, line));
        }
    }
    found
}

/// Python's arguments as shell words. One that is not known becomes a variable.
fn words(arguments: &str, function: &str) -> String {
    let word = |argument: &str| {
        let unquoted = |quote| argument.strip_prefix(quote)?.strip_suffix(quote);
        if let Some(text) = unquoted('"').or_else(|| unquoted('\'')) {
            return quoted(text);
        }
        // As in `args = session.posargs or ["src"]`.
        let default = argument.strip_prefix('*').and_then(|name| {
            let (_, rest) = function.split_once(&format!(" {name} = session.posargs or ["))?;
            Some(words(rest.split_once(']')?.0, ""))
        });
        match default {
            Some(default) => default,
            None if argument.ends_with("posargs") => String::new(),
            None => "$FIELD".into(),
        }
    };
    let is_keyword = |argument: &str| {
        let name = argument.split_once('=').map_or("-", |it| it.0);
        name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let arguments = arguments.split(',').map(str::trim);
    let arguments = arguments.take_while(|it| !is_keyword(it));
    Vec::from_iter(arguments.filter(|it| !it.is_empty()).map(word)).join(" ")
}
