//! The commands of pre-commit, lefthook, husky and lint-staged, each with its file filter.

use serde_json::Value;

use super::{Origin, Sighting, file_filter};
use crate::init::detect::Survey;
use crate::init::detect::tree::{Tree, entries, follow, items, join, quoted, texts};

const PRE_COMMIT: &str = ".pre-commit-config.yaml";
const LEFTHOOK: &str = "lefthook.yml .lefthook.yml lefthook.yaml .lefthook.yaml lefthook.toml";
const LINT_STAGED: &str = ".lintstagedrc .lintstagedrc.json .lintstagedrc.yml .lintstagedrc.yaml \
    .lintstagedrc.js .lintstagedrc.mjs .lintstagedrc.cjs \
    lint-staged.config.js lint-staged.config.mjs lint-staged.config.cjs";

/// The commands behind the ids of published hooks. Any other id is taken for a program's name.
const PUBLISHED: [(&str, &str); 12] = [
    ("ruff", "ruff check"),
    ("ruff-check", "ruff check"),
    ("ruff-format", "ruff format"),
    ("black-jupyter", "black"),
    ("prettier", "prettier --write"),
    ("biome-check", "biome check --write"),
    ("biome-format", "biome format --write"),
    ("golangci-lint", "golangci-lint run --fix"),
    ("golangci-lint-full", "golangci-lint run --fix"),
    ("clippy", "cargo clippy"),
    ("rubocop", "rubocop --autocorrect"),
    ("ty", "ty check"),
];

pub(super) fn commands(survey: &Survey) -> Vec<Sighting> {
    let tree = &survey.tree;
    let mut found = Vec::new();
    for file in tree.files() {
        if let Some(dir) = file.strip_suffix(PRE_COMMIT) {
            found.extend(pre_commit(tree, dir.trim_end_matches('/')));
        }
    }
    if let Some(file) = tree.first_of("", LEFTHOOK) {
        let config = tree.data("", file);
        for hook in ["pre-commit", "pre-push"] {
            lefthook(file, &config[hook], &Value::Null, &mut found);
        }
    }
    for file in [".husky/pre-commit", ".husky/pre-push"] {
        found.push(Sighting::new(
            Origin::GitHook,
            file,
            "",
            tree.text("", file),
        ));
    }
    for package in survey.packages.iter().filter(|it| !it.is_beside) {
        found.extend(lint_staged(tree, &package.dir));
    }
    found
}

fn pre_commit(tree: &Tree, dir: &str) -> Vec<Sighting> {
    let config = tree.data(dir, PRE_COMMIT);
    let hooks = items(&config["repos"]).flat_map(|repo| items(&repo["hooks"]));
    let sighting = |hook: &Value| {
        let id = hook["id"].as_str()?;
        let published = PUBLISHED.iter().find(|(known, _)| *known == id);
        let entry = hook["entry"].as_str().or(published.map(|it| it.1));
        let args = texts(&hook["args"]).into_iter().map(quoted);
        let words: Vec<_> = [entry.unwrap_or(id).to_owned()]
            .into_iter()
            .chain(args)
            .collect();
        let is_system = ["system", "script", "unsupported"]
            .iter()
            .any(|it| hook["language"] == *it);
        let mut filter = file_filter::of_pre_commit(&config, hook, dir);
        // ruff is started without pre-commit, which would know the types of its files.
        for glob in filter.iter_mut().filter(|_| id.starts_with("ruff")) {
            *glob = file_filter::narrowed(glob, "*.{py,pyi}");
        }
        Some(Sighting {
            filter,
            takes_files: hook["pass_filenames"] != false,
            hook_id: (!is_system).then(|| id.to_owned()),
            ..Sighting::new(
                Origin::GitHook,
                &join(dir, PRE_COMMIT),
                dir,
                words.join(" "),
            )
        })
    };
    let runs_by_itself = |hook: &&Value| texts(&hook["stages"]) != ["manual"];
    hooks.filter(runs_by_itself).filter_map(sighting).collect()
}

/// A job takes the `glob`, `exclude` and `root` of its group, unless it has its own.
fn lefthook(file: &str, group: &Value, outer: &Value, found: &mut Vec<Sighting>) {
    let commands = entries(&group["commands"]).map(|(_, job)| job);
    for job in commands.chain(items(&group["jobs"])) {
        lefthook(file, &job["group"], job, found);
        let setting = |key: &str| texts(job.get(key).unwrap_or(&outer[key]));
        let root = follow("", setting("root").first().unwrap_or(&""));
        let (Some(run), Some(dir)) = (job["run"].as_str(), root) else {
            continue;
        };
        let lists = ["{staged_files}", "{push_files}", "{files}", "{all_files}"];
        let line = lists
            .iter()
            .fold(run.to_owned(), |line, it| line.replace(it, ""));
        let mut filter = Vec::from_iter(setting("glob").into_iter().map(String::from));
        if filter.is_empty() {
            filter.push("*".into());
        }
        filter.extend(setting("exclude").iter().map(|glob| format!("!{glob}")));
        found.push(Sighting {
            filter,
            takes_files: line != run,
            ..Sighting::new(
                Origin::GitHook,
                file,
                &dir,
                line.trim_end().trim_end_matches(" --"),
            )
        });
    }
}

fn lint_staged(tree: &Tree, dir: &str) -> Vec<Sighting> {
    let (file, config) = match tree.first_of(dir, LINT_STAGED) {
        Some(file) => (file, tree.data(dir, file)),
        None => (
            "package.json",
            tree.data(dir, "package.json")["lint-staged"].clone(),
        ),
    };
    let mut found = Vec::new();
    for (glob, commands) in entries(&config) {
        found.extend(texts(commands).into_iter().map(|line| Sighting {
            filter: file_filter::of_glob(dir, glob, true),
            takes_files: true,
            ..Sighting::new(Origin::GitHook, &join(dir, file), dir, line)
        }));
    }
    found
}
