//! What a caller needs in order to read a script's file.

use hook_shell::{Context, Word, analyze};

#[test]
fn a_command_knows_its_line() {
    let text = "#!/bin/sh\r\nf() {\r\n  one \\\r\n    x\r\n}\r\ntwo $(\r\n  three)\r\nf; sh -c 'four\r\nfive'";
    let analysis = analyze(text, &Context::new("/"));
    let lines: Vec<_> = (analysis.invocations.iter())
        .map(|run| (&*run.program, run.line))
        .collect();
    let expected = [
        ("three", 7),
        ("two", 6),
        ("one", 3),
        ("sh", 8),
        ("four", 8),
        ("five", 8),
    ];
    assert_eq!(lines, expected);
    assert_eq!(analyze("a\n\nb 'c", &Context::new("/")).gaps[0].line, 3);
}

#[test]
fn a_command_is_certain_only_on_the_path_that_the_arguments_choose() {
    let context = Context::new("/").with_arguments(&["x.sh", "build"].map(Word::from));
    for line in [
        "case $1 in reset) no;; b*|c) yes;; *) no;; esac; yes",
        "case $X in a) no;; *) no;; esac",
        "if [ \"$1\" = reset ]; then no; elif [[ $1 == bu* ]]; then yes; else no; fi",
        "if [ -n \"$X\" ]; then no; else no; fi; if a; then no; fi; yes",
        "a && yes || no; [ -z \"$2\" ] && yes; [ \"$X\" ] && no; ! test \"$1\" || yes",
        "if [ $# -lt 1 ]; then no; exit; fi; [ $# -eq 1 ] && yes",
        "while a; do no; done; for x in 1 2; do yes; done",
        "[ \"$1\" = --force ] || exit 1; no",
        "a || exit; (exit); f() { return; no; }; f; yes",
    ] {
        let analysis = analyze(line, &context);
        for name in ["yes", "no"] {
            let mut runs = analysis
                .invocations
                .iter()
                .filter(|run| run.program == name);
            assert_eq!(runs.clone().next().is_some(), line.contains(name), "{line}");
            assert!(
                runs.all(|run| run.is_certain == (name == "yes")),
                "`{name}` in `{line}`"
            );
        }
    }
}
