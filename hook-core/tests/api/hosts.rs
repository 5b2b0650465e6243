//! A policy that was written for Claude Code works unchanged in the other hosts.

use hook_core::event::*;
use hook_core::testing::{Exit, OnFailure, Reply, Sample, judge_in};
use hook_core::{Answer, Hook, Host, Matcher, Permission, Tool};
use serde_json::{Value, json};

const OTHERS: [Host; 3] = [Host::Codex, Host::Gemini, Host::Copilot];

fn event(payload: Value) -> AnyEvent {
    AnyEvent::from_json(payload.to_string()).unwrap()
}

fn patch(body: &str) -> Sample<PreToolUse> {
    let text = format!("*** Begin Patch\n{body}*** End Patch\n");
    Sample::tool("apply_patch", json!({"command": text})).in_dir("/project")
}

#[test]
fn every_event_of_every_host_names_its_sender_and_reads_back() {
    for &host in Host::TESTED {
        for &kind in EventKind::ALL
            .iter()
            .filter(|it| host.event_name(**it).is_some())
        {
            let read = Sample::of(kind).host(host).event();
            let sender = (read.common().host, read.kind());
            assert_eq!(sender, (host, Some(kind)));
            assert_eq!(event(read.to_json()), read, "{host} {kind}");
        }
    }
}

#[test]
fn a_rule_on_claudes_write_holds_in_every_host() {
    let generated = |call: &PreToolUse| match call.tool() {
        Tool::Write(file) if file.path().ends_with("project/a.gen.ts") => {
            assert_eq!(call.tool_input["content"], "new\n");
            Permission::deny("It is generated.")
        }
        _ => Permission::no_opinion(),
    };
    for &host in Host::TESTED {
        let write = |path| Sample::write(path, "new\n").in_dir("/project").host(host);
        let denied = write("a.gen.ts").run(generated);
        denied.assert_denied("is generated").assert_flawless();
        write("a.ts").run(generated).assert_runs();
    }
}

#[test]
fn a_page_is_fetched_by_claudes_tool_in_every_host() {
    let url = "https://example.com/a";
    for payload in [
        json!({"hook_event_name": "BeforeTool", "tool_name": "web_fetch",
               "tool_input": {"prompt": format!("Sum up {url} briefly")}}),
        json!({"sessionId": "s", "toolName": "web_fetch", "toolArgs": {"url": url}}),
    ] {
        let call = PreToolUse::from_json(payload.to_string()).unwrap();
        assert!(matches!(call.tool(), Tool::WebFetch(fetch) if fetch.url() == url));
    }
}

#[test]
fn a_policy_is_asked_about_each_file_of_a_patch() {
    let tell = |call: &PreToolUse| {
        let (tool, writes) = (call.tool(), call.tool().writes());
        let file = tool.path().unwrap().file_name().unwrap().display();
        let text = writes.first().map(|it| it.new_text).unwrap_or_default();
        Permission::context(format!("{} {file} {text:?}", tool.name()))
    };
    let body = "*** Add File: a\r\n+1\r\n  *** Update File: b \n@@\n *** Delete File: kept\n-2\n+3\n\
                *** Update File: c\n*** Move to: d\n*** Delete File: e\n";
    for host in [Host::Codex, Host::Copilot] {
        let told = patch(body).host(host).run(tell).context.unwrap();
        let expected = r#"Write a "1\n"|Edit b "3\n"|Delete c ""|Write d ""|Delete e """#;
        assert_eq!(told.replace("\n\n", "|"), expected);
    }
    let whole = patch(body).host(Host::Copilot).event();
    let writes = whole.tool().writes();
    assert_eq!((writes.len(), writes[1].old_text), (3, Some("2\n")));
}

#[test]
fn what_is_said_of_one_file_neither_allows_nor_rewrites_a_patch() {
    let two = patch("*** Add File: a.md\n*** Add File: b.rs\n").host(Host::Copilot);
    let docs = Matcher::writes().paths(["*.md"]);
    two.run_hook(&Hook::new().when(docs, |_: &PreToolUse| Permission::allow()))
        .assert_runs();
    two.run(|_: &PreToolUse| Permission::no_opinion().with_updated_input(Default::default()))
        .assert_denied("inside a patch");
}

#[test]
fn an_answer_that_a_host_cannot_give_takes_the_safe_form() {
    for host in OTHERS {
        let call = Sample::<PreToolUse>::new().host(host);
        let asked = call.run(|_: &PreToolUse| Permission::ask("Why?").with_context("Note."));
        match host.can_ask() {
            true => asked.assert_asks("Why?").assert_context("Note."),
            false => asked
                .assert_denied("`hookctl allow`")
                .assert_denied("Note."),
        }
        .assert_flawless();
        let deferred = call.run(|_: &PreToolUse| Permission::defer());
        deferred.assert_denied("pause").assert_flawless();
        let halted = call.run(|_: &PreToolUse| Permission::halt("Enough."));
        halted.assert_denied("Enough.").assert_flawless();
        let allowed = call.run(|_: &PreToolUse| Permission::allow().with_output_suppressed());
        assert!(allowed.assert_flawless().goes_ahead());

        let noted = call.run(|_: &PreToolUse| Permission::context("Note."));
        match host {
            Host::Gemini => noted.assert_message("Note."),
            _ => noted.assert_context("Note."),
        }
        .assert_runs();

        let stop = Sample::<Stop>::new().host(host);
        let sent_back = stop.run(|_: &Stop| Answer::context("Go on."));
        sent_back.assert_blocked("Go on.").assert_flawless();
        stop.run(|_: &Stop| Answer::block("Go on.").merge(Answer::halt("Enough.")))
            .assert_runs()
            .assert_message("Enough.");

        let after = Sample::<PostToolUse>::new().host(host);
        let feedback = after.run(|_: &PostToolUse| Answer::block("Lint failed."));
        feedback.assert_runs().assert_context("Lint failed.");

        let prompt = Sample::prompt("go").host(host);
        let refused = prompt.run(|_: &UserPromptSubmit| Answer::halt("Enough."));
        refused.assert_blocked("Enough.").assert_flawless();
    }
}

#[test]
fn new_arguments_and_a_new_result_are_spelled_back() {
    let rewrite = |call: &PreToolUse| {
        let mut input = call.tool_input.as_object().unwrap().clone();
        input.insert("file_path".into(), "/other".into());
        Permission::no_opinion().with_updated_input(input)
    };
    let read = Sample::read("a").host(Host::Copilot).run(rewrite);
    assert_eq!(read.updated_input, Some(json!({"path": "/other"})));

    let hook = Hook::new().with(|done: &PostToolUse| {
        assert_eq!(done.tool_response["stdout"], "hello");
        Answer::no_opinion().with_updated_output(json!({"stdout": "masked", "stderr": ""}))
    });
    for host in OTHERS {
        let payload = Sample::<PostToolUse>::new().host(host).json().to_string();
        let answer = hook.respond(payload.as_bytes()).stdout;
        assert!(
            answer.contains("masked\"") && !answer.contains("stdout"),
            "{answer}"
        );
    }
}

#[test]
fn a_payload_that_cannot_be_read_is_denied_in_every_host() {
    let reply = Reply::from(Hook::<PreToolUse>::new().respond(b"{"));
    for &host in Host::TESTED {
        let outcome = judge_in(host, EventKind::PreToolUse, &reply, OnFailure::Continue);
        assert!(!outcome.goes_ahead(), "{host}");
    }
    assert_eq!(reply.exit, Exit::Code(2));
}

#[test]
fn what_only_looks_like_a_prompt_or_a_stop_is_not_answered() {
    let hook = Hook::new().with(|_: &AnyEvent| Answer::message("asked"));
    let answers = |payload: Value| {
        !hook
            .respond(payload.to_string().as_bytes())
            .stdout
            .is_empty()
    };
    for host in [Host::Gemini, Host::Copilot] {
        let blocked = Sample::new()
            .host(host)
            .run(|_: &Stop| Answer::block("Red."));
        assert!(!answers(
            Sample::prompt(&blocked.reason.unwrap()).host(host).json()
        ));
        assert!(answers(Sample::prompt("Red.").host(host).json()));
    }
    let stop = Sample::<Stop>::new().host(Host::Copilot);
    assert!(!answers(stop.set("parent_agent_id", "main").json()));

    let failed = Sample::<PostToolUseFailure>::new().host(Host::Gemini);
    let unserved = failed.run_hook(&Hook::<PostToolUse>::new());
    assert_eq!(unserved.assert_runs().message, None);
}

#[test]
fn each_hosts_own_spellings_are_read() {
    let call = |payload: Value| match event(payload) {
        AnyEvent::PreToolUse(call) => call,
        other => panic!("{other:?}"),
    };
    let search = call(json!({
        "sessionId": "sub", "parentAgentId": "main", "agentType": "explore", "toolName": "rg",
        "toolArgs": {"pattern": "KEY", "paths": ["src", ".env"]},
    }));
    assert!(matches!(search.tool(), Tool::Grep(it) if it.paths().len() == 2));
    assert_eq!(search.common.session_id, "main");
    assert_eq!(search.common.agent_type.as_deref(), Some("explore"));

    let shell = call(json!({
        "hook_event_name": "BeforeTool", "cwd": "/p", "tool_name": "run_shell_command",
        "tool_input": {"command": "ls", "dir_path": "sub"},
    }));
    assert!(shell.common.cwd.ends_with("p/sub"));

    let gemini = json!({
        "hook_event_name": "BeforeTool", "tool_name": "mcp_my_db_run_sql", "tool_input": {},
        "mcp_context": {"server_name": "my-db", "tool_name": "run_sql"},
    });
    let copilot = json!({"toolName": "my-db-run_sql", "toolArgs": {}});
    for payload in [gemini, copilot] {
        assert_eq!(call(payload).tool_name, "mcp__my-db__run_sql");
    }

    let typed = "<hook_context>a</hook_context>\n\ngo";
    assert_eq!(
        Sample::prompt(typed).host(Host::Gemini).event().prompt,
        "go"
    );
}
