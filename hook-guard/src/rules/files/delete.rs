//! What one delete would lose.

use std::path::{Path, PathBuf};

use hook_project::generated;
use hook_project::git::Repository;
use hook_project::paths;
use hook_shell::{Origin, Word};

use super::{OUTSIDE, UNKNOWN, UNSAVED, VITAL, named};
use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::{Effect, FileUse, Target};
use crate::call::location::{is_in_usual_temp, is_system, portable, portable_path};
use crate::call::unsaved::{self, Change, at_stake, holds_something};
use crate::rules::{Rule, git};

/// The rule that objects, and a sentence about this case.
pub(super) type Loss = (&'static Rule, String);

pub(super) fn loss(call: &Call, file_use: &FileUse) -> Option<Loss> {
    if is_vital(call, file_use) {
        return Some((&VITAL, String::new()));
    }
    if file_use.word.is_temp() {
        return None;
    }
    if !is_sweeping(call, file_use) {
        return named::loss(call, file_use);
    }
    let Some(targets) = file_use.targets() else {
        return unresolved(call, file_use);
    };
    let empties_temp = emptied_folder(file_use).is_some_and(|folder| is_temp_root(&folder));
    let at_risk =
        |target: &&Target| file_use.recursive || file_use.filter.is_some() || !target.path.is_dir();
    let mut inside = Vec::new();
    for target in targets.iter().filter(at_risk) {
        if call.is_in_project(&target.path) {
            inside.extend(holds_something(&target.path).then_some(target));
        } else if empties_temp || is_lost_outside(call, file_use, &target.path) {
            return Some((&OUTSIDE, String::new()));
        } else if let Some(detail) = lost_in_worktrees(call, file_use, target) {
            return Some((&UNSAVED, detail));
        }
    }
    if targets.is_empty()
        && emptied_folder(file_use).is_some_and(|folder| {
            !folder.exists()
                && !call.is_in_project(&folder)
                && !call.is_temp(&folder)
                && call.is_well_known(&folder)
        })
    {
        return Some((&OUTSIDE, String::new()));
    }
    inside
        .into_iter()
        .find_map(|target| lost_inside(call, file_use, target))
        .map(|detail| (&UNSAVED, detail))
}

/// Whether it takes more than a file that the line names.
fn is_sweeping(call: &Call, file_use: &FileUse) -> bool {
    let word = &file_use.word;
    let is_loop_item = || {
        let at = call.uses.element_offset(file_use).unwrap_or_default();
        let nearby = &call.uses[at.saturating_sub(4)..call.uses.len().min(at + 5)];
        nearby
            .iter()
            .any(|other| other.word.source() == word.source() && other.word != *word)
    };
    let is_listed = matches!(word.origin(), Some(Origin::Fed | Origin::Output))
        && word.prefix().is_empty()
        && word.suffix().is_empty();
    file_use.recursive && file_use.run.is_some()
        || file_use.run.is_none() && file_use.paths().iter().any(|path| path.is_dir())
        || file_use.effect != Effect::Delete
            && word.origin().is_none()
            && !unsaved::is_litter(word.text())
        || file_use.filter.is_some()
        || word.is_glob()
        || is_listed
        || word.source().trim_start_matches('"').starts_with('$') && is_loop_item()
}

/// The folder that a word such as `dir/*` empties.
fn emptied_folder(file_use: &FileUse) -> Option<PathBuf> {
    let word = &file_use.word;
    let split = word.rsplit_once('/').or_else(|| word.rsplit_once('\\'));
    let (folder, name) = split.unwrap_or((".".into(), word.clone()));
    let takes_all =
        name.is_glob() && matches!(name.text(), "*" | "**" | "*.*") && !folder.is_glob();
    let folder = Word::from(format!(
        "{}/",
        folder.known().filter(|_| takes_all && !file_use.remote)?
    ));
    file_use.place.path(&folder)
}

pub(super) fn is_vital(call: &Call, file_use: &FileUse) -> bool {
    let is_kept = |path: &Path| {
        call.holds_project_or_home(path)
            || is_system(&portable_path(path)) && !call.is_in_project(path)
    };
    let Some(targets) = file_use.targets() else {
        let path = written_path(file_use);
        let folder = Target {
            word: file_use.word.clone(),
            path: "/".into(),
        };
        return file_use.takes_all_in(&folder)
            && is_system(path.trim_end_matches("/*").trim_end_matches("/*.*"));
    };
    let history = call.project.repository().map(Repository::common_dir);
    let takes = |target: &Target| {
        let is_history =
            |part: &str| history.is_some_and(|dir| file_use.takes(target, &dir.join(part)));
        match &file_use.filter {
            Some(_) => {
                is_kept(&target.path)
                    && file_use.takes_all_in(target)
                    && !call.is_in_project(&target.path)
                    || ["HEAD", "objects/pack/pack"].into_iter().any(is_history)
                        && target.path.starts_with(call.project.root())
                    || file_use.recursive && file_use.takes(target, call.project.root())
            }
            None => {
                file_use.recursive && is_kept(&target.path)
                    || [
                        "HEAD",
                        "index",
                        "packed-refs",
                        "reftable",
                        "objects",
                        "refs/heads",
                        "refs/stash",
                        "logs",
                    ]
                    .into_iter()
                    .any(is_history)
            }
        }
    };
    targets.iter().any(takes)
        || emptied_folder(file_use).is_some_and(|folder| {
            is_kept(&folder)
                && (file_use.recursive || !call.is_in_project(&folder))
                && file_use.filter.is_none()
        })
}

fn is_temp_root(folder: &Path) -> bool {
    matches!(&*portable_path(folder), "/tmp" | "/var/tmp")
        // Git Bash's `/tmp`, which the variable may spell with short names such as `JOANNA~1`.
        || cfg!(windows) && paths::resolve(folder) == paths::resolve(&std::env::temp_dir())
}

pub(super) fn is_lost_outside(call: &Call, file_use: &FileUse, path: &Path) -> bool {
    // What lies beside a project is its neighbour, even if both are in a temp folder.
    let from = file_use.place.dir().unwrap_or(path);
    let is_neighbour = !Path::new(file_use.word.text()).has_root()
        && (call.is_in_project(from) && file_use.word.text().contains("..")
            || call.holds_project_or_home(from) && !is_temp_root(from));
    let searches_temp = file_use.filter.is_some() && is_temp_root(path);
    if searches_temp || call.is_temp(path) && !is_neighbour || is_tool_cache(call, path) {
        return false;
    }
    let is_missing = path.symlink_metadata().is_err();
    let is_litter = !file_use.recursive
        && unsaved::is_litter(&path.to_string_lossy())
        && path.starts_with(call.home());
    holds_something(path) && !is_litter
        || is_missing && file_use.effect == Effect::Delete && call.is_well_known(path)
}

/// Whether it lies in a cache that a package manager or a compiler fills again by itself. The rest
/// of `~/.cache` may hold logins, and downloads that take hours.
fn is_tool_cache(call: &Call, path: &Path) -> bool {
    const TOOLS: &str = "pip|uv|pypoetry|yarn|pnpm|node-gyp|typescript|deno|go-build|golangci-lint|\
        composer|pre-commit|ccache|sccache|cocoapods|homebrew";
    const IN_HOME: &str = ".npm/_cacache/*|.npm/_npx/*|.gradle/caches/*|.cargo/registry/*|\
        .bun/install/cache/*|library/developer/xcode/deriveddata/*";
    let Ok(inside) = path.strip_prefix(call.home()) else {
        return path.starts_with("/var/lib/apt/lists");
    };
    let inside = format!("{}/", portable_path(inside).to_lowercase());
    let cached = (inside.strip_prefix(".cache/")).or(inside.strip_prefix("library/caches/"));
    let tool = cached.and_then(|rest| rest.split('/').next());
    tool.is_some_and(|tool| fits(TOOLS, tool)) || fits(IN_HOME, &inside)
}

/// A temp folder may hold worktrees of the project.
fn lost_in_worktrees(call: &Call, file_use: &FileUse, target: &Target) -> Option<String> {
    let repository = call.project.repository().filter(|_| target.path.is_dir())?;
    let trees = call.git.worktrees(repository).into_iter();
    let mut inside = trees.filter(|tree| tree.top().starts_with(&target.path));
    inside.find_map(|tree| {
        let changes = call.git.unsaved_at(&tree, tree.top())?;
        let is_lost =
            |change: &&Change| change.is_work(false) && file_use.takes(target, &change.path);
        at_stake(changes.iter().filter(is_lost).map(Change::shown))
    })
}

/// A sentence about the work that would be lost at a path in the project.
fn lost_inside(call: &Call, file_use: &FileUse, target: &Target) -> Option<String> {
    let path = &target.path;
    let in_project = call.project.relative(path).unwrap_or_default();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if in_project
        .iter()
        .any(|name| generated::is_cache(&name.to_string_lossy()))
    {
        return None;
    }
    // Among the sources, `cache` or `build` is the name of a module.
    let top = in_project
        .iter()
        .next()
        .unwrap_or_default()
        .to_string_lossy();
    let is_source = in_project.iter().any(|folder| folder == "src");
    let is_output = generated::is_output(&top) || generated::is_output(&name) && !is_source;
    let Some(repository) = Repository::discover(path) else {
        let files: Vec<_> = file_use
            .reached_where(|file| file.starts_with(path) && file.is_file())
            .collect();
        let names = files
            .iter()
            .filter_map(|file| file.strip_prefix(call.project.root()).ok())
            .map(paths::with_slashes);
        return at_stake(names.filter(|name| !is_output && !unsaved::is_litter(name)));
    };
    if name == ".git" && file_use.filter.is_none() {
        return Some("It is the history of a repository.".to_owned());
    }
    let Some(changes) = call.git.unsaved_at(&repository, path) else {
        return Some("Git could not say what is committed there.".to_owned());
    };
    let saved = file_use
        .run
        .map(|run| git::saved_before(call, run, &repository));
    let saved = saved.unwrap_or_default();
    let is_lost = |change: &&Change| {
        !saved.holds(change) && change.is_work(is_output) && file_use.takes(target, &change.path)
    };
    at_stake(changes.iter().filter(is_lost).map(Change::shown))
}

/// The path as the line spells it, in the [`portable`] spelling.
fn written_path(file_use: &FileUse) -> String {
    match file_use
        .place
        .lexical(&file_use.word)
        .filter(|_| file_use.remote == file_use.place.is_remote())
    {
        Some(path) => portable_path(&path),
        None => portable(file_use.word.text()),
    }
}

/// Judges a path that is partly unknown, or that lies on another machine, by its spelling.
fn unresolved(call: &Call, file_use: &FileUse) -> Option<Loss> {
    let word = &file_use.word;
    let known_end = portable(word.suffix());
    let mut known_names = known_end
        .split('/')
        .skip(usize::from(word.origin().is_some()));
    if word.suffix().contains('.') && unsaved::is_litter(word.suffix()) {
        return None;
    }
    let (rule, is_harmless) = match word.origin() {
        None => {
            let is_far = file_use.remote || file_use.place.dir().is_some();
            // The shell here expands an unquoted `~` or `$PWD`, which may lie in a temp folder.
            let written = Some(PathBuf::from(word.text()));
            let mut spellings = [file_use.place.lexical(word), written]
                .into_iter()
                .flatten();
            let own = spellings.find_map(|path| {
                let mut folders = [call.project.root(), call.home()].into_iter();
                folders.find_map(|folder| Some(portable_path(path.strip_prefix(folder).ok()?)))
            });
            let is_harmless = match own {
                Some(inside) => inside.split('/').any(generated::is_output),
                None => {
                    is_in_usual_temp(&written_path(file_use))
                        || known_names.any(generated::is_output)
                }
            };
            (if is_far { &OUTSIDE } else { &UNKNOWN }, is_harmless)
        }
        Some(_) => (
            &UNKNOWN,
            known_names.any(generated::is_cache)
                || file_use.filter.is_some() && is_in_usual_temp(&portable(&format!("{word}/a")))
                || stays_harmless(call, file_use),
        ),
    };
    (!is_harmless).then(|| (rule, String::new()))
}

/// Whether all that a word such as `dist/$name` or `/tmp/run-$id` could stand for is harmless.
fn stays_harmless(call: &Call, file_use: &FileUse) -> bool {
    const MOST_CANDIDATES: usize = 64;
    let word = &file_use.word;
    let known_start = word.prefix().replace('\\', "/");
    let (folder, start) = known_start.rsplit_once('/').unwrap_or((".", &known_start));
    let folder = file_use.place.path(&format!("{folder}/").into());
    let Some(folder) = folder.filter(|_| !known_start.is_empty() && !file_use.remote) else {
        return is_in_usual_temp(&portable(word.text()));
    };
    if word.suffix().contains("..") {
        return false;
    }
    if !call.is_in_project(&folder) {
        // An empty variable would leave the whole temp folder.
        let is_narrow = !start.is_empty()
            || word.suffix().starts_with(['-', '_', '.'])
            || word.origin() != Some(Origin::Variable);
        return call.is_temp(&folder) || is_temp_root(&folder) && is_narrow;
    }
    let loses = |path: PathBuf| {
        loss(
            call,
            &file_use.with_word(path.to_string_lossy().into_owned().into()),
        )
        .is_some()
    };
    if start.is_empty() {
        return !call.holds_project_or_home(&folder) && !loses(folder);
    }
    let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut candidates =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(start));
    !candidates
        .by_ref()
        .take(MOST_CANDIDATES)
        .any(|entry| loses(entry.path()))
        && candidates.next().is_none()
}
