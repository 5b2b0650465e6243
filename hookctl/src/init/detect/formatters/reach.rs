//! The files that the project really gives to a formatter, which may be far fewer than it could read.

use std::collections::BTreeSet;

use super::set_up::{PRETTIER, Tool};
use crate::init::detect::Survey;
use crate::init::detect::commands::Step;
use crate::init::detect::evidence::Sighting;
use crate::init::detect::evidence::file_filter::{narrowed, of_glob};
use crate::init::detect::tree::{anywhere_in, follow, lists};

/// Options of formatters whose value is no file to format.
const WITH_VALUE: &str =
    "--config --ignore-path --cache-location --plugin --exclude --extend-exclude";

/// A project that formats more folders than this, one by one, formats everything.
const MOST_FOLDERS: usize = 8;

/// The globs of all of the project's uses of a tool, and the file of the first. `None` if no use
/// is known, or if one of them takes every file.
pub(super) fn limit(survey: &Survey, tool: &Tool, names: &str) -> Option<(Vec<String>, String)> {
    let mut uses = Vec::new();
    // A script that only passes its arguments on names no files.
    let names_files = |it: &(&Sighting, &Step)| !it.1.args.is_empty() || !it.0.filter.is_empty();
    for (sighting, step) in survey.runs(tool).filter(names_files) {
        let globs = of_use(survey, tool, sighting, step);
        let within = |glob: &String| narrowed(glob, names);
        uses.push((Vec::from_iter(globs.iter().map(within)), &sighting.file));
    }
    let file = uses.first()?.1.clone();
    let all = || uses.iter().flat_map(|(globs, _)| globs);
    let included: BTreeSet<_> = all().filter(|it| !it.starts_with('!')).collect();
    let excluded: BTreeSet<_> = all().filter(|it| it.starts_with('!')).collect();
    let whole_folders = included.iter().filter(|glob| glob.ends_with(names)).count();
    let is_whole = included.iter().any(|glob| *glob == names) || whole_folders > MOST_FOLDERS;
    let all_names = names.to_owned();
    let included = if is_whole {
        BTreeSet::from([&all_names])
    } else {
        included
    }
    .into_iter();
    (!is_whole || !excluded.is_empty()).then(|| (included.chain(excluded).cloned().collect(), file))
}

fn of_use(survey: &Survey, tool: &Tool, sighting: &Sighting, step: &Step) -> Vec<String> {
    let everything = || vec![anywhere_in(&step.dir, "*")];
    // The other tools are for one language, in which a file outside the named folders is formatted
    // alike. Only what a hook excepts is left alone.
    if *tool != PRETTIER {
        let excluded = sighting.filter.iter().filter(|glob| glob.starts_with('!'));
        return ["*".to_owned()]
            .into_iter()
            .chain(excluded.cloned())
            .collect();
    }
    let before = [""].into_iter().chain(step.words());
    let operands = step
        .words()
        .zip(before)
        .filter(|(word, before)| !word.starts_with('-') && !lists(WITH_VALUE, before));
    let globs = |(word, _): (&str, _)| match follow(&step.dir, word) {
        _ if word.contains(['*', '{', '!']) => of_glob(&step.dir, word, false),
        Some(dir) if survey.tree.absolute(&dir).is_dir() => vec![anywhere_in(&dir, "*")],
        Some(file) if survey.tree.has("", &file) => of_glob(&step.dir, word, false),
        _ => Vec::new(),
    };
    match Vec::from_iter(operands.flat_map(globs)) {
        named if !named.is_empty() => named,
        _ if !sighting.filter.is_empty() => sighting.filter.clone(),
        _ => everything(),
    }
}
