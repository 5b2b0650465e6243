//! Go modules. `go test` itself skips the packages of a module that a change does not reach.

use super::{Package, Toolchain, Tree, follow, split, upwards};

pub(super) const TOOLCHAIN: Toolchain = Toolchain {
    name: "go",
    packages,
    shared: &["go.work"],
};

fn packages(tree: &Tree) -> Vec<Package> {
    let modules: Vec<_> = tree
        .dirs_with("go.mod")
        .map(|dir| (dir, tree.text(dir, "go.mod")))
        .collect();
    let is_module = |dir: &&str| modules.iter().any(|(module, _)| module == dir);
    let sources = tree.files().filter(|path| path.ends_with(".go"));
    let with_code: Vec<_> = sources
        .filter_map(|path| upwards(split(path).0).find(is_module))
        .collect();

    let package = |(dir, text): &(&str, String)| {
        let in_workspace = upwards(dir).any(|outer| tree.has(outer, "go.work"));
        let is_required = |name: &str| text.split_whitespace().any(|word| word == name);
        let required = modules
            .iter()
            .filter(|(_, other)| in_workspace && module_name(other).is_some_and(is_required))
            .map(|(dir, _)| (*dir).to_owned());
        let replaced = text.lines().filter_map(|line| {
            let target = line.split_once("=>")?.1.split_whitespace().next()?;
            follow(dir, target).filter(|_| target.starts_with('.'))
        });
        Package {
            dir: (*dir).to_owned(),
            // With no package to test it fails, but a new project is about to get some.
            run: (with_code.is_empty() || with_code.contains(dir))
                .then(|| "go test ./...".to_owned()),
            uses: required.chain(replaced).collect(),
        }
    };
    modules.iter().map(package).collect()
}

fn module_name(manifest: &str) -> Option<&str> {
    let mut lines = manifest.lines();
    let declared = lines.find_map(|line| line.trim().strip_prefix("module"))?;
    declared.split_whitespace().next()
}
