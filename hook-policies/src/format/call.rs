//! Recognising a `run` line that does nothing but call one program on the file.

use std::path::Path;

/// A program and its arguments, with no other shell syntax than quotes around `{file}`.
pub(super) struct PlainCall<'a> {
    program: &'a str,
    arguments: Vec<&'a str>,
}

impl<'a> PlainCall<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let unquoted = |word| {
            if matches!(word, "\"{file}\"" | "'{file}'") {
                "{file}"
            } else {
                word
            }
        };
        let mut words = line
            .split([' ', '\t'])
            .filter(|word| !word.is_empty())
            .map(unquoted);
        let call = Self {
            program: words.next()?,
            arguments: words.collect(),
        };
        let is_plain = |word: &str| !word.contains(|c| "|&;<>()$`#'\"\n".contains(c));
        (call.has("{file}")
            && is_plain(call.program)
            && call.arguments.iter().all(|word| is_plain(word)))
        .then_some(call)
    }

    /// The program's name without its folder. A script such as `rustfmt.sh` is not rustfmt.
    pub(super) fn name(&self) -> &str {
        let name = self
            .program
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or(self.program);
        name.trim_end_matches(".exe").trim_end_matches(".cmd")
    }

    /// Whether it runs this tool and subcommand, by itself or behind a runner such as `uv run`.
    pub(super) fn runs(&self, [tool, subcommand]: &[&str; 2]) -> bool {
        let is_tool = |word: &&str| word.split(['@', '=']).next() == Some(tool);
        let mut arguments = self.arguments.iter();
        (self.name() == *tool || arguments.any(is_tool)) && arguments.any(|word| word == subcommand)
    }

    /// Whether this is its first argument.
    pub(super) fn starts_with(&self, word: &str) -> bool {
        self.arguments.first() == Some(&word)
    }

    /// The line with an option ahead of the argument at `place`.
    pub(super) fn inserting(&self, place: usize, option: &str) -> String {
        let (before, after) = self.arguments.split_at(place);
        [&[self.program], before, &[option], after]
            .concat()
            .join(" ")
    }

    /// Whether each of its options is one of these.
    pub(super) fn has_only(&self, options: &[&str]) -> bool {
        let mut given = self
            .arguments
            .iter()
            .filter(|word| word.starts_with('-') && **word != "--");
        given.all(|word| {
            word.split('=')
                .next()
                .is_some_and(|name| options.contains(&name))
        })
    }

    /// Whether it has this word, or this option with `=` and a value.
    pub(super) fn has(&self, word: &str) -> bool {
        self.arguments
            .iter()
            .any(|argument| argument.split('=').next() == Some(word))
    }

    /// Whether it names something by a path from `dir`, and so would break in another folder.
    pub(super) fn depends_on(&self, dir: &Path) -> bool {
        // The first argument may be a subcommand that shares its name with a folder.
        let values = self
            .arguments
            .iter()
            .enumerate()
            .filter(|(index, word)| *index > 0 || word.starts_with('-'));
        let mut paths = values
            .filter_map(|(_, word)| word.rsplit('=').next())
            .map(Path::new);
        let program = Path::new(self.program);
        (program.is_relative() && program.components().count() > 1)
            || paths.any(|path| path.is_relative() && dir.join(path).exists())
    }

    /// The line with further options ahead of the file. They are shell text.
    pub(super) fn with_options(&self, options: &str) -> String {
        self.replacing_file(&format!("{options} {{file}}"))
    }

    /// The line with other shell text in place of the file.
    pub(super) fn replacing_file(&self, text: &str) -> String {
        // Options cannot follow the `--` before the file. An earlier one is a runner's, and stays.
        let next = self.arguments.iter().skip(1).chain([&""]);
        let arguments = self
            .arguments
            .iter()
            .zip(next)
            .filter_map(|pair| match pair {
                (&"--", &"{file}") => None,
                (&"{file}", _) => Some(text),
                (word, _) => Some(*word),
            });
        std::iter::once(self.program)
            .chain(arguments)
            .collect::<Vec<_>>()
            .join(" ")
    }
}
