//! Cloud providers, object storage and backups.

use super::{Broken, each_command};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "Clouds",
    rules: &[&DELETE, &BUCKET, &BACKUP],
    check,
};

static DELETE: Rule = Rule {
    id: "cloud-delete",
    verdict: Verdict::Ask,
    reason: "This deletes a cloud resource, with the data on it.",
    instead: "Describe the resource and confirm the account first. Stopping it can be undone.",
    stops: &[
        "aws --profile prod rds delete-db-instance --db-instance-identifier shop",
        "gcloud projects delete shop",
        "az group delete -n shop",
    ],
    passes: &[
        "aws ec2 terminate-instances --instance-ids i-1 --dry-run",
        "gcloud compute instances stop web",
    ],
};

static BUCKET: Rule = Rule {
    id: "bucket-delete",
    verdict: Verdict::Ask,
    reason: "This deletes a bucket, or many objects in one.",
    instead: "Try it as a dry run, or copy without deleting.",
    stops: &[
        "aws s3 rm s3://shop --recursive",
        "aws s3 sync dist s3://shop --delete",
        "gsutil -m rm -r gs://shop",
        "rclone purge remote:shop",
    ],
    passes: &[
        "aws s3 rm s3://shop/old.txt",
        "rclone sync -n dist remote:shop",
    ],
};

static BACKUP: Rule = Rule {
    id: "backup-delete",
    verdict: Verdict::Ask,
    reason: "This deletes backups or snapshots.",
    instead: "Show the person the result of a dry run.",
    stops: &["restic forget --keep-last 1 --prune"],
    passes: &["restic snapshots"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, _| judge(line));
}

fn judge(line: CommandLine) -> Broken {
    let (rule, broken) = match line.program {
        "aws" | "awscli" => return aws(line),
        "gcloud" if line.is_any("storage rm|rsync, alpha|beta storage rm|rsync") => (
            &BUCKET,
            removes_many(line) || line.has("--delete-unmatched-destination-objects"),
        ),
        "az" if line.is("storage remove") => (&BUCKET, removes_many(line)),
        "gcloud" if line.is("sql backups restore") => (&DELETE, true),
        "az" if line.is("deployment") && line.is("--mode Complete|complete") => {
            (&DELETE, !line.is("deployment * what-if|validate"))
        }
        "gcloud" | "az" | "doctl" | "hcloud" | "linode-cli" | "oci" | "scw" | "openstack"
        | "civo" | "vultr-cli" | "eksctl" | "databricks" => (&DELETE, has_deleting_verb(line)),
        "ibmcloud" => (&DELETE, line.is("* *-delete|*-rm")),
        "kops" => (&DELETE, line.is("delete --yes|-y")),
        "aws-nuke" | "cloud-nuke" => (&DELETE, !line.args.is_empty() && !line.has("--version")),
        "bq" => (&DELETE, line.is("rm")),
        "cbt" => (
            &DELETE,
            line.is("deletetable|deleteinstance|deleteallrows|deletefamily"),
        ),
        "gsutil" => (
            &BUCKET,
            line.is("rb") || removes_many(line) || line.is("rsync -d") && !line.has("-n"),
        ),
        "s3cmd" | "s5cmd" | "mc" | "azcopy" => {
            let mirrors = line.is("sync|mirror --delete*|--remove");
            (&BUCKET, line.is("rb") || removes_many(line) || mirrors)
        }
        "rclone" => (
            &BUCKET,
            line.is("purge|delete|sync|cleanup") && !line.has("-n|-i|--interactive|--backup-dir"),
        ),
        "restic" | "borg" => (
            &BACKUP,
            line.is("forget|delete") && !line.has("-n")
                || line.program == "borg" && line.is("prune") && !line.has("-n"),
        ),
        "tmutil" => (&BACKUP, line.is("delete")),
        "vssadmin" | "wbadmin" => (&BACKUP, line.is("delete|Delete")),
        cmdlet => (
            &DELETE,
            cmdlet.starts_with("remove-az") && cmdlet != "remove-azcontext"
                || cmdlet == "remove-s3bucket",
        ),
    };
    broken.then_some(rule)
}

/// One named object is as a plain `rm` of a file.
fn removes_many(line: CommandLine) -> bool {
    let removes = line.is_any("rm|del|remove, storage rm|remove, alpha|beta storage rm");
    let is_many = |url: &str| url.contains('*');
    removes && (line.has("-r|-R|--recursive|-I") || line.operands().any(is_many))
}

fn aws(line: CommandLine) -> Broken {
    const DELETES: &str = "delete-*|terminate-*|purge-*|batch-delete-*|force-delete-*|\
        admin-delete-*|deregister-image|schedule-key-deletion|close-account";
    /// What holds no data of its own, or is one named entry.
    const ROUTINE: &str = "delete-message*|delete-tags|delete-*-tagging|delete-change-set|\
        delete-object|delete-item|delete-alarms|delete-log-stream";
    let is_emulator = |url: &str| url.contains("//localhost") || url.contains("//127.0.0.1");
    if line.operands_in_doubt().last() == Some(("help", false))
        || line.has("--generate-cli-skeleton")
        || line
            .values("--endpoint-url")
            .any(|url| is_emulator(url) && url.contains(":4566"))
    {
        None
    } else if line
        .is_any("s3 rb, s3 rm --recursive, s3 sync --delete, s3api delete-bucket|delete-objects")
    {
        Some(&BUCKET)
    } else {
        let deletes = line.is(&format!("* {DELETES}")) && !line.is(&format!("* {ROUTINE}"));
        deletes.then_some(&DELETE)
    }
}

/// For programs that are called as `GROUP… VERB NAME…`.
fn has_deleting_verb(line: CommandLine) -> bool {
    const DELETES: &str = "delete|destroy|terminate|purge|rm|delete-batch|bulk-delete";
    const OTHER_VERBS: &str =
        "list|describe|show|get|create|update|deploy|read|ssh|set|add|help|find|search|call|invoke";
    // These change only the program's own settings, or one named entry.
    const ROUTINE: &str = "config|configure|auth|context|extension|components|alias|topic, storage blob|file|message delete, tag delete";
    // These take every name by an option, so the verb is the last word that is no option's value.
    let names_by_option = matches!(line.program, "az" | "oci");
    let words: Vec<_> = line.operands_in_doubt().collect();
    let is_verb = |&(at, &(word, doubtful)): &(usize, &(&str, bool))| {
        let is_followed = words.get(at + 1).is_some_and(|&(_, doubtful)| !doubtful);
        // In `gcloud deploy targets delete` the first word is a group.
        let is_group = at == 0 && line.program == "gcloud" || names_by_option && is_followed;
        match fits(DELETES, word) {
            true => !doubtful || is_followed && !names_by_option,
            false => !doubtful && fits(OTHER_VERBS, word) && (!is_group || word == "help"),
        }
    };
    let verb = words.iter().enumerate().find(is_verb);
    verb.is_some_and(|(_, (verb, _))| fits(DELETES, verb)) && !line.is_any(ROUTINE)
}
