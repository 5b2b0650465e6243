use super::*;

/// Undoes the damage, undoes the undo, and undoes that, each time to the same bytes.
#[track_caller]
fn assert_undoes<T>(session: &Session, damage: impl FnOnce() -> T) {
    let before = tree(session.root());
    assert_ne!(session.run(damage), [""; 0]);
    let after = tree(session.root());
    for expected in [&before, &after, &before] {
        let undone = session.undo();
        assert_eq!(tree(session.root()), *expected, "{undone:?}");
    }
}

#[test]
fn modified_staged_untracked_and_committed_files_come_back() {
    let session = Session::with(&["clean", "modified", "staged", "src/deep/clean"]);
    session.write("staged", "in the index");
    session.gits("add staged");
    session.write("modified", [0, 159, 146, 150, b'\r', b'\n']);
    session.write("notes/größe ü.txt", "");
    let index = || fs::read(session.root().join(".git/index")).unwrap();
    assert_undoes(&session, || {
        session.gits("reset --hard; clean -fd");
        session.remove("src");
        session.write("clean", "overwritten");
        session.write("made/by/the call", "new");
    });
    assert!(!session.root().join("made").exists());
    let (index_then, objects) = (index(), session.git(&["count-objects"]));
    session.undo();
    assert_eq!(
        (index(), session.git(&["count-objects"])),
        (index_then, objects)
    );
}

#[cfg(unix)]
#[test]
fn links_modes_odd_names_and_swapped_kinds_come_back() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let session = Session::with(&["folder/a", "file", "run.sh"]);
    let at = |name: &str| session.root().join(name);
    let chmod =
        |name, bits| fs::set_permissions(at(name), fs::Permissions::from_mode(bits)).unwrap();
    chmod("run.sh", 0o755);
    symlink("file", at("link")).unwrap();
    session.commit();
    session.write("private", "mine");
    chmod("private", 0o600);
    session.write("a\n\"b\u{fffd}41", "odd");
    if cfg!(target_os = "linux") {
        session.write(crate::paths::from_bytes(b"caf\xe9"), "latin");
    }
    let outside = session.write(session.home().join("a"), "not the project's");
    assert_undoes(&session, || {
        session.gits("clean -fd");
        chmod("run.sh", 0o644);
        for name in ["link", "file", "folder"] {
            session.remove(name);
        }
        session.write("link", "now a file");
        session.write("file/inner", "now a folder");
        symlink(session.home(), at("folder")).unwrap();
    });
    assert_eq!(fs::read(outside).unwrap(), b"not the project's");
}

#[test]
fn a_folder_without_git_and_a_repository_without_commits_are_covered() {
    for has_git in [false, true] {
        let session = Session::without_git("");
        if has_git {
            session.gits("init");
        }
        session.write("src/a", "a");
        assert_undoes(&session, || {
            (session.remove("src"), session.write("b", "b"))
        });
    }
}

#[test]
fn line_endings_and_filters_come_back_as_the_disk_had_them() {
    let session = Session::with(&[]);
    session.write(".gitattributes", "*.txt text\n*.up filter=up\n");
    session.git(&["config", "filter.up.clean", "tr a-z A-Z"]);
    for (name, content) in [
        ("crlf.txt", "a\r\n"),
        ("lf.txt", "b\n"),
        ("mixed.txt", "c\r\nd\n"),
        ("a.up", "low"),
    ] {
        session.write(name, content);
    }
    session.commit();
    session.run(|| (session.write("later.txt", "e\r\n"), session.commit()));
    let names = ["crlf.txt", "lf.txt", "mixed.txt", "a.up", "later.txt"];
    assert_undoes(&session, || names.map(|name| session.remove(name)));
}

#[test]
fn a_deleted_submodule_comes_back() {
    let (session, library) = (Session::with(&[]), Session::with(&["x.c", "y.c"]));
    let url = library.root().to_str().unwrap();
    session.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        url,
        "lib",
    ]);
    session.commit();
    session.write("lib/x.c", "edited");
    assert_undoes(&session, || session.write("lib/y.c", "overwritten"));
    session.run(|| session.remove("lib"));
    session.undo();
    assert_eq!(
        [session.read("lib/x.c"), session.read("lib/y.c")],
        ["edited", "y.c\n"]
    );
}

#[test]
fn a_worktree_has_its_own_changes_in_the_projects_journal() {
    let mut session = Session::with(&["a"]);
    session.gits("worktree add .claude/worktrees/w");
    session.common.cwd = session.root().join(".claude/worktrees/w");
    session.edit("a", "edited");
    session.run(|| session.remove(".claude/worktrees/w/a"));
    session.common.cwd = session.root().into();
    session.undo();
    assert_eq!(
        [session.read(".claude/worktrees/w/a"), session.read("a")],
        ["edited", "a\n"]
    );
}

#[test]
fn a_file_that_changed_since_refuses_the_whole_undo_unless_forced() {
    let session = Session::with(&["a", "b"]);
    session.run(|| ["a", "b"].map(|name| session.write(name, "agent")));
    session.write("b", "person");
    assert!(session.undo().is_refused());
    let (force, dry_run) = (true, true);
    session.undo_with(UndoOptions { force, dry_run });
    assert_eq!([session.read("a"), session.read("b")], ["agent", "person"]);
    session.undo_with(UndoOptions {
        force,
        dry_run: false,
    });
    assert_eq!([session.read("a"), session.read("b")], ["a\n", "b\n"]);
    session.undo();
    assert_eq!(session.read("b"), "person");
}

#[test]
fn a_file_that_was_only_ignored_before_is_not_deleted() {
    let session = Session::with(&[]);
    session.write(".gitignore", "local.db");
    session.write("local.db", "data");
    assert_eq!(
        session.run(|| session.remove(".gitignore")),
        [".gitignore Deleted by Agent"]
    );
    session.undo();
    assert_eq!(session.read("local.db"), "data");
}

#[test]
fn a_file_that_git_begins_to_see_is_not_new_unless_it_was_moved_in() {
    let session = Session::with(&["app"]);
    session.write(".git/info/exclude", "*.db\n");
    for name in ["forced.db", "private.db", "moved.db"] {
        session.write(name, name);
    }
    assert_eq!(
        session.run(|| session.gits("add --force forced.db")),
        [""; 0]
    );
    let rename = || fs::rename(session.root().join("moved.db"), session.root().join("new"));
    assert_eq!(session.run(rename), ["new Created by Agent"]);
    let empty_with_an_old_time = || {
        let list = fs::File::create(session.root().join(".git/info/exclude")).unwrap();
        list.set_modified(std::time::UNIX_EPOCH).unwrap();
    };
    assert_eq!(session.run(empty_with_an_old_time), [""; 0]);
}

#[test]
fn the_folder_that_the_person_is_in_stays() {
    let mut session = Session::with(&["app"]);
    session.run(|| session.write("made/here/file", "new"));
    session.common.cwd = session.root().join("made");
    session.undo();
    assert_eq!(session.common.cwd.read_dir().unwrap().count(), 0);
}

#[test]
fn a_staged_version_is_left_to_a_command_that_stages_it() {
    let session = Session::with(&["it's"]);
    session.write("it's", "first try");
    session.gits("add --all");
    session.write("it's", "another idea");
    session.run(|| session.gits("reset --hard"));
    let entry = session.journal().entries().remove(0);
    session.undo();
    assert_eq!(session.read("it's"), "another idea");
    assert_eq!(session.git(&["diff", "--cached"]), "");
    let id = entry.unstaged[0].step.old.as_ref().unwrap().version.id();
    assert_eq!(session.git(&["show", id]).trim(), "first try");
    assert_eq!(
        entry.unstaged[0].staging_command().unwrap(),
        format!(r"git update-index --add --cacheinfo '100644,{id},it'\''s'")
    );
}

#[test]
fn a_formatters_rewrite_is_undone_with_its_call_and_a_killed_one_by_itself() {
    let session = Session::with(&["a"]);
    let files = [session.root().join("a")];
    let (journal, _) = session.edit("a", "raw");
    journal.rewrite(&session.common, "black", &files, || {
        session.write("a", "neat")
    });
    session.undo();
    assert_eq!(session.read("a"), "a\n");

    let (journal, _) = session.edit("a", "raw");
    let killed = std::panic::AssertUnwindSafe(|| {
        journal.rewrite(&session.common, "black", &files, || {
            session.write("a", "ne");
            std::panic::resume_unwind(Box::new("killed"))
        })
    });
    std::panic::catch_unwind::<_, ()>(killed).unwrap_err();
    session.undo();
    assert_eq!(session.read("a"), "raw");
}

#[test]
fn calls_that_no_hook_follows_are_still_undone_one_by_one() {
    let session = Session::with(&["a", "b"]);
    for (command, name) in [("first", "a"), ("second", "b")] {
        session.before(command, &anything(GitUse::Unknown));
        session.write(name, command);
    }
    session.undo();
    assert_eq!([session.read("a"), session.read("b")], ["first", "b\n"]);
}

#[test]
fn a_background_commands_changes_are_found_at_the_next_look() {
    let session = Session::with(&["a"]);
    let reach = Reach::Anything {
        folders: Vec::new(),
        git: GitUse::Unknown,
        is_background: true,
    };
    session.call(&reach, || ());
    session.remove("a");
    session.undo();
    assert_eq!(session.read("a"), "a\n");
}

#[test]
fn a_command_that_deletes_the_hooks_toml_is_undone() {
    for has_hook_after in [true, false] {
        let (session, reach) = (Session::with(&["app"]), anything(GitUse::Unknown));
        session.gits("rm -r --cached .claude; commit -m x");
        session.write("notes", "work");
        let before = tree(session.root());
        session.before("clean", &reach);
        session.gits("clean -fd");
        assert!(session.journal().is_recording() && !session.journal().is_on());
        if has_hook_after {
            assert_eq!(session.after("clean", &reach).1.len(), 2);
        }
        session.undo();
        assert_eq!(tree(session.root()), before);
    }
}

#[test]
fn an_edited_file_of_a_deleted_clone_comes_back() {
    let session = Session::with(&["app"]);
    session.write("clone/a", "committed");
    session.gits("-C clone init; -C clone add a; -C clone commit -m x");
    session.write("clone/a", "work");
    let changes = session.run(|| session.remove("clone"));
    assert!(changes[0].starts_with("clone/a Deleted"), "{changes:?}");
    session.undo();
    assert_eq!(session.read("clone/a"), "work");
}
