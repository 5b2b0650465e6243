//! Stop hooks that never let the agent stop.

use hook_core::event::EventKind::{Stop, SubagentStop};
use hook_shell::{Analysis, Invocation, Language};

use super::source::{self, Source, enclosing, regex};
use crate::diagnosis::Diagnosis;
use crate::scopes::Hook;

/// The field by which the host says that the agent has been sent back already.
pub const FLAG: &str = "stop_hook_active";

/// What sends the agent back to work. At a stop, context does that too.
const ANSWER: &str = r#"decision\\?["']?\s*[:=]\s*\\?["']block|additionalContext"#;
const EXIT_2: &str = r"(?:[eE]xit\(|exitCode\s*=)\s*2\b";

/// Commands that are not put in a script to decide anything.
const PLAIN: [&str; 11] = [
    "", "cat", "cd", "date", "echo", "jq", "mkdir", "printf", "read", "set", "true",
];

/// The lines that open a block which always runs, and those that a statement goes on from.
const ALWAYS_ENTERED: &str = r#"^\s*(?:try\b|if __name__|(?:async )?(?:def|function) main\(|process\.stdin\.on\(|(?:const |let )?[\w.]+(?: =|\()[\w.({\s]*$|[\w"]+\s*"?: \{)"#;

/// Whether the host waits for the hook at every stop.
pub fn applies(hook: &Hook) -> bool {
    let handler = &hook.handler;
    matches!(hook.event, Stop | SubagentStop)
        && !handler.background
        && !handler.async_rewake
        && !handler.once
}

/// Finds a hook whose code has no way past its block. `sources` are its line and its scripts.
pub fn by_reading(hook: &Hook, sources: &[Source]) -> Option<Diagnosis> {
    let problem = "the hook blocks every time, and never reads `stop_hook_active`";
    (applies(hook) && never_lets_go(sources)).then(|| finding(hook, problem).fault_if(true))
}

fn never_lets_go(sources: &[Source]) -> bool {
    let Some((line, scripts)) = sources.split_first() else {
        return false;
    };
    // The line may start a script only at times, or drop its answer.
    let only_starts =
        !regex(r"[;|>]|\bif\b").is_match(&line.skeleton) && !waits_on_a_command(&line.skeleton);
    !source::joined(sources).contains(FLAG)
        && (always_blocks(line) || (only_starts && scripts.iter().any(always_blocks)))
}

fn always_blocks(source: &Source) -> bool {
    match (source.commands(), source.language) {
        (Some(analysis), _) => shell_blocks(source, &analysis),
        (None, Language::Python | Language::JavaScript) => program_blocks(source),
        _ => false,
    }
}

/// What follows `echo … &&` always runs, and what follows `npm test &&` does not.
fn waits_on_a_command(skeleton: &str) -> bool {
    let plain = regex(r"\b(?:echo|printf|cat|cd)\b(?:[^;&|\n]|>&)*&&");
    plain.replace_all(skeleton, " ").contains("&&")
}

fn shell_blocks(source: &Source, analysis: &Analysis) -> bool {
    let lines = Vec::from_iter(source.skeleton.lines());
    let up_to = |run: &Invocation| lines[..run.line.min(lines.len())].join("\n");
    let (answer, hidden) = (regex(ANSWER), regex(r"(?:\$\(|>|[^|]\|[^|])[^\n]*$"));
    let blocks = |run: &Invocation| match &*run.program {
        "exit" => run.args.first().is_some_and(|code| code == "2"),
        "echo" | "printf" | "cat" | "jq" => {
            let mut words = run.args.iter().chain(&run.stdin);
            // A `jq` program may branch by itself.
            words.any(|it| answer.is_match(it.text()) && !it.text().contains(" then "))
                && !hidden.is_match(&up_to(run))
        }
        _ => {
            (run.code()).is_some_and(|(language, code)| always_blocks(&Source::new(language, code)))
        }
    };
    let runs = &analysis.invocations;
    let Some(at) = runs.iter().position(blocks) else {
        return false;
    };
    let (earlier, code) = (&runs[..at], up_to(&runs[at]));
    let ends_on_failure = regex(r"\bset -\w*e").is_match(&code);
    // `cd "$CLAUDE_PROJECT_DIR" || exit 1` is no way out in a real session.
    let gives_up = regex(r"^\s*cd\b[^;&|]*\|\| *exit[ \d]*$");
    let may_end = |run: &Invocation| match &*run.program {
        "exit"
            if lines
                .get(run.line.saturating_sub(1))
                .is_some_and(|line| gives_up.is_match(line)) =>
        {
            false
        }
        "exit" | "exec" | "source" | "." => true,
        other => ends_on_failure && !PLAIN.contains(&other),
    };
    let may_return = regex(r"\breturn\b").is_match(&code);
    runs[at].is_certain && !earlier.iter().any(may_end) && !may_return && !waits_on_a_command(&code)
}

fn program_blocks(source: &Source) -> bool {
    let (code, skeleton) = (&*source.code, &*source.skeleton);
    let returns_2 = (regex(r"\breturn 2\b").find(skeleton)).filter(|_| code.contains("xit(main("));
    let found = [
        regex(ANSWER).find(code),
        regex(EXIT_2).find(skeleton),
        returns_2,
    ];
    let Some(end) = found.into_iter().flatten().map(|it| it.end()).min() else {
        return false;
    };
    let (before, after) = skeleton.split_at(end);
    let own_line = before.rsplit('\n').next().unwrap_or_default();
    let branches = regex(r"\b(?:if|else|case|catch|except|function|lambda|and|or)\b|\?|&&|\|\||=>");
    let always_entered = regex(ALWAYS_ENTERED);
    // An answer that is first kept in a variable may be printed only at times.
    let is_kept = enclosing(before)
        .chain([own_line])
        .any(|line| line.contains(" = "));
    let is_used_at_times = is_kept && branches.is_match(&after.replace("if __name__", ""));
    // Giving up on input that cannot be read is no way out in a real session.
    let ways_out = regex(r"\b(?:return|exit|raise|throw)\b");
    let gives_up = regex(r"\b(?:except|catch)\b");
    let has_way_out = ways_out
        .find_iter(&before[..end - own_line.len()])
        .any(|way| {
            let innermost = enclosing(&before[..way.end()]).next();
            !innermost.is_some_and(|line| gives_up.is_match(line))
        });
    enclosing(before).all(|line| always_entered.is_match(line))
        && !branches.is_match(own_line)
        && !is_used_at_times
        && !has_way_out
}

pub fn finding(hook: &Hook, problem: &str) -> Diagnosis {
    Diagnosis::warning("endless-stop", hook.place.clone(), problem)
        .effect("The agent is sent back again and again. The host gives up only after 8 blocks with no tool call between them.")
        .fix("Let the agent stop when `stop_hook_active` is true in the payload.")
}

#[cfg(test)]
mod tests {
    use hook_shell::Language::{JavaScript, Python, Shell};

    use super::*;

    const BLOCK: &str = r#"{"decision": "block", "reason": "Check if the tests pass?"}"#;

    fn is_endless(language: Language, script: &str) -> bool {
        let script = script.replace("BLOCK", BLOCK);
        never_lets_go(&[Source::new(Shell, "./hook"), Source::new(language, &script)])
    }

    #[test]
    fn a_block_with_no_way_around_it_is_found() {
        for (language, script) in [
            (Shell, "set -euo pipefail\necho more >&2\nexit 2"),
            (Shell, "# TODO: stop_hook_active\nexit 2"),
            (Shell, "IN=$(cat || true)\ncat <<EOF\nBLOCK\nEOF\nexit 0"),
            (
                Shell,
                "if [ -f a ]; then m=a; else m=b; fi\necho $m >&2\nexit 2",
            ),
            (Shell, "jq -n '{decision: \"block\"}'"),
            (Shell, "python3 -c 'import sys; sys.exit(2)'"),
            (Python, "\"\"\"Runs if it stops.\"\"\"\nraise SystemExit(2)"),
            (
                Python,
                "try:\n    load()\nexcept ValueError:\n    exit(0)\nexit(2)",
            ),
            (
                Python,
                "def main():\n    out = BLOCK\n    print(out)\nif __name__ == '__main__':\n    main()",
            ),
            (
                JavaScript,
                "process.stdin.on('end', () => {\n  console.log(JSON.stringify(BLOCK))\n})",
            ),
            (JavaScript, "process.exitCode = 2"),
            (Shell, "cd \"$DIR\" || exit 1\nexit 2"),
            (Python, "def main():\n    return 2\nsys.exit(main())"),
        ] {
            assert!(is_endless(language, script), "{script}");
        }
    }

    #[test]
    fn a_block_that_depends_on_something_is_not() {
        for (language, script) in [
            (
                Shell,
                "block() { echo \"$1\" >&2; exit 2; }\nnpm test || block red",
            ),
            (Shell, "grep -q TODO a && {\n  exit 2\n}"),
            (Shell, "if grep -q TODO a; then\n  exit 2\nfi"),
            (Shell, "[ -f done ] && exit 0\nexit 2"),
            (Shell, "set -e\ngrep -q TODO a\nexit 2"),
            (Shell, "OUT='BLOCK'\nnpm test || echo \"$OUT\""),
            (Shell, "OUT=$(echo 'BLOCK')\nnpm test || echo \"$OUT\""),
            (Shell, "echo done  # exit 2 would block"),
            (
                Python,
                "def block():\n    print(BLOCK)\nif is_red():\n    block()",
            ),
            (Python, "OUT = BLOCK\nif is_red():\n    print(OUT)"),
            (
                Python,
                "\"\"\"Codes:\n  exit(2) blocks\n\"\"\"\nprint('exit(2)')",
            ),
            (
                Python,
                "def main():\n    if is_green():\n        return\n    exit(2)",
            ),
            (
                JavaScript,
                "function block() { console.log(BLOCK) }\nif (red) block()",
            ),
            (JavaScript, "/*\n * exit(2) blocks\n */"),
        ] {
            assert!(!is_endless(language, script), "{script}");
        }
        let dropped = ["./hook || true", "exit 2"].map(|text| Source::new(Shell, text));
        assert!(!never_lets_go(&dropped));
    }
}
