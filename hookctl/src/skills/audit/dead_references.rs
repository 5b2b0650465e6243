//! The files that a skill means to read or run, and that are not there.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use hook_policies::catalog::{Skill, Source};
use hook_project::generated;
use ignore::gitignore::Gitignore;

use super::problem::Severity::{Fault, Warning};
use super::problem::SkillProblem;
use super::purpose::Purpose;
use super::references::{self, Reference};

/// What a path in prose may stand for, other than a file at just that place.
pub struct Surroundings<'a> {
    root: &'a Path,
    skills: &'a [Skill],
    ignored: Gitignore,
    files: OnceCell<Vec<PathBuf>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(root: &'a Path, skills: &'a [Skill]) -> Self {
        Self {
            root,
            skills,
            ignored: Gitignore::new(root.join(".gitignore")).0,
            files: OnceCell::new(),
        }
    }

    pub fn dead_references(&self, skill: &Skill) -> Vec<SkillProblem> {
        // The agent tries a path from the skill's folder, and from where it works.
        let mut bases = vec![skill.folder().to_owned(), self.root.to_owned()];
        if let Source::Nested(folder) = &skill.source {
            bases.push(self.root.join(folder));
        }
        // Any other skill serves many projects, and may name a file that only some of them have.
        let is_own = matches!(skill.source, Source::Project | Source::Nested(_));
        let is_dead = |it: &Reference| {
            it.purpose == Purpose::Input
                && !bases.iter().any(|base| base.join(&it.path).exists())
                && (it.certain
                    || (is_own
                        && !self.is_made_later(skill, &it.path)
                        && !self.is_elsewhere(skill, it)))
        };
        let describe = |reference: Reference| {
            let severity = if reference.certain { Fault } else { Warning };
            let problem = format!("It points to {}, which does not exist.", reference.path);
            let finding =
                severity.finding("dead-reference", problem, "Mend the path, or add the file.");
            finding.on_line(skill.front.body_line() + reference.line)
        };
        let found = references::find(skill.front.body()).into_iter();
        found.filter(is_dead).map(describe).collect()
    }

    /// Whether git ignores it, a skill writes it, or its own skill writes a file of that name.
    fn is_made_later(&self, own: &Skill, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let writes_it = |skill: &Skill| {
            let body = skill.front.body();
            let mut places = body.match_indices(if skill.name == own.name { name } else { path });
            places.any(|(at, _)| Purpose::at(body, at, path, false) == Purpose::Output)
        };
        let is_ignored = !Path::new(path).has_root()
            && self
                .ignored
                .matched_path_or_any_parents(path, false)
                .is_ignore();
        is_ignored || self.skills.iter().any(writes_it)
    }

    /// Prose often gives only the end of a path. Another skill's file counts if the line names that skill.
    fn is_elsewhere(&self, skill: &Skill, reference: &Reference) -> bool {
        let line = skill
            .front
            .body()
            .lines()
            .nth(reference.line)
            .unwrap_or_default();
        let is_out_of_sight = |file: &PathBuf| {
            let mut others = self
                .skills
                .iter()
                .filter(|it| !it.is_command() && it.name != skill.name);
            others.any(|it| file.starts_with(it.folder()) && !line.contains(&it.name))
        };
        let path = reference.path.trim_start_matches("./");
        let mut files = self.files().iter();
        files.any(|file| file.ends_with(path) && !is_out_of_sight(file))
    }

    fn files(&self) -> &[PathBuf] {
        self.files.get_or_init(|| {
            let walk = ignore::WalkBuilder::new(self.root)
                .hidden(false)
                .parents(false)
                .filter_entry(|entry| !generated::is_skipped(entry.path()))
                .build();
            walk.flatten().map(ignore::DirEntry::into_path).collect()
        })
    }
}
