//! Typed views of a tool call's arguments.
//!
//! They also read the names that Cursor, Copilot CLI and VS Code use for the same tools.

mod inputs;
mod patch;

use std::path::Path;

use serde_json::Value;

pub use inputs::*;
pub(crate) use patch::PATCH;
pub use patch::{FileEffect, Patch, PatchedFile};

use crate::InputError;
use crate::event::record::Fields;

macro_rules! tools {
    ($($name:ident($input:ident) $(needs $keys:expr)? $(, also $($alias:literal)+)?;)*) => {
        /// A tool call.
        ///
        /// For a rule that should hold whichever tool is used, prefer [`command`](Self::command),
        /// [`path`](Self::path) and [`writes`](Self::writes) to a match on one variant.
        #[derive(Debug, Clone, Copy, PartialEq)]
        #[non_exhaustive]
        pub enum Tool<'a> {
            $(#[doc = concat!("`", stringify!($name), "`")] $name($input<'a>),)*
            /// A tool of an MCP server.
            #[non_exhaustive]
            Mcp {
                /// The whole name, `mcp__SERVER__TOOL`.
                name: &'a str,
                /// The server's name.
                server: &'a str,
                /// The tool's name on that server.
                tool: &'a str,
                /// Its arguments.
                input: &'a Value,
            },
            /// Any other tool.
            #[non_exhaustive]
            Other {
                /// Its name.
                name: &'a str,
                /// Its arguments.
                input: &'a Value,
            },
            /// `apply_patch`. A policy sees it only if it
            /// [takes whole patches](crate::Policy::takes_whole_patches).
            Patch(Patch<'a>),
        }

        impl<'a> Tool<'a> {
            /// Reads a call.
            pub fn new(name: &'a str, input: &'a Value) -> Self {
                let has = |keys| field(input, keys).is_some_and(Value::is_string);
                match name {
                    // There the terminals of Cursor and VS Code run PowerShell, unless told otherwise.
                    "Shell" | "run_in_terminal" | "runTerminalCommand"
                        if cfg!(windows) && has(COMMAND) => Self::PowerShell(Shell(input)),
                    $(stringify!($name) $($(| $alias)+)? $(if has($keys))? => {
                        Self::$name($input(input))
                    })*
                    PATCH => Self::Patch(Patch(input)),
                    _ => match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
                        Some((server, tool)) => Self::Mcp { name, server, tool, input },
                        None => Self::Other { name, input },
                    },
                }
            }

            /// The name that Claude Code has for the tool.
            pub fn name(&self) -> &'a str {
                match self {
                    $(Self::$name(_) => stringify!($name),)*
                    Self::Mcp { name, .. } | Self::Other { name, .. } => name,
                    Self::Patch(_) => PATCH,
                }
            }

            /// The arguments as JSON.
            pub fn input(&self) -> &'a Value {
                match self {
                    $(Self::$name(input) => input.0,)*
                    Self::Mcp { input, .. } | Self::Other { input, .. } => input,
                    Self::Patch(patch) => patch.0,
                }
            }
        }

        /// The argument without which a call of this built-in tool cannot be judged.
        fn needed_argument(name: &str) -> Option<&'static [&'static str]> {
            $($(if name == stringify!($name) {
                return Some($keys);
            })?)*
            None
        }
    };
}

const COMMAND: &[&str] = &["command"];

tools! {
    Bash(Shell) needs COMMAND, also "Shell" "bash" "run_in_terminal" "runTerminalCommand";
    PowerShell(Shell) needs COMMAND, also "powershell";
    Monitor(Monitor);
    Read(Read) needs PATH, also "view" "read_file";
    Write(Write) needs PATH, also "create" "create_file";
    Edit(Edit) needs PATH, also "StrReplace" "edit" "replace_string_in_file" "insert_edit_into_file";
    MultiEdit(MultiEdit), also "multi_replace_string_in_file";
    NotebookEdit(NotebookEdit) needs PATH, also "edit_notebook_file";
    Delete(Delete) needs PATH, also "delete_file";
    Glob(Glob), also "glob" "file_search";
    Grep(Grep), also "grep" "grep_search";
    Agent(Agent), also "Task";
    Skill(Skill);
    WebFetch(WebFetch);
    WebSearch(WebSearch);
    TaskCreate(TaskCreate);
    TaskUpdate(TaskUpdate);
    TodoWrite(TodoWrite);
}

/// Text that a tool puts into a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileWrite<'a> {
    /// The file.
    pub path: &'a Path,
    /// The text that is replaced, for an edit.
    pub old_text: Option<&'a str>,
    /// The new text.
    pub new_text: &'a str,
}

impl<'a> Tool<'a> {
    /// The names that a rule may know the call by: its own, and for a patch also those of the
    /// tools that it stands in for.
    pub fn names(&self) -> Vec<&'a str> {
        let mut names = vec![self.name()];
        if let Self::Patch(patch) = self {
            for file in patch.files() {
                names.push(match file.effect {
                    FileEffect::Add => "Write",
                    FileEffect::Update => "Edit",
                    FileEffect::Delete => "Delete",
                });
            }
        }
        names
    }

    /// The command line that `Bash`, `PowerShell` or `Monitor` would run.
    pub fn command(&self) -> Option<&'a str> {
        match self {
            Self::Bash(shell) | Self::PowerShell(shell) => Some(shell.command()),
            Self::Monitor(monitor) => monitor.command(),
            _ => None,
        }
    }

    /// The file or folder that a file tool names.
    pub fn path(&self) -> Option<&'a Path> {
        match self {
            Self::Read(file) => Some(file.path()),
            Self::Delete(file) => Some(file.path()),
            Self::Glob(search) => search.path(),
            Self::Grep(search) => search.path(),
            Self::Patch(patch) => patch.files().first().map(|file| file.path),
            _ => self.writes().first().map(|write| write.path),
        }
    }

    /// What a file tool writes. Empty for every other tool, the shell included.
    ///
    /// For a patch that did not come from an event, the texts are only in [`Patch::files`].
    pub fn writes(&self) -> Vec<FileWrite<'a>> {
        let whole = |path, new_text| FileWrite {
            path,
            old_text: None,
            new_text,
        };
        let part = |path, edit: &Edit<'a>| FileWrite {
            path,
            old_text: Some(edit.old_string()),
            new_text: edit.new_string(),
        };
        match self {
            Self::Write(file) => vec![whole(file.path(), file.content())],
            Self::NotebookEdit(cell) => vec![whole(cell.path(), cell.new_source())],
            Self::Edit(edit) => vec![part(edit.path(), edit)],
            Self::MultiEdit(all) => (all.edits().iter())
                .map(|edit| part(all.path().unwrap_or(edit.path()), edit))
                .collect(),
            Self::Patch(patch) => patch.writes(),
            _ => Vec::new(),
        }
    }
}

/// Refuses a call that would otherwise pass a gate as an unknown tool.
pub(crate) fn validate(payload: &Fields) -> Result<(), InputError> {
    let Some(name) = payload.get("tool_name").and_then(Value::as_str) else {
        return Err(InputError::field(
            "tool_name",
            "it is missing or not a string",
        ));
    };
    let input = payload.get("tool_input").unwrap_or(&Value::Null);
    if name == PATCH && Patch(input).text().is_empty() {
        return Err(InputError::field("tool_input", "it holds no patch"));
    }
    let needed = needed_argument(name);
    // Any shell, another host's too, may do without a command but not have a malformed one.
    let is_shell = matches!(name, "Monitor" | "Shell");
    let keys = needed.or(is_shell.then_some(COMMAND)).unwrap_or_default();
    let problem = match field(input, keys) {
        None if needed.is_some() => "it is missing",
        Some(value) if !value.is_string() => "it is not a string",
        _ => return Ok(()),
    };
    Err(InputError::field(
        format!("tool_input.{}", keys[0]),
        problem,
    ))
}
