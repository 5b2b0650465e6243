//! A gate of your own: generated files are not edited by hand, and the database needs a yes.
//!
//! Build it, and register the program for `PreToolUse` with `"onFailure": "block"`.

use std::process::ExitCode;

use hook_core::event::PreToolUse;
use hook_core::{Hook, Matcher, Permission};

fn hook() -> Hook<PreToolUse> {
    Hook::new()
        .when(Matcher::writes().paths(["*.gen.ts"]), |_: &PreToolUse| {
            Permission::deny("This file is generated. Edit schema.ts and run `pnpm gen`.")
        })
        .when(Matcher::tools(["mcp__db__*"]), |call: &PreToolUse| {
            Permission::ask(format!("{} reaches the shared database.", call.tool_name))
        })
}

fn main() -> ExitCode {
    hook().run()
}

#[test]
fn only_writing_a_generated_file_is_denied() {
    type Call = hook_core::testing::Sample<PreToolUse>;

    Call::edit("src/api.gen.ts", "a", "b")
        .run(hook())
        .assert_denied("pnpm gen");
    Call::read("src/api.gen.ts").run(hook()).assert_runs();
    Call::tool("mcp__db__query", serde_json::json!({}))
        .run(hook())
        .assert_asks("shared database");
}
