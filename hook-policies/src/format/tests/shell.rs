//! Files that a shell command wrote.

use super::*;
use crate::test_session::Session;

const TOOLS: &str = "[[format]]\nfiles = ['*.txt', '*.yaml']\nrun = 'echo FORMATTED >> {file}'\n\
    [[lint]]\nfiles = ['*.txt']\nrun = '! grep bad {file}'";

fn session() -> Session<Format> {
    Session::start(
        TOOLS,
        &[("old.txt", "old\n"), ("both.txt", "old\n")],
        Format::new,
    )
}

#[test]
fn they_are_formatted_once_and_linted_even_if_the_command_fails() {
    let session = session();
    let outcome = session.script("echo new > a.txt; echo bad >> old.txt; false");
    assert!(outcome.reason.unwrap().contains("has findings in old.txt"));
    session.script("true");
    assert_eq!(session.stop(false).reason, None);
    assert_eq!(session.read("a.txt"), "new\nFORMATTED\n");
    assert_eq!(session.read("both.txt"), "old\n");
}

#[test]
fn the_agent_hears_that_its_commit_lacks_the_formatting() {
    let session = session();
    let outcome = session.bash("echo new > a.txt && git add a.txt && git commit -qm a");
    assert!(outcome.context.unwrap().contains("committed a.txt before"));
    assert_eq!(session.read("a.txt"), "new\nFORMATTED\n");
}

#[test]
fn what_the_agent_did_not_write_is_left_alone() {
    let session = session();
    let scratch = &session.scratch;
    session.stop(false);
    scratch.git(&["switch", "-c", "theirs"]);
    scratch.write("theirs.txt", "bad\n");
    scratch.write("both.txt", "theirs\n");
    scratch.commit();
    scratch.git(&["switch", "main"]);
    scratch.write("both.txt", "ours\n");
    scratch.commit();
    scratch.write("mine.txt", "bad\n");
    session.prompt();
    for line in [
        "git merge theirs",
        "mv old.txt moved.txt",
        "echo a > pnpm-lock.yaml",
    ] {
        assert_eq!(session.bash(line).reason, None, "{line}");
    }
    assert_eq!(session.stop(false).reason, None);
    for name in [
        "theirs.txt",
        "both.txt",
        "mine.txt",
        "moved.txt",
        "pnpm-lock.yaml",
    ] {
        assert!(!session.read(name).contains("FORMATTED"), "{name}");
    }
}

#[test]
fn with_no_hook_after_the_call_the_stop_catches_up() {
    let session = session();
    session.unwatched("echo bad > a.txt");
    assert!(
        session
            .stop(false)
            .reason
            .unwrap()
            .contains("findings in a.txt")
    );
    assert_eq!(session.stop(true).reason, None);
    assert_eq!(session.read("a.txt"), "bad\nFORMATTED\n");
}

#[test]
fn of_a_generators_files_the_rest_is_left_and_named() {
    let session = session();
    let outcome = session.script("for n in $(seq 1000 1499); do echo $n > $n.yaml; done");
    let is_left = |n: &i32| !session.read(&format!("{n}.yaml")).contains("FORMATTED");
    let left = (1000..1500).filter(is_left).count();
    assert!((500 - MOST_FILES..500).contains(&left), "{left}");
    let told = outcome.context.unwrap();
    assert!(
        told.starts_with(&format!("{left} of 500 files were left")),
        "{told}"
    );
}

#[test]
fn a_file_that_a_script_has_git_revert_stays_as_committed() {
    let session = session();
    session.script("echo new > old.txt");
    session.script("git checkout -q .");
    assert_eq!(session.read("old.txt"), "old\n");
}
