//! The files whose change calls for a check.

use std::collections::BTreeSet;

use super::Choice;
use crate::init::detect::Survey;
use crate::init::detect::commands::Job;
use crate::init::detect::commands::purpose::Role;
use crate::init::detect::evidence::file_filter::narrowed;
use crate::init::detect::packages::{Language, Package};
use crate::init::detect::tree::{anywhere_in, follow, is_within, join, literal, split};

/// A package that uses more folders than this is checked whatever changes.
const MOST_FOLDERS: usize = 12;

/// The files in which a package names the others that it uses, by their paths.
const MANIFESTS: [&str; 5] = [
    "Cargo.toml",
    "go.mod",
    "pyproject.toml",
    "package.json",
    "Gemfile",
];

/// What a workspace's root holds for all of its members.
#[rustfmt::skip]
const SHARED: [(Language, &str); 2] = [
    (Language::Node, "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock tsconfig.json tsconfig.base.json"),
    (Language::Python, "pyproject.toml uv.lock conftest.py"),
];

pub(super) fn globs(survey: &Survey, choice: &Choice, all: &[Choice]) -> Vec<String> {
    let candidate = choice.candidate;
    if !candidate.filter.is_empty() {
        let sources = choice
            .package
            .language
            .sources()
            .unwrap_or_else(|| "*".into());
        let narrowed = |glob: &String| narrowed(glob, &sources);
        return candidate.filter.iter().map(narrowed).collect();
    }
    let is_tests = choice.roles().contains(&Role::Tests);
    let subjects = candidate
        .duties
        .iter()
        .filter_map(|it| survey.packages.at(&it.dir, it.language));
    let mut dirs = folders(survey, subjects.chain([choice.package]).collect());
    if dirs.len() > MOST_FOLDERS {
        dirs = vec![String::new()];
    }
    // Tests may read any file, and so may a tool that is not known.
    let languages: BTreeSet<_> = candidate.duties.iter().map(|duty| duty.language).collect();
    let reads_anything = is_tests
        || candidate
            .steps
            .iter()
            .any(|it| it.job == Job::Unknown || it.program == "prettier");
    let sources: Option<Vec<_>> = languages.iter().map(|it| it.sources()).collect();
    let mut globs: Vec<_> = match sources.filter(|_| !reads_anything) {
        Some(sources) => (dirs.iter())
            .flat_map(|dir| sources.iter().map(|it| anywhere_in(dir, it)))
            .collect(),
        None => dirs.iter().map(|dir| everything_in(dir)).collect(),
    };
    // A package inside it that has tests of its own is left to those.
    let is_separate = |other: &&Choice| {
        let dir = &other.package.dir;
        is_tests
            && other.roles().contains(&Role::Tests)
            && other.package.workspace.is_none()
            && dirs
                .iter()
                .any(|outer| outer != dir && is_within(dir, outer))
            && !candidate
                .duties
                .iter()
                .any(|duty| is_within(&duty.dir, dir))
            && !uses(survey, choice.package).contains(dir)
    };
    let separate = all
        .iter()
        .filter(is_separate)
        .map(|it| format!("!{}", everything_in(&it.package.dir)));
    globs.extend(separate.collect::<BTreeSet<_>>());
    if is_tests && !languages.contains(&Language::Other) {
        globs.push("!*.md".into());
    }
    if let Some(root) = choice
        .package
        .workspace
        .as_ref()
        .filter(|it| !dirs.contains(it))
    {
        let own = SHARED.iter().filter(|it| it.0 == choice.package.language);
        let present = own
            .flat_map(|it| it.1.split(' '))
            .filter(|name| survey.tree.has(root, name));
        globs.extend(present.map(|name| format!("/{}", join(&literal(root), name))));
    }
    if globs == ["*"] { Vec::new() } else { globs }
}

fn everything_in(dir: &str) -> String {
    match dir {
        "" => "*".into(),
        _ => format!("/{}/**", literal(dir)),
    }
}

/// The outermost folders of some packages and of all that they use, however indirectly.
fn folders<'a>(survey: &'a Survey, mut waiting: Vec<&'a Package>) -> Vec<String> {
    let mut found = BTreeSet::new();
    while let Some(package) = waiting.pop() {
        if package.dir.is_empty() {
            return vec![String::new()];
        }
        if found.len() <= MOST_FOLDERS && found.insert(package.dir.clone()) {
            let used = uses(survey, package);
            waiting.extend(
                survey
                    .packages
                    .iter()
                    .filter(|it| it.language == package.language && used.contains(&it.dir)),
            );
        }
    }
    if found.len() > MOST_FOLDERS {
        return vec![String::new()];
    }
    let is_outermost = |dir: &&String| {
        !found
            .iter()
            .any(|outer| outer != *dir && is_within(dir, outer))
    };
    found.iter().filter(is_outermost).cloned().collect()
}

/// The folders of the project's other packages that its manifest names, by path or by name.
fn uses(survey: &Survey, package: &Package) -> BTreeSet<String> {
    let (tree, dir) = (&survey.tree, &package.dir);
    let is_manifest = |path: &&str| MANIFESTS.contains(path) || path.ends_with("proj");
    let text: String = tree
        .below(dir)
        .filter(is_manifest)
        .map(|path| tree.text(dir, path))
        .collect();
    let words: BTreeSet<_> = text
        .split(|c: char| c.is_whitespace() || "\"',:<>=[]".contains(c))
        .collect();
    let paths = words
        .iter()
        .filter(|word| word.starts_with('.'))
        .filter_map(|path| follow(dir, path));
    let by_path = paths.map(|path| {
        if path.ends_with("proj") {
            split(&path).0.to_owned()
        } else {
            path
        }
    });
    let is_named = |other: &&Package| {
        let name = match other.language {
            Language::Node => tree.data(&other.dir, "package.json")["name"].clone(),
            Language::Python => tree.data(&other.dir, "pyproject.toml")["project"]["name"].clone(),
            _ => tree
                .text(&other.dir, "go.mod")
                .split_whitespace()
                .nth(1)
                .into(),
        };
        name.as_str()
            .is_some_and(|name| words.contains(name) || words.contains(&*name.replace('-', "_")))
    };
    let in_go_workspace = package.language == Language::Go && tree.has("", "go.work");
    let siblings = survey.packages.iter().filter(|other| {
        other.language == package.language
            && (in_go_workspace
                || other.workspace.is_some() && other.workspace == package.workspace)
    });
    by_path
        .chain(siblings.filter(is_named).map(|it| it.dir.clone()))
        .collect()
}
