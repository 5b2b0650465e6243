//! Hosting platforms and hosted databases.

use super::each_command;
use crate::call::Call;
use crate::call::command_line::CommandLine;
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "Hosting platforms",
    rules: &[&DELETE],
    check,
};

static DELETE: Rule = Rule {
    id: "platform-delete",
    verdict: Verdict::Ask,
    reason: "This deletes a hosted app, database or volume, or replaces its data.",
    instead: "Confirm the target with the person, and take a backup first. To pause an app, scale it down.",
    stops: &[
        "heroku pg:reset DATABASE_URL --confirm shop",
        "fly apps destroy shop",
        "firebase firestore:delete --all-collections",
    ],
    passes: &["heroku restart -a shop", "fly deploy"],
};

fn check(call: &Call, findings: &mut Findings) {
    each_command(call, findings, |line, _| deletes(line).then_some(&DELETE));
}

fn deletes(line: CommandLine) -> bool {
    line.is_any(match line.program {
        "heroku" | "dokku" => {
            "destroy|apps:destroy|apps:delete|addons:destroy|addons:remove|spaces:destroy|\
             pipelines:destroy|postgres:destroy|pg:reset|pg:copy|pg:backups:restore|pg:backups:delete, \
             apps|addons|pg destroy|reset"
        }
        "fly" | "flyctl" => {
            "destroy, apps|app|volumes|volume|vol|machine|machines|m|postgres|pg|mpg|redis|storage|orgs \
             destroy|delete|remove|rm"
        }
        "firebase" | "firebase-tools" => {
            "firestore:delete -r|--recursive|--all-collections|--shallow, database:remove|\
             firestore:bulkdelete|firestore:databases:delete|functions:delete|functions:secrets:destroy|\
             hosting:disable|hosting:sites:delete, database:set /"
        }
        "vercel" | "vc" => "remove|rm, project|projects|domains|dns|env|blob remove|rm|delete-store",
        "netlify" | "ntl" => "sites:delete",
        "wrangler" if line.has("--local") => return false,
        "wrangler" => {
            "delete, d1|queues|vectorize|hyperdrive|kv:namespace|kv:bulk delete|purge, \
             r2|kv|pages bucket|namespace|bulk|project delete, d1 time-travel restore"
        }
        "supabase" => "projects|branches delete, storage rm -r|--recursive, stop --no-backup",
        "railway" => "delete|down, project|volume|environment|service delete|rm|remove",
        "pscale" => "database|db|branch|backup delete",
        "neon" | "neonctl" => "projects|project|branches|branch|databases|db delete|reset",
        "turso" => "db|group destroy",
        "atlas" => "clusters|cluster|projects|project|deployments delete|rm",
        "convex" => "import --replace|--replace-all",
        "amplify" => "delete, env remove",
        "eb" => "terminate",
        "render" | "koyeb" => "app|apps|service|services|database|databases delete",
        _ => return false,
    })
}
