//! The text of `hooks.toml`.

use std::fmt::Write;

use anyhow::Result;
use toml_edit::{Array, DocumentMut, Value};

use super::detect::{Proposal, Table};
use crate::report::inline;

const HEAD: &str = r#"# What the hooks do here. `hookctl map` shows all that applies, and `hookctl doctor` checks it.
version = 1

# The built-in rules need no entry. Try one with `hookctl explain "git reset --hard"`.
# [guard]
# protected_branches = ["main", "release/*"]
# secrets = ["config/prod.yml"]   # never read
# read_only = ["vendor/**"]       # never written

# [[rule]]
# id = "use-pnpm"
# command = "npm install"
# decision = "deny"
# reason = "This repo uses pnpm. Run `pnpm add`."
"#;

const LEARNING: &str = "
# Turns corrections that you repeat into lessons. This spends your tokens.
[learning]
enabled = true
";

/// Each table's explanation, and the example that stands in when nothing was detected.
const TABLES: [(Table, &str, &str); 3] = [
    (
        Table::Format,
        "Runs on each file that the agent writes.",
        "# [[format]]\n# files = [\"*.ts\"]\n# run = \"prettier --write {file}\"\n",
    ),
    (
        Table::Lint,
        "Runs after formatting. Its findings go to the agent.",
        "",
    ),
    (
        Table::Check,
        "Must pass before the agent stops, if one of its files changed.",
        "# [[check]]\n# name = \"tests\"\n# run = \"make test\"\n",
    ),
];

pub fn render(proposals: &[Proposal]) -> String {
    let mut text = HEAD.to_owned();
    for (table, about, example) in TABLES {
        let entries = proposals.iter().filter(|entry| entry.table == table);
        let entries: Vec<_> = entries.map(entry).collect();
        let body = if entries.is_empty() {
            example
        } else {
            &entries.join("\n")
        };
        if !body.is_empty() {
            let _ = write!(text, "\n# {about}\n{body}");
        }
    }
    text
}

fn entry(proposal: &Proposal) -> String {
    let files = Some(&proposal.files).filter(|files| !files.is_empty());
    let keys = [
        ("name", proposal.name.as_ref().map(Value::from)),
        ("files", files.map(|files| Array::from_iter(files).into())),
        ("dir", proposal.dir.as_ref().map(Value::from)),
        ("run", Some(Value::from(&proposal.run))),
        ("at_stop", proposal.waits_for_push.then(|| false.into())),
        (
            "before",
            (proposal.waits_for_push).then(|| Array::from_iter(["git push"]).into()),
        ),
    ];
    let lines = keys
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
    format!(
        "# From {}.\n[[{}]]\n{}",
        inline(&proposal.source),
        proposal.table.name(),
        lines.collect::<String>()
    )
}

/// The same file with learning switched on, and nothing else changed.
pub fn with_learning(text: &str) -> Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body.parse()?;
    let edited = match document
        .get_mut("learning")
        .and_then(|table| table.as_table_like_mut())
    {
        None => format!("{body}{LEARNING}"),
        Some(table) => {
            match table
                .get_mut("enabled")
                .and_then(|item| item.as_value_mut())
            {
                Some(value) if value.as_bool() == Some(true) => return Ok(text.into()),
                Some(value) => {
                    let comments = value.decor().clone();
                    *value = true.into();
                    *value.decor_mut() = comments;
                }
                None => drop(table.insert("enabled", toml_edit::value(true))),
            }
            document.to_string()
        }
    };
    let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let bom = &text[..text.len() - body.len()];
    Ok(bom.to_owned() + &edited.replace("\r\n", "\n").replace('\n', newline))
}

#[cfg(test)]
mod tests {
    use hook_project::config::{Config, Scope};

    use super::*;

    fn load(text: &str) -> Config {
        let config = Config::parse(Scope::Project, "hooks.toml", text);
        assert!(
            config.validate().is_empty(),
            "{:?}\n{text}",
            config.validate()
        );
        config
    }

    #[test]
    fn the_examples_load_once_they_are_uncommented() {
        let is_example = |line: &str| line.starts_with("# [") || line.contains(" = ");
        let text: String = (render(&[]).lines())
            .map(|line| {
                if is_example(line) {
                    line.trim_start_matches("# ")
                } else {
                    line
                }
            })
            .map(|line| format!("{line}\n"))
            .collect();
        let config = load(&text);
        assert_eq!(
            [
                config.rules.len(),
                config.formatters.len(),
                config.checks.len()
            ],
            [1; 3]
        );
    }

    #[test]
    fn a_folder_s_name_stays_text() {
        let dir = "Jo's \"app\"\\\n[x]";
        let config = load(&render(&[Proposal {
            table: Table::Check,
            dir: Some(dir.into()),
            run: "make".into(),
            source: dir.into(),
            ..Proposal::default()
        }]));
        assert_eq!(config.checks[0].dir.as_deref(), Some(dir));
    }

    #[test]
    fn switching_learning_on_keeps_the_rest() {
        let off = "\u{feff}# ours\r\n[learning]\r\nenabled = false # for now\r\nmodel = 'x'\r\n";
        assert_eq!(with_learning(off).unwrap(), off.replace("false", "true"));

        let on = with_learning("version = 1 # no newline").unwrap();
        assert!(on.starts_with("version = 1 # no newline\n"));
        assert_eq!(load(&on).learning.len(), 1);
        assert_eq!(with_learning(&on).unwrap(), on);
    }
}
