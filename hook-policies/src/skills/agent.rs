//! What a subagent's definition says about skills.

use hook_project::Project;

use crate::catalog::{Catalog, FrontMatter, Skill, commands_in, scopes};

/// The front matter of a file in an `agents` folder.
pub(super) struct Agent(FrontMatter);

impl Agent {
    /// `None` for the host's built-in agents, which have no file.
    pub(super) fn find(project: &Project, catalog: &Catalog, agent_type: &str) -> Option<Self> {
        let (folders, name): (Vec<_>, _) = match agent_type.split_once(':') {
            Some((plugin, name)) => {
                let plugin = catalog.plugins.iter().find(|it| it.name == plugin)?;
                (vec![plugin.root.clone()], name)
            }
            // Unlike with skills, the project's definition wins over the user's.
            None => {
                let scopes = scopes(project).into_iter().rev();
                (scopes.map(|(_, folder)| folder).collect(), agent_type)
            }
        };
        folders
            .iter()
            .flat_map(|folder| commands_in(&folder.join("agents"), 0))
            .filter_map(|(stem, file)| Some((stem, FrontMatter::read(&file).ok()?)))
            .find(|(stem, front)| front.text("name").as_ref().unwrap_or(stem) == name)
            .map(|(_, front)| Self(front))
    }

    /// Whether the host puts the skill into the agent's context as it starts.
    pub(super) fn preloads(&self, skill: &Skill, catalog: &Catalog) -> bool {
        let names = self.0.list("skills");
        let mut preloaded = names.iter().filter_map(|name| catalog.find(name));
        preloaded.any(|found| found.name == skill.name)
    }

    /// Whether it has either of the tools that load a skill.
    pub(super) fn can_load(&self) -> bool {
        let (allowed, denied) = (self.0.list("tools"), self.0.list("disallowedTools"));
        let has = |tool: &str| {
            let names_it = |rule: &String| rule == "*" || rule.split('(').next() == Some(tool);
            (allowed.is_empty() || allowed.iter().any(names_it)) && !denied.iter().any(names_it)
        };
        has("Skill") || has("Read")
    }
}
