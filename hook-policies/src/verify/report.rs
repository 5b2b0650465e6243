//! What the agent and the person are told about red checks and weakened ones.

use hook_core::TEXT_LIMIT;
use hook_guard::weakening::Notice;
use hook_project::excerpt;

use super::tally::Ruling;
use crate::checks::{CheckResult, Outcome};
use crate::sent_back::MOST_BLOCKS;

/// Leaves room for what the host and other policies put around it.
const ROOM: usize = TEXT_LIMIT - 500;
/// Beyond these, a check is only named.
const MOST_IN_FULL: usize = 8;

/// How many notices the agent and the log get, and how many fit on the person's line.
pub(super) const MOST_NOTICES: usize = 20;
const MOST_ON_A_LINE: usize = 5;

/// `red_before` names the checks that were red when the turn began.
pub(super) fn for_stop(reds: &[&CheckResult], red_before: &[&str]) -> String {
    let opening = "A check is red. If your work caused that, fix the cause without weakening the \
        check. If it was red before, is meant to fail, or is not yours to fix, say so and stop again.";
    in_full(opening, reds, red_before)
}

pub(super) fn for_command(command: &str, reds: &[&CheckResult]) -> String {
    let command = excerpt::start(command, 100);
    let opening = format!(
        "`{command}` has to wait until the checks pass, so no part of this command was run. \
         Fix the cause, then run it again."
    );
    in_full(&opening, reds, &[])
}

pub(super) fn let_go(ruling: Ruling, reds: &[&CheckResult], red_before: &[&str]) -> String {
    let how = match ruling {
        Ruling::GiveUp => format!("Still red after {MOST_BLOCKS} blocks, so the agent was let go"),
        _ if reds
            .iter()
            .all(|red| red_before.contains(&red.check.name())) =>
        {
            "Still red, as it was before this work began, so the agent was let go".to_owned()
        }
        _ => "Still red, and the agent stopped again without a change, so it was let go".to_owned(),
    };
    format!("{how}: {}.", in_short(reds))
}

pub(super) fn weakened_for_agent(notices: &[&Notice]) -> String {
    format!(
        "A check that was red is now green, but these changes make it easier to pass:\n- {}\n\
         Restore them and fix the cause. If they are right or were asked for, say why and stop again.",
        listed(notices, MOST_NOTICES).join("\n- ")
    )
}

/// One line, which is empty if there are no notices.
pub(super) fn weakened_for_person(notices: &[&Notice]) -> String {
    match notices {
        [] => String::new(),
        _ => format!(
            "This turn may have weakened a test or a check: {}.",
            listed(notices, MOST_ON_A_LINE).join("; ")
        ),
    }
}

fn listed(notices: &[&Notice], most: usize) -> Vec<String> {
    let shown = notices.iter().take(most);
    let shown = shown.map(|notice| excerpt::start(&notice.to_string(), 400).into_owned());
    let more = notices.len().saturating_sub(most);
    shown
        .chain((more > 0).then(|| format!("and {more} more")))
        .collect()
}

/// The faults that may lie in the set-up, which is the person's to mend. Empty if there are none.
pub(super) fn faults(reds: &[&CheckResult]) -> String {
    let fault = |red: &&CheckResult| {
        let advice = match red.verdict.outcome {
            _ if red.took.is_none() => return None,
            Outcome::Passed | Outcome::Failed(_) => return None,
            Outcome::TimedOut => "Raise its `timeout` in hooks.toml if it needs longer.",
            Outcome::CannotStart => "Install what it needs, or mend it in hooks.toml.",
            Outcome::Unfinished => "Raise the hook's `timeout` in settings.json.",
        };
        Some(format!("The check {}. {advice}", headline(red)))
    };
    let faults: Vec<_> = reds.iter().filter_map(fault).take(MOST_IN_FULL).collect();
    faults.join("\n")
}

fn in_short(reds: &[&CheckResult]) -> String {
    let headlines: Vec<_> = reds.iter().map(|red| headline(red)).collect();
    excerpt::start(&headlines.join("; "), 1000).into_owned()
}

fn in_full(opening: &str, reds: &[&CheckResult], red_before: &[&str]) -> String {
    let (shown, others) = reds.split_at(reds.len().min(MOST_IN_FULL));
    let closing = match others {
        [] => String::new(),
        _ => format!("\n\nAlso red: {}.", in_short(others)),
    };
    let headings: Vec<_> = shown.iter().map(|red| heading(red, red_before)).collect();
    let framing = [opening, &closing, &headings.concat()].map(excerpt::length);
    let outputs = shown.iter().map(|red| red.verdict.output.as_str());
    let share = excerpt::fair_share(
        outputs.clone().map(excerpt::length),
        ROOM.saturating_sub(framing.iter().sum()),
    );
    let mut text = opening.to_owned();
    for (heading, output) in headings.iter().zip(outputs) {
        text += heading;
        text += &excerpt::end(output, share);
    }
    text + &closing
}

fn heading(red: &CheckResult, red_before: &[&str]) -> String {
    let mut text = format!("\n\nThe check {}.", headline(red));
    if red_before.contains(&red.check.name()) {
        text += " It was already red before this work began.";
    }
    if red.took.is_none() {
        text += " No file has changed since that run.";
    }
    text += &format!("\nCommand: {}", excerpt::start(&red.check.run, 400));
    if let Some(dir) = &red.check.dir {
        text += &format!("\nFolder: {}", excerpt::start(dir, 100));
    }
    if !red.verdict.output.is_empty() {
        text += "\nThe end of its output:\n";
    }
    text
}

fn headline(red: &CheckResult) -> String {
    format!(
        "`{}` {}",
        excerpt::start(red.check.name(), 80),
        summary(red)
    )
}

pub(super) fn summary(red: &CheckResult) -> String {
    match red.verdict.outcome {
        Outcome::Passed => "passed".to_owned(),
        Outcome::Failed(code) => format!("failed with exit code {code}"),
        Outcome::TimedOut => format!("timed out after {} s", red.check.timeout().as_secs()),
        Outcome::CannotStart => "could not run, because a program or folder was not found".into(),
        Outcome::Unfinished => "timed out, because the hook's own time was used up".to_owned(),
    }
}
