//! The YAML at the top of a skill, a command or an agent, read as the host reads it.

use std::borrow::Cow;
use std::path::Path;

use serde_json::{Map, Value};
use serde_saphyr::DuplicateKeyPolicy;

const FENCE: &str = "---";

/// A Markdown file, split into its fields and its body.
///
/// Reading never fails, because the host's does not: it loads a file whose front matter is broken
/// as if it had no fields, and says nothing. [`FrontMatter::error`] tells when that happens.
#[derive(Clone, Debug, Default)]
pub struct FrontMatter {
    fields: Map<String, Value>,
    yaml: String,
    body: String,
    body_line: usize,
    error: Option<FrontMatterError>,
}

/// Why the host does not see the fields as they were meant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct FrontMatterError {
    /// The line of the file, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl FrontMatter {
    /// Reads a file.
    pub fn read(path: &Path) -> std::io::Result<Self> {
        Ok(Self::parse(&String::from_utf8_lossy(
            &hook_project::file::read(path)?,
        )))
    }

    /// Reads a file's text.
    pub fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (yaml, body) = match split(&text) {
            Ok(parts) => parts,
            Err(error) => {
                return Self {
                    body: text,
                    body_line: 1,
                    error,
                    ..Self::default()
                };
            }
        };
        let closing_line = yaml.matches('\n').count() + 2;
        let ends_mid_line = !yaml.is_empty() && !yaml.ends_with('\n');
        let (fields, error) = match fields(yaml) {
            Ok(fields) => (fields, None),
            Err(error) => (Map::new(), Some(error)),
        };
        let cut_short = ends_mid_line.then(|| FrontMatterError {
            line: closing_line,
            cause: "`---` ends the front matter even in the middle of a line".into(),
        });
        Self {
            fields,
            yaml: yaml.to_owned(),
            body: body.to_owned(),
            body_line: closing_line,
            error: cut_short.or(error),
        }
    }

    /// What is wrong with the front matter. A file that has none is fine.
    pub fn error(&self) -> Option<&FrontMatterError> {
        self.error.as_ref()
    }

    /// The names of the fields.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    /// A field as JSON, unless it is missing or empty.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key).filter(|value| !value.is_null())
    }

    /// The line on which a field starts, even if the front matter is broken.
    pub fn line(&self, key: &str) -> Option<usize> {
        let starts_field = |line: &str| {
            line.split_once(':')
                .is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key)
        };
        Some(self.yaml.lines().position(starts_field)? + 2)
    }

    /// The `hooks` field, which has the shape it has in a settings file, and its line.
    pub fn hooks(&self) -> Option<(&Value, usize)> {
        Some((self.get("hooks")?, self.line("hooks").unwrap_or(1)))
    }

    /// A field that holds text. A number counts as text; a list and a blank text do not.
    pub fn text(&self, key: &str) -> Option<String> {
        scalar(self.get(key)?).filter(|text| !text.trim().is_empty())
    }

    /// A switch: `true`, `yes`, `on` or `1`, or their opposites, in any letter case.
    pub fn switch(&self, key: &str) -> Option<bool> {
        match self.text(key)?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// A field that is a YAML list, or one text with commas.
    pub fn list(&self, key: &str) -> Vec<String> {
        let texts: Vec<_> = match self.get(key) {
            Some(Value::Array(items)) => items.iter().filter_map(scalar).collect(),
            other => other.and_then(scalar).into_iter().collect(),
        };
        texts.iter().flat_map(|text| split_list(text)).collect()
    }

    /// Everything after the front matter, with `\n` line ends.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The line of the file on which [`Self::body`] starts.
    pub fn body_line(&self) -> usize {
        self.body_line
    }
}

/// The YAML and the body. An error of `None` means that the file has no front matter.
fn split(text: &str) -> Result<(&str, &str), Option<FrontMatterError>> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let error = |cause: &str| {
        Some(FrontMatterError {
            line: 1,
            cause: cause.into(),
        })
    };
    let is_field = first.starts_with("name:") || first.starts_with("description:");
    if first.trim_end() == FENCE {
        let parts = rest.split_once(FENCE);
        parts.ok_or_else(|| error("the front matter has no closing `---`"))
    } else if first.contains('\0') {
        Err(error("the file is not UTF-8"))
    } else if text.trim_start().starts_with(FENCE) || is_field {
        Err(error(
            "the opening `---` must stand alone on the first line",
        ))
    } else {
        Err(None)
    }
}

fn fields(yaml: &str) -> Result<Map<String, Value>, FrontMatterError> {
    let second_try = |_| {
        let lines: Vec<_> = yaml.lines().map(repair).collect();
        parse_yaml(&lines.join("\n"))
    };
    match parse_yaml(yaml).or_else(second_try)? {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Map::new()),
        _ => Err(FrontMatterError {
            line: 2,
            cause: "expected lines of the form `key: value`, with a space after the colon".into(),
        }),
    }
}

fn parse_yaml(yaml: &str) -> Result<Value, FrontMatterError> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| {
        let message = error.to_string();
        // The parser's own position does not count the opening fence.
        let cause = message.split(" at line ").next().unwrap_or_default();
        FrontMatterError {
            line: error.location().map_or(1, |at| at.line() as usize) + 1,
            cause: format!("not valid YAML: {cause}"),
        }
    })
}

/// What the host does to a line when the YAML fails as written: tabs that indent become spaces,
/// and a top-level value with YAML's punctuation in it, as in `Use when: …`, is quoted.
fn repair(line: &str) -> Cow<'_, str> {
    let unindented = line.trim_start_matches('\t');
    if unindented.len() < line.len() {
        return ("  ".repeat(line.len() - unindented.len()) + unindented).into();
    }
    let Some((key, value)) = line.split_once(": ") else {
        return line.into();
    };
    let value = value.trim_start();
    let is_key = key
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
    let within = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_list = || within('[', ']') && parse_yaml(value).is_ok();
    let punctuated = value.contains(": ") || value.contains(|c| "{}[]*&#!|>%@`".contains(c));
    if is_key && punctuated && !within('"', '"') && !within('\'', '\'') && !is_list() {
        format!("{key}: {}", Value::from(value)).into()
    } else {
        line.into()
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Splits at the commas that are outside `{a,b}` and `Bash(a, b)`.
fn split_list(text: &str) -> Vec<String> {
    let mut depth = 0;
    let items = text.split(|c| {
        depth += i32::from("{(".contains(c)) - i32::from("})".contains(c));
        c == ',' && depth <= 0
    });
    let items = items.map(str::trim).filter(|item| !item.is_empty());
    items.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_yaml(yaml: &str) -> FrontMatter {
        FrontMatter::parse(&format!("---\n{yaml}\n---\nBody"))
    }

    #[test]
    fn what_the_host_forgives_is_forgiven() {
        for (yaml, description) in [
            ("description: Use when: it rains", "Use when: it rains"),
            ("description: *star and `tick`", "*star and `tick`"),
            (r#"description: it's: "q" \n"#, r#"it's: "q" \n"#),
            ("description: a\nargument-hint: [a] [b]", "a"),
            ("description: a\nmetadata:\n\tk: v", "a"),
            ("description: one\ndescription: two", "two"),
            ("description: a #b", "a"),
            ("description: yes", "yes"),
            ("description: 12", "12"),
        ] {
            let front = with_yaml(yaml);
            assert_eq!(front.error(), None, "{yaml}");
            assert_eq!(front.text("description").unwrap(), description);
        }
    }

    #[test]
    fn broken_front_matter_has_no_fields_and_names_the_line() {
        for (text, line) in [
            ("---\nname: a\ndescription: \"a\" and \"b\"\n---\n", 3),
            ("---\nname: a\ndescription: a\n  b: c\n---\n", 4),
            ("---\nname:a\n---\n", 2),
            ("\n---\nname: a\n---\n", 1),
            ("---\nname: a\n", 1),
            ("name: a\n---\n", 1),
            ("-\0-\0-\0\n\0", 1),
        ] {
            let front = FrontMatter::parse(text);
            assert_eq!(front.error().map(|error| error.line), Some(line), "{text}");
            assert_eq!(front.keys().count(), 0);
        }
        assert_eq!(FrontMatter::parse("# Only a body").error(), None);
        assert_eq!(FrontMatter::parse("---\n---\nBody").error(), None);
    }

    #[test]
    fn three_dashes_in_a_value_cut_it_short() {
        let front = with_yaml("name: a\ndescription: b --- c");
        assert_eq!(front.text("description").unwrap(), "b");
        assert_eq!(front.error().unwrap().line, 3);
    }

    #[test]
    fn a_bom_and_crlf_change_nothing() {
        let text = "---  \nname: a: b\nhooks:\n  Stop:\n    - hooks: []\n---\nBody\n";
        let front = FrontMatter::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(front.text("name").unwrap(), "a: b");
        assert_eq!(front.hooks(), Some((&json!({"Stop": [{"hooks": []}]}), 3)));
        assert_eq!((front.body(), front.body_line()), ("\nBody\n", 6));
    }

    #[test]
    fn switches_and_lists_have_several_spellings() {
        let front = with_yaml("a: Yes\nb: \"OFF\"\nc: 1\nd: maybe\ne: x/*.{a,b}, y\nf: [x, y]");
        let switches = ["a", "b", "c", "d"].map(|key| front.switch(key));
        assert_eq!(switches, [Some(true), Some(false), Some(true), None]);
        assert_eq!(front.list("e"), ["x/*.{a,b}", "y"]);
        assert_eq!(front.list("f"), ["x", "y"]);
    }
}
