//! What a patch touches, whether it comes as a tool call or through the shell.

use std::path::Path;

use hook_core::tool::{FileEffect, PatchedFile};
use hook_shell::Word;

use super::{Effect, FileUse, FileUses, Manner, printed};

/// `file_use` makes the use of one path.
pub(super) fn uses<'a>(
    patch: &str,
    file_use: impl Fn(Effect, &Path) -> FileUse<'a>,
) -> Vec<FileUse<'a>> {
    let mut uses = Vec::new();
    for file in PatchedFile::all_in(patch) {
        let mut written = match (file.effect, file.moved_to) {
            (FileEffect::Delete, _) => {
                uses.push(file_use(Effect::Delete, file.path));
                continue;
            }
            (_, Some(target)) => {
                let mut moved = file_use(Effect::Move, file.path);
                let mut written = file_use(Effect::Write, target);
                moved.manner = Manner::MoveTo(written.word.clone());
                written.source = Some(moved.word.clone());
                uses.push(moved);
                written
            }
            (FileEffect::Add, None) => file_use(Effect::Write, file.path),
            (_, None) => file_use(Effect::Edit, file.path),
        };
        written.text = Some(file.added.into());
        written.replaces = (file.effect == FileEffect::Update).then(|| file.removed.into());
        uses.push(written);
    }
    uses
}

/// Codex puts `apply_patch` on the agent's `PATH`. It takes the patch as its argument or its input.
pub(super) fn describe(uses: &mut FileUses) -> bool {
    let run = uses.run;
    if !matches!(&*run.program, "apply_patch" | "applypatch") {
        return false;
    }
    let given = run.args.first().or(run.stdin.as_ref());
    let piped = || printed(uses.analysis.upstream(run).last()?);
    let patch = given.map(|word| word.text().into()).or_else(piped);
    let file_use = |effect, path: &Path| {
        let word = Word::from(&*path.to_string_lossy());
        FileUse::new(effect, word, run.place.clone())
    };
    uses.adopt(self::uses(&patch.unwrap_or_default(), file_use), false);
    true
}
