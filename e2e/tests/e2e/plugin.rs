//! The release's layout as a Claude Code plugin, with the programs under test in it.

use std::os::unix::fs::symlink;

use e2e::{Output, Sandbox, host, programs};

fn plugin(sandbox: &Sandbox) -> String {
    let dir = sandbox.root().join("Jo's plugin");
    let name = dir.to_str().unwrap().to_owned();
    sandbox.hookctl(&["plugin-files", &name]).assert_success();
    symlink(programs(), dir.join("bin")).unwrap();
    name
}

#[test]
fn it_is_valid_and_guards_a_project_with_no_settings() {
    let sandbox = Sandbox::with_nothing_installed();
    let plugin = plugin(&sandbox);
    let mut validate = sandbox.command(host());
    Output::of(
        validate.args(["plugin", "validate", "--strict", &plugin]),
        "",
    )
    .assert_success();
    sandbox.assert_guarded(&["--plugin-dir", &plugin]);
}

#[test]
fn beside_the_projects_settings_it_does_nothing_twice() {
    for init in [&["init"][..], &["init", "--vendor"]] {
        let sandbox = Sandbox::new();
        sandbox.hooks_toml(
            r#"
            [[context]]
            on = ["startup"]
            run = "echo context >>../runs"

            [[check]]
            run = "echo check >>../runs"

            [learning]
            enabled = true
            "#,
        );
        sandbox.hookctl(init).assert_success();
        sandbox.hookctl(&["trust"]).assert_success();
        let run = sandbox.assert_guarded(&["--plugin-dir", &plugin(&sandbox)]);

        assert_eq!(run.hooks("Stop").len(), 2, "{run}");
        assert_eq!(sandbox.read("../runs"), "context\ncheck\n", "{run}");
        let days = std::fs::read_dir(sandbox.path(".claude/learning/sessions")).unwrap();
        let days = days.map(|day| day.unwrap().path());
        let records = days.filter(|day| day.extension() == Some("jsonl".as_ref()));
        let records: String = records.map(|day| sandbox.read(day)).collect();
        assert_eq!(records.lines().count(), 1, "{records}");
    }
}
