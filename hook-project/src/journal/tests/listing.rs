use std::fs;

use hook_core::Globs;

use crate::journal::{Journal, Listing};
use crate::testing::Scratch;

fn list_in(scratch: &Scratch, dir: &str) -> Listing {
    let dir = crate::paths::normalize(&scratch.root().join(dir));
    let journal = Journal::at(&scratch.project(), &dir);
    journal.listing(&journal.look().unwrap())
}

fn list(scratch: &Scratch) -> Listing {
    list_in(scratch, "")
}

fn changes_since(scratch: &Scratch, earlier: &Listing) -> Vec<String> {
    earlier.differences(&list(scratch)).into_iter().collect()
}

fn repository(files: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for file in files {
        scratch.write(file, file);
    }
    scratch.commit();
    scratch
}

#[test]
fn staging_and_committing_change_nothing() {
    let scratch = repository(&["edited", "deleted", "old name", "becomes/a file"]);
    let start = list(&scratch);
    scratch.write(".gitattributes", "*.txt text\n");
    scratch.write("edited", "2");
    scratch.write("new/größe ü.txt", "line\r\n");
    fs::remove_file(scratch.root().join("deleted")).unwrap();
    fs::remove_dir_all(scratch.root().join("becomes")).unwrap();
    scratch.write("becomes", "");
    scratch.git(&["mv", "old name", "new name"]);

    let edited = list(&scratch);
    assert_eq!(start.differences(&edited).len(), 8);
    scratch.git(&["add", "--all"]);
    assert_eq!(list(&scratch), edited);
    scratch.commit();
    assert_eq!(list(&scratch), edited);
}

#[cfg(unix)]
#[test]
fn links_modes_and_odd_names_are_the_same_once_committed() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = repository(&["run.sh"]);
    let start = list(&scratch);
    let executable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(scratch.root().join("run.sh"), executable).unwrap();
    symlink("nowhere", scratch.root().join("link")).unwrap();
    scratch.write("\"a\\\nb", "x");
    assert_eq!(
        changes_since(&scratch, &start),
        ["\"a\\\nb", "link", "run.sh"]
    );
    let edited = list(&scratch);
    scratch.commit();
    assert_eq!(list(&scratch), edited);
}

#[test]
fn content_counts_and_times_do_not() {
    for has_git in [true, false] {
        let scratch = Scratch::new();
        if has_git {
            scratch.commit();
        }
        let file = scratch.write("a", "1");
        let (start, time) = (list(&scratch), file.metadata().unwrap().modified().unwrap());
        scratch.write("a", "2");
        let reopened = fs::File::options().write(true).open(&file).unwrap();
        reopened.set_modified(time).unwrap();
        assert_eq!(changes_since(&scratch, &start), ["a"]);
        scratch.write("a", "1");
        assert_eq!(list(&scratch), start);
    }
}

#[test]
fn ignored_files_worktrees_and_the_hosts_own_files_do_not_count() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "*.log");
    scratch.commit();
    let start = list(&scratch);
    scratch.write("test.log", "");
    scratch.write(".claude/settings.local.json", "{}");
    scratch.git(&["worktree", "add", "side"]);
    assert_eq!(list(&scratch), start);
}

#[test]
fn without_git_generated_folders_do_not_count() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "dist/");
    let start = list(&scratch);
    for file in [
        "dist/a",
        "web/node_modules/a",
        "target/CACHEDIR.TAG",
        ".hidden/a",
    ] {
        scratch.write(file, "");
    }
    assert_eq!(changes_since(&scratch, &start), [".hidden/a"]);
}

#[test]
fn a_submodule_is_seen_file_by_file() {
    let (scratch, library) = (repository(&["a"]), repository(&["src/x.c", "README"]));
    let url = library.root().to_str().unwrap();
    scratch.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        url,
        "lib",
    ]);
    scratch.commit();
    let start = list(&scratch);

    scratch.write("lib/src/x.c", "2");
    fs::remove_file(scratch.root().join("lib/README")).unwrap();
    assert_eq!(
        changes_since(&scratch, &start),
        ["lib/README", "lib/src/x.c"]
    );
    let edited = list(&scratch);
    let sources = Globs::new(["*.c"]).unwrap();
    assert_ne!(edited.fingerprint(&sources), start.fingerprint(&sources));

    scratch.git(&["-C", "lib", "commit", "--all", "--message=Edit"]);
    assert_eq!(list(&scratch), edited);
    scratch.commit();
    assert_eq!(list(&scratch), edited);
}

#[test]
fn a_project_in_a_subfolder_sees_its_own_files_even_if_git_ignores_it() {
    for ignored in ["", "apps/"] {
        let scratch = Scratch::new();
        scratch.write(".gitignore", ignored);
        scratch.write("apps/[shop]/a", "1");
        scratch.commit();
        let start = list_in(&scratch, "apps/[shop]");
        scratch.write("apps/s/a", "");
        scratch.write("apps/[shop]/a", "2");
        scratch.write("apps/[shop]/src/b", "");
        let edited = list_in(&scratch, "apps/[shop]");
        assert_eq!(Vec::from_iter(start.differences(&edited)), ["a", "src/b"]);
        scratch.commit();
        assert_eq!(list_in(&scratch, "apps/[shop]"), edited);
    }
}

#[test]
fn the_repository_is_not_written_to_and_its_lock_is_no_obstacle() {
    let scratch = repository(&["touched", "edited"]);
    let start = list(&scratch);
    scratch.write("touched", "touched");
    scratch.write("edited", "2");
    let inside = || {
        let index = fs::read(scratch.root().join(".git/index")).unwrap();
        (index, scratch.git(&["count-objects"]))
    };
    let before = inside();
    assert_eq!(changes_since(&scratch, &start), ["edited"]);
    assert_eq!(inside(), before);
    scratch.write(".git/index.lock", "");
    assert_eq!(changes_since(&scratch, &start), ["edited"]);
}
