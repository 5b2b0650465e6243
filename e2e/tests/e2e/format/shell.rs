//! Files that are written through the shell, in the real host.

use e2e::{bash, say};

use super::*;

const CONFIG: &str = "[guard]\nread_only = ['gen/**']\n\
    [[format]]\nfiles = ['*.py']\nrun = 'ruff format {file}'\n\
    [[lint]]\nfiles = ['*.py']\nrun = 'ruff check {file}'\n\
    [[rule]]\nid = 'no-noqa'\ncontent = 'noqa'\nfiles = ['*.py']\ndecision = 'deny'\nreason = 'Mend it.'";

fn installed(config: &str) -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    link(&sandbox, "../bin/ruff", &formatters::ruff());
    sandbox.hooks_toml(config);
    sandbox.write("app.py", "a = 1\n");
    sandbox.write("gen/api.txt", "old\n");
    sandbox.hookctl(&["init"]).assert_success();
    sandbox.commit();
    sandbox
}

#[test]
fn a_shell_edit_is_formatted_linted_and_held_to_the_rules() {
    let sandbox = installed(CONFIG);
    let script = "echo 'c=3 # noqa' >> app.py; echo new > gen/api.txt";
    sandbox.stand_in("generate", script);
    let replies = [
        bash("echo 'b=unknown' >> app.py; false"),
        bash("generate"),
        say("done"),
        bash("echo 'a=2' > app.py && git commit -qm x app.py"),
        say("done"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    for part in [
        "F821",
        "[no-noqa] app.py:3",
        "say so and stop",
        "committed app.py",
    ] {
        assert!(run.saw(part), "{part}\n{run}");
    }
    assert!(
        run.saw("] gen/api.txt: ") && run.told_person("gen/api.txt"),
        "{run}"
    );
    assert_eq!(
        sandbox.read("app.py") + &sandbox.read("gen/api.txt"),
        "a = 2\nnew\n"
    );
}

#[test]
fn with_no_hook_after_the_shell_it_happens_at_the_stop() {
    let sandbox = installed(CONFIG);
    let mut settings: serde_json::Value =
        serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    settings["hooks"]["PostToolUse"][0]["matcher"] = "Write|Edit".into();
    settings["hooks"]
        .as_object_mut()
        .unwrap()
        .remove("PostToolUseFailure");
    sandbox.settings(&settings);
    let replies = [bash("echo 'b=unknown' >> app.py"), say("done")];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(run.saw("F821"), "{run}");
    assert_eq!(sandbox.read("app.py"), "a = 1\nb = unknown\n");
}

#[test]
fn undo_mends_what_a_killed_hook_leaves() {
    let sandbox =
        installed("[[format]]\nfiles = ['*.py']\nrun = 'printf half > {file}; kill -9 $PPID'");
    let write = json!({"file_path": sandbox.path("new.py"), "content": "whole\n"});
    let run = sandbox.claude("go").replies([tool("Write", write)]).run();
    assert_eq!(sandbox.read("new.py"), "half", "{run}");
    sandbox.hookctl(&["undo"]).assert_success();
    assert_eq!(sandbox.read("new.py"), "whole\n");
}
