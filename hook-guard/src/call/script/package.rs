//! Which scripts of a `package.json` a package manager starts.

use std::path::{Path, PathBuf};

use hook_project::file;
use hook_shell::{Arguments, Options, Word};
use serde_json::Value;

use super::task::{Plan, Runner, TaskFile};
use super::{Found, MOST_SCRIPTS, Site};
use crate::call::command_line::fits;

const NPM: Options = Options::new(
    "w,workspace,filter= C,prefix= ws,workspaces,recursive loglevel= registry= cache= userconfig= \
     script-shell= h,help,dry-run",
)
.no_abbreviations();
/// pnpm, Yarn and Bun hand every word after the script's name on to the script.
const OTHERS: Options = Options::new(
    "F,filter= C,dir,cwd,prefix= r,recursive,workspaces reporter= loglevel= workspace-concurrency= \
     j,jobs= include= exclude= from= h,help",
)
.no_abbreviations()
.stop_at_operand();
/// The managers' own commands, which go before a script of the same name.
const OWN: &str = "add|audit|bin|cache|config|create|dedupe|dlx|exec|help|import|info|init|link|list|\
    ls|outdated|pack|patch|prune|rebuild|remove|rm|store|unlink|up|update|upgrade|version|why|x";
const ON_INSTALL: &[&str] = &["preinstall", "install", "postinstall", "prepare"];
const ON_PUBLISH: &[&str] = &[
    "prepublishOnly",
    "prepack",
    "prepare",
    "postpack",
    "postpublish",
];

/// What a command asks for.
#[derive(Default)]
struct Request {
    /// The names of scripts, in which `*` stands for any text.
    names: Vec<String>,
    /// The words that go after the script's command.
    more: Vec<Word>,
    dir: Option<Word>,
    /// The packages of the workspace that it is meant for, by name or by folder.
    packages: Vec<String>,
    skips_companions: bool,
}

pub(super) fn scripts(site: &Site) -> Option<Vec<Found>> {
    let (run, mut request) = (site.run, Request::default());
    match &*run.program {
        "npm" => request.npm(&run.args),
        "pnpm" | "yarn" | "bun" => request.other(&run.program, &run.args),
        "node" => request.node(&run.args),
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => request.several(&run.args),
        _ => None,
    }?;
    let place = (request.dir.iter()).fold(run.place.clone(), |place, dir| place.enter(dir));
    let plan_in = |dir: &Path| {
        let (path, dir) = (dir.join("package.json"), dir.to_owned());
        Plan::new(
            site,
            TaskFile {
                runner: Runner::Package,
                path,
                dir,
            },
        )
    };
    let plans: Vec<_> = match request.packages.is_empty() {
        true => vec![place.dir()?.ancestors().find_map(plan_in)?],
        false => {
            let members = members(place.dir()?, &request.packages)?;
            members.iter().filter_map(|dir| plan_in(dir)).collect()
        }
    };
    let started = |mut plan: Plan| {
        plan.has_companions = !request.skips_companions;
        let tasks = plan.tasks.clone();
        for wanted in &request.names {
            // `build:*` does not reach `build:web:prod`.
            let is_it = |name: &&String| {
                let is_level =
                    wanted.contains("**") || name.split(':').count() == wanted.split(':').count();
                *name == wanted || wanted.contains('*') && is_level && fits(wanted, name)
            };
            for name in tasks.all().iter().map(|task| &task.name).filter(is_it) {
                plan.add(name, &[], &request.more);
            }
        }
        plan.finish()
    };
    Some(plans.into_iter().flat_map(started).collect())
}

impl Request {
    fn npm(&mut self, args: &[Word]) -> Option<()> {
        let read = NPM.read(args);
        self.take_options(&read)?;
        match read.operands.split_first()? {
            (verb, [name, more @ ..]) if fits("run|run-script|rum|urn", verb.text()) => {
                self.one(name, more)
            }
            (verb, more) if fits("test|t|tst", verb.text()) => self.one(&"test".into(), more),
            (verb, more) if fits("start|stop|restart", verb.text()) => self.one(verb, more),
            (verb, rest) => self.lifecycle(verb.text(), rest),
        }
    }

    fn other(&mut self, program: &str, args: &[Word]) -> Option<()> {
        let read = OTHERS.read(args);
        self.take_options(&read)?;
        let Some((verb, rest)) = read.operands.split_first() else {
            return (program == "yarn" && args.is_empty())
                .then(|| self.lifecycle("install", &[]))?;
        };
        match (verb.known()?, rest) {
            ("workspace", [package, rest @ ..]) => {
                self.packages.push(package.text().to_owned());
                self.script_after(rest)
            }
            ("workspaces", [verb, rest @ ..]) if verb == "foreach" || verb == "run" => {
                self.packages.push("*".to_owned());
                self.script_after(rest)
            }
            ("run" | "run-script", _) => self.script_after(rest),
            ("test" | "build", _) if program == "bun" => None,
            ("t", _) => self.one(&"test".into(), rest),
            (own, _) if fits(OWN, own) => None,
            (verb @ ("install" | "i" | "publish"), _) => {
                let read = NPM.read(rest);
                self.take_options(&read)?;
                self.lifecycle(verb, &read.operands)
            }
            _ => self.one(verb, rest),
        }
    }

    /// Reads the options, an optional `run`, and then the script.
    fn script_after(&mut self, words: &[Word]) -> Option<()> {
        let read = OTHERS.read(words);
        self.take_options(&read)?;
        let words = read
            .operands
            .strip_prefix(&["run".into()])
            .unwrap_or(&read.operands);
        let (name, more) = words.split_first()?;
        self.one(name, more)
    }

    fn node(&mut self, args: &[Word]) -> Option<()> {
        let read = Options::new("run=")
            .stop_at_operand()
            .no_abbreviations()
            .read(args);
        self.skips_companions = true;
        self.one(read.value("run")?, &read.operands)
    }

    fn several(&mut self, args: &[Word]) -> Option<()> {
        let names = args.iter().filter_map(|word| word.text().split(' ').next());
        self.names.extend(names.map(str::to_owned));
        Some(())
    }

    /// `None` if with these options nothing is run.
    fn take_options(&mut self, read: &Arguments) -> Option<()> {
        self.dir = read.value("prefix").cloned().or(self.dir.take());
        self.skips_companions |= read.has("ignore-scripts");
        self.packages
            .extend(read.values("filter").map(|word| word.text().to_owned()));
        if read.has("recursive") && self.packages.is_empty() {
            self.packages.push("*".to_owned());
        }
        (!read.has("help")).then_some(())
    }

    fn one(&mut self, name: &Word, more: &[Word]) -> Option<()> {
        self.names.push(name.known()?.to_owned());
        self.more = more.strip_prefix(&["--".into()]).unwrap_or(more).to_vec();
        Some(())
    }

    /// The scripts that installing or publishing the project itself runs.
    fn lifecycle(&mut self, verb: &str, operands: &[Word]) -> Option<()> {
        let names = match verb {
            _ if self.skips_companions || !operands.is_empty() => return None,
            "install" | "i" | "ci" => ON_INSTALL,
            "publish" => ON_PUBLISH,
            _ => return None,
        };
        self.names.extend(names.iter().map(|&name| name.to_owned()));
        Some(())
    }
}

/// The folders of the `wanted` packages in the workspace around `dir`.
fn members(dir: &Path, wanted: &[String]) -> Option<Vec<PathBuf>> {
    let (root, patterns) = dir
        .ancestors()
        .find_map(|root| Some((root, patterns(root)?)))?;
    let is_wanted = |folder: &PathBuf| {
        let Some(package) = manifest(folder) else {
            return false;
        };
        let name = package["name"].as_str().unwrap_or_default();
        let path = hook_project::paths::with_slashes(folder.strip_prefix(root).unwrap_or(folder));
        let unscoped = name.rsplit('/').next().unwrap_or(name);
        wanted.iter().any(|wanted| {
            let wanted = wanted.trim_start_matches("...").trim_end_matches("...");
            [name, unscoped, &path]
                .iter()
                .any(|it| fits(wanted.trim_end_matches('/'), it))
        })
    };
    let folders = patterns.iter().flat_map(|pattern| folders(root, pattern));
    Some(folders.take(MOST_SCRIPTS).filter(is_wanted).collect())
}

fn manifest(folder: &Path) -> Option<Value> {
    let bytes = file::read_up_to(folder.join("package.json"), super::LARGEST).ok()?;
    serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')).ok()
}

/// The patterns such as `packages/*` that make `root` a workspace.
fn patterns(root: &Path) -> Option<Vec<String>> {
    if let Ok(text) = file::read_to_string(root.join("pnpm-workspace.yaml")) {
        let lines = text
            .lines()
            .skip_while(|line| !line.contains("packages:"))
            .skip(1);
        let items = lines
            .take_while(|line| !line.starts_with(char::is_alphabetic))
            .filter_map(|line| line.trim().strip_prefix('-')?.split_whitespace().next());
        return Some(
            items
                .map(|item| item.trim_matches(['"', '\'']).to_owned())
                .collect(),
        );
    }
    let listed = manifest(root)?.get_mut("workspaces")?.take();
    serde_json::from_value(listed.get("packages").unwrap_or(&listed).clone()).ok()
}

/// The folders that a pattern stands for. `**` reaches two levels.
fn folders(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let inside = |dirs: &[PathBuf], name: &str| {
        let entries = dirs.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let mut found: Vec<_> = entries
            .take(MOST_SCRIPTS)
            .filter(|it| {
                it.file_name() != "node_modules" && fits(name, &it.file_name().to_string_lossy())
            })
            .map(|entry| entry.path())
            .collect();
        found.sort();
        found
    };
    let names = pattern.split('/').filter(|name| !matches!(*name, "" | "."));
    names.fold(vec![root.to_owned()], |dirs, name| match name {
        "**" => {
            let children = inside(&dirs, "*");
            [inside(&children, "*"), children, dirs].concat()
        }
        _ if name.contains('*') => inside(&dirs, name),
        _ => dirs.iter().map(|dir| dir.join(name)).collect(),
    })
}
