//! The transcript reader, on what the real host writes.

use std::fs;
use std::path::Path;

use e2e::{Sandbox, say, shell, tool};
use hook_core::transcript::{Kind, LoadedBy, Transcript};
use serde_json::json;

fn kinds(path: &Path) -> Vec<Kind> {
    Transcript::open(path)
        .unwrap()
        .map(|entry| entry.unwrap().kind)
        .collect()
}

fn loads(kinds: &[Kind]) -> Vec<(&str, LoadedBy)> {
    let loads = kinds.iter().filter_map(|kind| match kind {
        Kind::SkillLoad(load) => Some((load.name.as_str(), load.by)),
        _ => None,
    });
    loads.collect()
}

#[test]
fn a_live_session_reads_back_with_its_subagent() {
    let sandbox = Sandbox::new();
    let skill = sandbox.write(
        ".claude/skills/billing/SKILL.md",
        "---\ndescription: d\n---\nCents.",
    );
    let once = r#"test -e .once && exit 0; touch .once; echo "not typed" >&2; exit 2"#;
    sandbox.register("Stop", "", shell(once));

    let run = sandbox
        .claude("bill <them>")
        .model(
            move |request| match (request.is_subagent(), request.turn()) {
                (false, 0) => tool("Agent", json!({"description": "d", "prompt": "look"})),
                (_, 0 | 1) => {
                    tool("Skill", json!({"skill": "missing"}))
                        + tool(
                            "Read",
                            json!({"file_path": skill.with_file_name("gone/SKILL.md")}),
                        )
                }
                (_, 2) => tool("Skill", json!({"skill": "billing"})),
                (_, 3) => tool("Read", json!({"file_path": skill})),
                (true, _) => say("a </result> & <b>"),
                (false, _) => say("done"),
            },
        )
        .run();

    let main = kinds(&run.transcript());
    let typed = main.iter().filter_map(|kind| match kind {
        Kind::Human(human) => Some(human.text.as_str()),
        _ => None,
    });
    assert_eq!(typed.collect::<Vec<_>>(), ["bill <them>"], "{run}");
    assert!(
        main.iter().any(
            |kind| matches!(kind, Kind::AgentFinished(agent) if agent.output == "a </result> & <b>")
        ),
        "{main:#?}"
    );
    let expected = [
        ("billing", LoadedBy::SkillTool),
        ("billing", LoadedBy::Read),
    ];
    assert_eq!(loads(&main), expected, "{run}");

    let subagents = fs::read_dir(run.transcript().with_extension("").join("subagents")).unwrap();
    let mut files = subagents.map(|file| file.unwrap().path());
    let own = kinds(
        &files
            .find(|path| path.extension().unwrap() == "jsonl")
            .unwrap(),
    );
    assert_eq!(loads(&own), expected, "{own:#?}");
    assert!(
        !own.iter().any(|kind| matches!(kind, Kind::Human(_))),
        "{own:#?}"
    );
}
