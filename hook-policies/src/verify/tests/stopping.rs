//! When a check is due, what is remembered, and how the gate ends.

use hook_project::{Install, trust};

use super::*;

#[test]
fn nothing_runs_without_a_change_to_the_checks_files() {
    let session = Session::unborn(CHECK);
    session.scratch.commit();
    session.write("api/code", "bad, and the person's own");
    session.start("startup");
    assert_silent(session.stop());
    session.write("README.md", "");
    assert_silent(session.stop());
    session.scratch.commit();
    assert_silent(session.stop());
    assert_eq!(session.runs(), 0);
}

#[test]
fn a_change_that_is_already_committed_counts_until_it_is_undone() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad luck");
    session.scratch.commit();
    let stop = session.stop();
    for part in [
        "`api` failed with exit code 1",
        "! grep -q bad code",
        "bad luck",
    ] {
        stop.assert_blocked(part);
    }
    session.write("api/code", "good");
    assert_silent(session.stop());
    assert_eq!(session.runs(), 1);
    assert_eq!(session.scratch.git(&["status", "--short"]), " M api/code\n");
}

#[test]
fn a_verdict_is_remembered_across_stops_commits_and_sessions() {
    let mut session = Session::started(CHECK);
    for (runs, code) in [(1, "bad"), (2, "better")] {
        session.write("api/code", code);
        assert_eq!(session.stop().goes_ahead(), code != "bad");
        session.scratch.commit();
        session.stop().assert_runs();
        assert_eq!(session.runs(), runs);
    }
    session.id = "two";
    session.write("README.md", "");
    assert_silent(session.stop());
    assert_eq!(session.runs(), 2);
}

#[test]
fn a_red_check_can_be_mended_from_outside_its_files() {
    let session = Session::started("[[check]]\nfiles = ['api/**']\nrun = 'test -e shared'");
    session.write("api/code", "new");
    session.stop().assert_blocked("test -e shared");
    session.write("shared", "");
    assert_silent(session.stop());
}

#[test]
fn a_changed_command_is_not_covered_by_the_old_ones_verdict() {
    let session = Session::started(CHECK);
    session.write("api/code", "better");
    assert_silent(session.stop());
    let user_file = session.scratch.home().join(".claude/hooks.toml");
    let stricter = "[[check]]\nname = 'api'\nfiles = ['api/**']\ndir = 'api'\nrun = 'exit 3'";
    session.scratch.write(&user_file, stricter);
    session.stop().assert_blocked("exit code 3");
    fs::remove_file(user_file).unwrap();
    session.configure(&CHECK.replace("bad", "better"));
    session.stop().assert_blocked("better");
}

#[test]
fn five_blocks_for_each_prompt_then_the_person_is_told() {
    let session = Session::started(CHECK);
    for attempt in 0..5 {
        session.write("api/code", &format!("bad {attempt}"));
        session.stop().assert_blocked("api");
    }
    session.write("api/code", "bad to the end");
    let stop = session.stop();
    stop.assert_runs()
        .assert_message("Still red after 5 blocks");
    session.prompt("<task-notification>done</task-notification>");
    assert_eq!(session.blocks_while_trying(), 0);
    session.prompt("try again");
    session.write("api/other", "");
    assert_eq!(session.blocks_while_trying(), 5);
}

#[test]
fn a_new_prompt_id_restarts_the_count_unless_it_is_a_notifications() {
    let session = Session::started(CHECK);
    assert_eq!(session.blocks_while_trying(), 5);
    let notification = Sample::<UserPromptSubmit>::prompt("<task-notification>");
    session.fire(session.sample(notification).set("prompt_id", "second"));
    let stop = |id| {
        session.write("api/other", id);
        session.fire(session.sample(Sample::<Stop>::new()).set("prompt_id", id))
    };
    stop("second").assert_runs();
    stop("third").assert_blocked("api");
}

#[test]
fn what_was_red_before_the_session_blocks_once() {
    let mut session = Session::started(CHECK);
    session.write("api/code", "bad");
    session.stop().assert_blocked("api");
    session.scratch.commit();

    session.id = "two";
    session.start("startup");
    session.write("api/other", "");
    session.stop().assert_blocked("already red before");
    session
        .stop()
        .assert_runs()
        .assert_message("as it was before");
    session.prompt("just a question");
    assert_eq!(session.blocks(), 0);
    session.write("api/other", "more work");
    assert_eq!(session.blocks(), 1);
    assert_eq!(session.runs(), 3);
}

#[test]
fn no_check_is_run_to_learn_whether_it_was_red_before() {
    let session = Session::unborn(CHECK);
    session.write("api/code", "bad");
    session.start("startup");
    session.write("api/other", "");
    assert_eq!((session.blocks(), session.runs()), (1, 1));
}

#[test]
fn a_resume_or_a_compaction_keeps_the_baseline() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad");
    session.scratch.commit();
    session.start("compact");
    session.prompt("typed in the middle of the turn");
    session.start("compact");
    session.stop().assert_blocked("api");
    session.start("resume");
    session.write("api/code", "bad, and untested");
    session.scratch.commit();
    session.start("resume");
    session.bash("git push").assert_denied("api");
}

#[test]
fn without_a_baseline_everything_counts_as_changed() {
    let session = Session::unborn(&format!(
        "{CHECK}[[check]]\nfiles = ['*.go']\nrun = 'COUNT'"
    ));
    session.write("api/code", "bad");
    session.scratch.commit();
    assert_eq!(session.blocks(), 1);
    session.write("README.md", "");
    assert_eq!((session.blocks(), session.runs()), (0, 1));
}

#[test]
fn it_works_without_git_and_before_the_first_commit() {
    for has_git in [false, true] {
        let session = Session::unborn(CHECK);
        if has_git {
            session.scratch.git(&["init"]);
        }
        session.start("startup");
        assert_silent(session.stop());
        session.write("api/code", "bad");
        assert_eq!((session.blocks(), session.runs()), (1, 1));
    }
}

#[test]
fn damaged_state_costs_one_run() {
    let session = Session::started(CHECK);
    session.write("api/code", "better");
    assert_silent(session.stop());
    let files = ignore::WalkBuilder::new(session.scratch.project().state().dir())
        .standard_filters(false)
        .build();
    for file in files.flatten().filter(|entry| entry.path().is_file()) {
        fs::write(file.path(), "{\"version\":1,\"rec").unwrap();
    }
    assert_silent(session.stop());
    assert_silent(session.stop());
    assert_eq!(session.runs(), 2);
}

#[test]
fn a_broken_file_traps_nobody() {
    let session = Session::started("[[check]]\nrnu = 'false'");
    session.write("api/code", "new");
    session.stop().assert_runs().assert_message("rnu");
}

#[test]
fn a_user_wide_install_waits_for_trust() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad");
    let verify = || Verify::new(session.scratch.environment().with_install(Install::User));
    let stop = || session.sample(Sample::<Stop>::new()).run(verify());
    stop().assert_runs().assert_message("hookctl trust");
    let push = session.sample(Sample::<PreToolUse>::bash("git push"));
    push.run(verify()).assert_runs();
    assert_eq!(session.runs(), 0);
    trust::grant(&session.scratch.project()).unwrap();
    stop().assert_blocked("api");
    session.configure(&CHECK.replace("cat", "head"));
    stop().assert_runs().assert_message("hookctl trust");
    assert_silent(stop());
}

#[test]
fn a_new_failure_after_a_fix_or_a_revert_gets_all_its_blocks() {
    let session = Session::started(CHECK);
    for mended in ["better", "good", "better", "good"] {
        assert_eq!(session.blocks_while_trying(), 5);
        session.write("api/code", mended);
        assert_silent(session.stop());
    }
}

#[test]
fn a_check_that_two_files_list_is_reported_once() {
    let check = "[[check]]\nrun = 'false'";
    let session = Session::started(check);
    session.write(".claude/hooks.local.toml", check);
    let reason = session.stop().reason.unwrap();
    assert_eq!(reason.matches("Command: false").count(), 1);
}
