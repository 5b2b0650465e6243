//! How often each skill loaded, and how often it should have, in the person's own sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use hook_core::Tool;
use hook_core::transcript::{Kind, Transcript};
use hook_policies::catalog::Catalog;
use hook_policies::skills::Concern;
use hook_project::{Project, config, transcripts};
use serde::Serialize;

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
    /// Reads the transcripts in these folders and below them.
    pub fn read(project: &Project, catalog: &Catalog, folders: &[PathBuf]) -> Self {
        let mut history = Self::default();
        let all = folders.iter().flat_map(|folder| transcripts::below(folder));
        let is_main =
            |file: &PathBuf| Some(transcripts::session_of(file).as_os_str()) == file.file_stem();
        for main in all.filter(is_main) {
            let subagents = transcripts::sessions(&main.with_extension("").join("subagents"));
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
