use std::fs;
use std::io::Write;
use std::path::PathBuf;

use hook_core::testing::Sample;
use hook_project::excerpt;
use hook_project::testing::Scratch;
use serde_json::{Value, json};

use super::*;

struct Session(Scratch);

impl Session {
    fn new() -> Self {
        Self(Scratch::with_config(""))
    }

    fn transcript(&self) -> PathBuf {
        self.0.home().join("session.jsonl")
    }

    fn row(&self, mut row: Value) {
        row["uuid"] = hook_project::state::digest(row.to_string()).into();
        let file = fs::File::options()
            .append(true)
            .create(true)
            .open(self.transcript());
        writeln!(file.unwrap(), "{row}").unwrap();
    }

    fn types(&self, text: &str) {
        self.row(json!({"type": "user", "message": {"role": "user", "content": text}}));
    }

    fn calls(&self, name: &str, input: Value, details: Value) {
        let call = json!({"type": "tool_use", "id": "t", "name": name, "input": input});
        self.row(json!({"type": "assistant", "message": {"content": [call]}}));
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "ok"});
        self.row(
            json!({"type": "user", "message": {"content": [result]}, "toolUseResult": details}),
        );
    }

    fn save(&self) {
        let compaction = Sample::<PreCompact>::new().set("session_id", "one");
        let compaction = compaction.set("transcript_path", self.transcript().to_str());
        let outcome = compaction.in_dir(self.0.root()).run(self.policy());
        assert_eq!(outcome.assert_runs().message, None);
    }

    fn start(&self, id: &str, source: &str) -> Option<String> {
        let start = Sample::<SessionStart>::new().set("session_id", id);
        let start = start.set("source", source).in_dir(self.0.root());
        start.run(self.policy()).context
    }

    fn compact(&self) -> String {
        self.save();
        self.start("one", "compact").unwrap()
    }

    fn policy(&self) -> HandOver {
        HandOver::new(self.0.environment())
    }
}

#[test]
fn a_recorded_session_gives_the_persons_six_messages_and_nothing_else() {
    let session = Session::new();
    let recorded = include_bytes!("../../../fixtures/transcripts/interactive.jsonl");
    fs::write(session.transcript(), recorded).unwrap();
    let message = session.compact();
    let requests = message.split("\n\n").nth(1).unwrap().lines();
    let typed = requests.filter(|line| line.starts_with("- ") && !line.starts_with("- /"));
    assert_eq!(typed.count(), 6, "{message}");
    assert!(
        message.contains("(refusing a tool call)") && !message.contains('<'),
        "{message}"
    );
}

#[test]
fn it_goes_to_the_same_session_after_a_compaction_only() {
    let session = Session::new();
    session.types("rename the walrus");
    assert!(session.compact().contains("\n- rename the walrus"));
    assert_eq!(session.start("two", "compact"), None);
    assert_eq!(session.start("one", "resume"), None);
    fs::remove_file(session.0.root().join(".claude/hooks.toml")).unwrap();
    assert_eq!(session.start("one", "compact"), None);
}

#[test]
fn it_adds_up_over_compactions_even_if_the_transcript_lags_or_is_replaced() {
    let session = Session::new();
    session.types("first");
    session.save();
    session.types("late");
    assert!(
        session
            .start("one", "compact")
            .unwrap()
            .contains("- first\n- late")
    );
    session.save();
    fs::remove_file(session.transcript()).unwrap();
    session.types("third");
    session.types(&"long ".repeat(200));
    assert!(
        session
            .compact()
            .contains(":\n- first\n- late\n- third\n- long")
    );
}

#[test]
fn open_tasks_answers_the_branch_and_changed_files_are_listed() {
    let session = Session(Scratch::with_config(
        "[[check]]\nname = 'unit'\nrun = 'true'",
    ));
    session.0.commit();
    session.0.git(&["switch", "--create", "fix-cart"]);
    session.0.write("src/cart.rs", "");
    for (id, subject) in [("7", "Write it"), ("8", "Test it"), ("9", "Ship it")] {
        session.calls(
            "TaskCreate",
            json!({"subject": subject}),
            json!({"task": {"id": id}}),
        );
    }
    session.save();
    for (id, status, success) in [
        ("7", "completed", true),
        ("8", "in_progress", true),
        ("9", "completed", false),
    ] {
        let update = json!({"taskId": id, "status": status});
        session.calls("TaskUpdate", update, json!({"success": success}));
    }
    let todos = json!([{"content": "Old", "status": "completed"}, {"content": "Docs", "status": "pending"}]);
    session.calls("TodoWrite", json!({"todos": todos}), json!({}));
    session.calls(
        "AskUserQuestion",
        json!({}),
        json!({"answers": {"Which?": "Redis"}}),
    );

    let message = session.compact();
    let expected = "- (asked \"Which?\") Redis\n\n\
        Open tasks:\n- #8 Test it (in progress)\n- #9 Ship it (pending)\n- Docs (pending)\n\n\
        Branch: fix-cart\n\nChanged files:\n- src/cart.rs\n\nChecks:\n- unit (`true`): not run yet";
    assert!(message.ends_with(expected), "{message}");
}

#[test]
fn a_long_session_keeps_its_opening_its_corrections_and_its_end() {
    let session = Session::new();
    session.types(&format!(
        "Build a shop. {} In Rust.",
        "pasted ".repeat(9000)
    ));
    session.types("Never touch the schema.");
    for step in 0..400 {
        session.types(&format!("Now step {step}. {}", "🦀 ".repeat(40)));
        session
            .0
            .write(format!("src/a rather long name {step}.rs"), "");
    }
    session.0.git(&["init"]);
    let message = session.compact();
    for part in [
        "Build a shop.",
        "In Rust.",
        "Never touch",
        "step 399",
        "more did not fit",
    ] {
        assert!(message.contains(part), "{part}: {message}");
    }
    assert!(excerpt::length(&message) <= message::LONGEST);
}

#[test]
fn a_secret_is_neither_stored_nor_given_back() {
    let session = Session::new();
    session.types("deploy with API_TOKEN=hunter2hunter2");
    assert!(session.compact().contains("API_TOKEN=[masked]"));
    let stored = session.0.project().state().dir().join("hand-over");
    for file in fs::read_dir(stored).unwrap() {
        assert!(
            !fs::read_to_string(file.unwrap().path())
                .unwrap()
                .contains("hunter2")
        );
    }
}

#[test]
fn a_missing_transcript_is_reported_and_the_rest_is_kept() {
    let session = Session::new();
    session.0.commit();
    let compaction = Sample::<PreCompact>::new().set("session_id", "one");
    let compaction = compaction.set("transcript_path", "gone.jsonl");
    let outcome = compaction.in_dir(session.0.root()).run(session.policy());
    outcome.assert_runs().assert_message("gone.jsonl");
    assert!(
        session
            .start("one", "compact")
            .unwrap()
            .contains("Branch: main")
    );
}

#[test]
fn what_the_summary_quotes_is_left_out_until_a_later_summary_drops_it() {
    let session = Session::new();
    for message in ["Add a discount code.", "yes", "Never edit the migrations"] {
        session.types(message);
    }
    let after = |answer: &str| {
        session.save();
        let helper = Sample::<SubagentStop>::new().set("session_id", "one");
        let helper = helper
            .set("agent_type", "")
            .set("last_assistant_message", answer);
        helper
            .in_dir(session.0.root())
            .run(session.policy())
            .assert_runs();
        session.start("one", "compact").unwrap()
    };
    let message = after(
        "<analysis>Never edit the migrations</analysis><summary>\"add a discount code\"</summary>",
    );
    assert!(
        message.contains(":\n- Never edit the migrations\n(The summary quotes 1"),
        "{message}"
    );
    for empty in ["<summary></summary>", ""] {
        assert!(after(empty).ends_with(":\n- Add a discount code.\n- Never edit the migrations"));
    }
}

#[test]
fn the_approved_plan_is_named_and_is_not_the_persons_words() {
    let planning = Session::new();
    let details = json!({"plan": "Use mocks.", "isAgent": false, "filePath": "/plans/a.md"});
    planning.calls(
        "ExitPlanMode",
        json!({"planFilePath": "/plans/a.md"}),
        details,
    );
    assert!(
        planning
            .compact()
            .ends_with("The approved plan: /plans/a.md")
    );

    let cleared = Session::new();
    cleared.types(&format!(
        "Implement the following plan:\n\nUse mocks.\n\nIf you need more, read the full transcript \
         at: {}\n\nUser feedback on this plan: keep the old api",
        planning.transcript().display()
    ));
    let expected = ":\n- (approving the plan) keep the old api\n\nThe approved plan: /plans/a.md";
    assert!(cleared.compact().ends_with(expected));
}
