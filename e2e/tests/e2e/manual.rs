//! The manual's examples, held against the programs and the loader.

use std::fs;
use std::path::{Path, PathBuf};

use e2e::Sandbox;
use hook_core::event::PreToolUse;
use hook_core::testing::Sample;
use hook_project::config::{Config, Scope};

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn faults(text: &str) -> String {
    let faults = Config::parse(Scope::Project, "hooks.toml", text).validate();
    faults.iter().map(|fault| format!("{fault}\n")).collect()
}

#[test]
fn the_readme_shows_a_real_denial() {
    let readme = fs::read_to_string(workspace().join("README.md")).unwrap();
    let between = |start, end| {
        readme
            .split_once(start)
            .unwrap()
            .1
            .split_once(end)
            .unwrap()
            .0
    };
    let sandbox = Sandbox::new();
    sandbox.write("src/main.rs", "");
    Sample::<PreToolUse>::bash(between("when the agent runs `", "`"))
        .in_dir(sandbox.project())
        .run_command(&mut sandbox.hook("hook-pretooluse"))
        .assert_denied(between("```text\n", "\n```"));
}

/// Blocks that start as a Cargo manifest does are not `hooks.toml`.
#[test]
fn every_toml_example_loads() {
    let docs = fs::read_dir(workspace().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([workspace().join("README.md")])
        .filter(|page| page.is_file() && page.extension() == Some("md".as_ref()));
    let mut loaded = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        for rest in text.split("```toml\n").skip(1) {
            let (block, _) = rest.split_once("```").expect("the block's end");
            if !["[dependencies]", "[package]", "[workspace]"]
                .iter()
                .any(|table| block.contains(table))
            {
                assert_eq!(faults(block), "", "in {}:\n{block}", page.display());
                loaded += 1;
            }
        }
    }
    assert!(loaded > 0, "no example was found");
}
