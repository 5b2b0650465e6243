use super::*;

#[test]
fn a_matcher_is_dead_doubtful_or_fine() {
    let (dead, doubtful, fine) = (Some(true), Some(false), None);
    let cases: [(_, &[&str], _); 9] = [
        (
            PreToolUse,
            &[
                "bash",
                "Wrtie",
                "Edit|write",
                "Bash Edit",
                " ",
                "mcp__github",
                "^bash$",
            ],
            dead,
        ),
        (
            PreToolUse,
            &[
                r"Edit:.*\.cs",
                r".*\.py$",
                "Bash(git *)",
                "Bash(*)",
                "Bash.*rm",
                "*.ts",
                "(?i)bash",
            ],
            dead,
        ),
        (PreToolUse, &["MultiEdit", "Shell", ".*delete.*"], doubtful),
        (
            PreToolUse,
            &[
                "",
                "*",
                ".*",
                "Bash*",
                "Edit|MultiEdit|Write",
                "Bash|bash",
                "Notebook.*",
                "^(?!Read)",
                "Task",
            ],
            fine,
        ),
        (
            PostToolUse,
            &[
                "mcp__db__query",
                "mcp__my-db__.*",
                "mcp__.*__write.*",
                "mcp__git__*",
                "^mcp__",
            ],
            fine,
        ),
        (SessionStart, &["start", "Startup", "Bash"], dead),
        (SessionStart, &["startup|compact", "^(clear|resume)$"], fine),
        (SubagentStop, &["my-agent", "^plugin:.*"], fine),
        (Stop, &["Bash"], doubtful),
    ];
    for (event, matchers, expected) in cases {
        for matcher in matchers {
            assert_eq!(
                doubt(event, matcher).map(|doubt| doubt.is_certain),
                expected,
                "{event} {matcher}"
            );
        }
    }
}

#[test]
fn an_if_is_one_rule_on_a_tool() {
    for rule in [
        "Bash",
        "Bash(git *)",
        "Edit(*.ts)",
        "mcp__db__*",
        "Bash(echo $(date) | x)",
    ] {
        assert_eq!(dead_condition(PreToolUse, rule), None);
        assert!(dead_condition(Stop, rule).is_some());
    }
    for rule in [
        "bash(git *)",
        "Bash(git *",
        "Edit|Write",
        "Bash(a) || Bash(b)",
        "git *",
    ] {
        assert!(dead_condition(PreToolUse, rule).is_some(), "{rule}");
    }
}
