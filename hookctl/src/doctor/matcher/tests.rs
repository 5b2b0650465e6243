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
                "(bash|edit)",
                "bash.*",
                r"Write|Edit:.*\.cs",
            ],
            dead,
        ),
        (
            PreToolUse,
            &["MultiEdit", "Shell", ".*delete.*", ".*write.*"],
            doubtful,
        ),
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
                "Edit|mcp__.*",
                "^(?!Read)",
                "Task",
                "KillShell",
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
        (
            SessionStart,
            &["start", "Startup", "Bash", "startup|Compact"],
            dead,
        ),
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
