use hook_core::Globs;

use super::folder::first_name;
use super::*;

/// The tools that the proposals for a project of these files would run on `edited`.
fn tools_for(files: &[(&str, &str)], edited: &str) -> String {
    let proposals = Tree::with(files, propose);
    let running = proposals
        .iter()
        .filter(|entry| Globs::new(&entry.files).unwrap().is_match(edited));
    let names = running.map(|entry| {
        if entry.table == Table::Lint {
            "lint".into()
        } else {
            first_name(&entry.run)
        }
    });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn one_file_is_evidence_for_a_tool() {
    for (file, text, edited, expected) in [
        (".prettierrc.yaml", "", "a.ts", "prettier"),
        (
            "package.json",
            "\u{feff}{\"devDependencies\": {\"prettier\": \"3\"}}",
            "a.css",
            "prettier",
        ),
        (
            "package.json",
            r#"{"devDependencies": {"eslint-config-prettier": "9"}}"#,
            "a.ts",
            "",
        ),
        ("node_modules/x/.prettierrc", "", "node_modules/x/a.ts", ""),
        ("biome.jsonc", "{ // ours\n}", "a.ts", "biome"),
        (
            "biome.json",
            r#"{"formatter": {"enabled": false}}"#,
            "a.ts",
            "",
        ),
        ("ruff.toml", "", "a.py", "ruff lint"),
        (
            "pyproject.toml",
            "[tool.ruff.lint]\n[tool.isort]\nprofile = 'black'",
            "a.py",
            "ruff lint",
        ),
        (
            "pyproject.toml",
            "[tool.black]\n[tool.ruff]",
            "a.py",
            "black lint",
        ),
        (
            "pyproject.toml",
            "[tool.black]\n[tool.ruff.format]",
            "a.py",
            "ruff lint",
        ),
        (
            "pyproject.toml",
            "[dependency-groups]\ndev = ['Black>=24']",
            "a.py",
            "black",
        ),
        (
            "pyproject.toml",
            "[tool.poetry.group.dev.dependencies]\nblack = '*'",
            "a.py",
            "black",
        ),
        (
            "pyproject.toml",
            "[project]\nkeywords = ['black']\ndependencies = ['blackbox']",
            "a.py",
            "",
        ),
        (
            "requirements/dev.txt",
            "# ruff\r\nblack==24\r\n",
            "a.py",
            "black",
        ),
        (
            ".pre-commit-config.yaml",
            "hooks:\n  - id: ruff-format",
            "a.py",
            "ruff",
        ),
        ("core/Cargo.toml", "", "core/src/a.rs", "rustfmt"),
        (".prettierignore", "", "a.ts", "prettier"),
        (
            ".pre-commit-config.yaml",
            "- id: prettier",
            "a.ts",
            "prettier",
        ),
        (
            "setup.cfg",
            "[options.extras_require]\ndev =\n\tblack",
            "a.py",
            "black",
        ),
        ("go.mod", "", "a.go", "gofmt"),
        ("src/Api/Api.csproj", "", "src/Api/A.cs", "dotnet"),
    ] {
        assert_eq!(
            tools_for(&[(file, text)], edited),
            expected,
            "{file}: {text}"
        );
    }
}

#[test]
fn each_file_gets_the_formatter_of_its_own_package() {
    let files = [
        (".prettierrc", ""),
        ("apps/[new] web/biome.json", "{}"),
        ("apps/[new] web/legacy/.prettierrc", ""),
        ("api/ruff.toml", ""),
        ("api-v1/pyproject.toml", "[tool.black]"),
    ];
    for (edited, expected) in [
        ("apps/admin/a.ts", "prettier"),
        ("apps/[new] web/src/a.ts", "biome"),
        ("apps/[new] web/legacy/a.ts", "prettier"),
        ("api/a.py", "ruff lint"),
        ("api-v1/a.py", "black"),
        ("scripts/a.py", ""),
    ] {
        assert_eq!(tools_for(&files, edited), expected, "{edited}");
    }
}
