use crate::learning::condense::condense;

const POINT: &str = "never log the whole request body";

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..60).map(|number| line(number) + "\n").collect()
}

#[test]
fn the_remark_survives_wherever_it_stands_in_whatever_paste() {
    let pastes = [
        lines(|n| format!("2026-03-01T10:00:{n:02}Z ERROR db/pool.rs:{n} could not connect")),
        lines(|n| format!("    at handle (/app/src/server.js:{n}:7)")),
        lines(|_| "npm warn deprecated This module is not supported, do not use it.".into()),
        lines(|n| format!("test case {n} failed and should not have")),
        format!(
            "```\n{}```\n",
            lines(|n| format!("{} is not ready", "w".repeat(n % 20 + 1)))
        ),
        lines(|n| format!("{{\"id\":{n},\"ok\":false}}")).replace('\n', "") + "\n",
    ];
    for paste in &pastes {
        for (message, expected) in [
            (format!("{POINT}\n{paste}"), format!("{POINT} …")),
            (format!("{paste}{POINT}"), format!("… {POINT}")),
            (format!("{paste}{POINT}\n{paste}"), format!("… {POINT} …")),
        ] {
            assert_eq!(condense(&message, 300), expected);
            assert_eq!(condense(&message.replace('\n', "\r\n"), 300), expected);
        }
    }
}

#[test]
fn a_remark_on_the_line_of_its_paste_survives() {
    for repeats in 30..50 {
        let paste = "at src/a.rs:12 code=0x1f ".repeat(repeats);
        for message in [
            format!("look at this\n{paste}{POINT}"),
            format!("{POINT} {paste}"),
        ] {
            let short = condense(&message, 300);
            assert!(short.contains(POINT), "{repeats}: {short}");
        }
    }
}

#[test]
fn a_request_is_not_taken_for_a_paste() {
    let trace = lines(|n| format!("  File \"/app/x.py\", line {n}, in handle"));
    assert_eq!(
        condense(&format!("fix src/a.rs src/b.rs\n{trace}"), 300),
        "fix src/a.rs src/b.rs …"
    );

    let wish = "Keep each part simple and readable for everyone on the team\n";
    assert!(condense(&wish.repeat(6), 300).starts_with(wish.repeat(2).trim_end()));
}

#[test]
fn the_closing_request_outranks_a_pasted_review() {
    let review = "The handler should not swallow errors. You must never log the token. \
        This is still wrong, so remove the retry. Always close the pool.\n";
    let request = "Go through these points for me. Start with the second one, in src/a.rs.";
    for gap in ["\n", "\r\n\r\n"] {
        let short = condense(&format!("{}{gap}{request}\n", review.repeat(5)), 300);
        assert!(short.ends_with(request), "{short}");
    }
    let one_line = review.replace('\n', " ").repeat(5) + "Please handle all of these.";
    assert!(condense(&one_line, 300).ends_with("Please handle all of these."));
}

#[test]
fn in_long_prose_a_correction_comes_first() {
    let filler = "The launch is on Tuesday and the readers are developers. ".repeat(8);
    let short = condense(&format!("{filler}Don't use em-dashes. {filler}"), 300);
    assert!(short.contains("… Don't use em-dashes. …"), "{short}");
}

#[test]
fn any_text_comes_out_within_the_limit_and_not_empty() {
    for unit in [
        "x",
        "🦀",
        "不要用破折号。",
        "a b ",
        "1\n",
        ". ",
        "word\u{a0}",
    ] {
        let short = condense(&unit.repeat(2000), 300);
        assert!((100..=300).contains(&short.chars().count()), "{short}");
    }
    assert!(condense(&"x".repeat(1000), 300).starts_with("xxx"));
    let whole = " as  typed\n".repeat(27);
    assert_eq!(condense(&whole, 300), whole);
}
