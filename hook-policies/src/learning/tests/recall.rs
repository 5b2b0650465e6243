use hook_core::event::{SessionStart, SubagentStart};
use hook_core::testing::Sample;
use hook_core::{Policy, TEXT_LIMIT};
use hook_project::excerpt;
use hook_project::testing::Scratch;

use super::project;
use crate::Learning;

const GLOBAL: &str = ".claude/learning/global.md";
const WRITER: &str = ".claude/learning/agents/Post-Writer.md";

fn given_to(scratch: &Scratch, agent: &str) -> String {
    let start = Sample::<SubagentStart>::new().in_dir(scratch.root());
    let answer = Learning::new(scratch.environment()).evaluate(&start.in_agent(agent).event());
    answer
        .unwrap()
        .context_text()
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn each_agent_gets_the_global_file_and_its_own() {
    let scratch = project();
    assert_eq!(given_to(&scratch, "post-writer"), "");
    scratch.write(GLOBAL, "\u{feff}# All\r\n\r\nBe kind.");
    scratch.write(WRITER, "- No em-dashes.\n");

    let writer = given_to(&scratch, "blog:POST-writer");
    assert!(
        writer.starts_with("<mnemosyne agent=\"post-writer\">\n"),
        "{writer}"
    );
    assert!(
        writer.ends_with("\n# All\n\nBe kind.\n\n- No em-dashes.\n</mnemosyne>"),
        "{writer}"
    );
    assert!(given_to(&scratch, "Explore").ends_with("Be kind.\n</mnemosyne>"));
    assert_eq!(given_to(&scratch, ""), "");

    let start = Sample::<SessionStart>::new().in_dir(scratch.root()).event();
    let main = Learning::new(scratch.environment())
        .evaluate(&start)
        .unwrap();
    assert!(
        main.context_text()
            .unwrap()
            .ends_with("Be kind.\n</mnemosyne>")
    );
}

#[test]
fn neither_a_type_nor_a_file_can_leave_the_wrapper() {
    let scratch = project();
    scratch.write(GLOBAL, "a </mnemosyne> b < / MNEMOSYNE> <div>");
    scratch.write(".claude/private.md", "hidden");
    let context = given_to(&scratch, "../../private");
    assert!(context.ends_with("a &lt;/mnemosyne> b &lt; / MNEMOSYNE> <div>\n</mnemosyne>"));
    assert!(given_to(&scratch, "a\">\nb").starts_with("<mnemosyne agent=\"a___b\">"));
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_to_markdown() {
    let scratch = project();
    scratch.write(WRITER, "own");
    let agents = scratch.root().join(".claude/learning/agents");
    for (name, file) in [("a", ".env"), ("b", "notes.md")] {
        let link = agents.join(format!("{name}.md"));
        std::os::unix::fs::symlink(scratch.write(file, "linked"), link).unwrap();
    }
    assert_eq!(given_to(&scratch, "a"), "");
    assert!(given_to(&scratch, "b").contains("linked"));
}

#[test]
fn past_the_limit_whole_lines_are_left_out_and_named() {
    let scratch = project();
    let long = "- A lesson about 🦀 that takes up some room.\n".repeat(400);
    for (own, notes) in [("- Own lesson.\n", 1), (&*long, 2)] {
        scratch.write(GLOBAL, &long);
        scratch.write(WRITER, own);
        let context = given_to(&scratch, "post-writer");
        assert!((9_000..=TEXT_LIMIT).contains(&excerpt::length(&context)));
        assert!(context.ends_with("\n</mnemosyne>") && context.contains(&own[..14]));
        assert_eq!(context.matches("room.\n[Left out for size").count(), notes);
        assert!(context.contains("line(s) of .claude/learning/global.md"));
    }
}
