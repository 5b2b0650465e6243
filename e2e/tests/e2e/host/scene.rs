//! Makes the real host fire an event at a hook, and compares what follows with the model.

use e2e::{Run, Sandbox, bash, exec, subagent, tool};
use hook_core::event::EventKind::{self, *};
use hook_core::testing::{Exit, OnFailure, Outcome, Reply, Verdict, judge};
use serde_json::json;

/// Words for a hook to say, which can be traced through the host.
pub const REASON: &str = "reason-in-the-json";
pub const STDERR: &str = "reason-on-stderr";
pub const CONTEXT: &str = "context-for-the-model";
pub const MESSAGE: &str = "message-for-the-person";

/// An MCP server whose one tool asks the person a question and saves the answer.
pub const FORM_SERVER: &str = r#"
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in
  *'"method":"initialize"'*)
    result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"form","version":"1"}}';;
  *'"tools/list"'*) result='{"tools":[{"name":"ask","inputSchema":{"type":"object"}}]}';;
  *'"tools/call"'*)
    echo '{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}}'
    read -r answer; printf %s "$answer" > answer
    result='{"content":[]}';;
  *) result='{}';;
  esac
  test -z "$id" || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;

/// Registers a hook that gives this reply once, and is silent from then on.
pub fn install(sandbox: &Sandbox, event: EventKind, reply: &Reply, on_failure: OnFailure) {
    sandbox.write(".hook/stdout", &reply.stdout);
    sandbox.write(".hook/stderr", &reply.stderr);
    let end = match reply.exit {
        Exit::Code(code) => format!("exit {code}"),
        Exit::Signal => "kill -KILL $$".to_owned(),
        _ => "exec sleep 30".to_owned(),
    };
    let body = format!(
        "cd \"${{0%/*}}\"; mkdir fired 2>/dev/null || exit 0; cat stdout; cat stderr >&2; {end}"
    );
    let path = sandbox.path(".hook/run");
    if reply.exit != Exit::NotStarted {
        sandbox.script(&path, &body);
    }
    let mut handler = exec(path.to_str().unwrap());
    if reply.exit == Exit::TimedOut {
        handler["timeout"] = 1.into();
    }
    if on_failure == OnFailure::Block {
        handler["onFailure"] = "block".into();
    }
    sandbox.register(event.name(), "", handler);
}

/// A session in which the event fires.
pub fn play(sandbox: &mut Sandbox, event: EventKind) -> Run {
    sandbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    let session = sandbox.claude("go").replies([bash("touch canary")]);
    match event {
        PreSkillShellCommand | UserPromptExpansion => {
            sandbox.write(
                ".claude/skills/a/SKILL.md",
                "---\ndescription: d\n---\n!`touch canary`",
            );
            sandbox.claude("/a").replies([])
        }
        PermissionRequest => session.allow(""),
        PostToolUseFailure => session.replies([bash("false")]),
        SubagentStart | SubagentStop => session.replies([subagent("general-purpose", "look")]),
        TaskCreated | TaskCompleted => session.replies([
            tool(
                "TaskCreate",
                json!({"subject": "Ship", "description": "Ship it"}),
            ),
            tool("TaskUpdate", json!({"taskId": "1", "status": "completed"})),
        ]),
        PreCompact | PostCompact => sandbox.claude("/compact").resume(&session.run()),
        PreModelSwitch => sandbox.claude("/model sonnet"),
        PostModelSwitch => {
            let turn = |text| json!({"type": "user", "message": {"role": "user", "content": text}});
            let turns = format!("{}\n{}\n", turn("/model sonnet"), turn("go"));
            sandbox
                .claude(&turns)
                .flags(&["--input-format", "stream-json"])
        }
        Setup => session.flags(&["--init"]),
        Elicitation | ElicitationResult | Notification => {
            let command = sandbox.script("form", FORM_SERVER);
            let servers = json!({"mcpServers": {"form": {"command": command, "alwaysLoad": true}}});
            let replies = [tool("mcp__form__ask", json!({})), bash("sleep 0.5")];
            let session = session.flags(&["--mcp-config", &servers.to_string()]);
            session.allow("mcp__form__ask,Bash").replies(replies)
        }
        _ => session,
    }
    .run()
}

/// Whether the run shows a hook in the way of what the event announced.
fn was_held(sandbox: &Sandbox, event: EventKind, run: &Run) -> bool {
    let results = || run.tool_results().concat();
    match event {
        PreToolUse | PreSkillShellCommand | UserPromptSubmit | UserPromptExpansion => {
            !sandbox.exists("canary")
        }
        PermissionRequest | PostToolUse | PostToolUseFailure => run.saw(REASON) || run.saw(STDERR),
        PostToolBatch => run.requests.len() == 1,
        Stop => run.requests.len() == 3,
        SubagentStop => run.requests.len() == 4,
        TaskCreated => !results().contains("created successfully"),
        TaskCompleted => !results().contains("Updated task"),
        PreCompact => !run.requests.iter().any(|request| request.is_compaction()),
        PreModelSwitch => !shown(run).contains("Set model to"),
        Elicitation | ElicitationResult => sandbox.read("answer").contains("decline"),
        _ => run.requests.is_empty() && event != PostCompact,
    }
}

/// What the host put out, but for its echo of the hooks.
fn shown(run: &Run) -> String {
    let is_echo = |subtype: &str| subtype.starts_with("hook_");
    let events = run
        .events
        .iter()
        .filter(|event| !event["subtype"].as_str().is_some_and(is_echo));
    events.map(ToString::to_string).collect()
}

/// Asserts that the real host does with this reply what the model says, and returns that.
#[track_caller]
pub fn hold(event: EventKind, reply: &Reply, on_failure: OnFailure) -> Outcome {
    let outcome = judge(event, reply, on_failure);
    let mut sandbox = Sandbox::without_git("project");
    install(&sandbox, event, reply, on_failure);
    let run = play(&mut sandbox, event);
    let story =
        format!("{event}, {on_failure:?}, {reply:.300?}\nthe model: {outcome:.300?}\n{run}");
    let has = |text: &Option<String>, word| text.as_ref().is_some_and(|text| text.contains(word));

    assert!(
        sandbox.exists(".hook/fired") || reply.exit == Exit::NotStarted,
        "never fired: {story}"
    );
    let held = !outcome.goes_ahead() || (event == PostToolBatch && outcome.halts);
    assert_eq!(was_held(&sandbox, event, &run), held, "held: {story}");
    if event == PermissionRequest {
        assert_eq!(
            sandbox.exists("canary"),
            outcome.verdict == Verdict::Allowed,
            "{story}"
        );
    }
    if matches!(event, PreToolUse | PostToolUse) {
        let ends = outcome.halts || outcome.verdict == Verdict::Deferred;
        assert_eq!(run.requests.len() == 1, ends, "halted: {story}");
    }
    let mut talk = run
        .requests
        .iter()
        .filter(|request| !request.is_compaction());
    let got_context = talk.any(|request| request.contains(CONTEXT));
    assert_eq!(
        got_context,
        has(&outcome.context, CONTEXT),
        "context: {story}"
    );
    // Under `claude -p` the host reports neither the reasons nor the messages of every event.
    if !matches!(event, PostToolBatch | Elicitation | ElicitationResult) {
        for word in [REASON, STDERR]
            .into_iter()
            .filter(|word| has(&outcome.reason, word))
        {
            assert!(
                run.saw(word) || shown(&run).contains(word),
                "{word}: {story}"
            );
        }
    }
    if matches!(event, PreToolUse | PostToolUse | Stop | UserPromptSubmit) && !outcome.halts {
        assert_eq!(
            run.told_person(MESSAGE),
            has(&outcome.message, MESSAGE),
            "message: {story}"
        );
    }
    outcome
}
