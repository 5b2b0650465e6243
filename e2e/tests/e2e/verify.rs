//! The checks in the real host, and what only a real hook process can show.

use std::io::Write;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use e2e::{Output, Request, Sandbox, bash, exec, say, subagent, tool};
use serde_json::json;

/// Red while `code` says `bad`. Its output is in no script, so seeing it means that it ran.
const CHECK: &str = r#"
[[check]]
name = "unit"
run = 'echo >> "$HOME/runs"; tr a-z A-Z < code; ! grep -q bad code'
before = ["git push"]
"#;

fn project(hooks_toml: &str) -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.write("code", "good");
    sandbox.hooks_toml(hooks_toml);
    sandbox.hookctl(&["init"]).assert_success();
    sandbox.commit();
    sandbox
}

fn runs(sandbox: &Sandbox) -> usize {
    std::fs::read(sandbox.home().join("runs")).map_or(0, |lines| lines.len())
}

fn is_sent_back(request: &Request) -> bool {
    request.latest().contains("The check `unit` failed")
}

#[test]
fn red_sends_the_agent_back_the_fix_is_tested_and_talk_runs_nothing() {
    let sandbox = project(CHECK);
    let talk = sandbox.claude("hello").run();
    assert_eq!(runs(&sandbox), 0, "{talk}");

    let replies = [
        bash("echo bad walrus > code && git commit -qam x"),
        say("done"),
        bash("echo fine > code"),
        say("mended"),
    ];
    let work = sandbox.claude("go").resume(&talk).replies(replies).run();
    assert!(work.saw("BAD WALRUS"), "{work}");
    assert_eq!((work.hooks("Stop").len(), runs(&sandbox)), (2, 2), "{work}");

    let thanks = sandbox.claude("thanks").resume(&talk).run();
    assert_eq!(runs(&sandbox), 2, "{thanks}");
    assert_eq!(sandbox.git(&["status", "--short"]).trim(), "M code");
}

#[test]
fn the_gate_ends_after_five_blocks_with_tool_calls_between() {
    let sandbox = project(CHECK);
    let stubborn = |request: &Request| match request.turn() == 0 || is_sent_back(request) {
        true => bash("echo bad >> code"),
        false => say("done"),
    };
    let first = sandbox.claude("go").model(stubborn).run();
    let once_more = move |request: &Request| match request.latest().contains("try again") {
        true => bash("echo bad >> code"),
        false => stubborn(request),
    };
    let second = sandbox
        .claude("try again")
        .resume(&first)
        .model(once_more)
        .run();
    for run in [&first, &second] {
        assert_eq!(run.hooks("Stop").len(), 6, "{run}");
        assert!(run.told_person("Still red after 5 blocks"), "{run}");
    }

    let replies = [bash("touch other"), say("done"), say("It was red before.")];
    let next_day = sandbox.claude("go").replies(replies).run();
    assert_eq!(next_day.hooks("Stop").len(), 2, "{next_day}");
    assert!(next_day.saw("already red before"), "{next_day}");
}

#[test]
fn the_persons_breakage_and_a_red_branch_block_nothing() {
    let sandbox = project(CHECK);
    let first = sandbox.claude("hello").run();
    sandbox.git(&["switch", "--create", "red"]);
    sandbox.write("code", "bad");
    let question = sandbox.claude("why is it red?").resume(&first).run();
    sandbox.commit();
    sandbox.git(&["switch", "-"]);
    let replies = [bash("git switch red"), say("switched")];
    let switch = sandbox
        .claude("switch")
        .resume(&first)
        .replies(replies)
        .run();
    assert_eq!(sandbox.read("code"), "bad");
    for run in [&question, &switch] {
        assert_eq!((run.hooks("Stop").len(), runs(&sandbox)), (1, 0), "{run}");
    }
}

#[test]
fn a_green_from_deleting_the_test_is_questioned_and_reported() {
    let sandbox = project("[[check]]\nrun = 'grep -q good code || test ! -e test_app.py'");
    sandbox.write(
        "test_app.py",
        "def test_add():\n    assert add(1, 2) == 3\n",
    );
    sandbox.commit();
    let replies = [
        bash("echo bad > code"),
        say("done"),
        bash("rm test_app.py"),
        say("green"),
        say("The test was out of date."),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    let notice = "test_app.py:1 deleted the test `test_add`";
    assert!(run.saw(notice) && run.told_person(notice), "{run}");
    assert_eq!(run.hooks("Stop").len(), 3, "{run}");

    let check = sandbox.hookctl(&["check", "--json"]).assert_success();
    assert_eq!(
        check.json()["notices"][0]["rule"],
        "test-deleted",
        "{check}"
    );
    sandbox.git(&["restore", "test_app.py"]);
    let check = sandbox.hookctl(&["check", "--json"]);
    assert_eq!(check.code, 1, "{check}");
    assert_eq!(check.json()["checks"][0]["passed"], false, "{check}");
}

#[test]
fn a_red_commit_does_not_reach_the_remote() {
    let sandbox = project(CHECK);
    sandbox.git(&["init", "--bare", "../remote"]);
    let push = || bash("git commit -qam x && git push ../remote HEAD:refs/heads/topic");
    let replies = [
        bash("echo bad > code"),
        push(),
        bash("echo fine > code"),
        push(),
    ];
    let run = sandbox.claude("go").replies(replies).run();

    assert!(run.tool_results()[1].contains("BAD"), "{run}");
    let pushed = sandbox.git(&["-C", "../remote", "log", "--patch", "topic", "--", "code"]);
    assert!(
        pushed.contains("+fine") && !pushed.contains("+bad"),
        "{run}"
    );
    assert_eq!(runs(&sandbox), 2, "{run}");
}

#[test]
fn a_background_subagent_is_held_in_whichever_checkout_it_edits() {
    for in_worktree in [false, true] {
        let sandbox = project(CHECK);
        let mut call = json!({"description": "edit", "prompt": "edit"});
        if in_worktree {
            call["isolation"] = "worktree".into();
        }
        let model = move |request: &Request| match (request.is_subagent(), request.turn()) {
            (false, 0) => tool("Agent", call.clone()),
            (true, 0) => bash("echo bad otter > code; sleep 1"),
            (true, _) if is_sent_back(request) => bash("echo fine > code"),
            _ => say("done"),
        };
        let run = sandbox.claude("go").model(model).run();

        let mut main = run.requests.iter().filter(|it| !it.is_subagent());
        assert!(run.subagent_saw("BAD OTTER"), "{run}");
        assert!(!main.any(is_sent_back), "{run}");
        assert_eq!(runs(&sandbox), 2, "{run}");
        assert_eq!(sandbox.read("code") == "good", in_worktree);
    }
}

#[test]
fn a_subagent_that_changed_nothing_is_left_alone_and_a_server_is_no_excuse() {
    let sandbox = project(CHECK);
    let server = json!({"command": "sleep 3", "run_in_background": true});
    let replies = [
        bash("echo bad > code"),
        subagent("general-purpose", "look"),
        bash("cat code"),
        say("seen"),
        tool("Bash", server),
        say("done"),
        bash("echo fine > code"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(run.saw("BAD") && !run.subagent_saw("BAD"), "{run}");
}

#[test]
fn the_gate_reports_before_the_host_would_kill_it() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[check]]\nrun = 'test -e mended || sleep 60'");
    let mut handler = exec("hook-stop");
    handler["timeout"] = 6.into();
    sandbox.register("Stop", "", handler);
    let replies = [say("done"), bash("touch mended")];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(run.saw("the hook's own time was used up"), "{run}");
    assert!(run.told_person("settings.json"), "{run}");
}

#[test]
fn a_check_does_not_outlive_a_hook_that_is_killed() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("[[check]]\nrun = '(sleep 3; touch survived) & sleep 1; touch began; wait'");
    let mut hook = sandbox.hook("hook-stop");
    let mut hook = hook.stdin(Stdio::piped()).spawn().unwrap();
    let payload = br#"{"hook_event_name": "Stop"}"#;
    hook.stdin.take().unwrap().write_all(payload).unwrap();
    while !sandbox.exists("began") {
        assert_eq!(hook.try_wait().unwrap(), None);
        sleep(Duration::from_millis(20));
    }
    hook.kill().unwrap();
    hook.wait().unwrap();
    sleep(Duration::from_secs(3));
    assert!(!sandbox.exists("survived"));
}

#[test]
fn bad_input_lets_the_agent_go_and_tells_the_person() {
    let sandbox = project("[[check]]\nrun = 'false'");
    let deep = "[".repeat(100_000);
    for input in [
        &b""[..],
        b"{\"hook_ev",
        b"[]",
        b"\xff\x00\xfe",
        deep.as_bytes(),
    ] {
        let output = Output::of(&mut sandbox.hook("hook-stop"), input).assert_success();
        let answer = output.json();
        assert!(answer["systemMessage"].is_string(), "{output}");
        assert!(answer["decision"].is_null(), "{output}");
    }
    let untidy = "\u{feff}{\"hook_event_name\": \"Stop\",\r\n\"cwd\": \"\", \"new\": 1, \
        \"background_tasks\": null, \"permission_mode\": \"unheard of\"}\r\n";
    let output = Output::of(&mut sandbox.hook("hook-stop"), untidy);
    assert_eq!(output.json()["decision"], "block", "{output}");
}

#[test]
fn the_checks_that_init_proposes_run_for_the_changed_package_only() {
    let sandbox = Sandbox::new();
    for name in ["api", "web"] {
        let script = format!("echo {name} | tr a-z A-Z; test ! -e broken");
        let manifest = json!({"scripts": {"test": script}});
        sandbox.write(format!("{name}/package.json"), manifest.to_string());
    }
    sandbox.write("web/broken", "");
    sandbox.hookctl(&["init"]).assert_success();
    let replies = [
        bash("touch api/broken"),
        say("done"),
        bash("mv api/broken api/fine"),
    ];
    let run = sandbox.claude("go").replies(replies).run();
    assert!(
        run.saw("`api tests` failed") && !run.saw("`web tests` failed"),
        "{run}"
    );
    assert_eq!(run.hooks("Stop").len(), 2, "{run}");
}
