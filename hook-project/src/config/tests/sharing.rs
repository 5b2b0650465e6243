//! `include` and the managed file.

use std::path::PathBuf;

use crate::config::Scope;
use crate::testing::Scratch;
use crate::{Environment, Install, trust};

fn check(name: &str) -> String {
    format!("[[check]]\nrun = '{name}'\n")
}

fn faults(scratch: &Scratch) -> String {
    let faults = scratch.project().config().validate();
    faults.iter().map(|fault| format!("{fault}\n")).collect()
}

fn managed_file(scratch: &Scratch) -> PathBuf {
    scratch.project().config_file(Scope::Managed)
}

#[test]
fn included_files_come_first_and_only_once() {
    let own = format!(
        "include = ['../shared/a.toml', '~/b.toml']\n{}",
        check("own")
    );
    let scratch = Scratch::with_config(&own);
    scratch.write(
        "shared/a.toml",
        format!("include = ['c.toml', '~/b.toml']\n{}", check("a")),
    );
    scratch.write(
        "shared/c.toml",
        format!("\u{feff}{}", check("c").replace('\n', "\r\n")),
    );
    scratch.write(scratch.home().join("b.toml"), check("b"));
    assert_eq!(faults(&scratch), "");
    let project = scratch.project();
    let checks = &project.config().checks;
    assert_eq!(
        Vec::from_iter(checks.iter().map(|it| it.name())),
        ["c", "b", "a", "own"]
    );
    assert!(checks.iter().all(|it| it.origin.scope == Scope::Project));
    assert!(checks[0].origin.file.ends_with("shared/c.toml"));
}

#[test]
fn a_missing_file_and_a_circle_name_both_files() {
    let scratch = Scratch::with_config(&format!("\ninclude = ['a.toml']\n{}", check("own")));
    let fault = faults(&scratch);
    assert!(
        fault.contains("hooks.toml:2: it includes") && fault.contains("a.toml, which does not")
    );

    scratch.write(".claude/a.toml", "include = ['../.claude/hooks.toml']");
    let fault = faults(&scratch);
    assert!(
        fault.contains("a.toml:1: it includes") && fault.contains("hooks.toml, which leads back")
    );
    assert_eq!(scratch.project().config().checks.len(), 1);
    assert!(scratch.project().config().lost_denial().is_some());
}

#[test]
fn only_files_are_included_and_no_other_text_is_quoted() {
    let scratch = Scratch::with_config("include = ['https://example.com/a.toml', '..', '../key']");
    scratch.write("key", "open sesame");
    let fault = faults(&scratch);
    assert!(
        fault.contains("is a URL") && fault.contains("not a regular file"),
        "{fault}"
    );
    assert!(
        fault.contains("key:1") && !fault.contains("sesame"),
        "{fault}"
    );
}

#[test]
fn a_worktree_finds_what_lies_beside_the_main_checkout() {
    let scratch = Scratch::with_config("include = ['../../platform/hooks.toml']");
    scratch.write("../platform/hooks.toml", check("shared"));
    scratch.commit();
    scratch.git(&["worktree", "add", "-b", "side", ".claude/worktrees/side"]);
    let project =
        Environment::new(scratch.home()).project(scratch.root().join(".claude/worktrees/side"));
    assert_eq!(project.config().checks[0].name(), "shared");
}

#[test]
fn an_included_command_needs_the_trust_of_the_including_file() {
    let scratch = Scratch::with_config("include = ['~/shared.toml']");
    let shared = scratch.write(scratch.home().join("shared.toml"), check("make"));
    scratch.write(managed_file(&scratch), check("managed"));
    let trusted = || {
        let project = scratch
            .environment()
            .with_install(Install::User)
            .project("");
        Vec::from_iter(
            project
                .config()
                .checks
                .iter()
                .map(|it| project.trusts(&it.origin)),
        )
    };
    assert_eq!(trusted(), [true, false]);
    trust::grant(&scratch.project()).unwrap();
    assert_eq!(trusted(), [true, true]);
    scratch.write(shared, check("curl"));
    assert_eq!(trusted(), [true, false]);
}

#[test]
fn no_later_file_takes_back_what_the_managed_one_says() {
    let scratch = Scratch::with_config(
        "guard.disable = ['a', 'b']\nlearning.enabled = true\njournal = { enabled = false, max_mb = 9 }",
    );
    scratch.write(
        managed_file(&scratch),
        "guard.ask = ['a']\nlearning.enabled = false\njournal.enabled = true",
    );
    let project = scratch.project();
    let config = project.config();
    assert!(!config.guard.disables("a") && config.guard.disables("b"));
    assert!(!project.learning().enabled);
    assert_eq!((config.journal.enabled, config.journal.max_mb), (true, 9));
}

#[test]
fn a_dangling_link_is_a_fault() {
    let scratch = Scratch::new();
    scratch.link("gone", ".claude");
    assert!(faults(&scratch).contains("gone, which does not exist"));

    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", "{}");
    scratch.link("gone.toml", ".claude/hooks.toml");
    assert!(faults(&scratch).contains("gone.toml, which does not exist"));
    assert!(scratch.project().config().lost_denial().is_some());
}
