//! From a lesson's words to a draft of a `[[rule]]`.
//!
//! A model [proposes](propose) the draft, and the caller tests it on its examples, on
//! [honest calls](Draft::honest_calls) and for [overreach](Draft::overreach). Without a model
//! only what is [certain] is drafted.

use hook_project::Project;
use hook_project::mask::mask;
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::json;

use super::lessons::Lesson;
use super::model::{self, AskError, Question};

/// The keys of a rule, with examples. An empty key is left out. Nothing in it is trusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// A program and its leading words.
    pub command: String,
    /// A regex on the text being added, or on the command's arguments.
    pub content: String,
    /// A regex that lets the call pass.
    pub unless: String,
    /// Globs of the files that it is about.
    pub files: Vec<String>,
    /// The branches on which it applies.
    pub branches: Vec<String>,
    /// Calls that it must stop, each as `Bash: LINE`, or as `Write: PATH` with the text below.
    pub must_match: Vec<String>,
    /// Calls that it must let pass.
    pub must_pass: Vec<String>,
}

/// What a model made of a lesson.
#[derive(Debug)]
pub struct Proposed {
    /// The draft, or why no rule can enforce the lesson.
    pub draft: Result<Draft, String>,
    /// The model that answered.
    pub model: Option<String>,
    /// What the call cost.
    pub cost_usd: Option<f64>,
}

/// Asks the model of `[learning]` for a draft.
pub fn propose(project: &Project, lesson: &Lesson) -> Result<Proposed, AskError> {
    let text = json!({"type": "string"});
    let texts = json!({"type": "array", "items": text});
    let schema = json!({
        "type": "object",
        "properties": {
            "why_not": text, "command": text, "content": text, "unless": text, "files": texts,
            "branches": texts, "must_match": texts, "must_pass": texts,
        },
        "required": ["must_match", "must_pass"],
    });
    let quotes: Vec<_> = lesson.quotes.iter().map(|quote| mask(quote)).collect();
    let question = Question {
        instructions: include_str!("enforce.md"),
        schema,
        message: json!({"lesson": mask(&lesson.rule), "quotes": quotes}),
        is_readable: |answer| answer["must_match"].is_array() && Draft::deserialize(answer).is_ok(),
    };
    let response = model::ask(project, &question)?;
    let why_not = response.answer["why_not"]
        .as_str()
        .filter(|text| !text.trim().is_empty());
    Ok(Proposed {
        draft: match why_not {
            Some(cause) => Err(mask(cause)),
            None => Ok(Draft::deserialize(&response.answer).unwrap_or_default()),
        },
        model: response.model,
        cost_usd: response.cost_usd,
    })
}

/// Characters that people ban by name and that code has no use for: the name, a regex, a sample.
const NAMED: [(&str, &str, &str); 4] = [
    ("em[- ]?dash(es)?", "—", "—"),
    ("en[- ]?dash(es)?", "–", "–"),
    (
        "emojis?",
        r"[\x{1F300}-\x{1FAFF}\x{2705}\x{2728}\x{274C}]",
        "🎉",
    ),
    ("(curly|smart) quotes", "[“”‘’]", "“"),
];

/// Package managers, of which a project picks one. Their names are no ordinary words.
const RIVALS: &str = "npm|pnpm|yarn|bun|pip|uv|poetry|pdm|conda";

/// The draft for a lesson that bans one command or one named character outright. A condition, a
/// place or an exception anywhere in the lesson makes it uncertain.
pub fn certain(lesson: &str) -> Option<Draft> {
    let regex = |pattern: &str| Regex::new(pattern).expect("the tests compile every pattern");
    let never = "(?:never|do not|don['’]t)";
    let other = "(?:never|not|instead of|rather than)";
    let (code, rival) = (
        r"`([a-z][\w.-]*(?: [a-z][\w:.-]*)*)`",
        format!("`?((?:{RIVALS})(?: install| add)?)`?"),
    );
    // What follows the ban may only name what to do instead.
    let instead = r"(?:[.;,] (?:use|run|prefer) (?:`[^`]*`|[\w ,-])+)?\.?$";
    let hedge =
        r"(?i)\b(?:unless|except|only|if|when|where|but|for|in|on|without|before|after|until)\b";
    let lesson = lesson.trim();
    if regex(hedge).is_match(lesson) {
        return None;
    }
    let commands = [
        format!("{never} run {code}"),
        format!("{never} (?:use|run) {rival}"),
        format!("(?:always )?(?:use|run) (?:`[^`]*`|{RIVALS}),? {other} {rival}"),
        format!("(?:always )?run `[^`]*`,? {other} {code}"),
    ];
    let banned = |start: &String| {
        Some(regex(&format!("(?i)^{start}{instead}")).captures(lesson)?[1].to_owned())
    };
    if let Some(command) = commands.iter().find_map(banned) {
        // What the lesson recommends may begin with the very command that it bans.
        let mentions = regex(&format!(
            r"(?i)(?:`|\b(?:use|run|prefer|never|not|of|than) ){}\b",
            regex_lite::escape(&command)
        ));
        return (mentions.find_iter(lesson).count() == 1).then(|| Draft {
            must_match: vec![format!("Bash: {command}")],
            must_pass: vec![format!("Bash: echo '{command}'")],
            command,
            ..Draft::default()
        });
    }
    let (_, content, sample) = NAMED.iter().find(|(name, ..)| {
        regex(&format!(
            "(?i)^(?:{never} (?:use|write)|no|avoid) (?:an? |any )?{name}{instead}"
        ))
        .is_match(lesson)
    })?;
    Some(Draft {
        content: (*content).to_owned(),
        must_match: vec![format!("Write: notes.md\nOne {sample} two")],
        must_pass: vec!["Write: notes.md\nOne - \"two\"".to_owned()],
        ..Draft::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_outright_ban_is_certain() {
        for (lesson, expected) in [
            ("Never use em-dashes. Use commas or short sentences.", "—"),
            ("No curly quotes", "[“”‘’]"),
            ("Use pnpm, never npm.", "npm"),
            ("Run `pnpm add` instead of `npm install`.", "npm install"),
            ("Never run `make deploy`.", "make deploy"),
            ("Never commit directly to `main`.", ""),
            ("Do not push without running `eslint`.", ""),
            ("Never run `make deploy` on a Friday.", ""),
            ("Never run `pytest`; run `pytest -x`.", ""),
            ("Use `uv pip`, not `pip`.", "pip"),
            ("Use `npm ci`, not `npm`.", ""),
            ("Never use em-dashes in headings.", ""),
            ("Never use npm. Use pnpm, except for publishing.", ""),
            ("Never use semicolons.", ""),
            ("Do not call `.unwrap()` in handlers.", ""),
            ("Always use em-dashes.", ""),
        ] {
            let draft = certain(lesson).unwrap_or_default();
            assert_eq!(draft.command + &draft.content, expected, "{lesson}");
        }
    }
}
