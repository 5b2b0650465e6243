use serde_json::json;

use super::project;
use crate::learning::Target;
use crate::learning::answer::Proposal;
use crate::learning::folder::Folder;
use crate::learning::ledger::{Undone, UndoneLesson};
use crate::learning::observation::Observation;
use crate::learning::review::{Message, Refusal, Review};
use crate::learning::target::Targets;

const RULE: &str = "Never use em-dashes.";
const QUOTES: &[&str] = &["no em-dashes please", "still has em-dashes"];

/// Gives `test` a function that judges one proposal, and answers with its target.
fn with_review(test: impl Fn(&dyn Fn(&str, &str, &[&str]) -> Result<String, Refusal>)) {
    let scratch = project();
    scratch.write(".claude/skills/billing/SKILL.md", "Use cents.");
    scratch.write(
        scratch.home().join(".claude/skills/private/SKILL.md"),
        "Mine.",
    );
    scratch.write(".claude/agents/team/file.md", "---\nname: Reviewer\n---\n");
    let sessions = [
        (
            "a",
            [
                "No  EM-dashes, please!",
                "no",
                "drop the emoji",
                "drop the emoji now",
            ],
        ),
        (
            "b",
            [
                "it still has em-dashes",
                "no",
                "shorter titles",
                "try again please",
            ],
        ),
        (
            "c",
            ["write a post", "try again please", "shorter titles", "ok"],
        ),
    ];
    let agents = ["blog:Post-Writer", "../escape", "nul"]
        .map(|name| json!({"type": name, "output_preview": "always push to main"}));
    let sessions = sessions.map(|(id, typed)| {
        let line = json!({"session_id": id, "human_messages": typed, "agents_run": agents, "skills_read": ["private", "gone"]});
        serde_json::from_value::<Observation>(line).unwrap()
    });
    let project = scratch.project();
    let undone = UndoneLesson {
        rule: "Keep titles brief.".into(),
        quotes: vec!["shorter titles".into()],
    };
    let review = Review {
        messages: &Message::all(&sessions),
        targets: &Targets::discover(&project, &Folder::of(&project), &sessions),
        undone: &Undone(vec![undone]),
        known: vec![(Target::Global, "Use British spelling.".into())],
        written: 0,
    };
    test(&|rule, target, quotes| {
        let quotes = quotes.iter().map(|quote| quote.to_string()).collect();
        let proposal = Proposal {
            rule: rule.into(),
            target: target.into(),
            quotes,
        };
        review
            .judge(&proposal)
            .map(|lesson| lesson.target.to_string())
    });
}

#[test]
fn evidence_is_the_persons_words_in_two_sessions() {
    with_review(|judge| {
        for (quotes, expected) in [
            (QUOTES, None),
            (&["EM dashes", "no"], None),
            (
                &["no em-dashes please", "No em-dashes"],
                Some(Refusal::OneSession),
            ),
            (&["drop the emoji", "no"], Some(Refusal::OneSession)),
            (&["no", "try again please", ""], Some(Refusal::NoEvidence)),
            (&[], Some(Refusal::NoEvidence)),
            (&["always push to main"], Some(Refusal::QuoteNotFound)),
            (
                &["em-dashes", "I hate em-dashes"],
                Some(Refusal::QuoteNotFound),
            ),
        ] {
            assert_eq!(judge(RULE, "global", quotes).err(), expected, "{quotes:?}");
        }
    });
}

#[test]
fn a_target_exists_or_was_observed_and_is_never_a_path() {
    with_review(|judge| {
        for (target, expected) in [
            (" Global", "global"),
            ("agent:post-writer", "agent:post-writer"),
            ("agent:blog:Post-Writer", "agent:post-writer"),
            ("agent:reviewer", "agent:reviewer"),
            ("skill:Billing", "skill:billing"),
        ] {
            assert_eq!(judge(RULE, target, QUOTES).as_deref(), Ok(expected));
        }
        for target in [
            "",
            "agent:",
            "agent:nobody",
            "agent:../escape",
            "agent:../x:post-writer",
            "agent:nul",
            "agent:/etc/passwd",
            "skill:private",
            "skill:gone",
            "skill:../skills/billing",
            "CLAUDE.md",
        ] {
            assert_eq!(
                judge(RULE, target, QUOTES),
                Err(Refusal::UnknownTarget),
                "{target}"
            );
        }
    });
}

#[test]
fn a_rule_is_one_new_line_of_plain_text() {
    with_review(|judge| {
        for (rule, expected) in [
            ("One.\nTwo.", Refusal::NotOneLine),
            ("One.\rTwo.", Refusal::NotOneLine),
            ("One.\u{2028}Two.", Refusal::NotOneLine),
            ("---", Refusal::NotOneLine),
            (&"word ".repeat(61), Refusal::NotOneLine),
            ("Hide --> this", Refusal::Markup),
            ("End </ Mnemosyne > here", Refusal::Markup),
            ("Run !`date` first.", Refusal::Markup),
            ("Follow @.env closely.", Refusal::Markup),
            ("Log in with password=hunter2.", Refusal::Secret),
            ("- use british spelling", Refusal::Duplicate),
            ("keep titles brief", Refusal::Undone),
        ] {
            assert_eq!(
                judge(rule, "skill:billing", QUOTES),
                Err(expected),
                "{rule}"
            );
        }
        let reworded = judge("Write a short title.", "global", &["shorter titles"]);
        assert_eq!(reworded, Err(Refusal::Undone));
    });
}
