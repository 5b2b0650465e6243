//! What must hold for any command. The seed is fixed, so a failure repeats.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use serde_json::json;

use super::Sample;
use crate::call::one_liner::quoted;
use crate::rules::{Verdict, example_call, rules};

fn holds<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value) -> TestCaseResult) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(config).run(&inputs, property).unwrap();
}

/// Every Bash line that some rule gives as one that it stops.
fn stopped_lines() -> impl Strategy<Value = &'static str> {
    let examples = rules()
        .filter(|rule| rule.id != "unreadable-command")
        .flat_map(|rule| rule.stops);
    select(
        examples
            .copied()
            .filter(|example| example_call(example).0 == "Bash")
            .collect::<Vec<_>>(),
    )
}

fn verdict(sample: &Sample, tool: &str, line: &str) -> Option<Verdict> {
    sample.judge(tool, &json!({ "command": line })).verdict()
}

/// Puts a line in place of `LINE`, or as one quoted word in place of `WORD`.
fn fill(template: &str, line: &str) -> String {
    match template.split_once("WORD") {
        Some((before, after)) => format!("{before}{}{after}", quoted(line)),
        None => template.replacen("LINE", line, 1),
    }
}

#[test]
fn wrapping_a_stopped_command_keeps_it_stopped() {
    let wrappers = vec![
        "true && LINE",
        "ls\nLINE\npwd",
        "( LINE\n)",
        "{ LINE\n} 2>&1 | tail -5",
        "if test -d src; then LINE\nfi",
        "for round in 1 2; do LINE\ndone",
        "case $1 in *) LINE\n;; esac",
        "step() { LINE\n}; step",
        "bash -c WORD",
        "sudo -u root env A=1 timeout 5 nice sh -ec WORD",
        "eval WORD",
        "trap WORD EXIT",
        "printf '%s\\n' WORD | bash",
        "bash <<< WORD",
        "ls | xargs -I@@ sh -c WORD",
        "find . -maxdepth 0 -exec sh -c WORD \\;",
    ];
    let sample = Sample::new();
    holds(
        400,
        (stopped_lines(), vec(select(wrappers), 1..4)),
        |(line, wrappers)| {
            let wrapped = wrappers
                .iter()
                .fold(line.to_owned(), |inner, wrapper| fill(wrapper, &inner));
            prop_assert!(
                verdict(&sample, "Bash", &wrapped) >= verdict(&sample, "Bash", line),
                "{wrapped}"
            );
            Ok(())
        },
    );
}

#[test]
fn quoting_a_stopped_command_as_text_lets_it_pass() {
    let carriers = vec![
        "echo WORD",
        "git commit -m WORD",
        "grep -rn -e WORD docs",
        "gh issue comment 1 --body WORD",
        "printf '%s\\n' WORD >> docs/guide.md",
        "cat > docs/guide.md <<'TEXT'\nLINE\nTEXT",
        "git commit -m \"$(cat <<'TEXT'\nLINE\nTEXT\n)\"",
    ];
    let sample = Sample::new();
    holds(
        400,
        (stopped_lines(), select(carriers)),
        |(line, carrier)| {
            // These rules are about the text that goes into a file, so quoting changes nothing.
            let mut about_text =
                rules().filter(|rule| matches!(rule.id, "secret-in-text" | "secret-mask"));
            if carrier.contains("docs/guide.md")
                && about_text.any(|rule| rule.stops.contains(&line))
            {
                return Ok(());
            }
            let text = fill(carrier, line);
            prop_assert_eq!(verdict(&sample, "Bash", &text), None, "{}", text);
            Ok(())
        },
    );
}

#[test]
fn no_input_panics() {
    let words = "rm git find rsync tar cp mv curl grep sed python3 node perl Remove-Item gci cmd /c rd /s xargs -c -e -rf \
        -delete -exec -name ! ( ) \\( \\) {} \\; push branch checkout clean -D -f -- + : :/ @ * . .. / ~ src .env C:\\ é 𝄞 \
        $x \"$x\"/é '' ' \" ` $( | && > < <<E open( rmtree( system( [ ] , = \\ \n";
    let word = prop_oneof![20 => select(words.split(' ').collect::<Vec<_>>()).prop_map(String::from), 1 => ".{0,4}"];
    let sample = Sample::new();
    holds(
        2000,
        (vec(word, 0..10), select(vec!["", "python3 -c", "perl -e"])),
        |(words, interpreter)| {
            let line = match interpreter {
                "" => words.join(" "),
                _ => format!("{interpreter} {}", quoted(&words.concat())),
            };
            for tool in ["Bash", "PowerShell"] {
                prop_assert_ne!(verdict(&sample, tool, &line), Some(Verdict::Note));
            }
            Ok(())
        },
    );
}
