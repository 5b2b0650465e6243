//! The recipes of a Makefile or a justfile, with the line that each begins on.

use std::collections::BTreeMap;

use super::script::{OnFailure, Script, ignores_errors, stops_at_a_failure};
use crate::weakening::{file_name, lists};

pub(super) fn read(text: &str) -> BTreeMap<&str, (usize, Script)> {
    let variables = variables(text);
    let (mut recipes, mut target) = (BTreeMap::<_, (usize, Script)>::new(), None);
    let lines = text.lines().zip(1..);
    for (text, line) in lines.filter(|(it, _)| !it.trim().is_empty() && !it.starts_with('#')) {
        let (mut commands, mut own) = (Vec::new(), text);
        if !text.starts_with([' ', '\t']) {
            let Some((head, rest)) = text.split_once(':').filter(|it| !it.1.starts_with('='))
            else {
                continue;
            };
            target = head.trim_start_matches('@').split_whitespace().next();
            let rest = rest.split('#').next().unwrap_or_default();
            let needs;
            (needs, own) = rest.split_once(';').unwrap_or((rest, ""));
            commands.extend(needs.split_whitespace().map(|need| format!("make {need}")));
        }
        commands.push(expand(own.trim().trim_start_matches('@'), &variables));
        if let Some(target) = target {
            let (_, script) = recipes.entry(target).or_insert((line, Script::default()));
            script
                .lines
                .extend(commands.into_iter().filter(|it| !it.is_empty()));
        }
    }

    let words = |name| variables.get(name).into_iter().flat_map(|it| it.split(' '));
    let ignored = recipes.remove(".IGNORE").map(|(_, named)| named.lines);
    let ignores_all = ignored.as_ref().is_some_and(Vec::is_empty)
        || words("MAKEFLAGS").any(ignores_errors)
        || words("SHELL").any(|shell| lists("true echo", file_name(shell)));
    let goes_on = recipes.contains_key(".ONESHELL")
        && !words(".SHELLFLAGS")
            .chain(words("SHELL"))
            .any(stops_at_a_failure);
    for (name, (_, script)) in &mut recipes {
        if ignores_all
            || ignored
                .iter()
                .flatten()
                .any(|it| *it == format!("make {name}"))
        {
            script.on_failure = OnFailure::IsIgnored;
        } else if goes_on {
            script.on_failure = OnFailure::GoesOn;
        }
    }
    recipes
}

/// What a Makefile or a justfile assigns at its top level.
fn variables(text: &str) -> BTreeMap<&str, String> {
    let mut variables: BTreeMap<_, String> = BTreeMap::new();
    for (head, value) in text.lines().filter_map(|line| line.split_once('=')) {
        let name = head.trim_end_matches([' ', '\t', ':', '?', '+']);
        if !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
        {
            let words = variables.entry(name).or_default();
            *words = format!("{words} {}", value.trim().trim_matches('"'))
                .trim()
                .to_owned();
        }
    }
    variables
}

/// A recipe's line with its variables filled in, one level deep.
fn expand(line: &str, variables: &BTreeMap<&str, String>) -> String {
    /// A longer value is no list of options, and would only cost memory.
    const LONGEST: usize = 500;
    let (mut expanded, mut rest) = (String::new(), line);
    while let Some(at) = rest.find(['$', '{']) {
        let found = [("$(", ")"), ("${", "}"), ("{{", "}}")]
            .into_iter()
            .find_map(|(open, close)| {
                let (name, after) = rest[at..].strip_prefix(open)?.split_once(close)?;
                let value = variables
                    .get(name.trim())
                    .filter(|it| it.len() <= LONGEST)?;
                Some((value.as_str(), after))
            });
        let (value, after) = found.unwrap_or((&rest[at..=at], &rest[at + 1..]));
        expanded.extend([&rest[..at], value]);
        rest = after;
    }
    expanded + rest
}
