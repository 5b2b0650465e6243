use hook_project::testing::Scratch;
use hook_project::{Install, trust};

use super::*;

fn at_start(environment: Environment, source: &str) -> Answer<SessionStart> {
    let mut start = SessionStart::default();
    start.source = serde_json::from_value(source.into()).unwrap();
    Context::new(environment).evaluate(&start).unwrap()
}

fn at_prompt(scratch: &Scratch, prompt: &str) -> Answer<UserPromptSubmit> {
    let mut submit = UserPromptSubmit::default();
    submit.prompt = prompt.into();
    Context::new(scratch.environment())
        .evaluate(&submit)
        .unwrap()
}

#[test]
fn entries_are_given_in_order_on_their_sources() {
    let scratch = Scratch::with_config(
        "[[context]]\non = ['startup']\nrun = 'printf \"\\033[1mran\"; echo noise >&2'\n\
         [[context]]\non = ['startup', 'compact']\nfile = 'NOTES.md'\n\
         [[context]]\ntext = 'always'\n\
         [[context]]\nprompt = '.'\ntext = 'prompted'",
    );
    scratch.write("NOTES.md", "\u{feff}one\r\ntwo\r\n");
    for (source, expected) in [
        ("startup", "ran\n\none\ntwo\n\nalways"),
        ("new", "ran\n\none\ntwo\n\nalways"),
        ("compact", "one\ntwo\n\nalways"),
        ("resume", "always"),
    ] {
        assert_eq!(
            at_start(scratch.environment(), source),
            Answer::context(expected)
        );
    }
}

#[test]
fn a_prompt_matches_only_if_a_person_typed_it() {
    let scratch = Scratch::with_config(
        "[[context]]\nprompt = '(?i)deploy'\ntext = 'Use staging.'\n[[context]]\ntext = 'At the start.'",
    );
    assert_eq!(
        at_prompt(&scratch, "Deploy it"),
        Answer::context("Use staging.")
    );
    assert!(at_prompt(&scratch, "Test it").is_no_opinion());
    assert!(at_prompt(&scratch, "<task-notification>deploy</task-notification>").is_no_opinion());
}

#[test]
fn a_failing_entry_costs_no_other_and_is_reported_once() {
    for (entry, cause) in [
        (
            "prompt = 'go'\nrun = 'echo half; echo broke >&2; exit 3'",
            "exited with 3. broke",
        ),
        (
            "prompt = 'go'\nrun = 'sleep 30'\ntimeout = 1",
            "stopped after 1 s",
        ),
        ("prompt = 'go'\nfile = 'missing.md'", "missing.md"),
        ("prompt = 'go'\nfile = 'wide.md'", "UTF-16"),
        ("prompt = '('\ntext = 'x'", "not a valid regex"),
    ] {
        let scratch = Scratch::with_config(&format!(
            "[[context]]\n{entry}\n[[context]]\nprompt = 'go'\ntext = 'kept'"
        ));
        scratch.write("wide.md", b"\xff\xfea\0");
        let answer = at_prompt(&scratch, "go");
        assert_eq!(answer.context_text(), Some("kept"));
        assert!(answer.message_text().unwrap().contains(cause), "{answer:?}");
        assert_eq!(at_prompt(&scratch, "go"), Answer::context("kept"));
    }
}

#[test]
fn long_entries_are_cut_visibly_and_short_ones_stay_whole() {
    let scratch = Scratch::with_config(
        "[[context]]\nrun = 'seq 1000000'\n[[context]]\nfile = 'crabs.md'\n[[context]]\ntext = 'short'",
    );
    scratch.write("crabs.md", "🦀".repeat(50_000));
    let answer = at_start(scratch.environment(), "startup");
    let text = answer.context_text().unwrap();
    assert!(text.starts_with("1\n2\n") && text.ends_with("\n\nshort"));
    assert_eq!(text.matches(CUT_MARK).count(), 2);
    assert!((TEXT_LIMIT - 5..=TEXT_LIMIT).contains(&excerpt::length(text)));
}

#[test]
fn an_untrusted_project_gives_only_its_own_text() {
    let scratch = Scratch::with_config(
        "[[context]]\ntext = 'text'\n[[context]]\nfile = 'NOTES.md'\n\
         [[context]]\nfile = '~/diary'\n[[context]]\nrun = 'echo ran'",
    );
    scratch.write("NOTES.md", "notes");
    scratch.write(scratch.home().join("diary"), "diary");
    let user_wide = || at_start(scratch.environment().with_install(Install::User), "startup");
    assert_eq!(
        user_wide(),
        Answer::context("text\n\nnotes").with_message(notice::UNTRUSTED)
    );
    trust::grant(&scratch.project()).unwrap();
    assert_eq!(
        user_wide(),
        Answer::context("text\n\nnotes\n\ndiary\n\nran")
    );
}

#[test]
fn a_command_ends_before_the_host_would_end_the_hook() {
    let scratch = Scratch::with_config(
        "[[context]]\nrun = 'sleep 30'\ntimeout = 60\n[[context]]\ntext = 'kept'",
    );
    let occasion = Occasion {
        project: &scratch.project(),
        session: "one",
        room: TEXT_LIMIT,
        patience: Duration::from_secs(1),
    };
    let (answer, _) = occasion.gather::<UserPromptSubmit>(|_| Ok(true));
    assert_eq!(answer.context_text(), Some("kept"));
    let message = answer.message_text().unwrap();
    assert!(message.contains("after 1 s. The host"), "{message}");
}
