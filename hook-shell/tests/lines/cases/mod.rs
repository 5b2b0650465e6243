//! The cases in the text files beside this one.
//!
//! `$ ` starts a line and `> ` continues it. Then `= ` gives everything that it runs, or `~ ` only
//! the end of that. A run is followed by its directory if that is not the project's, and by its
//! branch. An unknown word is shown with its origin, and a gap with `!`.

use std::fs;
use std::path::Path;

use hook_shell::{Access, Context, Dialect, Invocation, Word, analyze};

fn word(word: &Word) -> String {
    let text = word.text().replace('\n', r"\n");
    match word.origin() {
        Some(origin) => format!("{origin:?}({text})"),
        None if word.is_temp() => format!("Temp({text})"),
        None if word.is_glob() => format!("Glob({text})"),
        None if text.is_empty() || text.contains(' ') => format!("'{text}'"),
        None => text,
    }
}

fn run(run: &Invocation, project: &Path) -> String {
    let mut parts: Vec<_> = run
        .assignments()
        .map(|(name, value)| format!("{name}={}", word(value)))
        .collect();
    parts.sort();
    match &*run.program {
        "" if run.name.text().is_empty() => {}
        "" => parts.push(word(&run.name)),
        program => parts.push(program.to_owned()),
    }
    parts.extend(run.args.iter().map(word));
    parts.extend(run.redirections.iter().map(|file| match file.access {
        Access::Read => format!("<{}", word(&file.target)),
        Access::Write => format!(">{}", word(&file.target)),
        _ => format!(">>{}", word(&file.target)),
    }));
    match run.place.dir() {
        Some(dir) if dir == project => {}
        Some(dir) => parts.push(format!("@{}", dir.display())),
        None if run.place.is_remote() => parts.push("@remote".to_owned()),
        None => parts.push("@?".to_owned()),
    }
    parts.extend(
        run.branch
            .iter()
            .map(|branch| format!("on {}", word(branch))),
    );
    parts.join(" ")
}

fn check(cases: &str, dialect: Dialect) {
    let temp = tempfile::tempdir().unwrap();
    let root = temp.path().canonicalize().unwrap();
    let project = root.join("app");
    for dir in ["app/.git", "app/src/deep", "other/.git"] {
        fs::create_dir_all(root.join(dir)).unwrap();
    }
    let env = |name: &str| match name {
        "STAGE" => Some("dev".to_owned()),
        "TEMP" => Some("/tmp".to_owned()),
        _ => None,
    };
    let context = Context::new(&project)
        .with_home("/home/me")
        .with_env(env)
        .with_dialect(dialect);
    let (mut line, mut wrong, mut checked) = (String::new(), Vec::new(), 0);
    for row in cases
        .lines()
        .filter(|row| !row.is_empty() && !row.starts_with('#'))
    {
        let (mark, text) = (&row[..1], row.get(2..).unwrap_or_default());
        match mark {
            "$" => line = text.to_owned(),
            ">" => line = format!("{line}\n{text}"),
            _ => {
                let analysis = analyze(&line, &context);
                let runs = analysis.invocations.iter().map(|one| run(one, &project));
                let gaps = analysis.gaps.iter().map(|gap| format!("!{:?}", gap.kind));
                let found = runs.chain(gaps).collect::<Vec<_>>().join(" ; ");
                let found = found.replace(root.to_str().unwrap(), "");
                let ends = mark == "~" && found.ends_with(&format!(" ; {text}"));
                if found != text && !ends {
                    wrong.push(format!("$ {line}\n  wanted {text}\n  found  {found}"));
                }
                checked += 1;
            }
        }
    }
    assert_eq!(
        checked,
        cases.lines().filter(|row| row.starts_with('$')).count()
    );
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn grammar() {
    check(include_str!("grammar.txt"), Dialect::Bash);
}

#[test]
fn state() {
    check(include_str!("state.txt"), Dialect::Bash);
}

#[test]
fn wrappers() {
    check(include_str!("wrappers.txt"), Dialect::Bash);
}

#[test]
fn powershell() {
    check(include_str!("powershell.txt"), Dialect::PowerShell);
}

#[test]
fn cmd() {
    check(include_str!("cmd.txt"), Dialect::Cmd);
}
