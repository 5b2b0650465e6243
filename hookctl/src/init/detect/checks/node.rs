//! Packages of npm, pnpm, yarn and bun, tested by a script that ends by itself.

use serde_json::Value;

use super::{Package, Toolchain, Tree, follow, upwards};

pub(super) const TOOLCHAIN: Toolchain = Toolchain {
    name: "node",
    packages,
    shared: &[
        "package.json",
        "package-lock.json",
        "pnpm-lock.yaml",
        "yarn.lock",
        "bun.lock",
        "tsconfig.json",
        "tsconfig.base.json",
    ],
};

/// A file, and the package manager that writes it.
const MANAGERS: [(&str, &str); 7] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    (".yarnrc.yml", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

/// The first of these that ends by itself is taken.
const SCRIPTS: [&str; 5] = ["test", "test:ci", "test:run", "test:once", "test:unit"];

/// Words of a script that only starts the scripts of a workspace's members.
const FANNING_OUT: &str = "--workspaces -ws workspaces --recursive --filter lerna nx turbo";

/// Scripts that start each other more deeply than this go round in a circle.
const DEEPEST: usize = 5;

/// What a script does when it is started with no more words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    /// It tests nothing, as the one that `npm init` writes.
    Stub,
    Ends,
    /// It watches for changes, unless it is given this flag.
    EndsWith(&'static str),
    Watches,
}

fn packages(tree: &Tree) -> Vec<Package> {
    let manifests: Vec<_> = tree
        .dirs_with("package.json")
        .map(|dir| (dir, manifest(tree, dir)))
        .collect();
    let package = |(dir, manifest): &(&str, Value)| Package {
        dir: (*dir).to_owned(),
        run: command(manager(tree, dir), &manifest["scripts"]),
        uses: local_dependencies(dir, manifest, &manifests),
    };
    let mut packages: Vec<_> = manifests.iter().map(package).collect();
    for (index, (dir, manifest)) in manifests.iter().enumerate() {
        let is_member = |other: &Package| upwards(&other.dir).skip(1).any(|outer| outer == *dir);
        if manifest["scripts"]["test"].as_str().is_some_and(fans_out)
            && packages.iter().any(|it| it.run.is_some() && is_member(it))
        {
            packages[index].run = None;
        }
    }
    packages
}

fn manifest(tree: &Tree, dir: &str) -> Value {
    serde_json::from_str(&tree.text(dir, "package.json")).unwrap_or_default()
}

fn manager(tree: &Tree, dir: &str) -> &'static str {
    let used_in = |outer| {
        let manifest = manifest(tree, outer);
        let declared = manifest["packageManager"].as_str().unwrap_or_default();
        let is_declared = |name: &str| declared.split('@').next() == Some(name);
        let named = MANAGERS.iter().find(|(_, name)| is_declared(name));
        named.or_else(|| MANAGERS.iter().find(|(file, _)| tree.has(outer, file)))
    };
    upwards(dir).find_map(used_in).map_or("npm", |(_, it)| it)
}

fn command(manager: &str, scripts: &Value) -> Option<String> {
    SCRIPTS.into_iter().find_map(|name| {
        let run = format!("{manager} run {name}");
        match (judge(scripts[name].as_str()?, scripts, 0), manager) {
            // `bun test` is bun's own test runner, not the script.
            (Script::Ends, _) if name == "test" && manager != "bun" => {
                Some(format!("{manager} test"))
            }
            (Script::Ends, _) => Some(run),
            (Script::EndsWith(flag), "npm") if name == "test" => {
                Some(format!("npm test -- {flag}"))
            }
            (Script::EndsWith(flag), "npm") => Some(format!("{run} -- {flag}")),
            (Script::EndsWith(flag), _) => Some(format!("{run} {flag}")),
            (Script::Stub | Script::Watches, _) => None,
        }
    })
}

fn judge(script: &str, scripts: &Value, depth: usize) -> Script {
    let commands = script
        .split(['&', '|', ';'])
        .filter(|it| !it.trim().is_empty());
    commands.fold(Script::Stub, |so_far, command| {
        let words: Vec<_> = command.split_whitespace().collect();
        match (so_far, judge_command(&words, scripts, depth)) {
            // A flag reaches the last command only.
            (Script::Watches | Script::EndsWith(_), _) => Script::Watches,
            (_, Script::Stub) => so_far,
            (_, last) => last,
        }
    })
}

fn judge_command(words: &[&str], scripts: &Value, depth: usize) -> Script {
    let has = |names: &str| names.split(' ').any(|name| words.contains(&name));
    let is_once = has("--run --ci --no-watch --watch=false --watchAll=false --single-run CI=true");
    match words {
        ["echo" | "exit" | "true" | "false" | ":", ..] => Script::Stub,
        _ if has("--watch --watchAll --watch=true --watchAll=true --ui nodemon watch open")
            || (has("-w") && has("vitest mocha ava tsc tap")) =>
        {
            Script::Watches
        }
        ["npm" | "pnpm" | "yarn" | "bun", "run", name, rest @ ..]
        | ["npm" | "pnpm" | "yarn", name, rest @ ..]
            if depth < DEEPEST && scripts[name].is_string() && !fans_out(&words.join(" ")) =>
        {
            let inner = scripts[name].as_str().unwrap_or_default();
            match judge(&format!("{inner} {}", rest.join(" ")), scripts, depth + 1) {
                Script::EndsWith(_) => Script::Watches,
                other => other,
            }
        }
        _ if is_once => Script::Ends,
        _ if has("vitest") && !has("run") => Script::EndsWith("--run"),
        _ if has("react-scripts craco react-app-rewired") && has("test") => {
            Script::EndsWith("--watchAll=false")
        }
        _ if has("ng") && has("test") => Script::EndsWith("--watch=false"),
        _ if has("karma") && has("start") => Script::EndsWith("--single-run"),
        _ => Script::Ends,
    }
}

fn fans_out(script: &str) -> bool {
    let has = |name: &str| script.split_whitespace().any(|word| word == name);
    FANNING_OUT.split(' ').any(has) || (has("pnpm") && has("-r"))
}

fn local_dependencies(dir: &str, manifest: &Value, all: &[(&str, Value)]) -> Vec<String> {
    let kinds = ["dependencies", "devDependencies", "peerDependencies"];
    let dependencies = kinds.into_iter().filter_map(|it| manifest[it].as_object());
    let folder = |(name, version): (&String, &Value)| match version.as_str()?.split_once(':') {
        Some(("file" | "link" | "portal", path)) => follow(dir, path),
        _ => {
            let (dir, _) = all.iter().find(|(_, other)| other["name"] == *name)?;
            Some((*dir).to_owned())
        }
    };
    dependencies.flatten().filter_map(folder).collect()
}
