//! The judgement with no hook around it.

use super::*;

const RULE: &str = "[[rule]]\nid = 'no-todo'\nfiles = ['*.py']\ncontent = 'TODO'\ndecision = 'deny'\nreason = 'Do it.'\n";

fn review(session: &Session, since: &str) -> std::result::Result<Review, ReviewError> {
    Verify::new(session.scratch.environment()).review(session.scratch.root(), since)
}

#[test]
fn a_red_check_or_a_denial_fails_and_a_notice_does_not() {
    for (path, text, passes, counts) in [
        ("api/code", "bad", false, (1, 0, 0)),
        ("api/code", "better", true, (1, 0, 0)),
        ("app.py", "# TODO", false, (0, 1, 0)),
        ("app.py", "import os  # noqa", true, (0, 0, 1)),
    ] {
        let session = Session::unborn(&format!("{CHECK}{RULE}"));
        session.scratch.commit();
        session.write(path, text);
        session.scratch.commit();
        assert!(review(&session, "HEAD").unwrap().files.is_empty());
        let found = review(&session, "HEAD~").unwrap();
        assert_eq!(found.passes(), passes, "{text}");
        assert_eq!(
            (
                found.checks.len(),
                found.breaches.len(),
                found.notices.len()
            ),
            counts
        );
    }
}

#[test]
fn what_the_other_branch_has_gained_is_no_change_here() {
    let session = Session::started(CHECK);
    session.scratch.git(&["branch", "topic"]);
    session.write("tests/test_new.py", "def test_new():\n    assert new()\n");
    session.scratch.commit();
    session.scratch.git(&["switch", "topic"]);
    session.write("README.md", "");
    assert_eq!(review(&session, "main").unwrap().files, ["README.md"]);
}

#[test]
fn a_protected_file_counts_though_it_is_a_secret_or_was_only_moved_there() {
    let session = Session::unborn("[guard]\nread_only = ['gen/**']");
    session.write("gen/.env", "MODE=one\n");
    session.write("api.ts", "export {};\n");
    session.scratch.commit();
    session.write("gen/.env", "MODE=two\n");
    session.scratch.git(&["mv", "api.ts", "gen"]);
    assert_eq!(review(&session, "HEAD").unwrap().breaches.len(), 2);
}

#[test]
fn before_the_first_commit_every_file_is_new() {
    let session = Session::unborn(CHECK);
    session.scratch.git(&["init"]);
    session.write("api/code", "bad");
    assert!(!review(&session, "HEAD").unwrap().passes());
}

#[test]
fn an_unknown_commit_or_a_broken_file_is_an_error() {
    let session = Session::started(CHECK);
    for since in ["nowhere", "--output=written"] {
        assert!(
            review(&session, since)
                .unwrap_err()
                .to_string()
                .contains(since)
        );
    }
    session.configure("[[check]]\nrnu = 'true'");
    assert!(
        review(&session, "HEAD")
            .unwrap_err()
            .to_string()
            .contains("rnu")
    );
}
