//! Terraform and its kin.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use hook_shell::Invocation;

use super::{Broken, each_command};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "Infrastructure as code",
    rules: &[&TERRAFORM_DESTROY, &STACK_DESTROY, &UNSEEN_PLAN, &STATE],
    check,
};

static TERRAFORM_DESTROY: Rule = Rule {
    id: "terraform-destroy",
    verdict: Verdict::Ask,
    reason: "This destroys real resources, with the data on them.",
    instead: "Show the person what would go, with `plan -destroy`.",
    stops: &[
        "terraform destroy",
        "tofu -chdir=infra apply -destroy",
        "terragrunt run-all destroy",
    ],
    passes: &["terraform plan -destroy", "terraform apply saved.plan"],
};

static STACK_DESTROY: Rule = Rule {
    id: "stack-destroy",
    verdict: Verdict::Ask,
    reason: "This tears down a whole stack, with the data on it.",
    instead: "Show the person a preview or a diff, and let them confirm the stack.",
    stops: &[
        "pulumi destroy --yes",
        "npx cdk destroy --all",
        "serverless remove",
    ],
    passes: &["pulumi destroy --preview-only", "npx cdk diff"],
};

static UNSEEN_PLAN: Rule = Rule {
    id: "infra-unseen-plan",
    verdict: Verdict::Ask,
    reason: "This applies a plan that nobody has seen, which may replace or destroy resources.",
    instead: "Save it with `plan -out`, show it, and apply that file.",
    stops: &["terraform apply -auto-approve", "pulumi up --yes"],
    passes: &["terraform apply -auto-approve saved.plan", "pulumi preview"],
};

static STATE: Rule = Rule {
    id: "infra-state",
    verdict: Verdict::Ask,
    reason: "This discards, overwrites or unlocks the record of what is deployed.",
    instead: "Use a `removed` or `moved` block, or save a copy of the state first.",
    stops: &[
        "terraform state rm aws_db_instance.main",
        "pulumi stack rm prod",
    ],
    passes: &["terraform state list"],
};

fn check(call: &Call, findings: &mut Findings) {
    let lines = call.runs().iter().map(CommandLine::of);
    let destroying_plans = LazyCell::new(|| {
        let plans = lines.filter(|line| line.is("-destroy|--destroy plan"));
        plans
            .flat_map(|plan| plan.values("-out"))
            .collect::<BTreeSet<_>>()
    });
    each_command(call, findings, |line, run| {
        let destroys = match line.program {
            "terraform" | "tofu" | "opentofu" | "terragrunt" | "tf" | "terraspace" => {
                return terraform(line, run, &destroying_plans);
            }
            "pulumi" if line.is_any("stack rm|remove|import, state delete") => return Some(&STATE),
            "pulumi" if line.is("up|update -y|--yes") && !line.has("--plan") => {
                return Some(&UNSEEN_PLAN);
            }
            "pulumi" => line.is("destroy|down|dn") && !line.has("--preview-only"),
            "cdk" | "aws-cdk" | "cdktf" | "cdktf-cli" => line.is("destroy"),
            "vagrant" => line.is("destroy"),
            "sam" => line.is("delete"),
            "serverless" | "sls" | "sst" => line.is("remove"),
            "azd" => line.is("down"),
            "copilot" => line.is("app|env|svc delete"),
            "nomad" => line.is_any("stop -purge, job stop -purge, volume|namespace delete"),
            _ => false,
        };
        destroys.then_some(&STACK_DESTROY)
    });
}

/// `destroying_plans` are the files that a `plan -destroy` on the same line saves.
fn terraform(line: CommandLine, run: &Invocation, destroying_plans: &BTreeSet<&str>) -> Broken {
    let says = |phrase: &str| {
        let prefixes = ["", "run-all|run|stack|all", "stack run"].iter();
        prefixes
            .into_iter()
            .any(|prefix| line.is(&format!("{prefix} {phrase}")))
    };
    let by_variable = || {
        let mut added = run
            .assignments()
            .filter(|(name, _)| name.starts_with("TF_CLI_ARGS"));
        added.any(|(_, value)| value.text().contains("-destroy"))
    };
    if says("destroy|destroy-all|down")
        || says("apply -destroy|--destroy|-replace|--replace")
        || says("apply")
            && (by_variable() || line.operands().any(|file| destroying_plans.contains(file)))
    {
        return Some(&TERRAFORM_DESTROY);
    }
    let is_plan = |file: &str| !fits("apply|run-all|run|*=*|*.tfvars*", file);
    if says("apply -auto-approve|--auto-approve")
        && !line.has("-refresh-only")
        && (line.has("-target") || !line.operands().any(is_plan))
    {
        return Some(&UNSEEN_PLAN);
    }
    let loses_state = says("state rm|push") || says("force-unlock") || says("workspace delete");
    (loses_state && !line.has("-dry-run")).then_some(&STATE)
}
