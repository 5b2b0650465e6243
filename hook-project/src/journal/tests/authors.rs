use super::*;

/// On `main`, beside a branch `other` that has changed `a` and added `c`.
fn with_branch() -> Session {
    let session = Session::with(&["a", "b"]);
    session.gits("switch -c other");
    for name in ["a", "c"] {
        session.write(name, "other\n");
    }
    session.commit();
    session.gits("switch main");
    session.mark(Moment::SessionStart);
    session.mark(Moment::Prompt);
    session
}

#[test]
fn what_git_puts_there_is_gits_even_inside_a_script() {
    for command in [
        "switch other",
        "merge other",
        "merge --no-ff --no-commit other",
        "cherry-pick other",
    ] {
        let session = with_branch();
        let changes = session.run(|| (session.gits(command), session.write("b", "mine")));
        let expected = ["a Edited by Git", "b Edited by Agent", "c Created by Git"];
        assert_eq!(changes, expected, "{command}");
        assert_eq!(session.net(Span::Turn), ["b: b > mine"], "{command}");
    }
}

#[test]
fn an_edit_after_a_switch_starts_from_gits_version_and_may_be_committed() {
    let session = with_branch();
    let (_, changes) = session.call(&anything(GitUse::AmongOthers), || {
        session.gits("switch other");
        session.write("a", "mine");
        session.commit();
    });
    assert_eq!(
        with_content(&changes[..2]),
        ["a: a > other", "a: other > mine"]
    );
    assert!(changes[1].author == Author::Agent && changes[1].is_committed);
    assert_eq!(session.net(Span::Turn), ["a: other > mine"]);
}

#[test]
fn a_stash_and_its_pop_are_gits_and_keep_the_agents_change() {
    let session = with_branch();
    session.edit("a", "mine");
    session.edit("new", "mine too");
    assert_eq!(
        session.run(|| session.gits("stash -u")),
        ["a Edited by Git", "new Deleted by Git"]
    );
    assert_eq!(session.net(Span::Turn), [""; 0]);
    assert_eq!(
        session.run(|| session.gits("stash pop")),
        ["a Edited by Git", "new Created by Git"]
    );
    assert_eq!(session.net(Span::Turn), ["a: a > mine", "new:  > mine too"]);
}

#[test]
fn a_conflict_is_gits() {
    let session = with_branch();
    session.run(|| (session.write("a", "main\n"), session.commit()));
    let merge = [
        "-c",
        "user.name=T",
        "-c",
        "user.email=t@example.com",
        "merge",
        "other",
    ];
    let merge = || crate::git::command(session.root(), merge).run().unwrap();
    let (_, changes) = session.call(&anything(GitUse::Unknown), merge);
    assert_eq!(described(&changes), ["a Edited by Git", "c Created by Git"]);
    assert!(changes[0].is_conflicted && !changes[1].is_conflicted);
}

#[test]
fn edits_between_a_stop_and_a_prompt_are_the_persons() {
    let session = with_branch();
    session.edit("a", "agent");
    session.mark(Moment::Stop);
    session.write("b", "person");
    session.mark(Moment::Prompt);
    session.mark(Moment::Prompt);
    session.edit("b", "agent");
    assert_eq!(session.net(Span::Turn), ["b: person > agent"]);
    // The stop was blocked, so the turn goes on.
    session.write("d", "script");
    assert_eq!(
        session.net(Span::Turn),
        ["b: person > agent", "d:  > script"]
    );
    assert_eq!(session.net(Span::Session).len(), 3);
    assert_eq!(session.journal().entries().len(), 3);
}

#[test]
fn a_command_with_no_hook_after_it_is_given_out_once_at_the_stop() {
    let session = with_branch();
    session.before("sed", &anything(GitUse::Unknown));
    for name in ["a", "b"] {
        session.write(name, "sed");
    }
    session.edit("a", "edit");
    assert_eq!(session.net(Span::Turn), ["a: a > edit", "b: b > sed"]);
    let unseen = || with_content(&session.journal().unseen(&session.common));
    assert_eq!(unseen(), ["a: a > sed", "b: b > sed"]);
    assert_eq!(unseen(), [""; 0]);
}

#[test]
fn a_subagent_has_its_own_changes_and_ignored_files_are_nobodys() {
    let mut session = with_branch();
    session.write(".git/info/exclude", "*.log");
    session.edit("a", "main");
    session.edit("debug.log", "ignored");
    session.common.agent_id = Some("sub".into());
    session.mark(Moment::SubagentStart);
    session.run(|| session.write("b", "sub"));
    assert_eq!(session.net(Span::Subagent("sub")), ["b: b > sub"]);
    assert_eq!(session.net(Span::Turn), ["a: a > main", "b: b > sub"]);
}

#[test]
fn a_denied_edit_is_not_blamed_for_a_later_command() {
    let session = with_branch();
    session.before("denied", &Reach::Files(vec![session.root().join("a")]));
    assert_eq!(
        session.run(|| session.write("a", "sed")),
        ["a Edited by Agent"]
    );
}

#[test]
fn boundaries_alone_tell_what_changed_while_the_journal_is_off() {
    let session = Session::with(&["a"]);
    session.write(".claude/hooks.toml", "[journal]\nenabled = false");
    session.mark(Moment::Prompt);
    assert_eq!(session.run(|| session.write("a", "new")), [""; 0]);
    assert_eq!(session.net(Span::Turn), ["a: a > new"]);
    assert_eq!(session.journal().store.names_in(store::COPIES).count(), 0);
    assert!(session.journal().net("s", Span::Session).is_none());
    assert_eq!(
        with_content(&session.journal().since("HEAD").unwrap())[1],
        "a: a > new"
    );
    assert!(session.journal().since("--all").is_err());
}

#[test]
fn a_file_from_another_branch_or_an_older_stash_is_gits_beside_other_commands() {
    let session = with_branch();
    for text in ["first", "second"] {
        session.write("b", text);
        session.gits("stash");
    }
    let (_, changes) = session.call(&anything(GitUse::AmongOthers), || {
        session.gits("checkout other -- c; stash apply 1");
        session.write("a", "mine");
    });
    let expected = ["a Edited by Agent", "b Edited by Git", "c Created by Git"];
    assert_eq!(described(&changes), expected);
    let (_, changes) = session.call(&anything(GitUse::AmongOthersAndStages), || {
        (session.write("a", "staged"), session.gits("add a"))
    });
    assert_eq!(described(&changes), ["a Edited by Agent"]);
}

#[test]
fn changes_that_a_scripts_git_carries_over_to_another_commit_are_gits() {
    let session = Session::with(&[]);
    session.write("app", "one\n\n\ntwo\n");
    session.commit();
    session.gits("switch -c theirs");
    session.write("app", "zero\none\n\n\ntwo\n");
    session.gits("commit -am x; switch main");
    session.write("app", "one\n\n\ntwo\nthree\n");
    session.mark(Moment::Prompt);
    let merge = || session.gits("merge --autostash theirs");
    assert_eq!(session.run(merge), ["app Edited by Git"]);
}
