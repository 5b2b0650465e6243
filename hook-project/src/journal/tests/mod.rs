mod authors;
mod listing;
mod losses;
mod storage;
mod undo;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hook_core::event::{Common, PostToolUse, PreToolUse};
use serde_json::json;

use super::*;
use crate::testing::Scratch;

/// A session in a scratch project. Each method stands for one hook process.
struct Session {
    scratch: Scratch,
    common: Common,
}

impl Deref for Session {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

fn anything(git: GitUse) -> Reach {
    Reach::Anything {
        folders: Vec::new(),
        git,
        is_background: false,
    }
}

impl Session {
    /// With these files committed, each holding its own name.
    fn with(files: &[&str]) -> Self {
        let session = Self::without_git("");
        for file in files {
            session.write(file, format!("{file}\n"));
        }
        session.commit();
        session
    }

    fn without_git(hooks_toml: &str) -> Self {
        let (scratch, mut common) = (Scratch::with_config(hooks_toml), Common::default());
        common.session_id = "s".into();
        common.cwd = scratch.root().into();
        Self { scratch, common }
    }

    fn journal(&self) -> Rc<Journal> {
        Journal::of(&self.environment().project(&self.common.cwd))
    }

    fn mark(&self, moment: Moment) {
        self.journal().mark(&self.common, moment).unwrap();
    }

    fn before(&self, command: &str, reach: &Reach) {
        let mut event = PreToolUse::default();
        (event.common, event.tool_name) = (self.common.clone(), "Bash".into());
        event.tool_input = json!({ "command": command });
        self.journal().before_call(&event, reach).unwrap();
    }

    fn after(&self, command: &str, reach: &Reach) -> (Rc<Journal>, Rc<[Change]>) {
        let mut event = PostToolUse::default();
        (event.common, event.tool_name) = (self.common.clone(), "Bash".into());
        event.tool_input = json!({ "command": command });
        let journal = self.journal();
        let changes = journal.after_call(&event, reach).unwrap();
        (journal, changes)
    }

    fn call<T>(&self, reach: &Reach, run: impl FnOnce() -> T) -> (Rc<Journal>, Rc<[Change]>) {
        self.before("run", reach);
        run();
        self.after("run", reach)
    }

    /// A command that the journal knows nothing about.
    fn run<T>(&self, run: impl FnOnce() -> T) -> Vec<String> {
        described(&self.call(&anything(GitUse::Unknown), run).1)
    }

    fn edit(&self, name: &str, content: &str) -> (Rc<Journal>, Rc<[Change]>) {
        let file = self.common.cwd.join(name);
        self.call(&Reach::Files(vec![file.clone()]), || {
            self.write(&file, content)
        })
    }

    fn remove(&self, name: &str) {
        let path = self.root().join(name);
        fs::remove_file(&path)
            .or_else(|_| fs::remove_dir_all(&path))
            .unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.common.cwd.join(name)).unwrap()
    }

    /// Runs each of the commands between the semicolons.
    fn gits(&self, commands: &str) {
        for command in commands.split(';') {
            self.git(&command.split_whitespace().collect::<Vec<_>>());
        }
    }

    fn net(&self, span: Span) -> Vec<String> {
        self.mark(Moment::Stop);
        with_content(&self.journal().net("s", span).unwrap())
    }

    fn undo_with(&self, options: UndoOptions) -> Undone {
        let journal = self.journal();
        journal.look().unwrap();
        let latest = journal
            .entries()
            .into_iter()
            .find(Entry::is_of_a_call)
            .unwrap();
        journal.undo("undo", &Vec::from_iter(&latest.changes), options)
    }

    fn undo(&self) -> Undone {
        self.undo_with(UndoOptions::default())
    }
}

fn described(changes: &[Change]) -> Vec<String> {
    changes.iter().map(|change| format!("{change:?}")).collect()
}

fn with_content(changes: &[Change]) -> Vec<String> {
    let text = |it: Option<Vec<u8>>| String::from_utf8(it.unwrap_or_default()).unwrap();
    let line = |it: &Change| {
        let (old, new) = (text(it.before()), text(it.after()));
        format!("{}: {} > {}", it.name, old.trim(), new.trim())
    };
    changes.iter().map(line).collect()
}

/// Every file below a folder but for `.git`, with its bytes and its permissions.
fn tree(dir: &Path) -> BTreeMap<PathBuf, (Vec<u8>, fs::Permissions)> {
    let mut files = BTreeMap::new();
    for path in dir.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let found = path.symlink_metadata().unwrap();
        if path.ends_with(".git") {
            continue;
        } else if found.is_dir() {
            files.extend(tree(&path));
        } else {
            let content = reader::content_of(&path, &found).unwrap();
            files.insert(path, (content, found.permissions()));
        }
    }
    files
}
