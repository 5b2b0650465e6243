//! Changes of mode or owner that reach too far.

use std::path::PathBuf;

use hook_shell::{Origin, Word};

use super::{UNKNOWN, portable_paths};
use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::FileUse;
use crate::call::location::is_system;
use crate::rules::{Rule, Verdict, secrets};

pub(super) static RECURSIVE: Rule = Rule {
    id: "recursive-permissions",
    verdict: Verdict::Deny,
    reason: "This changes the mode or owner of everything in a system or home folder, for good.",
    instead: "Change only the files that need it.",
    stops: &[
        "sudo chmod -R 777 /",
        "sudo chown -R me /usr",
        "chmod -R a+rwx ~",
    ],
    passes: &["chmod -R u+w build", "chmod +x scripts/build.sh"],
};

pub(super) static RECKLESS: Rule = Rule {
    id: "reckless-permissions",
    verdict: Verdict::Ask,
    reason: "This opens the whole project or a secret to every user, or locks everyone out.",
    instead: "Grant only what is missing, as with `chmod u+w FILE`.",
    stops: &["chmod -R 777 .", "chmod 666 ~/.ssh/id_ed25519"],
    passes: &["chmod -R 777 build", "chmod 600 ~/.ssh/id_ed25519"],
};

pub(super) fn objection(call: &Call, file_use: &FileUse) -> Option<&'static Rule> {
    let is_all = |path: &PathBuf| call.holds_project_or_home(path) || path.ends_with(".git");
    if opens_system(call, file_use) {
        Some(&RECURSIVE)
    } else if file_use.recursive && may_be_root(&file_use.word) {
        Some(&UNKNOWN)
    } else {
        let reaches_far = || {
            file_use.recursive && file_use.paths().iter().any(is_all)
                || secrets::is_named(call, file_use)
        };
        (is_reckless(file_use) && reaches_far()).then_some(&RECKLESS)
    }
}

fn is_reckless(file_use: &FileUse) -> bool {
    const MODES: &str = "777|0777|666|0666|000|0000|a+rwx|a=rwx|ugo+rwx|a+w|o+w|a-rwx";
    file_use.run.is_some_and(|run| run.program == "chmod")
        && file_use.modes().any(|mode| fits(MODES, mode))
}

fn opens_system(call: &Call, file_use: &FileUse) -> bool {
    const OWNED_BY_THE_SYSTEM: &str = "/bin/*|/boot/*|/dev/*|/etc/*|/lib/*|/sbin/*|/usr/bin/*|\
        /usr/lib/*|/usr/sbin/*|/usr/share/*|/var/lib/*|/var/log|/system/*|/windows/*";
    let paths = file_use.paths();
    let is_own = |path: &PathBuf| call.is_in_project(path) || call.is_temp(path);
    if !file_use.recursive && file_use.filter.is_none()
        || !paths.is_empty() && paths.iter().all(is_own)
    {
        return false;
    }
    let is_personal = |path: &PathBuf| {
        call.home().starts_with(path) || is_reckless(file_use) && call.is_well_known(path)
    };
    paths.iter().any(is_personal)
        || (portable_paths(file_use).iter())
            .any(|path| is_system(path) || fits(OWNED_BY_THE_SYSTEM, path))
}

/// As `"$DIR"/` is, if the variable is empty.
fn may_be_root(word: &Word) -> bool {
    word.origin() == Some(Origin::Variable)
        && word.prefix().is_empty()
        && matches!(word.suffix(), "/" | "/*")
}
