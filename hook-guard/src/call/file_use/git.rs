//! What git does to the files that it is given. The rules for git judge what it throws away.

use hook_shell::Word;

use super::Effect::{Delete, Edit, Move, Read, Write};
use super::{FileUses, Manner, editors, search};
use crate::call::git::Git;

pub(super) fn describe(uses: &mut FileUses) {
    let Some(git) = Git::read(uses.run) else {
        return;
    };
    let first = uses.list.len();
    let read = &git.arguments;
    let files = &read.operands;
    match git.verb.text() {
        "rm" | "mv" | "add" if read.has("dry-run") => {}
        "rm" if !read.has("cached") => _ = uses.in_manner(Delete, files, true, &Manner::Git),
        "mv" => {
            let (to, from) = files.split_last().unzip();
            uses.in_manner(Move, from.unwrap_or_default(), true, &Manner::Git);
            uses.in_manner(Write, to, false, &Manner::Git);
        }
        "checkout" | "restore" if !read.has("staged") || read.has("worktree") => {
            for (at, file) in files.iter().enumerate() {
                let is_path = git.verb == "restore" || at > 0 || read.double_dash == Some(0);
                if uses.exists(file) {
                    uses.in_manner(Edit, [file], false, &Manner::Git);
                    if git.place.path(file).is_some_and(|path| path.is_dir()) {
                        uses.fills(Some(file).filter(|_| is_path));
                    }
                }
            }
        }
        "apply"
            if !["check", "stat", "cached"]
                .iter()
                .any(|flag| read.has(flag)) =>
        {
            editors::patched(uses)
        }
        "clone" => uses.fills(files.get(1)),
        "log" if !read.has("patch") => {}
        "show" | "cat-file" | "diff" | "log" | "blame" if !read.has("stat") => {
            let is_magic = |file: &&Word| matches!(file.text().get(..2), Some(":!" | ":(" | ":^"));
            for file in files.iter().filter(|file| !is_magic(file)) {
                let in_commit = file.split_once(':').map(|(_, path)| path);
                uses.files(Read, [in_commit.as_ref().unwrap_or(file)]);
            }
        }
        "grep" if read.has("no-index") || read.has("no-exclude-standard") => {
            let args = [&["-r".into()], &git.args[..]].concat();
            search::describe_as(uses, "grep", &args);
        }
        "grep" => uses.files(
            Read,
            files
                .iter()
                .skip(usize::from(!read.has("e") && !read.has("f"))),
        ),
        "add" | "stage" | "hash-object" => uses.files(Read, files),
        _ => {}
    }
    for file_use in &mut uses.list[first..] {
        file_use.place = git.place.clone();
    }
}
