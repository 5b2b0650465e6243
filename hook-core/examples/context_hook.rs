//! A context hook: each session starts out knowing the open items of `TODO.md`.
//!
//! Build it, and register the program for `SessionStart`.

use std::process::ExitCode;

use hook_core::event::SessionStart;
use hook_core::{Answer, Hook, Result};

/// An error is shown to the person, and the session goes on.
fn open_items(start: &SessionStart) -> Result<Answer<SessionStart>> {
    let path = start.common.cwd.join("TODO.md");
    if !path.exists() {
        return Ok(Answer::no_opinion());
    }
    Ok(Answer::context(unchecked(&std::fs::read_to_string(path)?)))
}

fn unchecked(list: &str) -> String {
    let items = list.lines().filter_map(|line| line.strip_prefix("- [ ] "));
    items.map(|item| format!("Still to do: {item}\n")).collect()
}

fn main() -> ExitCode {
    Hook::new().with(open_items).run()
}

#[test]
fn the_model_gets_the_open_items() -> Result<()> {
    let project = std::env::temp_dir().join(format!("context-hook-{}", std::process::id()));
    std::fs::create_dir_all(&project)?;
    std::fs::write(project.join("TODO.md"), "- [x] Invoices\n- [ ] Refunds\n")?;

    let outcome = hook_core::testing::Sample::new()
        .in_dir(&project)
        .run(open_items);

    std::fs::remove_dir_all(&project)?;
    assert_eq!(outcome.context.as_deref(), Some("Still to do: Refunds\n"));
    Ok(())
}
