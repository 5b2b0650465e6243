//! Seeded, so that every run tries the same lines.

use hook_shell::{Context, Dialect, analyze};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// `RUN` stands for a command line, and `TEXT` for the same in quotes.
const WRAPPERS: &[&str] = &[
    "a && RUN",
    "a || { RUN; }",
    "( RUN )",
    "a | { RUN; } | b",
    "{ RUN; } & wait",
    "if a; then RUN; fi",
    "while a; do RUN; done",
    "for i in 1 2; do RUN; done",
    "case a in a) RUN;; esac",
    "echo \"$( RUN )\"",
    "x=$( RUN )",
    "cat <( RUN )",
    ": ${x:-$( RUN )}",
    "[[ -n $( RUN ) ]]",
    "sh -c TEXT",
    "eval TEXT",
    "trap TEXT EXIT",
    "echo TEXT | bash",
    "bash <<< TEXT",
    "sudo -u a env A=1 timeout 5 nice bash -lc TEXT",
    "ssh host TEXT",
    "docker exec db sh -c TEXT",
    "ls | xargs sh -c TEXT",
    "find . -exec sh -c TEXT ';'",
];

const TEXTS: &[&str] = &[
    "echo TEXT",
    "git commit -m TEXT",
    "grep -e TEXT file",
    "x=TEXT",
    "cat <<< TEXT > notes",
];

const PIECES: &[&str] = &[
    " ",
    " ",
    "\n",
    ";",
    "&&",
    "|",
    "&",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "[[",
    "]]",
    "'",
    "\"",
    "`",
    "\\",
    "$",
    "$(",
    "${",
    "$((",
    "$'",
    "<",
    ">",
    "<<",
    "<<<",
    "<(",
    "2>&1",
    "#",
    "=",
    ",",
    "..",
    "*",
    "?",
    "~",
    "!",
    "@",
    "%",
    ":",
    "-",
    "/",
    "+",
    "^",
    ".",
    "::",
    "a",
    "1",
    "é",
    "\u{f0000}",
    "\0",
    "\r",
    "$a",
    "a=",
    "@'\n",
    "\n'@",
    "if ",
    "then ",
    "fi",
    "for ",
    " in ",
    "do ",
    "done",
    "case ",
    "esac",
    "f()",
    "f ",
    "eval ",
    "sh -c ",
    "echo ",
    "printf ",
    "cd ",
    "xargs ",
    "find -exec ",
    "env -S ",
    "cmd /c ",
    "pwsh -c ",
    "iex ",
    "set ",
    "ln -s ",
    "git switch ",
    "docker container ",
];

fn wrap(line: &str, template: &str) -> String {
    match template.split_once("RUN") {
        Some((before, after)) => format!("{before}{line}{after}"),
        None => template.replacen("TEXT", &quoted(line), 1),
    }
}

fn removes(line: &str, target: &str) -> bool {
    let analysis = analyze(line, &Context::new(std::env::temp_dir()));
    assert_eq!(analysis.gaps, [], "{line}");
    analysis
        .invocations
        .iter()
        .any(|run| run.program == "rm" && run.args == ["-rf", target])
}

fn wrapped() -> impl Strategy<Value = (String, String)> {
    ("[ -z|~é\n]{1,8}", vec(select(WRAPPERS), 0..5)).prop_map(|(target, wrappers)| {
        let line = format!("rm -rf {}", quoted(&target));
        (
            wrappers
                .iter()
                .fold(line, |line, template| wrap(&line, template)),
            target,
        )
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_wrapped_command_is_still_seen((line, target) in wrapped()) {
        prop_assert!(removes(&line, &target));
    }

    #[test]
    fn a_quoted_command_is_text((line, target) in wrapped(), template in select(TEXTS)) {
        prop_assert!(!removes(&wrap(&line, template), &target));
        let document = format!("cat <<'THE END'\n{line}\nTHE END");
        prop_assert!(!removes(&document, &target));
    }

    #[test]
    fn no_input_panics(pieces in vec(select(PIECES), 0..24)) {
        for dialect in [Dialect::Bash, Dialect::Zsh, Dialect::PowerShell, Dialect::Cmd] {
            let context = Context::new(std::env::temp_dir()).with_home("/home/me").with_dialect(dialect);
            let analysis = analyze(&pieces.concat(), &context);
            for run in &analysis.invocations {
                for word in &run.args {
                    prop_assert!(word.text().starts_with(word.prefix()) && word.text().ends_with(word.suffix()));
                    run.place.entry(word);
                    word.matches(&run.to_string());
                }
            }
            prop_assert!(analysis.gaps.iter().all(|gap| !gap.to_string().is_empty()));
        }
    }
}
