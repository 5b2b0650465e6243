//! Runs every rule's examples and every case in `fixtures/guard` against the sample project.

mod manual;
mod properties;
mod sample;
mod settings;
mod states;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hook_core::Tool;
use hook_project::Project;
pub(super) use sample::Sample;
use serde::Deserialize;
use serde_json::Value;

use crate::rules::{Verdict, example_call, rules};
use crate::{Guard, Inspection, Judgement};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    #[serde(default = "bash")]
    tool: String,
    /// The tool's input, in which `{project}` and `{home}` stand for those folders.
    input: Value,
    expect: Expected,
    #[serde(default)]
    why: String,
}

fn bash() -> String {
    "Bash".to_owned()
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Expected {
    Deny,
    Ask,
    /// A deny or an ask.
    Stop,
    Pass,
}

pub(crate) fn judge(project: &Project, tool: Tool, agent: Option<&str>) -> Judgement {
    Guard::default().judge_call(Inspection::new(project, tool, agent).call())
}

fn assert_none(faults: &[String]) {
    assert!(
        faults.is_empty(),
        "{} wrong:\n{}",
        faults.len(),
        faults.join("\n")
    );
}

#[test]
fn every_fixture_gets_its_verdict() {
    let sample = Sample::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/guard");
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let (mut faults, mut cases) = (Vec::new(), 0);
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "jsonl")) {
        let text = fs::read_to_string(&file).unwrap();
        for line in text.lines().filter(|line| !sample.lacks_a_link_in(line)) {
            let case: Case = serde_json::from_str(&sample.fill(line)).expect(line);
            let judgement = sample.judge(&case.tool, &case.input);
            let right = matches!(
                (case.expect, judgement.verdict()),
                (Expected::Deny | Expected::Stop, Some(Verdict::Deny))
                    | (Expected::Ask | Expected::Stop, Some(Verdict::Ask))
                    | (Expected::Pass, None)
            );
            if !right {
                let found: Vec<_> = judgement.findings.iter().map(|found| &found.rule).collect();
                let Case {
                    input, expect, why, ..
                } = case;
                faults.push(format!(
                    "{input}: expected {expect:?} ({why}), found {found:?}"
                ));
            }
            cases += 1;
        }
    }
    assert!(cases > 0);
    assert_none(&faults);
}

#[test]
fn every_rule_stops_its_examples_and_passes_its_look_alikes() {
    let sample = Sample::new();
    let mut faults = Vec::new();
    for rule in rules() {
        assert!(
            !rule.stops.is_empty() && !rule.passes.is_empty(),
            "{} needs examples",
            rule.id
        );
        let examples = rule.stops.iter().chain(rule.passes);
        for example in examples.filter(|example| !sample.lacks_a_link_in(example)) {
            let (tool, input) = example_call(example);
            let findings = sample.judge(tool, &input).findings;
            let found: Vec<_> = findings.iter().map(|found| &*found.rule).collect();
            let right = match rule.stops.contains(example) {
                true => found.contains(&rule.id),
                false => found.is_empty(),
            };
            if !right {
                faults.push(format!("{}: `{example}` gave {found:?}", rule.id));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn no_case_is_left_out_for_lack_of_a_link() {
    assert!(!Sample::new().lacks_a_link_in("cp settings.txt shared"));
}

#[test]
fn no_two_rules_share_an_id() {
    let mut ids = BTreeSet::new();
    for rule in rules() {
        assert!(ids.insert(rule.id), "{} is used twice", rule.id);
    }
}
