//! `{files}`, `{base}` and `at_stop`.

use super::*;

fn passed(session: &Session) -> Vec<String> {
    let text = fs::read_to_string(session.scratch.root().join("../passed")).unwrap_or_default();
    text.split_terminator('\0').map(str::to_owned).collect()
}

#[test]
fn names_stay_text_and_a_deleted_file_is_not_passed() {
    let names = [
        "$(touch ran) *",
        "-rf",
        "a'b\"c",
        "line\nbreak",
        "{base} {file0001}",
    ];
    for line in [
        r#"printf '%s\0' {files}"#,
        r#"printf '%s\0' "{files}""#,
        r#"sh -c 'printf "%s\0" {files}'"#,
    ] {
        let session = Session::started(&format!(
            "[[check]]\nfiles = ['api/**', 'shared']\ndir = 'api'\nrun = '''{line} > ../../passed '''"
        ));
        fs::remove_file(session.scratch.root().join("api/code")).unwrap();
        names
            .iter()
            .for_each(|name| session.write(&format!("api/{name}"), ""));
        session.write("shared", "");
        session.write("README.md", "");
        assert_silent(session.stop());
        let expected = names
            .iter()
            .chain(&["../shared"])
            .map(|name| name.replace("-rf", "./-rf"));
        assert_eq!(passed(&session), expected.collect::<Vec<_>>(), "{line}");
    }
}

#[test]
fn a_check_with_no_file_left_is_not_run() {
    let session = Session::started("[[check]]\nrun = 'false {files}'");
    fs::remove_file(session.scratch.root().join("api/code")).unwrap();
    assert_silent(session.stop());
}

#[test]
fn more_names_than_fit_on_a_line_are_passed_in_several_runs() {
    let session = Session::started(
        r#"[[check]]
        run = 'COUNT; printf "%s\0" {files} >> ../passed'"#,
    );
    (0..300).for_each(|n| session.write(&format!("{n:0200}"), ""));
    assert_silent(session.stop());
    assert_eq!((passed(&session).len(), session.runs()), (300, 2));
}

#[test]
fn the_base_is_the_commit_before_the_turn_and_a_shell_variable_stays_one() {
    let session = Session::started(
        r#"[[check]]
        run = 'base=own; printf "%s\0" {base} ${base} > ../passed'"#,
    );
    for text in ["first", "second"] {
        let before = session.scratch.git(&["rev-parse", "HEAD"]);
        session.prompt("go on");
        session.write("api/code", text);
        session.scratch.commit();
        assert_silent(session.stop());
        assert_eq!(passed(&session), [before.trim(), "own"]);
    }
}

#[test]
fn a_pass_on_some_files_does_not_cover_others() {
    let session = Session::started("[[check]]\nbefore = ['git push']\nrun = '! grep bad {files}'");
    session.write("one", "bad");
    assert_eq!(session.blocks(), 1);
    session.prompt("something else");
    session.write("two", "fine");
    assert_silent(session.stop());
    session.bash("git push").assert_denied("one:bad");
}

#[test]
fn a_check_that_is_not_for_the_stop_holds_only_its_commands() {
    let session = Session::started(&format!("{CHECK}at_stop = false"));
    session.write("api/code", "bad");
    assert_silent(session.stop());
    assert_eq!(session.runs(), 0);
    session.bash("git push").assert_denied("api");
}
