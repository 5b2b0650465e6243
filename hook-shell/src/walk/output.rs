//! What a command prints, where that follows from its words.

use std::mem;

use super::{Walk, effects};
use crate::syntax::unescape;
use crate::{Dialect, Invocation, Options, Origin, Word, limits};

/// The standard output so far.
#[derive(Default)]
pub(super) struct Capture {
    text: Word,
    unknown: bool,
}

impl Capture {
    pub(super) fn into_text(self) -> Option<Word> {
        (!self.unknown).then_some(self.text)
    }
}

impl Walk<'_> {
    /// Runs `inner` in a subshell, and returns what it prints if that is known.
    pub(super) fn captured(&mut self, inner: impl FnOnce(&mut Self)) -> Option<Word> {
        let outer = self.capture.replace(Capture::default());
        let unreachable = mem::take(&mut self.state.unreachable);
        self.subshell(inner);
        self.state.unreachable = unreachable;
        mem::replace(&mut self.capture, outer)?.into_text()
    }

    /// Runs `inner`, of which any part may be skipped or repeated, so its output is not known.
    pub(super) fn perhaps<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let length = |walk: &Self| {
            walk.capture
                .as_ref()
                .map(|capture| capture.text.text().len())
        };
        let before = length(self);
        let result = inner(self);
        let printed = length(self) != before;
        if let Some(capture) = &mut self.capture {
            capture.unknown |= printed;
        }
        result
    }

    /// Adds to standard output: `None` for text that is not known.
    pub(super) fn print(&mut self, text: Option<Word>) {
        let affordable = self.spend(text.as_ref().map_or(0, |text| text.text().len()));
        match (&mut self.capture, text) {
            _ if self.state.unreachable => {}
            (Some(capture), Some(text)) if affordable => capture.text.push(&text),
            (Some(capture), _) => capture.unknown = true,
            (None, _) => {}
        }
    }

    /// Prints what `run` would. Returns whether that is known, in which case it cannot fail.
    pub(super) fn print_output(&mut self, run: &Invocation) -> bool {
        let text = self.capture.is_some().then(|| self.output(run)).flatten();
        let known = text.is_some();
        self.print(text);
        known
    }

    fn output(&mut self, run: &Invocation) -> Option<Word> {
        let operands = || Options::new("").read(&run.args).operands;
        let here = || {
            Word::unknown(
                "$(pwd)",
                Origin::Output,
                self.next_index() - 1..self.next_index(),
            )
        };
        let mut line = match (&*run.program, &run.args[..]) {
            ("echo", args) => return Some(echo(args, self.state.is_zsh)),
            ("print", _) if self.state.is_zsh => {
                let read = Options::new("").stop_at_operand().read(&run.args);
                read.options()
                    .all(|(flag, _)| "lr".contains(flag))
                    .then_some(())?;
                let text = Word::join(&read.operands, if read.has("l") { "\n" } else { " " });
                if read.has("r") {
                    text
                } else {
                    text.map_known(unescape)
                }
            }
            ("printf", args) => return self.printf(args),
            ("tee", _) | ("cat", []) => return run.stdin.clone(),
            ("cat", [file]) if file == "-" => return run.stdin.clone(),
            ("cat", [file]) => return self.contents(file),
            ("base64", [flag]) if matches!(flag.known()?, "-d" | "-D" | "--decode") => {
                let bytes = crate::wrappers::decode_base64(run.stdin.as_ref()?.known()?)?;
                return Some(String::from_utf8(bytes).ok()?.into());
            }
            ("pwd" | "get-location", args) if args.iter().any(|arg| arg == "-P") => {
                Word::from_path(&run.place.path(&".".into())?)
            }
            ("pwd" | "get-location", _) => run.place.pwd().map_or_else(here, Word::from_path),
            ("mktemp", _) => self.mktemp(run)?,
            ("git", [verb, flag]) if verb == "rev-parse" => {
                self.spend(limits::DISK_COST);
                let root = effects::repository(&run.place)?;
                match flag.known()? {
                    "--show-toplevel" => Word::from_path(&root),
                    "--git-dir" | "--absolute-git-dir" | "--git-common-dir" => {
                        Word::from_path(&root.join(".git"))
                    }
                    _ => return None,
                }
            }
            // Only the last part of a program's path decides what it is.
            ("which" | "command" | "type" | "whence", _) => match &operands()[..] {
                [name] => Word::join(
                    [
                        &Word::unknown(
                            "$PATH",
                            Origin::Output,
                            self.next_index() - 1..self.next_index(),
                        ),
                        name,
                    ],
                    "/",
                ),
                _ => return None,
            },
            ("dirname", [path]) => match path.known()?.trim_end_matches('/').rsplit_once('/') {
                Some((dir, _)) if !dir.is_empty() => dir.into(),
                _ => if path.text().starts_with('/') {
                    "/"
                } else {
                    "."
                }
                .into(),
            },
            ("basename", [path, suffix @ ..]) if !path.text().starts_with('-') => {
                let name = path.known()?.trim_end_matches('/').rsplit('/').next()?;
                let suffix = suffix.first().map_or(Some(""), Word::known)?;
                name.strip_suffix(suffix)
                    .filter(|stem| !stem.is_empty())
                    .unwrap_or(name)
                    .into()
            }
            ("realpath", [path]) => self.real_path(path)?,
            ("readlink" | "realpath", [flag, path])
                if matches!(flag.known()?, "-f" | "-e" | "-m") =>
            {
                self.real_path(path)?
            }
            ("date", [format]) if is_numeric_date(format.known()?) => {
                Word::unknown("$(date)", Origin::Number, 0..0)
            }
            ("seq" | "nproc", args) if args.iter().all(Word::is_number) => {
                Word::unknown(&format!("$({})", run.program), Origin::Number, 0..0)
            }
            _ if run.dialect == Dialect::PowerShell => self.cmdlet_output(run)?,
            _ => return None,
        };
        line.push_str("\n");
        Some(line)
    }

    pub(super) fn real_path(&mut self, path: &Word) -> Option<Word> {
        path.known().filter(|_| self.spend(limits::DISK_COST))?;
        Some(Word::from_path(&self.state.place.path(path)?))
    }

    fn mktemp(&mut self, run: &Invocation) -> Option<Word> {
        let read = Options::new("p= tmpdir? suffix= t").read(&run.args);
        let template = read.operands.first();
        let mut name = Word::default();
        if let Some(dir) = read.value("p").or(read.value("tmpdir")) {
            name = Word::join([dir, &name], "/");
        } else if template.is_none() || read.has("t") || read.has("tmpdir") {
            let dir = self
                .variable("TMPDIR")
                .and_then(|items| items.first().cloned());
            let dir = dir
                .as_ref()
                .and_then(Word::known)
                .filter(|dir| !dir.is_empty());
            name = format!("{}/", dir.unwrap_or("/tmp").trim_end_matches('/')).into();
        }
        name.push(template.unwrap_or(&"tmp.XXXXXXXXXX".into()));
        // The `-t` of macOS takes a prefix, and adds the random letters itself.
        if !name.text().contains("XXX") {
            name.push_str(".XXXXXXXX");
        }
        name.push(read.value("suffix").unwrap_or(&Word::default()));
        self.disk.note_temp(&name, &run.place);
        Some(name)
    }

    pub(super) fn printf(&mut self, args: &[Word]) -> Option<Word> {
        let args = args.strip_prefix(&["--".into()]).unwrap_or(args);
        let (format, mut rest) = args.split_first()?;
        let format = format.map_known(unescape);
        let mut text = Word::default();
        loop {
            let (mut copied, count) = (0, rest.len());
            for at in format.find(|c| c == '%') {
                if at < copied {
                    continue;
                }
                text.push(&format.slice(copied..at));
                let value = match format.text().as_bytes().get(at + 1)? {
                    b'%' => "%".into(),
                    b's' | b'd' => rest.split_off_first().cloned().unwrap_or_default(),
                    b'b' => rest.split_off_first()?.map_known(unescape),
                    b'q' => rest.split_off_first()?.quoted(),
                    _ => return None,
                };
                text.push(&value);
                copied = at + 2;
            }
            text.push(&format.slice(copied..format.text().len()));
            if !self.spend(format.text().len()) {
                return None;
            }
            if rest.is_empty() || rest.len() == count {
                return Some(text);
            }
        }
    }
}

/// The one of zsh `unescapes` unless it is told not to.
fn echo(args: &[Word], unescapes: bool) -> Word {
    let is_flags = |word: &&Word| {
        let flags = word.known().and_then(|text| text.strip_prefix('-'));
        flags.is_some_and(|flags| {
            !flags.is_empty() && flags.chars().all(|flag| "neE".contains(flag))
        })
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flags).count());
    let has = |flag: char| flags.iter().any(|word| word.text().contains(flag));
    let mut text = Word::join(words, " ");
    if has('e') || unescapes && !has('E') {
        text = text.map_known(unescape);
    }
    if !has('n') {
        text.push_str("\n");
    }
    text
}

/// Whether `date` prints digits, with no slash or blank between them.
fn is_numeric_date(format: &str) -> bool {
    format.starts_with("+%") && format[1..].chars().all(|c| "%YymdHMSsNFT-_".contains(c))
}
