//! What a message holds that tells the agent nothing after a compaction.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::words::{assents, words};

/// Stands where a stack trace was.
pub(super) const TRACE: &str = "[stack trace]";

/// The shapes of a frame, without its indentation.
const FRAMES: [&str; 10] = [
    r"at \S.*(:\d+:\d+\).*|:\d+\)?|:line \d+|\((Native Method|Unknown Source|<anonymous>|index \d+)\))( \{| ~?\[.*\])?$",
    r"at [\w.<>`+$]+(\(.*\))?$", // .NET without line numbers, React
    r"\S* ?@ ?\S+\.[cm]?[jt]sx?(\?\S*)?:\d+", // A browser's console
    r#"File ".*", line \d+"#,    // Python
    r"Traceback \(most recent call last\):|stack backtrace:|goroutine \d+ \[",
    r"\d+: +(0x[0-9a-f]+ - )?\S*(::|rust_begin_unwind)", // Rust
    r"\S+\.go:\d+( \+0x[0-9a-f]+)?$|[\w./*()-]+\.[\w.]+\(((0x|\{0x|\.\.\.).*)?\)$",
    r"(from )?\S+\.rb:\d+:in [`'][^']*'$",
    r"#\d+ +(0x[0-9a-f]+ |\S+\(\d+\): |\{main\})", // gdb, PHP
    r"\.\.\. \d+ (more|common frames omitted)$",
];

/// Whether a message only answers a question, which the compaction has removed.
pub(super) fn is_bare_assent(text: &str) -> bool {
    let words = words(text);
    // A bare "2" or "yes, B" picks from a list that is gone too.
    let is_pick = |word: &str| {
        let mut parts = word.split('+');
        parts.all(|part| matches!(part.as_bytes(), [b'0'..=b'9' | b'a'..=b'd'])) || word == "option"
    };
    text.len() < 60 && words.iter().all(|word| assents(word) || is_pick(word))
}

/// The lines of a message, with each run of frames replaced by [`TRACE`]. The error itself stays.
pub(super) fn without_traces(text: &str) -> Vec<&str> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("^(?:{})", FRAMES.join("|"))).expect("the tests compile it")
    });
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<_> = text.lines().collect();
    // Python prints the source of a frame below it, indented further.
    let mut source_beyond = None;
    let is_frame: Vec<_> = (lines.iter())
        .map(|line| {
            let is_frame = FRAME.is_match(line.trim());
            let is_source = source_beyond.is_some_and(|depth| indent(line) > depth);
            if !is_source {
                source_beyond = (is_frame && line.contains("File \"")).then(|| indent(line));
            }
            is_frame || is_source
        })
        .collect();
    let marked: Vec<_> = lines.into_iter().zip(is_frame).collect();
    let runs = marked.chunk_by(|one, next| one.1 && next.1);
    // One such line by itself points at a place, and is no trace.
    runs.map(|run| if run.len() > 1 { TRACE } else { run[0].0 })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frames_go_and_the_words_around_them_stay() {
        for frames in [
            "    at handle (/app/a.js:3:7)\n    at async Promise.all (index 0)\n    at /app/b.js:1:1",
            "Traceback (most recent call last):\n  File \"a.py\", line 3, in f\n    g()\n    ^^^",
            "\tat com.shop.Cart.add(Cart.java:12)\n\tat sun.Thread.run(Native Method)\n\t... 9 more",
            "   at Shop.Cart.Add(Int32 n) in C:\\Cart.cs:line 4\n   at Shop.Program.Main()",
            "stack backtrace:\n   0: rust_begin_unwind\n   1: shop::add\n      at ./src/a.rs:3:5",
            "goroutine 1 [running]:\nmain.add(0x1, 0x2)\n\t/app/a.go:8 +0x1d\nmain.main()",
            "    at div\n    at Tab (http://localhost/a.js:5:3)Understand this error\n    at App",
            "render @ chunk.js:12\n(anonymous) @ app.tsx:3\nadd@http://localhost/a.js?v=1:3:7",
            "\tfrom a.rb:3:in 'add'\n\tfrom a.rb:9:in `<main>'",
        ] {
            let message = format!("Fix this:\n{frames}\nKeyError: 'id'\nat noon, then deploy");
            assert_eq!(
                without_traces(&message),
                ["Fix this:", TRACE, "KeyError: 'id'", "at noon, then deploy"]
            );
        }
        assert_eq!(without_traces("look\nat a.js:3"), ["look", "at a.js:3"]);
    }

    #[test]
    fn a_yes_with_a_wish_is_not_bare() {
        let messages = [
            "Yes!",
            "ok, go ahead",
            "Yeah, let's do this",
            "2.",
            "ok, option B",
            "1+2",
            "yes, but in Rust",
            "no",
            "commit it",
        ];
        assert_eq!(
            messages.map(is_bare_assent),
            [true, true, true, true, true, true, false, false, false]
        );
    }
}
