//! Which evidence wins, and which packages are passed over.

use serde_json::json;

use super::tests::{Files, PYTEST, UV, WORKFLOW, affected, lines, package, workflow};
use super::*;

#[test]
fn a_package_that_ci_passes_over_is_listed_and_not_checked() {
    let modules = [
        ("go.mod", ""),
        ("logo/client/go.mod", ""),
        ("client/go.mod", ""),
    ];
    assert_eq!(lines(&modules).len(), 6);
    let ci = workflow(&["go test ./...", "cd client && go build"]);
    let files = [&modules[..], &[(WORKFLOW, &ci)]].concat();
    assert_eq!(
        lines(&files),
        [
            "go vet ./...",
            "client: go vet ./...",
            "go test ./...",
            "client: go test ./..."
        ]
    );
    let left_out = Detected::with(&files).left_out;
    assert_eq!(left_out[0].dir.as_deref(), Some("logo/client"));
    assert!(left_out[0].reason.contains("helper"));
}

#[test]
fn a_language_that_is_there_for_tooling_gets_only_what_ci_runs() {
    let scripts = package(json!({"lint": "markdownlint ."}));
    let with = |ci: &[&str]| {
        let ci = workflow(ci);
        lines(&[
            ("Cargo.toml", "[package]"),
            ("src/lib.rs", ""),
            ("package.json", &scripts),
            (WORKFLOW, &ci),
        ])
    };
    assert_eq!(with(&["cargo test"]), ["cargo test"]);
    assert_eq!(
        with(&["cargo test", "npm run lint"]),
        ["npm run lint", "cargo test"]
    );
    let binding = "[package]\n[lib]\ncrate-type = ['cdylib']\n[dependencies]\npyo3 = '1'";
    let files = [("Cargo.toml", binding), ("pyproject.toml", ""), UV, PYTEST];
    assert_eq!(lines(&files), ["uv run pytest"]);
}

#[test]
fn no_job_is_done_twice() {
    let scripts = package(json!({"test": "tsc && jest", "lint": "tsc && eslint src"}));
    let ci = workflow(&["npm test", "npm run lint"]);
    assert_eq!(
        lines(&[("package.json", &scripts), (WORKFLOW, &ci)]),
        ["npx --no -- eslint src", "npm test"]
    );
}

#[test]
fn members_that_measure_coverage_still_share_one_command() {
    let member = package(json!({"test": "jest --coverage", "build": "tsc"}));
    let found = lines(&[
        ("package.json", r#"{"workspaces": ["*"]}"#),
        ("a/package.json", &member),
        ("a/tsconfig.json", "{}"),
        ("b/package.json", &member),
    ]);
    assert_eq!(found, ["npm run test --workspaces --if-present"]);
}

#[test]
fn tox_and_hatch_show_how_python_s_tools_are_run() {
    let ini = "[testenv]\ncommands =\n  old: pytest -x\n  pytest {posargs:{toxinidir}/tests}\n\
        [testenv:docs]\ncommands = mypy docs\n[testenv:typing]\ndeps = pyright\ncommands = mypy \\\n  shop";
    let toml = "env.typing.commands = [['mypy', {replace = 'posargs', default = ['shop']}]]";
    let hatch = "[envs.types.scripts]\ncheck = 'mypy {args:shop}'\n\
        [envs.default.scripts]\nstyle = 'ruff check --fix'\nlint = ['style']";
    let ci = workflow(&["hatch fmt --check", "hatch test --python 3.13 --cover"]);
    let projects: [(Files, &[&str]); 4] = [
        (
            &[("tox.ini", ini), UV],
            &["uv run mypy shop", "uv run pytest ./tests"],
        ),
        (&[("setup.py", ""), ("tox.toml", toml)], &["mypy shop"]),
        (
            &[("setup.py", ""), ("hatch.toml", hatch)],
            &["ruff check", "hatch run types:check"],
        ),
        (
            &[("setup.py", ""), (WORKFLOW, &ci)],
            &["hatch fmt --check", "hatch test"],
        ),
    ];
    for (files, expected) in projects {
        assert_eq!(lines(files), expected);
    }
}

#[test]
fn a_python_tool_runs_where_it_is_installed() {
    for (manifest, expected) in [
        (
            "dependency-groups = {dev = [{include-group = 'qa'}], qa = ['pytest']}",
            "uv run pytest",
        ),
        (
            "dependency-groups.qa = ['pytest>=8']",
            "uv run --group qa pytest",
        ),
        (
            "project.optional-dependencies.qa = ['pytest']",
            "uv run --extra qa pytest",
        ),
    ] {
        assert_eq!(
            lines(&[("pyproject.toml", manifest), UV, PYTEST]),
            [expected]
        );
    }
    let bare = [
        ("setup.py", ""),
        ("poetry.lock", ""),
        ("Makefile", "test:\n\tpytest"),
    ];
    assert_eq!(lines(&bare), ["poetry run make test"]);
    let unlocked = [
        ("setup.py", ""),
        (".flake8", ""),
        ("justfile", "test:\n  uv run pytest"),
    ];
    assert_eq!(lines(&unlocked), ["uv run flake8", "just test"]);
}

#[test]
fn a_hook_with_its_own_plugins_or_filter_beats_the_bare_tool() {
    let with = |hook: &str| format!("repos: [{{hooks: [{hook}]}}]");
    let (flake8, ruff) = (
        with("{id: flake8}"),
        with("{id: ruff, args: [--fix], files: ^src/}"),
    );
    let hooks = ".pre-commit-config.yaml";
    assert_eq!(
        lines(&[("setup.py", ""), (".flake8", ""), (hooks, &flake8)]),
        ["pre-commit run flake8 --files {files}"]
    );
    let files = [("setup.py", ""), ("ruff.toml", ""), (hooks, &ruff)];
    assert_eq!(lines(&files), ["ruff check --force-exclude {files}"]);
    assert_eq!(affected(&files, "src/a.py"), ["lint"]);
    assert_eq!(affected(&files, "src/a.ini"), [""; 0]);
    assert_eq!(affected(&files, "old/a.py"), [""; 0]);
}

#[test]
fn a_workflow_is_read_with_its_variables_and_its_own_actions() {
    let ci = "on: push\nenv: {RUSTFLAGS: -Dwarnings, TZ: UTC, DATABASE_URL: 'pg://ci', SOME: --locked}\n\
        jobs: {a: {steps: [{run: cargo test --all, if: \"runner.os == 'Windows'\"},\n  \
        {run: cargo test $SOME}, {uses: ./.github/actions/lint}]}}";
    let action =
        "runs: {steps: [{uses: actions-rs/cargo@v1, with: {command: clippy, args: --tests}}]}";
    let files = [
        ("Cargo.toml", "[package]"),
        (WORKFLOW, ci),
        (".github/actions/lint/action.yml", action),
    ];
    assert_eq!(
        lines(&files),
        [
            "TZ=UTC cargo clippy --tests -- -D warnings",
            "TZ=UTC cargo test --locked"
        ]
    );
    let xtask = workflow(&["cargo xtask lint", "cargo xtask dist"]);
    assert_eq!(
        lines(&[files[0], (WORKFLOW, &xtask)]),
        ["cargo xtask lint", "cargo test"]
    );
}

#[test]
fn one_share_of_the_tests_or_a_browser_behind_a_launcher_is_not_the_unit_tests() {
    for (line, expected) in [
        ("go test -race ./a/...", "go test ./..."),
        ("go test -p 1 ./a ./b/...", "go test -p 1 ./a ./b/..."),
    ] {
        let ci = workflow(&[line]);
        let files = [
            ("go.mod", ""),
            ("a/a_test.go", ""),
            ("b/c/c_test.go", ""),
            (WORKFLOW, &ci),
        ];
        assert_eq!(lines(&files)[1], expected);
    }
    let scripts = package(json!({
        "test": "npm run test:fast && node run.js karma start",
        "test:fast": "node --no-warnings node_modules/jest/bin/jest.js",
    }));
    assert_eq!(lines(&[("package.json", &scripts)]), ["npm run test:fast"]);
}

#[test]
fn a_committed_manifest_counts_though_git_would_ignore_it() {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in [
        (".gitignore", "go.mod\n*.toml"),
        ("go.mod", ""),
        ("Cargo.toml", "[package]"),
    ] {
        std::fs::write(root.path().join(name), text).unwrap();
    }
    for arguments in [&["init"][..], &["add", "--force", "go.mod"]] {
        let git = hook_project::git::command(root.path(), arguments);
        assert!(git.run().unwrap().succeeded());
    }
    let found = Detected::in_project(root.path()).proposals;
    let found = Vec::from_iter(found.iter().map(|it| &*it.run));
    assert_eq!(found, ["gofmt -w {file}", "go vet ./...", "go test ./..."]);
}

#[test]
fn a_command_that_only_looks_like_the_check_gives_way() {
    let named = package(json!({"lint:types": "attw --pack", "typecheck": "tsc"}));
    assert_eq!(lines(&[("package.json", &named)]), ["npm run typecheck"]);
    let samples = ("tox.ini", "[testenv]\ncommands = mypy tests/samples");
    let hook = (".pre-commit-config.yaml", "repos: [{hooks: [{id: mypy}]}]");
    assert_eq!(
        lines(&[samples, hook]),
        ["pre-commit run mypy --files {files}"]
    );
    let release = workflow(&["cargo test --locked --release"]);
    assert_eq!(
        lines(&[("Cargo.toml", "[package]"), (WORKFLOW, &release)]),
        ["cargo test --locked"]
    );
    let browser = r#"{"scripts": {"test": "jest"}, "devDependencies": {"puppeteer": "1"}}"#;
    let files = [
        ("package.json", browser),
        ("a.test.js", "require('puppeteer')"),
        ("b.test.js", ""),
    ];
    assert_eq!(lines(&files[..2]), [""; 0]);
    assert_eq!(lines(&files), ["npm test"]);
}

#[test]
fn an_unusual_build_or_a_single_crate_does_not_stand_for_the_workspace() {
    let ci = workflow(&[
        "RUSTFLAGS='--cfg loom' cargo test --features loom",
        "cargo test --manifest-path core/Cargo.toml",
        "cargo clippy --manifest-path=fuzz/Cargo.toml",
    ]);
    let found = lines(&[
        ("Cargo.toml", "[workspace]"),
        ("core/Cargo.toml", "[package]"),
        ("fuzz/Cargo.toml", "[package]"),
        (WORKFLOW, &ci),
    ]);
    assert_eq!(found, ["cargo test --workspace"]);
}

#[test]
fn a_task_or_a_hook_is_proposed_in_a_form_that_runs_by_itself() {
    let template = "tasks: {test: {cmds: ['go install x', \"gotestsum -f '{{.STYLE}}' ./...\"]}}";
    assert_eq!(
        lines(&[("go.mod", ""), ("Taskfile.yml", template)])[1],
        "go test ./..."
    );
    let ci = workflow(&["uv run poe test"]);
    let poe = ("pyproject.toml", "tool.poe.tasks.test = 'pytest'");
    assert_eq!(lines(&[poe, (WORKFLOW, &ci)]), ["uv run poe test"]);
    let hook = "repos: [{hooks: [{id: mypy, args: [src], pass_filenames: false}]}]";
    assert_eq!(
        lines(&[("setup.py", ""), (".pre-commit-config.yaml", hook)]),
        ["pre-commit run mypy --all-files"]
    );
}

#[test]
fn releases_and_special_runs_say_nothing_of_the_daily_checks() {
    let release = "on: {push: {tags: ['v*']}}\njobs: {a: {steps: [{run: go test -race ./...}]}}";
    assert_eq!(
        lines(&[("go.mod", ""), (WORKFLOW, release)])[1],
        "go test ./..."
    );
    let ci = workflow(&["pyright --verifytypes shop"]);
    let matrix = "[envs.test]\nmatrix = [{python = ['3.12', '3.13']}]\nscripts.test = 'pytest'";
    let manifest = (
        "pyproject.toml",
        "dependency-groups.dev = ['mypy']\ntool.mypy.files = 'shop'",
    );
    assert_eq!(
        lines(&[
            manifest,
            UV,
            PYTEST,
            ("hatch.toml", matrix),
            (WORKFLOW, &ci)
        ]),
        ["uv run mypy", "uv run pytest"]
    );
}

#[test]
fn gradle_tests_both_kinds_of_kotlin_module() {
    let files = [
        ("settings.gradle.kts", ""),
        ("a/build.gradle.kts", "kotlin(\"multiplatform\")"),
        ("b/build.gradle.kts", "kotlin(\"jvm\")"),
    ];
    assert_eq!(lines(&files[..2]), ["gradle jvmTest"]);
    assert_eq!(lines(&files), ["gradle jvmTest test"]);
}

#[test]
fn a_package_manager_starts_a_program_where_no_script_has_the_name() {
    for (line, expected) in [
        ("yarn tsc", "yarn tsc"),
        ("pnpm run vue-tsc", "pnpm run vue-tsc"),
        ("yarn add eslint", ""),
    ] {
        let ci = workflow(&[line]);
        let found = lines(&[("package.json", "{}"), (WORKFLOW, &ci)]);
        assert_eq!(found.concat(), expected);
    }
}

#[test]
fn a_later_flag_ends_a_script_that_would_watch() {
    let scripts = package(json!({
        "test": "jest --watchAll",
        "test:ci": "npm test -- --watchAll=false",
    }));
    assert_eq!(lines(&[("package.json", &scripts)]), ["npm run test:ci"]);
}

#[test]
fn a_check_changes_nothing_through_a_rakefile_a_build_or_a_variable() {
    let ci = workflow(&["bundle exec rake rubocop"]);
    for (rakefile, expected) in [
        ("sh 'rubocop lib'", "bundle exec rake rubocop"),
        ("sh 'rubocop --auto-correct-all'", "bundle exec rubocop"),
    ] {
        let files = [
            ("Gemfile", ""),
            (".rubocop.yml", ""),
            ("Rakefile", rakefile),
            (WORKFLOW, &ci),
        ];
        assert_eq!(lines(&files), [expected]);
    }
    let makefile = ("Makefile", "test:\n\tmvn clean install");
    assert_eq!(lines(&[("pom.xml", ""), makefile]), ["mvn -B test"]);
    let ci = workflow(&["RUN_INSTALL_TESTS=1 SKIP_SLOW_TESTS=1 pytest"]);
    assert_eq!(
        lines(&[("setup.py", ""), UV, (WORKFLOW, &ci)]),
        ["SKIP_SLOW_TESTS=1 uv run pytest"]
    );
}

#[test]
fn a_linter_that_ci_passes_over_is_left_out() {
    let (project, settings) = (("setup.py", ""), (".flake8", ""));
    assert_eq!(lines(&[project, settings]), ["flake8"]);
    let ci = workflow(&["uv run pytest"]);
    let mut files = vec![project, settings, (WORKFLOW, &ci)];
    assert_eq!(lines(&files), ["uv run pytest"]);
    files.push((".github/workflows/lint.yml", "uses: someone/flake8-action"));
    assert_eq!(lines(&files)[0], "uv run flake8");
}

#[test]
fn a_job_that_one_member_does_by_the_way_is_still_done_for_the_workspace() {
    let root = json!({"workspaces": ["*"], "scripts": {
        "lint": "npm run lint --workspaces",
        "typecheck": "npm run types --workspaces",
    }});
    let plain = package(json!({"lint": "eslint .", "types": "tsc --noEmit"}));
    let both = package(json!({"lint": "eslint .", "types": "tsc --noEmit && eslint ."}));
    let files = [
        ("package.json", &*root.to_string()),
        ("a/package.json", &plain),
        ("b/package.json", &plain),
        ("c/package.json", &both),
    ];
    assert_eq!(lines(&files), ["npm run lint", "npm run typecheck"]);
}

#[test]
fn cargo_runs_without_what_only_ci_has() {
    let with = |command: &str, ignored: &str| {
        let ci = workflow(&[command]);
        lines(&[
            ("Cargo.toml", "[package]"),
            (".gitignore", ignored),
            (WORKFLOW, &ci),
        ])
    };
    for command in ["cargo test --locked", "cargo test --locked --release"] {
        assert_eq!(with(command, "/target\n"), ["cargo test --locked"]);
        assert_eq!(with(command, "/target\r\n/Cargo.lock\r\n"), ["cargo test"]);
    }
    assert_eq!(
        with("cargo +${{ steps.rust.outputs.name }} clippy --tests", ""),
        ["cargo clippy --tests", "cargo test"]
    );
}
