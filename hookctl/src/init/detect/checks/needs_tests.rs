//! Which tests wait for a push, because they need a service or a browser.

use hook_project::config::{Config, Scope};
use serde_json::json;

use super::tests::{Files, GO, UV, WORKFLOW, lines, package, workflow};
use super::*;
use crate::init::template;

/// The lines of the checks that the written file keeps for a push.
fn before_a_push(files: Files) -> Vec<String> {
    let proposals = Detected::with(files).proposals;
    let config = Config::parse(Scope::Project, "hooks.toml", &template::render(&proposals));
    assert!(config.validate().is_empty());
    let checks = proposals.iter().filter(|it| it.table == Table::Check);
    let waiting = checks.zip(&config.checks).filter(|(_, it)| !it.at_stop);
    let lines = waiting.map(|(proposal, check)| {
        assert_eq!(check.before, ["git push"]);
        assert!(proposal.source.contains("before a push"));
        proposal.run.clone()
    });
    lines.collect()
}

#[test]
fn tests_that_ci_never_runs_without_a_service_wait_for_a_push() {
    let test = "{run: go test ./...}";
    let database = "services: {db: {image: postgres}}";
    let start = "run: sudo systemctl start mysql.service";
    for (jobs, waits) in [
        (
            format!("a: {{{database}, steps: [{{run: go vet ./...}}, {test}]}}"),
            true,
        ),
        (
            format!("a: {{steps: [{{run: docker compose up -d}}, {test}]}}"),
            true,
        ),
        (format!("a: {{steps: [{{{start}}}, {test}]}}"), true),
        (
            format!("a: {{steps: [{{uses: someone/redis-action@v1}}, {test}]}}"),
            true,
        ),
        (
            format!("a: {{steps: [{{run: sudo apt-get install redis}}, {test}]}}"),
            false,
        ),
        (
            format!("a: {{steps: [{{{start}, if: matrix.db}}, {test}]}}"),
            false,
        ),
        (
            format!("a: {{{database}, steps: [{test}]}}, b: {{steps: [{test}]}}"),
            false,
        ),
        (
            format!("a: {{{database}, strategy: {{matrix: {{db: [sqlite]}}}}, steps: [{test}]}}"),
            false,
        ),
        (
            format!("a: {{{database}, steps: [{test}, {{run: go test ./e2e}}]}}"),
            false,
        ),
        (
            format!("a: {{{database}, steps: [{{run: go test -short ./...}}]}}"),
            false,
        ),
    ] {
        let ci = format!("on: push\njobs: {{{jobs}}}");
        let found = before_a_push(&[GO, (WORKFLOW, &ci)]);
        assert_eq!(
            found.join(""),
            if waits { "go test ./..." } else { "" },
            "{jobs}"
        );
    }
}

#[test]
fn each_kind_of_pipeline_shows_its_commands_and_its_services() {
    for (file, text) in [
        (
            ".gitlab-ci.yml",
            "a: {services: [redis], script: [go test -race ./...]}",
        ),
        (
            ".circleci/config.yml",
            "jobs: {a: {docker: [go, redis], steps: [{run: go test -race ./...}]}}",
        ),
        (
            ".woodpecker/a.yml",
            "services: {db: {}}\nsteps: {a: {commands: [go test -race ./...]}}",
        ),
        (
            ".drone.yml",
            "services: [db]\nsteps: [{name: a, commands: [go test -race ./...]}]",
        ),
        (
            ".forgejo/workflows/a.yml",
            "on: push\njobs: {a: {services: {db: {}}, strategy: {matrix: {go: [{flag: -race}]}}, \
            steps: [{run: 'go test ${{ matrix.go.flag }} ./...'}]}}",
        ),
    ] {
        assert_eq!(
            before_a_push(&[GO, (file, text)]),
            ["go test -race ./..."],
            "{file}"
        );
    }
}

#[test]
fn a_backend_s_database_is_not_needed_by_the_frontend_beside_it() {
    let ci = workflow(&[
        "docker compose up -d",
        "bin/rails test test:system",
        "npm test",
    ]);
    let files = [
        ("Gemfile", ""),
        ("bin/rails", ""),
        ("package.json", &package(json!({"test": "jest"}))),
        (WORKFLOW, &ci),
    ];
    assert_eq!(lines(&files), ["bin/rails test", "npm test"]);
    assert_eq!(before_a_push(&files), ["bin/rails test"]);
}

#[test]
fn unit_tests_in_a_real_browser_wait_for_a_push() {
    for (runner, file, text, waits) in [
        (
            "vitest run",
            "vitest.config.ts",
            "browser: {\n  enabled: true }",
            true,
        ),
        (
            "vitest run",
            "vitest.config.ts",
            "browser: { enabled: false }",
            false,
        ),
        (
            "vitest run --project node",
            "vite.config.ts",
            "browser: { enabled: true }",
            false,
        ),
        ("ng test", "angular.json", "\"@angular/build:karma\"", true),
        (
            "ng test",
            "angular.json",
            "\"@angular/build:unit-test\"",
            false,
        ),
    ] {
        let scripts = package(json!({"test": runner}));
        let found = before_a_push(&[("package.json", &scripts), (file, text)]);
        assert_eq!(found.len(), usize::from(waits), "{runner} {text}");
    }
}

#[test]
fn what_only_ci_has_is_kept_out_of_a_test_command() {
    let tox = (
        "tox.ini",
        "[testenv]\ncommands = pytest --cov --cov-context test --no-cov-on-fail",
    );
    let ci = workflow(&["docker compose up -d", "tox"]);
    let files = [tox, UV, (WORKFLOW, &ci)];
    assert_eq!(lines(&files), ["uv run pytest"]);
    assert_eq!(before_a_push(&files), [""; 0]);
    let profile = workflow(&["mvn -Psamples test"]);
    assert_eq!(
        lines(&[("pom.xml", ""), (WORKFLOW, &profile)]),
        ["mvn -B test"]
    );
    let makefile = ("Makefile", "test:\n\tpython3 run.py");
    assert_eq!(
        lines(&[("setup.py", ""), UV, makefile]),
        ["uv run make test"]
    );
}

#[test]
fn a_test_runner_behind_a_wrapper_still_shows_that_its_tests_need_services() {
    let php = [("composer.json", ""), ("phpunit.xml", "")];
    let ruby = [("Gemfile", ""), (".rspec", "")];
    for (project, line, waits) in [
        (php, "php8.3 vendor/bin/phpunit", true),
        (ruby, "bin/parallel_rspec", true),
        (ruby, "rake knapsack:rspec", true),
        (ruby, "gem install rspec", false),
    ] {
        let ci = workflow(&["docker compose up -d", line]);
        let found = before_a_push(&[project[0], project[1], (WORKFLOW, &ci)]);
        assert_eq!(found.len(), usize::from(waits), "{line}");
    }
}

#[test]
fn a_suite_that_ci_runs_in_parts_needs_what_one_of_them_needs() {
    let ci = "on: push\njobs: {a: {steps: [{run: npx vitest run --project app}]}, \
        b: {services: {db: {}}, steps: [{run: npx vitest run --project server --shard=1/4}]}}";
    for (script, waits) in [("vitest run", true), ("vitest run --project app", false)] {
        let scripts = package(json!({"test": script}));
        let files = [("package.json", &*scripts), (WORKFLOW, ci)];
        assert_eq!(lines(&files), ["npm test"]);
        assert_eq!(before_a_push(&files).len(), usize::from(waits), "{script}");
    }
}

#[test]
fn tests_that_start_containers_wait_unless_the_build_can_skip_them() {
    for (name, mark, waits) in [
        ("StoreTest", "", true),
        ("StoreIT", "", false),
        ("StoreTest", "assumeTrue(client.isDockerAvailable())", false),
        ("StoreTest", "@Tag(\"docker\")", false),
        (
            "StoreTests",
            "@Testcontainers(disabledWithoutDocker = true)",
            false,
        ),
    ] {
        let path = format!("api/src/test/java/{name}.java");
        let text = format!("import org.testcontainers.Container;\n{mark}");
        let found = before_a_push(&[("pom.xml", ""), (&path, &text)]);
        assert_eq!(found.len(), usize::from(waits), "{name} {mark}");
    }
}

#[test]
fn the_only_tests_for_which_ci_installs_browsers_wait_but_their_linter_does_not() {
    let scripts = package(json!({"test": "xo && ava"}));
    let ci = workflow(&["npx playwright install", "npm test"]);
    let files = [("package.json", &*scripts), (WORKFLOW, &ci)];
    assert_eq!(lines(&files), ["npx --no -- xo", "npm test"]);
    assert_eq!(before_a_push(&files), ["npm test"]);
    let ci = workflow(&["npx playwright install", "npm test", "npx playwright test"]);
    let files = [files[0], (WORKFLOW, &ci)];
    assert_eq!(lines(&files), ["npm test"]);
    assert_eq!(before_a_push(&files), [""; 0]);
}
