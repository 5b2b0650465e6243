//! Building on the crates: from packages, from git, from a checkout and from copied sources.

use std::fs;
use std::sync::Mutex;

use e2e::{Output, Sandbox, bash, tool};
use hook_project::installs::PROGRAMS;
use serde_json::{Value, json};

use crate::cargo::{self, workspace};

const LIBRARIES: [&str; 5] = [
    "hook-core",
    "hook-shell",
    "hook-project",
    "hook-guard",
    "hook-policies",
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Writes the crate beside the project, and registers it in the way that `hookctl new` says.
fn new_gate(sandbox: &Sandbox, name: &str, source: &[&str]) -> String {
    let dir = format!("../{name}");
    let report: Value = sandbox
        .hookctl(&[&["new", &dir, "--json"], source].concat())
        .assert_success()
        .json();
    sandbox.settings(&report["settings"]);
    dir
}

fn install(sandbox: &Sandbox, dir: &str) {
    cargo::run(sandbox, dir, &["install", "--debug", "--path", "."]);
}

fn assert_both_policies_hold(sandbox: &Sandbox) {
    sandbox.assert_guarded(&[]);
    let write = |name| {
        tool(
            "Write",
            json!({"file_path": sandbox.path(name), "content": "x"}),
        )
    };
    let run = sandbox
        .claude("go")
        .replies([write("a.gen.ts"), write("a.ts")])
        .run();
    assert!(run.saw("This file is generated"), "{run}");
    assert!(
        !sandbox.exists("a.gen.ts") && sandbox.exists("a.ts"),
        "{run}"
    );
}

#[test]
fn a_new_crate_passes_its_tests_as_it_is_written() {
    let sandbox = Sandbox::with_nothing_installed();
    let dir = new_gate(&sandbox, "plain-gate", &[]);
    let tests = cargo::run(&sandbox, &dir, &["test"]);
    assert!(tests.says("2 passed") && !tests.says("warning"), "{tests}");
    cargo::run(&sandbox, &dir, &["fmt", "--check"]);
}

#[test]
fn a_gate_and_the_programs_install_from_a_git_url() {
    let sandbox = Sandbox::with_nothing_installed();
    let repository = cargo::copy_sources(&sandbox, &["."], "repository");
    let repository = repository.to_str().unwrap();
    for args in [
        &["init", "-q"][..],
        &["add", "-A"],
        &["commit", "-qm", "Sources"],
    ] {
        sandbox.git(&[&["-C", repository], args].concat());
    }
    let url = format!("file://{repository}");

    install(&sandbox, &new_gate(&sandbox, "git-gate", &["--git", &url]));
    assert_both_policies_hold(&sandbox);

    // The command as the manual has it, in a debug build.
    let manual = fs::read_to_string(workspace().join("docs/guides/installing.md")).unwrap();
    let line = manual
        .lines()
        .find(|line| line.starts_with("cargo install --locked --git URL"));
    let line = line
        .expect("the command in the manual")
        .replace("URL", &url)
        + " --debug";
    cargo::run(&sandbox, ".", &line.split(' ').skip(1).collect::<Vec<_>>());
    sandbox.settings(&json!({}));
    Output::of(sandbox.command("hookctl").arg("init"), "").assert_success();
    sandbox.assert_guarded(&[]);
}

/// Packs these crates and unpacks them beside the project. Returns the `[patch]` table that has
/// Cargo take them in place of the registry's.
fn unpack_packages(sandbox: &Sandbox, names: &[&str]) -> String {
    // The tests share one target folder, and each would write the same files in it.
    static PACKING: Mutex<()> = Mutex::new(());
    let _packing = PACKING.lock();
    let mut package = vec!["package", "--locked", "--allow-dirty", "--no-verify"];
    package.extend(names.iter().flat_map(|name| ["--package", name]));
    cargo::run(sandbox, workspace(), &package);
    let mut patch = "[patch.crates-io]\n".to_owned();
    for name in names {
        let folder = sandbox.root().join(format!("{name}-{VERSION}"));
        let file = cargo::target().join(format!("package/{name}-{VERSION}.crate"));
        let mut tar = sandbox.command("tar");
        Output::of(tar.arg("-xmzf").arg(file).args(["-C", ".."]), "").assert_success();
        assert!(
            sandbox
                .read(folder.join("LICENSE-MIT"))
                .contains("Permission")
        );
        patch += &format!("{name} = {{ path = '{}' }}\n", folder.display());
    }
    patch
}

#[test]
fn the_programs_install_from_their_packages() {
    let sandbox = Sandbox::with_nothing_installed();
    let programs = [&PROGRAMS[..], &["hookctl"]].concat();
    let patch = unpack_packages(&sandbox, &[&LIBRARIES[..], &programs].concat());
    let config = sandbox.write("../patch.toml", patch);
    for name in programs {
        let install = [
            "install",
            "--debug",
            "--path",
            ".",
            "--config",
            config.to_str().unwrap(),
        ];
        cargo::run(&sandbox, format!("../{name}-{VERSION}"), &install);
    }
    Output::of(sandbox.command("hookctl").arg("init"), "").assert_success();
    sandbox.assert_guarded(&[]);
}

#[test]
fn the_packaged_crates_give_a_gate_with_all_of_their_promises() {
    let sandbox = Sandbox::with_nothing_installed();
    let patch = unpack_packages(&sandbox, &LIBRARIES);
    let manifest = format!(
        "[package]\nname = 'packaged-gate'\nedition = '2024'\n[dependencies]\nhook-core = '{VERSION}'\nhook-policies = '{VERSION}'\n{patch}"
    );
    let dir = new_gate(&sandbox, "packaged-gate", &[]);
    sandbox.write(format!("{dir}/Cargo.toml"), &manifest);
    install(&sandbox, &dir);
    assert_both_policies_hold(&sandbox);

    wrong_answers_do_not_compile(&sandbox, &dir);
    a_panic_that_aborts_still_denies(&sandbox, &dir);
}

fn wrong_answers_do_not_compile(sandbox: &Sandbox, dir: &str) {
    for (answer, message) in [
        (
            "<PreCompact>::context(\"a\")",
            "the host ignores context from `PreCompact`",
        ),
        ("<Stop>::deny(\"a\")", "the host ignores a deny from `Stop`"),
        (
            "<SessionStart>::block(\"a\")",
            "the host ignores a block from `SessionStart`",
        ),
        ("<PreToolUse>::deny()", "/* reason */"),
    ] {
        let main = format!(
            "use hook_core::{{Answer, event::*}}; fn main() {{ let _ = Answer::{answer}; }}"
        );
        sandbox.write(format!("{dir}/src/main.rs"), main);
        let build = cargo::finish(&mut cargo::command(sandbox, dir, &["build"]));
        let errors = build.stderr.replace("hook_core::event::", "");
        assert!(build.code != 0 && errors.contains(message), "{build}");
    }
}

fn a_panic_that_aborts_still_denies(sandbox: &Sandbox, dir: &str) {
    let manifest = sandbox.read(format!("{dir}/Cargo.toml"));
    let manifest = manifest.replace(&format!("hook-policies = '{VERSION}'\n"), "");
    sandbox.write(
        format!("{dir}/Cargo.toml"),
        manifest + "[profile.dev]\npanic = 'abort'\n",
    );
    sandbox.write(
        format!("{dir}/src/main.rs"),
        r#"use hook_core::{Hook, Permission, event::PreToolUse};
        const _: () = assert!(cfg!(panic = "abort"));
        fn main() -> std::process::ExitCode {
            Hook::new().with(|_: &PreToolUse| -> Permission { panic!("a slipped policy") }).run()
        }"#,
    );
    install(sandbox, dir);
    // Without `onFailure`, so that only the gate's own answer can stop the call.
    sandbox.settings(&json!({}));
    sandbox.register("PreToolUse", "", e2e::exec("packaged-gate"));
    let run = sandbox.claude("go").replies([bash("touch slipped")]).run();
    assert!(
        run.saw("a slipped policy") && !sandbox.exists("slipped"),
        "{run}"
    );
}

#[test]
fn the_sources_build_inside_another_workspace() {
    let sandbox = Sandbox::with_nothing_installed();
    cargo::copy_sources(&sandbox, &["hook*"], "theirs/third-party");
    sandbox.write(
        "../theirs/Cargo.toml",
        "[workspace]\nresolver = '2'\nmembers = ['third-party/*']\n",
    );
    cargo::run(&sandbox, "../theirs", &["build", "--workspace"]);
}
