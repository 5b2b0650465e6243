//! The hooks of Codex, Gemini CLI and Copilot CLI, and the traps of each.

mod fire;
mod traps;

use hook_project::installs::Launch;
pub use traps::inspect;

use super::fire::Runner;
use crate::diagnosis::Diagnosis;
use crate::init::other_hosts::how_to_enable;
use crate::report::count;
use crate::scopes::OtherHook;

#[derive(Default)]
pub struct Examined {
    pub findings: Vec<Diagnosis>,
    pub hooks: usize,
    pub fired: usize,
    pub unfired: usize,
}

/// With `fires_all`, other people's hooks are fired too.
pub fn examine(runner: &Runner, fires_all: bool) -> Examined {
    let hooks = &runner.scopes.other_hooks;
    let mut examined = Examined {
        findings: [skipped(hooks), doubled(hooks)].concat(),
        ..Examined::default()
    };
    for hook in hooks {
        let mut findings = inspect(hook, runner.scopes);
        let is_sound = !findings.iter().any(Diagnosis::is_fault);
        // One in Claude Code's settings has been counted already.
        let counts = usize::from(!hook.is_claudes());
        examined.hooks += counts;
        match fire::fire(runner, hook, fires_all && is_sound) {
            Some(shown) => {
                // What a reply shows is surer than what a script's text suggests.
                findings.retain(|read| shown.iter().all(|it| it.kind != read.kind));
                findings.extend(shown);
                examined.fired += counts;
            }
            None if is_sound && !fires_all => examined.unfired += counts,
            None => {}
        }
        // Such a hook was written for Claude Code, and may never have been meant for this host.
        let weigh = |it: Diagnosis| {
            if hook.is_claudes() {
                it.fault_if(false)
            } else {
                it
            }
        };
        examined.findings.extend(findings.into_iter().map(weigh));
    }
    examined
}

/// One finding for all the hooks of a file that a host skips for one reason.
fn skipped(hooks: &[OtherHook]) -> Vec<Diagnosis> {
    let mut off: Vec<_> = hooks.iter().filter(|hook| hook.skipped.is_some()).collect();
    off.sort_by_key(|hook| (&hook.file, hook.off(), hook.place.line));
    let groups =
        off.chunk_by(|one, other| (&one.file, one.skipped) == (&other.file, other.skipped));
    let finding = |group: &[&OtherHook]| {
        let (first, hooks) = (group[0], count(group.len(), "hook"));
        let (host, kind) = (first.host, first.off()?);
        let cause = match kind {
            "unreviewed" => "new or changed hooks wait for your review",
            "untrusted-folder" => "you have not trusted this folder",
            _ => "a setting switches hooks off",
        };
        let problem = format!("{host} skips {hooks} of this file: {cause}");
        let finding = Diagnosis::fault(kind, first.place.clone(), problem)
            // A machine without the host, as in CI, has nothing to trust or to review.
            .fault_if(first.is_in_use && !first.is_claudes())
            .effect("The session goes on as if there were no hook.");
        Some(finding.fix(how_to_enable(host, first.skipped?)))
    };
    groups.filter_map(finding).collect()
}

/// Only Gemini CLI runs a handler once however often it is registered.
fn doubled(hooks: &[OtherHook]) -> Vec<Diagnosis> {
    let is_twin = |one: &OtherHook, other: &OtherHook| {
        let stock = Launch::stock(&one.handler);
        (one.host, one.event) == (other.host, other.event)
            && one.host != hook_core::Host::Gemini
            && one.event.is_some()
            && !(one.is_claudes() && other.is_claudes())
            && match stock {
                Some(_) => stock == Launch::stock(&other.handler),
                None => (one.command(), &one.matcher) == (other.command(), &other.matcher),
            }
    };
    let finding = |(at, hook): (usize, &OtherHook)| {
        let twin = hooks[..at].iter().find(|earlier| is_twin(earlier, hook))?;
        let problem = format!("{} registers the same hook", twin.file.display());
        let finding = Diagnosis::warning("runs-twice", hook.place.clone(), problem);
        Some(
            finding
                .effect(format!("{} runs it twice.", hook.host))
                .fix("Remove one of the two."),
        )
    };
    hooks.iter().enumerate().filter_map(finding).collect()
}
