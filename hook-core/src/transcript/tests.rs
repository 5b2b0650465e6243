use serde_json::{Value, json};

use super::*;

fn fixture_path(name: &str) -> String {
    format!(
        "{}/../fixtures/transcripts/{name}.jsonl",
        env!("CARGO_MANIFEST_DIR")
    )
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixture_path(name)).unwrap()
}

fn kinds(bytes: impl AsRef<[u8]>) -> Vec<Kind> {
    Transcript::new(bytes.as_ref())
        .map(|entry| entry.unwrap().kind)
        .collect()
}

fn typed(bytes: impl AsRef<[u8]>) -> Vec<(Typed, String)> {
    let messages = kinds(bytes).into_iter().filter_map(|kind| match kind {
        Kind::Human(human) => Some((human.typed, human.text)),
        _ => None,
    });
    messages.collect()
}

fn prompt(text: &str) -> (Typed, String) {
    (Typed::Prompt, text.to_owned())
}

fn user(content: Value) -> Value {
    json!({"type": "user", "message": {"content": content}})
}

#[test]
fn finds_exactly_what_the_person_typed() {
    let interactive = [
        prompt("Add the date library"),
        (
            Typed::MidTurn,
            "also keep the changelog in English".to_owned(),
        ),
        prompt("now install it"),
        (Typed::Rejection, "we use pnpm here, never npm".to_owned()),
        prompt("run the slow suite"),
        prompt("stop, only run the affected package"),
    ];
    assert_eq!(typed(fixture("interactive")), interactive);
    let headless = [
        "Write a post about our release",
        "no, do not use em-dashes, remove them",
        "yes, that is better",
    ];
    assert_eq!(typed(fixture("headless")), headless.map(prompt));
    assert_eq!(
        typed(fixture("headless/subagents/agent-a0d24c062e5dad778")),
        []
    );
}

#[test]
fn finds_skills_agents_commands_and_compactions() {
    let story: Vec<_> = kinds(fixture("headless"))
        .into_iter()
        .filter_map(|kind| match kind {
            Kind::SkillLoad(load) => Some(format!("{:?} {}", load.by, load.name)),
            Kind::AgentStarted(run) => Some(format!(
                "{:.9} {}: {}",
                run.tool_use_id, run.agent_type, run.prompt
            )),
            Kind::AgentFinished(run) => Some(format!("{:.9} {:.18}", run.tool_use_id, run.output)),
            Kind::SlashCommand(command) => Some(format!("/{} {}", command.name, command.args)),
            Kind::TaskNotification(task) => task.summary,
            Kind::ToolResult(result) => {
                result.details()["task"]["subject"].as_str().map(Into::into)
            }
            Kind::Compaction => Some("compaction".to_owned()),
            _ => None,
        })
        .collect();
    let expected = [
        "SkillTool release-notes-style",
        "toolu_aee post-writer: Write a post about the release",
        "Agent \"Write post\" finished",
        "toolu_aee The future is here",
        "Monitor \"watch\" stream ended",
        "Ship it",
        "toolu_623 post-writer: Rewrite the post",
        "toolu_623 The future is here",
        "Read release-notes-style",
        "/release-notes-style for 1.2",
        "SlashCommand release-notes-style",
        "compaction",
        "/compact ",
        "/model sonnet",
    ];
    assert_eq!(story, expected);
}

#[test]
fn a_message_with_attachments_keeps_only_the_words() {
    let row = user(json!([
        {"type": "text", "text": "<ide_opened_file>a.ts</ide_opened_file>"},
        {"type": "image", "source": {"data": "A".repeat(3 << 20)}},
        {"type": "text", "text": "<div> is too wide"},
    ]));
    assert_eq!(typed(row.to_string()), [prompt("<div> is too wide")]);
}

#[test]
fn words_from_anyone_else_are_not_the_person_s() {
    let others = [
        ("origin", json!({"kind": "peer"})),
        ("isMeta", json!(true)),
        ("isSidechain", json!(true)),
        ("rowSource", json!("harness")),
    ];
    for (key, value) in others {
        let mut row = user(json!("always use tabs"));
        row[key] = value;
        assert_eq!(typed(row.to_string()), [], "{row}");
    }
}

#[test]
fn damaged_and_unknown_rows_cost_only_themselves() {
    let good = user(json!("hello")).to_string();
    let deep = "[".repeat(5 << 20);
    let odd = r#"{"type":"user","message":7,"uuid":[],"isMeta":"x"}"#;
    for bad in [
        r#"{"type":"new"}"#,
        r#"{"message":"#,
        "[]",
        "",
        "\0\u{1}",
        odd,
        &deep,
    ] {
        assert_eq!(
            typed(format!("\u{feff}{good}\r\n{bad}\n{good}")).len(),
            2,
            "{bad:.40}"
        );
    }
}

#[test]
fn half_an_emoji_does_not_cost_the_message() {
    let row = r#"{"type":"user","message":{"content":"\ud83d\ude00 \\ud83d \ud83d"}}"#;
    assert_eq!(typed(row), [prompt("😀 \\ud83d \u{fffd}")]);
}

#[test]
fn reading_in_two_parts_gives_the_same_entries_wherever_the_writer_was() {
    let whole = fixture("interactive");
    let expected = kinds(&whole);
    let line_ends = (0..whole.len()).filter(|&at| whole[at] == b'\n');
    for written in (0..whole.len()).step_by(997).chain(line_ends) {
        let mut first = Transcript::new(&whole[..written]);
        let mut found: Vec<_> = first.by_ref().map(|entry| entry.unwrap().kind).collect();
        found.extend(kinds(&whole[first.offset() as usize..]));
        assert_eq!(found, expected, "cut at {written}");
    }
}

#[test]
fn resumes_in_a_file_and_starts_over_in_a_shorter_one() {
    let path = fixture_path("interactive");
    let mut first = Transcript::open(&path).unwrap();
    let opening = first.next().unwrap().unwrap();
    assert!(opening.row_id.is_some() && opening.timestamp.is_some());

    let mut rest = Transcript::resume(&path, first.offset()).unwrap();
    assert_eq!(rest.by_ref().count(), first.count());
    assert_eq!(rest.offset(), fixture("interactive").len() as u64);
    assert_eq!(
        Transcript::resume(&path, u64::MAX)
            .unwrap()
            .next()
            .unwrap()
            .unwrap(),
        opening
    );
}

#[test]
fn a_huge_message_keeps_both_ends() {
    for filler in ["log ", "é\"\n", "\u{1}😀\\"] {
        let text = format!("first {} last", filler.repeat(400_000));
        let [(_, kept)] = &typed(format!("{}\n", user(json!(text))))[..] else {
            panic!("{filler}")
        };
        let (head, tail) = kept.split_once(" […] ").unwrap();
        assert!(text.starts_with(head) && text.ends_with(tail) && kept.len() < 100_000);
        assert!(head.starts_with("first") && tail.ends_with("last"));
    }
}

#[test]
fn a_huge_list_does_not_cost_the_fields_after_it() {
    let mut row = user(json!([{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]));
    row["toolUseResult"] = json!({"patch": [{"lines": vec!["+ [a], \"b\""; 400_000]}, {}]});
    row["userFeedback"] = json!("smaller edits");
    assert_eq!(
        typed(row.to_string()),
        [(Typed::Rejection, "smaller edits".to_owned())]
    );
}
