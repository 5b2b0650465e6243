//! `hookctl test`: holds each `[[rule]]` against its own `examples`.

use anyhow::{Result, bail};
use console::style;
use hook_guard::matches_example;
use hook_project::Environment;
use serde::Serialize;

use crate::report::{Page, Report, count, inline};

#[derive(clap::Args)]
pub struct Args {
    /// Only the rules with these ids
    #[arg(value_name = "RULE")]
    rules: Vec<String>,
}

#[derive(Serialize)]
pub struct Results {
    passed: usize,
    failed: usize,
    rules: Vec<Tested>,
    /// Faults in `hooks.toml`.
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Tested {
    id: String,
    /// `file:line`
    origin: String,
    examples: Vec<Outcome>,
}

#[derive(Serialize)]
struct Outcome {
    example: String,
    must_match: bool,
    ok: bool,
}

pub fn run(args: &Args) -> Result<Results> {
    let environment = Environment::default();
    let root = environment
        .project(std::env::current_dir()?)
        .root()
        .to_owned();
    // An example's paths start at the root, wherever the test is run.
    let project = environment.project(root);
    let config = project.config();
    let errors: Vec<_> = config.validate().iter().map(ToString::to_string).collect();
    let is_unknown = |id: &&String| config.rules.iter().all(|rule| rule.id != **id);
    if let Some(id) = args
        .rules
        .iter()
        .find(is_unknown)
        .filter(|_| errors.is_empty())
    {
        bail!(
            "no [[rule]] has the id `{}`. `hookctl map` lists them",
            inline(id)
        );
    }

    let chosen = config
        .rules
        .iter()
        .filter(|rule| args.rules.is_empty() || args.rules.contains(&rule.id));
    let rules: Vec<_> = chosen
        .map(|rule| {
            let matching = rule.examples.matching.iter().map(|example| (example, true));
            let passing = rule.examples.passing.iter().map(|example| (example, false));
            let outcomes = matching
                .chain(passing)
                .map(|(example, must_match)| Outcome {
                    example: example.clone(),
                    must_match,
                    ok: matches_example(&project, rule, example) == Ok(must_match),
                });
            Tested {
                id: rule.id.clone(),
                origin: rule.origin.to_string(),
                examples: outcomes.collect(),
            }
        })
        .collect();
    let outcomes = || rules.iter().flat_map(|rule| &rule.examples);
    let passed = outcomes().filter(|outcome| outcome.ok).count();
    let failed = outcomes().count() - passed;
    Ok(Results {
        passed,
        failed,
        rules,
        errors,
    })
}

impl Report for Results {
    fn render(&self, page: &mut Page) {
        let rows = self.rules.iter().map(|rule| {
            let status = match &rule.examples[..] {
                [] => style("none").yellow(),
                all if all.iter().all(|outcome| outcome.ok) => style("ok").green(),
                _ => style("FAILED").red(),
            };
            vec![
                status.to_string(),
                inline(&rule.id),
                count(rule.examples.len(), "example"),
            ]
        });
        page.table(&[], rows);
        page.gap();
        for rule in &self.rules {
            for outcome in rule.examples.iter().filter(|outcome| !outcome.ok) {
                let what = match outcome.must_match {
                    true => "must match but lets pass",
                    false => "must let pass but matches",
                };
                let [origin, id, example] = [&rule.origin, &rule.id, &outcome.example].map(inline);
                page.line(format!("{origin}: {id} {what}: {example}"));
            }
        }
        for error in &self.errors {
            page.line(format!("{} {}", style("error:").red(), inline(error)));
        }
        page.gap();
        match self.passed + self.failed {
            0 if self.has_fault() => {}
            0 => page.line("Nothing was tested. Give a [[rule]] `examples = { match = [\"…\"], pass = [\"…\"] }`."),
            _ => page.line(format!("{} passed, {} failed", self.passed, self.failed)),
        }
    }

    fn has_fault(&self) -> bool {
        self.failed > 0 || !self.errors.is_empty()
    }
}
