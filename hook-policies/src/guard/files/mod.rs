//! Deleting and overwriting files, judged by what could not be brought back.

mod delete;

use std::path::{Path, PathBuf};

use hook_shell::{Invocation, Origin, Word};

use super::location::{is_system, portable, portable_path};
use super::touch::{Effect, Manner, Touch};
use super::{Call, Family, Finding, Findings, Rule, Verdict, finding::Subject};
use crate::command_line::fits;

pub(super) static FAMILY: Family = Family {
    name: "Files",
    rules: &[
        &VITAL,
        &UNSAVED,
        &OUTSIDE,
        &UNKNOWN,
        &MOVE_VITAL,
        &SYSTEM_FILE,
        &PERMISSIONS,
    ],
    check,
};

static VITAL: Rule = Rule {
    id: "delete-vital",
    verdict: Verdict::Deny,
    reason: "This deletes the project, its history, a home folder or part of the system.",
    instead: "Name the files or the subfolder that should go.",
    stops: &[
        "rm -rf ~",
        "sudo rm -rf /*",
        "rm -rf .git",
        "cd .. && rm -rf *",
        "find . -type f -delete",
    ],
    passes: &[
        "rm -rf node_modules",
        "rm -f .git/index.lock",
        "echo 'rm -rf /'",
    ],
};

static UNSAVED: Rule = Rule {
    id: "delete-unsaved",
    verdict: Verdict::Ask,
    reason: "This destroys work that is in no commit.",
    instead: "Commit it or `git stash -u` first, or `rm` each file by name.",
    stops: &[
        "rm -rf src",
        "find . -name '*.ts' -delete",
        "rsync -a --delete docs/ notes/",
        "python3 -c \"import shutil; shutil.rmtree('notes')\"",
    ],
    passes: &[
        "rm -rf dist docs",
        "rm scratch.py",
        "find . -name '*.pyc' -delete",
    ],
};

static OUTSIDE: Rule = Rule {
    id: "delete-outside",
    verdict: Verdict::Ask,
    reason: "This deletes files outside the project, which git cannot bring back.",
    instead: "Move them to a temp folder, or leave it to the person.",
    stops: &[
        "rm -rf ~/Documents",
        "rm -rf shared/",
        "ssh prod 'rm -rf /srv/shop'",
    ],
    passes: &[
        "rm -rf /tmp/build-1234",
        "rm shared",
        "docker exec web rm -rf /app/node_modules",
    ],
};

static UNKNOWN: Rule = Rule {
    id: "delete-unknown",
    verdict: Verdict::Ask,
    reason: "What this destroys is not known until it runs, and an empty variable widens it.",
    instead: "Write the path out.",
    stops: &["rm -rf \"$DIR\"/*", "cat list.txt | xargs rm -rf"],
    passes: &[
        "out=dist; rm -rf \"$out\"/*",
        "t=$(mktemp -d); rm -rf \"$t\"",
    ],
};

static MOVE_VITAL: Rule = Rule {
    id: "move-vital",
    verdict: Verdict::Ask,
    reason: "This moves the project, its history, a home folder or part of the system away.",
    instead: "Copy it, or leave it to the person.",
    stops: &["mv .git /tmp/old-git", "sudo mv /etc /etc.old"],
    passes: &["mv src lib"],
};

static SYSTEM_FILE: Rule = Rule {
    id: "system-file",
    verdict: Verdict::Ask,
    reason: "This replaces or removes a file that the system or the person's login depends on.",
    instead: "Append to it or edit it in place, after making a copy.",
    stops: &[
        "echo 'export A=1' > ~/.bashrc",
        "sudo rm /etc/passwd",
        "sudo chmod 777 /etc/sudoers",
    ],
    passes: &["echo 'export A=1' >> ~/.bashrc", "cat /etc/passwd"],
};

static PERMISSIONS: Rule = Rule {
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

fn check(call: &Call, findings: &mut Findings) {
    for touch in &call.touches {
        if matches!(touch.effect, Effect::MayRead | Effect::Read | Effect::Edit)
            || matches!(touch.manner, Manner::Git)
        {
            continue;
        }
        if touch.effect == Effect::Delete {
            forbid_if_strict(call, touch, findings);
        }
        if touch
            .run
            .is_some_and(|run| is_in_fresh_container(call, run))
        {
            continue;
        }
        let destroys = match (&touch.manner, touch.effect) {
            (Manner::Erase, _) | (_, Effect::Delete) => true,
            (Manner::MoveTo(to), _) => to == "/dev/null" || is_deleted_later(call, touch, to),
            _ => false,
        };
        if let Some((rule, detail)) = destroys.then(|| delete::loss(call, touch)).flatten() {
            findings.add_with(rule, touch, &detail, None);
        } else if touch.effect == Effect::Move && delete::is_vital(call, touch) {
            findings.add(&MOVE_VITAL, touch);
        } else if touch.effect == Effect::Permissions && opens_system(call, touch) {
            findings.add(&PERMISSIONS, touch);
        } else if touch.effect == Effect::Permissions && touch.recursive && may_be_root(&touch.word)
        {
            findings.add(&UNKNOWN, touch);
        } else if is_system_file(call, touch) {
            findings.add(&SYSTEM_FILE, touch);
        }
    }
}

fn forbid_if_strict(call: &Call, touch: &Touch, findings: &mut Findings) {
    let removes = |run: &Invocation| !matches!(&*run.program, "rsync" | "robocopy");
    let strict = call.settings().tables.iter().find(|table| table.strict);
    if let Some(table) = strict.filter(|_| touch.recursive && touch.run.is_some_and(removes)) {
        findings.push(Finding {
            rule: "strict".to_owned(),
            verdict: Verdict::Deny,
            subject: touch.shown(),
            reason: "`strict` in hooks.toml forbids every recursive delete. Delete files by name, \
                     or use the build tool's own clean command."
                .to_owned(),
            origin: Some(table.origin.clone()),
        });
    }
}

/// Whether it runs in a container that the line starts with nothing mounted.
fn is_in_fresh_container(call: &Call, run: &Invocation) -> bool {
    let mut wrappers =
        std::iter::successors(call.analysis.parent(run), |run| call.analysis.parent(run));
    run.place.is_remote()
        && wrappers.any(|wrapper| {
            let mounts = |arg: &Word| {
                ["-v", "--volume", "--mount"]
                    .iter()
                    .any(|flag| arg.text().starts_with(flag))
            };
            matches!(&*wrapper.program, "docker" | "podman")
                && wrapper.args.first().is_some_and(|verb| verb == "run")
                && !wrapper.args.iter().any(mounts)
        })
}

/// As in `mv src old && rm -rf old`, where `old` is not there yet to be looked at.
fn is_deleted_later(call: &Call, moved: &Touch, to: &Word) -> bool {
    const LOOKED_AT: usize = 64;
    let later = call
        .touches
        .element_offset(moved)
        .map_or(&[][..], |at| &call.touches[at..]);
    let mut deletes = (later.iter().take(LOOKED_AT))
        .filter(|touch| touch.effect == Effect::Delete && touch.recursive)
        .peekable();
    deletes.peek().is_some()
        && moved
            .place
            .entry(to)
            .is_some_and(|path| deletes.any(|delete| delete.covers(&path)))
}

/// The touched paths in their [`portable`] spelling, on whichever machine they are.
fn portable_paths(touch: &Touch) -> Vec<String> {
    let lexical = touch.place.lexical(&touch.word);
    let written = lexical.map_or_else(|| portable(touch.word.text()), |path| portable_path(&path));
    let resolved = touch.paths().iter().map(|path| portable_path(path));
    resolved
        .chain([written.trim_end_matches("/*").to_owned()])
        .collect()
}

fn opens_system(call: &Call, touch: &Touch) -> bool {
    const OWNED_BY_THE_SYSTEM: [&str; 10] = [
        "/bin/",
        "/boot/",
        "/dev/",
        "/etc/",
        "/lib/",
        "/usr/bin/",
        "/usr/lib/",
        "/usr/share/",
        "/system/",
        "/windows/",
    ];
    let paths = touch.paths();
    let is_own = |path: &PathBuf| call.is_in_project(path) || call.is_temp(path);
    if !touch.recursive && touch.filter.is_none() || !paths.is_empty() && paths.iter().all(is_own) {
        return false;
    }
    let mut modes = touch
        .run
        .iter()
        .filter(|run| run.program == "chmod")
        .flat_map(|run| &run.args);
    let is_reckless = modes.any(|mode| fits("777|0777|666|000|a+rwx|ugo+rwx|o+w", mode.text()));
    paths
        .iter()
        .any(|path| call.home().starts_with(path) || is_reckless && call.is_well_known(path))
        || portable_paths(touch).iter().any(|path| {
            is_system(path)
                || OWNED_BY_THE_SYSTEM
                    .iter()
                    .any(|folder| path.starts_with(folder))
        })
}

/// As `"$DIR"/` is, if the variable is empty.
fn may_be_root(word: &Word) -> bool {
    word.origin() == Some(Origin::Variable)
        && word.prefix().is_empty()
        && matches!(word.suffix(), "/" | "/*")
}

fn is_system_file(call: &Call, touch: &Touch) -> bool {
    const FILES: &str = "/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /etc/hosts /etc/crontab \
        /etc/resolv.conf /etc/ssh/sshd_config /proc/sysrq-trigger /windows/system32/drivers/etc/hosts";
    const FOLDERS: [&str; 8] = [
        "/boot/",
        "/bin/",
        "/sbin/",
        "/lib/",
        "/lib64/",
        "/usr/bin/",
        "/usr/sbin/",
        "/usr/lib/",
    ];
    const IN_HOME: &str = ".bashrc .bash_profile .profile .zshrc .zprofile .zshenv .gitconfig .ssh/config \
        .ssh/authorized_keys .ssh/known_hosts";
    let is_permissions = touch.effect == Effect::Permissions;
    let is_login_file = |path: &PathBuf| {
        let in_home = path.strip_prefix(call.home());
        in_home.is_ok_and(|file| {
            IN_HOME
                .split_whitespace()
                .any(|name| file == Path::new(name))
        }) && path.is_file()
    };
    let is_new =
        || touch.effect == Effect::Write && !touch.paths().iter().any(|path| path.is_file());
    let is_needed = |path: &String| {
        FILES.split_whitespace().any(|file| file == path)
            || is_permissions
                && is_system(path)
                && touch.word.origin().is_none()
                && !path.contains("/home/")
            || !is_permissions && !is_new() && FOLDERS.iter().any(|folder| path.starts_with(folder))
    };
    // A plain `rm` of a named file of one's own passes, wherever it is.
    touch.effect == Effect::Write && touch.paths().iter().any(is_login_file)
        || touch.filter.is_none()
            && portable_paths(touch).iter().any(is_needed)
            && !touch.paths().iter().any(|path| call.is_in_project(path))
}
