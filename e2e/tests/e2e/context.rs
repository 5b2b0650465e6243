//! `[[context]]` in the real host.

use e2e::{Sandbox, exec, say, tool};
use serde_json::json;

fn project(hooks_toml: &str) -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml(hooks_toml);
    sandbox.register("SessionStart", "", exec("hook-sessionstart"));
    sandbox.register("UserPromptSubmit", "", exec("hook-userpromptsubmit"));
    sandbox
}

#[test]
fn each_entry_reaches_the_model_on_its_own_occasion() {
    let sandbox = project(
        "[[context]]\non = ['startup']\nrun = 'echo no way >&2; false'\n\
         [[context]]\non = ['startup']\nrun = 'echo at $((6 * 7))'\n\
         [[context]]\non = ['compact']\nfile = 'NOTES.md'\n\
         [[context]]\nprompt = '(?i)deploy'\ntext = 'Use staging.'",
    );
    sandbox.write("NOTES.md", "Mind the gap.");

    let first = sandbox.claude("hello").run();
    assert!(first.saw("at 42") && !first.saw("no way"), "{first}");
    assert!(
        !first.saw("Mind the gap.") && !first.saw("Use staging."),
        "{first}"
    );

    sandbox.claude("/compact").resume(&first).run();
    let later = sandbox.claude("Deploy it").resume(&first).run();
    assert!(
        later.saw("Mind the gap.") && later.saw("Use staging."),
        "{later}"
    );
}

#[test]
fn too_much_text_is_cut_by_us_and_not_swapped_for_a_preview() {
    let sandbox = project("[[context]]\nfile = 'crabs'\n[[context]]\ntext = 'The last entry.'");
    sandbox.write("crabs", "🦀 ".repeat(20_000));
    let run = sandbox.claude("go").run();
    assert!(
        run.saw("[the rest was cut to fit]\n\nThe last entry."),
        "{run}"
    );
}

#[test]
fn a_task_notification_is_no_prompt() {
    let sandbox = project("[[context]]\nprompt = 'deploy'\ntext = 'Use staging.'");
    let start = json!({"description": "deploy", "prompt": "deploy", "subagent_type": "general-purpose", "run_in_background": true});
    let run = sandbox
        .claude("go")
        .replies([tool("Agent", start), say("deploy"), say("deploy")])
        .run();
    assert!(
        run.saw("<task-notification>") && !run.saw("Use staging."),
        "{run}"
    );
}
