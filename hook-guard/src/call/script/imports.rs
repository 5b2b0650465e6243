//! The project's own modules that Python or JavaScript code imports.
//!
//! Most of a module is not used by any one script. So each is read with the calls that the script is
//! certain to make into it, and counts only for what is then certain to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hook_project::paths;
use hook_shell::{Dialect, Language};

use super::code::{self, Outline};
use super::owner::Version;
use super::{Found, Site};
use crate::call::one_liner::Token::{self, Mark, Name, Text};
use crate::call::one_liner::{expression, tokens};

const MOST_IMPORTS: usize = 64;
const MOST_MODULES: usize = 16;
const MOST_CALLS: usize = 64;
const LONGEST_CALL: usize = 1024;

/// The modules of `script`, or else of the code that the command spells out.
pub(super) fn modules(site: &Site, script: Option<&Found>) -> Vec<Found> {
    let code = match script {
        Some(found) => (found.text.source.code.as_ref()).map(|(it, code)| (*it, &**code)),
        None => site.run.code(),
    };
    let (Some((language @ (Language::Python | Language::JavaScript), code)), Some(dir)) =
        (code, site.run.place.dir())
    else {
        return Vec::new();
    };
    let folder = script.and_then(|it| it.path.parent()).unwrap_or(dir);
    let tokens = tokens(code, language);
    let starts =
        (0..tokens.len()).filter(|&at| at == 0 || matches!(tokens[at - 1], Mark('\n' | ';')));
    let statements = starts.filter_map(|at| match tokens[at] {
        Name("import" | "from" | "require" | "const" | "let" | "var") => {
            Some(expression(&tokens[at..], ";\n"))
        }
        _ => None,
    });
    let imports = statements.map(|statement| match language {
        Language::Python => (statement, python_files(statement, [folder, dir])),
        _ => (statement, javascript_files(statement, folder)),
    });
    let files = (imports
        .filter(|(_, files)| !files.is_empty())
        .take(MOST_IMPORTS))
    .flat_map(|(statement, files)| files.into_iter().map(move |file| (statement, file)));
    let module = |(statement, file): (&[Token], PathBuf)| {
        let content = site.read(&file).filter(|it| it.unread().is_none())?;
        let path = paths::resolve(&file);
        site.call.project.relative(&path)?;
        let used = format!(
            "{}\n{}",
            as_module(&content.text),
            calls(code, &tokens, statement)
        );
        Some(Found {
            text: code::as_shell(&used.into(), language, &path, 1),
            path,
            version: Version::Imported,
            dialect: Dialect::Bash,
            dir: Some(dir.to_owned()),
            arguments: Vec::new(),
            unread: None,
        })
    };
    files.filter_map(module).take(MOST_MODULES).collect()
}

/// The files that `import a.b, c` or `from a import b` may mean.
fn python_files(statement: &[Token], folders: [&Path; 2]) -> BTreeSet<PathBuf> {
    let (package, names) = match statement {
        [Name("import"), names @ ..] => (&[][..], names),
        [Name("from"), rest @ ..] => {
            let mut parts = rest.split(|it| *it == Name("import"));
            (
                parts.next().unwrap_or_default(),
                parts.next().unwrap_or_default(),
            )
        }
        _ => return BTreeSet::new(),
    };
    let path = |dotted: &[Token]| {
        let own = dotted.iter().take_while(|it| **it != Name("as"));
        PathBuf::from_iter(own.filter_map(name))
    };
    let names = names
        .split(|it| *it == Mark(','))
        .map(|it| path(package).join(path(it)));
    let modules = names
        .chain([path(package)])
        .filter(|it| it.file_name().is_some());
    let places = modules.flat_map(|module| folders.map(|folder| folder.join(&module)));
    let files = places.flat_map(|it| [it.with_extension("py"), it.join("__init__.py")]);
    files.collect()
}

/// The files that `import a from './a'` or `require('./a')` may mean.
fn javascript_files(statement: &[Token], folder: &Path) -> BTreeSet<PathBuf> {
    let named = (0..statement.len()).find_map(|at| match statement[at..] {
        [Name("from" | "import"), Text(name), ..]
        | [Name("require" | "import"), Mark('('), Text(name), ..] => Some(name),
        _ => None,
    });
    // TypeScript names its own files by what they are compiled to.
    let stem = named
        .filter(|name| name.starts_with('.'))
        .map(|name| name.trim_end_matches(".js"));
    let endings = ["", ".js", ".ts", "/index.js", "/index.ts"];
    let names = stem
        .into_iter()
        .flat_map(|stem| endings.map(|end| format!("{stem}{end}")));
    names
        .map(|name| paths::normalize(&folder.join(name)))
        .collect()
}

fn name<'a>(token: &Token<'a>) -> Option<&'a str> {
    match token {
        Name(name) => Some(name),
        _ => None,
    }
}

/// A file's text up to the part that runs only if it is the main program.
fn as_module(text: &str) -> &str {
    let tests = [
        "\nif __name__",
        "\nif (require.main",
        "\nif (import.meta",
        "\nif (process.argv",
    ];
    let end = tests.iter().filter_map(|test| text.find(test)).min();
    &text[..end.unwrap_or(text.len())]
}

/// The calls that `code` is certain to make to what `import` names, one a line.
fn calls(code: &str, tokens: &[Token], import: &[Token]) -> String {
    let is_imported = |it: &Token| {
        !matches!(it, Name("require" | "import")) && name(it).is_some() && import.contains(it)
    };
    let start = |at: usize| {
        let [function @ Name(_), Mark('('), ..] = &tokens[at..] else {
            return None;
        };
        let owner = match &tokens[..at] {
            [.., module, Mark('.')] => module,
            _ => function,
        };
        function.offset_in(code).filter(|_| is_imported(owner))
    };
    let mut outline = Outline::new(code);
    let call = |start: usize| {
        let mut depth = 0;
        let length = code[start..].find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ')' && depth == 0
        })?;
        let is_certain = length < LONGEST_CALL && outline.is_certain(outline.line_at(start), 0);
        is_certain.then(|| code[start..=start + length].replace('\n', " ") + "\n")
    };
    let starts = (0..tokens.len()).filter_map(start).take(MOST_CALLS);
    starts.filter_map(call).collect()
}
