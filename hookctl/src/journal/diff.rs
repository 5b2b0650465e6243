//! One file's change as a unified diff.

use std::time::Duration;

use console::style;
use hook_project::journal::{Change, Kind};
use similar::TextDiff;

use crate::report::Page;

/// After this long the diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn of(change: &Change) -> String {
    let side = |is_absent: bool, folder: &str, content: Option<Vec<u8>>| match is_absent {
        true => ("/dev/null".to_owned(), Some(Vec::new())),
        false => (format!("{folder}/{}", change.name), content),
    };
    let (old_name, old) = side(change.kind() == Kind::Created, "a", change.before());
    let (new_name, new) = side(change.kind() == Kind::Deleted, "b", change.after());
    let body = match (old, new) {
        (Some(old), Some(new)) if old.contains(&0) || new.contains(&0) => {
            format!("Binary, from {} to {} bytes.\n", old.len(), new.len())
        }
        (Some(old), Some(new)) if old == new && change.kind() == Kind::Edited => {
            "Only its mode changed.\n".to_owned()
        }
        (Some(old), Some(new)) => {
            let (old, new) = (String::from_utf8_lossy(&old), String::from_utf8_lossy(&new));
            let diff = TextDiff::configure()
                .timeout(PATIENCE)
                .diff_lines(&*old, &*new);
            diff.unified_diff().to_string()
        }
        _ => match change.omission() {
            Some(why) => format!("No diff: {why}.\n"),
            None => "No diff: it is a secret, or its content is no longer kept.\n".to_owned(),
        },
    };
    format!("--- {old_name}\n+++ {new_name}\n{body}")
}

/// A file's text must not steer the terminal.
pub fn render(diff: &str, page: &mut Page) {
    let visible = |character: char| match character.is_control() && character != '\t' {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    for (number, line) in diff.lines().enumerate() {
        let text = style(line.chars().map(visible).collect::<String>());
        page.line(match line.chars().next() {
            _ if number < 2 => text.bold(),
            Some('+') => text.green(),
            Some('-') => text.red(),
            Some('@') => text.cyan(),
            _ => text,
        });
    }
}
