//! What the agent and the person are told about red checks.

use hook_core::TEXT_LIMIT;
use hook_project::excerpt;

use super::gate::CheckResult;
use super::history::Outcome;
use super::tally::MOST_BLOCKS;

/// Leaves room for what the host and other policies put around it.
const ROOM: usize = TEXT_LIMIT - 500;
/// Beyond these, a check is only named.
const MOST_IN_FULL: usize = 8;

pub(super) fn for_stop(reds: &[CheckResult]) -> String {
    let opening = if reds.iter().all(|red| red.was_red_before) {
        "Look at this before you finish. If your work did not cause it, say so and stop again."
    } else {
        "You cannot finish while a check is red. Fix the cause, without weakening the check."
    };
    in_full(opening, reds)
}

pub(super) fn for_command(command: &str, reds: &[CheckResult]) -> String {
    let command = excerpt::start(command, 100);
    let opening = format!(
        "`{command}` has to wait until the checks pass, so no part of this command was run. \
         Fix the cause, then run it again."
    );
    in_full(&opening, reds)
}

pub(super) fn given_up(reds: &[CheckResult]) -> String {
    format!(
        "Still red after {MOST_BLOCKS} blocks, so the agent was let go: {}.",
        in_short(reds)
    )
}

pub(super) fn excused(reds: &[CheckResult]) -> String {
    format!(
        "Still red, as it was before this work began: {}.",
        in_short(reds)
    )
}

/// The faults that may lie in the set-up, which is the person's to mend. Empty if there are none.
pub(super) fn faults(reds: &[CheckResult]) -> String {
    let fault = |red: &CheckResult| {
        let advice = match red.verdict.outcome {
            _ if red.is_remembered => return None,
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

fn in_short(reds: &[CheckResult]) -> String {
    let headlines: Vec<_> = reds.iter().map(headline).collect();
    excerpt::start(&headlines.join("; "), 1000).into_owned()
}

fn in_full(opening: &str, reds: &[CheckResult]) -> String {
    let (shown, others) = reds.split_at(reds.len().min(MOST_IN_FULL));
    let closing = match others {
        [] => String::new(),
        _ => format!("\n\nAlso red: {}.", in_short(others)),
    };
    let headings: Vec<_> = shown.iter().map(heading).collect();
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

fn heading(red: &CheckResult) -> String {
    let mut text = format!("\n\nThe check {}.", headline(red));
    if red.was_red_before {
        text += " It was already red before this work began.";
    }
    if red.is_remembered {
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
    let what = match red.verdict.outcome {
        Outcome::Passed => "passed".to_owned(),
        Outcome::Failed(code) => format!("failed with exit code {code}"),
        Outcome::TimedOut => format!("timed out after {} s", red.check.timeout().as_secs()),
        Outcome::CannotStart => "could not run, because a program or folder was not found".into(),
        Outcome::Unfinished => "timed out, because the hook's own time was used up".to_owned(),
    };
    format!("`{}` {what}", excerpt::start(red.check.name(), 80))
}
