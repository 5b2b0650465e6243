//! Noticing that packages were installed, which can mend a check and changes no file that counts.

use std::fs;
use std::path::{Path, PathBuf};

use hook_project::state::digest;

/// What npm, pnpm and the two yarns write with each install.
const NODE_RECORDS: [&str; 4] = [
    "node_modules/.package-lock.json",
    "node_modules/.modules.yaml",
    "node_modules/.yarn-integrity",
    ".yarn/install-state.gz",
];

/// Changes with each install that a check in `dir` would see.
pub(super) fn stamp(checkout: &Path, dir: &Path) -> String {
    let folders = dir.ancestors().take_while(|it| it.starts_with(checkout));
    let records = folders.flat_map(|folder| {
        let node = NODE_RECORDS.map(|record| folder.join(record));
        let python = [".venv", "venv"].map(|name| site_packages(&folder.join(name)));
        node.into_iter().chain(python.into_iter().flatten())
    });
    let times: Vec<_> = records
        .filter_map(|record| record.metadata().ok()?.modified().ok())
        .collect();
    digest(format!("{times:?}"))
}

fn site_packages(environment: &Path) -> Vec<PathBuf> {
    let versions = fs::read_dir(environment.join("lib")).into_iter().flatten();
    let libraries = versions.flatten().map(|version| version.path());
    libraries
        .chain([environment.join("Lib")])
        .map(|library| library.join("site-packages"))
        .collect()
}
