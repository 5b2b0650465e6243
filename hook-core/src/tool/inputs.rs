//! The arguments of the built-in tools.

use std::path::Path;

use serde_json::Value;

/// The keys under which the hosts send a file's path.
pub(super) const PATH: &[&str] = &[
    "file_path",
    "filePath",
    "notebook_path",
    "path",
    "target_file",
];

/// The first of `keys` that is set.
pub(super) fn field<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter()
        .find_map(|key| input.get(key).filter(|value| !value.is_null()))
}

/// A type that an argument is read as. One that is missing or has another shape reads as empty.
trait Argument<'a> {
    fn read(value: Option<&'a Value>) -> Self;
}

macro_rules! arguments {
    ($($type:ty => |$value:ident| $read:expr;)*) => {$(
        impl<'a> Argument<'a> for $type {
            fn read($value: Option<&'a Value>) -> Self {
                $read
            }
        }
    )*};
}

arguments! {
    Option<&'a str> => |value| value?.as_str();
    &'a str => |value| value.and_then(Value::as_str).unwrap_or_default();
    Option<&'a Path> => |value| value?.as_str().map(Path::new);
    &'a Path => |value| Path::new(<&str>::read(value));
    Option<u64> => |value| value?.as_u64();
    bool => |value| value.and_then(Value::as_bool).unwrap_or_default();
    Vec<&'a str> => |value| items(value).filter_map(Value::as_str).collect();
    Vec<Todo<'a>> => |value| items(value).map(Todo).collect();
    Vec<Edit<'a>> => |value| items(value).map(Edit).collect();
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

macro_rules! inputs {
    ($(
        $(#[$doc:meta])*
        $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty = $keys:expr,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub struct $name<'a>(pub(super) &'a Value);

        impl<'a> $name<'a> {$(
            $(#[$field_doc])*
            pub fn $field(&self) -> $type {
                Argument::read(field(self.0, $keys))
            }
        )*}
    )*};
}

inputs! {
    /// The arguments of `Bash` and `PowerShell`.
    Shell {
        /// The command line.
        command: &'a str = &["command"],
        /// What the agent says that it does.
        description: Option<&'a str> = &["description", "explanation"],
        /// The time limit in milliseconds.
        timeout_ms: Option<u64> = &["timeout"],
        /// Whether the agent goes on without waiting.
        run_in_background: bool = &["run_in_background", "isBackground"],
        /// Whether it asks to run outside the sandbox.
        dangerously_disable_sandbox: bool = &["dangerouslyDisableSandbox"],
    }

    /// The arguments of `Monitor`.
    Monitor {
        /// The Bash command to watch. `None` when it watches a WebSocket.
        command: Option<&'a str> = &["command"],
        /// What the agent says that it watches.
        description: &'a str = &["description"],
        /// The time limit in milliseconds.
        timeout_ms: Option<u64> = &["timeout_ms"],
    }

    /// The arguments of `Read`.
    Read {
        /// The file.
        path: &'a Path = PATH,
        /// The first line to read.
        offset: Option<u64> = &["offset"],
        /// How many lines to read.
        limit: Option<u64> = &["limit"],
        /// The pages of a PDF, such as `1-5`.
        pages: Option<&'a str> = &["pages"],
    }

    /// The arguments of `Write`.
    Write {
        /// The file.
        path: &'a Path = PATH,
        /// Its whole new text.
        content: &'a str = &["content", "contents", "file_text"],
    }

    /// The arguments of `Edit`.
    Edit {
        /// The file. Empty for an edit of a [`MultiEdit`] that names the file itself.
        path: &'a Path = PATH,
        /// The text to replace.
        old_string: &'a str = &["old_string", "oldString", "old_str"],
        /// The text to put there.
        new_string: &'a str = &["new_string", "newString", "new_str", "code"],
        /// Whether every occurrence is replaced.
        replace_all: bool = &["replace_all"],
    }

    /// The arguments of `MultiEdit`, which older hosts and VS Code have.
    MultiEdit {
        /// The file, unless each edit names its own.
        path: Option<&'a Path> = PATH,
        /// The edits.
        edits: Vec<Edit<'a>> = &["edits", "replacements"],
    }

    /// The arguments of `NotebookEdit`.
    NotebookEdit {
        /// The notebook.
        path: &'a Path = PATH,
        /// The cell to change, or to insert after.
        cell_id: Option<&'a str> = &["cell_id", "cellId"],
        /// The cell's new text.
        new_source: &'a str = &["new_source", "newCode"],
        /// `code` or `markdown`.
        cell_type: Option<&'a str> = &["cell_type"],
        /// `replace`, `insert` or `delete`.
        edit_mode: Option<&'a str> = &["edit_mode", "editType"],
    }

    /// The arguments of Cursor's `Delete`.
    Delete {
        /// The file.
        path: &'a Path = PATH,
    }

    /// The arguments of `Glob`.
    Glob {
        /// The glob.
        pattern: &'a str = &["pattern", "query"],
        /// The folder to search, if not the working directory.
        path: Option<&'a Path> = PATH,
    }

    /// The arguments of `Grep`.
    Grep {
        /// The regular expression.
        pattern: &'a str = &["pattern", "query"],
        /// The file or folder to search, if not the working directory.
        path: Option<&'a Path> = PATH,
        /// A glob that the searched files must match.
        glob: Option<&'a str> = &["glob", "includePattern"],
        /// A file type that they must have, such as `rust`.
        file_type: Option<&'a str> = &["type"],
        /// `content`, `count`, or by default `files_with_matches`.
        output_mode: Option<&'a str> = &["output_mode"],
        /// Whether letter case is ignored.
        ignore_case: bool = &["-i"],
        /// Whether a match may span lines.
        multiline: bool = &["multiline"],
    }

    /// The arguments of `Agent`.
    Agent {
        /// The task in a few words.
        description: &'a str = &["description"],
        /// The task.
        prompt: &'a str = &["prompt"],
        /// The subagent's type.
        subagent_type: Option<&'a str> = &["subagent_type"],
        /// The model that it should use.
        model: Option<&'a str> = &["model"],
        /// A name to address it by.
        name: Option<&'a str> = &["name"],
        /// Such as `worktree`.
        isolation: Option<&'a str> = &["isolation"],
    }

    /// The arguments of `Skill`.
    Skill {
        /// The skill's name.
        name: &'a str = &["skill"],
        /// Its arguments.
        args: Option<&'a str> = &["args"],
    }

    /// The arguments of `WebFetch`.
    WebFetch {
        /// The page.
        url: &'a str = &["url"],
        /// What to take from it.
        prompt: &'a str = &["prompt"],
    }

    /// The arguments of `WebSearch`.
    WebSearch {
        /// What to search for.
        query: &'a str = &["query"],
        /// The only domains to include.
        allowed_domains: Vec<&'a str> = &["allowed_domains"],
        /// Domains to leave out.
        blocked_domains: Vec<&'a str> = &["blocked_domains"],
    }

    /// The arguments of `TaskCreate`.
    TaskCreate {
        /// The task's title.
        subject: &'a str = &["subject"],
        /// Its details.
        description: &'a str = &["description"],
    }

    /// The arguments of `TaskUpdate`.
    TaskUpdate {
        /// The task's id.
        task_id: &'a str = &["taskId"],
        /// Its new title.
        subject: Option<&'a str> = &["subject"],
        /// Its new details.
        description: Option<&'a str> = &["description"],
        /// `pending`, `in_progress`, `completed` or `deleted`.
        status: Option<&'a str> = &["status"],
    }

    /// The arguments of `TodoWrite`.
    TodoWrite {
        /// The whole list.
        todos: Vec<Todo<'a>> = &["todos"],
    }

    /// One item of a [`TodoWrite`].
    Todo {
        /// What is to be done.
        content: &'a str = &["content"],
        /// `pending`, `in_progress` or `completed`.
        status: &'a str = &["status"],
    }
}

impl<'a> Grep<'a> {
    /// Every file or folder to search, since Copilot CLI takes several. Empty for the working
    /// directory.
    pub fn paths(&self) -> Vec<&'a Path> {
        let listed = <Vec<&str>>::read(self.0.get("paths"));
        match listed.is_empty() {
            true => Vec::from_iter(self.path()),
            false => listed.into_iter().map(Path::new).collect(),
        }
    }
}
