//! Which scripts of which packages a JavaScript package manager or monorepo tool starts.

use hook_shell::{Invocation, Options, Word};
use regex_lite::Regex;

use super::tasks::{Task, package_script, script_names};
use crate::init::detect::Survey;
use crate::init::detect::packages::Language;
use crate::init::detect::tree::{follow, is_within, join, lists, split};

const OPTIONS: Options = Options::new(
    "C,dir,cwd,prefix= F,filter,scope,projects,include,workspace= t,target,targets= \
     exclude= concurrency= workspace-concurrency= base= head= r,recursive,workspaces,ws",
)
.no_abbreviations();

pub(super) fn started(survey: &Survey, run: &Invocation, dir: &str) -> Option<Vec<Task>> {
    let tree = &survey.tree;
    let program = run.program.as_str();
    let dashes = run.args.iter().position(|word| word == "--");
    let (own, passed_on) = run.args.split_at(dashes.unwrap_or(run.args.len()));
    let given = OPTIONS.read(own);
    let operands = given.operands.iter().map(Word::text);
    let mut names = operands.filter(|word| !lists("run run-script run-many affected watch", word));
    let mut filters = Vec::from_iter(given.values("F").map(Word::text));
    match program {
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => Some(
            names
                .flat_map(|pattern| matching(survey, dir, pattern))
                .collect(),
        ),
        // What `concurrently` makes of `npm:lint`.
        _ if program.starts_with("npm:") || program.starts_with("pnpm:") => {
            Some(matching(survey, dir, program.split_once(':')?.1))
        }
        "turbo" | "lerna" | "nx" => {
            let targets = given.values("t").flat_map(|list| list.text().split(','));
            let names: Vec<_> = targets.chain(names).collect();
            let mut tasks = Vec::new();
            for name in names {
                let members = in_members(survey, dir, &filters, name, passed_on);
                // Nx also has targets that its plugins work out, which only their names describe.
                let has_projects = || tree.below(dir).any(|it| it.ends_with("/project.json"));
                let is_unread = program == "nx" && (members.is_empty() || has_projects());
                let unread = is_unread.then(|| Task {
                    name: name.to_owned(),
                    file: join(dir, "nx.json"),
                    dir: dir.to_owned(),
                    lines: vec!["nx-target".into()],
                });
                tasks.extend(members.into_iter().chain(unread));
            }
            Some(tasks)
        }
        "vp" if own.first().is_none_or(|it| it != "run") => None,
        "npm" | "pnpm" | "yarn" | "bun" | "node" | "nr" | "vp" => {
            let dir = follow(dir, given.value("C").map_or("", Word::text))?;
            let mut name = names.next()?;

            let fans_out =
                given.has("r") || !filters.is_empty() || lists("workspace workspaces", name);
            if name == "workspace" {
                filters.extend(names.next());
            }
            while lists("workspace workspaces foreach", name) {
                name = names.next()?;
            }
            if lists("exec dlx x install", name)
                || (program == "bun" && own[0] == "test")
                || (program == "node" && !given.has("run"))
            {
                return None;
            }
            let after = run
                .args
                .iter()
                .position(|word| word == name)
                .map_or(0, |at| at + 1);
            let args = if program == "npm" {
                passed_on
            } else {
                &run.args[after..]
            };
            // pnpm starts every script that fits a regular expression between slashes.
            if name.starts_with('/') && !fans_out {
                return Some(matching(survey, &dir, name));
            }
            if fans_out {
                return Some(in_members(survey, &dir, &filters, name, args))
                    .filter(|it| !it.is_empty());
            }
            let package = survey.packages.at(&dir, Language::Node)?;
            Some(vec![package_script(tree, &package.dir, name, args)?])
        }
        _ => None,
    }
}

/// Whether a name fits a pattern such as `lint:*`.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    if let Some(regex) = pattern
        .strip_prefix('/')
        .and_then(|it| it.strip_suffix('/'))
    {
        return Regex::new(regex).is_ok_and(|regex| regex.is_match(name));
    }
    match pattern.split_once('*') {
        Some((start, end)) => {
            name.starts_with(start) && name.ends_with(end.trim_start_matches('*'))
        }
        None => pattern == name,
    }
}

fn matching(survey: &Survey, dir: &str, pattern: &str) -> Vec<Task> {
    let words: Vec<_> = pattern.split(' ').map(Word::from).collect();
    let names = script_names(&survey.tree, dir).into_iter();
    let names = names.filter(|name| matches(words[0].text(), name));
    let script = |name: String| package_script(&survey.tree, dir, &name, &words[1..]);
    names.filter_map(script).collect()
}

/// The script of this name in each member that the filters pick by its name or its folder.
fn in_members(
    survey: &Survey,
    dir: &str,
    filters: &[&str],
    name: &str,
    args: &[Word],
) -> Vec<Task> {
    let tree = &survey.tree;
    // What a filter on git's changes picks is not known.
    let filters = filters.iter().filter(|it| !it.contains(['[', '{']));
    let (excepting, picking): (Vec<&str>, Vec<&str>) = filters.partition(|it| it.starts_with('!'));
    let is_picked = |member: &&str| {
        let fits = |filter: &&str| {
            let filter = filter
                .trim_start_matches(['!', '.', '/'])
                .trim_end_matches(['.', '^']);
            let manifest = tree.data(member, "package.json");
            let own = manifest["name"].as_str().unwrap_or_default();
            is_within(member, &join(dir, filter))
                || [
                    &member[dir.len().min(member.len())..].trim_start_matches('/'),
                    &own,
                    &split(own).1,
                ]
                .iter()
                .any(|it| matches(filter, it))
        };
        (picking.is_empty() || picking.iter().any(fits)) && !excepting.iter().any(fits)
    };
    let members = survey.packages.node_members(dir).map(|it| it.dir.as_str());
    let script = |member| package_script(tree, member, name, args);
    members.filter(is_picked).filter_map(script).collect()
}
