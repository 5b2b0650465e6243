//! The text that the agent reads after a compaction.

use hook_project::excerpt;

use super::notes::Notes;

/// The rest of the host's 10,000 characters is left to `[[context]]` and the lessons.
pub(super) const LONGEST: usize = 7000;

const OPENING: &str = "Hand-over, saved just before the conversation was compacted.";
const REQUESTS: &str = "\n\nWhat the person said, in their own words and oldest first. Some of it \
    may be done, and a later message overrides an earlier one:";
/// For the lines that say how many messages are missing.
const ROOM_FOR_NOTE: usize = 140;

pub(super) fn write(notes: &Notes) -> String {
    let tasks = notes.tasks.open();
    let branch = notes.branch.as_ref();
    // Only a red check has output below its line, and it must not be the one that is left out.
    let mut checks = notes.checks.clone();
    checks.sort_by_key(|check| !check.contains('\n'));
    let work = [
        notes.plan.as_ref().map_or_else(String::new, |file| {
            let file = file.to_string_lossy();
            format!("\n\nThe approved plan: {}", excerpt::end(&file, 500))
        }),
        section("Open tasks", &tasks, tasks.len(), 1500),
        branch.map_or_else(String::new, |name| {
            format!("\n\nBranch: {}", excerpt::start(name, 200))
        }),
        section("Changed files", &notes.changed, notes.changed_count, 1200),
        section("Checks", &checks, checks.len(), 2000),
    ]
    .concat();

    let framing = OPENING.len() + REQUESTS.len() + ROOM_FOR_NOTE + excerpt::length(&work);
    let requests = match notes.requests.list(LONGEST.saturating_sub(framing)) {
        (list, _) if list.is_empty() => list,
        (list, 0) => format!("{REQUESTS}{list}"),
        (list, missing) => format!("{REQUESTS}{list}\n({missing} more did not fit.)"),
    };
    let quoted = match notes.requests.quoted() {
        count if count == 0 || requests.is_empty() => String::new(),
        count => format!("\n(The summary quotes {count} more, which may be later ones.)"),
    };
    format!("{OPENING}{requests}{quoted}{work}")
}

/// As many of the items as fit into `room`, of `count` in all.
fn section(title: &str, items: &[String], count: usize, room: usize) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut used = 0;
    let lines: Vec<_> = items
        .iter()
        .map(|item| {
            let (line, output) = item.split_at(item.find("\n    ").unwrap_or(item.len()));
            let line = excerpt::both_ends(&line.replace('\n', " "), 250).into_owned();
            format!("\n- {line}{}", excerpt::end(output, 900))
        })
        .take_while(|line| {
            used += excerpt::length(line);
            used <= room
        })
        .collect();
    match count.saturating_sub(lines.len()) {
        0 => format!("\n\n{title}:{}", lines.concat()),
        more => format!("\n\n{title}:{}\n- and {more} more", lines.concat()),
    }
}
