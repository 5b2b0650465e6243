//! The runner in a real process. This test starts itself as the hook, so it has its own `main`.

use std::env;
use std::process::{Command, ExitCode};

use hook_core::event::PreToolUse;
use hook_core::testing::Sample;
use hook_core::{Hook, Permission};

const ROLE: &str = "HOOK_CORE_TEST_ROLE";

fn noisy(call: &PreToolUse) -> Permission {
    println!("debugging");
    print!("and no newline");
    match call.tool().command() {
        Some("deny") => Permission::deny("not this"),
        Some("ask") => Permission::ask("this one?"),
        Some("panic") => panic!("boom"),
        _ => Permission::no_opinion(),
    }
}

fn main() -> ExitCode {
    if let Ok(role) = env::var(ROLE) {
        if role == "early" {
            println!("before the runner");
        }
        return Hook::new().with(noisy).run();
    }
    // A runner that asks for the list of tests gets none.
    if env::args().any(|argument| argument == "--list") {
        return ExitCode::SUCCESS;
    }
    let fire = |role, command| {
        let mut hook = Command::new(env::current_exe().unwrap());
        Sample::<PreToolUse>::bash(command).run_command(hook.env(ROLE, role))
    };
    fire("hook", "deny")
        .assert_denied("not this")
        .assert_flawless();
    fire("hook", "ask")
        .assert_asks("this one?")
        .assert_flawless();
    fire("hook", "panic").assert_denied("boom");
    fire("hook", "ls").assert_runs().assert_flawless();
    fire("early", "deny").assert_denied("not this");
    println!("test stray_output_changes_no_answer ... ok");
    ExitCode::SUCCESS
}
