//! Which fields of the payload Python or JavaScript reads. The parsed input is followed through
//! variables, results and arguments, each for as long as its name is sure to mean the same.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Path;
use crate::doctor::source::{Source, enclosing, indent, regex};

/// `.get("a", {})`, `["a"]`, `?.a` or `.a`, or the `or {})` between two of them.
const ACCESS: &str = r#"^(?:\.get\(\s*["'](\w+)["'](?:[^()]|\(\))*\)|(?:\?\.)?\[["'](\w+)["']\]|\??\.(\w+)|\s*(?:or|\|\||\?\?)\s*\{\}\)?)"#;

/// What gives the text of standard input.
const INPUT: &str = r"(?:sys\.)?stdin\b|input\(\)|(?:require\(.[\w:]+.\))?[\w.]*readFileSync\d*\((?:0|./dev/stdin|process\.stdin)|await (?:new Response\()?Bun\.stdin\.(?:text|stream)|(?:await )?\w*[sS]tdin\w*\(\)";

/// A variable that the input is gathered in, piece by piece.
const GATHERED: &str =
    r"(?:stdin\s*\.on\(.data.,|of process\.stdin\))[^;]*?(\w+)(?:\s*\+=|\.push\()";

/// No hook hands its input on more often.
const MOST_STEPS: usize = 50;

static FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\b(?:def|function)\s+(\w+)\s*\(([^()]*)"));

/// An expression that stands for a part of the payload, within a stretch of the code.
#[derive(Clone, PartialEq)]
struct Subject {
    pattern: String,
    path: Path,
    scope: Range<usize>,
}

pub fn reads(source: &Source) -> Vec<Path> {
    let code = &*source.code;
    let (access, assigned) = (regex(ACCESS), regex(r"(\w+)(?:\s*:[^=}]+)?\s*=\s*\(?$"));
    let (unpacked, passed) = (
        regex(r"(?:\b(tool_input):\s*)?\{([^{}]*)\}[\s}]*=\s*$"),
        regex(r"(\w+)\(((?:[^(),]*,)*)\s*$"),
    );
    let mut subjects = vec![Subject {
        pattern: parsing(code),
        path: Path::new(),
        scope: 0..code.len(),
    }];
    let mut paths = Vec::new();
    for step in 0..MOST_STEPS {
        let Some(subject) = subjects.get(step).cloned() else {
            break;
        };
        for found in regex(&subject.pattern).find_iter(&code[subject.scope.clone()]) {
            let start = subject.scope.start + found.start();
            let before = code[..start].rsplit(['\n', ';']).next().unwrap_or_default();
            if before.ends_with('.') || source.skeleton.as_bytes()[start] == b' ' {
                continue;
            }
            let mut end = subject.scope.start + found.end();
            // Of a call that parses, the pattern covers only the start.
            if found.as_str().contains('(') {
                end = end_of_call(&source.skeleton, start);
            }
            let mut path = subject.path.clone();
            while let Some(key) = access.captures(&code[end..]) {
                if code[end + key[0].len()..].starts_with('(') {
                    break;
                }
                path.extend(key.iter().skip(1).flatten().map(|it| it.as_str().into()));
                end += key[0].len();
            }
            paths.push(path.clone());
            let mut follow = |pattern: String, path: &Path, scope| {
                let leads_on = path.is_empty() || *path == ["tool_input"];
                let path = path.clone();
                let next = Subject {
                    pattern,
                    path,
                    scope,
                };
                if leads_on && !subjects.contains(&next) {
                    subjects.push(next);
                }
            };
            let mut follow_name = |name: &str, path: &Path, from: usize| {
                follow(format!(r"\b{name}\b"), path, scope(source, name, from));
            };
            if code[end..].starts_with(['.', '[']) {
                continue;
            }
            if let Some(name) = assigned.captures(before) {
                follow_name(&name[1], &path, end);
            } else if let Some(names) = unpacked.captures(before) {
                path.extend(names.get(1).map(|outer| outer.as_str().to_owned()));
                for item in names[2].split(',') {
                    let item = item.split('=').next().unwrap_or_default();
                    let (key, name) = item.split_once(':').unwrap_or((item, item));
                    let path = [&path[..], &[key.trim().to_owned()]].concat();
                    follow_name(&regex_lite::escape(name.trim()), &path, end);
                    paths.push(path);
                }
            } else if let Some((name, at)) = passed
                .captures(before)
                .filter(|_| !FUNCTION.is_match(before))
                .and_then(|it| {
                    parameter(code, &it[1], it[2].matches(',').count(), &code[start..end])
                })
            {
                follow_name(name, &path, at);
            } else if before.trim_end().ends_with("return")
                && let Some(function) =
                    enclosing(&code[..end]).find_map(|line| FUNCTION.captures(line))
            {
                follow(
                    format!(r"(?:await )?\b{}\(\)", &function[1]),
                    &path,
                    0..code.len(),
                );
            }
        }
    }
    paths
}

/// The pattern of the calls that parse standard input.
fn parsing(code: &str) -> String {
    let mut texts = INPUT.to_owned();
    for found in regex(&format!(r"(\w+)\s*=\s*(?:{INPUT})|{GATHERED}")).captures_iter(code) {
        let name = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
        texts += &format!(r"|(?:Buffer\.concat\()?{name}\b");
    }
    format!(r"(?:json\.loads?|JSON\.parse)\((?:{texts})|await Bun\.stdin\.json\(")
}

/// Just past the bracket that closes the first one after `start`.
fn end_of_call(skeleton: &str, start: usize) -> usize {
    let mut depth = 0;
    let length = skeleton[start..].find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ')' && depth == 0
    });
    length.map_or(skeleton.len(), |length| start + length + 1)
}

/// The parameter that takes the argument at this `place`, and where its name ends. A function that
/// is called in several places may serve other values too, unless it keeps the argument's name.
fn parameter<'a>(
    code: &'a str,
    function: &str,
    place: usize,
    argument: &str,
) -> Option<(&'a str, usize)> {
    let mut all = FUNCTION.captures_iter(code);
    let list = all.find(|it| it[1] == *function)?.get(2)?;
    let item = regex(r"(?:^|,)\s*(\w*)(?:\[[^\]]*\]|<[^>]*>|\{[^}]*\}|[^,])*");
    let names = item.captures_iter(list.as_str()).filter_map(|it| it.get(1));
    let name = names.filter(|it| it.as_str() != "self").nth(place)?;
    let mentions = regex(&format!(r"\b{function}\(")).find_iter(code).count();
    let is_sure = !name.is_empty() && (mentions == 2 || name.as_str() == argument);
    is_sure.then(|| (name.as_str(), list.start() + name.end()))
}

/// How far a name that gets its value at `from` keeps it: until it is given another value than an
/// empty one, or its function ends.
fn scope(source: &Source, name: &str, from: usize) -> Range<usize> {
    let (before, rest) = source.skeleton.split_at(from);
    let given = regex(&format!(
        r"\b{name}\s*=\s*(?:\{{\s*[^\s}}]|[^=>{{\s])[^\n;]*|\b(?:for|as|lambda)\s[\w\s,]*\b{name}\b|\b(?:def|function)\b[^()\n]*\([^()]*\b{name}\b|\b{name}\b[\w\s,]*\)?\s*=>|\b{name} of "
    ));
    let mut length = given.find(rest).map_or(rest.len(), |found| found.end());
    let own_line = before.rsplit('\n').next();
    let mut around = own_line.into_iter().chain(enclosing(before));
    if let Some(header) = around.find(|line| FUNCTION.is_match(line)) {
        let outside = regex(&format!(r"\n[ \t]{{0,{}}}[^\s)]", indent(header)));
        length = length.min(outside.find(rest).map_or(length, |found| found.start()));
    }
    from..from + length
}
