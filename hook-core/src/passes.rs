//! In a host that cannot ask, the person answers an ask afterwards, with `hookctl allow`.
//!
//! This crate keeps no state, so the runner has `hookctl` note the ask and say whether the person
//! has let that call through. It starts that program only for such an ask.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Answer, Decision, Event, Policy};

/// A hook that only responds, as in a test, starts nothing and leaves no record.
static IS_RUN_BY_A_HOST: AtomicBool = AtomicBool::new(false);

pub(crate) fn enable() {
    IS_RUN_BY_A_HOST.store(true, Ordering::Relaxed);
}

/// A policy's answer, without its ask if the person has let the call through.
pub(crate) fn honour<E: Event>(
    policy: &dyn Policy<E>,
    event: &E,
    mut answer: Answer<E>,
) -> Answer<E> {
    if answer.decision() == Some(Decision::Ask)
        && !event.common().host.can_ask()
        && !policy.honours_passes()
        && IS_RUN_BY_A_HOST.load(Ordering::Relaxed)
        && has_pass(policy.name(), event).unwrap_or_default()
    {
        (answer.parts.decision, answer.parts.decided_by) = (None, None);
        answer.parts.reason.clear();
    }
    answer
}

fn has_pass(policy: &str, event: &impl Event) -> std::io::Result<bool> {
    let mut hookctl = Command::new("hookctl")
        .args(["asked", "--", policy])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    if let Some(mut stdin) = hookctl.stdin.take() {
        // If it does not read this, it gives no pass either.
        let _ = stdin.write_all(event.to_json().to_string().as_bytes());
    }
    Ok(hookctl.wait_with_output()?.stdout.trim_ascii() == b"allowed")
}
