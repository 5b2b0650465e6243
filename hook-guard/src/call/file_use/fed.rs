//! The files behind a word that another program fills in, as in `find … | xargs rm`.

use std::rc::Rc;

use hook_shell::{Analysis, Invocation, Options, Word};

use super::{Effect, FileUse, Filter, search, windows};

/// What the program that makes `word` lists. `None` if the guard cannot tell.
pub(super) fn listed<'a>(
    analysis: &Analysis,
    word: &Word,
    effect: Effect,
) -> Option<Vec<FileUse<'a>>> {
    let is_whole = word.prefix().is_empty() && matches!(word.suffix(), "" | "/" | "/*");
    is_whole.then(|| from_pipe(analysis.producers(word), effect))?
}

/// What the stages of a pipe list, if the first lists files and the rest only pass some on.
pub(super) fn from_pipe<'a>(stages: &[Invocation], effect: Effect) -> Option<Vec<FileUse<'a>>> {
    let (lister, later) = stages.split_first()?;
    later
        .iter()
        .all(only_narrows)
        .then(|| selected(lister, later, effect))?
}

/// What a `find`, an `fd`, an `ls` or one of their kin lists.
pub(super) fn selected<'a>(
    lister: &Invocation,
    later: &[Invocation],
    effect: Effect,
) -> Option<Vec<FileUse<'a>>> {
    let (roots, filter) = match &*lister.program {
        "find" | "gfind" => (lister.search_roots()?, Some(Filter::find(&lister.args))),
        "fd" | "fdfind" => (lister.search_roots()?, Some(fd(lister))),
        "get-childitem" | "get-item" => return Some(windows::listed(lister, later, effect)),
        "ls" => {
            let ls = Options::new("a,A,all,almost-all").read(&lister.args);
            let tests = &IN_FOLDER[..if ls.has("all") { 4 } else { 7 }];
            match &ls.operands[..] {
                [] => (vec![".".into()], Some(Filter::of(tests))),
                globs => (
                    globs.iter().all(Word::is_glob).then(|| globs.to_vec())?,
                    None,
                ),
            }
        }
        // It lists no more than what its pathspec covers.
        "git" if effect == Effect::Delete && lister.args.first()? == "ls-files" => {
            match &Options::new("x,exclude=").read(&lister.args).operands[1..] {
                [spec] if spec.text().starts_with("*.") => {
                    (vec![".".into()], Some(Filter::globs([spec.text()])))
                }
                [spec] if !spec.text().contains(['*', ':']) && spec != "." => {
                    (vec![spec.clone()], Some(Filter::globs([])))
                }
                _ => return None,
            }
        }
        _ if effect == Effect::Edit => {
            let (roots, filter) = search::listed(lister)?;
            (roots, Some(filter))
        }
        _ => return None,
    };
    let filter = filter.map(|mut filter| {
        for (search, keeps) in later.iter().filter_map(search::sieve) {
            filter.sift(search, keeps);
        }
        Rc::new(filter)
    });
    let file_use = |root| {
        let mut file_use = FileUse::new(effect, root, lister.place.clone());
        file_use.filter = filter.clone();
        file_use
    };
    Some(roots.into_iter().map(file_use).collect())
}

/// What a bare `ls` lists, in the words of `find`. The last three leave out the hidden files.
const IN_FOLDER: [&str; 7] = ["-mindepth", "1", "-maxdepth", "1", "!", "-name", ".*"];

fn fd(run: &Invocation) -> Filter {
    const FD: Options =
        Options::new("e,extension= t,type= E,exclude= d,max-depth= g,glob H,hidden,u");
    let runs = |word: &Word| matches!(word.known(), Some("-x" | "-X" | "--exec" | "--exec-batch"));
    let read = FD.read(run.args.split(runs).next().unwrap_or_default());
    let mut tests = vec!["-mindepth".to_owned(), "1".to_owned()];
    if !read.has("hidden") {
        tests.extend(["!", "-path", "*/.*"].map(String::from));
    }
    let plain = read
        .operands
        .first()
        .map(|pattern| pattern.text().trim_matches(['^', '$']).replace(r"\.", "."));
    if let Some(name) = plain.filter(|name| {
        name != "." && !name.contains(['|', '(', '[', '+', '\\']) && !name.contains(".*")
    }) {
        tests.extend(["-iname".to_owned(), format!("*{}*", name.trim_matches('*'))]);
    }
    let extensions: Vec<_> = read.values("extension").map(Word::text).collect();
    if !extensions.is_empty() {
        tests.extend([
            "-iname".to_owned(),
            format!("*.{{{}}}", extensions.join(",")),
        ]);
    }
    Filter::of(&tests)
}

/// Whether it passes on some of the names that it is given, and no others.
fn only_narrows(run: &Invocation) -> bool {
    matches!(
        &*run.program,
        "grep"
            | "egrep"
            | "sort"
            | "uniq"
            | "head"
            | "tail"
            | "tee"
            | "tr"
            | "cat"
            | "where-object"
            | "select-object"
            | "sort-object"
    )
}
