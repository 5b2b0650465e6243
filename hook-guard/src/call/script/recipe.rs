//! Which recipes a `make` or a `just` starts.

use std::path::{Path, PathBuf};

use hook_shell::{Options, Word};

use super::task::{Plan, Runner, TaskFile};
use super::{Found, Site};

pub(super) fn make(site: &Site) -> Option<Vec<Found>> {
    const MAKE: Options = Options::new(
        "C,directory= f,file,makefile= I,include-dir= o,old-file,assume-old= E,eval= O,output-sync? \
         W,what-if,new-file,assume-new= j,jobs? l,load-average,max-load? \
         n,just-print,dry-run,recon,q,question,t,touch h,help,v,version",
    );
    let make = Some(MAKE.read(&site.run.args)).filter(|make| !make.has("help"))?;
    let place = (make.values("C")).fold(site.run.place.clone(), |place, dir| place.enter(dir));
    let dir = place.dir()?;
    let file = |path| TaskFile {
        runner: Runner::Make,
        path,
        dir: dir.to_owned(),
    };
    let mut plan = match make.value("file") {
        Some(name) => Plan::new(site, file(place.lexical(name)?)),
        None => ["GNUmakefile", "Makefile", "makefile"]
            .into_iter()
            .find_map(|name| Plan::new(site, file(dir.join(name)))),
    }?;

    plan.start();
    if make.has("dry-run") {
        return Some(plan.finish());
    }

    let exported = |name: &str| Some((name.to_owned(), value(site.run.env(name)?)));
    let exported = plan.tasks.optional_variables().filter_map(exported);
    let given: Vec<_> = exported
        .chain(make.operands.iter().filter_map(assignment))
        .collect();
    // The number in `-j 4` is no target.
    let is_target =
        |word: &&Word| !word.text().contains('=') && word.text().parse::<f64>().is_err();
    let mut targets: Vec<_> = make
        .operands
        .iter()
        .filter(is_target)
        .map(Word::text)
        .collect();
    let tasks = plan.tasks.clone();
    if targets.is_empty() {
        targets.extend(tasks.default_task().map(|task| &*task.name));
    }
    for target in targets {
        plan.add(target, &given, &[]);
    }
    Some(plan.finish())
}

pub(super) fn just(site: &Site) -> Option<Vec<Found>> {
    const JUST: Options = Options::new(
        "f,justfile= d,working-directory= set= shell= shell-arg= color= dotenv-filename= \
         E,dotenv-path= no-deps n,dry-run,l,list,s,show,summary,dump,evaluate,fmt,init,e,edit,\
         variables,groups,choose,c,command,h,help,V,version",
    )
    .stop_at_operand()
    .no_abbreviations();
    let place = &site.run.place;
    let mut just = Some(JUST.read(&site.run.args)).filter(|just| !just.has("dry-run"))?;
    let mut given = Vec::new();
    // `--set` takes a name and a value.
    if let Some(name) = just
        .value("set")
        .filter(|_| !just.operands.is_empty())
        .cloned()
    {
        given.push((name.text().to_owned(), value(&just.operands.remove(0))));
    }
    let plan_of = |path: PathBuf| {
        let named = just
            .value("working-directory")
            .and_then(|dir| place.lexical(dir));
        let dir = named.or(path.parent().map(Path::to_owned))?;
        Plan::new(
            site,
            TaskFile {
                runner: Runner::Just,
                path,
                dir,
            },
        )
    };
    let mut words = &just.operands[..];
    while let Some(assigned) = words.first().and_then(assignment) {
        given.push(assigned);
        words = &words[1..];
    }
    // `just web/build` looks for the justfile from `web`.
    let (start, first) = match words.first().and_then(|word| word.rsplit_once('/')) {
        Some((dir, name)) => (place.enter(&dir), Some(name)),
        None => (place.clone(), None),
    };
    let mut plan = match just.value("justfile") {
        Some(name) => plan_of(place.lexical(name)?),
        None => (start.dir()?.ancestors())
            .flat_map(|dir| ["justfile", "Justfile", ".justfile"].map(|name| dir.join(name)))
            .find_map(plan_of),
    }?;
    plan.has_companions = !just.has("no-deps");
    plan.start();

    let tasks = plan.tasks.clone();
    let mut words = words.iter();
    let first = first
        .as_ref()
        .inspect(|_| _ = words.next())
        .or_else(|| words.next());
    let mut next = match first.filter(|name| !name.text().is_empty()) {
        Some(name) => tasks.get(name.text()),
        None => tasks.default_task(),
    };
    while let Some(task) = next {
        let mut given = given.clone();
        for parameter in &task.parameters {
            let count = if parameter.takes_rest { usize::MAX } else { 1 };
            let values: Vec<_> = words.by_ref().take(count).map(value).collect();
            given.extend((!values.is_empty()).then(|| (parameter.name.clone(), values.join(" "))));
        }
        plan.add(&task.name, &given, &[]);
        next = words.next().and_then(|name| tasks.get(name.text()));
    }
    Some(plan.finish())
}

fn assignment(word: &Word) -> Option<(String, String)> {
    let (name, rest) = word.split_once('=')?;
    Some((name.text().trim_end_matches(':').to_owned(), value(&rest)))
}

/// Both programs paste a value into the recipe as it is.
fn value(word: &Word) -> String {
    match word.origin() {
        None => word.text().to_owned(),
        Some(_) => "${value_not_known}".to_owned(),
    }
}
