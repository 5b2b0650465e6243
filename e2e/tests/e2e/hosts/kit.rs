//! The test kit's models of the other hosts, held against the real ones.

use e2e::{Sandbox, bash};
use hook_core::Host;
use hook_core::event::EventKind::{self, *};
use hook_core::testing::{Exit, OnFailure, Outcome, Reply, judge_in};
use serde_json::{Value, json};

fn specific(event: EventKind, mut fields: Value) -> Value {
    fields["hookEventName"] = event.name().into();
    json!({"hookSpecificOutput": fields})
}

/// Replies to a tool call, as exit code, stdout and stderr. `WHY` and `NOTE` get the case's number.
fn before_a_tool(host: Host) -> Vec<(i32, String, &'static str)> {
    let decide = |word| json!({"permissionDecision": word, "permissionDecisionReason": "WHY"});
    let claudes = |word| specific(PreToolUse, decide(word)).to_string();
    let block = json!({"decision": "block", "reason": "WHY"}).to_string();
    let note = specific(PreToolUse, json!({"additionalContext": "NOTE"}));
    let mut quiet = specific(PreToolUse, decide("deny"));
    quiet["suppressOutput"] = true.into();
    let mut replies = vec![
        (0, String::new(), ""),
        (0, claudes("deny"), ""),
        (2, claudes("deny"), "WHY"),
        (0, claudes("ask"), ""),
        (0, decide("deny").to_string(), ""),
        (2, decide("deny").to_string(), ""),
        (0, quiet.to_string(), ""),
        (0, format!("Checking.\n{}", claudes("deny")), ""),
        (0, "{\"decision\": ".to_owned(), ""),
        (0, note.to_string(), ""),
        (2, String::new(), "WHY"),
        (2, String::new(), ""),
        (1, String::new(), "oops"),
        (101, String::new(), "oops"),
    ];
    if host != Host::Copilot {
        replies.push((0, block, ""));
    }
    replies
}

fn hold_against(host: Host) {
    let sandbox = Sandbox::new();
    sandbox.set_up_host(host);
    let mut hooks = json!({});
    // Each event has a script, which answers a payload by the case that it names.
    let mut register = |event, replies: &[(String, i32, String, &str)]| -> Vec<Outcome> {
        let (mut script, mut outcomes) = ("case $(cat) in\n".to_owned(), Vec::new());
        for (case, code, stdout, stderr) in replies {
            let mark = |text: &str| {
                text.replace("WHY", &format!("WHY{case}"))
                    .replace("NOTE", &format!("NOTE{case}"))
            };
            let (stdout, stderr) = (mark(stdout), mark(stderr));
            let pattern = if event == PreToolUse { &**case } else { "" };
            script += &format!(
                "*{pattern}*) printf %s '{stdout}'; printf %s '{stderr}' >&2; exit {code};;\n"
            );
            let reply = Reply::new(Exit::Code(*code), stdout, stderr);
            outcomes.push(judge_in(host, event, &reply, OnFailure::Continue));
        }
        let script = sandbox.script(format!("{event}.sh"), &(script + "esac"));
        let handler = json!({"type": "command", "command": script});
        hooks[host.event_name(event).unwrap()] = json!([{"hooks": [handler]}]);
        outcomes
    };
    let case = |at: usize| format!("case{at:02}");
    let replies = before_a_tool(host).into_iter().enumerate();
    let replies: Vec<_> = replies
        .map(|(at, it)| (case(at), it.0, it.1, it.2))
        .collect();
    let gates = register(PreToolUse, &replies);
    let note = json!({"additionalContext": "NOTE"});
    let contexts = [
        (
            SessionStart,
            specific(SessionStart, note.clone()).to_string(),
        ),
        (UserPromptSubmit, "NOTE".to_owned()),
        (PostToolUse, note.to_string()),
    ]
    .map(|(event, stdout)| {
        (
            event,
            register(event, &[(event.to_string(), 0, stdout, "")]),
        )
    });
    match host {
        Host::Codex => sandbox.write(".codex/hooks.json", json!({"hooks": hooks}).to_string()),
        Host::Gemini => sandbox.write(".gemini/settings.json", json!({"hooks": hooks}).to_string()),
        _ => sandbox.write(
            ".github/hooks/a.json",
            json!({"version": 1, "hooks": hooks}).to_string(),
        ),
    };
    if host == Host::Codex {
        sandbox.review_in_codex();
    }

    let calls = (0..gates.len()).map(|at| bash(&format!("touch {}", case(at))));
    let turn = sandbox.turn_in(host, "", "go", calls);
    let mut wrong = Vec::new();
    for (at, model) in gates.iter().enumerate() {
        let saw = |mark| turn.saw(&format!("{mark}{}", case(at)));
        let has_reason = model.reason.as_ref().is_some_and(|it| it.contains("WHY"));
        let real = (sandbox.exists(case(at)), saw("WHY"), saw("NOTE"));
        if real != (model.goes_ahead(), has_reason, model.context.is_some()) {
            wrong.push(format!(
                "{:?}: the host {real:?}, the kit {model:?}",
                replies[at]
            ));
        }
    }
    for (event, model) in contexts {
        if turn.saw(&format!("NOTE{event}")) != model[0].context.is_some() {
            wrong.push(format!("{event}: the kit {model:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn codex() {
    hold_against(Host::Codex);
}

#[test]
fn gemini_cli() {
    hold_against(Host::Gemini);
}

#[test]
fn copilot_cli() {
    hold_against(Host::Copilot);
}
