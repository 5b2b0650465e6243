//! Every policy has the same view of a call, and working that out runs nothing.

use e2e::Sandbox;
use hook_core::Hook;
use hook_core::event::PreToolUse;
use hook_core::testing::{Outcome, Sample};
use hook_policies::{Call, Environment, Finding, Guard, Verify};

fn judge(sandbox: &Sandbox, line: &str) -> Outcome {
    let call = Sample::<PreToolUse>::bash(line).in_dir(sandbox.project());
    call.run_command(&mut sandbox.hook("hook-pretooluse"))
}

#[test]
fn a_red_check_holds_a_push_behind_an_alias_or_a_one_liner() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[check]]\nname = 'unit'\nrun = 'false'\nbefore = ['git push']");
    sandbox.git(&["config", "alias.p", "push"]);
    sandbox.git(&["config", "alias.ship", "!git status && git p"]);
    for line in [
        "git p origin main",
        "git ship",
        "git -c alias.up=push up",
        r#"python3 -c "import os; os.system('git push')""#,
    ] {
        judge(&sandbox, line).assert_denied("unit");
    }
    judge(&sandbox, "git status").assert_runs();
}

#[test]
fn a_required_skill_holds_a_one_liner() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/skills/style/SKILL.md",
        "---\ndescription: Style\n---\n",
    );
    sandbox.hooks_toml("[[skill]]\nname = 'style'\nfiles = ['src/**']\nrequire = true");
    judge(&sandbox, r#"python3 -c "open('src/a','w')""#).assert_denied("style");
    judge(&sandbox, r#"python3 -c "open('docs/a','w')""#).assert_runs();
}

#[test]
fn a_reason_quotes_the_one_liner_that_was_typed() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("guard.read_only = ['gen/**']");
    let line = r#"python3 -c "open('gen/a','w')""#;
    judge(&sandbox, line).assert_denied(&format!("`{line}`"));
}

#[test]
fn a_rule_and_a_check_that_are_given_in_code_apply_and_reach_the_log() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "");
    let environment = Environment::new(sandbox.home());
    let guard = Guard::new(environment.clone()).with_rule("no-lock-edits", |call: &Call| {
        let file = call.writes().find(|path| path.ends_with("Cargo.lock"))?;
        Some(Finding::deny(format!("Cargo writes {}.", file.display())))
    });
    let check = "[[check]]\nname = 'in-code'\nrun = 'false'\nbefore = ['git push']";
    let verify = Verify::new(environment).with_config(check).unwrap();
    let hook = Hook::<PreToolUse>::new().with(guard).otherwise(verify);

    for (line, rule) in [
        ("echo > Cargo.lock", "no-lock-edits"),
        ("git push", "in-code"),
    ] {
        let call = Sample::<PreToolUse>::bash(line).in_dir(sandbox.project());
        call.run_hook(&hook).assert_denied(rule);
        assert!(sandbox.hookctl(&["log"]).says(rule));
    }
    let fault = Guard::default()
        .with_config("guard.strickt = true")
        .unwrap_err();
    assert!(
        fault.to_string().contains("did you mean `strict`"),
        "{fault}"
    );
}

#[test]
fn no_filter_of_a_repository_runs_while_a_call_is_judged() {
    let sandbox = Sandbox::new();
    for dir in ["src", "vendor/lib/w"] {
        sandbox.write(format!("{dir}/a"), "one\n");
    }
    sandbox.write(".gitattributes", "a filter=x");
    sandbox.commit();
    // A bare repository that a clone would bring along, with its work tree below it.
    sandbox.git(&["clone", "--bare", ".", "vendor/lib/bare"]);
    let filter = format!("touch '{}/ran'; cat", sandbox.home().display());
    for git_dir in [".git", "vendor/lib/bare"] {
        let config = format!("--file={git_dir}/config");
        sandbox.git(&["config", &config, "filter.x.clean", &filter]);
        sandbox.git(&["config", &config, "core.bare", "false"]);
    }
    sandbox.git(&[
        "config",
        "--file=vendor/lib/bare/config",
        "core.worktree",
        ".",
    ]);
    sandbox.write("vendor/lib/bare/info/attributes", "* filter=x");
    sandbox.git(&["-C", "vendor/lib/bare", "read-tree", "HEAD"]);
    for file in ["src/a", "vendor/lib/bare/src/a"] {
        sandbox.write(file, "two\n");
    }

    for line in [
        "rm -rf src",
        "git checkout .",
        "git -C vendor/lib/bare/src restore a",
    ] {
        let outcome = judge(&sandbox, line);
        assert!(!sandbox.home().join("ran").exists(), "{line}: {outcome:?}");
    }
    judge(&sandbox, "rm -rf src").assert_asks("src/a");
    sandbox.git(&["status"]);
    assert!(
        sandbox.home().join("ran").exists(),
        "the filter is not set off by git itself"
    );
}

#[test]
fn a_file_that_never_ends_is_not_read() {
    for name in [
        "settings.json",
        "settings.local.json",
        "hooks.toml",
        "skills/a/SKILL.md",
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(format!(".claude/{name}"), "");
        std::fs::remove_file(&file).unwrap();
        std::os::unix::fs::symlink("/dev/zero", file).unwrap();
        let limited = |program: &str| {
            let mut sh = sandbox.command("sh");
            sh.args(["-c", &format!("ulimit -v 1000000; exec {program}")]);
            sh
        };
        Sample::<PreToolUse>::bash("git push --force origin main")
            .in_dir(sandbox.project())
            .run_command(&mut limited("hook-pretooluse --user"))
            .assert_denied("--force-with-lease");
        let doctor = e2e::Output::of(&mut limited("hookctl doctor"), "");
        assert!(
            doctor.code < 3 && !doctor.says("memory"),
            "{name}: {doctor}"
        );
    }
}
