//! Folders and files that tools make, which hold nobody's work.

use std::path::Path;

/// Installed packages and caches. A tool can make each again, whatever git says of it.
const CACHES: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .next .nuxt \
    .turbo .parcel-cache .svelte-kit .angular .vite .gradle .dart_tool .nyc_output .ipynb_checkpoints htmlcov";

/// These mostly hold output, but some projects keep sources under such a name.
const OUTPUT: &str = "build dist out target obj coverage venv tmp temp cache .cache .tmp _build _site \
    test-results playwright-report";

/// How the names of files end that a compiler, a test run, an editor or the system leaves behind.
const LITTER: &str = ".pyc .pyo .o .class .log .tmp .bak .orig .rej .swp .swo ~ .DS_Store Thumbs.db \
    .tsbuildinfo .coverage .eslintcache";

const VERSION_CONTROL: &str = ".git .hg .jj .svn";

/// Cargo's `target` and other caches hold the first, virtual environments the second, and .NET's
/// `obj` the third.
const MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "project.assets.json"];

/// Whether a folder of this name only ever holds what a tool can make again.
pub fn is_cache(name: &str) -> bool {
    lists(CACHES, name) || name.ends_with(".egg-info")
}

/// Whether a folder of this name is taken for output where git cannot say otherwise.
pub fn is_output(name: &str) -> bool {
    is_cache(name) || lists(OUTPUT, name)
}

/// Whether nobody would miss the file at this relative path, unless it is committed.
pub fn is_litter(path: &str) -> bool {
    path.split(['/', '\\']).any(is_cache)
        || LITTER.split_whitespace().any(|end| path.ends_with(end))
}

/// Whether a walk through a project's own files leaves this folder out: it is a cache, by its name
/// or by a file that its tool puts there, or it belongs to version control.
pub fn is_skipped(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    is_cache(&name)
        || lists(VERSION_CONTROL, &name)
        || MARKS.iter().any(|mark| folder.join(mark).exists())
}

fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}
