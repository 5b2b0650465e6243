//! Proposes a check for each package, with the files whose change calls for it.

mod cargo;
mod dotnet;
mod go;
mod node;
mod python;

use std::collections::BTreeSet;
use std::path::Path;

use hook_project::paths;

use super::{Proposal, Table, Tree, literal};

/// What one toolchain knows.
struct Toolchain {
    name: &'static str,
    packages: fn(&Tree) -> Vec<Package>,
    /// Files that bear on every package below them, such as a workspace's lock file.
    shared: &'static [&'static str],
}

const TOOLCHAINS: [Toolchain; 5] = [
    cargo::TOOLCHAIN,
    node::TOOLCHAIN,
    python::TOOLCHAIN,
    go::TOOLCHAIN,
    dotnet::TOOLCHAIN,
];

struct Package {
    dir: String,
    /// What tests it, from `dir`. One without tests still counts as a dependency.
    run: Option<String>,
    /// The folders of the project's other packages that it uses.
    uses: Vec<String>,
}

pub fn propose(tree: &Tree) -> Vec<Proposal> {
    let found = TOOLCHAINS.map(|toolchain| ((toolchain.packages)(tree), toolchain));
    let tested: Vec<_> = found
        .iter()
        .flat_map(|(packages, _)| packages)
        .filter_map(|package| package.run.as_ref().and(Some(package.dir.as_str())))
        .collect();
    let mut proposals = Vec::new();
    for (packages, toolchain) in &found {
        for package in packages {
            let (dir, Some(run)) = (package.dir.as_str(), &package.run) else {
                continue;
            };
            let name = match tested.iter().filter(|other| **other == dir).count() {
                _ if dir.is_empty() => toolchain.name.to_owned(),
                1 => dir.to_owned(),
                _ => format!("{dir} ({})", toolchain.name),
            };
            let mut files = globs(&needed_by(package, packages), &tested);
            if !files.is_empty() {
                files.extend(shared_files(tree, dir, toolchain.shared));
            }
            proposals.push(Proposal {
                table: Table::Check,
                name: Some(name),
                files,
                dir: (!dir.is_empty()).then(|| dir.to_owned()),
                run: run.clone(),
            });
        }
    }
    proposals
}

/// The package's own folder, and those of all that it uses, however indirectly.
fn needed_by<'a>(package: &'a Package, all: &'a [Package]) -> BTreeSet<&'a str> {
    let mut needed = BTreeSet::new();
    let mut waiting = vec![package.dir.as_str()];
    while let Some(dir) = waiting.pop() {
        if needed.insert(dir) {
            let there = all.iter().filter(|other| other.dir == dir);
            waiting.extend(there.flat_map(|other| &other.uses).map(String::as_str));
        }
    }
    needed
}

/// The `needed` folders, less the packages inside them that have checks of their own. None stands
/// for every file.
fn globs(needed: &BTreeSet<&str>, tested: &[&str]) -> Vec<String> {
    // A folder sorts before those inside it, and the last glob that matches decides.
    let dirs: BTreeSet<_> = needed.iter().chain(tested).copied().collect();
    let is_covered = |dir| {
        let outer = upwards(dir).skip(1).find(|outer| dirs.contains(outer));
        outer.is_some_and(|outer| needed.contains(outer))
    };
    let glob = |dir| match (needed.contains(dir), is_covered(dir)) {
        (true, false) => Some(join(&literal(dir), "**")),
        (false, true) => Some(format!("!{}/**", literal(dir))),
        _ => None,
    };
    let globs: Vec<_> = dirs.iter().copied().filter_map(glob).collect();
    if globs == ["**"] { Vec::new() } else { globs }
}

fn shared_files(tree: &Tree, dir: &str, names: &[&str]) -> Vec<String> {
    let in_dir = |outer| {
        let present = names.iter().filter(move |name| tree.has(outer, name));
        present.map(move |name| format!("/{}", join(&literal(outer), name)))
    };
    upwards(dir).skip(1).flat_map(in_dir).collect()
}

/// The folder, then each one above it, up to the root.
fn upwards(dir: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(dir), |dir| (!dir.is_empty()).then(|| split(dir).0))
}

/// A path's folder and its last part.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn join(dir: &str, name: &str) -> String {
    match dir {
        "" => name.to_owned(),
        _ => format!("{dir}/{name}"),
    }
}

/// Where a manifest's relative path leads, unless that is outside the project.
fn follow(dir: &str, relative: &str) -> Option<String> {
    let path = paths::normalize(&Path::new(dir).join(relative.replace('\\', "/")));
    (!path.has_root() && !path.starts_with("..")).then(|| paths::with_slashes(&path))
}

/// A name from the project, as one word of a command line.
fn word(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:".contains(c);
    if name.chars().all(is_plain) {
        name.to_owned()
    } else {
        format!("'{}'", name.replace('\'', r"'\''"))
    }
}

/// A TOML file as JSON, in which a missing key reads as `null`. So does a file that is broken.
fn toml(tree: &Tree, dir: &str, name: &str) -> serde_json::Value {
    ::toml::from_str(&tree.text(dir, name)).unwrap_or_default()
}

#[cfg(test)]
mod tests;
