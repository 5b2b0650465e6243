use hook_core::Globs;
use hook_project::config::{Config, Scope};
use serde_json::{Value, json};

use super::*;
use crate::init::template;

pub(super) type Files<'a> = &'a [(&'a str, &'a str)];

pub(super) const WORKFLOW: &str = ".github/workflows/ci.yml";
pub(super) const GO: (&str, &str) = ("go.mod", "");
pub(super) const UV: (&str, &str) = ("uv.lock", "");
pub(super) const PYTEST: (&str, &str) = ("tests/test_a.py", "def test_a(): pass");

fn checks(files: Files) -> Vec<Proposal> {
    let mut proposals = Detected::with(files).proposals;
    proposals.retain(|it| it.table == Table::Check);
    proposals
}

/// Each check's line, after its folder if it has one.
pub(super) fn lines(files: Files) -> Vec<String> {
    let line = |it: Proposal| it.dir.map(|dir| dir + ": ").unwrap_or_default() + &it.run;
    checks(files).into_iter().map(line).collect()
}

/// The names of the checks that a change to `path` runs.
pub(super) fn affected(files: Files, path: &str) -> Vec<String> {
    let runs = |it: &Proposal| it.files.is_empty() || Globs::new(&it.files).unwrap().is_match(path);
    checks(files)
        .into_iter()
        .filter(runs)
        .flat_map(|it| it.name)
        .collect()
}

pub(super) fn package(scripts: Value) -> String {
    json!({"scripts": scripts}).to_string()
}

pub(super) fn workflow(lines: &[&str]) -> String {
    let steps = Vec::from_iter(lines.iter().map(|line| json!({"run": line})));
    let job = json!({"strategy": {"matrix": {"features": ["--all-features", ""]}}, "steps": steps});
    json!({"on": ["pull_request"], "jobs": {"main": job}}).to_string()
}

#[test]
fn a_cargo_workspace_gets_the_commands_of_its_ci_without_those_for_ci_alone() {
    let ci = workflow(&[
        "cargo test -p a --no-default-features",
        "cargo bench",
        "cargo test --verbose --locked --workspace ${{ matrix.features }}",
        "cargo clippy --all-targets --message-format json -- -D warnings",
        "cargo clippy --target ${{ inputs.target }}",
    ]);
    let mut files = vec![
        (
            "Cargo.toml",
            "\u{feff}[workspace]\r\nmembers = ['crates/*']\r\n",
        ),
        ("crates/a/Cargo.toml", "[package]"),
        ("benches/b/Cargo.toml", "[package]\n[workspace]"),
    ];
    assert_eq!(lines(&files), ["cargo test --workspace"]);
    files.push((WORKFLOW, &ci));
    assert_eq!(
        lines(&files),
        [
            "cargo clippy --all-targets -- -D warnings",
            "cargo test --locked --workspace --all-features"
        ]
    );
    assert_eq!(affected(&files, "crates/a/src/lib.rs"), ["lint", "tests"]);
    assert_eq!(affected(&files, "crates/a/data.txt"), ["tests"]);
    assert_eq!(affected(&files, "README.md"), [""; 0]);
}

#[test]
fn a_script_is_proposed_only_if_it_checks_and_ends_and_changes_nothing() {
    for (scripts, expected) in [
        (json!({"test": "jest -w 2"}), "npm test"),
        (json!({"test": "echo start && node --test"}), "npm test"),
        (json!({"test": "node scripts/test.js"}), "npm test"),
        (json!({"test": "xo && ava && tsc"}), "npm test"),
        (json!({"test": "vitest"}), "npm test -- --run"),
        (json!({"test": "ng test"}), "npm test -- --watch=false"),
        (
            json!({"test": "react-scripts test"}),
            "npm test -- --watchAll=false",
        ),
        (
            json!({"test": "npm run app", "app": "vitest"}),
            "CI=true npm test",
        ),
        (
            json!({"test": "jest --watch", "test:ci": "jest"}),
            "npm run test:ci",
        ),
        (
            json!({"test": "run-s test:*", "test:unit": "jest", "test:ui": "cypress run"}),
            "npm run test:unit",
        ),
        (
            json!({"lint": "eslint --fix --max-warnings 0 ."}),
            "npx --no -- eslint --max-warnings 0 .",
        ),
        (json!({"check": "tsc --noEmit"}), "npm run check"),
        (
            json!({"test": "echo \"Error: no test specified\" && exit 1"}),
            "",
        ),
        (json!({"test": "mocha -w"}), ""),
        (json!({"test": "playwright test"}), ""),
        (json!({"test": "jest --config jest.e2e.json"}), ""),
        (json!({"test:integration": "jest"}), ""),
        (json!({"test": "npm run dev", "dev": "nodemon -x tap"}), ""),
        (json!({"test": "npm test"}), ""),
        (json!({"lint": "prettier --write ."}), ""),
        (json!({"build": "tsc"}), ""),
    ] {
        let found = lines(&[("package.json", &package(scripts.clone()))]);
        assert_eq!(found.join(", "), expected, "{scripts}");
    }
}

#[test]
fn a_workspace_gets_one_command_for_all_of_its_members() {
    let member = package(json!({"test": "jest", "lint": "eslint ."}));
    let with_root = |root: &str, lock, web: &str| {
        let members = [
            ("apps/api/package.json", &*member),
            ("apps/web/package.json", web),
        ];
        lines(&[&[("package.json", root), (lock, "")], &members[..]].concat())
    };
    let turbo =
        json!({"workspaces": ["apps/*"], "scripts": {"test": "turbo run test"}}).to_string();
    assert_eq!(
        with_root(&turbo, "pnpm-lock.yaml", &member),
        ["pnpm -r run lint", "pnpm test"]
    );
    assert_eq!(
        with_root(&turbo, "bun.lock", &member),
        ["bun run --filter '*' lint", "bun run test"]
    );
    // The root's command would start a browser.
    let browser = package(json!({"test": "playwright test"}));
    assert_eq!(
        with_root(&turbo, "pnpm-lock.yaml", &browser),
        ["pnpm -r run lint", "apps/api: pnpm test"]
    );
}

#[test]
fn a_task_that_rewrites_files_gives_way_to_its_tools() {
    let makefile = "SRC = app tests\nlint:\n\tuv run --frozen ruff check --fix $(SRC)\n\
        \tuv run --frozen mypy app\ndeploy:\n\ttwine upload dist/*\n";
    assert_eq!(
        lines(&[
            ("Makefile", makefile),
            ("pyproject.toml", ""),
            ("uv.lock", ""),
            PYTEST
        ]),
        [
            "uv run --frozen ruff check app tests",
            "uv run --frozen mypy app",
            "uv run --frozen pytest"
        ]
    );
    let fixing = [
        ("pyproject.toml", "[tool.ruff]\nfix = true"),
        ("justfile", "lint:\n  ruff check ."),
    ];
    assert_eq!(lines(&fixing), ["ruff check . --no-fix --no-fix-only"]);
}

#[test]
fn each_task_runner_is_followed_to_its_tools() {
    for (file, text, expected) in [
        (
            "Makefile",
            "test: unit\nunit:\n\t@go test ./...",
            "make test",
        ),
        (
            "justfile",
            "test *args:\n  go test ./... {{args}}",
            "just test",
        ),
        (
            "mise.toml",
            "tasks.test.depends = ['t:*']\ntasks.'t:go'.run = 'go test ./...'",
            "mise run test",
        ),
        (
            "Taskfile.yml",
            "tasks: {test: {cmds: ['go test ./... {{.CLI_ARGS}}']}}",
            "task test",
        ),
        (
            "Makefile",
            "test:\n\tdocker compose run app go test ./...",
            "go test ./...",
        ),
        (
            ".gitlab-ci.yml",
            "unit: {script: ['go test -race -coverprofile c.out ./...']}",
            "go test -race ./...",
        ),
    ] {
        assert_eq!(
            lines(&[("go.mod", ""), (file, text)]),
            ["go vet ./...", expected],
            "{text}"
        );
    }
    assert_eq!(lines(&[("Makefile", "test:\n\tctest")]), ["make test"]);
}

#[test]
fn a_git_hook_that_takes_file_names_gets_the_changed_ones() {
    let config = "repos: [{hooks: [{id: mypy, files: ^src/}, {id: trailing-whitespace}]}]";
    let files = [("setup.py", ""), (".pre-commit-config.yaml", config)];
    assert_eq!(lines(&files), ["pre-commit run mypy --files {files}"]);
    assert_eq!(affected(&files, "src/a/b.py"), ["types"]);
    assert_eq!(affected(&files, "src/a.md"), [""; 0]);
    assert_eq!(affected(&files, "docs/conf.py"), [""; 0]);
}

#[test]
fn pytest_runs_in_the_project_s_environment_and_without_its_slow_suites() {
    for (mark, run) in [
        ("uv.lock", "uv run pytest"),
        ("api/poetry.lock", "poetry run pytest"),
        (".venv/bin/python", "../.venv/bin/python -m pytest"),
    ] {
        let found = lines(&[
            (mark, ""),
            ("api/pyproject.toml", ""),
            ("api/tests/requirements.txt", ""),
            ("api/tests/test_a.py", PYTEST.1),
            ("api/tests/e2e/test_b.py", PYTEST.1),
        ]);
        assert_eq!(found, [format!("api: {run} --ignore=tests/e2e")]);
    }
    let nested = [
        ("uv.lock", ""),
        ("setup.py", ""),
        PYTEST,
        ("Jo's/setup.py", ""),
        ("Jo's/test_a.py", PYTEST.1),
    ];
    assert_eq!(lines(&nested)[0], r"uv run pytest '--ignore=Jo'\''s'");
    let new = [
        ("pyproject.toml", "[tool.pytest.ini_options]"),
        ("uv.lock", ""),
    ];
    assert_eq!(lines(&new), ["uv run pytest || test $? = 5"]);
}

#[test]
fn settings_stand_for_a_tool_s_usual_command() {
    let projects: [(Files, &[&str]); 7] = [
        (
            &[("Gemfile", ""), (".rubocop.yml", ""), (".rspec", "")],
            &["bundle exec rubocop", "bundle exec rspec"],
        ),
        (
            &[("Gemfile", ""), ("bin/rails", ""), ("test/a_test.rb", "")],
            &["bin/rails test"],
        ),
        (
            &[("pom.xml", ""), ("mvnw", ""), ("core/pom.xml", "")],
            &["./mvnw -B test"],
        ),
        (
            &[
                ("build.gradle", "id 'com.diffplug.spotless'"),
                ("gradlew", ""),
                ("app/build.gradle", ""),
            ],
            &["./gradlew spotlessCheck", "./gradlew test"],
        ),
        (
            &[("A.sln", ""), ("t/A.Tests/A.Tests.csproj", "")],
            &["dotnet test"],
        ),
        (
            &[
                ("A.sln", ""),
                ("t/A.Tests.csproj", ""),
                ("t/A.E2E.Tests.csproj", ""),
            ],
            &["dotnet test t/A.Tests.csproj"],
        ),
        (&[("Cargo.toml", "[pack"), ("package.json", "[1")], &[]),
    ];
    for (files, expected) in projects {
        assert_eq!(lines(files), expected);
    }
}

#[test]
fn a_package_is_checked_when_it_or_what_it_uses_changes() {
    let files = [
        ("Cargo.toml", "[package]"),
        (
            "[web]/package.json",
            r#"{"scripts": {"test": "jest"}, "dependencies": {"ui": "file:../ui"}}"#,
        ),
        ("ui/package.json", "{}"),
    ];
    assert_eq!(affected(&files, "src/main.rs"), ["tests"]);
    assert_eq!(affected(&files, "[web]/a.ts"), ["[web] tests"]);
    assert_eq!(affected(&files, "ui/a.ts"), ["tests", "[web] tests"]);
}

#[test]
fn the_sources_what_was_left_out_and_what_is_missing_are_told() {
    let scripts = package(json!({"lint": "xo", "test:e2e": "playwright test"}));
    let found = Detected::with(&[
        ("package.json", &scripts),
        (WORKFLOW, &workflow(&["npm run lint"])),
    ]);
    let comment = "# From `lint` in package.json, which .github/workflows/ci.yml runs.\n[[check]]";
    assert!(template::render(&found.proposals).contains(comment));
    assert_eq!(found.left_out[0].run, "npm run test:e2e");
    assert!(found.left_out[0].reason.contains("end-to-end"));
    assert!(found.not_installed.iter().any(|it| it.program == "xo"));
}

#[test]
fn four_hundred_chained_packages_give_a_small_file_that_loads() {
    let manifest = |n: usize| {
        let uses = json!({"next": format!("file:../p{}", n + 1)});
        let text = json!({"scripts": {"test": "jest"}, "dependencies": uses}).to_string();
        (format!("p{n}/package.json"), text)
    };
    let manifests = Vec::from_iter((0..400).map(manifest));
    let found = Detected::with(&Vec::from_iter(
        manifests.iter().map(|(path, text)| (&**path, &**text)),
    ));
    let text = template::render(&found.proposals);
    let config = Config::parse(Scope::Project, "hooks.toml", &text);
    assert!(config.validate().is_empty() && text.len() < 10_000);
    assert_eq!(
        (config.checks.len(), found.left_out.len()),
        (MOST, 400 - MOST)
    );
}

#[test]
fn a_workspace_s_examples_and_slow_suites_are_kept_out_of_its_command() {
    let root = json!({"workspaces": ["packages/*", "test/*"], "scripts": {"test": "pnpm -r test"}});
    let member = package(json!({"test": "jest"}));
    let found = lines(&[
        ("package.json", &root.to_string()),
        ("pnpm-lock.yaml", ""),
        ("packages/a/package.json", &member),
        ("test/e2e/package.json", &member),
    ]);
    assert_eq!(found, ["pnpm -r --filter './packages/**' run test"]);
}

#[test]
fn ci_is_read_through_its_actions_and_goal_by_goal() {
    let action = "on: push\njobs: {lint: {steps: [{uses: golangci/golangci-lint-action@v9}]}}";
    let files = [
        ("go.mod", ""),
        ("Makefile", "vet:\n\tgo vet ./..."),
        (WORKFLOW, action),
    ];
    assert_eq!(lines(&files), ["golangci-lint run", "go test ./..."]);
    let maven = workflow(&[
        "mvn clean test --projects core",
        "mvn -B -s ci.xml checkstyle:check deploy",
    ]);
    assert_eq!(
        lines(&[("pom.xml", ""), (WORKFLOW, &maven)]),
        ["mvn checkstyle:check", "mvn -B test"]
    );
}
