//! A verdict holds only for what was really tested.

use super::*;

/// The first run hides the work while it tests, as a `git stash` from elsewhere would.
fn stashing(afterwards: &str) -> Session {
    let stash = "git -c user.name=a -c user.email=a@example.com stash -q";
    let session = Session::started(&format!(
        r#"[[check]]
        before = ["git push"]
        run = '''COUNT; if mkdir ../once; then {stash}; ! grep bad api/code; s=$?; {afterwards}; exit $s; fi
            ! grep bad api/code'''"#
    ));
    session.write("api/code", "bad");
    session
}

#[test]
fn a_stash_during_a_run_and_a_pop_after_it_leave_no_green() {
    let session = stashing("true");
    session.stop().assert_runs();
    session.scratch.git(&["stash", "pop"]);
    session.bash("git push").assert_denied("exit code 1");
}

#[test]
fn a_file_that_is_changed_and_put_back_during_a_run_is_tested_again() {
    let session = stashing("git stash pop -q");
    session.bash("git push").assert_denied("exit code 1");
    assert_eq!(session.runs(), 2);
}

#[test]
fn an_edit_during_a_run_is_not_covered_by_it() {
    for file in ["api/code", "api/new.py"] {
        let check = format!("[[check]]\nrun = '! grep -r bad api && echo bad > {file}'");
        let session = Session::started(&check);
        session.write("api/code", "new");
        session.stop().assert_blocked("exit code 1");
    }
}

#[test]
fn a_tracked_file_that_changes_with_every_run_is_learned() {
    let session =
        Session::started("[[check]]\nbefore = ['git push']\nrun = 'COUNT; echo >> api/code'");
    session.write("api/other", "");
    assert_silent(session.stop());
    assert_silent(session.stop());
    assert_silent(session.bash("git push"));
    assert_eq!(session.runs(), 2);
}

#[test]
fn starting_the_database_helps() {
    let session = Session::started("[[check]]\nbefore = ['git push']\nrun = 'test -e ../database'");
    session.write("api/code", "new");
    assert_eq!(session.blocks(), 1);
    session.bash("git push").assert_denied("database");
    session.write("../database", "");
    assert_silent(session.bash("git push"));

    fs::remove_file(session.scratch.root().join("../database")).unwrap();
    session.prompt("more");
    session.write("api/code", "newer");
    assert_eq!(session.blocks(), 1);
    session.write("api/code", "the person's");
    session.write("../database", "");
    session.prompt("put it back");
    session.write("api/code", "newer");
    assert_silent(session.stop());
}

#[test]
fn a_green_that_came_from_outside_the_checks_files_goes_with_its_cause() {
    let check = "[[check]]\nfiles = ['api/**']\nbefore = ['git push']\nrun = 'test -e shared'";
    let session = Session::started(check);
    session.write("api/code", "new");
    session.stop().assert_blocked("shared");
    session.write("shared", "");
    assert_silent(session.stop());
    fs::remove_file(session.scratch.root().join("shared")).unwrap();
    session.bash("git push").assert_denied("shared");
}

#[test]
fn unwritable_state_costs_the_cache_and_not_the_verdict() {
    let session = Session::unborn(CHECK);
    session.scratch.commit();
    session.scratch.write(
        session.scratch.home().join(".claude/hooks-state"),
        "no folder",
    );
    session.start("startup");
    session.prompt("go");
    session.write("api/code", "better");
    assert_silent(session.bash("git push"));
    assert_silent(session.stop());
    session.write("api/code", "bad");
    session.scratch.commit();
    session.bash("git push").assert_denied("api");
    session.stop().assert_blocked("api");
    assert_eq!(session.blocks(), 0);
}

#[test]
fn a_green_run_is_logged_with_its_time() {
    let session = Session::started(CHECK);
    session.write("api/code", "better");
    assert_silent(session.stop());
    assert_silent(session.bash("git push"));
    assert_eq!(session.log(), ["Pass api"]);
    assert!(log::read(&session.scratch.project().state())[0].duration_us > 0);
}

#[test]
fn a_command_after_a_block_has_the_check_run_again() {
    let session = Session::started("[[check]]\nrun = 'test -e ../database'");
    session.write("api/code", "new");
    session.stop().assert_blocked("database");
    let start = session.sample(Sample::<PreToolUse>::bash("docker compose up -d"));
    assert_silent(start.run(crate::Journal::new(session.scratch.environment())));
    session.write("../database", "");
    assert_silent(session.stop());
}
