//! Every entry of `docs/guides/cookbook.md`, run by the real programs.

use e2e::Sandbox;

const PAGE: &str = include_str!("../../../docs/guides/cookbook.md");

fn with_cookbook() -> Sandbox {
    let blocks = PAGE.split("```toml\n").skip(1);
    let entries: String = blocks
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect();
    let sandbox = Sandbox::new();
    sandbox.hooks_toml(&entries);
    sandbox
}

#[test]
fn every_rule_stops_one_example_and_passes_another() {
    let results = with_cookbook()
        .hookctl(&["test", "--json"])
        .assert_success()
        .json();
    let rules = results["rules"].as_array().unwrap();
    assert_eq!(rules.len(), PAGE.matches("[[rule]]\n").count());
    for rule in rules {
        let examples = rule["examples"].as_array().unwrap();
        for must_match in [true, false] {
            assert!(
                examples.iter().any(|it| it["must_match"] == must_match),
                "{rule}"
            );
        }
    }
}

/// An example takes the branch and the commits as met, so these two need a repository.
#[test]
fn the_rules_about_git_go_by_the_repository() {
    let sandbox = with_cookbook();
    sandbox.write("migrations/001.sql", "old");
    sandbox.commit();
    sandbox.write("migrations/002.sql", "new");
    let rule =
        |call| sandbox.hookctl(&["explain", "--json", call]).json()["findings"][0]["rule"].clone();
    assert_eq!(rule("git commit -m Fix"), "no-commit-on-main");
    assert_eq!(rule("Write: migrations/001.sql"), "append-only");
    assert!(rule("Edit: migrations/002.sql").is_null());
    sandbox.git(&["switch", "-c", "agent/fix"]);
    assert!(rule("git commit -m Fix && git push").is_null());
}

#[test]
fn a_source_change_needs_a_changeset() {
    let sandbox = with_cookbook();
    sandbox.write(".changeset/earlier.md", "An earlier change.");
    sandbox.commit();
    sandbox.write("packages/api/src/index.ts", "export {};\n");
    let red = sandbox.hookctl(&["check"]);
    assert!(red.code != 0 && red.says("Add a changeset"), "{red}");
    sandbox.write(".changeset/index.md", "Add an index.");
    sandbox.hookctl(&["check"]).assert_success();
    sandbox.commit();
    sandbox
        .hookctl(&["check", "--since", "HEAD~1"])
        .assert_success();
}
