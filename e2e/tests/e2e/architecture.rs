//! The rules of `docs/internals/architecture.md` that the compiler does not hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The code of each file under a path, without its comments and its tests.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return Vec::new();
    }
    if let Ok(entries) = fs::read_dir(path) {
        return entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect();
    }
    if !path.is_file() || path.extension().is_none_or(|end| end != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let code: Vec<_> = lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    vec![(path.to_owned(), code.join("\n"))]
}

fn first_word(text: &str) -> &str {
    let mut words = text
        .trim_start()
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap_or_default()
}

/// `a` for `a::b`, and `a` and `c` for `{a::{b, d}, c}`.
fn first_segments(path: &str) -> Vec<&str> {
    let mut segments = vec![first_word(path)];
    let mut depth = 0;
    for (at, character) in path.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => segments.push(first_word(&path[at + 1..])),
            _ => {}
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

/// For each top-level module of a crate, the others that it uses, directly or through `lib.rs`.
fn imports(name: &str) -> BTreeMap<String, BTreeSet<String>> {
    let src = workspace().join(name).join("src");
    let lib = fs::read_to_string(src.join("lib.rs")).unwrap();
    let exporter = |item: &str| {
        let mut exports = lib
            .split("\npub use ")
            .skip(1)
            .filter_map(|rest| rest.split(';').next());
        let names_it = |export: &&str| {
            export
                .split([' ', ':', '{', '}', ',', '\n'])
                .any(|word| word == item)
        };
        exports.find(names_it).map(first_word)
    };
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, code) in sources(&src) {
        let below = file.strip_prefix(&src).unwrap();
        let module = first_word(below.to_str().unwrap());
        let depth = below.iter().count() - usize::from(file.ends_with("mod.rs"));
        let code = code.replace(&"super::".repeat(depth), "crate::");
        let used = code.split("crate::").skip(1).flat_map(first_segments);
        let used = used
            .map(|item| exporter(item).unwrap_or(item))
            .filter(|used| *used != module);
        imports
            .entry(module.to_owned())
            .or_default()
            .extend(used.map(str::to_owned));
    }
    imports
}

/// All that `module` uses, however indirectly.
fn reached(imports: &BTreeMap<String, BTreeSet<String>>, module: &str) -> BTreeSet<String> {
    let (mut reached, mut waiting) = (BTreeSet::new(), vec![module]);
    while let Some(next) = waiting.pop() {
        let used = imports.get(next).into_iter().flatten();
        waiting.extend(
            used.filter(|used| reached.insert((*used).clone()))
                .map(String::as_str),
        );
    }
    reached
}

#[test]
fn no_circle_runs_between_top_level_modules() {
    assert!(imports("hook-guard")["rules"].contains("call"));
    for name in ["hook-project", "hook-guard", "hook-policies"] {
        let imports = imports(name);
        let mut modules = imports.iter();
        let circle = modules.find(|(module, _)| reached(&imports, module).contains(*module));
        assert_eq!(circle, None, "in {name}");
    }
}

#[test]
fn no_policy_imports_another() {
    let src = workspace().join("hook-policies/src");
    let imports = imports("hook-policies");
    let is_policy = |module: &&String| {
        let files = [src.join(module), src.join(format!("{module}.rs"))];
        let code: String = files
            .iter()
            .flat_map(|path| sources(path))
            .map(|(_, code)| code)
            .collect();
        code.contains("pub fn new(environment: Environment)")
    };
    let policies: Vec<_> = imports.keys().filter(is_policy).collect();
    assert!(
        policies.iter().any(|policy| *policy == "verify"),
        "{policies:?}"
    );
    for policy in &policies {
        let reached = reached(&imports, policy);
        let other = policies.iter().find(|other| reached.contains(**other));
        assert_eq!(other, None, "is imported by {policy}");
    }
}

#[test]
fn git_is_started_in_one_place() {
    let crates = ["hook-project", "hook-guard", "hook-policies", "hookctl"];
    let files = crates
        .iter()
        .flat_map(|name| sources(&workspace().join(name).join("src")));
    let starts_git =
        |code: &str| code.contains("program(\"git\")") || code.contains("Command::new(\"git\")");
    let starters: Vec<_> = files
        .filter(|(file, code)| starts_git(code) && !file.ends_with("testing.rs"))
        .map(|(file, _)| file)
        .collect();
    assert_eq!(
        starters,
        [workspace().join("hook-project/src/git/command.rs")]
    );
}
