//! Crates, alone or in a workspace.

use std::collections::BTreeMap;

use hook_core::Globs;
use serde_json::Value;

use super::{Package, Toolchain, Tree, follow, toml, upwards, word};

pub(super) const TOOLCHAIN: Toolchain = Toolchain {
    name: "cargo",
    packages,
    shared: &[
        "Cargo.toml",
        "Cargo.lock",
        "rust-toolchain.toml",
        ".cargo/config.toml",
    ],
};

type Manifests<'a> = BTreeMap<&'a str, Value>;

fn packages(tree: &Tree) -> Vec<Package> {
    let manifests: Manifests = tree
        .dirs_with("Cargo.toml")
        .map(|dir| (dir, toml(tree, dir, "Cargo.toml")))
        .collect();
    let crates = manifests.iter();
    let crates = crates.filter(|(_, manifest)| manifest["package"].is_object());
    let mut packages: Vec<_> = crates
        .map(|(dir, manifest)| Package {
            dir: (*dir).to_owned(),
            run: command(manifest),
            uses: path_dependencies(dir, &manifests),
        })
        .collect();
    let used: Vec<_> = packages.iter().flat_map(|it| it.uses.clone()).collect();
    packages.retain(|it| used.contains(&it.dir) || !is_stray(&it.dir, &manifests));
    packages
}

fn command(manifest: &Value) -> Option<String> {
    if manifest["package"]["metadata"]["cargo-fuzz"] == true {
        return None;
    }
    Some(match manifest["package"]["name"].as_str() {
        Some(name) if manifest["workspace"]["default-members"].is_array() => {
            format!("cargo test -p {}", word(name))
        }
        _ => "cargo test".to_owned(),
    })
}

fn workspace_of<'a>(dir: &'a str, manifests: &'a Manifests) -> Option<(&'a str, &'a Value)> {
    upwards(dir).find_map(|outer| Some((outer, manifests.get(outer)?.get("workspace")?)))
}

/// Cargo refuses to build a crate that lies in a workspace which does not mention it.
fn is_stray(dir: &str, manifests: &Manifests) -> bool {
    let Some((root, workspace)) = workspace_of(dir, manifests).filter(|(root, _)| *root != dir)
    else {
        return false;
    };
    let lists = ["members", "exclude"].map(|key| workspace[key].as_array());
    let patterns = lists.into_iter().flatten().flatten();
    let patterns = patterns.filter_map(|pattern| follow(root, pattern.as_str()?));
    let anchored = patterns
        .filter(|it| !it.is_empty())
        .map(|it| format!("/{it}"));
    Globs::new(anchored).is_ok_and(|mentioned| !mentioned.is_match(dir))
}

fn path_dependencies(dir: &str, manifests: &Manifests) -> Vec<String> {
    let manifest = &manifests[dir];
    let targets = manifest["target"].as_object().into_iter().flatten();
    let sections = targets.map(|(_, section)| section).chain([manifest]);
    let kinds = ["dependencies", "dev-dependencies", "build-dependencies"];
    let tables = sections.flat_map(|section| kinds.map(|kind| section[kind].as_object()));
    let folder = |(name, dependency): (&String, &Value)| {
        if dependency["workspace"] == true {
            let (root, workspace) = workspace_of(dir, manifests)?;
            return follow(root, workspace["dependencies"][name]["path"].as_str()?);
        }
        follow(dir, dependency["path"].as_str()?)
    };
    tables.flatten().flatten().filter_map(folder).collect()
}
