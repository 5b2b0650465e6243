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
    let losses = journal.losses(&session.common, || vec![session.home().into()]);
    losses.into_iter().map(|loss| loss.change.name).collect()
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
