//! Names that fall apart at their blanks on the way to a program, as in `find … | xargs rm`.

use std::path::Path;
use std::rc::Rc;

use hook_shell::{Analysis, Invocation, Options, Origin, Word};

use super::disk::{Allowance, entries_below};
use super::{FileUse, Filter};

/// Whether the names that `word` stands for are split at blanks before `run` gets them.
pub(super) fn splits(analysis: &Analysis, run: &Invocation, word: &Word) -> bool {
    const XARGS: Options =
        Options::new("0,null,d,delimiter,I,J,i,replace? n= P= L= s= E= a=").stop_at_operand();
    let mut wrappers = std::iter::successors(analysis.parent(run), |run| analysis.parent(run));
    match word.origin() {
        Some(Origin::Output) => !word.source().starts_with('"'),
        Some(Origin::Fed) => wrappers.any(|wrapper| {
            matches!(&*wrapper.program, "xargs" | "gxargs")
                && !XARGS.read(&wrapper.args).has("null")
        }),
        _ => false,
    }
}

/// What `run` gets in place of the names in `listed` that hold a blank, as far as that exists.
pub(super) fn pieces<'a>(listed: &FileUse<'a>, run: &Invocation) -> Vec<FileUse<'a>> {
    const MOST_ENTRIES: usize = 5000;
    let mut pieces = Vec::new();
    for target in listed.targets().unwrap_or_default() {
        let below = entries_below(&target.path).map(|(path, _)| path);
        let below = below.take(if listed.filter.is_some() {
            MOST_ENTRIES
        } else {
            0
        });
        let paths = [target.path.clone()].into_iter().chain(below);
        for path in paths.take_while(|_| listed.allowance.spend(Allowance::ENTRY)) {
            let inside = path.strip_prefix(&target.path).unwrap_or(&path);
            let printed = Path::new(target.word.text()).join(inside);
            let printed = printed.to_string_lossy();
            // A folder above a match that has a blank is not itself listed.
            let is_listed = || {
                listed
                    .filter
                    .as_ref()
                    .is_none_or(|it| it.selects(target, &path, false))
            };
            if printed.contains(char::is_whitespace) && is_listed() {
                pieces.extend(printed.split_whitespace().map(str::to_owned));
            }
        }
    }
    pieces.sort();
    pieces.dedup();
    let as_use = |piece: String| {
        let word = Word::from(piece);
        let found = run.place.entry(&word)?.symlink_metadata().ok()?;
        let mut file_use = FileUse::new(listed.effect, word, run.place.clone());
        // Nobody named this file, so it counts as one of a sweep.
        file_use.filter = found.is_file().then(|| Rc::new(Filter::globs([])));
        Some(file_use)
    };
    pieces.into_iter().filter_map(as_use).collect()
}
