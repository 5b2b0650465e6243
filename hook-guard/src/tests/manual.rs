//! `docs/reference/rules.md` is made from the rules themselves.

use std::fmt::{self, Write};
use std::path::Path;
use std::{env, fs};

use crate::rules::{FAMILIES, Verdict};

const INTRODUCTION: &str = "\
# Built-in rules

<!-- Generated from the rules. To update: UPDATE_DOCS=1 cargo test -p hook-guard manual -->

These apply with no `hooks.toml`. `disable = [\"ID\"]` under `[guard]` switches one off, \
`ask = [\"ID\"]` makes a denial ask instead, and \
`hookctl explain COMMAND` says which one a command meets. For rules of your own, see \
[team-rules.md](team-rules.md).

A test judges every example in the sample project of `fixtures/guard`, which is on a feature branch \
and has uncommitted work. An example is a Bash line unless it starts with another tool's name.
";

const WEAKENING: &str = "These look at what the agent changed, when it stops. \
[Weakened tests and checks](weakened-checks.md) says what happens then.";

fn write(page: &mut String) -> fmt::Result {
    for family in FAMILIES {
        writeln!(page, "\n## {}", family.name)?;
        for rule in family.rules {
            let verdict = match rule.verdict {
                Verdict::Deny => "Denies",
                Verdict::Ask => "Asks",
                Verdict::Note => "Notes",
                Verdict::Log => "Logs",
            };
            writeln!(page, "\n### `{}`\n", rule.id)?;
            writeln!(
                page,
                "**{verdict}.** {} {}\n\n```text",
                rule.reason, rule.instead
            )?;
            for (label, examples) in [("stops ", rule.stops), ("passes", rule.passes)] {
                for example in examples {
                    writeln!(page, "{label}  {}", example.replace('\n', "\n        "))?;
                }
            }
            writeln!(page, "```")?;
        }
    }
    writeln!(page, "\n## Weakened tests and checks\n\n{WEAKENING}")?;
    for rule in crate::weakening::RULES {
        writeln!(page, "\n### `{}`\n\n{}", rule.id, rule.notices)?;
    }
    Ok(())
}

#[test]
fn the_page_of_rules_is_current() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference/rules.md");
    let mut page = INTRODUCTION.to_owned();
    write(&mut page).unwrap();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, &page).unwrap();
    }
    assert!(
        fs::read_to_string(&file).unwrap() == page,
        "docs/reference/rules.md is out of date. Run `UPDATE_DOCS=1 cargo test -p hook-guard manual`."
    );
}
