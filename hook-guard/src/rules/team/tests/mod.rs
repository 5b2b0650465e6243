mod files;
mod finished;

use hook_core::Tool;
use hook_project::testing::Scratch;
use jiff::civil::date;
use serde_json::{Value, json};

use super::when::is_due;
use crate::rules::{Verdict, example_call};
use crate::tests::judge;

fn rule(keys: &str) -> String {
    format!("[[rule]]\nid = 'ours'\ndecision = 'deny'\nreason = 'No.'\n{keys}\n")
}

fn matches(scratch: &Scratch, agent: Option<&str>, (tool, input): (&str, Value)) -> bool {
    let findings = judge(&scratch.project(), Tool::new(tool, &input), agent).findings;
    assert!(
        findings.iter().all(|found| found.rule != "broken-config"),
        "{findings:?}"
    );
    findings.iter().any(|found| found.rule == "ours")
}

#[track_caller]
fn assert_sorts(keys: &str, matching: &[&str], passing: &[&str]) {
    let scratch = Scratch::with_config(&rule(keys));
    scratch.write("posts/old.md", "a — b");
    scratch.commit();
    for example in matching.iter().chain(passing) {
        let found = matches(&scratch, None, example_call(example));
        assert_eq!(found, matching.contains(example), "{keys}: {example}");
    }
}

#[test]
fn command_sees_through_wrappers_and_ignores_prose() {
    assert_sorts(
        "command = 'npm install'",
        &[
            "npm install",
            "cd web && sudo -u jo bash -c 'env A=1 npm i zod'",
            "x=$(npm install)",
            "Monitor: npm install",
        ],
        &[
            "pnpm install",
            "npm run install",
            "echo npm install",
            "git commit -m 'no npm install'",
            "cat <<'E'\nnpm install\nE",
        ],
    );
}

#[test]
fn files_holds_for_every_way_of_writing() {
    assert_sorts(
        "files = ['posts/**']",
        &[
            "Write: posts/new.md",
            "Edit: docs/../posts/old.md",
            "cd posts; echo a >> old.md",
            "sed -i s/a/b/ posts/*.md",
            "mv posts drafts",
        ],
        &[
            "Read: posts/old.md",
            "cat posts/old.md > copy.md",
            "Write: docs/posts.md",
        ],
    );
    assert_sorts(
        "files = ['posts/**']\ntool = 'Read'",
        &["Read: posts/old.md"],
        &["Edit: posts/old.md", "Read: a.md"],
    );
    assert_sorts(
        "files = ['posts/**']\ncommand = 'cat'",
        &["cat posts/old.md"],
        &["cat a; wc posts/old.md"],
    );
}

#[test]
fn content_looks_only_at_the_new_text() {
    let keys = "files = ['posts/**']\ncontent = '—'";
    assert_sorts(
        keys,
        &[
            "cat > posts/a.md <<'E'\na — b\nE",
            "echo 'a — b' >> posts/a.md",
            "echo 'a — b' | tee -a posts/a.md",
            "sed -i 's/, / — /g' posts/old.md",
        ],
        &[
            "echo 'a — b' > notes.md",
            "echo — ; echo a > posts/a.md",
            "sed -i 's/ — /, /g' posts/old.md",
        ],
    );
    let scratch = Scratch::with_config(&rule(keys));
    let edit = |old, new| {
        (
            "Edit",
            json!({"file_path": "posts/a.md", "old_string": old, "new_string": new}),
        )
    };
    assert!(matches(&scratch, None, edit(",", "—")));
    assert!(!matches(&scratch, None, edit("—", ",")));
    assert_sorts(
        "command = 'git commit'\ncontent = '^wip'",
        &["git commit -m wip"],
        &["git commit -m Fix; echo wip"],
    );
}

#[test]
fn tool_covers_the_whole_name_and_content_its_arguments() {
    let scratch = Scratch::with_config(&rule("tool = 'mcp__db__*|WebFetch'\ncontent = 'prod'"));
    let call = |tool, stage| (tool, json!({"options": [{"stage": stage}]}));
    assert!(matches(&scratch, None, call("mcp__db__query", "prod")));
    assert!(matches(&scratch, None, call("WebFetch", "prod")));
    assert!(!matches(&scratch, None, call("mcp__db__query", "test")));
    assert!(!matches(&scratch, None, call("mcp__dbx__query", "prod")));
}

#[test]
fn the_line_can_change_the_variable_and_the_branch() {
    let keys = "command = 'make deploy'\nwhen = { env = { STAGE = 'prod*' }, branch = ['main'] }";
    assert_sorts(
        keys,
        &[
            "STAGE=production make deploy",
            "export STAGE=prod; make deploy",
            "make deploy STAGE=prod",
            "STAGE=$(cat stage) make deploy",
        ],
        &[
            "make deploy",
            "STAGE=prod true; make deploy",
            "git switch -c try && STAGE=prod make deploy",
        ],
    );
    let scratch = Scratch::with_config(&rule(keys));
    scratch.commit();
    let inherited = |line: &str| {
        let project = scratch
            .environment()
            .with_variable("STAGE", "prod")
            .project("");
        judge(
            &project,
            Tool::new("Bash", &json!({ "command": line })),
            None,
        )
        .verdict()
    };
    assert_eq!(inherited("make deploy"), Some(Verdict::Deny));
    assert_eq!(inherited("STAGE=test make deploy"), None);
    assert_eq!(inherited("env -u STAGE make deploy"), None);
    scratch.git(&["switch", "-c", "feature"]);
    assert_eq!(inherited("make deploy"), None);
    assert_eq!(
        inherited("git checkout main && make deploy"),
        Some(Verdict::Deny)
    );
}

#[test]
fn agent_leaves_out_the_others_and_the_main_agent() {
    let scratch = Scratch::with_config(&rule("tool = 'Bash'\nwhen = { agent = ['post-*'] }"));
    for (agent, expected) in [
        (Some("post-writer"), true),
        (Some("Explore"), false),
        (None, false),
    ] {
        assert_eq!(matches(&scratch, agent, example_call("ls")), expected);
    }
}

#[test]
fn days_and_hours_must_both_hold() {
    let scratch = Scratch::with_config(&rule(
        "tool = '*'\nwhen = { days = ['fri'], hours = '15:00-24:00' }",
    ));
    let project = scratch.project();
    let due = |day, hour, minute| {
        is_due(
            &project.config().rules[0].when,
            date(2026, 3, day).at(hour, minute, 0, 0),
        )
    };
    assert!(due(6, 15, 0) && due(6, 23, 59));
    assert!(!due(6, 14, 59) && !due(5, 16, 0) && !due(7, 0, 0));
}

#[test]
fn a_project_cannot_switch_off_the_users_rule() {
    let weaker = rule("command = 'ls'").replace("deny", "note");
    let scratch = Scratch::with_config(&format!("[guard]\ndisable = ['ours']\n{weaker}"));
    scratch.write(
        scratch.home().join(".claude/hooks.toml"),
        rule("command = 'ls'"),
    );
    let (tool, input) = example_call("ls");
    assert_eq!(
        judge(&scratch.project(), Tool::new(tool, &input), None).verdict(),
        Some(Verdict::Deny)
    );
}

#[test]
fn a_regex_that_does_not_compile_asks() {
    let scratch = Scratch::with_config(&rule("content = '('"));
    let (tool, input) = example_call("Write: a.md");
    let judgement = judge(&scratch.project(), Tool::new(tool, &input), None);
    assert!(
        judgement.told(Verdict::Ask).contains("hooks.toml:5"),
        "{judgement:?}"
    );
}

#[test]
fn unless_says_must() {
    assert_sorts(
        "command = 'uv run'\nunless = '--frozen'",
        &[
            "uv run pytest",
            "uv run --frozen a && uv run b",
            "echo --frozen; uv run a",
        ],
        &[
            "uv run --frozen pytest",
            "uv --frozen run pytest",
            "uv sync",
        ],
    );
}

#[test]
fn an_exclamation_mark_excepts_a_name() {
    let keys = "command = 'make'\nwhen.branch = ['!main']";
    assert_sorts(keys, &["git switch -c a && make"], &["make"]);
    let keys = "command = 'make'\nwhen.branch = ['!a/old', 'a/*']";
    assert_sorts(
        keys,
        &["git switch -c a/b && make"],
        &["make", "git switch -c a/old && make"],
    );
    let keys = "command = 'make'\nwhen.env.CI = '!true'";
    assert_sorts(keys, &["make", "CI=0 make"], &["CI=true make"]);

    let scratch = Scratch::with_config(&rule("tool = 'bash'\nwhen.agent = ['!writer']"));
    for (agent, expected) in [
        (Some("blog:Writer"), false),
        (Some("Explore"), true),
        (None, true),
    ] {
        assert_eq!(matches(&scratch, agent, example_call("ls")), expected);
    }
}

#[test]
fn a_program_with_a_slash_is_that_path() {
    assert_sorts(
        "command = './bin/tool run'",
        &[
            "bin/tool run",
            "cd bin && ./tool run",
            "bash bin/tool run",
            "cd posts && ../bin/tool run",
            "\"$ROOT\"/bin/tool run",
            "ssh box ./bin/tool run",
        ],
        &[
            "tool run",
            "/usr/bin/tool run",
            "vendor/bin/tool run",
            "./bin/tool list",
        ],
    );
    assert_sorts(
        "command = 'node_modules/.bin/jest'",
        &["npx jest", "pnpm exec jest"],
        &["/usr/bin/jest"],
    );
    assert_sorts(
        "command = '.venv/bin/pip install'",
        &[".venv/bin/python -m pip install a", "uv run pip install a"],
        &["/usr/bin/pip install a"],
    );
    assert_sorts("command = '*/tool'", &["tool", "bin/tool"], &["tools"]);
    assert_sorts(
        "command = '/usr/*/tool'",
        &["/usr/bin/tool", "sudo /usr/local/bin/tool", "tool"],
        &["./bin/tool", "bin/tool"],
    );
    assert_sorts(
        "command = '/*/tool'",
        &["/usr/bin/tool", "/opt/a/bin/tool", "tool"],
        &["./bin/tool", "cd bin && ./tool", "\"$PWD/bin/tool\""],
    );
    assert_sorts(
        "command = 'bin/rails console'",
        &["cd api && ./bin/rails console"],
        &["/usr/bin/rails console"],
    );
    assert_sorts(
        "command = 'tool'",
        &["tool", "./bin/tool", "/usr/bin/tool"],
        &["tools"],
    );
}

#[cfg(unix)]
#[test]
fn a_bare_name_is_the_file_that_path_finds() {
    use std::os::unix::fs::PermissionsExt;

    for (command, expected) in [("bin/tool", true), ("/usr/bin/tool", false)] {
        let scratch = Scratch::with_config(&rule(&format!("command = '{command}'")));
        let tool = scratch.write("bin/tool", "");
        std::fs::set_permissions(&tool, PermissionsExt::from_mode(0o755)).unwrap();
        let path = tool.parent().unwrap().to_str().unwrap();
        let project = scratch
            .environment()
            .with_variable("PATH", path)
            .project("");
        let judgement = judge(
            &project,
            Tool::new("Bash", &json!({"command": "tool"})),
            None,
        );
        assert_eq!(judgement.verdict().is_some(), expected, "{command}");
    }
}
