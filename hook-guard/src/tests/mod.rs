//! Runs every rule's examples against the sample project.

mod fixtures;
mod manual;
mod properties;
mod sample;
mod scripts;
mod settings;
mod states;
mod waving;

use std::collections::BTreeSet;

use hook_core::Tool;
use hook_project::Project;
pub(super) use sample::Sample;

use crate::rules::{example_call, rules};
use crate::{Guard, Inspection, Judgement};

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
