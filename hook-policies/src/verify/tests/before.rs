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
    assert_eq!(session.runs(), 2);
}

#[test]
fn an_unchanged_tree_is_pushed_without_a_run_unless_it_is_known_to_be_red() {
    let mut session = Session::started(CHECK);
    assert_silent(session.bash("git push"));
    session.write("api/code", "bad");
    assert_eq!(session.blocks(), 5);
    session.id = "two";
    session.start("clear");
    session.bash("git push").assert_denied("api");
    assert_eq!(session.runs(), 1);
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
