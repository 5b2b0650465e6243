//! Other tools' ways of choosing files, as the globs of `hooks.toml`.

use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde_json::Value;

use crate::init::detect::tree::{anywhere_in, follow, join, literal, texts};

/// Stands in a filter for a part that has no equal among globs.
pub const UNREADABLE: &str = "\0";

/// A pattern that stands for more globs than this is not spelled out.
const MOST: usize = 64;

/// The file types of pre-commit whose extensions differ from their names.
const TYPES: [(&str, &str); 11] = [
    ("python", "py"),
    ("jupyter", "ipynb"),
    ("javascript", "js,mjs,cjs"),
    ("ts", "ts,mts,cts"),
    ("yaml", "yml,yaml"),
    ("markdown", "md"),
    ("rust", "rs"),
    ("ruby", "rb"),
    ("c#", "cs"),
    ("text", "*"),
    ("file", "*"),
];

/// Marks the two ends of a path while a regular expression is spelled out.
const START: &str = "\u{1}";
const END: &str = "\u{2}";

pub(super) fn of_pre_commit(config: &Value, hook: &Value, dir: &str) -> Vec<String> {
    let extensions = |keys: &[&str]| {
        let names = keys.iter().flat_map(|key| texts(&hook[key]));
        let known = |name| TYPES.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
        let names: Vec<_> = names.map(known).filter(|it| *it != "*").collect();
        (!names.is_empty()).then(|| format!("*.{{{}}}", names.join(",")))
    };
    let paths = |pattern: &Value| {
        let globs = pattern.as_str().map(of_regex).unwrap_or(Some(Vec::new()));
        globs.unwrap_or_else(|| vec![UNREADABLE.into()])
    };
    let types = extensions(&["types", "types_or"]).unwrap_or_else(|| "*".into());
    let mut globs = paths(hook.get("files").unwrap_or(&config["files"]));
    if globs.is_empty() {
        globs.push("*".into());
    }
    for glob in &mut globs {
        *glob = narrowed(glob, &types);
    }
    let excluded = [paths(&config["exclude"]), paths(&hook["exclude"])].concat();
    let excluded = excluded.into_iter().chain(extensions(&["exclude_types"]));
    let within = |glob: String| match glob.strip_prefix('/') {
        Some(path) => format!("/{}", join(&literal(dir), path)),
        None => anywhere_in(dir, &glob),
    };
    let excluded = excluded.map(|glob| format!("!{}", within(glob)));
    globs.into_iter().map(within).chain(excluded).collect()
}

/// A glob that takes all of a folder, for only the files of some names. Any other stays as it is.
pub fn narrowed(glob: &str, names: &str) -> String {
    let takes_all =
        glob.trim_end_matches('*').is_empty() || glob.ends_with("/*") || glob.ends_with("/**");
    if !takes_all || glob.starts_with('!') {
        return glob.to_owned();
    }
    match glob.trim_end_matches('*').trim_end_matches(['/', '*']) {
        "" => names.to_owned(),
        folder => format!("{}/**/{names}", anchored(folder)),
    }
}

fn anchored(glob: &str) -> String {
    match glob.starts_with(['/', '*']) {
        true => glob.to_owned(),
        false => format!("/{glob}"),
    }
}

/// A glob of a JavaScript tool that runs in `dir`. lint-staged matches a bare name at any depth.
pub fn of_glob(dir: &str, glob: &str, names_match_anywhere: bool) -> Vec<String> {
    if let Some(excluded) = glob.strip_prefix('!').filter(|it| !it.starts_with('(')) {
        let globs = of_glob(dir, excluded, names_match_anywhere).into_iter();
        return globs.map(|glob| format!("!{glob}")).collect();
    }
    let mut glob = glob.to_owned();
    // `*.+(js|ts)` and `*.[jt]s?(x)` list alternatives.
    while let Some((before, rest)) = glob.split_once('(')
        && let Some((choices, after)) = rest.split_once(')')
        && !before.ends_with('!')
    {
        let none = if before.ends_with('?') { "," } else { "" };
        let before = before.trim_end_matches(['+', '@', '?']);
        glob = format!("{before}{{{}{none}}}{after}", choices.replace('|', ","));
    }
    let name = glob.strip_prefix("**/").unwrap_or(&glob);
    vec![match follow("", &glob) {
        _ if glob.contains('(') => UNREADABLE.into(),
        _ if !name.contains('/') && (names_match_anywhere || name != glob) => {
            anywhere_in(dir, name)
        }
        Some(path) => format!("/{}", join(&literal(dir), &path)),
        None => UNREADABLE.into(),
    }]
}

/// The globs for the paths in which a regular expression finds a match.
fn of_regex(pattern: &str) -> Option<Vec<String>> {
    let spellings = spell(&regex_syntax::parse(pattern).ok()?)?;
    let glob = |text: String| {
        let mut text = format!("*{text}*");
        text = text
            .replace(&format!("*{START}"), "/")
            .replace(&format!("{END}*"), "");
        while text.contains("**") {
            text = text.replace("**", "*");
        }
        // A star of a regular expression crosses folders, and that of a glob does not.
        match text.strip_prefix("/*").or(text.strip_prefix('*')) {
            Some("") => "*".to_owned(),
            Some(rest) if !rest.contains('/') => format!("*{rest}"),
            Some(rest) => format!(
                "**/{}",
                rest.trim_start_matches('/').replace("/*.", "/**/*.")
            ),
            None => text.replace("/*.", "/**/*."),
        }
    };
    let globs: Vec<_> = spellings
        .into_iter()
        .map(glob)
        .filter(|it| it != "/")
        .collect();
    (!globs
        .iter()
        .any(|it| it.contains(START) || it.contains(END)))
    .then_some(globs)
}

fn spell(hir: &Hir) -> Option<Vec<String>> {
    let spellings = match hir.kind() {
        HirKind::Empty => vec![String::new()],
        HirKind::Literal(text) => vec![literal(std::str::from_utf8(&text.0).ok()?)],
        HirKind::Look(Look::Start) => vec![START.into()],
        HirKind::Look(Look::End) => vec![END.into()],
        HirKind::Class(Class::Unicode(class)) => {
            let all = class.iter().flat_map(|range| range.start()..=range.end());
            match Vec::from_iter(all.take(9).map(|it| literal(&it.to_string()))) {
                // Mostly a dot that nobody escaped.
                many if many.len() > 8 => vec!["?".into()],
                few => few,
            }
        }
        HirKind::Capture(group) => spell(&group.sub)?,
        HirKind::Repetition(it) if it.max == Some(1) => {
            [spell(&it.sub)?, vec![String::new()]].concat()
        }
        HirKind::Repetition(_) => vec!["*".into()],
        HirKind::Alternation(all) => all.iter().map(spell).collect::<Option<Vec<_>>>()?.concat(),
        HirKind::Concat(parts) => parts.iter().try_fold(vec![String::new()], |starts, part| {
            let ends = spell(part)?;
            let pairs = starts
                .iter()
                .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
            (starts.len() * ends.len() <= MOST).then(|| pairs.collect())
        })?,
        _ => return None,
    };
    (spellings.len() <= MOST).then_some(spellings)
}
