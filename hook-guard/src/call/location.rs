//! Where a path lies: in the project, in a temp folder, or in a place that the machine needs.

use std::path::{Path, PathBuf};

use hook_project::paths;

use crate::call::Call;

/// Folders that hold the system or everyone's files, as [`portable`] spells them.
const SYSTEM: &str = "/bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /opt /proc /root /run /sbin \
    /snap /srv /sys /usr /usr/bin /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share /var /var/lib \
    /applications /library /system /users /volumes /programdata /windows /windows/system32";
/// Places that matter on any machine that has them.
const WELL_KNOWN: &str = "/boot /data /etc /home /library /mnt /srv /system /users /usr/bin /usr/lib \
    /usr/local/bin /usr/local/lib /var/backups /var/lib /var/log /var/www /volumes /windows";
const WELL_KNOWN_IN_HOME: &str = "desktop documents downloads library movies music photos pictures videos \
    code dev projects repos src work workspace .aws .claude .config .gnupg .kube .local .ssh";

/// A path in one spelling for every system: lower case, with `/`, no drive and no final slash.
/// The root is empty.
pub(crate) fn portable(path: &str) -> String {
    let path = path.to_lowercase().replace('\\', "/");
    let path = match path.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => &path[2..],
        // A drive as Git Bash shows it.
        [b'/', _] | [b'/', _, b'/', ..] => &path[2..],
        _ => &path,
    };
    // A drive as WSL shows it. On Windows it has been joined to the working directory's drive.
    let path = match path.as_bytes() {
        [b'/', b'm', b'n', b't', b'/', _] | [b'/', b'm', b'n', b't', b'/', _, b'/', ..] => {
            &path[6..]
        }
        _ => path,
    };
    // macOS keeps `/home` in the first of these, and `/etc`, `/tmp` and `/var` in the second.
    let path = ["/system/volumes/data", "/private"]
        .iter()
        .fold(path, |path, folder| below(path, folder).unwrap_or(path));
    path.trim_end_matches('/').to_owned()
}

pub(crate) fn portable_path(path: &Path) -> String {
    portable(&path.to_string_lossy())
}

/// The rest of a path that is `folder` or lies in it.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a [`portable`] path is the root, a folder of the system, or someone's home.
pub(crate) fn is_system(path: &str) -> bool {
    let (parent, _) = path.rsplit_once('/').unwrap_or_default();
    matches!(
        path,
        "" | "~" | "$home" | "/program files" | "/program files (x86)"
    ) || matches!(parent, "/home" | "/users")
        || SYSTEM.split_whitespace().any(|folder| folder == path)
}

/// Whether a [`portable`] path lies inside one of the usual temp folders of any system.
pub(crate) fn is_in_usual_temp(path: &str) -> bool {
    const FOLDERS: [&str; 6] = [
        "/tmp/",
        "/var/tmp/",
        "/dev/shm/",
        "/var/folders/",
        "/temp/",
        "/windows/temp/",
    ];
    const VARIABLES: [&str; 9] = [
        "$tmpdir",
        "${tmpdir}",
        "$tmp",
        "$temp",
        "$runner_temp",
        "$env:temp",
        "$env:tmp",
        "%temp%",
        "%tmp%",
    ];
    let named_below = |variable: &&str| {
        let rest = path
            .strip_prefix(variable)
            .and_then(|rest| rest.strip_prefix('/'));
        rest.is_some_and(|rest| !rest.starts_with(['*', '$']))
    };
    !path.contains("/..")
        && (FOLDERS.iter().any(|folder| path.starts_with(folder))
            || path.contains("/appdata/local/temp/")
            || VARIABLES.iter().any(named_below))
}

impl Call<'_> {
    /// Whether the path lies in the project, in its repository or in one of its worktrees.
    pub(crate) fn is_in_project(&self, path: &Path) -> bool {
        let repository = self.project.repository();
        // A home folder may be a repository of dotfiles.
        repository
            .is_some_and(|own| path.starts_with(own.top()) && !self.home().starts_with(own.top()))
            || path.starts_with(self.project.root())
            || self
                .project
                .locate(path)
                .is_some_and(|found| path.starts_with(found.tree))
    }

    /// Whether the path is the project or the home, or holds one of them.
    pub(crate) fn holds_project_or_home(&self, path: &Path) -> bool {
        let project = self.project;
        [project.root(), project.work_tree(), self.home()]
            .iter()
            .any(|kept| kept.starts_with(path))
    }

    /// Whether the path lies inside a temp folder. The project and the home never do.
    pub(crate) fn is_temp(&self, path: &Path) -> bool {
        if self.holds_project_or_home(path) || self.is_in_project(path) {
            return false;
        }
        let in_home = path.starts_with(self.home());
        let named = ["TMPDIR", "TEMP", "TMP"]
            .into_iter()
            .filter_map(|name| self.project.environment().variable(name));
        let mut folders = named
            .map(PathBuf::from)
            .filter(|dir| dir.is_absolute())
            .map(|dir| paths::resolve(&dir));
        !in_home && is_in_usual_temp(&portable_path(path))
            || folders.any(|folder| {
                let is_its_own = !is_system(&portable_path(&folder)) && folder != self.home();
                is_its_own
                    && path != folder
                    && path.starts_with(&folder)
                    && in_home == folder.starts_with(self.home())
            })
    }

    /// Whether a path is one that people keep things in, so that it counts even if it seems missing.
    pub(crate) fn is_well_known(&self, path: &Path) -> bool {
        match path.strip_prefix(self.home()) {
            Ok(in_home) => WELL_KNOWN_IN_HOME
                .split_whitespace()
                .any(|name| in_home.as_os_str().eq_ignore_ascii_case(name)),
            Err(_) => {
                let path = portable_path(path);
                WELL_KNOWN
                    .split_whitespace()
                    .any(|folder| below(&path, folder).is_some())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_system_folder_is_one() {
        for path in [
            "/",
            "C:\\",
            "c:/Windows/",
            "/c/Users/Jo",
            "/mnt/c",
            "C:\\mnt\\c\\Windows",
            "/private/etc",
            "/System/Volumes/Data",
            "/System/Volumes/Data/home",
            "D:\\Program Files",
        ] {
            assert!(is_system(&portable(path)), "{path}");
        }
        for path in ["/usr/local/lib/app", "C:\\Users\\Jo\\app", "/privateer"] {
            assert!(!is_system(&portable(path)), "{path}");
        }
    }
}
