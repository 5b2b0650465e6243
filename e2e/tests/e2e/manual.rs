//! The manual's examples, held against the programs and the loader.

use std::fs;
use std::path::{Path, PathBuf};

use e2e::{Output, Sandbox, bash};
use hook_core::event::PreToolUse;
use hook_core::testing::Sample;
use hook_project::config::{Config, Scope};

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The Markdown files at the top of the workspace and under `docs/`.
fn pages() -> Vec<PathBuf> {
    let dirs = [".", "docs/guides", "docs/reference", "docs/internals"];
    let entries = dirs
        .iter()
        .flat_map(|dir| fs::read_dir(workspace().join(dir)).unwrap());
    let files = entries.map(|entry| entry.unwrap().path());
    files
        .filter(|file| file.extension() == Some("md".as_ref()))
        .collect()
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
    let mut loaded = 0;
    for page in pages() {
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

#[test]
fn every_link_leads_somewhere() {
    let anchor_of = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        let kept = title
            .chars()
            .filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().replace(' ', "-")
    };
    let mut dead = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let there = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = there.lines().filter(|line| line.starts_with('#'));
            if !target.exists()
                || !(anchor.is_empty() || headings.any(|it| anchor_of(it) == anchor))
            {
                dead.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(dead, [""; 0]);
}

/// Each `sh` block is run, each quoted prompt is carried out in the real host, and each `text` block
/// must be part of what the latest of those showed.
#[test]
fn getting_started_goes_as_it_says() {
    let page = fs::read_to_string(workspace().join("docs/guides/getting-started.md")).unwrap();
    let sandbox = Sandbox::without_git("shop");
    fs::remove_dir(sandbox.project()).unwrap();
    let without_undo_id = |text: &str| {
        let parts = text
            .split("undo ")
            .map(|part| part.trim_start_matches(char::is_numeric));
        parts.collect::<Vec<_>>().join("undo ")
    };
    let (mut shown, mut run, mut compared) = (String::new(), None::<e2e::Run>, 0);
    for part in page.split("```") {
        if let Some(script) = part.strip_prefix("sh\n") {
            let mut sh = sandbox.command("sh");
            if !sandbox.project().exists() {
                sh.current_dir(sandbox.root());
            }
            // `explain` may exit with a verdict, so only the output counts.
            let output = Output::of(sh.args(["-c", script]), "");
            assert_eq!(output.stderr, "", "{script}");
            (shown, run) = (output.stdout, None);
        } else if let Some(expected) = part.strip_prefix("text\n") {
            match &run {
                Some(run) => assert!(
                    expected.lines().all(|line| run.saw(line)),
                    "{expected}{run}"
                ),
                None => assert!(
                    without_undo_id(&shown).contains(&without_undo_id(expected)),
                    "{expected}\n{shown}"
                ),
            }
            compared += 1;
        } else if let Some((_, prompt)) = part.split_once("\n> Run `") {
            let command = prompt.split('`').next().unwrap();
            run = Some(sandbox.claude("go").replies([bash(command)]).run());
        }
    }
    assert_eq!(compared, page.matches("```text").count());
}
