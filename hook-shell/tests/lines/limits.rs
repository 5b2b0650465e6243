//! Input that is built to exhaust time, memory or stack. Each runs on the 1 MB stack that Windows
//! gives a main thread. A hang shows as a test that never ends.

use std::thread;

use hook_shell::{Analysis, Context, Dialect, GapKind, analyze};

fn read(line: &str, dialect: Dialect) -> Analysis {
    let context = Context::new(std::env::temp_dir()).with_dialect(dialect);
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(1 << 20);
        thread
            .spawn_scoped(scope, || analyze(line, &context))
            .unwrap()
            .join()
            .unwrap()
    })
}

fn nested(open: &str, close: &str, levels: usize) -> String {
    format!("{}rm x{}", open.repeat(levels), close.repeat(levels))
}

fn sees_rm(analysis: &Analysis) -> bool {
    analysis
        .invocations
        .iter()
        .any(|run| run.program == "rm" || run.program == "remove-item")
}

const BASH: [(&str, &str); 19] = [
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("$(", ")"),
    ("( ", " )"),
    ("(", ")"),
    ("{ ", "; }"),
    ("if a; then ", "; fi"),
    ("while a; do ", "; done"),
    ("for i in 1; do ", "; done"),
    ("case a in a) ", ";; esac"),
    ("cat <(", ")"),
    ("echo ${a:-$(", ")}"),
    ("echo $((1 + $(", ")))"),
    ("[[ $(", ") ]]"),
    ("a=($(", "))"),
    ("sudo ", ""),
    ("eval ", ""),
    ("time ", ""),
    ("! ", ""),
];

#[test]
fn nesting_is_followed_or_reported_at_any_depth() {
    let others = [
        ("(", ")"),
        ("& { ", " }"),
        ("if (a) { ", " }"),
        ("\"$(", ")\""),
        ("$a = ", ""),
        ("@{a=", "}"),
    ];
    let shapes = BASH.map(|shape| (Dialect::Bash, shape)).into_iter();
    let zsh = [
        ("repeat 9 ", ""),
        ("for a (b) ", ""),
        ("a(b|$(", "))"),
        ("${(f)$(", ")}"),
        ("() ", ""),
        ("if [[ a ]] ", ""),
    ];
    let shapes = shapes.chain(zsh.map(|shape| (Dialect::Zsh, shape)));
    let shapes = shapes.chain(others.map(|shape| (Dialect::PowerShell, shape)));
    let shapes = shapes
        .chain([("(", ")"), ("if exist a ", ""), ("call ", "")].map(|shape| (Dialect::Cmd, shape)));
    for (dialect, (open, close)) in shapes {
        let shallow = read(&nested(open, close, 1), dialect);
        assert!(sees_rm(&shallow), "{open}");
        for levels in [15, 40, 99, 100_000] {
            let deep = read(&nested(open, close, levels), dialect);
            assert!(
                sees_rm(&deep) || !deep.gaps.is_empty(),
                "{levels} times {open}"
            );
        }
    }
}

#[test]
fn what_is_left_open_is_reported() {
    for open in [
        "(", "$(", "${", "${a:-", "$((", "\"$(", "{ ", "if ", "[[ ( ", "<(", "a=(", "$[", "@(",
    ] {
        for count in [40, 100_000] {
            assert!(
                !read(&open.repeat(count), Dialect::Bash).gaps.is_empty(),
                "{count} times {open}"
            );
        }
    }
}

#[test]
fn what_multiplies_is_past_a_limit() {
    let calls: String = (0..40)
        .map(|n| format!("f{}() {{ f{n}; f{n}; }}; ", n + 1))
        .collect();
    for line in [
        format!("echo {}", "{a,b}".repeat(40)),
        format!("echo {}", nested("{a,", "}", 10_000).replace(' ', "")),
        "rm {1..999999999}".to_owned(),
        format!("a=x; {}", "a=$a$a; ".repeat(64)),
        format!("a=(x); {}", "a=(${a[@]} ${a[@]}); ".repeat(64)),
        nested("for i in a b c d; do ", "; done", 20),
        format!("{calls}f40"),
        "a='eval $a; eval $a'; eval $a".to_owned(),
        "x".repeat(9 << 20),
        "a;".repeat(4 << 20),
        "$a".repeat(4 << 20),
    ] {
        let gaps = read(&line, Dialect::Bash).gaps;
        assert!(
            gaps.iter().any(|gap| gap.kind == GapKind::Limit),
            "{line:.40}"
        );
    }
}

#[test]
fn long_lines_are_read_to_the_end() {
    let prose = "It's $HOME (or \"not\"), {a,b} \\$5 and so on.\n".repeat(25_000);
    for start in [
        format!("cat > notes <<'EOF'\n{prose}EOF\n"),
        format!("cat > notes <<EOF\n{prose}EOF\n"),
        format!("git commit -m \"$(cat <<'EOF'\n{prose}EOF\n)\"\n"),
        "echo a; ".repeat(2000),
        "echo $(a) && ".repeat(2000),
        "(a) | ".repeat(2000),
        (0..2000)
            .map(|n| format!("if a; then v{n}=1; fi\n"))
            .collect(),
        (0..2000).map(|n| format!("export v{n}=1 && a\n")).collect(),
        (0..2000).map(|n| format!("cd missing{n}\n")).collect(),
        format!("echo {}; ", "word ".repeat(100_000)),
    ] {
        let analysis = read(&format!("{start}rm x"), Dialect::Bash);
        assert_eq!(analysis.gaps, [], "{start:.40}");
        assert!(sees_rm(&analysis), "{start:.40}");
    }
}
