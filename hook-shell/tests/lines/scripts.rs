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
        "while [ $# -gt 0 ]; do case $1 in build) b=1;; *) b=2; no;; esac; shift; done; [ $b = 1 ] && yes",
        "b=0; for a; do case $a in -x) b=1;; esac; done; [ $b = 0 ] && yes",
        "b=0; shift; while [[ $# -gt 0 ]]; do b=1; no; shift; done; [ $b = 0 ] && yes",
        "case $1 in build) b=1;& c) b=2;; esac; [ $b = 1 ] && no",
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

#[test]
fn a_sourced_file_gives_its_variables_and_lists_nothing() {
    let context = Context::new("/").with_sourced_files(|path| {
        let text = match path.file_name()?.to_str()? {
            "vars.sh" => "out=$base/dist; now=$(date); hidden; . ./more.sh",
            "more.sh" => "[ -n \"$seen\" ] && return; more=b",
            "loop.sh" => "out=a; . ./loop.sh; . ./loop.sh",
            _ => return None,
        };
        Some(text.to_owned())
    });
    let seen = |line| {
        let analysis = analyze(line, &context);
        assert!(analysis.gaps.is_empty() && analysis.invocations.len() == 2);
        let known = |word: &Word| word.known().unwrap_or("?").to_owned();
        Vec::from_iter(analysis.invocations[1].args.iter().map(known))
    };
    assert_eq!(
        seen("base=web; . ./vars.sh; rm $out $now $more"),
        ["web/dist", "?", "?"]
    );
    assert_eq!(seen(". ./loop.sh; rm $out"), ["a"]);
}
