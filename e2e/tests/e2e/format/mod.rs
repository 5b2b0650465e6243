//! `[[format]]` and `[[lint]]` with the real formatters.

mod runners;
mod shell;

use std::path::Path;

use e2e::{Output, Sandbox, exec, formatters, tool};
use serde_json::json;

const AWKWARD_NAMES: [&str; 6] = [
    "$(touch x)",
    "it's; x",
    "-n",
    "größe ü",
    "a b",
    "(shop)/[id]",
];

fn project(table: &str, files: &str, run: &str) -> Sandbox {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.hooks_toml(&format!("[[{table}]]\nfiles = [{files:?}]\nrun = {run:?}"));
    sandbox
}

fn link(sandbox: &Sandbox, path: &str, program: &Path) {
    sandbox.script(path, &format!("exec '{}' \"$@\"", program.display()));
}

/// Writes a file and fires the hook as the host would after a `Write`.
fn write(sandbox: &Sandbox, path: &str, content: &str) -> Output {
    let input = json!({"file_path": sandbox.write(path, content), "content": content});
    let payload =
        json!({"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": input});
    sandbox.fire("hook-posttooluse", &payload)
}

#[track_caller]
fn assert_becomes(sandbox: &Sandbox, path: &str, draft: &str, expected: &str) {
    let output = write(sandbox, path, draft);
    assert_eq!((output.code, &*output.stdout), (0, ""), "{path}: {output}");
    assert_eq!(sandbox.read(path), expected, "{path}");
}

#[track_caller]
fn assert_rejected(sandbox: &Sandbox, path: &str, draft: &str, error: &str) {
    let output = write(sandbox, path, draft);
    assert!(output.says("rejected") && output.says(error), "{output}");
    assert_eq!(sandbox.read(path), draft);
}

#[test]
fn prettier_gets_each_name_as_one_argument() {
    let lines = [
        "prettier --write {file}",
        "prettier --write \"{file}\"",
        "prettier --write '{file}'",
    ];
    for (name, run) in AWKWARD_NAMES.iter().zip(lines.iter().cycle()) {
        let sandbox = project("format", "*.ts", run);
        link(
            &sandbox,
            "node_modules/.bin/prettier",
            &formatters::prettier(),
        );
        assert_becomes(&sandbox, &format!("{name}.ts"), "let a=1", "let a = 1;\n");
        assert!(!sandbox.exists("x"));
    }
}

#[test]
fn prettier_is_the_packages_own_with_the_nearest_config_and_ignore_file() {
    let sandbox = project("format", "*.ts", "prettier --write {file}");
    sandbox.stand_in("prettier", "echo the global copy ran; exit 1");
    for package in ["web", "admin"] {
        link(
            &sandbox,
            &format!("{package}/node_modules/.bin/prettier"),
            &formatters::prettier(),
        );
    }
    sandbox.write(".prettierrc", "{}");
    sandbox.write(".prettierignore", "/admin/vendor");
    sandbox.write("web/.prettierrc", r#"{"semi": false}"#);
    sandbox.write("web/.prettierignore", "/generated");

    assert_becomes(&sandbox, "web/src/a.ts", "let a=1", "let a = 1\n");
    assert_becomes(&sandbox, "web/generated/a.ts", "let a=1", "let a=1");
    assert_becomes(&sandbox, "admin/a.ts", "let a=1", "let a = 1;\n");
    assert_becomes(&sandbox, "admin/vendor/a.ts", "let a=1", "let a=1");
    assert_rejected(&sandbox, "web/src/b.ts", "let  = {", "SyntaxError");
}

#[test]
fn npx_does_not_download_a_formatter() {
    let sandbox = project("format", "*.ts", "npx prettier --write {file}");
    sandbox.stand_in("npx", "test \"$npm_config_yes\" = false && echo 'npm error npx canceled due to missing packages' >&2 && exit 1");
    let answer = write(&sandbox, "a.ts", "let a=1").json();
    assert!(
        answer["systemMessage"]
            .as_str()
            .unwrap()
            .contains("did not start"),
        "{answer}"
    );
}

#[test]
fn biome_runs_with_its_packages_config() {
    let sandbox = project(
        "format",
        "*.ts",
        "biome format --write --no-errors-on-unmatched {file}",
    );
    link(
        &sandbox,
        "web/node_modules/.bin/biome",
        &formatters::biome(),
    );
    let config = json!({"files": {"includes": ["**", "!generated"]}, "javascript": {"formatter": {"quoteStyle": "single"}}});
    sandbox.write("web/biome.json", config.to_string());

    assert_becomes(
        &sandbox,
        "web/(shop)/[id].ts",
        "let a=\"b\"",
        "let a = 'b';\n",
    );
    assert_becomes(&sandbox, "web/generated/a.ts", "let a=1", "let a=1");
    assert_rejected(&sandbox, "web/b.ts", "let  = {", "parse");
}

#[test]
fn ruff_formats_with_the_nearest_config_and_leaves_nothing_behind() {
    let sandbox = project("format", "*.py", "ruff format --force-exclude {file}");
    link(&sandbox, "api/.venv/bin/ruff", &formatters::ruff());
    sandbox.write(
        "api/ruff.toml",
        "exclude = ['generated']\nformat.quote-style = 'single'",
    );

    for name in AWKWARD_NAMES {
        assert_becomes(
            &sandbox,
            &format!("api/{name}.py"),
            "import os\na=\"b\"",
            "import os\n\na = 'b'\n",
        );
    }
    assert_becomes(&sandbox, "api/generated/a.py", "a=1", "a=1");
    assert_rejected(&sandbox, "api/b.py", "def  (", "b.py:1");
    assert!(!sandbox.exists(".ruff_cache") && !sandbox.exists("api/.ruff_cache"));
}

#[test]
fn ruff_reports_an_unused_import_and_does_not_delete_it() {
    for run in [
        "ruff check {file}",
        "ruff check --no-fix {file}",
        "env ruff check -- {file}",
    ] {
        for setting in ["fix = true", "fix-only = true"] {
            let sandbox = project("lint", "*.py", run);
            link(&sandbox, ".venv/bin/ruff", &formatters::ruff());
            sandbox.write("ruff.toml", setting);
            let output = write(&sandbox, "a.py", "import os\n");
            assert!(output.says("F401"), "{run}, {setting}: {output}");
            assert_eq!(sandbox.read("a.py"), "import os\n");
        }
    }
}

#[test]
fn black_honours_its_exclusions() {
    let sandbox = project("format", "*.py", "black --quiet {file}");
    let library = formatters::black_library();
    sandbox.script(
        ".venv/bin/black",
        &format!(
            "PYTHONPATH='{}' exec python3 -m black \"$@\"",
            library.display()
        ),
    );
    sandbox.write(
        "api/pyproject.toml",
        "[tool.black]\nexclude = '/old/'\nextend-exclude = '''\n^/generated/ # by protoc\n'''",
    );

    assert_becomes(&sandbox, "api/a.py", "a=1", "a = 1\n");
    assert_becomes(&sandbox, "api/generated/a.py", "a=1", "a=1");
    assert_becomes(&sandbox, "api/old/a.py", "a=1", "a=1");
    assert_rejected(&sandbox, "api/b.py", "def  (", "b.py");
}

#[test]
fn rustfmt_gets_the_edition_and_leaves_child_modules_alone() {
    let sandbox = project("format", "*.rs", "rustfmt {file}");
    sandbox.write("Cargo.toml", "[workspace.package]\nedition = '2021'");
    sandbox.write("new/Cargo.toml", "[package]\nedition.workspace = true");
    sandbox.write("new/rustfmt.toml", "tab_spaces = 2");
    sandbox.write("new/src/child.rs", "fn  untouched( ){}");
    sandbox.write("old/Cargo.toml", "[package]\nname = 'old'");

    assert_becomes(
        &sandbox,
        "new/src/lib.rs",
        "mod child;mod not_yet;async fn f(){g();}",
        "mod child;\nmod not_yet;\nasync fn f() {\n  g();\n}\n",
    );
    assert_eq!(sandbox.read("new/src/child.rs"), "fn  untouched( ){}");
    assert_becomes(
        &sandbox,
        "old/src/-n.rs",
        "fn  async(){}",
        "fn async() {}\n",
    );
    assert_becomes(
        &sandbox,
        "old/src/skip.rs",
        "#![rustfmt::skip]\nfn  f(){}\n",
        "#![rustfmt::skip]\nfn  f(){}\n",
    );
    assert_rejected(&sandbox, "new/src/b.rs", "fn  f( {", "b.rs:1");
}

#[test]
fn gofmt_formats_the_one_file() {
    let sandbox = project("format", "*.go", "gofmt -w {file}");
    link(&sandbox, "../bin/gofmt", &formatters::gofmt());
    sandbox.write("other.go", "package  a");

    for name in AWKWARD_NAMES {
        assert_becomes(
            &sandbox,
            &format!("{name}.go"),
            "package  a\nimport \"os\"",
            "package a\n\nimport \"os\"\n",
        );
    }
    assert_eq!(sandbox.read("other.go"), "package  a");
    assert_rejected(&sandbox, "b.go", "package  a\nfunc (", "b.go:2");
}

#[test]
fn init_sets_up_each_package_of_a_monorepo() {
    let sandbox = Sandbox::named("Jo's project");
    sandbox.write(".gitignore", "node_modules\n.venv\n");
    sandbox.write(
        "web/package.json",
        r#"{"devDependencies": {"prettier": "3"}}"#,
    );
    sandbox.write("admin/biome.json", "{}");
    sandbox.write("api/pyproject.toml", "[tool.ruff]");
    sandbox.write(
        "core/Cargo.toml",
        "[package]\nname = 'core'\nedition = '2021'",
    );
    sandbox.write("proxy/go.mod", "module proxy");
    link(
        &sandbox,
        "web/node_modules/.bin/prettier",
        &formatters::prettier(),
    );
    link(
        &sandbox,
        "admin/node_modules/.bin/biome",
        &formatters::biome(),
    );
    link(&sandbox, "api/.venv/bin/ruff", &formatters::ruff());
    link(&sandbox, "../bin/gofmt", &formatters::gofmt());
    sandbox.hookctl(&["init"]).assert_success();

    for (path, draft, expected) in [
        ("web/src/a.ts", "if(a){b()}", "if (a) {\n  b();\n}\n"),
        ("web/src/no-plugin.svelte", "<p  />", "<p  />"),
        ("admin/a.ts", "if(a){b()}", "if (a) {\n\tb();\n}\n"),
        ("api/a.py", "a=1", "a = 1\n"),
        ("core/src/lib.rs", "async  fn f(){}", "async fn f() {}\n"),
        ("proxy/a.go", "package  a", "package a\n"),
        ("scripts/a.ts", "let a=1", "let a=1"),
    ] {
        assert_becomes(&sandbox, path, draft, expected);
    }
}

#[test]
fn in_the_host_edits_are_formatted_and_faults_reach_the_right_reader() {
    let sandbox = Sandbox::named("Jo's project");
    link(&sandbox, ".venv/bin/ruff", &formatters::ruff());
    sandbox.hooks_toml(
        "[[format]]\nfiles = ['*.py', '*.ipynb']\nrun = 'ruff format {file}'\n\
         [[lint]]\nfiles = ['*.py']\nrun = 'ruff check {file}'\n\
         [[format]]\nfiles = ['*.txt']\nrun = 'no-such-formatter {file}'",
    );
    sandbox.register("PostToolUse", "", exec("hook-posttooluse"));
    let cell = json!({"cell_type": "code", "id": "c", "metadata": {}, "source": [], "outputs": [], "execution_count": null});
    let notebook = json!({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5});
    let notebook = sandbox.write("n.ipynb", notebook.to_string());
    let write = |name, content| {
        tool(
            "Write",
            json!({"file_path": sandbox.path(name), "content": content}),
        )
    };
    let edit = json!({"file_path": sandbox.path("a b.py"), "old_string": "a = 1", "new_string": "a=undefined"});

    let run = sandbox
        .claude("go")
        .replies([
            write("a b.py", "a=1"),
            tool("Edit", edit),
            write("broken.py", "def  ("),
            tool("Read", json!({"file_path": notebook})),
            tool(
                "NotebookEdit",
                json!({"notebook_path": notebook, "cell_id": "c", "new_source": "b=2"}),
            ),
            write("1.txt", "one"),
            write("2.txt", "two"),
        ])
        .run();

    assert_eq!(sandbox.read("a b.py"), "a = undefined\n", "{run}");
    assert_eq!(sandbox.read("broken.py"), "def  (");
    assert!(sandbox.read("n.ipynb").contains("b = 2"), "{run}");
    assert!(run.saw("F821") && run.saw("rejected broken.py"), "{run}");
    let reports = run
        .system_messages()
        .into_iter()
        .filter(|text| text.contains("did not start"));
    assert_eq!(reports.count(), 1, "{run}");
    assert!(!run.saw("no-such-formatter"), "{run}");
}

#[test]
fn a_formatter_does_not_outlive_a_hook_that_the_host_gives_up_on() {
    let sandbox = project("format", "*", "sleep 2; touch survived");
    let mut handler = exec("hook-posttooluse");
    handler["timeout"] = 1.into();
    sandbox.register("PostToolUse", "Write", handler);
    let write = tool(
        "Write",
        json!({"file_path": sandbox.path("a"), "content": "a"}),
    );
    let run = sandbox
        .claude("go")
        .replies([write, e2e::bash("sleep 2")])
        .run();
    assert!(sandbox.exists("a") && !sandbox.exists("survived"), "{run}");
}
