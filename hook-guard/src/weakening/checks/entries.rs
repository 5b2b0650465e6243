//! Reads a settings file as values under keys.
//!
//! Settings come as TOML, INI, YAML, JSON, XML, JavaScript and Gradle's languages, and may be half
//! written. One forgiving reader gives each value with its line, which their own parsers do not.

use crate::weakening::languages::Syntax;
use crate::weakening::source::tokens::split;
use crate::weakening::source::{Kind, Token};
use crate::weakening::{file_name, lists};

const IN_WORD: &str = "_-./*@!+$%^~\\";
/// No settings are nested deeper, and each value holds a copy of its keys.
const MOST_KEYS: usize = 24;

/// One value. A list gives one for each of its items.
#[derive(Clone, Debug)]
pub(super) struct Entry<'a> {
    pub(super) path: &'a str,
    pub(super) line: usize,
    /// The keys that lead to it, outermost first, in lower case and without `-` and `_`.
    pub(super) keys: Vec<String>,
    /// The same as they are written.
    pub(super) spelled: Vec<&'a str>,
    pub(super) value: &'a str,
}

impl Entry<'_> {
    pub(super) fn key(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    /// Whether one of its keys is among these names.
    pub(super) fn is_under(&self, names: &str) -> bool {
        self.keys.iter().any(|key| lists(names, key))
    }
}

pub(super) fn read<'a>(path: &'a str, text: &'a str) -> Vec<Entry<'a>> {
    let name = file_name(path);
    let mut entries = Vec::new();
    let mut add = |keys: &[&'a str], value: &'a str, line| {
        let parts = keys.iter().flat_map(|key| key.split(['.', ':']));
        let spelled: Vec<_> = parts.take(MOST_KEYS).collect();
        let plain = |key: &&str| key.to_lowercase().replace(['-', '_'], "");
        let keys = spelled.iter().map(plain).collect();
        entries.push(Entry {
            path,
            line,
            keys,
            spelled,
            value,
        });
    };
    if name.ends_with("ignore") {
        let lines = text.lines().map(str::trim).zip(1..);
        for (value, line) in lines.filter(|(it, _)| !it.is_empty() && !it.starts_with('#')) {
            add(&["ignore"], value, line);
        }
    } else if text.trim_start().starts_with('<') {
        read_xml(text, &mut add);
    } else {
        let has_slashes = lists("*.json *.jsonc *js *ts *.gradle .eslintrc", name);
        let syntax = if has_slashes {
            Syntax::JavaScript
        } else {
            Syntax::Python
        };
        let mut tokens = split(text, syntax, IN_WORD);
        tokens.retain(|token| token.kind != Kind::Comment);
        let has_sections = !has_slashes && !lists("*.yml *.yaml *.py", name);
        read_keys(&tokens, has_sections, &mut add);
    }
    entries
}

/// A key holds until its bracket closes, a comma ends it, or a line is indented no further.
struct Key<'a> {
    name: &'a str,
    depth: usize,
    indent: usize,
}

fn read_keys<'a>(
    tokens: &[Token<'a>],
    has_sections: bool,
    add: &mut impl FnMut(&[&'a str], &'a str, usize),
) {
    let (mut section, mut keys, mut depth) = (Vec::new(), Vec::<Key>::new(), 0_usize);
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        if has_sections && depth == 0 && line[0].is("[") && line[0].indent == 0 {
            let words = line.iter().filter(|token| token.kind != Kind::Symbol);
            section = words.map(|token| token.text).collect();
            keys.clear();
            continue;
        }
        // YAML lets the items of a list stand right below their key.
        let is_item = line[0].says("-");
        let indent = line[0].indent + usize::from(is_item);
        keys.retain(|key| key.depth < depth || key.indent < indent);
        let outer = depth;
        for (at, token) in line.iter().enumerate().skip(usize::from(is_item)) {
            let next = line.get(at + 1);
            // Gradle writes `exclude 'a'` with no sign between the two.
            let is_call =
                at == 0 && token.kind == Kind::Word && next.is_some_and(|it| it.kind == Kind::Text);
            // And it picks tasks as in `tasks.withType<Test> {` and `tasks.named('test') {`.
            let picks_tests = token.text.eq_ignore_ascii_case("test")
                && next.is_some_and(|next| next.is(">)"))
                && line[line.len() - 1].is("{");
            if token.is("([{") {
                depth += 1;
            } else if token.is(")]}") {
                keys.retain(|key| key.depth < depth);
                depth = depth.saturating_sub(1);
            } else if token.is(",") && depth > 0 {
                keys.retain(|key| key.depth < depth);
            } else if token.kind == Kind::Symbol || keys.len() > MOST_KEYS {
                continue;
            } else if is_call || picks_tests || next.is_some_and(|next| next.is(":={(")) {
                let indent = indent + usize::from(is_item);
                keys.push(Key {
                    name: token.text,
                    depth: if picks_tests { outer } else { depth },
                    indent,
                });
            } else {
                let names = section
                    .iter()
                    .copied()
                    .chain(keys.iter().map(|key| key.name));
                add(&names.collect::<Vec<_>>(), token.text, token.line);
            }
        }
    }
}

fn read_xml<'a>(text: &'a str, add: &mut impl FnMut(&[&'a str], &'a str, usize)) {
    let (mut open, mut line, mut is_comment) = (Vec::new(), 1, false);
    for piece in text.split('<') {
        let (tag, content) = piece.split_once('>').unwrap_or(("", ""));
        is_comment |= tag.starts_with("!--");
        if is_comment {
            is_comment = !piece.contains("-->");
        } else if tag.starts_with('/') {
            open.pop();
        } else if tag.starts_with(char::is_alphabetic) {
            let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
            // Maven's plugins share their tags, so each goes by its own name.
            if let Some(parent) = open.last_mut().filter(|_| name == "artifactId") {
                *parent = content.trim();
            }
            open.push(name);
            let parts: Vec<_> = attributes.split('"').collect();
            for pair in parts.chunks_exact(2) {
                open.push(pair[0].trim().trim_end_matches('='));
                add(&open, pair[1], line);
                open.pop();
            }
            let values = content.split([';', ',']).map(str::trim);
            for value in values.filter(|it| !it.is_empty() && !it.starts_with('$')) {
                add(&open, value, line);
            }
            open.pop_if(|_| tag.ends_with('/'));
        }
        line += piece.matches('\n').count();
    }
}
