//! The file that a command runs as a script.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use hook_project::secret_values::Secrets;
use hook_project::{Project, generated, secret_files};
use hook_shell::{Access, Dialect, Interpreter, Invocation, Language, Origin, Word};

use super::owner::Version;
use super::{Found, PERHAPS, Site, Text, code, spelled};
use crate::call::inner::dialect_of_shell;
use crate::call::location::portable_path;

/// Where package managers put programs, as [`portable_path`] spells it.
const INSTALLED: &str = "/bin/ /sbin/ /usr/ /opt/homebrew/ /nix/ /snap/ /etc/ /library/ /system/ \
    /applications/ /windows/";

pub(super) fn script(site: &Site) -> Option<Found> {
    let run = site.run;
    let interpreter = Interpreter::named(&run.program).map(Interpreter::language);
    let is_a_file = |words: &Vec<Word>| words[0].origin() != Some(Origin::Pipe);
    let mut arguments = (named(site).filter(is_a_file)).or_else(|| fed(site, interpreter))?;
    let mut path = run
        .place
        .lexical(only_match(run, &arguments[0]).as_ref()?)?;
    if interpreter == Some(Language::JavaScript) && path.extension().is_none() && !path.is_file() {
        path.set_extension("js");
    }
    // `python -m tools`
    if path.extension().is_some_and(|it| it == "py")
        && !path.is_file()
        && path.with_extension("").is_dir()
    {
        path = path.with_extension("").join("__main__.py");
    }
    let real = hook_project::paths::resolve(&path);
    if is_installed(site, &real) {
        return None;
    }
    let content = site.read(&path)?;
    let (name, first_line) = (path.file_name()?.to_str()?, content.text.lines().next()?);
    let program = match interpreter {
        Some(_) => Some(&*run.program),
        None if run.program == "eval" => Some("."),
        None => program_in(first_line),
    };
    let language = match program {
        Some(program) => Interpreter::named(program)?.language(),
        None => Language::of_file(name).unwrap_or(Language::Shell),
    };
    let is_batch = [".bat", ".cmd"]
        .iter()
        .any(|end| name.to_lowercase().ends_with(end));
    let dialect = match (language, program) {
        (Language::PowerShell, _) | (_, Some(".")) if run.dialect == Dialect::PowerShell => {
            run.dialect
        }
        (Language::PowerShell, _) => Dialect::PowerShell,
        (_, None) if is_batch => Dialect::Cmd,
        (_, Some("." | "source")) => dialect_of_shell(site.call.project),
        (_, Some("zsh")) => Dialect::Zsh,
        (_, Some("fish" | "csh" | "tcsh")) | (Language::Awk, _) => return None,
        _ => Dialect::Bash,
    };

    // hook-shell has followed a shell script that this very line spells out.
    let analysis = site.call.analysis;
    let is_inside = |next: &Invocation| {
        analysis
            .parent(next)
            .is_some_and(|it| std::ptr::eq(it, run))
    };
    let is_for_shell = matches!(language, Language::Shell | Language::PowerShell);
    if content.is_replaced && is_for_shell && site.call.after(run).first().is_some_and(is_inside) {
        return None;
    }
    let (unread, source) = (content.unread(), Rc::<str>::from(&*content.text));
    let mut text = Text::default();
    match program {
        _ if unread.is_some() => {}
        Some("." | "source") => text.line = format!("{source}\n{}", later_calls(site, &source)),
        _ if is_for_shell => text.line = source.to_string(),
        _ => text = code::as_shell(&source, language, &real, 1),
    }
    arguments[0] = hook_project::paths::with_slashes(&path).into();
    Some(Found {
        path: real,
        version: match content.is_outdated {
            true => Version::Changed,
            false => Version::File(source),
        },
        text,
        dialect,
        dir: run.place.dir().map(Path::to_owned),
        arguments,
        unread,
    })
}

/// The script that the command names, and its arguments.
fn named(site: &Site) -> Option<Vec<Word>> {
    let run = site.run;
    if let Some(interpreter) = Interpreter::named(&run.program) {
        return interpreter.script(&run.args).map(<[Word]>::to_vec);
    }
    let name = run.name.text();
    let wrapper = site.call.analysis.parent(run);
    let language = wrapper.and_then(|wrapper| Interpreter::named(&wrapper.program));
    let file = match language.map(Interpreter::language) {
        _ if name.contains(['/', '\\']) => run.name.clone(),
        // `python -m tools.tidy`
        Some(Language::Python) => format!("{}.py", name.replace('.', "/")).into(),
        // `uv run tidy.py`, and whatever `cmd` finds in the working directory.
        None if wrapper.is_some() && Language::of_file(name).is_some() => run.name.clone(),
        _ if run.dialect == Dialect::Cmd && name.contains('.') => run.name.clone(),
        _ => return None,
    };
    Some([file].into_iter().chain(run.args.iter().cloned()).collect())
}

/// The file of `sh < x`, `cat x | sh`, `sh <(cat x)`, `sh -c "$(cat x)"` and `eval "$(cat x)"`.
fn fed(site: &Site, interpreter: Option<Language>) -> Option<Vec<Word>> {
    let (run, analysis) = (site.run, site.call.analysis);
    if interpreter.is_none() && run.program != "eval" {
        return None;
    }
    let input = |run: &Invocation| {
        let file = run
            .redirections
            .iter()
            .rfind(|it| it.access == Access::Read);
        file.map(|file| file.target.clone())
    };
    let shown_by = |runs: &[Invocation]| match runs {
        [cat] if matches!(&*cat.program, "cat" | ":") => cat.args.first().cloned().or(input(cat)),
        _ => None,
    };
    let is_option =
        |word: &Word| word.text().starts_with('-') && !matches!(word.text(), "-n" | "-m");
    let file = match run.args.iter().find(|word| !is_option(word)) {
        Some(code) if code.prefix().is_empty() => shown_by(analysis.producers(code)),
        Some(_) => None,
        // A script that the line spells out is a one-liner.
        None if run.stdin.is_some() && run.code().is_some() => None,
        None => input(run).or_else(|| shown_by(analysis.upstream(run))),
    };
    Some(vec![file?])
}

/// The word itself, or the first file that it stands for if it is a glob.
fn only_match(run: &Invocation, word: &Word) -> Option<Word> {
    run.place.expand(word)?.into_iter().next()
}

/// The name of the program in a `#!` line.
pub(super) fn program_in(first_line: &str) -> Option<&str> {
    let words = first_line
        .trim_start_matches('\u{feff}')
        .strip_prefix("#!")?;
    let mut names = words
        .split_whitespace()
        .filter_map(|word| word.rsplit('/').next());
    let known = names
        .clone()
        .find(|name| Interpreter::named(name).is_some());
    match known.or(names.next_back()) {
        // `#!/usr/bin/env -S uv run --script`
        Some("--script") => Some("python"),
        program => program,
    }
}

/// Whether it is a program like any other: a dependency, or a tool of the machine or the person.
fn is_installed(site: &Site, path: &Path) -> bool {
    let call = site.call;
    if let Some(inside) = call.project.relative(path) {
        return is_dependency(&inside);
    }
    let portable = portable_path(path);
    !call.is_temp(path)
        && match path.strip_prefix(call.home()) {
            Ok(inside) => inside.to_string_lossy().starts_with('.'),
            Err(_) => INSTALLED
                .split_whitespace()
                .any(|it| portable.starts_with(it)),
        }
}

/// Whether a file of the project lies among its installed packages.
fn is_dependency(inside: &Path) -> bool {
    let mut folders = inside.parent().into_iter().flatten();
    folders.any(|name| name == "venv" || generated::is_cache(&name.to_string_lossy()))
}

/// The text of a file that a line sources, if it is the project's own and holds no secret. A secret
/// stays an unknown variable, so that no value of one gets into a word.
pub(in crate::call) fn sourced_text(project: &Project, path: &Path) -> Option<String> {
    let path = hook_project::paths::resolve(path);
    if is_dependency(&project.relative(&path)?) || secret_files::is_guarded(project, &path) {
        return None;
    }
    let content = super::site::on_disk(&path).filter(|it| it.unread().is_none())?;
    let mut secrets = Secrets::default();
    secrets.add_file(".env", &content.text);
    let is_plain = secrets.values().next().is_none();
    is_plain.then_some(content.text)
}

/// The commands after a `source` that call a function of the sourced `text`.
fn later_calls(site: &Site, text: &str) -> String {
    const MOST: usize = 64;
    let names = text.lines().filter_map(|line| {
        let line = line.trim_start();
        match line.strip_prefix("function ") {
            Some(rest) => rest.trim_start().split([' ', '(', '{']).next(),
            None => Some(line.split_once("()")?.0.trim_end()),
        }
    });
    let names: BTreeSet<_> = names.filter(|name| !name.is_empty()).collect();
    let call = |run: &Invocation| {
        let words = Vec::from_iter([&run.name].into_iter().chain(&run.args).map(spelled));
        let test = if run.is_certain { "" } else { PERHAPS };
        format!("{test}{}\n", words.join(" "))
    };
    let runs = site.call.runs();
    let later = &runs[runs
        .element_offset(site.run)
        .map_or(runs.len(), |at| at + 1)..];
    let calls = later.iter().filter(|run| names.contains(run.name.text()));
    calls.take(MOST).map(call).collect()
}
