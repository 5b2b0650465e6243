//! One folder of the project, as evidence of the tools that are used in it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::init::detect::{Tree, literal};

/// A folder with the names of its files. Those in its `requirements` folder count as its own.
pub(super) struct Folder<'a> {
    tree: &'a Tree,
    pub(super) dir: &'a str,
    names: BTreeSet<&'a str>,
}

impl<'a> Folder<'a> {
    /// Each folder comes before those inside it.
    pub(super) fn all(tree: &'a Tree) -> Vec<Self> {
        let mut names = BTreeMap::<_, BTreeSet<_>>::new();
        for path in tree.files() {
            let (dir, name) = path.rsplit_once('/').unwrap_or(("", path));
            let (dir, name) = match dir.strip_suffix("requirements") {
                Some(above) if above.is_empty() || above.ends_with('/') => {
                    (above.trim_end_matches('/'), &path[above.len()..])
                }
                _ => (dir, name),
            };
            names.entry(dir).or_default().insert(name);
        }
        let folder = |(dir, names)| Self { tree, dir, names };
        names.into_iter().map(folder).collect()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().copied()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// A glob for the files of such a name anywhere below.
    pub(super) fn glob(&self, name: &str) -> String {
        match self.dir {
            "" => name.to_owned(),
            dir => format!("/{}/**/{name}", literal(dir)),
        }
    }

    /// Empty if there is no such file.
    pub(super) fn text(&self, name: &str) -> String {
        match self.has(name) {
            true => self.tree.text(self.dir, name),
            false => String::new(),
        }
    }

    pub(super) fn json(&self, name: &str) -> Value {
        jsonc_parser::parse_to_serde_value(&self.text(name), &Default::default())
            .unwrap_or_default()
    }

    pub(super) fn toml(&self, name: &str) -> Value {
        toml::from_str(&self.text(name)).unwrap_or_default()
    }

    pub(super) fn pre_commit_runs(&self, hook: &str) -> bool {
        let text = self.text(".pre-commit-config.yaml");
        let mut ids = text
            .lines()
            .filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("id:"));
        ids.any(|id| first_name(id) == hook)
    }
}

/// The package in a requirement such as `Black[jupyter]>=24`.
pub(super) fn first_name(text: &str) -> String {
    let text = text.trim_start_matches([' ', '\t', '"', '\'']);
    text.chars()
        .take_while(|c| c.is_alphanumeric() || "-_".contains(*c))
        .collect::<String>()
        .to_lowercase()
}
