//! Finding the transcripts that Claude Code keeps of past sessions.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Project, file, paths};

/// A transcript names its folder in its first rows.
const HEAD_BYTES: u64 = 1 << 20;

/// The transcripts of the project's sessions and of their subagents.
pub fn of(project: &Project) -> Vec<PathBuf> {
    folders(project)
        .iter()
        .flat_map(|folder| below(folder))
        .collect()
}

/// The host's folders for sessions that started in the project, or below it.
pub fn folders(project: &Project) -> Vec<PathBuf> {
    let roots = [project.root(), &project.main_tree()];
    // The host's name for a folder loses too much to tell `shop/api` from `shop-api`.
    let own_name =
        |root: &Path| (root.to_string_lossy()).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let belongs = |folder: &PathBuf| {
        let started = sessions(folder).find_map(|file| started_in(&file));
        let started = started.map(|dir| paths::resolve(&dir));
        roots.iter().any(|root| {
            folder.ends_with(own_name(root))
                || started.as_ref().is_some_and(|it| it.starts_with(root))
        })
    };
    let all = paths_in(&project.environment().config_dir().join("projects"));
    all.filter(belongs).collect()
}

/// The transcripts that lie directly in a folder.
pub fn sessions(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    paths_in(folder).filter(|path| is_transcript(path))
}

/// Every transcript in a folder at any depth, in the order of their paths.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    let all = walk.flatten().map(ignore::DirEntry::into_path);
    let mut found: Vec<_> = all.filter(|path| is_transcript(path)).collect();
    found.sort();
    found
}

/// A name that a session's transcript shares with those of its subagents, and with no other.
pub fn session_of(transcript: &Path) -> &Path {
    let mut folders = transcript
        .ancestors()
        .filter(|it| it.ends_with("subagents"));
    match folders.next().and_then(Path::parent) {
        Some(session) => session.file_name(),
        None => transcript.file_stem(),
    }
    .unwrap_or_default()
    .as_ref()
}

/// The type of the subagent that a transcript belongs to.
pub fn agent_type(transcript: &Path) -> Option<String> {
    let about = file::read(transcript.with_extension("meta.json")).ok()?;
    let about: Value = serde_json::from_slice(&about).ok()?;
    about["agentType"].as_str().map(str::to_owned)
}

/// The folder in which a transcript starts.
pub fn started_in(transcript: &Path) -> Option<PathBuf> {
    let head = BufReader::new(file::open(transcript).ok()?.take(HEAD_BYTES));
    head.split(b'\n').map_while(Result::ok).find_map(|line| {
        let row: Value = serde_json::from_slice(&line).ok()?;
        row["cwd"].as_str().map(PathBuf::from)
    })
}

fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "jsonl") && !path.is_dir()
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
