//! Text that must not go into a file: a token where git would take it, and a mask in a value's place.

use std::path::Path;

use hook_project::git::Repository;
use hook_project::secret_values::{self, Secrets};
use serde_json::Value;

use super::git_says;
use crate::call::file_use::{Effect, FileUse, Manner};
use crate::call::{Call, Via};
use crate::rules::{Findings, Rule, Verdict};

pub(super) static TOKEN: Rule = Rule {
    id: "secret-in-text",
    verdict: Verdict::Ask,
    reason: "This writes what looks like a real secret into a file that git does not ignore.",
    instead: "Read it from an environment variable, or write an obvious placeholder.",
    stops: &[concat!(
        "echo API_TOKEN=9fK2mQ7x",
        "L4pW8zR1vB6n >> config/app.yml"
    )],
    passes: &["echo API_TOKEN=your-token-here >> .env.example"],
};

pub(super) static MASK: Rule = Rule {
    id: "secret-mask",
    verdict: Verdict::Deny,
    reason: "This would put a mask in the place of the secret that it hides.",
    instead: "The real value is still where it was. Edit only the text around it, or refer to its variable.",
    stops: &["echo 'key: [masked: API_TOKEN in .env]' > config/app.yml"],
    passes: &["grep -rF '[masked: API_TOKEN in .env]' docs"],
};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    let is_written = |file_use: &&FileUse| matches!(file_use.effect, Effect::Write | Effect::Edit);
    if matches!(call.via, Via::Typed) {
        check_masks(call, findings);
    }
    let mut secrets = None;
    let mut latest = None;
    for file_use in call.uses.iter().filter(is_written) {
        let Some(text) = text_of(call, file_use) else {
            continue;
        };
        // One `sed` or one patch may write to many files, and its text is searched once.
        latest.take_if(|(searched, _): &mut (String, _)| *searched != text);
        let (text, found) = latest.get_or_insert_with(|| {
            let secrets =
                secrets.get_or_insert_with(|| Secrets::of_variables(call.project.environment()));
            let found = secrets.find(&text);
            (text, found)
        });
        for target in file_use
            .targets()
            .filter(|_| !found.is_empty())
            .unwrap_or_default()
        {
            let values = found
                .iter()
                .map(|one| (&text[one.range.clone()], &*one.label));
            if let Some(label) = first_new(call, &target.path, values.collect()) {
                let file = hook_project::paths::with_slashes(
                    &call
                        .project
                        .relative(&target.path)
                        .unwrap_or(target.path.clone()),
                );
                // The command would quote the secret.
                return findings.add_with(&TOKEN, &&*file, &format!("It is: {label}."), None);
            }
        }
    }
}

/// The text that goes into the file, or else the script or the patch that holds it.
fn text_of(call: &Call, file_use: &FileUse) -> Option<String> {
    match (&file_use.text, file_use.run) {
        (Some(text), _) => Some(text.to_string()),
        _ if !matches!(file_use.manner, Manner::Plain) => None,
        (None, None) => Some(new_texts(call.tool.input()).join("\n")),
        _ if matches!(call.via, Via::OneLiner(_)) => call.tool.command().map(str::to_owned),
        (None, Some(run))
            if file_use.effect == Effect::Edit && run.redirections.is_empty()
                || run.program == "sed" =>
        {
            const LEADING: usize = 8;
            let words = run.args.iter().take(LEADING).chain(&run.stdin);
            Some(words.map(|word| word.text()).collect::<Vec<_>>().join("\n"))
        }
        _ => None,
    }
}

/// The label of the first real-looking value that would be new to the repository of `file`.
fn first_new<'v>(call: &Call, file: &Path, mut values: Vec<(&str, &'v str)>) -> Option<&'v str> {
    const MADE_UP: [&str; 7] = [
        "abcdef", "123456", "fake", "dummy", "mock", "sample", "notreal",
    ];
    let repository = Repository::discover(file).filter(|_| !call.is_temp(file))?;
    let present = hook_project::file::read_to_string(file).unwrap_or_default();
    let known = Secrets::of_variables(call.project.environment());
    values.retain(|(value, _)| {
        let is_made_up = MADE_UP
            .iter()
            .any(|sign| value.to_ascii_lowercase().contains(sign));
        !present.contains(value) && (!is_made_up || known.values().any(|real| real == *value))
    });
    if values.is_empty() || git_says(call, file, &["check-ignore"]) {
        return None;
    }
    let committed =
        secret_values::committed(repository.top(), values.iter().map(|(value, _)| *value));
    values.retain(|(value, _)| !committed.contains(value));
    values.first().map(|(_, label)| *label)
}

fn check_masks(call: &Call, findings: &mut Findings) {
    let texts = new_texts(call.tool.input());
    let mut masks = texts
        .iter()
        .flat_map(|text| secret_values::masks_in(text))
        .peekable();
    if masks.peek().is_none() {
        return;
    }
    let files: Vec<_> = call.writes().take(16).collect();
    // Any other program may store what it is given. These two put it into a message.
    let may_store = call.tool.command().is_some()
        && !call.only_reads()
        && !call
            .programs()
            .any(|run| matches!(&*run.program, "git" | "gh"));
    // A page about masks may be edited.
    let present: Vec<_> = files
        .iter()
        .filter_map(|file| hook_project::file::read_to_string(file).ok())
        .collect();
    let is_new = |mask: &&str| !present.iter().any(|text| text.contains(mask));
    if let Some(mask) = masks
        .find(is_new)
        .filter(|_| may_store || !files.is_empty())
    {
        findings.add(&MASK, &mask);
    }
}

/// The texts in a tool's input, without those that it replaces and those that only describe it.
fn new_texts(input: &Value) -> Vec<&str> {
    match input {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(new_texts).collect(),
        Value::Object(fields) => (fields.iter())
            .filter(|(name, _)| !name.starts_with("old") && *name != "description")
            .flat_map(|(_, field)| new_texts(field))
            .collect(),
        _ => Vec::new(),
    }
}
