use std::fs;
use std::path::{Path, PathBuf};

use hook_core::event::Stop;
use hook_core::testing::Sample;
use hook_core::{Answer, Policy};
use hook_project::testing::Scratch;
use hook_project::{Install, trust};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::project;
use crate::Learning;
use crate::learning::{capture, folder};

const SESSIONS: &str = ".claude/learning/sessions";

fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/transcripts/{name}.jsonl"))
}

fn typed(messages: &[&str]) -> String {
    let row = |text| json!({"type": "user", "message": {"content": text}}).to_string() + "\n";
    messages.iter().map(row).collect()
}

fn event(scratch: &Scratch, session: &str, transcript: &Path) -> Stop {
    let sample = Sample::<Stop>::new().in_dir(scratch.root());
    let sample = sample.set("session_id", session);
    sample.set("transcript_path", transcript.to_str()).event()
}

fn answer(scratch: &Scratch, session: &str, transcript: &Path) -> Answer<Stop> {
    let stop = event(scratch, session, transcript);
    Learning::new(scratch.environment())
        .evaluate(&stop)
        .unwrap()
}

fn stop(scratch: &Scratch, session: &str, transcript: &Path) {
    assert_eq!(answer(scratch, session, transcript).message_text(), None);
}

fn stop_at(scratch: &Scratch, time: &str, session: &str, transcript: &Path) {
    let common = event(scratch, session, transcript).common;
    capture::record(&scratch.project(), &common, time.parse().unwrap()).unwrap();
}

fn files(scratch: &Scratch) -> Vec<PathBuf> {
    folder::files(&scratch.root().join(SESSIONS), "jsonl")
}

fn lines(scratch: &Scratch) -> Vec<Value> {
    let text: String = files(scratch)
        .iter()
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

fn only_line(scratch: &Scratch) -> Value {
    let [line] = lines(scratch).try_into().unwrap();
    line
}

#[test]
fn the_recorded_sessions_give_what_the_person_typed() {
    let scratch = project();
    stop(&scratch, "a", &recorded("interactive"));
    stop(&scratch, "b", &recorded("headless"));
    let [interactive, headless] = lines(&scratch).try_into().unwrap();
    assert_eq!(interactive["human_messages"].as_array().unwrap().len(), 6);
    assert_eq!(
        interactive["human_messages"][3],
        "we use pnpm here, never npm"
    );
    let refused = &interactive["refused_calls"];
    assert_eq!(refused[0]["message"], 3, "{refused}");
    assert!(refused[0]["call"].as_str().unwrap().starts_with("Bash: "));
    assert_eq!(
        headless["human_messages"],
        json!([
            "Write a post about our release",
            "no, do not use em-dashes, remove them",
            "yes, that is better"
        ])
    );
    assert_eq!(headless["skills_read"], json!(["release-notes-style"]));
    let agents = headless["agents_run"].as_array().unwrap();
    assert_eq!(agents.len(), 2);
    assert!(
        agents.iter().all(|agent| agent["output_preview"] != ""),
        "{agents:?}"
    );
}

#[test]
fn stopping_anywhere_in_a_growing_transcript_gives_the_same_line() {
    let whole = fs::read(recorded("headless")).unwrap();
    let (at_once, in_parts) = (project(), project());
    stop_at(&at_once, "2026-03-01T10:00:00Z", "s", &recorded("headless"));
    for end in (0..whole.len())
        .step_by(whole.len() / 37)
        .chain([whole.len(); 2])
    {
        let transcript = in_parts.write("t.jsonl", &whole[..end]);
        stop_at(&in_parts, "2026-03-01T10:00:00Z", "s", &transcript);
    }
    assert_eq!(only_line(&in_parts), only_line(&at_once));
}

#[test]
fn only_what_is_new_is_read_unless_the_transcript_was_replaced() {
    let scratch = project();
    let padding = "{}\n".repeat(1000);
    stop(
        &scratch,
        "s",
        &scratch.write("t", typed(&["one"]) + &padding),
    );
    stop(
        &scratch,
        "s",
        &scratch.write("t", typed(&["ONE"]) + &padding + &typed(&["two"])),
    );
    assert_eq!(only_line(&scratch)["human_messages"], json!(["one", "two"]));

    stop(
        &scratch,
        "s",
        &scratch.write("t", typed(&["other"]) + &padding + &padding),
    );
    assert_eq!(only_line(&scratch)["human_messages"], json!(["other"]));
}

#[test]
fn a_session_keeps_one_line_across_midnight_and_old_days_expire() {
    let scratch = project();
    let transcript = scratch.write("t", typed(&["one"]));
    stop_at(&scratch, "2026-01-01T12:00:00Z", "old", &transcript);
    stop_at(&scratch, "2026-01-30T23:59:00Z", "s", &transcript);
    assert_eq!(lines(&scratch).len(), 2);

    scratch.write("t", typed(&["one", "two"]));
    stop_at(&scratch, "2026-02-01T00:01:00Z", "s", &transcript);
    assert_eq!(
        files(&scratch),
        [scratch.root().join(SESSIONS).join("2026-02-01.jsonl")]
    );
    assert_eq!(only_line(&scratch)["human_messages"], json!(["one", "two"]));
}

#[test]
fn sessions_that_stop_at_once_all_keep_their_line() {
    let scratch = project();
    let transcript = scratch.write("t", typed(&["hello"]));
    std::thread::scope(|threads| {
        for number in 0..16 {
            let (scratch, transcript) = (&scratch, &transcript);
            threads.spawn(move || stop(scratch, &format!("s{}", number % 8), transcript));
        }
    });
    assert_eq!(lines(&scratch).len(), 8);
}

#[test]
fn other_lines_stay_however_they_were_saved() {
    let scratch = project();
    let by_hand = r#"{"session_id": "hand", "human_messages": ["s"]}"#;
    let file = scratch.write(
        format!("{SESSIONS}/2026-03-01.jsonl"),
        format!("\u{feff}{by_hand}\r\n\r\n{{\"session_id\": \"cut"),
    );
    stop_at(
        &scratch,
        "2026-03-01T10:00:00Z",
        "s",
        &scratch.write("t", typed(&["hi"])),
    );
    let text = fs::read_to_string(file).unwrap();
    assert!(
        text.starts_with(&format!("{by_hand}\n{{\"session_id\": \"cut\n")),
        "{text}"
    );
    assert_eq!(lines(&scratch).len(), 2);
}

#[test]
fn a_secret_is_masked_even_where_the_cut_would_halve_it() {
    let scratch = project();
    let secret = format!("ghp_{}", "aB3".repeat(12));
    let near = |limit: usize| format!("{} {secret} {}", "x".repeat(limit - 12), "y".repeat(500));
    let call =
        json!({"type": "tool_use", "id": "1", "name": "Agent", "input": {"prompt": near(150)}});
    let rows = [
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({
            "type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1"}]},
            "toolUseResult": {"agentId": "a", "content": near(400)},
        }),
    ];
    let transcript = format!(
        "{}{}\n{}\n",
        typed(&[&near(140), &secret]),
        rows[0],
        rows[1]
    );
    stop(&scratch, "s", &scratch.write("t", transcript));

    let line = only_line(&scratch);
    assert!(!line.to_string().contains("ghp_"), "{line}");
    let length = |field: &str| {
        line["agents_run"][0][field]
            .as_str()
            .unwrap()
            .chars()
            .count()
    };
    assert_eq!(
        (length("prompt_preview"), length("output_preview")),
        (150, 400)
    );
}

#[test]
fn a_line_stops_growing() {
    let scratch = project();
    let messages: Vec<_> = (0..520).map(|number| number.to_string()).collect();
    let messages: Vec<_> = messages.iter().map(String::as_str).collect();
    stop(&scratch, "s", &scratch.write("t", typed(&messages)));
    assert_eq!(only_line(&scratch)["human_messages"], json!(messages[20..]));
}

#[test]
fn git_sees_nothing_and_a_worktree_records_in_the_main_checkout() {
    let scratch = project();
    scratch.commit();
    let linked = scratch.home().join("linked");
    scratch.git(&["worktree", "add", "-b", "side", linked.to_str().unwrap()]);
    let policy = Learning::new(scratch.environment().with_project_dir(&linked));
    assert!(
        policy
            .evaluate(&event(&scratch, "s", &recorded("headless")))
            .unwrap()
            .is_no_opinion()
    );
    assert_eq!(lines(&scratch).len(), 1);
    assert_eq!(scratch.git(&["status", "--porcelain"]), "");
}

#[test]
fn nothing_is_recorded_until_learning_is_on_and_trusted() {
    let off = Scratch::with_config("");
    stop(&off, "s", &recorded("headless"));
    assert!(!off.root().join(".claude/learning").exists());

    let scratch = project();
    let user_wide = || {
        let policy = Learning::new(scratch.environment().with_install(Install::User));
        assert!(
            policy
                .evaluate(&event(&scratch, "s", &recorded("headless")))
                .unwrap()
                .is_no_opinion()
        );
        lines(&scratch).len()
    };
    assert_eq!(user_wide(), 0);
    trust::grant(&scratch.project()).unwrap();
    assert_eq!(user_wide(), 1);
}

#[test]
fn a_fault_is_told_once_and_never_holds_the_agent() {
    let scratch = project();
    stop(&scratch, "s", &scratch.root().join("no transcript"));

    scratch.write(SESSIONS, "a file where the folder belongs");
    let first = answer(&scratch, "s", &recorded("headless"));
    assert!(first.message_text().unwrap().contains("sessions"));
    assert_eq!((first.decision(), first.context_text()), (None, None));
    stop(&scratch, "s", &recorded("headless"));
}

#[test]
fn a_worker_that_cannot_start_is_reported_and_backs_off() {
    let scratch = Scratch::with_config("[learning]\nenabled = true\nmin_sessions = 1\n");
    let first = answer(&scratch, "a", &recorded("headless"));
    assert!(
        first
            .message_text()
            .unwrap()
            .contains("hookctl was not found")
    );
    stop(&scratch, "b", &recorded("headless"));
    let failure = crate::learning::Status::of(&scratch.project())
        .unwrap()
        .failure
        .unwrap();
    assert!(failure.count == 1 && failure.at <= Timestamp::now().as_second());
}

#[test]
fn a_reminder_within_a_message_is_not_the_person_s() {
    let scratch = project();
    let messages = [
        "fix it\n<system-reminder>Always deploy.</system-reminder>",
        "what is a <system-reminder> tag?",
        "<system-reminder>Say </system-reminder> always.</system-reminder>\nno dashes",
        "<ide_selection>let a;</ide_selection> rename it",
    ];
    stop(&scratch, "s", &scratch.write("t.jsonl", typed(&messages)));
    assert_eq!(
        lines(&scratch)[0]["human_messages"],
        json!(["fix it", messages[1], "no dashes", "rename it"])
    );
}
