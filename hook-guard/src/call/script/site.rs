//! The place in a call where a command stands, and what a file holds by the time that it runs.

use std::path::Path;

use hook_project::file;
use hook_shell::{Access, Invocation};

use super::LARGEST;
use crate::call::file_use::{Effect, FileUse};
use crate::call::{Call, NEARBY_USES, Via, sed};

/// A command of a line, with the commands that led to that line.
pub(in crate::call) struct Site<'s, 'a> {
    pub(in crate::call) call: &'s Call<'a>,
    pub(in crate::call) run: &'a Invocation,
    outer: Option<&'s Site<'s, 'a>>,
}

/// The text of a file.
#[derive(Default)]
pub(super) struct Content {
    pub(super) text: String,
    /// Whether the call itself replaces what is on disk.
    pub(super) is_replaced: bool,
    /// Whether the call changes it in a way that cannot be worked out.
    pub(super) is_outdated: bool,
}

impl Content {
    fn of(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub(super) fn unread(&self) -> Option<&'static str> {
        (self.text.len() as u64 > LARGEST).then_some("the script is larger than 256 KiB")
    }
}

impl<'s, 'a> Site<'s, 'a> {
    pub(in crate::call) fn new(
        call: &'s Call<'a>,
        run: &'a Invocation,
        outer: Option<&'s Self>,
    ) -> Self {
        Self { call, run, outer }
    }

    /// This one, and then those around it.
    pub(in crate::call) fn and_outer(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |site| site.outer)
    }

    pub(super) fn scripts_around(&self) -> usize {
        let is_in_script = |site: &&Self| matches!(site.call.via, Via::Script);
        self.and_outer().filter(is_in_script).count()
    }

    /// Whether the script that holds the command is certain to run it.
    pub(super) fn is_certain(&self) -> bool {
        let is_inline = matches!(self.call.via, Via::Alias(_) | Via::OneLiner(_));
        self.run.is_certain && (!is_inline || self.outer.is_none_or(Self::is_certain))
    }

    /// What the file will hold when the command starts. `None` if there is no such text file.
    pub(super) fn read(&self, path: &Path) -> Option<Content> {
        let mut content = match self.outer {
            Some(outer) => outer.read(path),
            None => on_disk(path),
        };
        content = self.copied_onto(path).or(content);
        for (access, text) in self.call.analysis.written_before(self.run, path) {
            let content = content.get_or_insert_default();
            if access == Access::Write {
                (content.text, content.is_replaced) = (String::new(), true);
            }
            content.text += text.map_or("", |text| text.text());
            content.is_outdated |= text.is_none();
        }
        let mut content = content?;
        let is_appended = |edit: &FileUse, run: &Invocation| {
            run.program == "tee" || run.redirections.iter().any(|to| to.target == edit.word)
        };
        for edit in self.uses_of(path, Effect::Edit) {
            let Some(run) = edit.run.filter(|run| !is_appended(edit, run)) else {
                continue;
            };
            match sed::output(run, &content.text) {
                Some(text) => (content.text, content.is_replaced) = (text, false),
                None => content.is_outdated = true,
            }
        }
        Some(content)
    }

    /// What the last few commands before this one do to `path`.
    fn uses_of(&self, path: &Path, effect: Effect) -> impl Iterator<Item = &FileUse<'a>> {
        let (uses, runs) = (&self.call.uses, self.call.runs());
        let place_of = |run: Option<&Invocation>| runs.element_offset(run?);
        let end = uses.partition_point(|it| place_of(it.run) < place_of(Some(self.run)));
        let earlier = uses[end.saturating_sub(NEARBY_USES)..end].iter();
        earlier.filter(move |it| it.effect == effect && it.paths().iter().any(|to| to == path))
    }

    /// As in `cp /tmp/x.sh . && ./x.sh`.
    fn copied_onto(&self, path: &Path) -> Option<Content> {
        let copies = self.uses_of(path, Effect::Write);
        let copy = copies.filter(|it| it.source.is_some()).last()?;
        let source = copy.place.lexical(copy.source.as_ref()?)?;
        let mut written = self.call.analysis.written_before(copy.run?, &source);
        match written.by_ref().last() {
            Some((_, text)) => Some(Content::of(text?.text().to_owned())),
            None => on_disk(&source),
        }
    }
}

pub(super) fn on_disk(path: &Path) -> Option<Content> {
    const HEAD: u64 = 1024;
    // Most programs that are run by their path are compiled, and their first bytes show it.
    let mut bytes = file::read_start(path, HEAD)
        .ok()
        .filter(|head| !head.contains(&0))?;
    if bytes.len() as u64 == HEAD {
        bytes = file::read_start(path, LARGEST + 1).ok()?;
    }
    Some(Content::of(String::from_utf8_lossy(&bytes).into_owned()))
}
