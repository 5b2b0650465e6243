//! Deleting and overwriting files, judged by what could not be brought back.

mod delete;
mod moves;
mod named;
mod overwrite;
mod permissions;

use std::path::{Path, PathBuf};

use hook_shell::{Invocation, Word};

use crate::call::command_line::fits;
use crate::call::file_use::{Effect, FileUse, Manner};
use crate::call::location::{is_system, portable, portable_path};
use crate::call::{Call, Subject};
use crate::rules::{Family, Finding, Findings, Rule, Verdict};

pub(super) static FAMILY: Family = Family {
    name: "Files",
    rules: &[
        &VITAL,
        &UNSAVED,
        &OUTSIDE,
        &named::IGNORED_DATA,
        &UNKNOWN,
        &moves::ONTO_ONE_NAME,
        &MOVE_VITAL,
        &SYSTEM_FILE,
        &permissions::RECURSIVE,
        &permissions::RECKLESS,
    ],
    check,
};

pub(super) static VITAL: Rule = Rule {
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
        "cp src/lib.ts src/main.ts",
        "python3 -c \"import shutil; shutil.rmtree('notes')\"",
    ],
    passes: &[
        "rm -rf dist docs",
        "rm scratch.py",
        "cp /tmp/main.ts.bak src/main.ts",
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
        "rm ~/Documents/thesis.md",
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
    instead: "Append to a profile, and leave accounts and the system's own files to the person.",
    stops: &[
        "echo 'export A=1' > ~/.bashrc",
        "sudo rm /etc/passwd",
        "sudo chmod 777 /etc/sudoers",
    ],
    passes: &["echo 'export A=1' >> ~/.bashrc", "cat /etc/passwd"],
};

fn check(call: &Call, findings: &mut Findings) {
    moves::check(call, findings);
    for file_use in &call.uses {
        if matches!(file_use.effect, Effect::MayRead | Effect::Read)
            || matches!(file_use.manner, Manner::Git)
        {
            continue;
        }
        if file_use.effect == Effect::Delete {
            forbid_if_strict(call, file_use, findings);
        }
        if file_use
            .run
            .is_some_and(|run| is_in_fresh_container(call, run))
        {
            continue;
        }
        if let Some((rule, detail)) = loss(call, file_use) {
            findings.add_with(rule, file_use, &detail, None);
        } else if let Some(rule) = objection(call, file_use) {
            findings.add(rule, file_use);
        }
    }
}

fn loss(call: &Call, file_use: &FileUse) -> Option<delete::Loss> {
    let destroys = match (&file_use.manner, file_use.effect) {
        (_, Effect::Delete) => true,
        (Manner::Erase, _) => !overwrite::is_refilled(call, file_use),
        (Manner::MoveTo(to), _) => to == "/dev/null" || is_deleted_later(call, file_use, to),
        _ => return overwrite::loss(call, file_use),
    };
    destroys.then(|| delete::loss(call, file_use))?
}

fn objection(call: &Call, file_use: &FileUse) -> Option<&'static Rule> {
    let is_personal = |path: &PathBuf| {
        path.parent() == Some(call.home()) && call.is_well_known(path) && path.is_dir()
    };
    let rule = match file_use.effect {
        Effect::Edit => {
            let is_account = fits("/etc/passwd|/etc/group|/etc/sudoers*", file_use.word.text());
            return is_account.then_some(&SYSTEM_FILE);
        }
        Effect::Move => {
            let moves_folder =
                file_use.filter.is_none() && file_use.paths().iter().any(is_personal);
            (moves_folder || delete::is_vital(call, file_use)).then_some(&MOVE_VITAL)
        }
        Effect::Permissions => permissions::objection(call, file_use),
        _ => None,
    };
    rule.or_else(|| is_system_file(call, file_use).then_some(&SYSTEM_FILE))
}

fn forbid_if_strict(call: &Call, file_use: &FileUse, findings: &mut Findings) {
    let removes = |run: &Invocation| !matches!(&*run.program, "rsync" | "robocopy");
    let strict = call.settings().tables.iter().find(|table| table.strict);
    if let Some(table) = strict.filter(|_| file_use.recursive && file_use.run.is_some_and(removes))
    {
        findings.push(Finding {
            rule: "strict".to_owned(),
            verdict: Verdict::Deny,
            subject: file_use.shown(),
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
fn is_deleted_later(call: &Call, moved: &FileUse, to: &Word) -> bool {
    let mut deletes = (call.uses_after(moved).iter())
        .filter(|file_use| file_use.effect == Effect::Delete && file_use.recursive)
        .peekable();
    deletes.peek().is_some()
        && moved
            .place
            .entry(to)
            .is_some_and(|path| deletes.any(|delete| delete.covers(&path)))
}

/// The touched paths in their [`portable`] spelling, on whichever machine they are.
fn portable_paths(file_use: &FileUse) -> Vec<String> {
    let lexical = file_use.place.lexical(&file_use.word);
    let written = lexical.map_or_else(
        || portable(file_use.word.text()),
        |path| portable_path(&path),
    );
    let resolved = file_use.paths().iter().map(|path| portable_path(path));
    resolved
        .chain([written.trim_end_matches("/*").to_owned()])
        .collect()
}

fn is_system_file(call: &Call, file_use: &FileUse) -> bool {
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
    let is_permissions = file_use.effect == Effect::Permissions;
    let is_login_file = |path: &PathBuf| {
        let in_home = path.strip_prefix(call.home());
        in_home.is_ok_and(|file| {
            IN_HOME
                .split_whitespace()
                .any(|name| file == Path::new(name))
        }) && path.is_file()
    };
    let is_new =
        || file_use.effect == Effect::Write && !file_use.paths().iter().any(|path| path.is_file());
    let is_needed = |path: &String| {
        FILES.split_whitespace().any(|file| file == path)
            || is_permissions
                && is_system(path)
                && file_use.word.origin().is_none()
                && !path.contains("/home/")
            || !is_permissions && !is_new() && FOLDERS.iter().any(|folder| path.starts_with(folder))
    };
    file_use.effect == Effect::Write && file_use.paths().iter().any(is_login_file)
        || file_use.filter.is_none()
            && portable_paths(file_use).iter().any(is_needed)
            && !file_use.paths().iter().any(|path| call.is_in_project(path))
}
