//! The settings of Codex, Gemini CLI and Copilot CLI: where they are, which hooks they register,
//! and which of those the host really runs. Claude Code's are in [`settings`](crate::settings).

mod codex;
mod copilot;
mod entry;
mod gemini;

use std::path::{Path, PathBuf};

use hook_core::Host;
use hook_core::event::EventKind;
use hook_core::settings::Handler;
use jsonc_parser::ParseOptions;
use serde_json::{Value, json};

use self::entry::Entry;
use super::{Environment, Project};
use crate::git::Repository;
use crate::settings::{self, Layer, Refusal, SettingsError};

/// The hosts that have settings of their own.
pub const OTHERS: [Host; 3] = [Host::Codex, Host::Gemini, Host::Copilot];

/// Why none of them loads a file that Claude Code would.
pub const HAS_BOM: &str = "it starts with a byte order mark; save it as UTF-8 without one";

/// What a host finds for a session.
#[derive(Debug, Default)]
pub struct Loaded {
    /// The command hooks, the user's first.
    pub hooks: Vec<Registered>,
    /// The files and entries that it cannot use.
    pub broken: Vec<Broken>,
}

/// One command hook in a host's settings.
#[derive(Clone, Debug)]
pub struct Registered {
    /// Whose settings hold it.
    pub layer: Layer,
    /// The file.
    pub file: PathBuf,
    /// Where in the file, such as `/hooks/Stop/0/hooks/0`.
    pub pointer: String,
    /// The event's name as it is written.
    pub event_name: String,
    /// `None` for a name that the host does not know, or for an event that only it has.
    pub event: Option<EventKind>,
    /// Empty if it has none.
    pub matcher: String,
    /// The handler as it is written.
    pub written: Value,
    /// What the host makes of it, in Claude Code's terms. Its `timeout` is always set.
    pub handler: Handler,
    /// Why the host does not run it.
    pub skipped: Option<Skipped>,
}

/// Why a host does not run a hook that is registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skipped {
    /// The person has not told the host to trust the project.
    Untrusted,
    /// The person has not reviewed the hook in Codex, or it has changed since.
    Unreviewed,
    /// A setting switches it off.
    Disabled,
}

/// A settings file, or an entry of one, that the host cannot use.
#[derive(Debug)]
pub struct Broken {
    /// The file.
    pub file: PathBuf,
    /// Where in the file.
    pub at: At,
    /// What is wrong.
    pub cause: String,
    /// Whether the host loses the whole file, and not only that entry.
    pub drops_file: bool,
}

/// Where a fault is in its file.
#[derive(Debug, PartialEq, Eq)]
pub enum At {
    /// A line, in a file that does not parse.
    Line(usize),
    /// A value, by a pointer such as `/hooks/Stop/0`.
    Value(String),
}

/// The hooks of a session of `host` that starts in this folder.
pub fn load(environment: &Environment, host: Host, start: &Path) -> Loaded {
    let mut loaded = Loaded::default();
    let user_dir = user_dir(environment, host);
    match host {
        Host::Codex => codex::load(&mut loaded, &user_dir, start),
        Host::Gemini => gemini::load(&mut loaded, environment, &user_dir, start),
        Host::Copilot => copilot::load(&mut loaded, environment, &user_dir, &top_of(start)),
        _ => {}
    }
    loaded
}

/// The folder of the user's settings, such as `~/.codex`.
pub fn user_dir(environment: &Environment, host: Host) -> PathBuf {
    let folder = |name| {
        let value = environment.variable(name).filter(|dir| !dir.is_empty());
        value.map(PathBuf::from)
    };
    let home = environment.home();
    match host {
        Host::Codex => folder("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
        Host::Gemini => (folder("GEMINI_CLI_HOME").as_deref().unwrap_or(home)).join(".gemini"),
        Host::Copilot => folder("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot")),
        _ => environment.config_dir().to_owned(),
    }
}

/// The folder in a project that holds the files of one of the [`OTHERS`], such as `.codex`.
pub fn project_folder(host: Host) -> Option<&'static str> {
    match host {
        Host::Codex => Some(".codex"),
        Host::Gemini => Some(".gemini"),
        Host::Copilot => Some(".github"),
        _ => None,
    }
}

/// The files and folders that say which hooks these hosts run in the project. They need not exist.
pub fn settings_paths(project: &Project) -> Vec<PathBuf> {
    let mut dirs = vec![project.root(), project.started_in(), project.work_tree()];
    dirs.extend(project.repository().map(Repository::top));
    dirs.dedup();
    let lists = [codex::PATHS, gemini::PATHS, copilot::PATHS];
    let mut paths = Vec::from(MACHINE_WIDE.map(PathBuf::from));
    for (host, (users, projects)) in OTHERS.into_iter().zip(lists) {
        let user_dir = user_dir(project.environment(), host);
        paths.extend(users.iter().map(|name| user_dir.join(name)));
        for dir in &dirs {
            paths.extend(projects.iter().map(|name| dir.join(name)));
        }
    }
    paths
}

/// The folders in which an administrator sets up Codex and Gemini CLI.
const MACHINE_WIDE: [&str; 2] = if cfg!(windows) {
    [r"C:\ProgramData\OpenAI\Codex", r"C:\ProgramData\gemini-cli"]
} else if cfg!(target_os = "macos") {
    ["/etc/codex", "/Library/Application Support/GeminiCli"]
} else {
    ["/etc/codex", "/etc/gemini-cli"]
};

/// A host's settings in the user's folder, and in a project.
type Paths = (&'static [&'static str], &'static [&'static str]);

fn top_of(start: &Path) -> PathBuf {
    Repository::discover(start).map_or_else(|| start.to_owned(), |git| git.top().to_owned())
}

/// JSON that may have comments, and nothing else that JSON forbids.
pub const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_extended_string_escapes: false,
    allow_non_finite_numbers: false,
};

#[derive(Clone, Copy)]
enum Syntax {
    Json,
    JsonWithComments,
    Toml,
}

/// One handler of a file, before its host has had its say.
struct Found<'a> {
    event_name: &'a str,
    /// The indices of its group and of itself.
    at: (usize, usize),
    group: &'a Value,
    written: &'a Value,
}

impl Loaded {
    /// The content of a file, which is `null` if the file is missing or broken.
    fn read(&mut self, file: &Path, syntax: Syntax) -> Value {
        let parse = |text: &str| match syntax {
            _ if text.trim().is_empty() => Ok(Value::Null),
            Syntax::Json | Syntax::JsonWithComments if text.starts_with('\u{feff}') => {
                Err((1, HAS_BOM.to_owned()))
            }
            Syntax::Json => serde_json::from_str(text).map_err(|it| (it.line(), it.to_string())),
            Syntax::JsonWithComments => jsonc_parser::parse_to_serde_value(text, &WITH_COMMENTS)
                .map_err(|it| (it.line_display(), it.to_string())),
            Syntax::Toml => toml::from_str(text).map_err(|it| {
                let before = &text[..it.span().unwrap_or_default().start];
                (before.split('\n').count(), it.message().to_owned())
            }),
        };
        let text = settings::text(file).map_err(|cause| (1, cause.to_string()));
        let value = text.and_then(|it| parse(&it.unwrap_or_default()));
        value.unwrap_or_else(|(line, cause)| self.drop_file(file, At::Line(line), cause))
    }

    /// As [`Self::read`], for a file that the host drops over one value that `check` refuses.
    fn read_checked(
        &mut self,
        file: &Path,
        syntax: Syntax,
        check: fn(&Entry) -> Result<(), Refusal>,
    ) -> Value {
        let content = self.read(file, syntax);
        let Err(refusal) = check(&Entry::top(&content)) else {
            return content;
        };
        let at = At::Value(refusal.pointer.clone());
        self.drop_file(file, at, SettingsError::Refused(refusal).to_string())
    }

    /// Records why the host drops a file, and returns what is left of its content.
    fn drop_file(&mut self, file: &Path, at: At, cause: String) -> Value {
        self.broken.push(Broken {
            file: file.to_owned(),
            at,
            cause,
            drops_file: true,
        });
        Value::Null
    }

    /// Adds the hooks of a file. `read` gives a handler in Claude Code's terms, and its fate.
    fn add(
        &mut self,
        host: Host,
        (layer, file): (Layer, &Path),
        content: &Value,
        read: impl Fn(&Found) -> Option<(Value, Option<Skipped>)>,
    ) {
        for (event_name, groups) in content["hooks"].as_object().into_iter().flatten() {
            for (outer, group) in items(groups).iter().enumerate() {
                // Only Copilot CLI takes a handler outside a group.
                let is_bare = host == Host::Copilot && group.get("hooks").is_none();
                let handlers = match is_bare {
                    true => std::slice::from_ref(group),
                    false => items(&group["hooks"]),
                };
                if handlers.is_empty() && group.get("command").is_some() {
                    self.broken.push(Broken {
                        file: file.to_owned(),
                        at: At::Value(format!("/hooks/{event_name}/{outer}")),
                        cause: format!(
                            "a handler of `{event_name}` stands outside a group's `hooks`"
                        ),
                        drops_file: false,
                    });
                }
                for (inner, written) in handlers.iter().enumerate() {
                    let at = (outer, inner);
                    let found = Found {
                        event_name,
                        at,
                        group,
                        written,
                    };
                    let Some((mut handler, skipped)) = read(&found) else {
                        continue;
                    };
                    handler["type"] = json!("command");
                    let inside = (!is_bare).then(|| format!("/hooks/{inner}"));
                    self.hooks
                        .extend(serde_json::from_value(handler).map(|handler| Registered {
                            layer,
                            file: file.to_owned(),
                            pointer: format!(
                                "/hooks/{event_name}/{outer}{}",
                                inside.unwrap_or_default()
                            ),
                            event_name: event_name.clone(),
                            event: host.event(event_name),
                            matcher: group["matcher"].as_str().unwrap_or_default().into(),
                            written: written.clone(),
                            handler,
                            skipped,
                        }));
                }
            }
        }
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests;
