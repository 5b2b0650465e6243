//! Judges every case in `fixtures/guard`, whose `README.md` describes the format.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use hook_core::Tool;
use hook_project::testing::Scratch;
use serde::Deserialize;
use serde_json::{Value, json};

use super::sample::fill;
use super::{Sample, assert_none, judge};
use crate::{Judgement, Verdict};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    tool: Option<String>,
    input: Option<Value>,
    /// Short for an `input` that holds only this.
    command: Option<String>,
    expect: Expected,
    /// The rule that stops it.
    rule: Option<String>,
    /// Text that this rule's finding has to hold.
    says: Option<String>,
    #[serde(default)]
    why: String,
    /// A shell line that prepares a project for this case alone.
    setup: Option<String>,
    /// The hook's environment.
    #[serde(default)]
    env: BTreeMap<String, String>,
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

impl Case {
    fn read(line: &str) -> Self {
        serde_json::from_str(line).expect(line)
    }

    fn judge(&self, scratch: &Scratch) -> Judgement {
        let environment = (self.env.iter()).fold(scratch.environment(), |all, (name, value)| {
            all.with_variable(name, value)
        });
        let input = match (&self.input, &self.command) {
            (Some(input), None) => input.clone(),
            (None, Some(command)) => json!({ "command": command }),
            _ => panic!("a case has either `input` or `command`: {}", self.why),
        };
        let tool = Tool::new(self.tool.as_deref().unwrap_or("Bash"), &input);
        judge(&environment.project(scratch.root()), tool, None)
    }

    fn is_met_by(&self, judgement: &Judgement) -> bool {
        let verdict = judgement.verdict();
        let is_decided_by_its_rule = judgement.findings.iter().any(|found| {
            Some(found.verdict) == verdict
                && Some(&found.rule) == self.rule.as_ref()
                && (self.says.iter()).all(|text| found.to_string().contains(text))
        });
        match (self.expect, verdict) {
            (Expected::Deny | Expected::Stop, Some(Verdict::Deny))
            | (Expected::Ask | Expected::Stop, Some(Verdict::Ask)) => is_decided_by_its_rule,
            (Expected::Pass, None) => self.rule.is_none(),
            _ => false,
        }
    }
}

/// What is wrong with the judgement of the case on this line, if anything.
fn fault(line: &str, scratch: &Scratch) -> Option<String> {
    let case = Case::read(&fill(scratch, line));
    let judgement = case.judge(scratch);
    let found = judgement.findings.iter();
    let found = found.map(|found| format!("\n    {:?} {found}", found.verdict));
    (!case.is_met_by(&judgement)).then(|| format!("{line}{}", found.collect::<String>()))
}

/// A small repository in which `setup` has run.
fn scene(setup: &str) -> Scratch {
    const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.com\n\
        [init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n";
    let scratch = Scratch::new();
    scratch.write(scratch.home().join(".gitconfig"), GIT_CONFIG);
    scratch.write("a.txt", "committed\n");
    scratch.write(".gitignore", ".env\ndist/\n");
    scratch.write(".env", "API_TOKEN=made-up\n");
    scratch.commit();
    let output = Command::new("sh")
        .args(["-c", &fill(&scratch, setup)])
        .current_dir(scratch.root())
        .env("HOME", scratch.home())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .expect("a case with a `setup` needs `sh`");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "`{setup}` failed: {complaint}");
    scratch
}

/// The lines of every file, or of those whose names hold the text in `FIXTURES`.
fn lines() -> Vec<String> {
    let wanted = env::var("FIXTURES").unwrap_or_default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/guard");
    let mut lines = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.ends_with(".jsonl") && name.contains(&wanted) {
            let text = fs::read_to_string(entry.path()).unwrap();
            lines.extend(text.lines().map(str::to_owned));
        }
    }
    assert!(!lines.is_empty(), "no file of cases is named `{wanted}`");
    lines
}

#[test]
fn every_fixture_gets_its_verdict_from_its_rule() {
    let sample = Sample::new();
    // Cases that follow each other often share a setup, and judging changes nothing.
    let mut latest: Option<(String, Scratch)> = None;
    let mut faults = Vec::new();
    for line in lines() {
        match Case::read(&line).setup {
            None if sample.lacks_a_link_in(&line) => {}
            None => faults.extend(fault(&line, &sample.scratch)),
            // A setup is written for a Unix shell and its tools.
            Some(_) if cfg!(windows) => {}
            Some(setup) => {
                latest.take_if(|(earlier, _)| *earlier != setup);
                let (_, scratch) = latest.get_or_insert_with(|| (setup.clone(), scene(&setup)));
                faults.extend(fault(&line, scratch));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn a_case_is_not_met_by_another_rule_or_by_none() {
    let sample = Sample::new();
    let with = |rest: &str| {
        let line = format!(r#"{{"command": "git reset --hard; eval $X", "expect": "stop"{rest}}}"#);
        fault(&line, &sample.scratch)
    };
    assert_eq!(with(r#", "rule": "git-reset-hard""#), None);
    for wrong in [
        "",
        r#", "rule": "git-clean""#,
        r#", "rule": "unreadable-command""#,
        r#", "rule": "git-reset-hard", "says": "something else""#,
    ] {
        assert!(with(wrong).is_some(), "{wrong}");
    }
}
