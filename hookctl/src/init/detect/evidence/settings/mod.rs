//! The usual command of each tool that a package is set up for. It counts where the project shows
//! no command of its own.

mod builds;
mod node;
mod python;

use self::builds::{dotnet, jvm};
use self::node::node;
use self::python::python;
use super::{Origin, Sighting};
use crate::init::detect::Survey;
use crate::init::detect::commands::purpose::{has_word, words};
use crate::init::detect::environments::lacks_cargo_lock;
use crate::init::detect::packages::{Language, Package};
use crate::init::detect::tree::{Tree, join, split};

/// A file that shows the tool, and the tool's command.
type Usual = (String, String);

/// For tools that need no more than a look at file names: the files, and the command.
#[rustfmt::skip]
const BY_FILE: [(Language, &str, &str); 16] = [
    (Language::Rust, "clippy.toml .clippy.toml", "cargo clippy --workspace --all-targets"),
    (Language::Go, ".golangci.yml .golangci.yaml .golangci.toml .golangci.json", "golangci-lint run"),
    (Language::Go, "go.mod", "go vet ./..."),
    (Language::Go, "go.mod", "go test ./..."),
    (Language::Python, ".flake8", "flake8"),
    (Language::Ruby, ".standard.yml", "standardrb"),
    (Language::Ruby, ".rubocop.yml", "rubocop"),
    (Language::Ruby, "sorbet/config", "srb tc"),
    (Language::Ruby, ".rspec spec/spec_helper.rb", "rspec"),
    (Language::Php, "phpstan.neon phpstan.neon.dist phpstan.dist.neon", "phpstan analyse"),
    (Language::Php, "phpunit.xml phpunit.xml.dist", "phpunit"),
    (Language::Elixir, "mix.exs", "mix test"),
    (Language::Swift, "Tests", "swift test"),
    (Language::Node, "biome.json biome.jsonc", "biome lint ."),
    (Language::Node, "eslint.config.js eslint.config.mjs eslint.config.cjs eslint.config.ts", "eslint ."),
    (Language::Node, "deno.json deno.jsonc", "deno lint"),
];

pub fn commands(survey: &Survey, package: &Package) -> Vec<Sighting> {
    let (tree, dir) = (&survey.tree, package.dir.as_str());
    let mut found = match package.language {
        Language::Rust => rust(survey, dir),
        Language::Node => node(survey, dir),
        Language::Python => python(survey, dir),
        Language::Ruby => ruby(tree, dir),
        Language::Jvm => jvm(tree, dir),
        Language::Dotnet => dotnet(tree, dir),
        _ => Vec::new(),
    };
    let rows = BY_FILE.iter().filter(|row| row.0 == package.language);
    let rows = rows.filter(|row| row.0 != Language::Ruby || !is_optional_gem(tree, dir, row.2));
    found.extend(rows.filter_map(|(_, files, line)| Some(usual(tree.first_of(dir, files)?, line))));
    let sighting =
        |(file, line): Usual| Sighting::new(Origin::Settings, &join(dir, &file), dir, line);
    found.into_iter().map(sighting).collect()
}

fn usual(file: &str, line: &str) -> Usual {
    (file.to_owned(), line.to_owned())
}

fn rust(survey: &Survey, dir: &str) -> Vec<Usual> {
    let mut steps = survey.steps();
    let is_locked = steps.any(|it| it.is_any("cargo test --locked") && it.subject() == dir)
        && !lacks_cargo_lock(&survey.tree, dir);
    let locked = if is_locked { " --locked" } else { "" };
    let manifest = survey.tree.data(dir, "Cargo.toml");
    let all = if manifest["workspace"].is_object() {
        " --workspace"
    } else {
        ""
    };
    let mut found = Vec::new();
    if manifest["package"].is_object() || !all.is_empty() {
        found.push(usual("Cargo.toml", &format!("cargo test{all}{locked}")));
    }
    if [&manifest, &manifest["workspace"]]
        .iter()
        .any(|it| it["lints"]["clippy"].is_object())
    {
        found.push(usual(
            "Cargo.toml",
            &format!("cargo clippy{all} --all-targets"),
        ));
    }
    found
}

fn ruby(tree: &Tree, dir: &str) -> Vec<Usual> {
    let is_test = |path: &str| path.ends_with("_test.rb") || split(path).1.starts_with("test_");
    let has_tests = tree.below(&join(dir, "test")).any(is_test);
    let rakefile = tree.text(dir, "Rakefile");
    // Minitest's task is named `test` unless the Rakefile says otherwise, and may read `spec` too.
    let names = rakefile.lines().filter_map(|it| it.split_once("TestTask."));
    let mut names = names.map(|it| words(it.1.split(['|', '{']).next().unwrap_or_default()));
    let task = names.find_map(|words| match words.get(1).map_or("do", String::as_str) {
        "do" | "test" => Some("rake test"),
        "spec" => Some("rake spec"),
        _ => None,
    });
    match task {
        _ if has_tests && tree.has(dir, "bin/rails") => vec![usual("bin/rails", "bin/rails test")],
        Some(task) => vec![usual("Rakefile", task)],
        None if has_tests && !rakefile.is_empty() => vec![usual("Rakefile", "rake test")],
        None => Vec::new(),
    }
}

/// Whether the Gemfile has a gem in a group that Bundler installs only on request.
fn is_optional_gem(tree: &Tree, dir: &str, gem: &str) -> bool {
    let text = tree.text(dir, "Gemfile");
    let mut groups = text.split("optional: true").skip(1);
    groups.any(|group| has_word(group.split("\nend").next().unwrap_or_default(), gem))
}
