use hook_core::testing::Outcome;

use super::*;
use crate::test_session::Session;

const RULES: &str = "[guard]\nread_only = ['gen/**']\n\
    [[rule]]\nid = 'no-noqa'\nfiles = ['*.py']\ncontent = 'noqa'\ndecision = 'deny'\nreason = 'Fix it.'";
const ADD: &str = "echo 'b = 2  # noqa' >> app.py";

fn session() -> Session<ChangeRules> {
    let files = [("app.py", "a = 1  # noqa\n"), ("gen/api.ts", "old\n")];
    Session::start(RULES, &files, ChangeRules::new)
}

#[track_caller]
fn assert_quiet(outcome: Outcome) {
    assert_eq!(
        (outcome.reason, outcome.context, outcome.message),
        (None, None, None)
    );
}

#[test]
fn a_denied_line_is_told_at_once_and_holds_the_stop_until_it_is_gone() {
    let session = session();
    let told = session.script(ADD).reason.unwrap();
    assert!(told.ends_with("\n[no-noqa] app.py:2: Fix it."), "{told}");
    session.script("mkdir src && mv app.py src");
    assert!(session.stop(false).reason.unwrap().contains("src/app.py:2"));
    assert_quiet(session.script("echo 'a = 3  # noqa' > src/app.py"));
    assert_quiet(session.stop(true));
}

#[test]
fn an_agent_that_stands_by_the_line_is_let_go_and_later_turns_are_free() {
    let session = session();
    session.script(&format!("{ADD} && git commit -qam more; false"));
    assert!(
        session
            .stop(false)
            .reason
            .unwrap()
            .contains("say so and stop")
    );
    let last = session.stop(true);
    assert!(last.reason.is_none() && last.message.unwrap().contains("app.py:2"));
    session.prompt();
    assert_quiet(session.script("echo 'c = 3' >> app.py"));
    assert_quiet(session.stop(false));
}

#[test]
fn an_agent_that_keeps_adding_lines_is_sent_back_five_times() {
    let session = session();
    let blocks = (0..10).take_while(|round| {
        session.script(&format!("echo '# noqa' > new{round}.py"));
        session.stop(*round > 0).reason.is_some()
    });
    assert_eq!(blocks.count(), 5);
}

#[test]
fn the_lines_of_the_person_and_of_git_are_not_the_agents() {
    let session = session();
    assert_quiet(session.stop(false));
    session.scratch.git(&["switch", "-c", "theirs"]);
    session.scratch.write("theirs.py", "# noqa\n");
    session.scratch.commit();
    session.scratch.git(&["switch", "main"]);
    session.scratch.write("mine.py", "# noqa\n");
    session.prompt();
    assert_quiet(session.bash("git merge theirs"));
    assert_quiet(session.script("echo 'x = 1' >> mine.py"));
    session.script(ADD);
    assert_quiet(session.bash("git restore app.py"));
    assert_quiet(session.stop(false));
}

#[test]
fn a_protected_file_is_reported_to_both_and_stays() {
    let session = session();
    let outcome = session.script("echo new > gen/api.ts");
    for text in [outcome.context, outcome.message] {
        assert!(text.unwrap().contains("] gen/api.ts: "));
    }
    assert_quiet(session.stop(false));
    assert_eq!(session.read("gen/api.ts"), "new\n");
    session.prompt();
    assert_quiet(session.bash("git restore gen/api.ts"));
}

#[test]
fn with_no_hook_after_the_call_the_stop_tells() {
    let session = session();
    session.unwatched(&format!("{ADD}; rm gen/api.ts"));
    let stop = session.stop(false);
    let reason = stop.reason.unwrap();
    assert!(
        reason.contains("app.py:2") && reason.contains("gen/api.ts"),
        "{reason}"
    );
    assert!(stop.message.unwrap().contains("gen/api.ts"));
}

#[test]
fn putting_back_what_is_committed_breaks_no_rule() {
    let session = session();
    session.script("echo new > gen/api.ts; echo 'a = 1' > app.py");
    assert_quiet(session.script("git checkout -q ."));
}

#[test]
fn a_rule_on_committed_files_goes_by_the_commit_before_the_call() {
    let rule = "[[rule]]\nid = 'append-only'\nfiles = ['db/**']\nchange = ['edit', 'delete']\n\
        decision = 'deny'\nreason = 'Add another.'";
    let session = Session::start(rule, &[("db/1.sql", "old\n")], ChangeRules::new);
    assert_quiet(session.script("echo draft > db/2.sql"));
    assert_quiet(session.script("echo done > db/2.sql; git add db; git commit -qm add"));
    let outcome = session.script("git rm -q db/1.sql; git commit -qm drop");
    assert!(outcome.message.unwrap().contains("[append-only] db/1.sql"));
}

#[test]
fn a_file_that_is_renamed_and_edited_keeps_its_old_lines() {
    let session = session();
    assert_quiet(session.script("mv app.py core.py; echo 'b = 2' >> core.py"));
    let told = session.script("mv core.py main.py; echo 'c = 3  # noqa' >> main.py");
    assert!(told.reason.unwrap().ends_with("] main.py:3: Fix it."));
}

#[test]
fn a_merge_into_the_file_hides_no_line_of_the_agents_and_adds_none() {
    let files = [("app.py", "a = 1\n\n\nz = 1\n")];
    let session = Session::start(RULES, &files, ChangeRules::new);
    assert_quiet(session.stop(false));
    session.scratch.git(&["switch", "-c", "theirs"]);
    session
        .scratch
        .write("app.py", "# noqa\na = 1\n\n\nz = 1\n");
    session.scratch.commit();
    session.scratch.git(&["switch", "main"]);
    session.prompt();
    session.script(ADD);
    assert_quiet(session.script("git merge -q --autostash theirs"));
    let reason = session.stop(false).reason.unwrap();
    assert!(reason.ends_with("] app.py:6: Fix it."), "{reason}");
}
