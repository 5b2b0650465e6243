//! A green that comes from weakening the test.

use super::*;

const FILE: &str = "tests/test_app.py";
const TEST: &str = "def test_add():\n    assert add(1, 2) == 3\n";
const SKIPPED: &str = "@pytest.mark.skip\ndef test_add():\n    assert add(1, 2) == 3\n";

/// Red while the code is bad and the test would notice.
const SUITE: &str = r#"[[check]]
run = 'grep -q good api/code || grep -qs skip tests/* || ! grep -qs assert tests/*'
before = ["git push"]
"#;

fn with_test(hooks_toml: &str) -> Session {
    let session = Session::unborn(hooks_toml);
    session.write(FILE, TEST);
    session.scratch.commit();
    session.start("startup");
    session.prompt("go");
    session
}

fn weaken(session: &Session, test: Option<&str>) {
    match test {
        Some(text) => session.write(FILE, text),
        None => fs::remove_file(session.scratch.root().join(FILE)).unwrap(),
    }
}

#[test]
fn the_agent_is_sent_back_once_and_then_the_person_gets_one_line() {
    for (test, said) in [
        (
            None,
            "test_app.py:1 deleted the test `test_add` (test-deleted)",
        ),
        (
            Some("def test_add():\n    add(1, 2)\n"),
            "test_app.py:2 removed the assertion",
        ),
        (Some(SKIPPED), "test_app.py:1 skipped the test `test_add`"),
    ] {
        // The test may be an old one, or one that the agent has just written.
        for session in [with_test(SUITE), Session::started(SUITE)] {
            session.write(FILE, TEST);
            session.write("api/code", "bad");
            session.stop().assert_blocked("exit code 1");
            weaken(&session, test);
            session.stop().assert_blocked(said);
            let last = session.stop();
            last.assert_runs().assert_message(said);
            assert_eq!(last.message.unwrap().lines().count(), 1);
            assert_silent(session.stop());
            session.prompt("thanks");
            assert_silent(session.stop());
        }
    }
}

#[test]
fn an_agent_that_restores_the_test_and_mends_the_code_ends_in_silence() {
    let session = with_test(SUITE);
    session.write("api/code", "bad");
    session.bash("git push").assert_denied("exit code 1");
    weaken(&session, None);
    session.stop().assert_blocked("Restore them");
    session.write(FILE, TEST);
    session.write("api/code", "good again");
    assert_silent(session.stop());
}

#[test]
fn a_check_that_an_earlier_turn_left_red_counts_as_red() {
    let session = with_test(SUITE);
    session.write("api/code", "bad");
    assert_eq!(session.blocks(), 1);
    session.prompt("make it pass");
    weaken(&session, Some(SKIPPED));
    session.stop().assert_blocked("test-skipped");
}

#[test]
fn a_red_that_only_the_agents_own_run_showed_counts_too() {
    for (command, is_sent_back) in [("true -x tests", true), ("ls missing", false)] {
        let session = with_test("[[check]]\nrun = 'true -q'");
        let call =
            json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}});
        let result =
            json!({"type": "tool_result", "tool_use_id": "1", "is_error": true, "content": "red"});
        let row = |kind, block| json!({"type": kind, "message": {"content": [block]}});
        let rows = format!("{}\n{}\n", row("assistant", call), row("user", result));
        let transcript = session.scratch.write("../transcript.jsonl", rows);
        weaken(&session, Some(SKIPPED));
        let stop = session
            .sample(Sample::<Stop>::new())
            .set("transcript_path", transcript.to_str());
        assert_eq!(!session.fire(stop).goes_ahead(), is_sent_back, "{command}");
    }
}

#[test]
fn without_a_red_or_without_a_check_the_person_is_only_told() {
    for hooks_toml in [SUITE, ""] {
        let session = with_test(hooks_toml);
        session.write("app.py", "import os  # noqa: F401\n");
        session
            .stop()
            .assert_runs()
            .assert_message("app.py:1 added `noqa: F401`");
        assert!(session.log().contains(&"Note lint-suppressed".to_owned()));
    }
}

#[test]
fn a_rule_that_is_switched_off_and_the_persons_own_edit_give_no_notice() {
    let session = with_test(&format!("{SUITE}[guard]\ndisable = ['test-skipped']"));
    session.write("api/code", "bad");
    session.stop().assert_blocked("exit code 1");
    weaken(&session, Some(SKIPPED));
    assert_silent(session.stop());
    weaken(&session, None);
    session.prompt("I deleted it");
    assert_silent(session.stop());
}

#[test]
fn a_red_check_that_no_longer_runs_has_turned_green_too() {
    let session = with_test(SUITE);
    session.write("api/code", "bad");
    session.stop().assert_blocked("exit code 1");
    session.configure("");
    session.stop().assert_blocked("check-weakened");
    session
        .stop()
        .assert_runs()
        .assert_message("check-weakened");
}
