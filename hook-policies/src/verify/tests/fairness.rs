//! The agent is held only for what it did, and always has a way out.

use super::*;

#[test]
fn what_the_person_breaks_between_prompts_blocks_no_answer() {
    let session = Session::started(CHECK);
    assert_silent(session.stop());
    session.write("api/code", "bad, by the person");
    session.prompt("what does this do?");
    session.write("README.md", "It does nothing.");
    assert_silent(session.stop());
    assert_eq!(session.runs(), 0);
    session.bash("git push").assert_denied("api");
}

#[test]
fn hooks_that_arrive_between_turns_blame_nobody_for_what_they_find() {
    let session = Session::unborn(CHECK);
    session.scratch.commit();
    session.write("api/code", "bad");
    session.prompt("go on");
    assert_silent(session.stop());
    session.bash("git push").assert_denied("api");
}

#[test]
fn plan_mode_is_not_blocked_and_the_work_is_checked_afterwards() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad");
    let planning = Sample::<Stop>::new().set("permission_mode", "plan");
    assert_silent(session.fire(session.sample(planning)));
    assert_eq!(session.runs(), 0);
    session.prompt("go ahead");
    session.stop().assert_blocked("api");
}

#[test]
fn switching_to_or_pulling_a_red_branch_is_not_the_agents_change() {
    for command in [&["switch", "red"][..], &["pull", "--ff-only", ".", "red"]] {
        let session = Session::unborn(CHECK);
        session.scratch.commit();
        session.scratch.git(&["switch", "--create", "red"]);
        session.write("api/code", "bad");
        session.scratch.commit();
        session.scratch.git(&["switch", "main"]);
        session.start("startup");
        session.prompt("look at the branch");
        session.scratch.git(command);
        assert_silent(session.stop());
        assert_eq!(session.runs(), 0);
        session.bash("git push").assert_denied("api");
    }
}

#[test]
fn an_agent_that_says_why_is_let_go_and_later_turns_are_left_alone() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad, as the person asked");
    session.stop().assert_blocked("say so and stop again");
    session
        .stop()
        .assert_runs()
        .assert_message("let go: `api` failed");
    session.prompt("now the docs");
    session.write("README.md", "");
    assert_silent(session.stop());
    assert_eq!(session.runs(), 1);
    session.bash("git push").assert_denied("api");
    assert_eq!(session.log(), ["Block api", "LetGo api", "Deny api"]);
}

#[test]
fn a_check_that_is_waved_through_holds_nothing_for_the_session() {
    use hook_project::allow::{Extent, grant};

    let session = Session::started(CHECK);
    session.write("api/code", "bad");
    session
        .bash("git push")
        .assert_denied("api")
        .assert_message("hookctl allow");
    grant(&session.scratch.project(), Extent::Session).unwrap();
    assert_silent(session.bash("git push"));
    assert_silent(session.stop());
    let uses = session.log().into_iter().filter(|it| it == "Allow api");
    assert_eq!(uses.count(), 2);
}
