//! What the agent and the person read about broken rules. Each text is empty if there are none.

use std::collections::BTreeMap;

use hook_guard::{Breach, Verdict};
use hook_project::{excerpt, paths};

use crate::name_list::some_of;

pub(super) fn after_the_call(denied: &[&Breach]) -> String {
    let opening = "That call added lines that the team's rules deny. The change is saved, so take \
        them out before you finish:";
    list(opening, denied.iter().copied())
}

pub(super) fn at_the_stop(denied: &[&Breach]) -> String {
    let opening = "You added lines in this turn that the team's rules deny. Take them out. If the \
        person asked for them, or they are not yours to change, say so and stop:";
    list(opening, denied.iter().copied())
}

pub(super) fn let_go(denied: &[&Breach]) -> String {
    let opening = "The agent was let go, though it left lines that the team's rules deny:";
    list(opening, denied.iter().copied())
}

/// The breaches that do not hold the stop.
pub(super) fn to_the_agent(others: &[&Breach]) -> String {
    let noted = others
        .iter()
        .filter(|breach| breach.verdict == Verdict::Note);
    let protected = "Your command made changes that the team's rules deny or ask about. Nothing \
        was reverted, and the person has been told. That is fine if a generator that owns these \
        files made them. Otherwise take the changes back:";
    let parts = [
        list(protected, serious(others)),
        list(
            "The team's rules have a note on what you changed:",
            noted.copied(),
        ),
    ];
    parts.join("\n").trim().to_owned()
}

pub(super) fn to_the_person(others: &[&Breach]) -> String {
    let opening = "A command of the agent's made changes that your rules deny or ask about. \
        Nothing was reverted. `hookctl changes` shows them, and `hookctl undo` takes them back:";
    list(opening, serious(others))
}

fn serious<'a>(breaches: &[&'a Breach]) -> impl Iterator<Item = &'a Breach> {
    let breaches = breaches.iter().copied();
    breaches.filter(|breach| matches!(breach.verdict, Verdict::Ask | Verdict::Deny))
}

/// A line for each rule, with the places and then the reason.
fn list<'a>(opening: &str, breaches: impl Iterator<Item = &'a Breach>) -> String {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for breach in breaches {
        let line = breach
            .line
            .map(|line| format!(":{line}"))
            .unwrap_or_default();
        let place = paths::with_slashes(&breach.path) + &line;
        places
            .entry((&breach.rule, &breach.reason))
            .or_default()
            .push(place);
    }
    let lines = places.iter().map(|((rule, reason), places)| {
        format!(
            "\n[{rule}] {}: {}",
            some_of(places),
            excerpt::start(reason, 1000)
        )
    });
    match String::from_iter(lines) {
        lines if lines.is_empty() => lines,
        lines => format!("{opening}{lines}"),
    }
}
