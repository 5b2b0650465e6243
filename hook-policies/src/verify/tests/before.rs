//! The commands in `before`.

use super::*;

#[test]
fn a_push_waits_for_green_however_it_is_written() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad");
    for command in ["git status", "echo git push", "git commit -m 'git push'"] {
        assert_silent(session.bash(command));
    }
    assert_eq!(session.runs(), 0);
    for command in [
        "git push",
        "git commit -am x && git push",
        "cd api; git -c a=b push -u origin HEAD",
        "bash -c 'git -C api push'",
        "env A=1 /usr/bin/git push 2>&1 | tail",
        "cd \"$UNKNOWN\" && git push",
    ] {
        session.bash(command).assert_denied("`api` failed");
    }
    let inline = session.sample(Sample::<PreSkillShellCommand>::bash("git push"));
    session.fire(inline).assert_denied("api");

    session.write("api/code", "better");
    assert_silent(session.bash("git push"));
    assert_silent(session.stop());
    assert_eq!(session.runs(), 8);
}

#[test]
fn an_unchanged_tree_is_pushed_without_a_run_unless_it_is_known_to_be_red() {
    let mut session = Session::started(CHECK);
    assert_silent(session.bash("git push"));
    session.write("api/code", "bad");
    assert_eq!(session.blocks(), 1);
    session.id = "two";
    session.start("clear");
    session.bash("git push").assert_denied("api");
    assert_eq!(session.runs(), 2);
}

#[test]
fn work_from_before_the_session_is_checked_until_a_remote_has_it() {
    let mut session = Session::started(CHECK);
    session.scratch.git(&["init", "--bare", "../remote"]);
    session
        .scratch
        .git(&["remote", "add", "origin", "../remote"]);
    let mut push_later = |id, path, text| {
        session.write(path, text);
        session.scratch.commit();
        session.id = id;
        session.start("startup");
        let outcome = session.bash("git push");
        session.scratch.git(&["push", "origin", "HEAD"]);
        (outcome.goes_ahead(), session.runs())
    };
    assert_eq!(push_later("first push", "api/code", "bad"), (false, 1));
    assert_eq!(push_later("red commit", "api/code", "bad too"), (false, 2));
    assert_eq!(push_later("green commit", "api/code", "good"), (true, 3));

    session.write("api/code", "bad, and not committed");
    session.id = "uncommitted";
    session.start("startup");
    session
        .bash("git commit -am x && git push")
        .assert_denied("api");

    session.write("api/code", "bad, and never checked");
    session.scratch.commit();
    session.scratch.git(&["push", "origin", "HEAD"]);
    session.id = "other files";
    session.start("startup");
    session.write("web/code", "new");
    assert_silent(session.bash("git commit -am x && git push"));
}

#[test]
fn the_checkout_that_is_pushed_is_the_one_checked() {
    let (session, other) = (Session::started(CHECK), Session::started(""));
    session.scratch.git(&["worktree", "add", "../side"]);
    session.write("../side/api/code", "bad");
    assert_silent(session.bash("git push"));
    session.bash("git -C ../side push").assert_denied("api");
    session.bash("cd ../side && git push").assert_denied("api");

    session.write("api/code", "bad");
    let elsewhere = other.scratch.root().display();
    assert_silent(session.bash(&format!("git -C \"{elsewhere}\" push")));
}
