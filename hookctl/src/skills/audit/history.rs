//! How often each skill loaded, and how often it should have, in the person's own sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use hook_core::Tool;
use hook_core::transcript::{Kind, Transcript};
use hook_policies::catalog::Catalog;
use hook_policies::skills::Concern;
use hook_project::{Project, config, paths};
use serde::Serialize;
use serde_json::Value;

/// A transcript names its folder in its first rows.
const HEAD_BYTES: u64 = 1 << 20;

/// Numbers of sessions.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Usage {
    pub loaded: usize,
    /// One of its `[[skill]]` entries matched a prompt or a file.
    pub matched: usize,
    /// It matched, and the skill did not load.
    pub missed: usize,
}

#[derive(Default)]
pub struct History {
    pub sessions: usize,
    pub unreadable: Vec<(PathBuf, io::Error)>,
    by_skill: BTreeMap<String, Usage>,
}

/// The skills of one session, with its subagents.
#[derive(Default)]
struct Session {
    has_entries: bool,
    loaded: BTreeSet<String>,
    matched: BTreeSet<String>,
}

impl History {
    /// Reads the transcripts in these folders.
    pub fn read(project: &Project, catalog: &Catalog, folders: &[PathBuf]) -> Self {
        let mut history = Self::default();
        for main in folders.iter().flat_map(|folder| transcripts(folder)) {
            let subagents = transcripts(&main.with_extension("").join("subagents"));
            let mut session = Session::default();
            for file in std::iter::once(main).chain(subagents) {
                if let Err(error) = session.read(project, &file) {
                    history.unreadable.push((file, error));
                }
            }
            history.add(catalog, &session);
        }
        history
    }

    fn add(&mut self, catalog: &Catalog, session: &Session) {
        let own_name = |name: &String| catalog.find(name).map_or(name, |it| &it.name).clone();
        let loaded: BTreeSet<_> = session.loaded.iter().map(own_name).collect();
        let matched: BTreeSet<_> = session.matched.iter().map(own_name).collect();
        self.sessions += usize::from(session.has_entries);
        for name in loaded.union(&matched) {
            let usage = self.by_skill.entry(name.clone()).or_default();
            usage.loaded += usize::from(loaded.contains(name));
            usage.matched += usize::from(matched.contains(name));
            usage.missed += usize::from(!loaded.contains(name));
        }
    }

    pub fn of(&self, skill: &str) -> Usage {
        self.by_skill.get(skill).copied().unwrap_or_default()
    }
}

impl Session {
    fn read(&mut self, project: &Project, file: &Path) -> io::Result<()> {
        for entry in Transcript::open(file)? {
            self.has_entries = true;
            match entry?.kind {
                Kind::SkillLoad(load) => drop(self.loaded.insert(load.name)),
                Kind::Human(message) => self.match_prompt(project, &message.text),
                Kind::SlashCommand(command) => {
                    self.match_prompt(project, &format!("/{} {}", command.name, command.args));
                }
                Kind::ToolUse(call) => self.match_call(project, Tool::new(&call.name, &call.input)),
                _ => {}
            }
        }
        Ok(())
    }

    fn unmatched<'a>(&self, project: &'a Project) -> Vec<&'a config::Entry<config::Skill>> {
        let entries = project.config().skills.iter();
        entries
            .filter(|entry| !self.matched.contains(&entry.name))
            .collect()
    }

    fn match_prompt(&mut self, project: &Project, prompt: &str) {
        for entry in self.unmatched(project) {
            let pattern = entry.prompt.as_ref();
            if pattern.is_some_and(|pattern| entry.matches_text(pattern, prompt) == Ok(true)) {
                self.matched.insert(entry.name.clone());
            }
        }
    }

    fn match_call(&mut self, project: &Project, tool: Tool<'_>) {
        let mut open = self.unmatched(project);
        open.retain(|entry| !entry.files.is_empty());
        if open.is_empty() {
            return;
        }
        let mut concern = Concern::of(hook_guard::Inspection::new(project, tool, None).call());
        // A worktree that is gone by now can no longer be recognised as a checkout.
        for file in &mut concern.files {
            if let Ok(in_worktree) = file.strip_prefix(".claude/worktrees") {
                *file = in_worktree.iter().skip(1).collect();
            }
        }
        open.retain(|entry| concern.matching(&entry.files).is_some());
        self.matched
            .extend(open.iter().map(|entry| entry.name.clone()));
    }
}

/// The host's folders for sessions that started in the project, or below it.
pub fn folders(project: &Project) -> Vec<PathBuf> {
    let root = project.root();
    // The host's name for a folder loses too much to tell `shop/api` from `shop-api`.
    let own_name = root
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let belongs = |folder: &PathBuf| {
        let started = transcripts(folder).find_map(|file| started_in(&file));
        folder.ends_with(&own_name)
            || started.is_some_and(|it| paths::resolve(&it).starts_with(root))
    };
    let all = paths_in(&project.environment().config_dir().join("projects"));
    all.filter(belongs).collect()
}

fn started_in(transcript: &Path) -> Option<PathBuf> {
    let head = BufReader::new(File::open(transcript).ok()?.take(HEAD_BYTES));
    head.split(b'\n').map_while(Result::ok).find_map(|line| {
        let row: Value = serde_json::from_slice(&line).ok()?;
        row["cwd"].as_str().map(PathBuf::from)
    })
}

fn transcripts(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    paths_in(folder).filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
