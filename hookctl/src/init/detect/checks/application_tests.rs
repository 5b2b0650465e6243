//! What applications bring with them: several linters and packages, and build variants.

use serde_json::json;

use super::tests::{Files, GO, PYTEST, UV, WORKFLOW, lines, package, workflow};
use super::*;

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

#[test]
fn what_is_not_part_of_the_product_s_checks_is_passed_over() {
    let own = "dotnet test t/A.Tests.csproj -c Debug";
    let ci = workflow(&[own, "dotnet test t/A.IntegrationTests.csproj"]);
    let solution = [
        (
            "A.sln",
            r#""t\A.Tests.csproj" "t\A.IntegrationTests.csproj""#,
        ),
        ("t/A.Tests.csproj", ""),
        ("t/A.IntegrationTests.csproj", ""),
        ("sample/t/A.Tests.csproj", ""),
        (WORKFLOW, &ci),
    ];
    let scripts = package(json!({"test": "jest"}));
    let integration = "on: push\njobs: {integration-tests: {steps: [{run: npm test}]}}";
    let advice = workflow(&["flake8 --exit-zero", "ruff format --check"]);
    let nx = [
        (
            "package.json",
            &*package(json!({"test": "nx run-many -t test"})),
        ),
        ("nx.json", ""),
        ("a/project.json", "{}"),
        (
            "a/package.json",
            &package(json!({"test": "echo none && exit 1"})),
        ),
    ];
    let projects: [(Files, &[&str]); 6] = [
        (&solution, &[own]),
        (&solution[..4], &["dotnet test t/A.Tests.csproj"]),
        (&[("package.json", &scripts), (WORKFLOW, integration)], &[]),
        (
            &[
                ("package.json", &scripts),
                ("www/package.json", &scripts),
                ("template-vue/package.json", &scripts),
            ],
            &["npm test"],
        ),
        (
            &[("setup.py", ""), ("ruff.toml", ""), (WORKFLOW, &advice)],
            &[],
        ),
        (&nx, &["npm test"]),
    ];
    for (files, expected) in projects {
        assert_eq!(lines(files), expected);
    }
}
