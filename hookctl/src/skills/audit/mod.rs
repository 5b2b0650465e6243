//! `hookctl skills audit`

mod checks;
mod dead_references;
mod history;
mod layout;
mod listing;
mod placement;
mod problem;
mod purpose;
mod references;
mod render;
mod setup;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use history::{History, Usage};
use hook_policies::catalog::{Catalog, Skill};
use hook_project::{Project, excerpt};
use listing::Budget;
use problem::{Severity, SkillProblem};
use serde::Serialize;

/// The tokens of one loaded skill that the host carries over a compaction.
const KEPT_PER_SKILL: usize = 5000;
/// The same for all skills together.
const KEPT_IN_ALL: usize = 25_000;
/// The estimate that the host itself applies those limits with.
const CHARS_PER_TOKEN: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// The model's context window in tokens, of which the listing may take 1%
    #[arg(long, value_name = "TOKENS", default_value = "1000000")]
    window: NonZeroUsize,

    /// Read the sessions in this folder and below it, in place of the project's own
    #[arg(long, value_name = "DIR")]
    transcripts: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct Audit {
    project: PathBuf,
    budget: Budget,
    /// What the listing would take with every description, the host's own skills included.
    listing_chars: usize,
    /// What the bodies would keep through a compaction if one session loaded them all.
    kept_tokens: usize,
    /// How many sessions were read.
    sessions: usize,
    skills: Vec<Row>,
    findings: Vec<SkillProblem>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    source: String,
    file: PathBuf,
    model_can_load: bool,
    person_can_load: bool,
    listing: listing::Entry,
    body_tokens: usize,
    cut_by_compaction: bool,
    sessions: Usage,
    #[serde(skip)]
    kept_tokens: usize,
}

pub fn run(args: &Args, project: &Project) -> Result<Audit> {
    for folder in &args.transcripts {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    }
    let catalog = Catalog::discover(project);
    let budget = Budget::new(project, &catalog, args.window);
    let folders = match args.transcripts.as_slice() {
        [] => hook_project::transcripts::folders(project),
        given => given.to_vec(),
    };
    let history = History::read(project, &catalog, &folders);

    let mut findings = setup::of_entries(project, &catalog);
    let surroundings = dead_references::Surroundings::new(project.root(), &catalog.skills);
    let mut rows = Vec::new();
    for (skill, entry) in catalog
        .skills
        .iter()
        .zip(listing::model(project, &catalog, budget))
    {
        let row = Row::new(skill, entry, history.of(&skill.name));
        findings.extend(checks::of_skill(skill, &row, budget, &surroundings));
        findings.extend(placement::of_skill(project, skill, &row, history.sessions));
        rows.push(row);
    }
    if history.sessions == 0 {
        findings.extend(args.transcripts.iter().map(|folder| {
            let fix = "Name a folder with .jsonl transcripts in it, such as ~/.claude/projects.";
            let finding = Severity::Warning.finding(
                "no-sessions",
                "No session was found in this folder.",
                fix,
            );
            finding.in_file(folder)
        }));
    }
    findings.extend(setup::of_places(project, &catalog));
    findings.extend(placement::of_claude_md(project));
    findings.extend(history.unreadable.iter().map(|(file, error)| {
        let problem = format!("This transcript cannot be read: {error}.");
        let fix = "Check its permissions. The counts of sessions may be too low.";
        Severity::Warning
            .finding("unreadable-transcript", problem, fix)
            .in_file(file)
    }));

    let wanted: usize = rows.iter().map(|row| row.listing.wanted()).sum();
    let mut audit = Audit {
        project: project.root().to_owned(),
        budget,
        listing_chars: budget.bundled_chars + wanted,
        kept_tokens: rows.iter().map(|row| row.kept_tokens).sum(),
        sessions: history.sessions,
        skills: rows,
        findings,
    };
    audit.findings.extend(setup::of_totals(&audit));
    audit.findings.sort_by_key(|finding| finding.severity);
    Ok(audit)
}

impl Row {
    fn new(skill: &Skill, listing: listing::Entry, sessions: Usage) -> Self {
        let body_tokens = excerpt::length(skill.front.body().trim()).div_ceil(CHARS_PER_TOKEN);
        let model_can_load = skill.barred_from_model().is_none();
        let person_can_load = skill.is_user_invocable();
        let enters_conversation = (model_can_load || person_can_load) && !skill.forks();
        Self {
            name: skill.name.clone(),
            source: skill.source.to_string(),
            file: skill.file.clone(),
            model_can_load,
            person_can_load,
            listing,
            body_tokens,
            cut_by_compaction: enters_conversation && body_tokens > KEPT_PER_SKILL,
            sessions,
            kept_tokens: if enters_conversation {
                body_tokens.min(KEPT_PER_SKILL)
            } else {
                0
            },
        }
    }
}
