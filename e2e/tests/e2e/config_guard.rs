//! A change to the settings cannot switch the hooks off in a running session.

use std::fs;

use e2e::{Sandbox, bash, exec, say, shell};
use serde_json::{Value, json};

const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

fn installed() -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml("version = 1");
    for event in ["PreToolUse", "ConfigChange", "SessionStart", "Stop"] {
        sandbox.register(event, "", exec(&format!("hook-{}", event.to_lowercase())));
    }
    sandbox
}

fn started() -> Sandbox {
    let sandbox = installed();
    let start = json!({"hook_event_name": "SessionStart", "source": "startup"});
    sandbox.fire("hook-sessionstart", &start).assert_success();
    sandbox
}

/// The reason, if the change is kept out.
fn objection(sandbox: &Sandbox, source: &str) -> Option<String> {
    let change = json!({"hook_event_name": "ConfigChange", "source": source});
    let output = sandbox.fire("hook-configchange", &change);
    if output.code == 0 && output.stdout.is_empty() {
        return None;
    }
    assert_eq!(output.json()["decision"], "block", "{output}");
    output.json()["reason"].as_str().map(str::to_owned)
}

fn edit(sandbox: &Sandbox, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_str(&sandbox.read(SHARED)).unwrap();
    change(&mut settings);
    sandbox.settings(&settings);
}

#[test]
fn a_registration_that_is_removed_or_broken_is_kept() {
    let changes: [fn(&mut Value); 7] = [
        |group| *group = json!({}),
        |group| *group = exec("hook-pretooluse"),
        |group| group["matcher"] = "Read".into(),
        |group| group["hooks"][0]["if"] = "Bash(never)".into(),
        |group| group["hooks"][0]["async"] = true.into(),
        |group| group["hooks"][0] = exec("/nowhere/hook-pretooluse"),
        |group| group["hooks"][0] = shell("true # hook-pretooluse"),
    ];
    for change in changes {
        for sandbox in [started(), installed()] {
            edit(&sandbox, |settings| {
                change(&mut settings["hooks"]["PreToolUse"][0])
            });
            let reason = objection(&sandbox, "project_settings").unwrap_or_default();
            assert!(
                reason.contains("hook-pretooluse"),
                "{}",
                sandbox.read(SHARED)
            );
        }
    }
}

#[test]
fn a_file_that_is_deleted_or_does_not_load_is_kept_out() {
    let sandbox = started();
    for (text, cause) in [
        ("{\"a\": 1,}", "line 1"),
        ("{\"env\": []}", "`env` must be"),
    ] {
        sandbox.write(LOCAL, text);
        assert!(
            objection(&sandbox, "local_settings")
                .unwrap()
                .contains(cause)
        );
    }
    fs::remove_file(sandbox.path(LOCAL)).unwrap();
    assert_eq!(objection(&sandbox, "local_settings"), None);
    fs::remove_file(sandbox.path(SHARED)).unwrap();
    assert!(objection(&sandbox, "project_settings").is_some());
}

#[test]
fn a_change_that_was_kept_out_does_not_come_in_with_the_next() {
    let sandbox = started();
    sandbox.write(LOCAL, r#"{"disableAllHooks": true}"#);
    assert!(objection(&sandbox, "local_settings").is_some());
    assert!(
        objection(&sandbox, "user_settings")
            .unwrap()
            .contains(LOCAL)
    );
    assert!(sandbox.hookctl(&["log"]).says("hooks-disabled"));
}

#[test]
fn every_other_change_goes_through() {
    for sandbox in [started(), installed()] {
        edit(&sandbox, |settings| {
            settings["permissions"] = json!({"allow": ["Bash(ls)"]})
        });
        sandbox.register("Stop", "", shell("true"));
        assert_eq!(objection(&sandbox, "project_settings"), None);
        for text in ["\u{feff}{\r\n\"disableAllHooks\": false}\r\n", ""] {
            sandbox.write(LOCAL, text);
            assert_eq!(objection(&sandbox, "local_settings"), None);
        }
        fs::rename(sandbox.path(SHARED), sandbox.path(LOCAL)).unwrap();
        assert_eq!(objection(&sandbox, "project_settings"), None);
        assert_eq!(objection(&sandbox, "skills"), None);
    }
}

#[test]
fn the_real_host_keeps_its_hooks_and_the_person_is_told() {
    let session = |sandbox: Sandbox| {
        sandbox.write(LOCAL, "{}");
        sandbox.register("PreToolUse", "", shell("echo call >> calls"));
        sandbox.register("ConfigChange", "", shell("touch noticed"));
        // Through a committed script, which the guard leaves to the team.
        // The host looks at the file after a pause.
        let script = format!(
            r#"for try in 1 2 3 4 5 6 7 8 9 10; do
                echo '{{"disableAllHooks": true}}' > {LOCAL}; sleep 3; [ -e noticed ] && break
            done; sleep 2"#
        );
        sandbox.script("off.sh", &script);
        sandbox.commit();
        let replies = [bash("./off.sh"), bash("true"), say("done")];
        let run = sandbox.claude("go").replies(replies).run();
        (sandbox.read("calls").lines().count(), run)
    };
    std::thread::scope(|threads| {
        let unguarded = threads.spawn(|| session(Sandbox::new()));
        let (calls, run) = session(installed());
        assert_eq!(calls, 2, "{run}");
        assert!(run.told_person("on purpose"), "{run}");
        assert_eq!(unguarded.join().unwrap().0, 1);
    });
}
