//! A JavaScript workspace whose root has no scripts, and TypeScript without a script for it.

use std::collections::BTreeSet;

use super::{Usual, usual};
use crate::init::detect::Survey;
use crate::init::detect::commands::extent::is_node_test;
use crate::init::detect::environments::{depends_on, is_modern_yarn, node_manager, node_runner};
use crate::init::detect::evidence::{Origin, Sighting};
use crate::init::detect::tree::{entries, quoted};

/// The names that members give their main checks.
const SCRIPTS: [&str; 7] = [
    "lint",
    "typecheck",
    "type-check",
    "check-types",
    "test:types",
    "test:unit",
    "test",
];

/// The line that starts a script in each member of the workspace at `dir`, less its examples.
fn in_each_member(survey: &Survey, dir: &str, script: &str) -> String {
    let tree = &survey.tree;
    let members = || survey.packages.node_members(dir);
    let top_folder = |member: &str| {
        Some(
            member
                .strip_prefix(dir)?
                .trim_start_matches('/')
                .split('/')
                .next()?
                .to_owned(),
        )
    };
    let has_examples = members().any(|it| it.is_beside);
    let products = members().filter(|it| has_examples && !it.is_beside);
    let folders: BTreeSet<_> = products.filter_map(|it| top_folder(&it.dir)).collect();
    let each = |flag: &str, start: &str, below: &str| {
        let filter = |folder: &String| {
            let is_member = tree.has(dir, &format!("{folder}/package.json"));
            let pattern = format!("{start}{folder}{}", if is_member { "" } else { below });
            format!(" {flag} {}", quoted(&pattern))
        };
        String::from_iter(folders.iter().map(filter))
    };
    let runner = node_runner(tree, dir);
    let is_linter = |path: &str| path.contains("eslint") || path.contains("oxlint");
    let is_nx_target = || match script {
        "lint" => tree.below(dir).any(is_linter),
        "test" => tree.below(dir).any(is_node_test),
        _ => false,
    };
    match node_manager(tree, dir) {
        _ if tree.data(dir, "turbo.json")["tasks"].get(script).is_some() => {
            format!(
                "{runner} turbo run {script}{}",
                each("--filter", "./", "/**")
            )
        }
        _ if tree.has(dir, "nx.json") && is_nx_target() => {
            let mut in_ci = survey.sightings_of(&Origin::Ci);
            let words =
                |it: &'_ Sighting| Vec::from_iter(it.line.split([' ', '=']).map(String::from));
            let excepted = in_ci.find_map(|sighting| {
                let words = words(sighting);
                let at = words.iter().position(|it| it == "--exclude")?;
                let projects = words.get(at + 1)?.trim().trim_matches(['"', '\'']);
                (words.iter().any(|it| it == script) && !projects.contains('$'))
                    .then(|| format!(" --exclude={}", quoted(projects)))
            });
            let excepted = excepted.unwrap_or_default();
            format!("{runner} nx run-many -t {script}{excepted}")
        }
        "pnpm" => format!("pnpm -r{} run {script}", each("--filter", "./", "/**")),
        "bun" if folders.is_empty() => format!("bun run --filter '*' {script}"),
        "bun" => format!("bun run{} {script}", each("--filter", "./", "/**")),
        "yarn" if is_modern_yarn(tree, dir) => format!(
            "yarn workspaces foreach -A{} run {script}",
            each("--include", "", "/**")
        ),
        // Yarn 1 would stop at the first member that lacks the script.
        _ if folders.is_empty() => format!("npm run {script} --workspaces --if-present"),
        _ => format!(
            "npm run {script}{} --if-present",
            each("--workspace", "", "")
        ),
    }
}

pub(super) fn node(survey: &Survey, dir: &str) -> Vec<Usual> {
    let tree = &survey.tree;
    let mut members = survey.packages.node_members(dir);
    let is_workspace = members.any(|it| it.workspace.as_deref() == Some(dir));
    let scripts = SCRIPTS.iter().filter(|_| is_workspace);
    let lines = scripts.map(|script| in_each_member(survey, dir, script));
    let mut found = Vec::from_iter(lines.map(|line| usual("package.json", &line)));
    let manifest = tree.data(dir, "package.json");
    // A project whose build checks the types is known to pass that check.
    let builds_with = |tools: &[&str]| {
        let mut scripts = entries(&manifest["scripts"]).filter_map(|(_, it)| it.as_str());
        scripts.any(|script| tools.iter().any(|tool| script.contains(tool)))
    };
    let compiler = if depends_on(&manifest, "vue-tsc") {
        "vue-tsc"
    } else {
        "tsc"
    };
    let config = tree.data(dir, "tsconfig.json");
    if config["references"].is_array() && builds_with(&["tsc -b", "tsc --build"]) {
        found.push(usual("tsconfig.json", &format!("{compiler} -b")));
    } else if config.is_object()
        && !is_workspace
        && builds_with(&["tsc", "next build", "nest build"])
    {
        found.push(usual("tsconfig.json", &format!("{compiler} --noEmit")));
    }
    found
}
