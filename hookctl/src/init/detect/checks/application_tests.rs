//! What applications bring with them: services, browsers, several linters and build variants.

use hook_project::config::{Config, Scope};
use serde_json::json;

use super::tests::{Files, PYTEST, WORKFLOW, lines, package, workflow};
use super::*;
use crate::init::template;

const GO: (&str, &str) = ("go.mod", "");
const UV: (&str, &str) = ("uv.lock", "");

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
fn a_checker_that_ci_lets_fail_is_left_out() {
    let manifest = (
        "pyproject.toml",
        "dependency-groups.dev = ['mypy']\ntool.mypy.files = 'a'",
    );
    let advice = "a: {steps: [{run: mypy, continue-on-error: true}]}";
    let ci = format!("on: push\njobs: {{{advice}}}");
    let found = Detected::with(&[manifest, UV, (WORKFLOW, &ci)]);
    assert_eq!(found.proposals, []);
    assert_eq!(found.left_out[0].reason, "CI lets it fail");
    let ci = format!("on: push\njobs: {{{advice}, b: {{steps: [{{run: mypy}}]}}}}");
    assert_eq!(lines(&[manifest, UV, (WORKFLOW, &ci)]), ["uv run mypy"]);
}

#[test]
fn a_second_linter_is_proposed_if_ci_runs_it_and_the_first_does_not() {
    let ci = workflow(&["go vet ./...", "staticcheck ./...", "go vet -all ./..."]);
    let found = Detected::with(&[GO, (WORKFLOW, &ci)]).proposals;
    let found = Vec::from_iter(
        found
            .iter()
            .filter_map(|it| Some((it.name.as_deref()?, &*it.run))),
    );
    assert_eq!(
        found,
        [
            ("lint", "go vet ./..."),
            ("lint 2", "staticcheck ./..."),
            ("tests", "go test ./...")
        ]
    );
    let ci = workflow(&["golangci-lint run", "go vet ./..."]);
    assert_eq!(
        lines(&[GO, (WORKFLOW, &ci)]),
        ["golangci-lint run", "go test ./..."]
    );
    let scripts = package(json!({"lint:css": "stylelint '*.css'", "lint:js": "next lint"}));
    let scripts = ("package.json", &*scripts);
    assert_eq!(lines(&[scripts]), ["npm run lint:js"]);
    let staged = "// Ours.\nexport default {\n  '*.js': ['eslint'],\n  '*.css': 'stylelint',\n};";
    let ci = workflow(&["npm run lint:js"]);
    assert_eq!(
        lines(&[scripts, ("lint-staged.config.mjs", staged), (WORKFLOW, &ci)]),
        ["npm run lint:js", "npx --no -- stylelint {files}"]
    );
}

#[test]
fn a_member_that_the_workspace_s_command_misses_gets_what_ci_runs_on_it() {
    let ci = workflow(&["pnpm -r typecheck", "cd web && pnpm check"]);
    let found = lines(&[
        ("package.json", r#"{"workspaces": ["*"]}"#),
        ("pnpm-lock.yaml", ""),
        (
            "api/package.json",
            &package(json!({"typecheck": "tsc", "test": "jest"})),
        ),
        (
            "web/package.json",
            &package(json!({"check": "svelte-check", "test": "jest", "test:unit": "jest"})),
        ),
        (WORKFLOW, &ci),
    ]);
    assert_eq!(
        found,
        [
            "pnpm -r run typecheck",
            "web: pnpm run check",
            "pnpm -r run test"
        ]
    );
}

#[test]
fn gradle_s_tasks_are_known_with_their_modules_and_variants() {
    let ci = workflow(&[
        "./gradlew :lint:test testFreeDebugUnitTest connectedDebugAndroidTest",
        "./gradlew lintFixDebug :app:lintRelease",
        "./gradlew lintDebug",
    ]);
    let wrapper = ("gradlew", "");
    assert_eq!(
        lines(&[("build.gradle", ""), wrapper, (WORKFLOW, &ci)]),
        [
            "./gradlew :app:lintRelease",
            "./gradlew testFreeDebugUnitTest"
        ]
    );
    let plugins = "plugins {\n  id 'checkstyle'\n  id 'com.diffplug.spotless'\n}";
    assert_eq!(
        lines(&[
            ("build.gradle", plugins),
            wrapper,
            (WORKFLOW, &workflow(&["./gradlew build"]))
        ]),
        [
            "./gradlew spotlessCheck",
            "./gradlew checkstyleMain",
            "./gradlew test"
        ]
    );
    let ci = workflow(&["./gradlew assemble testPlayDebugUnitTest testDebugUnitTest"]);
    assert_eq!(
        lines(&[("build.gradle", ""), (WORKFLOW, &ci), wrapper]),
        ["./gradlew testPlayDebugUnitTest testDebugUnitTest"]
    );
}

#[test]
fn a_solution_with_other_suites_is_tested_by_its_unit_projects() {
    let units = "dotnet test t/A.Tests.csproj && dotnet test t/System.B.Tests.csproj";
    let filtered = "dotnet test --filter 'Kind!=Slow'";
    for (ci, expected) in [
        (&["dotnet test -c Release"][..], units),
        (
            &[
                "dotnet test t/A.Tests.csproj",
                "dotnet test t/System.B.Tests.csproj",
            ],
            units,
        ),
        (
            &["dotnet test t/A.Tests.csproj"],
            "dotnet test t/A.Tests.csproj",
        ),
        (&[filtered], filtered),
    ] {
        let found = lines(&[
            ("A.sln", ""),
            ("t/A.Tests.csproj", ""),
            ("t/A.AcceptanceTests.csproj", ""),
            ("t/System.B.Tests.csproj", ""),
            (WORKFLOW, &workflow(ci)),
        ]);
        assert_eq!(found, [expected]);
    }
}

#[test]
fn noxfiles_tox_s_factors_and_rakefiles_show_their_tools() {
    let nox = "import nox\n\ndef docs(session):\n    session.run('mypy', 'conf')\n\n\
        def lint(session):\n    session.run(\"flake8\", *FOLDERS)\n    session.run(\n        \
        \"pylint\",\n        \"--jobs=2\", \"shop\", *session.posargs, env={'A': 'b', 'C': 'd'}\n    )\n\n\
        def types(session):\n    args = session.posargs or ['shop', 'tests']\n    session.run('mypy', *args)\n";
    let tox = "[testenv]\ncommands =\n  lint: flake8 shop\n  lint: - pylint shop\n  docs: mypy conf\n  \
        py3{12,13}: pytest -x\n[testenv:deep]\ncommands = ruff check";
    let ci = workflow(&["tox -elint,deep"]);
    let rakefile = "Rake::TestTask.new(:spec) do |t|\nend";
    let projects: [(Files, &[&str]); 5] = [
        (
            &[("setup.py", ""), ("noxfile.py", nox)],
            &["pylint --jobs=2 shop", "mypy shop tests"],
        ),
        (
            &[("tox.ini", tox), UV],
            &["uv run ruff check", "uv run pytest -x"],
        ),
        (
            &[("tox.ini", tox), UV, (WORKFLOW, &ci)],
            &[
                "uv run ruff check",
                "uv run flake8 shop",
                "uv run pytest -x",
            ],
        ),
        (
            &[
                ("Gemfile", ""),
                ("Rakefile", rakefile),
                ("spec/spec_helper.rb", ""),
            ],
            &["bundle exec rake spec"],
        ),
        (
            &[
                ("Gemfile", ""),
                ("bin/rails", ""),
                ("test/previews/a.rb", ""),
                (".rspec", ""),
            ],
            &["bundle exec rspec"],
        ),
    ];
    for (files, expected) in projects {
        assert_eq!(lines(files), expected);
    }
}

#[test]
fn a_folder_that_is_no_project_of_its_own_gets_no_checks_of_its_own() {
    let django = [("pyproject.toml", ""), UV, ("src/manage.py", "")];
    assert_eq!(lines(&django), ["src: uv run python manage.py test"]);
    let with_pytest = [&django[..], &[("src/tests/test_a.py", PYTEST.1)]].concat();
    assert_eq!(lines(&with_pytest), ["uv run pytest"]);
    let nx = [
        (
            "package.json",
            &*package(json!({"lint": "nx run-many -t lint"})),
        ),
        ("nx.json", ""),
        ("libs/a/package.json", "{}"),
        ("libs/a/project.json", "{}"),
        ("libs/a/eslint.config.js", ""),
    ];
    assert_eq!(lines(&nx), ["npm run lint"]);
    let sources = Vec::from_iter((0..30).map(|it| format!("{it}.go")));
    let mut sensor = vec![GO, ("sensor/Sensor.csproj", "")];
    sensor.extend(sources.iter().map(|it| (&**it, "")));
    assert_eq!(lines(&sensor), ["go vet ./...", "go test ./..."]);
}

#[test]
fn a_task_is_weighed_by_what_ci_shows_of_it() {
    let scripts =
        package(json!({"test-backend": "node run.mjs", "test-old": "mocha", "check": "vp check"}));
    let ci = workflow(&["nr test-backend", "vp run check"]);
    assert_eq!(
        lines(&[("package.json", &scripts), (WORKFLOW, &ci)]),
        ["npm run check", "npm run test-backend"]
    );
    let makefile = ("Makefile", "test:\n\trspec\n\taudit-gems");
    assert_eq!(lines(&[("Gemfile", ""), makefile]), ["make test"]);
    assert_eq!(
        lines(&[("Gemfile", ""), makefile, (WORKFLOW, &workflow(&["rspec"]))]),
        ["bundle exec rspec"]
    );
    let shows_fixes = (
        "Makefile",
        "lint:\n\truff check --exit-non-zero-on-fix --diff",
    );
    assert_eq!(lines(&[("setup.py", ""), shows_fixes]), ["make lint"]);
}

#[test]
fn a_matrix_of_folders_or_of_checks_is_read_whole() {
    let with = |matrix: &str, step: &str| {
        let ci =
            format!("on: push\njobs: {{a: {{strategy: {{matrix: {matrix}}}, steps: [{step}]}}}}");
        lines(&[
            (
                "package.json",
                &package(json!({"lint:a": "eslint a", "lint:all": "eslint"})),
            ),
            ("a.js", ""),
            ("src/a/setup.py", ""),
            ("src/b/setup.py", ""),
            (WORKFLOW, &ci),
        ])
    };
    let step = "{run: pyright, working-directory: 'src/${{ matrix.it }}'}";
    for matrix in [
        "{it: [a], include: [{it: b}]}",
        "'${{ fromJson(needs.a.outputs.b) }}'",
    ] {
        assert_eq!(
            with(matrix, step)[1..],
            ["src/a: pyright", "src/b: pyright"]
        );
    }
    let step = "{run: 'npm run ${{ matrix.it.task }}'}";
    assert_eq!(
        with("{it: [{task: build}, {task: 'lint:all'}]}", step),
        ["npm run lint:all"]
    );
}

#[test]
fn a_task_counts_as_run_by_ci_only_where_ci_runs_it() {
    let source = |line| {
        let ci = workflow(&[line]);
        let makefile = "all: lint\nlint:\n\tgo vet ./...";
        let files = [
            GO,
            ("Makefile", makefile),
            ("a/Makefile", "lint:\n\tmdl"),
            (WORKFLOW, &ci),
        ];
        Detected::with(&files).proposals.remove(1).source
    };
    assert_eq!(source("make -C a lint"), "`lint` in Makefile");
    assert!(source("make").ends_with("ci.yml runs"));
}

#[test]
fn a_tool_is_proposed_in_the_form_that_only_checks() {
    let vue = package(json!({"lint": "vue-cli-service lint"}));
    assert_eq!(
        lines(&[("package.json", &vue)]),
        ["npx --no -- vue-cli-service lint --no-fix"]
    );
    let ci = workflow(&["erb_lint --lint-all", "rubocop", "coverage run runtests.py"]);
    assert_eq!(
        lines(&[("Gemfile", ""), ("setup.py", ""), UV, (WORKFLOW, &ci)]),
        [
            "bundle exec rubocop",
            "bundle exec erb_lint --lint-all",
            "uv run python runtests.py"
        ]
    );
}

#[test]
fn maven_s_checkstyle_is_proposed_if_it_would_find_its_rules() {
    let rules = "<configLocation>a.xml</configLocation>";
    for (outside, inside, expected) in [
        (rules, "", "mvn -B checkstyle:check"),
        ("", rules, "mvn -B test"),
    ] {
        let pom = format!(
            "<artifactId>maven-checkstyle-plugin</artifactId>{outside}\
            <executions><goal>check</goal>{inside}</executions></plugin>"
        );
        assert_eq!(lines(&[("pom.xml", &pom)])[0], expected);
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
fn a_workflow_s_name_tells_what_its_tests_are() {
    let scripts = ("package.json", &*package(json!({"test": "jest"})));
    let ci = workflow(&["npm test"]);
    let e2e = (".github/workflows/e2e.yml", &*ci);
    assert_eq!(lines(&[scripts, e2e]), [""; 0]);
    assert_eq!(lines(&[scripts, e2e, (WORKFLOW, &ci)]), ["npm test"]);
    let both = workflow(&["npm test", "playwright test"]);
    assert_eq!(lines(&[scripts, (e2e.0, &both)]), ["npm test"]);
    let main = (
        ".github/workflows/continuous-integration.yml",
        &*workflow(&["go test -race ./..."]),
    );
    assert_eq!(lines(&[GO, main])[1], "go test -race ./...");
}

#[test]
fn settings_give_a_line_that_works_in_the_project() {
    let ci = workflow(&["npx nx run-many --target lint --exclude=old,older"]);
    let nx = [
        ("package.json", "{}"),
        ("nx.json", ""),
        ("eslint.config.js", ""),
        ("libs/a/package.json", "{}"),
        ("libs/a/project.json", "{}"),
        (WORKFLOW, &ci),
    ];
    let tox = "[testenv]\nsetenv =\n  DJANGO_SETTINGS_MODULE = tests.site\ncommands = pytest";
    let gems = "gem 'rspec'\ngroup :extra, optional: true do\n  gem 'rubocop'\nend";
    let names = [
        "A.sln",
        "A.Tests.csproj",
        "B.Tests.csproj",
        "C.Tests.csproj",
        "D.Tests.csproj",
        "t/E2E.Tests.csproj",
    ];
    let projects: [(Files, &str); 4] = [
        (&nx, "npx --no -- nx run-many -t lint --exclude=old,older"),
        (
            &[("tox.ini", tox), UV],
            "DJANGO_SETTINGS_MODULE=tests.site uv run pytest",
        ),
        (
            &[("Gemfile", gems), (".rubocop.yml", ""), (".rspec", "")],
            "bundle exec rspec",
        ),
        (
            &names.map(|it| (it, "")),
            "dotnet test ./A.sln --filter 'FullyQualifiedName!~E2E.Tests'",
        ),
    ];
    for (files, expected) in projects {
        assert_eq!(lines(files), [expected]);
    }
}
