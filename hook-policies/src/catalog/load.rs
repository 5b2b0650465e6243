//! Recognising the three ways in which a skill is loaded.

use std::path::Path;

use hook_core::Tool;
use hook_project::paths;

use super::{Catalog, Skill};

/// Something that brings a skill's text to the agent.
#[derive(Clone, Copy, Debug)]
pub enum Load<'a> {
    /// The `Skill` tool or a slash command, with this name.
    Named(&'a str),
    /// A `Read` of this file.
    Read(&'a Path),
}

impl<'a> Load<'a> {
    /// What a tool call would load.
    pub fn of_call(tool: Tool<'a>) -> Option<Self> {
        match tool {
            Tool::Skill(skill) => Some(Self::Named(skill.name().trim().trim_start_matches('/'))),
            Tool::Read(file) => is_skill_file(file.path()).then(|| Self::Read(file.path())),
            _ => None,
        }
    }

    /// What a prompt would load. The host expands a command only at the very start.
    pub fn of_prompt(prompt: &'a str) -> Option<Self> {
        let command = prompt.strip_prefix('/')?.split(char::is_whitespace).next();
        command.filter(|name| !name.is_empty()).map(Self::Named)
    }

    /// Whether this loads the skill that `name` means.
    pub fn loads(self, name: &str, catalog: &Catalog) -> bool {
        match (self, catalog.find(name)) {
            (Self::Named(called), Some(skill)) => {
                let found = catalog.find(called);
                found.is_some_and(|found| found.name == skill.name)
                    || called
                        .strip_suffix(name)
                        .is_some_and(names_variant(catalog))
            }
            (Self::Named(called), None) => called == name,
            (Self::Read(file), Some(skill)) => is_copy_of(file, skill),
            (Self::Read(file), None) => file.parent().is_some_and(|folder| folder.ends_with(name)),
        }
    }
}

/// `api:billing` is the host's name for the `billing` of the subfolder `api`. A prefix that is a
/// plugin's names another skill.
fn names_variant(catalog: &Catalog) -> impl Fn(&str) -> bool {
    let is_plugin = |prefix: &str| catalog.plugins.iter().any(|plugin| plugin.name == prefix);
    move |prefix| prefix.strip_suffix(':').is_some_and(|it| !is_plugin(it))
}

fn is_skill_file(path: &Path) -> bool {
    let is_command = || {
        path.extension().is_some_and(|extension| extension == "md")
            && path.iter().any(|part| part == "commands")
    };
    path.file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
        || is_command()
}

/// The skill's own file, or the same file in another checkout of the project.
fn is_copy_of(file: &Path, skill: &Skill) -> bool {
    let mut above = skill.file.ancestors();
    let base = above
        .find(|folder| folder.ends_with(".claude"))
        .and_then(Path::parent);
    let tail = base.and_then(|base| skill.file.strip_prefix(base).ok());
    tail.is_some_and(|tail| file.ends_with(tail))
        || paths::resolve(file) == paths::resolve(&skill.file)
}
