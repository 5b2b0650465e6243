//! The secret values that a project can reach, and where they stand in a text.
//!
//! [`mask`](crate::mask) guesses, and suits text that is stored. This goes by the real values and by
//! unmistakable shapes, so that an agent's view of ordinary output stays exact.
//!
//! ```
//! use hook_project::Environment;
//! use hook_project::secret_values::{self, Secrets};
//!
//! let environment = Environment::new("/home/jo").with_variable("SHOP_TOKEN", "made-up-71");
//! let text = "401 for made-up-71";
//! let found = Secrets::of_variables(&environment).find(text);
//! assert_eq!(secret_values::hide(text, &found), "401 for [masked: SHOP_TOKEN]");
//! ```

mod assignments;
mod names;
mod places;
mod shapes;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use crate::{Environment, git};
pub use names::is_secret_name;
pub use places::Search;

const MASK_START: &str = "[masked: ";

/// Secret values, each with the name that its mask shows. It has no `Debug`, so that none is logged.
#[derive(Default)]
pub struct Secrets(Vec<Secret>);

struct Secret {
    /// The variable or the key that holds it.
    name: String,
    /// The file that holds it, if one does.
    file: Option<String>,
    value: String,
    /// Whether it could also be an ordinary word, and so counts only right after its name.
    is_weak: bool,
}

/// A secret in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// Where it stands, in bytes.
    pub range: Range<usize>,
    /// What it is, such as `API_KEY in .env` or `GitHub token`.
    pub label: String,
}

impl Secrets {
    /// The values of the variables with secret names, and the passwords in any variable's URL.
    pub fn of_variables(environment: &Environment) -> Self {
        let mut secrets = Self::default();
        for (name, value) in environment.variables() {
            secrets.add(&name, &value, None);
        }
        secrets
    }

    /// The secrets in the text of a file that is meant to hold some. Masks call it `shown`.
    pub fn add_file(&mut self, shown: &str, text: &str) {
        for (name, value) in assignments::of(shown, text) {
            self.add(&name, &value, Some(shown));
        }
    }

    fn add(&mut self, name: &str, value: &str, file: Option<&str>) {
        const MOST: usize = 2000;
        let parts = names::secret_parts(name, value, file.is_some());
        let room = MOST.saturating_sub(self.0.len());
        self.0
            .extend(parts.into_iter().take(room).map(|part| Secret {
                name: name.to_owned(),
                file: file.map(str::to_owned),
                value: part.to_owned(),
                is_weak: names::is_weak(part),
            }));
    }

    /// The values themselves.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|secret| &*secret.value)
    }

    /// Where these values stand in `text`, and any token or private key of a known shape. The
    /// results are in order, and may overlap.
    pub fn find(&self, text: &str) -> Vec<Found> {
        let mut found = Vec::new();
        for secret in self.0.iter().filter(|secret| text.contains(&secret.value)) {
            let ranges =
                (text.match_indices(&secret.value)).map(|(at, value)| at..at + value.len());
            let ranges = ranges.filter(|range| secret.is_meant_at(text, range));
            found.extend(ranges.map(|range| Found {
                range,
                label: secret.label(),
            }));
        }
        found.extend(shapes::find(text));
        // The sort is stable, so a value's own name wins over the name of its shape.
        found.sort_by_key(|one| one.range.start);
        found
    }
}

impl Secret {
    fn is_meant_at(&self, text: &str, range: &Range<usize>) -> bool {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let goes_on = after.starts_with(char::is_alphanumeric);
        if !self.is_weak {
            return range.len() >= 12 || !goes_on && !before.ends_with(char::is_alphanumeric);
        }
        let name = before
            .trim_end_matches([' ', '"', '\''])
            .strip_suffix(['=', ':']);
        let name = name.map(|name| name.trim_end_matches([' ', '"', '\'']));
        !goes_on && !self.name.is_empty() && name.is_some_and(|name| name.ends_with(&self.name))
            || before.ends_with(':') && after.starts_with('@')
    }

    fn label(&self) -> String {
        let name = if self.name.is_empty() {
            "a value"
        } else {
            &self.name
        };
        let label = match &self.file {
            Some(file) => format!("{name} in {file}"),
            None => name.to_owned(),
        };
        // A mask has to be recognised again, and to fit into the quotes that held the value.
        let label = label.replace(|c: char| c.is_control() || "[]\"'\\".contains(c), "_");
        crate::excerpt::start(&label, LONGEST_LABEL).into_owned()
    }
}

const LONGEST_LABEL: usize = 100;

/// The text with a mask in the place of each secret that [`Secrets::find`] has found in it.
pub fn hide(text: &str, found: &[Found]) -> String {
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for Found { range, label } in found {
        if range.start >= done {
            masked.extend([&text[done..range.start], MASK_START, label, "]"]);
        }
        done = done.max(range.end);
    }
    masked + &text[done..]
}

/// The masks that stand in a text, as [`hide`] writes them.
pub fn masks_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(MASK_START).filter_map(|(start, _)| {
        let rest = &text[start..];
        let end = rest[..rest.floor_char_boundary(4 * LONGEST_LABEL)].find([']', '\n'])?;
        Some(&rest[..=end]).filter(|mask| mask.ends_with(']'))
    })
}

/// Those of the values that the latest commit of the checkout at `top` holds. They are no secret
/// from anyone who can read the project. None is, if git cannot say within a few seconds.
pub fn committed<'a>(top: &Path, values: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let mut values: BTreeSet<_> = values.into_iter().collect();
    if values.is_empty() {
        return values;
    }
    // The values go through standard input, because any user can see a program's arguments.
    let question = [
        "grep",
        "--fixed-strings",
        "--only-matching",
        "-hI",
        "--no-color",
        "-f",
        "-",
        "HEAD",
        "--",
    ];
    let grep = git::command(top, question)
        .input(Vec::from_iter(values.iter().copied()).join("\n"))
        .timeout(Duration::from_secs(3));
    let matches = grep.run().map(|output| output.stdout_text().into_owned());
    let matches = matches.unwrap_or_default();
    values.retain(|value| matches.contains(value));
    values
}

#[cfg(test)]
mod tests;
