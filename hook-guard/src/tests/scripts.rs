//! What a team's rules and the public `Call` see of a script.

use hook_core::Tool;
use hook_project::testing::Scratch;
use serde_json::json;

use crate::Inspection;

const RULE: &str =
    "[[rule]]\nid = 'no-push'\ncommand = 'git push'\ndecision = 'deny'\nreason = 'No.'";

#[test]
fn only_a_script_that_is_not_committed_is_seen_by_rules_and_policies() {
    let scratch = Scratch::with_config(RULE);
    let script = "echo a > out.txt\ngit push\n";
    scratch.write("old.sh", script);
    scratch.commit();
    scratch.write("new.sh", script);

    for (command, is_seen) in [("sh old.sh", false), ("sh new.sh", true)] {
        let (project, input) = (scratch.project(), json!({ "command": command }));
        let tool = Tool::new("Bash", &input);
        let inspection = Inspection::new(&project, tool, None);
        let call = inspection.call();
        assert_eq!(
            call.commands("git push").count(),
            usize::from(is_seen),
            "{command}"
        );
        assert_eq!(
            call.changes().any(|file| file.ends_with("out.txt")),
            is_seen,
            "{command}"
        );

        let findings = super::judge(&project, tool, None).findings;
        let told: Vec<_> = findings.iter().map(ToString::to_string).collect();
        let expected = ["[no-push] `git push`: It comes from new.sh:2. No."];
        assert_eq!(told, expected[..usize::from(is_seen)], "{command}");
    }
}

#[test]
fn an_alias_and_a_one_liner_are_on_the_branch_that_the_line_switched_to() {
    let scratch = Scratch::with_config(&format!("{RULE}\nwhen = {{ branch = ['main'] }}"));
    scratch.commit();
    scratch.git(&["config", "alias.p", "push"]);
    for push in ["git p", "python3 -c 'os.system(\"git push\")'"] {
        for (start, is_stopped) in [("", true), ("git switch -c topic && ", false)] {
            let input = json!({ "command": format!("{start}{push}") });
            let judgement = super::judge(&scratch.project(), Tool::new("Bash", &input), None);
            assert_eq!(judgement.verdict().is_some(), is_stopped, "{input}");
        }
    }
}
