//! Kubernetes and Helm.

use super::{Broken, each_command};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "Kubernetes",
    rules: &[&DELETE, &DRAIN, &UNINSTALL],
    check,
};

static DELETE: Rule = Rule {
    id: "kubernetes-delete",
    verdict: Verdict::Ask,
    reason: "This deletes cluster resources that no controller brings back, and may take their volumes along.",
    instead: "Check the context and try it with `--dry-run=server`. To restart, use `kubectl rollout restart`.",
    stops: &[
        "kubectl delete namespace shop",
        "kubectl -n shop delete pvc data-db-0",
        "kubectl delete pods --all",
    ],
    passes: &[
        "kubectl delete pod web-5d9c",
        "kubectl rollout restart deployment/web",
        "kubectl delete -f k8s --dry-run=client",
    ],
};

static DRAIN: Rule = Rule {
    id: "kubernetes-drain",
    verdict: Verdict::Ask,
    reason: "This evicts everything on a node, and what its pods keep locally is lost.",
    instead: "Use `kubectl cordon` to keep new pods away.",
    stops: &["kubectl drain node-1 --delete-emptydir-data"],
    passes: &["kubectl cordon node-1"],
};

static UNINSTALL: Rule = Rule {
    id: "helm-uninstall",
    verdict: Verdict::Ask,
    reason: "This removes a release with all of its resources.",
    instead: "Use `helm rollback` or `helm upgrade`, or try it with `--dry-run`.",
    stops: &["helm uninstall shop", "argocd app delete shop"],
    passes: &["helm rollback shop 3", "helm repo remove stable"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, _| judge(line));
}

fn judge(line: CommandLine) -> Broken {
    let (rule, phrases) = match line.program {
        "kubectl" | "oc" | "k" | "kubecolor" => return kubectl(line),
        "microk8s" | "k3s" | "minikube" if line.args.first()? == "kubectl" => {
            let args = &line.args[1..];
            return kubectl(CommandLine {
                program: "kubectl",
                args,
            });
        }
        "helm" => (&UNINSTALL, "uninstall|delete|del|un"),
        "helmfile" => (&UNINSTALL, "destroy|delete"),
        "argocd" => (&UNINSTALL, "app|appset|proj delete"),
        "flux" | "istioctl" => (&UNINSTALL, "uninstall|delete"),
        "kubeadm" | "microk8s" | "talosctl" => (&DELETE, "reset"),
        "velero" => (&DELETE, "backup delete, delete backup"),
        _ => return None,
    };
    line.is_any(phrases).then_some(rule)
}

fn kubectl(line: CommandLine) -> Broken {
    if line.is_any("drain, adm drain") {
        return Some(&DRAIN);
    }
    let deletes = match line.after("delete") {
        Some(targets) => {
            line.has("--all|--all-namespaces|-A") || !only_transient(&targets.collect::<Vec<_>>())
        }
        None => line.is_any("replace --force, apply --prune"),
    };
    deletes.then_some(&DELETE)
}

/// Whether all that is named holds no data and is routinely made again. The targets are
/// `KIND[,KIND] NAME…` or `KIND/NAME…`.
fn only_transient(targets: &[&str]) -> bool {
    const TRANSIENT: &str = "po|pod|pods|job|jobs|rs|replicaset|replicasets|ev|event|events|\
        lease|leases|cm|configmap|configmaps|hpa";
    let kinds = match targets {
        [first, ..] if !first.contains('/') => &targets[..1],
        _ => targets,
    };
    let mut kinds = kinds.iter().flat_map(|target| target.split(','));
    let is_transient = |kind: &str| {
        fits(
            TRANSIENT,
            &kind.split(['/', '.']).next().unwrap_or(kind).to_lowercase(),
        )
    };
    !targets.is_empty() && kinds.all(is_transient)
}
