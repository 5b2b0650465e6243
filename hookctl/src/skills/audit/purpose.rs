//! What a skill's text wants with a file that it names. This goes by English wording.

use std::sync::LazyLock;

use regex_lite::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The agent is to read or run it, so it must be there.
    Input,
    /// The agent is to make or change it.
    Output,
    /// It is an example, or may be absent, or the text does not say.
    Mention,
}

/// Words before a path. The last one in its sentence decides.
static CUE: LazyLock<Regex> = LazyLock::new(|| {
    let input =
        "see|read|load|consult|follow|refer to|run|execute|source|use|using|python3?|bash|sh|node";
    let output = "writes?|written|saves?|saved|creates?|created|generates?|generated|outputs?|append|produces?|store|record|update|maintain|initiali[sz]e";
    let mention = r"e\.g|for example|such as|like|bad|never|not|don't";
    Regex::new(&format!(
        r"(?i)(?:^|[\s*`(])(?:({input})|({output})|{mention})\b"
    ))
    .expect("a valid regex")
});

static OPTIONAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:if|when|whether)\b.*\b(?:exists?|present|available|found|any|missing|absent)\b|\boptional|\bor similar\b").expect("a valid regex")
});

/// A date or a ticket's number shows how a file is named, as in `plans/2026-04-27.md`.
static INSTANCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d{4}-\d\d-\d\d|\b[A-Z]{2,}-\d+").expect("a valid regex"));

/// The folders in which a skill brings its own files.
const BUNDLED: [&str; 5] = [
    "scripts/",
    "reference/",
    "references/",
    "assets/",
    "templates/",
];

impl Purpose {
    /// For the path that stands at `offset` in `body`. A link is always an input.
    pub fn at(body: &str, offset: usize, path: &str, is_link: bool) -> Self {
        let (before, after) = body.split_at(offset);
        let start_of_line = before.rsplit('\n').next().unwrap_or_default();
        let line = format!(
            "{start_of_line}{}",
            after.lines().next().unwrap_or_default()
        );
        let sentence = start_of_line.replace("e.g. ", "e.g ");
        let sentence = sentence.rsplit(". ").next().unwrap_or_default();
        // An item of a list goes on from the line that introduces the list.
        let is_item =
            |line: &str| line.trim().is_empty() || line.trim_start().starts_with(['-', '*', '|']);
        let lead = before
            .rsplit('\n')
            .find(|line| !is_item(line))
            .filter(|it| it.trim_end().ends_with(':') && is_item(sentence))
            .unwrap_or_default();
        let cue = CUE
            .captures_iter(lead)
            .chain(CUE.captures_iter(sentence))
            .last();
        let is_optional = OPTIONAL.is_match(&line) || OPTIONAL.is_match(lead);
        let is_listed = !sentence.contains(char::is_alphabetic)
            && BUNDLED.iter().any(|it| path.starts_with(it));
        match cue {
            _ if is_link => Self::Input,
            Some(cue) if cue.get(2).is_some() => Self::Output,
            _ if sentence.trim_end().ends_with('>') && sentence.trim() != ">" => Self::Output,
            _ if is_optional || INSTANCE.is_match(path) => Self::Mention,
            Some(cue) if cue.get(1).is_some() => Self::Input,
            None if is_listed || start_of_line.ends_with('@') => Self::Input,
            _ => Self::Mention,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::references::find;
    use super::Purpose::{self, *};

    #[test]
    fn only_what_is_read_or_run_is_an_input() {
        let cases: [(&str, &[Purpose]); 10] = [
            ("First read `docs/style.md`.", &[Input]),
            (
                "Read these:\n\n- `docs/a.md`\n- `docs/b.md`",
                &[Input, Input],
            ),
            ("- `references/api.md` has the details", &[Input]),
            (
                "```\npython scripts/fill.py > assets/out.pdf\n```",
                &[Input, Output],
            ),
            (
                "Read the diff and save the result to `docs/review.md`.",
                &[Output],
            ),
            ("Read `docs/notes.md` if it exists.", &[Mention]),
            ("Use a short name, e.g. `plans/login.md`.", &[Mention]),
            ("The plan lives in `plans/current.md`.", &[Mention]),
            ("Read `docs/YYYY-MM-DD.md` and [this](path/to/it.md).", &[]),
            ("See `adr/NNN-title.md`.", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(
                Vec::from_iter(find(text).iter().map(|it| it.purpose)),
                expected,
                "{text}"
            );
        }
    }
}
