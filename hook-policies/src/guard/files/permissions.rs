//! Changes of mode or owner that reach too far.

use std::path::PathBuf;

use hook_shell::{Origin, Word};

use super::{UNKNOWN, portable_paths};
use crate::command_line::fits;
use crate::guard::location::is_system;
use crate::guard::touch::Touch;
use crate::guard::{Call, Rule, Verdict, secrets};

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

pub(super) fn objection(call: &Call, touch: &Touch) -> Option<&'static Rule> {
    let is_all = |path: &PathBuf| call.holds_project_or_home(path) || path.ends_with(".git");
    if opens_system(call, touch) {
        Some(&RECURSIVE)
    } else if touch.recursive && may_be_root(&touch.word) {
        Some(&UNKNOWN)
    } else {
        let reaches_far = || {
            touch.recursive && touch.paths().iter().any(is_all) || secrets::is_named(call, touch)
        };
        (is_reckless(touch) && reaches_far()).then_some(&RECKLESS)
    }
}

fn is_reckless(touch: &Touch) -> bool {
    const MODES: &str = "777|0777|666|0666|000|0000|a+rwx|a=rwx|ugo+rwx|a+w|o+w|a-rwx";
    let chmod = touch.run.filter(|run| run.program == "chmod");
    chmod.is_some_and(|run| run.args.iter().any(|mode| fits(MODES, mode.text())))
}

fn opens_system(call: &Call, touch: &Touch) -> bool {
    const OWNED_BY_THE_SYSTEM: &str = "/bin/*|/boot/*|/dev/*|/etc/*|/lib/*|/sbin/*|/usr/bin/*|\
        /usr/lib/*|/usr/sbin/*|/usr/share/*|/var/lib/*|/var/log|/system/*|/windows/*";
    let paths = touch.paths();
    let is_own = |path: &PathBuf| call.is_in_project(path) || call.is_temp(path);
    if !touch.recursive && touch.filter.is_none() || !paths.is_empty() && paths.iter().all(is_own) {
        return false;
    }
    let is_personal = |path: &PathBuf| {
        call.home().starts_with(path) || is_reckless(touch) && call.is_well_known(path)
    };
    paths.iter().any(is_personal)
        || (portable_paths(touch).iter())
            .any(|path| is_system(path) || fits(OWNED_BY_THE_SYSTEM, path))
}

/// As `"$DIR"/` is, if the variable is empty.
fn may_be_root(word: &Word) -> bool {
    word.origin() == Some(Origin::Variable)
        && word.prefix().is_empty()
        && matches!(word.suffix(), "/" | "/*")
}
