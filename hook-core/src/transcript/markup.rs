//! The host writes its own notes into `user` rows, as tags. This tells them from a person's words.

use super::{
    AgentFinished, Human, Kind, LoadedBy, SkillLoad, SlashCommand, TaskNotification, Typed,
};

/// How the host's texts begin. A person's message may begin with any other tag, such as `<div>`.
const HOST_OPENINGS: &[&str] = &[
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<system-reminder>",
    "<ide_opened_file>",
    "<ide_selection>",
    "<ide_diagnostics>",
    "<user-prompt-submit-hook>",
    "<teammate-message",
    "[Request interrupted",
    "Tool loaded.",
    "Operation stopped by hook",
];

/// The host's notes that may share a text with the person's words.
const NOTES: [&str; 4] = [
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
];

/// Reads the text blocks of one message. `typed` is `None` if no person can have written them.
pub(super) fn read(texts: Vec<String>, typed: Option<Typed>, kinds: &mut Vec<Kind>) {
    let mut words = Vec::new();
    for text in texts {
        let text = NOTES.into_iter().fold(text, without);
        let opening = text.trim_start();
        if opening.starts_with("<task-notification>") {
            for notification in opening.split_inclusive("</task-notification>") {
                task_notification(notification, kinds);
            }
        } else if opening.starts_with("<command-message>") || opening.starts_with("<command-name>")
        {
            slash_command(opening, kinds);
        } else if !opening.is_empty() && !HOST_OPENINGS.iter().any(|own| opening.starts_with(own)) {
            words.push(text);
        }
    }
    if let Some(typed) = typed.filter(|_| !words.is_empty()) {
        kinds.push(Kind::Human(Human {
            text: words.join("\n"),
            typed,
        }));
    }
}

/// It cuts up to the last end tag, so a note that quotes one cannot pass for the person.
fn without(text: String, name: &str) -> String {
    let around = text
        .split_once(&format!("<{name}>"))
        .and_then(|(before, rest)| Some((before, rest.rsplit_once(&format!("</{name}>"))?.1)));
    match around {
        Some((before, after)) if before.trim().is_empty() => after.trim_start().to_owned(),
        Some((before, after)) => before.trim_end().to_owned() + after,
        None => text,
    }
}

fn slash_command(text: &str, kinds: &mut Vec<Kind>) {
    let Some(name) = element(text, "command-name") else {
        return;
    };
    let name = name.trim_start_matches('/').to_owned();
    let args = element(text, "command-args").unwrap_or_default().to_owned();
    kinds.push(Kind::SlashCommand(SlashCommand {
        name: name.clone(),
        args,
    }));
    // Commands that the host runs itself, such as /model, put their name first.
    if text.starts_with("<command-message>") {
        kinds.push(Kind::SkillLoad(SkillLoad {
            name,
            by: LoadedBy::SlashCommand,
        }));
    }
}

fn task_notification(text: &str, kinds: &mut Vec<Kind>) {
    let Some(text) = element(text, "task-notification") else {
        return;
    };
    let field = |name| element(text, name).map(unescape);
    let (tool_use_id, result) = (field("tool-use-id"), field("result"));
    kinds.push(Kind::TaskNotification(TaskNotification {
        task_id: field("task-id"),
        tool_use_id: tool_use_id.clone(),
        status: field("status"),
        summary: field("summary"),
        result: result.clone(),
    }));
    if let Some((tool_use_id, output)) = tool_use_id.zip(result) {
        kinds.push(Kind::AgentFinished(AgentFinished {
            tool_use_id,
            output,
        }));
    }
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0)
}

fn unescape(text: &str) -> String {
    text.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}
