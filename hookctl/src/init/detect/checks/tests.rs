use hook_core::Globs;
use serde_json::json;

use super::*;

fn proposed(files: &[(&str, &str)]) -> Vec<Proposal> {
    Tree::with(files, propose)
}

fn commands(proposals: &[Proposal]) -> Vec<(&str, &str)> {
    let all = proposals.iter();
    all.map(|it| (it.dir.as_deref().unwrap_or(""), it.run.as_str()))
        .collect()
}

/// The names of the checks that a change to `path` runs.
fn affected<'a>(proposals: &'a [Proposal], path: &str) -> Vec<&'a str> {
    let runs =
        |it: &&Proposal| it.files.is_empty() || Globs::new(&it.files).unwrap().is_match(path);
    let names = proposals.iter().filter(runs);
    names.map(|it| it.name.as_deref().unwrap()).collect()
}

#[test]
fn a_crate_is_tested_when_it_or_what_it_uses_changes() {
    let found = proposed(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['crates/*']\n[workspace.dependencies]\nb.path = 'crates/b'",
        ),
        ("Cargo.lock", ""),
        ("crates/a/Cargo.toml", "\u{feff}[package]\r\nname = 'a'\r\n"),
        (
            "crates/b/Cargo.toml",
            "[package]\n[target.'cfg(unix)'.dependencies]\na = { path = '../a' }",
        ),
        (
            "crates/c/Cargo.toml",
            "[package]\n[dependencies]\nb.workspace = true",
        ),
        ("sample/Cargo.toml", "[package]"),
        (
            "fuzz/Cargo.toml",
            "[package.metadata]\ncargo-fuzz = true\n[workspace]",
        ),
    ]);
    let all = ["crates/a", "crates/b", "crates/c"];
    assert_eq!(commands(&found), all.map(|dir| (dir, "cargo test")));
    assert_eq!(affected(&found, "crates/a/src/lib.rs"), all);
    assert_eq!(affected(&found, "crates/c/src/lib.rs"), ["crates/c"]);
    assert_eq!(affected(&found, "Cargo.lock"), all);
    assert_eq!(affected(&found, "README.md"), [""; 0]);
}

#[test]
fn a_package_at_the_root_leaves_nested_ones_to_their_own_checks() {
    let alone = proposed(&[("Cargo.toml", "[package]")]);
    assert_eq!(commands(&alone), [("", "cargo test")]);
    assert!(alone[0].files.is_empty());

    let found = proposed(&[
        ("Cargo.toml", "[package]"),
        ("[web]/package.json", r#"{"scripts": {"test": "jest"}}"#),
    ]);
    assert_eq!(affected(&found, "src/main.rs"), ["cargo"]);
    assert_eq!(affected(&found, "[web]/a.ts"), ["[web]"]);
}

#[test]
fn a_script_is_proposed_only_if_it_tests_and_ends() {
    for (scripts, expected) in [
        (json!({"test": "jest"}), Some("npm test")),
        (
            json!({"test": "echo start && node --test"}),
            Some("npm test"),
        ),
        (json!({"test": "jest -w 2"}), Some("npm test")),
        (json!({"test": "vitest run"}), Some("npm test")),
        (json!({"test": "tsc && vitest"}), Some("npm test -- --run")),
        (
            json!({"test": "ng test"}),
            Some("npm test -- --watch=false"),
        ),
        (
            json!({"test": "react-scripts test"}),
            Some("npm test -- --watchAll=false"),
        ),
        (
            json!({"test": "jest --watch", "test:ci": "jest"}),
            Some("npm run test:ci"),
        ),
        (
            json!({"test": "npm run test:unit", "test:unit": "vitest"}),
            Some("npm run test:unit -- --run"),
        ),
        (
            json!({"test": "echo \"Error: no test specified\" && exit 1"}),
            None,
        ),
        (json!({"test": "jest --watchAll"}), None),
        (json!({"test": "mocha -w"}), None),
        (json!({"test": "vitest watch"}), None),
        (
            json!({"test": "npm run dev", "dev": "nodemon -x tap"}),
            None,
        ),
        (json!({"test": ""}), None),
        (json!({"build": "tsc"}), None),
    ] {
        let found = proposed(&[("package.json", &json!({"scripts": scripts}).to_string())]);
        assert_eq!(found.first().map(|it| &*it.run), expected, "{scripts}");
    }
}

#[test]
fn a_workspace_member_uses_the_roots_package_manager() {
    for (lock, run) in [
        ("package-lock.json", "npm test"),
        ("pnpm-lock.yaml", "pnpm test"),
        ("yarn.lock", "yarn test"),
        ("bun.lock", "bun run test"),
    ] {
        let app = r#"{"scripts": {"test": "jest"}, "dependencies": {"ui": "workspace:*"}}"#;
        let found = proposed(&[
            (lock, ""),
            ("package.json", r#"{"scripts": {"test": "turbo run test"}}"#),
            ("app/package.json", app),
            ("api/package.json", r#"{"scripts": {"test": "jest"}}"#),
            ("ui/package.json", r#"{"name": "ui"}"#),
        ]);
        assert_eq!(commands(&found), [("api", run), ("app", run)]);
        assert_eq!(affected(&found, "ui/button.tsx"), ["app"]);
        assert_eq!(affected(&found, lock), ["api", "app"]);
    }
}

#[test]
fn pytest_runs_in_the_environment_that_the_project_keeps() {
    for (mark, run) in [
        ("uv.lock", "uv run pytest"),
        ("api/poetry.lock", "poetry run pytest"),
        ("api/.venv/bin/python", ".venv/bin/python -m pytest"),
        (".venv/bin/python", "../.venv/bin/python -m pytest"),
    ] {
        let found = proposed(&[
            (mark, ""),
            (
                "api/pyproject.toml",
                "[project]\ndependencies = ['my_lib>=1']",
            ),
            ("api/tests/requirements.txt", ""),
            ("api/tests/test_a.py", "def test_a(): pass"),
            ("lib/pyproject.toml", "[project]\nname = 'my-lib'"),
        ]);
        assert_eq!(commands(&found), [("api", run)]);
        assert_eq!(affected(&found, "lib/a.py"), ["api"]);
    }
}

#[test]
fn pytest_is_not_proposed_without_tests_for_it() {
    assert_eq!(proposed(&[("pyproject.toml", "# pytest")]), []);
    let django = "class Test(TestCase):\n    def test_a(self): pass";
    assert_eq!(proposed(&[("setup.py", ""), ("test_a.py", django)]), []);
}

#[test]
fn a_new_project_gets_its_check_before_its_first_test() {
    let found = proposed(&[
        ("api/pyproject.toml", "[tool.pytest.ini_options]"),
        ("api/uv.lock", ""),
        ("proxy/go.mod", "module proxy"),
    ]);
    assert_eq!(
        commands(&found),
        [
            ("api", "uv run pytest || test $? = 5"),
            ("proxy", "go test ./...")
        ]
    );
}

#[test]
fn pytest_at_the_root_leaves_out_a_nested_project() {
    let test = "def test_a(): pass";
    let found = proposed(&[
        ("uv.lock", ""),
        ("test_a.py", test),
        ("Jo's/setup.py", ""),
        ("Jo's/test_a.py", test),
    ]);
    assert_eq!(found[0].run, r"uv run pytest --ignore='Jo'\''s'");
}

#[test]
fn a_go_module_is_tested_with_the_modules_that_it_uses() {
    let found = proposed(&[
        ("go.work", ""),
        ("a/go.mod", "module x/a\nrequire (\n\tx/b v0.0.0\n)"),
        ("a/cmd/main.go", ""),
        ("b/go.mod", "module x/b\nreplace y => ../c"),
        ("b/b.go", ""),
        ("c/go.mod", "module y"),
    ]);
    assert_eq!(
        commands(&found),
        [("a", "go test ./..."), ("b", "go test ./...")]
    );
    assert_eq!(affected(&found, "c/data.txt"), ["a", "b"]);
    assert_eq!(affected(&found, "a/cmd/main.go"), ["a"]);
}

#[test]
fn dotnet_tests_its_test_projects_and_builds_what_they_do_not_reach() {
    let tests = r#"<PackageReference Include="xunit" />
        <ProjectReference Include="..\..\src\Core\Core.csproj" />"#;
    let found = proposed(&[
        ("Directory.Build.props", ""),
        ("src/Core/Core.csproj", "<Project />"),
        ("src/Tool/My Tool.csproj", "<Project />"),
        ("src/Tool/Tool.sln", ""),
        ("test/Specs/Specs.csproj", tests),
    ]);
    assert_eq!(
        commands(&found),
        [
            ("src/Tool", "dotnet build './My Tool.csproj'"),
            ("test/Specs", "dotnet test")
        ]
    );
    assert_eq!(affected(&found, "src/Core/A.cs"), ["test/Specs"]);
    assert_eq!(affected(&found, "Directory.Build.props").len(), 2);
}

#[test]
fn a_manifest_that_does_not_parse_proposes_nothing() {
    assert_eq!(
        proposed(&[("Cargo.toml", "[pack"), ("package.json", "[1")]),
        []
    );
}
