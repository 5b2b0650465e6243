//! The policy with stand-in tools. The real formatters run in the `e2e` crate.

mod meanwhile;
mod shell;

use std::fs;
use std::path::Path;

use hook_core::event::PostToolUse;
use hook_core::{Decision, Policy};
use hook_project::log::{self, Action};
use hook_project::testing::Scratch;
use serde_json::json;

use super::*;

const SHOUT: &str = "[[format]]\nfiles = ['*.txt']\nrun = 'printf FORMATTED > {file}'\n";

fn after_write(environment: Environment, session: &str, file: &Path) -> Answer<PostToolUse> {
    let mut event = PostToolUse::default();
    event.common.session_id = session.into();
    event.tool_name = "Write".into();
    event.tool_input = json!({"file_path": file, "content": ""});
    Format::new(environment).evaluate(&event).unwrap()
}

/// Writes `draft` to a file as the agent would, and returns the answer and what the file then holds.
fn write(scratch: &Scratch, file: impl AsRef<Path>) -> (Answer<PostToolUse>, String) {
    let file = scratch.write(file, "draft");
    let answer = after_write(scratch.environment(), "s", &file);
    (answer, fs::read_to_string(file).unwrap())
}

#[test]
fn only_matching_files_of_the_project_are_formatted_and_logged() {
    let scratch = Scratch::with_config(SHOUT);
    assert_eq!(
        write(&scratch, "a/b.txt"),
        (Answer::no_opinion(), "FORMATTED".into())
    );
    assert_eq!(write(&scratch, "b.md").1, "draft");
    assert_eq!(write(&scratch, scratch.home().join("plan.txt")).1, "draft");
    let logged = log::read(&scratch.project().state());
    assert_eq!(
        logged
            .iter()
            .map(|line| (line.verdict, &*line.subject))
            .collect::<Vec<_>>(),
        [(Action::Format, "a/b.txt")]
    );
}

#[cfg(unix)]
#[test]
fn a_symlink_out_of_the_project_is_not_followed() {
    let scratch = Scratch::with_config(SHOUT);
    let outside = scratch.write(scratch.home().join("notes.txt"), "");
    std::os::unix::fs::symlink(outside, scratch.root().join("link.txt")).unwrap();
    assert_eq!(write(&scratch, "link.txt").1, "draft");
}

#[test]
fn a_rejected_file_is_put_back_and_not_linted() {
    let scratch = Scratch::with_config(
        "[[format]]\nfiles = ['*']\nrun = 'echo half > {file}; echo line 3 is bad >&2; exit 2'\n\
         [[lint]]\nfiles = ['*']\nrun = 'echo linted; false'",
    );
    let (answer, content) = write(&scratch, "a.txt");
    assert_eq!(
        (answer.decision(), &*content),
        (Some(Decision::Block), "draft")
    );
    assert!(
        answer
            .reason()
            .unwrap()
            .ends_with("unformatted.\n\nline 3 is bad"),
        "{answer:?}"
    );
}

#[test]
fn a_formatter_that_empties_or_deletes_the_file_or_hangs_loses_nothing() {
    for run in [
        "cat {file} > {file} || true",
        "rm {file}",
        "echo half > {file}; sleep 30",
    ] {
        let scratch = Scratch::with_config(&format!(
            "[[format]]\nfiles = ['*']\ntimeout = 1\nrun = '{run}'"
        ));
        let (answer, content) = write(&scratch, "a.txt");
        assert_eq!(
            (answer.is_no_opinion(), &*content),
            (false, "draft"),
            "{run}"
        );
    }
}

#[test]
fn linters_see_the_formatted_file_and_the_first_findings_reach_the_agent() {
    let lint = "[[lint]]\nfiles = ['*']\nrun = 'cat {file}; seq 100000; false'\n";
    let (answer, _) = write(&Scratch::with_config(&format!("{lint}{SHOUT}")), "a.txt");
    let reason = answer.reason().unwrap();
    assert!(reason.contains("FORMATTED1\n2\n") && reason.ends_with('…') && reason.len() < 5000);
}

#[test]
fn a_missing_tool_is_reported_to_the_person_once_a_session() {
    let scratch = Scratch::with_config("[[format]]\nfiles = ['*']\nrun = 'no-such-tool {file}'");
    let file = scratch.write("a.txt", "");
    let [first, again, next] =
        ["1", "1", "2"].map(|session| after_write(scratch.environment(), session, &file));
    assert!(first.message_text().unwrap().contains("no-such-tool") && first.decision().is_none());
    assert!(again.is_no_opinion());
    assert_eq!(next, first);
}

#[test]
fn a_line_in_two_files_runs_once() {
    let config = "[[format]]\nfiles = ['*']\nrun = 'printf + >> {file}'";
    let scratch = Scratch::with_config(config);
    scratch.write(scratch.home().join(".claude/hooks.toml"), config);
    assert_eq!(write(&scratch, "a.txt").1, "draft+");
}

#[cfg(unix)]
fn install(scratch: &Scratch, program: &str, body: &str) {
    use std::os::unix::fs::PermissionsExt;
    let path = scratch.write(program, format!("#!/bin/sh\n{body}"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
#[test]
fn the_nearest_copy_of_a_tool_runs_and_a_worktree_borrows_it() {
    let scratch = Scratch::with_config("[[format]]\nfiles = ['*']\nrun = 'tidy {file}'");
    scratch.commit();
    scratch.git(&["worktree", "add", "../side"]);
    install(&scratch, "node_modules/.bin/tidy", "printf root > \"$1\"");
    install(&scratch, "api/.venv/bin/tidy", "printf api > \"$1\"");
    assert_eq!(write(&scratch, "web/a.txt").1, "root");
    assert_eq!(write(&scratch, "api/src/a.txt").1, "api");
    assert_eq!(write(&scratch, "../side/api/a.txt").1, "api");
}

#[cfg(unix)]
#[test]
fn what_rustfmt_prints_is_the_new_file_only_in_a_plain_call() {
    for (run, expected) in [
        ("rustfmt --edition=2021 '{file}'", "printed"),
        ("rustfmt --verbose {file}", "draft"),
        ("rustfmt.sh {file}", "draft"),
        ("rustfmt {file} && true", "draft"),
    ] {
        let scratch = Scratch::with_config(&format!("[[format]]\nfiles = ['*']\nrun = {run:?}"));
        for program in ["rustfmt", "rustfmt.sh"] {
            install(
                &scratch,
                &format!("node_modules/.bin/{program}"),
                "printf printed",
            );
        }
        assert_eq!(
            write(&scratch, "a.rs"),
            (Answer::no_opinion(), expected.into()),
            "{run}"
        );
    }
}

#[cfg(unix)]
#[test]
fn dotnet_gets_a_relative_path() {
    let scratch = Scratch::with_config(
        "[[format]]\nfiles = ['*']\ndir = 'src'\nrun = 'dotnet format --include {file}'",
    );
    install(
        &scratch,
        "node_modules/.bin/dotnet",
        "printf %s \"$3\" > \"$3\"",
    );
    assert_eq!(write(&scratch, "src/Api/A.cs").1, "Api/A.cs");
    assert_eq!(write(&scratch, "src/-n.cs").1, "./-n.cs");
}

#[cfg(unix)]
#[test]
fn an_untrusted_project_runs_neither_its_lines_nor_its_copies_of_tools() {
    use hook_project::{Install, trust};

    let scratch = Scratch::with_config(SHOUT);
    scratch.write(
        scratch.home().join(".claude/hooks.toml"),
        "[[format]]\nfiles = ['*.md']\nrun = 'tidy-md {file}'",
    );
    install(
        &scratch,
        "node_modules/.bin/tidy-md",
        "printf FORMATTED > \"$1\"",
    );
    let user_wide = |name| {
        let file = scratch.write(name, "draft");
        let answer = after_write(
            scratch.environment().with_install(Install::User),
            "s",
            &file,
        );
        let hint = answer
            .message_text()
            .is_some_and(|text| text.contains("hookctl trust"));
        (hint, fs::read_to_string(file).unwrap())
    };
    assert_eq!(
        ["a.txt", "a.md"].map(user_wide),
        [(true, "draft".into()), (true, "draft".into())]
    );
    trust::grant(&scratch.project()).unwrap();
    assert_eq!(
        ["a.txt", "a.md"].map(|name| user_wide(name).1),
        ["FORMATTED", "FORMATTED"]
    );
}

#[test]
fn findings_come_without_colour_codes() {
    let scratch = Scratch::with_config(
        r#"lint = [{ files = ["*"], run = "printf '\\033[31mline 3\\033[0m'; false" }]"#,
    );
    let (answer, _) = write(&scratch, "a.txt");
    assert!(
        answer.reason().unwrap().ends_with("\n\nline 3"),
        "{answer:?}"
    );
}
