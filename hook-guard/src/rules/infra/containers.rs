//! Docker and its kin. Images and containers can be built again; volumes cannot.

use super::each_command;
use crate::call::Call;
use crate::call::command_line::CommandLine;
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "Containers",
    rules: &[&VOLUME_REMOVE, &MACHINE_DELETE],
    check,
};

static VOLUME_REMOVE: Rule = Rule {
    id: "docker-volume-remove",
    verdict: Verdict::Ask,
    reason: "This deletes volumes, where containers keep their databases and uploads.",
    instead: "Stop or remove the containers and leave the volumes, as `docker compose down` does without `-v`.",
    stops: &[
        "docker compose down -v",
        "docker volume rm shop_db",
        "podman system prune --volumes",
    ],
    passes: &[
        "docker compose down",
        "docker system prune -f",
        "docker rm -f web",
    ],
};

static MACHINE_DELETE: Rule = Rule {
    id: "machine-delete",
    verdict: Verdict::Ask,
    reason: "This deletes a virtual machine with its disk and every volume on it.",
    instead: "Stop it and start it again.",
    stops: &["colima delete", "wsl --unregister Ubuntu"],
    passes: &["colima restart"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, _| {
        if removes_volumes(line) {
            Some(&VOLUME_REMOVE)
        } else {
            deletes_machine(line).then_some(&MACHINE_DELETE)
        }
    });
}

fn removes_volumes(line: CommandLine) -> bool {
    line.is_any(match line.program {
        "docker" | "podman" | "nerdctl" | "finch" => {
            "volume rm|remove|prune, system prune --volumes, system reset, rm -v|--volumes, \
             compose|container down|rm -v|--volumes|--volume"
        }
        "ddev" | "lando" => "delete|destroy",
        "docker-compose" | "podman-compose" | "sail" => "down|rm -v|--volumes|--volume",
        _ => return false,
    })
}

fn deletes_machine(line: CommandLine) -> bool {
    line.is_any(match line.program {
        "podman" => "machine rm|reset",
        "colima" | "limactl" | "multipass" | "lxc" | "incus" | "orb" => {
            "delete|purge|factory-reset"
        }
        "docker-machine" => "rm",
        "wsl" => "--unregister",
        "virsh" => "undefine --remove-all-storage, vol-delete|vol-wipe",
        "vboxmanage" => "unregistervm --delete",
        _ => return false,
    })
}
