//! Finds the programs and scripts that a command line needs and cannot have. It runs nothing.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hook_shell::{Analysis, Context, Interpreter, Invocation, Language, Word};
use regex_lite::Regex;

use super::script::{self, Obstacle, Use};
use crate::diagnosis::{Diagnosis, Place};

const BUILTINS: &str = ". : [ [[ alias break builtin cd command continue declare disown echo eval \
    exec exit export false getopts hash kill let local mapfile popd printf pushd pwd read readarray \
    readonly return set shift shopt source test time trap true type typeset ulimit umask unset wait";
/// These start a program from the same `PATH`. Others, such as `npx` and `uv`, bring their own.
const PLAIN_WRAPPERS: &[&str] = &[
    "sh", "bash", "dash", "command", "env", "exec", "nice", "nohup", "setsid", "time", "timeout",
    "xargs",
];

/// Where a line runs.
pub struct Setting {
    pub dir: PathBuf,
    pub home: PathBuf,
    /// What is set beside this process's own variables.
    pub env: BTreeMap<String, String>,
    pub search_path: OsString,
    pub start: Start,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Shell,
    /// By a shell in which `npx` downloads nothing.
    Offline,
    /// The line stands for a program that is started with no shell.
    Exec,
}

/// A program or a script of the line.
pub struct Need {
    pub name: String,
    /// Its file, if the line names it by a path.
    pub file: Option<PathBuf>,
    pub obstacle: Option<Obstacle>,
    /// Whether the line may do without it, or may have made it by then.
    pub is_optional: bool,
    /// Whether it is found from the working directory.
    pub is_relative: bool,
    /// Whether a variable with a blank in it fell apart, for want of quotes.
    pub is_split: bool,
    /// The interpreter that is given it.
    pub reader: Option<String>,
}

impl Need {
    /// The finding, as yet without its effect.
    pub fn finding(&self, place: &Place) -> Option<Diagnosis> {
        let obstacle = self.obstacle.as_ref()?;
        let (problem, fix) = obstacle.describe(&self.name);
        let mut finding =
            Diagnosis::fault(obstacle.kind(), place.clone(), problem).fault_if(!self.is_optional);
        finding.missing = match obstacle {
            Obstacle::NoInterpreter(program) => Some(program.clone()),
            Obstacle::NotOnPath | Obstacle::NoFile => Some(self.name.clone()),
            _ => None,
        };
        Some(finding.fix(if self.is_split {
            "Put the path in double quotes: it has a blank in it."
        } else {
            &fix
        }))
    }
}

pub fn needs(line: &str, setting: &Setting) -> Vec<Need> {
    let env = setting.env.clone();
    let lookup = move |name: &str| env.get(name).cloned().or_else(|| std::env::var(name).ok());
    let analysis = hook_shell::analyze(
        line,
        &Context::new(&setting.dir)
            .with_home(&setting.home)
            .with_env(lookup),
    );
    let reader = Reader {
        line,
        setting,
        analysis: &analysis,
    };
    let mut needs: Vec<Need> = Vec::new();
    for (index, run) in analysis.invocations.iter().enumerate() {
        let earlier = &analysis.invocations[..index];
        let program = reader
            .program(run)
            .and_then(|usage| reader.need(run, earlier, &run.name, usage));
        let script =
            script_of(run).and_then(|(word, usage)| reader.need(run, earlier, word, usage));
        // After a `cd` that may fail, a command comes again for the folder that it is not meant for.
        for need in program.into_iter().chain(script) {
            if !needs.iter().any(|known| known.name == need.name) {
                needs.push(need);
            }
        }
    }
    needs
}

/// The file that an interpreter is told to run.
fn script_of(run: &Invocation) -> Option<(&Word, Use)> {
    let interpreter = Interpreter::named(&run.program)?;
    let file = interpreter.script(&run.args)?.first()?;
    match interpreter.language() {
        Language::Shell => Some((file, Use::ShellScript)),
        // Node finds `hook` as `hook.js` or as a folder, so only a whole name can be missing.
        Language::JavaScript if !is_script(file.text()) => None,
        _ => Some((file, Use::Read)),
    }
}

fn is_script(name: &str) -> bool {
    !name.contains("://") && Language::of_file(name).is_some()
}

struct Reader<'a> {
    line: &'a str,
    setting: &'a Setting,
    analysis: &'a Analysis,
}

impl Reader<'_> {
    fn wrappers<'b>(&'b self, run: &'b Invocation) -> impl Iterator<Item = &'b Invocation> {
        std::iter::successors(self.analysis.parent(run), |inner| {
            self.analysis.parent(inner)
        })
    }

    /// Whether `npx` has to find it installed. It may yet be in the cache, which is not searched.
    fn is_offline_npx(&self, run: &Invocation) -> bool {
        let is_plain_npx = |outer: &Invocation| {
            outer.program == "npx" && outer.args.first().map(Word::text) == Some(run.name.text())
        };
        self.setting.start == Start::Offline && self.analysis.parent(run).is_some_and(is_plain_npx)
    }

    /// How the program itself is used, if it has to be a file.
    fn program(&self, run: &Invocation) -> Option<Use> {
        let name = run.name.known().filter(|name| !name.is_empty())?;
        let is_login = |shell: &Invocation| {
            shell.program.ends_with("sh")
                && shell
                    .args
                    .iter()
                    .any(|flag| ["-l", "-lc", "-ic", "--login"].contains(&flag.text()))
        };
        if self.setting.start == Start::Exec && self.analysis.parent(run).is_none() {
            Some(Use::Spawned)
        } else if self.is_offline_npx(run) {
            (name == run.program).then_some(Use::Read)
        } else if !self
            .wrappers(run)
            .all(|outer| PLAIN_WRAPPERS.contains(&outer.program.as_str()) && !is_login(outer))
        {
            (is_script(name) && name.contains('/') && !name.starts_with('@')).then_some(Use::Read)
        } else {
            (!is_builtin(name)).then_some(Use::Started)
        }
    }

    fn need(
        &self,
        run: &Invocation,
        earlier: &[Invocation],
        word: &Word,
        usage: Use,
    ) -> Option<Need> {
        let name = word.known()?;
        let dir = run.place.dir()?;
        let is_program = std::ptr::eq(word, &run.name);
        let is_bare = is_program && !name.contains(['/', '\\']);
        let search_path = &self.setting.search_path;
        let obstacle = if is_bare {
            let changes_path =
                |run: &Invocation| matches!(run.name.text(), "source" | "." | "eval");
            if run.env("PATH").is_some() || earlier.iter().any(changes_path) {
                return None;
            }
            let file = script::on_path(name, search_path, dir);
            file.map_or(Some(Obstacle::NotOnPath), |file| {
                script::obstacle(&file, usage, search_path)
            })
        } else {
            script::obstacle(&run.place.path(word)?, usage, search_path)
        };

        let feeds_or_wraps = |other: &Invocation| {
            let mut related = self.analysis.upstream(run).iter().chain(self.wrappers(run));
            related.any(|related| std::ptr::eq(related, other))
        };
        let may_be_made = earlier
            .iter()
            .any(|other| !is_builtin(other.name.text()) && !feeds_or_wraps(other));
        let (before, after) = around(self.line, word.source());
        let is_optional = match obstacle {
            Some(Obstacle::NotOnPath) => {
                branches(before) || after.contains("||") || self.is_offline_npx(run)
            }
            Some(Obstacle::NoFile) => branches(before) || (may_be_made && !is_script(name)),
            _ => false,
        };
        let has_blank = |(variable, value): (&String, &String)| {
            value.contains(' ') && word.source().contains(variable)
        };
        Some(Need {
            name: name.to_owned(),
            file: run.place.path(word).filter(|_| !is_bare),
            is_optional,
            is_relative: !is_bare
                && !Path::new(name).has_root()
                && !earlier.iter().any(|other| other.program == "cd")
                && dir == self.setting.dir,
            is_split: !name.contains(' ') && self.setting.env.iter().any(has_blank),
            reader: (!is_program).then(|| run.program.clone()),
            obstacle,
        })
    }
}

/// The line before and after the first place where `word` stands whole.
fn around<'a>(line: &'a str, word: &str) -> (&'a str, &'a str) {
    let mut places = line
        .match_indices(word)
        .map(|(at, _)| (&line[..at], &line[at + word.len()..]));
    let whole = places.find(|(before, after)| {
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    });
    whole.unwrap_or(("", line))
}

/// Whether what follows this text runs only in some cases.
fn branches(text: &str) -> bool {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\|\||(^|[\s;&|({'])(if|case|test|which|type|hash|command -v|\[\[?)\s")
            .expect("a valid regex")
    });
    TEST.is_match(text)
}

fn is_builtin(name: &str) -> bool {
    BUILTINS.split_ascii_whitespace().any(|own| own == name)
}

#[cfg(all(test, unix))]
mod tests;
