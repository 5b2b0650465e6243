//! Whether a run starts the file that a phrase such as `./bin/tool` or `/usr/bin/tool` names.

use std::path::{Path, PathBuf};

use hook_project::config::Wildcard;
use hook_project::{Project, paths};
use hook_shell::{Invocation, Word};

/// Whether `typed`, the program of `run` or the script that it is given, may be the file `wanted`.
/// Their file names are known to agree. A relative `wanted` starts at the project's root.
pub(super) fn may_be(project: &Project, run: &Invocation, typed: &Word, wanted: &str) -> bool {
    let wanted = wanted.replace('\\', "/");
    let Some(spelled) = typed.known().map(|text| text.replace('\\', "/")) else {
        return true;
    };
    let (folder, _) = wanted.rsplit_once('/').unwrap_or_default();
    let is_looked_up = !spelled.contains('/') && std::ptr::eq(typed, &run.name);
    let own_folder = spelled.rsplit_once('/').map_or(".", |(folder, _)| folder);
    // As `./gradlew` is in each folder that has one, and on any machine.
    let is_relative = !wanted.starts_with(['/', '~']) && Path::new(&wanted).is_relative();
    let [bare, own_bare] = [folder, own_folder].map(|it| it.trim_start_matches("./"));
    let is_spelled_so = !is_looked_up && Wildcard::covers(bare, own_bare);
    if is_spelled_so && is_relative {
        return true;
    }
    // `npx`, `uv run` and an activated environment look among the installed packages first, which
    // the hook's own PATH does not show.
    let is_installed = |part| matches!(part, "node_modules" | ".venv" | "venv");
    if is_looked_up && (folder == "*" || folder.split('/').any(is_installed)) {
        return true;
    }
    let file = match is_looked_up {
        true => on_path(project, run, &spelled),
        false => run.place.lexical(typed),
    };
    let Some(file) = file else {
        // The shell's PATH may be longer than the hook's, but seldom leads into the project.
        return !(is_looked_up && is_relative);
    };
    let tree = project.locate(&file).map(|located| located.tree);
    let folder = match folder.strip_prefix('~') {
        Some(rest) => project
            .environment()
            .home()
            .join(rest.trim_start_matches('/')),
        None => tree
            .as_deref()
            .unwrap_or(project.root())
            .join(format!("{folder}/")),
    };
    // `/usr/*/tool` means the system's, also where the project lies in `/usr/src`.
    let fixed = folder
        .ancestors()
        .find(|it| !paths::with_slashes(it).contains('*'));
    if let (Some(tree), Some(fixed)) = (&tree, fixed)
        && !is_relative
        && !paths::resolve(fixed).starts_with(tree)
        && fixed != folder
    {
        return false;
    }
    let spellings = |path: &Path| {
        [paths::normalize(path), paths::resolve(path)].map(|it| paths::with_slashes(&it))
    };
    // `/bin` is often a link to `/usr/bin`. The file itself is not followed: a virtual
    // environment's `python` is a link to the system's, and yet another program.
    let (wanted, found) = (
        spellings(&folder),
        spellings(file.parent().unwrap_or(&file)),
    );
    is_spelled_so
        || wanted
            .iter()
            .any(|wanted| found.iter().any(|found| Wildcard::covers(wanted, found)))
}

fn on_path(project: &Project, run: &Invocation, name: &str) -> Option<PathBuf> {
    let dir = run.place.dir()?;
    let path = match run.env("PATH") {
        Some(set) => set.prefix().to_owned(),
        None => project.environment().variable("PATH")?,
    };
    which::which_in(name, Some(path), dir).ok()
}
