//! The plugins that are installed and enabled for a project.

use std::path::{Path, PathBuf};

use hook_project::{Project, paths};
use serde_json::Value;

use super::settings::HostSettings;
use hook_project::settings::read_json;

const MANIFEST: &str = ".claude-plugin/plugin.json";

/// A plugin that the host loads.
#[derive(Clone, Debug)]
pub struct Plugin {
    /// The name that stands before those of its skills.
    pub name: String,
    /// Its folder: what `${CLAUDE_PLUGIN_ROOT}` stands for.
    pub root: PathBuf,
    /// Its `.claude-plugin/plugin.json`, or `null`.
    pub manifest: Value,
}

impl Plugin {
    /// Those from a marketplace that the settings enable, and those in the user's skills folder.
    pub fn enabled(project: &Project, settings: &HostSettings) -> Vec<Self> {
        let config_dir = project.environment().config_dir();
        let registry = read_json(&config_dir.join("plugins/installed_plugins.json"));
        let installed = registry["plugins"].as_object().into_iter().flatten();
        let from_marketplaces = installed
            .filter(|(id, _)| {
                let switch = settings.entry("enabledPlugins", id);
                switch.is_some_and(|on| *on != Value::Bool(false))
            })
            .filter_map(|(id, installs)| {
                let name = id.split('@').next().unwrap_or(id);
                Some(Self::at(install_path(installs, project)?, name))
            });
        let among_skills = super::entries(&config_dir.join("skills"))
            .into_iter()
            .filter(|(_, folder)| folder.join(MANIFEST).is_file())
            .map(|(name, folder)| Self::at(&folder, &name));
        from_marketplaces.chain(among_skills).collect()
    }

    fn at(root: &Path, installed_as: &str) -> Self {
        let manifest = read_json(&root.join(MANIFEST));
        Self {
            name: manifest["name"].as_str().unwrap_or(installed_as).to_owned(),
            root: root.to_owned(),
            manifest,
        }
    }

    /// The files and folders that the manifest lists under a key such as `skills` or `agents`.
    pub fn declared(&self, key: &str) -> Vec<PathBuf> {
        let listed = one_or_many(&self.manifest[key]).iter();
        listed
            .filter_map(|path| Some(paths::normalize(&self.root.join(path.as_str()?))))
            .collect()
    }
}

/// A plugin may be installed in several versions. The one for this project comes first.
fn install_path<'a>(installs: &'a Value, project: &Project) -> Option<&'a Path> {
    let installs = one_or_many(installs);
    let is_here = |install: &&Value| {
        let folder = install["projectPath"].as_str();
        folder.is_some_and(|folder| paths::resolve(folder.as_ref()) == project.root())
    };
    let for_user = |install: &&Value| install["projectPath"].is_null();
    let chosen = (installs.iter().find(is_here))
        .or_else(|| installs.iter().find(for_user))
        .or(installs.first())?;
    chosen["installPath"].as_str().map(Path::new)
}

fn one_or_many(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}
