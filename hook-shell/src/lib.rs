//! Tells which programs a shell command line would run, without running it.
//!
//! ```
//! use hook_shell::{Context, Options, analyze};
//!
//! let context = Context::new("/srv/app");
//! let analysis = analyze("out=dist; echo 'rm -rf /' && sudo rm -fr \"$out\"", &context);
//!
//! let programs: Vec<_> = analysis.invocations.iter().map(|run| &run.program).collect();
//! assert_eq!(programs, ["echo", "sudo", "rm"]);
//!
//! let rm = Options::new("r,R,recursive f,force").read(&analysis.invocations[2].args);
//! assert!(rm.has("recursive"));
//! assert_eq!(rm.operands[0].known(), Some("dist"));
//! assert!(analysis.gaps.is_empty());
//! ```
//!
//! [`analyze`] reads Bash, PowerShell and `cmd`. It follows wrappers, variables and `cd`, and
//! reports every branch, taken or not. What it cannot know it says: a [`Word`] may be partly
//! unknown, a [`Place`] may have no directory, and code that it cannot read is a [`Gap`].
//! It starts no process and opens no file; it only looks at directories and symbolic links.

#![warn(missing_docs)]

mod analysis;
mod context;
mod interpreter;
mod limits;
mod options;
mod pattern;
mod place;
mod program;
mod syntax;
mod table;
mod walk;
mod word;
mod wrappers;

pub use analysis::{Access, Analysis, Gap, GapKind, Invocation, Redirection};
pub use context::{Context, Dialect};
pub use interpreter::{Interpreter, Language};
pub use options::{Arguments, Options};
pub use place::Place;
pub use word::{Origin, Word};

/// Works out what `line` would run. It never fails: see [`Analysis::gaps`].
pub fn analyze(line: &str, context: &Context) -> Analysis {
    walk::line(line, context)
}

/// Any text as one word of a POSIX shell, in single quotes.
///
/// ```
/// assert_eq!(hook_shell::quoted("it's $5"), r"'it'\''s $5'");
/// ```
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
