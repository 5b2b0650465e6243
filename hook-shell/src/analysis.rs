//! What a line would run.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::table::Table;
use crate::{Dialect, Origin, Place, Word, wrappers};

/// Everything that a line may run, and what could not be read.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Analysis {
    /// In the order in which they would start: a substitution before the command that holds it, a
    /// wrapper before what it wraps. A loop's body appears once for each item, and a command after a
    /// `cd` that may have failed appears once for each directory that it may run in.
    pub invocations: Vec<Invocation>,
    /// Code that may run and is missing from `invocations`.
    pub gaps: Vec<Gap>,
    pub(crate) writes: Vec<Write>,
}

/// Output that goes into a file.
#[derive(Debug, Clone)]
pub(crate) struct Write {
    /// How many invocations come before it is done.
    pub(crate) after: usize,
    pub(crate) path: PathBuf,
    pub(crate) access: Access,
    pub(crate) text: Option<Word>,
}

impl Analysis {
    /// Everything that feeds the standard input of `invocation`, first stage first: the earlier
    /// stages of its pipe with their wrappers and substitutions, or the commands in `< <(…)`.
    pub fn upstream(&self, invocation: &Invocation) -> &[Invocation] {
        self.slice(&invocation.upstream)
    }

    /// The wrapper that starts `invocation`, such as the `xargs` of `xargs rm`.
    pub fn parent(&self, invocation: &Invocation) -> Option<&Invocation> {
        self.invocations.get(invocation.parent?)
    }

    /// The invocations whose output makes the first unknown part of `word`: the `curl` of
    /// `"$(curl …)"` or `<(curl …)`, the `find` of `find -exec rm {} +` or `find | xargs rm`.
    pub fn producers(&self, word: &Word) -> &[Invocation] {
        word.first_hole()
            .map_or(&[], |hole| self.slice(&hole.producers))
    }

    /// What redirections and `tee` have put into `file` by the time that `invocation` starts, first
    /// to last: whether it replaced the content or was appended, and the text if that is known.
    /// `file` is spelled as [`Place::lexical`] gives it.
    pub fn written_before<'a>(
        &'a self,
        invocation: &Invocation,
        file: &'a Path,
    ) -> impl Iterator<Item = (Access, Option<&'a Word>)> + use<'a> {
        let at = self.invocations.element_offset(invocation);
        let writes = self.writes.iter();
        writes
            .take_while(move |write| Some(write.after) <= at)
            .filter(move |write| write.path == file)
            .map(|write| (write.access, write.text.as_ref()))
    }

    fn slice(&self, range: &Range<usize>) -> &[Invocation] {
        self.invocations.get(range.clone()).unwrap_or_default()
    }
}

/// One run of a program, a shell builtin or a cmdlet.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Invocation {
    /// The program's name in lower case, with no directory, `.exe` or `@version`. An alias of
    /// PowerShell or `cmd` gives the full name: `remove-item` for `ri`, `rmdir` for `rd`.
    /// Empty if the name is unknown, and for the redirection of a compound command or a function.
    /// A redirection that stands alone belongs to `:`.
    pub program: String,
    /// The name as it was given, such as `./bin/rails`. Empty for a compound command's redirection.
    pub name: Word,
    /// The arguments, after expansion. Globs are left as patterns.
    pub args: Vec<Word>,
    /// The files that the shell opens for it. In `sudo cat a > b` they belong to `sudo`.
    pub redirections: Vec<Redirection>,
    /// Its standard input, where the line spells it out: a here-document, a here-string, or what
    /// `echo` or `printf` pipes in.
    pub stdin: Option<Word>,
    /// Where it runs. Use this to turn its words into paths.
    pub place: Place,
    /// The git branch that the line switched to before this, in the same repository.
    pub branch: Option<Word>,
    /// The language of the shell that starts it.
    pub dialect: Dialect,
    /// The line of the text that it stands on, from 1. What a wrapper or `eval` starts has the line
    /// of that.
    pub line: usize,
    /// Whether it runs as long as the commands before it work. False in a branch whose test is not
    /// known to hold, after `||`, in a `while` loop and after an `exit` that is certain.
    pub is_certain: bool,
    /// Whether it stands inside `$(…)`, backticks or `<(…)`, so that what it prints is not shown.
    pub is_substituted: bool,
    pub(crate) env: Table<Arc<Word>>,
    pub(crate) upstream: Range<usize>,
    pub(crate) parent: Option<usize>,
}

impl Invocation {
    /// The value that the line gives an environment variable, by a prefix, `env` or an earlier
    /// `export`. Empty if the line unsets it. `None` means that it is inherited.
    pub fn env(&self, name: &str) -> Option<&Word> {
        self.env.get(name).map(|entry| &*entry.value)
    }

    /// Every environment variable that the line sets for it, in no particular order.
    pub fn assignments(&self) -> impl Iterator<Item = (&str, &Word)> {
        self.env.iter().map(|(name, entry)| (name, &*entry.value))
    }

    /// The directories that a `find` or `fd` searches, `.` if it names none.
    /// `None` for any other program.
    pub fn search_roots(&self) -> Option<Vec<Word>> {
        wrappers::search_roots(self)
    }
}

/// The command with its words expanded, quoted for a person to read.
impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Some(&self.name).filter(|name| !name.text().is_empty());
        let words = name.into_iter().chain(&self.args).map(|word| ("", word));
        let files = self.redirections.iter().map(|file| match file.access {
            Access::Read => ("< ", &file.target),
            Access::Write => ("> ", &file.target),
            Access::Append => (">> ", &file.target),
        });
        for (index, (operator, word)) in words.chain(files).enumerate() {
            let space = if index == 0 { "" } else { " " };
            match word.known() {
                Some(text)
                    if text.is_empty() || text.contains(|c| " \t\n\"'$;&|<>*?".contains(c)) =>
                {
                    write!(f, "{space}{operator}{}", crate::quoted(text))?;
                }
                _ => write!(f, "{space}{operator}{word}")?,
            }
        }
        Ok(())
    }
}

/// A file that the shell opens. Copies of descriptors, such as `2>&1`, are left out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Redirection {
    /// What is done to the file.
    pub access: Access,
    /// The file.
    pub target: Word,
    /// Whether it takes the place of standard input or output. False for `2> file`.
    pub is_standard: bool,
}

/// How a redirection opens its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// `<`
    Read,
    /// `>`, `>|` and `&>`, which empty the file first.
    Write,
    /// `>>` and `&>>`. `<>` counts as both this and a read.
    Append,
}

/// Code that may run but could not be read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// Why it could not be read.
    pub kind: GapKind,
    /// The code, the program's name, or the limit that was passed. For unknown code,
    /// [`Analysis::producers`] tells where it comes from.
    pub word: Word,
    /// The line of the text that it stands on, from 1.
    pub line: usize,
}

/// Why code could not be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum GapKind {
    /// It does not parse.
    Syntax,
    /// It is too long, too deeply nested, or expands to too much.
    Limit,
    /// A program's name is not known, as in `$EDITOR file`. Its invocation is listed all the same,
    /// with an empty [`Invocation::program`].
    UnknownProgram,
    /// A shell runs text that is not known, as in `curl … | sh` or `eval "$(ssh-agent)"`.
    /// A script file that is run by name is an ordinary program, and no gap.
    UnknownScript,
    /// A function starts copies of itself in a pipe in the background.
    ForkBomb,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 80;
        let text = self.word.text().trim();
        let shown = &text[..text.floor_char_boundary(SHOWN)];
        let more = if shown.len() < text.len() { "…" } else { "" };
        match self.kind {
            GapKind::Syntax => write!(f, "`{shown}{more}` does not parse"),
            GapKind::Limit => write!(f, "the command is past the limit on {text}"),
            GapKind::UnknownProgram => write!(f, "the program `{shown}{more}` is not known"),
            GapKind::UnknownScript if self.word.origin() == Some(Origin::Fed) => {
                write!(f, "a shell runs text from its input, which is not known")
            }
            GapKind::UnknownScript => write!(f, "a shell runs `{shown}{more}`, which is not known"),
            GapKind::ForkBomb => write!(f, "the function `{shown}{more}` multiplies without end"),
        }
    }
}
