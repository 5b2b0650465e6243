//! A registration that an earlier `init` wrote. It works, but the hooks miss what commands do.

use hook_core::event::EventKind;

use crate::diagnosis::Diagnosis;
use crate::init::registration::{FILE_TOOLS_ONLY, stock_program};
use crate::scopes::Scopes;

pub fn check(scopes: &Scopes) -> Option<Diagnosis> {
    let stock_at = |event| {
        let all = scopes.loaded().filter(move |hook| hook.event == event);
        all.filter(|hook| stock_program(&hook.handler).is_some())
    };
    let hook = stock_at(EventKind::PostToolUse).find(|hook| {
        let sees_failures =
            stock_at(EventKind::PostToolUseFailure).any(|it| it.place.file == hook.place.file);
        hook.matcher == FILE_TOOLS_ONLY || !sees_failures
    })?;
    let problem = "hook-posttooluse does not run after every shell command";
    Some(
        Diagnosis::warning("old-registration", hook.place.clone(), problem)
            .effect("What a command writes or destroys is noticed only when the agent stops.")
            .fix("Run `hookctl init` again, with the flags that you first gave it."),
    )
}
