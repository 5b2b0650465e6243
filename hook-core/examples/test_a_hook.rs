//! A gate with its tests: `cargo test --example test_a_hook`.

use std::process::ExitCode;

use hook_core::event::PreToolUse;
use hook_core::{Hook, Permission};

fn keep_migrations(call: &PreToolUse) -> Permission {
    let migrations = call.common.cwd.join("migrations");
    match call.tool().writes().first() {
        Some(edit) if edit.path.starts_with(migrations) && edit.old_text.is_some() => {
            Permission::deny("This migration may have run already. Write a new one.")
        }
        _ => Permission::no_opinion(),
    }
}

fn main() -> ExitCode {
    Hook::new().with(keep_migrations).run()
}

#[cfg(test)]
mod tests {
    use hook_core::testing::Sample;

    use super::*;

    #[test]
    fn an_old_migration_cannot_be_edited() {
        Sample::<PreToolUse>::edit("migrations/001.sql", "int", "bigint")
            .run(keep_migrations)
            .assert_denied("Write a new one");
    }

    #[test]
    fn a_new_one_can_be_written() {
        Sample::<PreToolUse>::write("migrations/002.sql", "alter table users …")
            .run(keep_migrations)
            .assert_runs();
    }

    /// A program in any language is tested in the same way. This one has a common mistake.
    #[cfg(unix)]
    #[test]
    fn a_script_that_exits_with_1_stops_nothing() {
        let mut script = std::process::Command::new("sh");
        script.args(["-c", "echo 'Not allowed' >&2; exit 1"]);

        let outcome = Sample::<PreToolUse>::bash("npm publish").run_command(&mut script);

        assert!(outcome.goes_ahead());
        assert_eq!(outcome.flaws[0].to_string(), "the hook exits with 1");
    }
}
