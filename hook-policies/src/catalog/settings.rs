//! The host's settings, as far as they decide which skills and plugins there are.

use std::path::PathBuf;

use hook_project::Project;
use serde_json::Value;

/// The user's, the project's, the local and the managed settings. The last to set a key wins.
#[derive(Debug, Default)]
pub struct HostSettings {
    layers: Vec<Value>,
}

impl HostSettings {
    /// Reads them. As in the host, a file that does not parse sets nothing.
    pub fn load(project: &Project) -> Self {
        let files = project.settings_files();
        Self {
            layers: files.iter().filter_map(|file| file.read().ok()).collect(),
        }
    }

    /// The value of a top-level key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.layers.iter().rev().find_map(|layer| layer.get(key))
    }

    /// One entry of a table such as `skillOverrides`, which adds up across the files.
    pub fn entry(&self, table: &str, key: &str) -> Option<&Value> {
        let mut layers = self.layers.iter().rev();
        layers.find_map(|layer| layer.get(table)?.get(key))
    }

    /// The rules in `permissions.deny` of every file.
    pub(crate) fn denials(&self) -> impl Iterator<Item = &str> {
        let lists = self.layers.iter();
        let lists = lists.filter_map(|layer| layer["permissions"]["deny"].as_array());
        lists.flatten().filter_map(Value::as_str)
    }
}

/// The folder in which the session started, which may lie below the project's root.
pub(crate) fn start_folder(project: &Project) -> PathBuf {
    let started = project.environment().project_dir();
    started.map_or_else(|| project.root().to_owned(), hook_project::paths::resolve)
}
