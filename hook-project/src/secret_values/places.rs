//! Finding the secret files whose values an output may hold.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::Secrets;
use crate::{Project, generated, paths, secret_files};

/// Where tools keep the person's logins.
const IN_HOME: &str = ".env .netrc .npmrc .pgpass .my.cnf .git-credentials .pypirc .vault-token .s3cfg \
    .terraformrc .databrickscfg .secrets .aws/credentials .docker/config.json .kube/config \
    .config/gh/hosts.yml .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json \
    .config/gcloud/application_default_credentials.json .claude/.credentials.json .ssh/id_rsa \
    .ssh/id_ecdsa .ssh/id_ed25519";
/// Each folder in one of these is a package of a monorepo.
const WORKSPACES: [&str; 3] = ["apps", "packages", "services"];
const MOST_PACKAGES: usize = 48;
const MOST_ENTRIES: usize = 3000;
const MOST_FILES: usize = 100;

/// How far to look for a project's secret files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// In the folders from the working one up to the root, in those that `[guard] secrets` names,
    /// and for the `.env` of each package. It adds little to the start of a process.
    Quick,
    /// Among the nearest few thousand entries of the project as well.
    Wide,
}

impl Secrets {
    /// The values of the secret variables, of the person's logins and of the project's secret files.
    /// The `folders` are looked into besides the working one.
    pub fn of_project(project: &Project, folders: &[PathBuf], search: Search) -> Self {
        let home = project.environment().home();
        let mut secrets = Self::of_variables(project.environment());
        let mut add = |shown: &str, file: &Path| {
            if let Some(text) = secret_files::start_of(file) {
                secrets.add_file(shown, &text);
            }
        };
        for file in files(project, folders, search).iter().take(MOST_FILES) {
            let shown = file.strip_prefix(project.work_tree()).unwrap_or(file);
            add(&paths::with_slashes(shown), file);
        }
        for name in IN_HOME.split_whitespace() {
            add(&format!("~/{name}"), &home.join(name));
        }
        secrets
    }
}

fn files(project: &Project, folders: &[PathBuf], search: Search) -> BTreeSet<PathBuf> {
    let tree = project.work_tree();
    let mut waiting = VecDeque::from([tree.to_owned(), project.root().to_owned()]);
    for folder in folders
        .iter()
        .map(|folder| &**folder)
        .chain([project.cwd()])
    {
        let above = folder
            .ancestors()
            .skip(1)
            .take_while(|above| above.starts_with(tree));
        waiting.extend([folder].into_iter().chain(above).map(Path::to_owned));
    }
    waiting.extend(secret_files::listed_folders(project));

    let (mut found, mut seen, mut packages) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let mut allowance = MOST_ENTRIES;
    while let Some(folder) = waiting.pop_front().filter(|_| allowance > 0) {
        if !seen.insert(folder.clone()) {
            continue;
        }
        // No single folder may use up the allowance.
        for (path, is_dir) in entries(&folder).take(MOST_ENTRIES / 3) {
            allowance = allowance.saturating_sub(1);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            match (is_dir, search) {
                (false, _) if secret_files::is_guarded(project, &path) => {
                    found.insert(path);
                }
                (false, _) => {}
                _ if generated::is_output(&name) || name.starts_with(".git") => {}
                (true, Search::Wide) => waiting.push_back(path),
                _ if folder != tree => {}
                _ if WORKSPACES.contains(&&*name) => {
                    packages.extend(
                        entries(&path)
                            .take(MOST_PACKAGES)
                            .map(|(package, _)| package),
                    );
                }
                _ => packages.push(path),
            }
        }
    }
    let packages = packages.iter().take(MOST_PACKAGES);
    let of_packages =
        packages.flat_map(|package| [package.join(".env"), package.join(".env.local")]);
    found.extend(of_packages.filter(|file| file.is_file()));
    found
}

/// Each entry of a folder, and whether it is a folder.
fn entries(folder: &Path) -> impl Iterator<Item = (PathBuf, bool)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| {
        (
            entry.path(),
            entry.file_type().is_ok_and(|kind| kind.is_dir()),
        )
    })
}
