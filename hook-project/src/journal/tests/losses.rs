use super::*;

const NOTES: &str = "call the bank\nrenew the domain\n";

/// The turn begins with an edited `app` and an untracked `notes`.
fn lost_by(command: impl FnOnce(&Session)) -> Vec<String> {
    lost_after(|_| (), command)
}

fn lost_after(earlier: impl FnOnce(&Session), command: impl FnOnce(&Session)) -> Vec<String> {
    let session = Session::with(&["app"]);
    session.write("app", "app\nlimit = compute(a, b)\n");
    session.write("notes", NOTES);
    session.mark(Moment::Prompt);
    earlier(&session);
    let (journal, _) = session.call(&anything(GitUse::Unknown), || command(&session));
    lost(&session, &journal)
}

fn lost(session: &Session, journal: &Journal) -> Vec<String> {
    let named = |_: Option<&str>| Named {
        writes: vec![session.home().into()],
        ..Named::default()
    };
    let described = |loss: Loss| match (loss.in_git, loss.omission) {
        (Some(InGit::Stash(id)), _) => {
            session.git(&["cat-file", "-e", &format!("{id}^2")]);
            format!("stashed {}", loss.change.name)
        }
        (Some(InGit::Staged), _) => {
            let command = loss.change.staging_command().unwrap();
            session.gits(command.strip_prefix("git").unwrap());
            format!("staged {}", session.git(&["show", ":app"]).trim())
        }
        (_, Some(omission)) => format!("{}, {omission}", loss.change.name),
        _ => loss.change.name,
    };
    let losses = journal.losses(&session.common, named);
    losses.into_iter().map(described).collect()
}

/// What git's commands lose of what the person did before the turn.
fn lost_to_git(person: impl FnOnce(&Session), commands: &str) -> Vec<String> {
    let session = Session::with(&["app"]);
    person(&session);
    session.mark(Moment::Prompt);
    let (journal, _) = session.call(&anything(GitUse::Unknown), || session.gits(commands));
    lost(&session, &journal)
}

fn rename(session: &Session, to: impl AsRef<Path>) {
    fs::rename(session.root().join("notes"), session.root().join(to)).unwrap();
}

#[test]
fn deleted_reverted_and_overwritten_work_is_lost() {
    assert_eq!(
        lost_by(|it| it.gits("reset --hard; clean -fd")),
        ["app", "notes"]
    );
    assert_eq!(
        lost_by(|it| drop(it.write("notes", "something else"))),
        ["notes"]
    );
    assert_eq!(lost_by(|it| it.gits("stash; stash drop")), ["app"]);
    assert_eq!(
        lost_by(|it| it.gits("add -A; reset --hard")),
        ["app", "notes"]
    );
}

#[test]
fn work_stays_the_persons_when_the_agent_adds_to_it_or_renames_it() {
    let add = |it: &Session| drop(it.edit("notes", &format!("{NOTES}more\n")));
    assert_eq!(lost_after(add, |it| it.remove("notes")), ["notes"]);
    let moved = |it: &Session| drop(it.run(|| rename(it, "todo")));
    assert_eq!(lost_after(moved, |it| it.remove("todo")), ["todo"]);
}

#[test]
fn a_move_a_commit_a_stash_and_an_edit_lose_nothing() {
    let commands: [fn(&Session); 6] = [
        |it| rename(it, "todo"),
        |it| rename(it, it.home().join("notes")),
        |it| it.gits("stash -u"),
        |it| it.gits("switch -c wip; add -A; commit -m x; switch main"),
        |it| drop(it.write("app", "app\nlimit = compute(\n    a,\n    c,\n)\n")),
        |it| {
            drop((
                it.remove("notes"),
                it.write("all", format!("# Notes\n{NOTES}")),
            ))
        },
    ];
    for (number, command) in commands.into_iter().enumerate() {
        assert_eq!(lost_by(command), [""; 0], "{number}");
    }
}

#[test]
fn the_agents_own_work_and_a_file_with_a_copy_are_no_loss() {
    let scratch_file = |it: &Session| drop(it.edit("try.py", "print(1)"));
    assert_eq!(lost_after(scratch_file, |it| it.remove("try.py")), [""; 0]);
    let copy = |it: &Session| drop(it.edit("backup", NOTES));
    assert_eq!(lost_after(copy, |it| it.remove("notes")), [""; 0]);
    let own_edit = |it: &Session| drop((it.commit(), it.edit("app", "the agent's try")));
    assert_eq!(lost_after(own_edit, |it| it.gits("checkout .")), [""; 0]);
}

#[test]
fn a_commit_or_a_stash_has_to_hold_all_of_the_work() {
    let partly_staged = |it: &Session| {
        it.write("app", "app\none\ntwo\n");
        it.gits("add app");
        it.write("app", "app\none\ntwo\nthree\n");
    };
    assert_eq!(
        lost_to_git(partly_staged, "commit -m x; reset --hard"),
        ["app"]
    );
    assert_eq!(lost_to_git(partly_staged, "reset --hard"), ["app"]);
    assert_eq!(lost_to_git(partly_staged, "stash --keep-index"), [""; 0]);
}

#[test]
fn a_version_that_only_the_index_held_comes_with_the_command_that_stages_it() {
    let staged = |it: &Session| {
        it.write("app", "first try\n");
        it.gits("add app");
        it.write("app", "another idea\n");
    };
    assert_eq!(
        lost_to_git(staged, "reset --hard"),
        ["staged first try", "app"]
    );
    for harmless in ["stash", "add app", "commit -am x", "commit -m x"] {
        assert_eq!(lost_to_git(staged, harmless), [""; 0], "{harmless}");
    }
}

#[test]
fn a_stash_is_found_among_many_branches() {
    let busy = |it: &Session| {
        for number in 0..13 {
            it.gits(&format!("commit --allow-empty -m x; branch b{number}"));
        }
        it.write("notes", NOTES);
    };
    assert_eq!(lost_to_git(busy, "stash -u"), [""; 0]);
}

#[test]
fn a_file_with_no_copy_is_a_loss_too() {
    let secret = |it: &Session| drop(it.write(".env", "MODE=test\n"));
    assert_eq!(
        lost_to_git(secret, "clean -f"),
        [".env, a secret, so not kept"]
    );
    assert_eq!(lost_to_git(secret, "stash -u"), [""; 0]);
}

#[test]
fn a_file_that_is_moved_and_edited_or_packed_is_no_loss() {
    for (name, content) in [
        ("todo", "call a bank\nrenew a domain\n"),
        ("notes.gz", "\x1f"),
    ] {
        let replace = |it: &Session| drop((it.remove("notes"), it.write(name, content)));
        assert_eq!(lost_by(replace), [""; 0], "{name}");
    }
}

#[test]
fn a_loss_between_calls_is_told_once_at_the_next_call() {
    let session = Session::with(&["app"]);
    session.write("notes", NOTES);
    session.mark(Moment::Prompt);
    session.remove("notes");
    for expected in [&["notes"][..], &[]] {
        let (journal, mut next) = (session.journal(), PreToolUse::default());
        next.common = session.common.clone();
        journal
            .before_call(&next, &anything(GitUse::Unknown))
            .unwrap();
        assert_eq!(lost(&session, &journal), expected);
    }
}

#[test]
fn what_the_person_writes_after_refusing_a_command_is_theirs() {
    let (session, reach) = (Session::with(&["app"]), anything(GitUse::Unknown));
    session.mark(Moment::Prompt);
    session.run(|| ());
    session.before("refused", &reach);
    session.write("notes", NOTES);
    session.mark(Moment::Prompt);
    assert!(session.journal().net("s", Span::Turn).unwrap().is_empty());
    let (journal, _) = session.call(&reach, || session.remove("notes"));
    assert_eq!(lost(&session, &journal), ["notes"]);
}

#[test]
fn a_dropped_stash_is_a_loss_unless_it_was_applied_or_is_the_agents() {
    let stash = |it: &Session| drop(it.run(|| it.gits("stash -u")));
    let both = ["stashed app", "stashed notes"];
    assert_eq!(lost_after(stash, |it| it.gits("stash drop")), both);
    assert_eq!(lost_after(stash, |it| it.gits("stash pop")), [""; 0]);
    let old = |it: &Session| drop((it.write("notes", NOTES), it.gits("stash -u")));
    assert_eq!(lost_to_git(old, "stash clear"), ["stashed notes"]);
    assert_eq!(lost_to_git(old, "stash pop; add -A; commit -m x"), [""; 0]);
    let own = |it: &Session| it.run(|| (it.write("try", "it"), it.gits("stash -u -- try")));
    let own = |it: &Session| drop(own(it));
    assert_eq!(lost_after(own, |it| it.gits("stash drop")), [""; 0]);
}

#[test]
fn a_script_that_cuts_lines_out_loses_them_but_a_fixer_may_take_a_few() {
    let notes = |count| String::from_iter((0..count).map(|n| format!("note {n}\n")));
    for (name, left, expected) in [("notes", 30, 1), ("notes", 38, 0), ("yarn.lock", 30, 0)] {
        let session = Session::with(&["app"]);
        session.write(name, notes(40));
        session.mark(Moment::Prompt);
        let cut = || session.write(name, notes(left));
        let (journal, _) = session.call(&anything(GitUse::Unknown), cut);
        assert_eq!(lost(&session, &journal).len(), expected, "{name} {left}");
    }
}

#[test]
fn a_move_to_where_git_does_not_look_is_no_loss() {
    for to in ["notes.bak", "attic/old/notes"] {
        let ignore = |it: &Session| {
            it.write(".gitignore", "*.bak\nattic\n");
            it.write("attic/old/other", "");
        };
        assert_eq!(lost_after(ignore, |it| rename(it, to)), [""; 0], "{to}");
    }
}

#[test]
fn a_file_that_git_is_told_not_to_look_at_comes_back() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let session = Session::with(&["app"]);
        session.mark(Moment::SessionStart);
        session.git(&["update-index", flag, "app"]);
        session.write("app", NOTES);
        session.mark(Moment::Prompt);
        let (journal, _) = session.call(&anything(GitUse::Unknown), || session.remove("app"));
        assert_eq!(lost(&session, &journal), ["app"]);
        session.undo();
        assert_eq!(session.read("app"), NOTES);
        assert!(session.journal().since("HEAD").unwrap().is_empty());
    }
}

#[test]
fn the_work_in_a_worktree_that_a_script_removes_comes_back() {
    let session = Session::with(&["app"]);
    session.gits("worktree add .claude/worktrees/w");
    session.write(".claude/worktrees/w/notes", NOTES);
    let worktree = session.root().join(".claude").join("worktrees").join("w");
    Journal::at(&session.project(), &worktree).look().unwrap();
    session.mark(Moment::Prompt);
    let remove = || session.gits("worktree remove --force w");
    let (journal, _) = session.call(&anything(GitUse::Unknown), remove);
    assert_eq!(lost(&session, &journal), ["notes"]);
    session.undo();
    assert_eq!(session.read(".claude/worktrees/w/notes"), NOTES);
}

#[test]
fn what_a_build_or_an_editor_left_is_no_loss() {
    for (name, is_committed) in [("main.o", false), ("run.log", false), ("golden.log", true)] {
        let person = |it: &Session| {
            if is_committed {
                drop((it.write(name, ""), it.commit()));
            }
            it.write(name, NOTES);
        };
        let lost = lost_to_git(person, "reset --hard; clean -f");
        assert_eq!(lost, Vec::from_iter(is_committed.then_some(name)));
    }
}

#[test]
fn the_agents_own_file_stays_its_own_when_the_journal_is_full() {
    let session = Session::without_git("[journal]\nmax_mb = 1");
    session.mark(Moment::Prompt);
    session.run(|| session.write("first", NOTES));
    for round in 0..6 {
        let rewrite = || session.write("data", format!("word{round}\n").repeat(50_000));
        let (journal, _) = session.call(&anything(GitUse::Unknown), rewrite);
        assert_eq!(lost(&session, &journal), [""; 0]);
    }
    session.mark(Moment::Stop);
    let net = described(&session.journal().net("s", Span::Turn).unwrap());
    assert_eq!(net, ["data Created by Agent", "first Created by Agent"]);
}

#[test]
fn a_file_that_was_committed_when_the_turn_began_has_no_work_to_lose() {
    let session = Session::with(&["app"]);
    session.gits("switch -c theirs");
    session.write("app", "theirs\n");
    session.gits("commit -am x; switch main");
    session.write("app", NOTES);
    session.commit();
    session.mark(Moment::Prompt);
    let rebase = "-c user.name=T -c user.email=t@example.com rebase theirs".split(' ');
    session.run(|| crate::git::command(session.root(), rebase).run().unwrap());
    let skip = || session.gits("rebase --skip");
    let (journal, changes) = session.call(&anything(GitUse::Unknown), skip);
    assert_eq!(changes.len(), 1);
    assert_eq!(lost(&session, &journal), [""; 0]);
}
