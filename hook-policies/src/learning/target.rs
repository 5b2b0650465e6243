//! Whom a lesson can be for, and the file that holds it.
//!
//! A model's text only ever selects among the targets found here. It never becomes a path.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use hook_project::Project;
use hook_project::config::agent_name;
use ignore::WalkBuilder;
use serde::{Serialize, Serializer};

use super::folder::{self, Folder};
use super::observation::Observation;
use crate::catalog::{Catalog, FrontMatter, Source};

const BUILT_IN_AGENTS: [&str; 3] = ["general-purpose", "explore", "plan"];

/// Whom a lesson is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// Every agent.
    Global,
    /// Agents of this type, in lower case and without a plugin's prefix.
    Agent(String),
    /// Whoever loads this project skill.
    Skill(String),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global => write!(f, "global"),
            Self::Agent(name) => write!(f, "agent:{name}"),
            Self::Skill(name) => write!(f, "skill:{name}"),
        }
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The agents' files in a learning folder, by name, in whatever case people saved them.
pub(super) fn agent_files(learning: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let files = folder::files(&learning.join("agents"), "md").into_iter();
    files.filter_map(|file| Some((file.file_stem()?.to_str()?.to_lowercase(), file)))
}

/// Whether this is one file name on every system. A model chose the observed types too.
fn is_plain(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let is_port = |kind| {
        stem.strip_prefix(kind)
            .is_some_and(|number| number.parse::<u8>().is_ok())
    };
    name.starts_with(char::is_alphanumeric)
        && name.len() <= 100
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_. ".contains(c))
        && !(["con", "prn", "aux", "nul"].contains(&stem) || is_port("com") || is_port("lpt"))
}

/// Every possible target with its file, which for an agent need not exist yet.
pub(super) struct Targets(BTreeMap<Target, PathBuf>);

impl Targets {
    pub(super) fn discover(project: &Project, folder: &Folder, sessions: &[Observation]) -> Self {
        let mut files = BTreeMap::from([(Target::Global, folder.path("global.md"))]);

        let environment = project.environment();
        let scopes = [&project.root().join(".claude"), environment.config_dir()];
        let defined = scopes.into_iter().flat_map(defined_agents);
        let observed = sessions.iter().flat_map(|session| &session.agents_run);
        let observed = observed.map(|run| run.r#type.clone());
        let types = defined
            .chain(observed)
            .chain(BUILT_IN_AGENTS.map(String::from));
        for name in types
            .map(|name| agent_name(&name))
            .filter(|name| is_plain(name))
        {
            let file = folder.path("agents").join(format!("{name}.md"));
            files.insert(Target::Agent(name), file);
        }
        files.extend(agent_files(&folder.path("")).map(|(name, file)| (Target::Agent(name), file)));

        let main = environment.clone().with_project_dir(folder.root());
        let catalog = Catalog::discover(&main.project(""));
        for skill in catalog.skills.into_iter().chain(catalog.shadowed) {
            if matches!(skill.source, Source::Project | Source::Nested(_)) && !skill.is_command() {
                files.entry(Target::Skill(skill.name)).or_insert(skill.file);
            }
        }
        Self(files)
    }

    /// The target that a model's text names.
    pub(super) fn find(&self, text: &str) -> Option<Target> {
        let text = text.trim().to_lowercase();
        let wanted = match text.split_once(':') {
            Some(("agent", _)) if text.contains(['/', '\\']) => return None,
            Some(("agent", name)) => Target::Agent(agent_name(name)).to_string(),
            Some(("skill", name)) => Target::Skill(name.trim().to_owned()).to_string(),
            _ => text,
        };
        self.all()
            .find(|target| target.to_string().to_lowercase() == wanted)
            .cloned()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Target> {
        self.0.keys()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&Target, &Path)> {
        self.0.iter().map(|(target, file)| (target, file.as_path()))
    }

    /// The file of a target that [`Self::find`] gave.
    pub(super) fn file(&self, target: &Target) -> &Path {
        &self.0[target]
    }
}

/// The types that the files under a `.claude` folder's `agents` define.
fn defined_agents(scope: &Path) -> impl Iterator<Item = String> + use<> {
    let walk = WalkBuilder::new(scope.join("agents"))
        .standard_filters(false)
        .follow_links(true)
        .build();
    let files = walk.flatten().map(ignore::DirEntry::into_path);
    files
        .filter(|file| folder::is_markdown(file))
        .filter_map(|file| {
            let name = FrontMatter::read(&file).ok()?.text("name");
            name.or_else(|| Some(file.file_stem()?.to_str()?.to_owned()))
        })
}
