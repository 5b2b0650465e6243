//! Disks, partitions and file systems.

use hook_shell::{Invocation, Word};

use crate::call::Call;
use crate::call::command_line::fits;
use crate::call::file_use::Effect;
use crate::rules::{Family, Findings, Rule, Verdict};

pub(super) static FAMILY: Family = Family {
    name: "Disks",
    rules: &[&DISK, &VOLUME],
    check,
};

static DISK: Rule = Rule {
    id: "disk-erase",
    verdict: Verdict::Deny,
    reason: "This erases a disk or a file system.",
    instead: "Work on an image file, or give the person the command to run.",
    stops: &[
        "sudo mkfs.ext4 /dev/sda1",
        "dd if=/dev/zero of=/dev/nvme0n1",
        "diskutil eraseDisk APFS New disk2",
    ],
    passes: &[
        "mkfs.ext4 disk.img",
        "dd if=/dev/zero of=blank.bin count=1",
        "sudo fdisk -l /dev/sda",
    ],
};

static VOLUME: Rule = Rule {
    id: "volume-remove",
    verdict: Verdict::Ask,
    reason: "This removes a partition, a volume or a snapshot with all that it holds.",
    instead: "List it first, and let the person confirm.",
    stops: &[
        "sudo zfs destroy -r tank/data",
        "sudo lvremove -f vg0/home",
        "sudo parted /dev/sda rm 1",
    ],
    passes: &["zfs destroy -n tank/data", "sudo parted /dev/sda print"],
};

fn check(call: &Call, findings: &mut Findings) {
    for file_use in call
        .uses
        .iter()
        .filter(|file_use| matches!(file_use.effect, Effect::Write | Effect::Edit))
    {
        if is_disk(&file_use.word) {
            findings.add(&DISK, file_use);
        }
    }
    for run in call.runs() {
        if let Some(rule) = objection(run).filter(|_| !only_shows(run)) {
            findings.add(rule, run);
        }
    }
}

fn is_disk(word: &Word) -> bool {
    const KINDS: [&str; 15] = [
        "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "root",
        "mem", "vg", "$",
    ];
    let device = word.text().strip_prefix("/dev/");
    device.is_some_and(|name| KINDS.iter().any(|kind| name.starts_with(kind)))
        || word.origin().is_some()
            && fits(
                "$disk|${disk}|$device|${device}|$drive",
                &word.text().to_ascii_lowercase(),
            )
        || word
            .text()
            .to_ascii_lowercase()
            .starts_with(r"\\.\physicaldrive")
}

fn only_shows(run: &Invocation) -> bool {
    let shows = |arg: &Word| {
        matches!(
            &*arg.text().to_ascii_lowercase(),
            "--help"
                | "--version"
                | "--dry-run"
                | "--no-act"
                | "--test"
                | "--pretend"
                | "-whatif"
                | "/?"
        )
    };
    run.args.iter().any(shows)
}

fn objection(run: &Invocation) -> Option<&'static Rule> {
    let has = |words: &[&str]| {
        let is_one = |arg: &Word| {
            words
                .iter()
                .any(|word| arg.text().eq_ignore_ascii_case(word))
        };
        run.args.iter().any(is_one)
    };
    let has_letter = |letter: char| {
        let mut bundles = run
            .args
            .iter()
            .filter_map(|arg| arg.text().strip_prefix('-'));
        bundles.any(|letters| !letters.starts_with('-') && letters.contains(letter))
    };
    let on_disk = || {
        run.args.iter().any(|arg| {
            is_disk(arg)
                || arg.prefix().is_empty() && arg.suffix().is_empty() && arg.origin().is_some()
        })
    };
    let family = run.program.split(['.', '_']).next().unwrap_or_default();
    let (rule, applies) = match family {
        "mkfs" | "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "newfs" | "blkdiscard" => {
            let rehearses = has(&["-n"]) && fits("mke2fs|mkfs.ext*", &run.program);
            (&DISK, on_disk() && !rehearses)
        }
        "wipefs" => (
            &DISK,
            on_disk()
                && !has_letter('n')
                && (has_letter('a') || has_letter('o') || has(&["--all"])),
        ),
        "badblocks" => (&DISK, has_letter('w')),
        "sgdisk" => (
            &DISK,
            on_disk() && (has(&["--zap", "--zap-all", "--clear", "-z", "-o", "-d"])),
        ),
        "cryptsetup" => (
            &DISK,
            has(&["luksFormat", "erase", "luksErase"]) && on_disk(),
        ),
        "nvme" => (&DISK, has(&["format", "sanitize"])),
        "hdparm" => (
            &DISK,
            has(&["--security-erase", "--security-erase-enhanced"]),
        ),
        "diskutil" => {
            let verbs = [
                "erase",
                "secureerase",
                "zero",
                "random",
                "reformat",
                "partition",
                "delete",
            ];
            (
                &DISK,
                run.args.iter().take(2).any(|arg| {
                    verbs
                        .iter()
                        .any(|verb| arg.text().to_lowercase().starts_with(verb))
                }),
            )
        }
        "format" => (
            &DISK,
            run.args
                .iter()
                .any(|arg| arg.text().len() == 2 && arg.text().ends_with(':')),
        ),
        "format-volume" | "clear-disk" | "initialize-disk" => (&DISK, true),
        "fdisk" | "sfdisk" | "gdisk" | "cfdisk" => (
            &VOLUME,
            on_disk() && !has(&["-l", "--list", "-d", "--dump", "-s", "--json"]),
        ),
        "parted" => (
            &VOLUME,
            on_disk() && has(&["mklabel", "mktable", "rm", "mkpart", "resizepart"]),
        ),
        "lvremove" | "vgremove" | "pvremove" | "lvreduce" | "remove-partition" | "diskpart" => {
            (&VOLUME, true)
        }
        "zfs" | "zpool" => (
            &VOLUME,
            has(&["destroy", "rollback", "labelclear"]) && !has_letter('n'),
        ),
        "btrfs" => (&VOLUME, has(&["delete"])),
        "mdadm" => (&VOLUME, has(&["--zero-superblock", "--create"])),
        _ => return None,
    };
    applies.then_some(rule)
}
