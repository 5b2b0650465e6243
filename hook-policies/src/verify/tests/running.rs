//! Checks that misbehave, and what is said about them.

use hook_project::excerpt;

use super::*;

fn changed(hooks_toml: &str) -> Session {
    let session = Session::started(hooks_toml);
    session.write("api/code", "new");
    session
}

#[test]
fn many_loud_checks_fit_the_hosts_limit_together() {
    let check = |n| {
        format!(
            "[[check]]\nname = 'c{n}'\nrun = '''yes 'größe 🦀' | head -n 2000; \
             printf '\\033[31mend of %s\\033[0m' {n}; exit 1'''\n"
        )
    };
    let stop = changed(&(0..10).map(check).collect::<String>()).stop();
    for n in 0..8 {
        stop.assert_blocked(&format!("end of {n}\n"));
    }
    stop.assert_blocked("Also red: `c8`").assert_flawless();
    let reason = stop.reason.unwrap();
    assert!((9000..10_000).contains(&excerpt::length(&reason)));
    assert!(!reason.contains('\x1b'));
}

#[test]
fn a_secret_in_the_output_is_masked() {
    let session = changed("[[check]]\nrun = 'cat api/code; false'");
    session.write("api/code", "API_TOKEN=hunter2hunter2");
    session.stop().assert_blocked("API_TOKEN=[masked]");
}

#[test]
fn a_timeout_is_red_and_both_are_told() {
    let session = changed("[[check]]\nrun = 'COUNT; echo halfway; sleep 30'\ntimeout = 1");
    let stop = session.stop();
    stop.assert_blocked("timed out after 1 s");
    stop.assert_blocked("output:\nhalfway");
    stop.assert_message("Raise its `timeout`");
    assert_eq!((session.blocks(), session.runs()), (0, 1));
}

#[test]
fn a_missing_program_is_red_until_it_is_installed() {
    let session = changed("[[check]]\nrun = 'sh -c ../home/tool'");
    let stop = session.stop();
    stop.assert_blocked("not found").assert_message("Install");
    std::os::unix::fs::symlink("/usr/bin/env", session.scratch.home().join("tool")).unwrap();
    assert_silent(session.stop());

    let moved = changed("[[check]]\nrun = 'true'\ndir = 'gone'");
    moved.stop().assert_blocked("gone, is not a folder");
}

#[test]
fn a_report_that_a_check_writes_does_not_run_it_again() {
    for (ending, blocks) in [("true", 0), ("false", 1)] {
        let check = |file| format!("[[check]]\nrun = 'COUNT; echo >> {file}; {ending}'\n");
        let session = changed(&(check("a.log") + &check("b.log")));
        for runs in [2, 4] {
            session.prompt("go");
            session.write("api/code", &runs.to_string());
            assert_eq!(session.blocks(), blocks);
            session.stop();
            assert_eq!(session.runs(), runs);
        }
    }
}

#[test]
fn hooks_that_want_a_check_at_once_share_one_run() {
    let session = changed(&CHECK.replace("COUNT", "COUNT; sleep 1"));
    session.write("api/code", "bad");
    std::thread::scope(|threads| {
        threads.spawn(|| assert!(!session.stop().goes_ahead()));
        session.bash("git push").assert_denied("api");
    });
    assert_eq!(session.runs(), 1);
}

#[test]
fn installing_packages_can_mend_a_check_though_git_ignores_them() {
    for package in [
        "node_modules/.package-lock.json",
        "api/.venv/lib/python3.13/site-packages/six.py",
    ] {
        let session = changed(&format!(
            "[[check]]\ndir = 'api'\nrun = 'COUNT; test -e ../{package}'"
        ));
        session.write(".gitignore", "node_modules\n.venv");
        assert!(!session.stop().goes_ahead());
        session.write(package, "");
        assert_silent(session.stop());
    }
}

#[test]
fn a_red_check_that_installs_packages_itself_is_remembered() {
    let session = changed("[[check]]\nrun = 'COUNT; echo >> node_modules/.modules.yaml; false'");
    session.write(".gitignore", "node_modules");
    session.write("node_modules/.modules.yaml", "");
    assert_eq!((session.blocks(), session.runs()), (1, 1));
}
