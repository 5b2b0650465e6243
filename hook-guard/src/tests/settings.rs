//! What `[guard]`, a broken file and the state of the repository change.

use hook_project::testing::Scratch;

use super::Sample;
use crate::rules::Verdict::{self, Ask, Deny};

fn configured(user: &str, project: &str) -> Sample {
    let sample = Sample::new();
    sample
        .scratch
        .write(sample.scratch.home().join(".claude/hooks.toml"), user);
    sample.scratch.write(".claude/hooks.toml", project);
    sample
}

#[track_caller]
fn assert_verdicts(sample: &Sample, cases: &[(&str, Option<Verdict>)]) {
    for (example, expected) in cases {
        let judgement = sample.judge_example(example);
        assert_eq!(
            judgement.verdict(),
            *expected,
            "{example}: {:?}",
            judgement.findings
        );
    }
}

#[test]
fn strict_denies_every_ask_and_every_recursive_delete() {
    let sample = configured("[guard]\nstrict = true", "[guard]\nstrict = false");
    assert_verdicts(
        &sample,
        &[
            ("git stash clear", Some(Deny)),
            ("rm -rf node_modules", Some(Deny)),
            ("PowerShell: ri -r /tmp/x", Some(Deny)),
            ("rm scratch.py", None),
            ("git rm -r docs", None),
            ("echo rm -rf dist", None),
        ],
    );
}

#[test]
fn disable_switches_off_one_rule_and_hides_no_other() {
    let sample = configured(
        "",
        "[guard]\ndisable = ['git-force-push', 'delete-outside']",
    );
    assert_verdicts(
        &sample,
        &[
            ("git push -f", None),
            ("git push -f origin main", Some(Deny)),
            ("rm -rf ~/Documents", None),
            ("rm -rf ~", Some(Deny)),
        ],
    );
}

#[test]
fn a_project_cannot_switch_off_what_the_user_denies() {
    let sample = configured(
        "[guard]\nsecrets = ['*.md']\nread_only = ['src']\nprotected_branches = ['release/*']",
        "[guard]\nsecrets = ['!*.md']\nprotected_branches = []\n\
         disable = ['secret-read', 'read-only', 'git-protected-branch']",
    );
    assert_verdicts(
        &sample,
        &[
            ("cat README.md", Some(Deny)),
            ("cat .env README.md", Some(Deny)),
            ("Edit: src/lib.ts", Some(Deny)),
            ("git push --force-with-lease origin release/1.0", Some(Deny)),
            ("git push --force-with-lease origin main", None),
            ("cat .env", None),
        ],
    );
}

#[test]
fn a_broken_file_keeps_the_denials_and_asks_about_the_rest() {
    let sample = configured("[guard]\nstrict = true", "[guard]\n\nstrickt = true");
    assert_verdicts(
        &sample,
        &[
            ("git reset --hard", Some(Deny)),
            ("Read: .env", Some(Deny)),
            ("ls", None),
            ("node --version && docker ps | grep db", None),
            ("kubectl -n web get pods; npm ls", None),
            ("kubectl get pods > pods.txt", Some(Ask)),
            ("./deploy.sh --version", Some(Ask)),
            ("Read: README.md", None),
            ("make", Some(Ask)),
            ("Write: src/a.ts", Some(Ask)),
            ("Read: .claude/hooks.toml", None),
            ("cat .claude/hooks.toml", None),
            ("cat .claude/hooks.toml; make deploy", Some(Ask)),
            ("Edit: .claude/hooks.toml", Some(Ask)),
        ],
    );
    let reason = sample.judge_example("make").told(Ask);
    assert!(
        reason.contains("hooks.toml:3") && reason.contains("strickt"),
        "{reason}"
    );
    for (tool, verdict) in [
        ("TodoWrite", None),
        ("mcp__github__get_issue", None),
        ("mcp__jira__searchIssues", None),
        ("mcp__db__query", Some(Ask)),
        ("mcp__mail__listen_and_reply", Some(Ask)),
    ] {
        let judgement = sample.judge(tool, &serde_json::json!({}));
        assert_eq!(judgement.verdict(), verdict, "{tool}");
    }
}

#[test]
fn with_everything_committed_only_a_hard_reset_is_stopped() {
    let sample = Sample {
        scratch: Scratch::new(),
    };
    sample.scratch.write("src/main.ts", "committed");
    sample.scratch.commit();
    let lines = [
        "rm -rf src",
        "git checkout .",
        "git checkout -f",
        "git clean -fdx",
        "git stash clear",
    ];
    assert_verdicts(&sample, &lines.map(|line| (line, None)));
    assert_verdicts(&sample, &[("git reset --hard", Some(Deny))]);
}

#[test]
fn staged_work_counts_only_where_the_index_is_lost_too() {
    let sample = Sample::new();
    sample.scratch.git(&["add", "src"]);
    assert_verdicts(
        &sample,
        &[
            ("git restore src", None),
            ("git checkout HEAD -- src", Some(Ask)),
            ("git restore --staged --worktree src", Some(Ask)),
            ("rm -rf src", Some(Ask)),
        ],
    );
}

#[test]
fn without_a_repository_only_output_can_go() {
    let sample = Sample {
        scratch: Scratch::new(),
    };
    for file in ["src/main.ts", "dist/main.js"] {
        sample.scratch.write(file, "text");
    }
    assert_verdicts(
        &sample,
        &[
            ("rm -rf src", Some(Ask)),
            ("rm -rf dist", None),
            ("rm -rf .", Some(Deny)),
        ],
    );
}

#[test]
fn a_worktree_is_the_project_wherever_it_lies() {
    let sample = configured("", "");
    let tree = sample.scratch.root().with_file_name("tree");
    let spelled = hook_project::paths::with_slashes(&tree);
    sample.scratch.git(&["worktree", "add", &spelled, "merged"]);
    let remove = format!("git worktree remove --force '{spelled}'");
    assert_verdicts(&sample, &[(&remove, None)]);
    sample.scratch.write(tree.join("unsaved.md"), "text");
    assert_verdicts(
        &sample,
        &[
            (&remove, Some(Ask)),
            (&format!("rm -rf '{spelled}'"), Some(Ask)),
            (&format!("git -C '{spelled}' clean -fd"), Some(Ask)),
        ],
    );
}

#[test]
fn a_neighbour_and_ignored_data_are_not_throwaway() {
    let sample = Sample::new();
    sample.scratch.write("../other/notes.md", "text");
    sample.scratch.write("data/orders.csv", "text");
    sample.scratch.write(".git/info/exclude", "data/");
    assert_verdicts(
        &sample,
        &[("rm -rf ../other", Some(Ask)), ("rm -rf data", Some(Ask))],
    );
}

#[test]
fn an_alias_in_the_repository_is_followed() {
    let sample = Sample::new();
    sample
        .scratch
        .git(&["config", "alias.wipe", "!git reset --hard && git status"]);
    sample.scratch.git(&["config", "alias.co", "checkout"]);
    assert_verdicts(
        &sample,
        &[
            ("git wipe", Some(Deny)),
            ("git co -- src", Some(Ask)),
            ("git co main", None),
        ],
    );
}

#[test]
fn a_reason_holds_no_value_from_the_environment() {
    let scratch = Scratch::new();
    let project = scratch
        .environment()
        .with_variable("TOKEN", "hunter2")
        .project(scratch.root());
    let input = serde_json::json!({ "command": "git push -f https://$TOKEN@example.com/a.git x" });
    let reason = super::judge(&project, hook_core::Tool::new("Bash", &input), None).told(Deny);
    assert!(
        reason.contains("$TOKEN") && !reason.contains("hunter2"),
        "{reason}"
    );
}

#[test]
fn a_later_file_cannot_weaken_a_rule_under_strict() {
    let weaker = "[guard]\ndisable = ['hooks-settings']\nask = ['git-reset-hard']";
    let lines = ["Edit: .claude/hooks.toml", "git reset --hard"];
    assert_verdicts(
        &configured("guard.strict = true", weaker),
        &lines.map(|line| (line, Some(Deny))),
    );
    assert_verdicts(
        &configured("", weaker),
        &[(lines[0], None), (lines[1], Some(Ask))],
    );
}

#[test]
fn ask_does_not_soften_what_an_earlier_file_denies() {
    let sample = configured(
        "guard.read_only = ['src']",
        "[guard]\nread_only = ['docs']\nask = ['read-only']",
    );
    assert_verdicts(
        &sample,
        &[
            ("Edit: docs/a.md", Some(Ask)),
            ("touch x; echo > docs/a.md; echo > src/a.ts", Some(Deny)),
        ],
    );
}

#[test]
fn a_read_only_file_can_be_restored_from_git() {
    let sample = Sample::new();
    sample
        .scratch
        .write("frozen/001.sql", "changed by a script");
    let restores = [
        "git restore frozen/001.sql",
        "git restore --source=HEAD -SW frozen",
        "git checkout -- frozen/*.sql",
        "git checkout frozen/001.sql",
        "cd frozen && git checkout HEAD -- 001.sql",
    ];
    assert_verdicts(&sample, &restores.map(|line| (line, None)));
    let changes = [
        "git restore -s HEAD~1 frozen/001.sql",
        "git checkout main frozen/001.sql",
        "git show main:frozen/001.sql > frozen/001.sql",
        "git checkout -- README.md > frozen/001.sql",
    ];
    assert_verdicts(&sample, &changes.map(|line| (line, Some(Deny))));
    assert_verdicts(&sample, &[("git restore frozen src", Some(Ask))]);
}

#[test]
fn included_and_managed_files_are_protected_like_hooks_toml() {
    let sample = configured("", "include = ['../policy/rules.toml']");
    sample.scratch.write("policy/rules.toml", "");
    sample.scratch.commit();
    let asks = [
        "Edit: policy/rules.toml",
        "cd policy; sed -i d *.toml",
        "mv policy old",
        "echo > ~/.claude-managed/hooks.toml",
    ];
    assert_verdicts(&sample, &asks.map(|line| (line, Some(Ask))));
    assert_verdicts(
        &sample,
        &[
            ("cat policy/rules.toml", None),
            ("Write: policy/README.md", None),
        ],
    );
}

#[test]
fn rules_are_protected_at_both_ends_of_a_link() {
    let sample = Sample {
        scratch: Scratch::new(),
    };
    let scratch = &sample.scratch;
    scratch.write(".claude/settings.json", "{}");
    scratch.write("ours.toml", "include = ['team/rules.toml']");
    scratch.write("policy/rules.toml", "");
    scratch.link("ours.toml", ".claude/hooks.toml");
    scratch.link("policy", "team");
    scratch.commit();
    let asks = [
        "Edit: ours.toml",
        "rm team",
        "mv team old",
        "ln -sfn docs team",
        "Write: team/rules.toml",
    ];
    assert_verdicts(&sample, &asks.map(|line| (line, Some(Ask))));
    assert_verdicts(&sample, &[("Write: team/README.md", None)]);
}

#[test]
fn the_other_hosts_settings_for_the_whole_machine_are_protected() {
    let files = ["/etc/codex/config.toml", "/etc/gemini-cli/settings.json"];
    for file in files.iter().filter(|_| cfg!(target_os = "linux")) {
        let line = format!("Write: {file}");
        assert_verdicts(&configured("", ""), &[(&line, Some(Ask))]);
    }
}

#[test]
fn a_fault_that_hides_no_denial_asks_nothing() {
    assert_verdicts(
        &configured("", "[[format]]\nfile = ['*']"),
        &[("make", None)],
    );
}
