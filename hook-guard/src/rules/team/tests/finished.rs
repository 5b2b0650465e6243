//! The same rules on a change that has already happened.

use hook_project::testing::Scratch;

use super::rule;
use crate::{FileChange, Verdict, judge_changes};

fn breaches(scratch: &Scratch, path: &str, old: Option<&str>, new: Option<&str>) -> Vec<String> {
    let change = FileChange {
        path: path.as_ref(),
        old: old.map(str::as_bytes),
        new: new.map(str::as_bytes),
        is_committed: None,
    };
    let found = judge_changes(&scratch.project(), None, &[change]);
    found.iter().map(ToString::to_string).collect()
}

#[test]
fn content_names_each_added_line() {
    let scratch = Scratch::with_config(&rule("files = ['*.py']\ncontent = '(?m)noqa$'"));
    let (old, new) = (
        "a noqa\r\nb\r\n",
        "c noqa\r\nx\r\na noqa\r\nb\r\na noqa\r\n",
    );
    assert_eq!(
        breaches(&scratch, "a.py", Some(old), Some(new)),
        ["[ours] a.py:1: No.", "[ours] a.py:5: No."]
    );
    for (path, new) in [
        ("a.md", Some(new)),
        ("../a.py", Some(new)),
        ("a.py", Some("\0noqa")),
        ("a.py", None),
    ] {
        assert_eq!(breaches(&scratch, path, Some(old), new), [""; 0], "{path}");
    }
}

#[test]
fn change_and_unless_go_by_the_last_commit() {
    let scratch = Scratch::with_config(&rule(
        "files = ['*.py']\nchange = ['create']\nunless = 'MIT'",
    ));
    scratch.write("old.py", "a");
    scratch.commit();
    assert_eq!(
        breaches(&scratch, "new.py", Some("a"), Some("b")),
        ["[ours] new.py: No."]
    );
    assert_eq!(breaches(&scratch, "new.py", None, Some("MIT")), [""; 0]);
    assert_eq!(breaches(&scratch, "old.py", Some("a"), Some("b")), [""; 0]);
}

#[test]
fn a_rule_about_a_call_or_another_branch_is_left_out() {
    for keys in [
        "command = 'cat'",
        "tool = 'Read'",
        "when.branch = ['!main']",
    ] {
        let scratch = Scratch::with_config(&rule(&format!("files = ['*']\n{keys}")));
        scratch.commit();
        assert_eq!(breaches(&scratch, "a", None, Some("a")), [""; 0], "{keys}");
    }
}

#[test]
fn a_read_only_file_is_reported_as_a_whole() {
    let scratch = Scratch::with_config("guard.read_only = ['gen']");
    let change = FileChange {
        path: &scratch.root().join("gen/a.ts"),
        old: Some(b"a"),
        new: None,
        is_committed: Some(true),
    };
    let found = &judge_changes(&scratch.project(), None, &[change])[0];
    assert_eq!(
        (&*found.rule, found.verdict, found.is_about_text),
        ("read-only", Verdict::Deny, false)
    );
}
