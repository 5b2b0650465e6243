//! The parts of a call as a reason quotes them.

use hook_shell::Invocation;

use super::Call;
use super::file_use::{Effect, FileUse};

/// What a finding can be about.
pub(crate) trait Subject {
    /// As the agent wrote it, so that no value from the environment shows.
    fn shown(&self) -> String;

    /// The program that does it, if it is known what that would destroy.
    fn destroyer(&self) -> Option<&Invocation> {
        None
    }
}

impl Subject for Invocation {
    fn destroyer(&self) -> Option<&Invocation> {
        Some(self)
    }

    fn shown(&self) -> String {
        let words = std::iter::once(&self.name).chain(&self.args);
        let mut written: Vec<_> = words.map(hook_shell::Word::source).collect();
        // The words that one brace or variable expands to share their source.
        written.dedup();
        written.join(" ").trim().to_owned()
    }
}

impl Subject for &str {
    fn shown(&self) -> String {
        (*self).to_owned()
    }
}

impl Subject for FileUse<'_> {
    fn destroyer(&self) -> Option<&Invocation> {
        let is_known = self.targets().is_some() || self.remote && self.word.origin().is_none();
        self.run
            .filter(|_| is_known && self.effect == Effect::Delete)
    }

    fn shown(&self) -> String {
        let command = self.run.map(Subject::shown).unwrap_or_default();
        let redirects = |run: &Invocation| run.redirections.iter().any(|to| to.target == self.word);
        match self.run {
            Some(run) if redirects(run) => {
                let arrow = if self.effect == Effect::Read {
                    '<'
                } else {
                    '>'
                };
                format!("{} {arrow} {}", run.program, self.word.source())
                    .trim()
                    .to_owned()
            }
            Some(_) => command,
            None => self.word.text().to_owned(),
        }
    }
}

impl Call<'_> {
    /// The whole call: its command line, or else its file, or else its tool.
    pub(crate) fn shown(&self) -> String {
        let file = || self.uses.first().map(Subject::shown);
        (self.tool.command().map(str::to_owned).or_else(file))
            .unwrap_or_else(|| self.tool.name().to_owned())
    }
}
