//! Several moves onto one name that is no folder, so that each file replaces the one before.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hook_shell::{Options, Origin, Word};

use crate::call::Call;
use crate::call::file_use::{Effect, FileUse, Manner};
use crate::rules::{Findings, Rule, Verdict};

pub(super) static ONTO_ONE_NAME: Rule = Rule {
    id: "move-onto-one-name",
    verdict: Verdict::Ask,
    reason: "This moves several files onto one name that is no folder, so only the last survives.",
    instead: "Make the folder first with `mkdir -p`, and end its name with a slash.",
    stops: &[
        "mv README.md old; mv scratch.py old",
        "for f in src/*.ts; do mv \"$f\" sorted; done",
        "find src -name '*.ts' -exec mv {} sorted \\;",
    ],
    passes: &[
        "mkdir old && mv README.md old && mv scratch.py old",
        "for f in src/*.ts; do mv \"$f\" docs; done",
        "mv README.md t && mv scratch.py README.md && mv t scratch.py",
    ],
};

pub(super) fn check(call: &Call, findings: &mut Findings) {
    if !call
        .uses
        .iter()
        .any(|file_use| file_use.effect == Effect::Move)
    {
        return;
    }
    let folders = made_folders(call);
    // For each name, the file that the line has moved there and has not taken away again.
    let mut landed: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    for file_use in &call.uses {
        if takes_on(file_use) && !landed.is_empty() {
            file_use
                .paths()
                .iter()
                .for_each(|path| _ = landed.remove(path));
        }
        let Some(name) = destination(file_use).filter(|name| !folders.contains(name)) else {
            continue;
        };
        let mut sources = file_use
            .reached_where(|path| path.exists())
            .map(|path| hook_project::paths::resolve(&path));
        let collides = match sources.next() {
            // The name is a folder from then on.
            Some(first) if first.is_dir() => {
                landed.entry(name).or_insert(first);
                false
            }
            Some(first) => {
                let earlier = landed.entry(name.clone()).or_insert(first.clone());
                !earlier.is_dir()
                    && (*earlier != first
                        || is_repeated(call, file_use, &name) && sources.any(|next| next != first))
            }
            None => {
                file_use.word.origin() == Some(Origin::Fed) && is_repeated(call, file_use, &name)
            }
        };
        if collides {
            findings.add(&ONTO_ONE_NAME, file_use);
        }
    }
}

/// The name that a move of one file would replace without asking.
fn destination(file_use: &FileUse) -> Option<PathBuf> {
    const MV: Options =
        Options::new("careful,n,no-clobber,i,interactive,b,backup,t,target-directory S,suffix=");
    let Manner::MoveTo(to) = &file_use.manner else {
        return None;
    };
    let run = file_use.run.filter(|run| run.args.len() < 8)?;
    let forces = |word: &Word| word.text().eq_ignore_ascii_case("-force");
    let replaces = match &*run.program {
        // Given several files at once, `mv` insists on a folder.
        "mv" | "gmv" => {
            let read = MV.read(&run.args);
            read.operands.len() == 2 && !read.has("careful")
        }
        "move-item" => run.args.iter().any(forces),
        _ => false,
    } && !to.text().ends_with(['/', '\\']);
    let path = file_use
        .place
        .path(to)
        .filter(|_| replaces && !to.is_glob())?;
    (!path.is_dir()).then_some(path)
}

/// Whether `mv` runs once for each file that the word stands for, as in a loop or under `find`, and
/// nothing takes each file on from `name`.
fn is_repeated(call: &Call, file_use: &FileUse, name: &Path) -> bool {
    let is_item = |word: &Word| {
        word.origin() == Some(Origin::Fed) || word.is_glob() && word.source().contains('$')
    };
    file_use.run.is_some_and(|run| run.args.iter().any(is_item))
        && !(call.uses_after(file_use).iter()).any(|later| takes_on(later) && later.covers(name))
}

fn takes_on(file_use: &FileUse) -> bool {
    matches!(
        file_use.effect,
        Effect::Move | Effect::Read | Effect::MayRead
    )
}

/// The folders that the line makes, and those above them.
fn made_folders(call: &Call) -> BTreeSet<PathBuf> {
    let makers = (call.runs().iter())
        .filter(|run| matches!(&*run.program, "mkdir" | "install" | "new-item"));
    let made: Vec<_> = makers
        .flat_map(|run| run.args.iter().filter_map(|word| run.place.path(word)))
        .collect();
    let all = made.iter().flat_map(|folder| folder.ancestors());
    all.map(PathBuf::from).collect()
}
