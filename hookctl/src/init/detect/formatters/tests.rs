use hook_core::Globs;

use super::*;
use crate::init::detect::environments::first_name;

/// The tools that the proposals for a project of these files would run on `edited`.
fn tools_for(files: &[(&str, &str)], edited: &str) -> String {
    let proposals = Detected::with(files).proposals;
    let running = proposals
        .iter()
        .filter(|entry| entry.table != Table::Check)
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
            "poetry",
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
            "repos: [{hooks: [{id: ruff-format}]}]",
            "a.py",
            "ruff",
        ),
        ("core/Cargo.toml", "", "core/src/a.rs", "rustfmt"),
        (".prettierignore", "*", "a.ts", ""),
        (".oxfmtrc.json", "{}", "a.ts", "oxfmt"),
        (
            ".pre-commit-config.yaml",
            "repos: [{hooks: [{id: prettier}]}]",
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

#[test]
fn a_formatter_keeps_to_the_files_that_the_project_gives_it() {
    let hook = |filter| format!("repos: [{{hooks: [{{id: prettier, {filter}}}]}}]");
    let script = |line| format!(r#"{{"scripts": {{"format": "{line}"}}}}"#);
    let staged = r#"{"lint-staged": {"*.+(js|ts)": "prettier --write"}}"#;
    let lefthook = "pre-commit: {jobs: [{glob: '*.css', run: 'npx prettier -w {staged_files}'}]}";
    let pre_commit = ".pre-commit-config.yaml";
    for (file, text, formatted, left_alone) in [
        (
            pre_commit,
            &*hook("types_or: [yaml, json5]"),
            "a/b.yml",
            "a.md",
        ),
        (
            pre_commit,
            &hook(r"files: '\.(ya?ml|json)$'"),
            "a/b.yaml",
            "a.md",
        ),
        (
            pre_commit,
            &hook("files: ^web/, types: [ts]"),
            "web/a/b.ts",
            "b.ts",
        ),
        (
            pre_commit,
            &hook(r"files: '^web/.*\.ts$'"),
            "web/a/b.ts",
            "web/b.md",
        ),
        (
            pre_commit,
            &hook("exclude: '(?x)^( docs/.* | NEWS.md )$'"),
            "a/NEWS.md",
            "docs/a/b.md",
        ),
        (
            "package.json",
            &script("prettier -c 'src/**/*.{js,ts}'"),
            "src/a.ts",
            "a.ts",
        ),
        (
            "package.json",
            &script("prettier -w src"),
            "src/a.md",
            "src/a.py",
        ),
        (
            "package.json",
            &script("prettier -c src || prettier $@"),
            "src/a.md",
            "a.md",
        ),
        ("package.json", staged, "src/a.ts", "a.md"),
        ("lefthook.yml", lefthook, "src/a.css", "a.md"),
    ] {
        let files = [(".prettierrc", ""), ("src/a.ts", ""), (file, text)];
        assert_eq!(tools_for(&files, formatted), "prettier", "{text}");
        assert_eq!(tools_for(&files, left_alone), "", "{text}");
    }
}

#[test]
fn a_formatter_that_the_project_does_not_run_is_left_out() {
    let only_lints = [("ruff.toml", ""), ("Makefile", "lint:\n\truff check .")];
    assert_eq!(tools_for(&only_lints, "a.py"), "lint");
    let has_style = [("ruff.toml", "[format]"), only_lints[1]];
    assert_eq!(tools_for(&has_style, "a.py"), "lint");
    for rival in [
        (
            ".config/dotnet-tools.json",
            "jetbrains.resharper.globaltools",
        ),
        ("Directory.Packages.props", "CSharpier.MsBuild"),
    ] {
        assert_eq!(tools_for(&[("A.csproj", ""), rival], "A.cs"), "");
    }
    let only_formats = [("ruff.toml", ""), ("Makefile", "format:\n\truff format")];
    assert_eq!(tools_for(&only_formats, "a.py"), "ruff");
    let changed = [
        (".prettierrc", ""),
        ("package.json", r#"{"scripts": {"fmt": "dprint fmt"}}"#),
    ];
    assert_eq!(tools_for(&changed, "a.ts"), "dprint");
    let ci = (
        ".github/workflows/ci.yml",
        "on: push\njobs: {a: {steps: [{run: make}]}}",
    );
    assert_eq!(tools_for(&[ci, (".prettierrc", "")], "a.ts"), "");
    let installed = ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#);
    assert_eq!(tools_for(&[ci, installed], "a.ts"), "");
    assert_eq!(
        tools_for(&[ci, installed, (".prettierrc", "")], "a.ts"),
        "prettier"
    );
    assert_eq!(tools_for(&[ci, ("A.csproj", "")], "A.cs"), "");
    assert_eq!(
        tools_for(&[ci, ("A.csproj", ""), (".editorconfig", "")], "A.cs"),
        "dotnet"
    );
    assert_eq!(
        tools_for(&[(".config/.oxfmtrc.json", "")], ".config/a.ts"),
        ""
    );
    let look_ahead = "repos: [{hooks: [{id: prettier, files: '^(?!docs)'}]}]";
    let found = Detected::with(&[(".pre-commit-config.yaml", look_ahead)]);
    assert_eq!(found.proposals, []);
    assert!(found.left_out[0].reason.contains("file filter"));
}

#[test]
fn a_tool_outside_the_project_s_folders_is_started_by_its_runner() {
    let package = (
        "web/package.json",
        r#"{"devDependencies": {"prettier": "3"}}"#,
    );
    let first = |files: &[(&str, &str)]| Detected::with(files).proposals.remove(0);
    let plug_and_play = first(&[package, (".yarnrc.yml", "")]);
    assert!(
        plug_and_play
            .run
            .starts_with("yarn run --binaries-only prettier ")
    );
    assert_eq!(plug_and_play.dir.as_deref(), Some("web"));
    let linked = first(&[package, (".yarnrc.yml", "nodeLinker: node-modules")]);
    assert!(linked.run.starts_with("prettier "));
    let poetry = first(&[("pyproject.toml", "[tool.black]"), ("poetry.lock", "")]);
    assert_eq!(poetry.run, "poetry run black --quiet {file}");
}

#[test]
fn a_style_that_is_set_by_flags_is_kept() {
    for (file, text, expected) in [
        (
            ".pre-commit-config.yaml",
            "repos: [{hooks: [{id: black, args: [-S, -l, '100', --diff]}]}]",
            "black --quiet -S -l 100 {file}",
        ),
        (
            ".pre-commit-config.yaml",
            "repos: [{hooks: [{id: isort, args: [--profile, black]}]}]",
            "isort --quiet --filter-files --profile black {file}",
        ),
        (
            ".gitlab-ci.yml",
            "a: {script: [dart format -l 120 .]}",
            "dart format -l 120 {file}",
        ),
        (
            "package.json",
            r#"{"scripts": {"fmt": "oxfmt --check --config='my style.json'"}}"#,
            "oxfmt --no-error-on-unmatched-pattern '--config=my style.json' {file}",
        ),
    ] {
        assert_eq!(Detected::with(&[(file, text)]).proposals[0].run, expected);
    }
}

#[test]
fn mix_formats_in_its_project_and_only_where_the_project_runs_it() {
    let project = ("server/mix.exs", "");
    assert_eq!(tools_for(&[project], "server/a.ex"), "");
    let ci = (
        ".gitlab-ci.yml",
        "a: {script: [cd server, mix format --check-formatted]}",
    );
    assert_eq!(tools_for(&[project, ci], "server/a.ex"), "mix");
    let found = Detected::with(&[project, ci]).proposals;
    assert_eq!(found[0].dir.as_deref(), Some("server"));
}

#[test]
fn rustfmt_is_the_nightly_one_where_ci_formats_with_that() {
    for (version, expected) in [
        ("nightly", "rustfmt +nightly {file}"),
        ("stable", "rustfmt {file}"),
    ] {
        let ci = format!(
            "on: push\njobs: {{a: {{steps: [{{uses: a/rust-toolchain@{version}}}, {{run: cargo fmt}}]}}}}"
        );
        let found = Detected::with(&[("Cargo.toml", ""), (".github/workflows/ci.yml", &ci)]);
        assert_eq!(found.proposals[0].run, expected);
    }
}

#[test]
fn rustfmt_s_settings_choose_the_nightly_one_unless_the_project_runs_the_stable() {
    for (settings, makefile, expected) in [
        ("wrap_comments = true", "", "rustfmt +nightly {file}"),
        (
            "wrap_comments = true",
            "fmt:\n\tcargo fmt",
            "rustfmt {file}",
        ),
        ("max_width = 80", "", "rustfmt {file}"),
    ] {
        let files = [
            ("Cargo.toml", ""),
            ("rustfmt.toml", settings),
            ("Makefile", makefile),
        ];
        assert_eq!(Detected::with(&files).proposals[0].run, expected);
    }
}
