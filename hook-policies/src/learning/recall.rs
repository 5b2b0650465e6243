//! Gives agents their lessons, and tells the person what is new.

use std::path::Path;

use hook_core::{Answer, Event, can};
use hook_project::{Project, excerpt};

use super::folder::{self, Folder, LEARNING};
use super::ledger::{News, Single};
use super::{LearningError, lesson_file, target};

/// Enough for the wrapper, and for each file's heading and note of what was left out.
const FRAME: usize = 120;
const MOST_NEWS: usize = 10;

/// `global.md` and the agent's own file. The main agent has no type.
pub(super) fn context<E: Event + can::AddContext>(
    project: &Project,
    agent: Option<&str>,
    limit: usize,
) -> Answer<E> {
    let name = agent.map_or_else(|| "main".to_owned(), hook_project::config::agent_name);
    let folder = Folder::of(project);
    let mut answer = Answer::no_opinion();
    let mut files = Vec::new();
    for own in [None].into_iter().chain(agent.map(|_| Some(name.as_str()))) {
        // A worktree's own file counts where the main checkout has none.
        let dirs = [folder.path(""), project.root().join(LEARNING)];
        let found = dirs.iter().find_map(|dir| match own {
            None => Some(dir.join("global.md")).filter(|file| file.exists()),
            Some(name) => target::agent_files(dir)
                .find(|(own, _)| own == name)
                .map(|(_, file)| file),
        });
        let Some(path) = found else { continue };
        match read(&path) {
            Ok(text) if text.is_empty() => {}
            Ok(text) => files.push((folder.show(&path), text)),
            Err(error) => answer = answer.with_message(error.notice()),
        }
    }
    if files.is_empty() {
        return answer;
    }
    answer.with_context(wrap(&name, &files, limit))
}

fn read(path: &Path) -> Result<String, LearningError> {
    if !folder::is_markdown(path) {
        return Err(LearningError::Link(path.to_owned()));
    }
    let text = folder::text(&folder::read(path)?).replace("\r\n", "\n");
    if text.contains('\0') {
        return Err(LearningError::Encoding(path.to_owned()));
    }
    Ok(without_wrapper_tags(text.trim()))
}

/// A file cannot end the wrapper, or open another.
fn without_wrapper_tags(text: &str) -> String {
    let mut parts = text.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |safe, part| {
        let name = part.trim_start_matches(['/', ' ']).get(.."mnemosyne".len());
        let is_wrapper = name.is_some_and(|name| name.eq_ignore_ascii_case("mnemosyne"));
        safe + if is_wrapper { "&lt;" } else { "<" } + part
    })
}

/// Within `limit`. A short file stays whole, and two long ones share the room.
fn wrap(agent: &str, files: &[(String, String)], limit: usize) -> String {
    let agent =
        excerpt::start(agent, 100).replace(|c: char| "\"<>".contains(c) || c.is_control(), "_");
    let mut context = format!(
        "<mnemosyne agent=\"{agent}\">\nLessons from this person's earlier corrections. Follow them unless they now ask otherwise.\n"
    );
    let frames: usize = files
        .iter()
        .map(|(name, _)| excerpt::length(name) + FRAME)
        .sum();
    let mut room = limit.saturating_sub(excerpt::length(&context) + frames);
    for (index, (name, text)) in files.iter().enumerate() {
        let later: usize = files[index + 1..]
            .iter()
            .map(|(_, text)| excerpt::length(text))
            .sum();
        let (kept, left_out) = whole_lines(text, room - later.min(room / 2));
        room -= excerpt::length(kept);
        context += &format!("\n{kept}\n");
        if left_out > 0 {
            context += &format!(
                "[Left out for size: the last {left_out} line(s) of {name}. Read them there.]\n"
            );
        }
    }
    context + "</mnemosyne>"
}

/// The first lines that fit, and how many did not. Half a lesson could say the opposite.
fn whole_lines(text: &str, room: usize) -> (&str, usize) {
    let (mut used, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        used += excerpt::length(line);
        if used > room {
            break;
        }
        end += line.len();
    }
    (text[..end].trim_end(), text[end..].lines().count())
}

/// What was learned or contradicted since the person was last told, or nothing.
pub(super) fn take_news(project: &Project) -> Result<String, LearningError> {
    let (state, folder) = (project.state(), Folder::of(project));
    // Most sessions start without news, and so without a write.
    if News::read(&state).0.is_empty() {
        return Ok(String::new());
    }
    let mut news = News::change(&state, |news| std::mem::take(&mut news.0))?;
    news.retain(|headline| {
        let content = folder::read(&folder.root().join(&headline.file)).unwrap_or_default();
        let lines = lesson_file::lines(&content);
        lines.iter().any(|line| line.rule == headline.rule)
    });
    let more = match news.len().saturating_sub(MOST_NEWS) {
        _ if news.is_empty() => return Ok(String::new()),
        0 => String::new(),
        more => format!("And {more} more. "),
    };
    let shown = news.iter().take(MOST_NEWS);
    let shown: String = shown.flat_map(|headline| [&headline.text, "\n"]).collect();
    Ok(format!(
        "{shown}{more}`hookctl learn list` shows the evidence, and `hookctl learn undo ID` removes a lesson."
    ))
}
