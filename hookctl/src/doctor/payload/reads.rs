//! Which fields of the payload a hook's code reads. Only what surely comes from standard input
//! counts, so a read that is written in an unusual way is missed.

use hook_shell::{Analysis, Context, Invocation, Options, Origin, analyze};
use regex_lite::Regex;

/// The keys from the top of the payload, such as `tool_input` and `command`.
pub type Path = Vec<String>;

/// `.get("a", {})`, `["a"]`, `?.a` or `.a`.
const ACCESS: &str = r#"^(?:\.get\(\s*\\?["'](\w+)\\?["'](?:[^()]|\(\))*\)|(?:\?\.)?\[\\?["'](\w+)\\?["']\]|\??\.(\w+))"#;

/// What parses standard input in Python and in JavaScript.
const PARSED_INPUT: &str = r"json\.load\(sys\.stdin\)|json\.loads\(sys\.stdin\.read\(\)[^()]*\)|JSON\.parse\([^;\n]*(?:stdin|readFileSync\(0)[^;\n]*\)|await Bun\.stdin\.json\(\)";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid regex")
}

pub fn of(code: &str) -> Vec<Path> {
    let mut paths = by_parser(code);
    if code.contains("jq") {
        paths.extend(by_jq(code));
    }
    paths.retain(|path| !path.is_empty());
    paths
}

fn by_jq(code: &str) -> Vec<Path> {
    let analysis = analyze(code, &Context::new("/"));
    // A path that follows a `|` starts from what came before it.
    let from_top = regex(r"(?:^|[\s(,\[])\.(\w+(?:\??\.\w+)*)");
    let text = regex(r#""(?:[^"\\]|\\[^(])*""#);
    let mut paths = Vec::new();
    for run in analysis.invocations.iter().filter(|it| it.program == "jq") {
        let given = Options::new("n,null-input R,raw-input s,slurp").read(&run.args);
        let [program] = &given.operands[..] else {
            continue;
        };
        if given.has("n") || given.has("R") || given.has("s") || !gets_payload(&analysis, run) {
            continue;
        }
        let program = text.replace_all(program.text(), "");
        let first_stage = program.split('|').next().unwrap_or_default();
        let keys = |path: &str| {
            path.split('.')
                .map(|key| key.trim_end_matches('?').to_owned())
                .collect()
        };
        paths.extend(
            from_top
                .captures_iter(first_stage)
                .map(|found| keys(&found[1])),
        );
    }
    paths
}

/// Whether a program reads the hook's own input, directly or through `INPUT=$(cat)`.
fn gets_payload(analysis: &Analysis, run: &Invocation) -> bool {
    let passes_input_on = |runs: &[Invocation]| match runs {
        [] => true,
        [cat] => cat.program == "cat" && cat.args.iter().all(|it| it == "-" || it == "/dev/stdin"),
        _ => false,
    };
    match &run.stdin {
        Some(text) => {
            text.origin() == Some(Origin::Output)
                && !analysis.producers(text).is_empty()
                && passes_input_on(analysis.producers(text))
        }
        None => {
            let reads_a_file = run
                .redirections
                .iter()
                .any(|it| it.access == hook_shell::Access::Read);
            !reads_a_file && passes_input_on(analysis.upstream(run))
        }
    }
}

fn by_parser(code: &str) -> Vec<Path> {
    let mut parsed = PARSED_INPUT.to_owned();
    // The input is often gathered in a variable first.
    let gathered = regex(
        r"(\w+)\s*=\s*(?:sys\.stdin\.read\(\)|[\w.]*readFileSync\((?:0|.\/dev\/stdin))|stdin\.on\(.data.,[^\n]*?(\w+)\s*\+=",
    );
    for found in gathered.captures_iter(code) {
        let name = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
        parsed += &format!(r"|(?:json\.loads|JSON\.parse)\({name}\)");
    }
    let mut paths = Vec::new();
    let mut subjects = vec![(parsed, Path::new())];
    let (access, assigned) = (regex(ACCESS), regex(r"(\w+)(?:\s*:[^=\n]+)?\s*=\s*$"));
    let mut names: Vec<String> = Vec::new();
    while let Some((subject, start)) = subjects.pop() {
        for found in regex(&subject).find_iter(code) {
            let before = code[..found.start()]
                .rsplit(['\n', ';'])
                .next()
                .unwrap_or_default();
            if before.ends_with(['.', '"', '\'']) {
                continue;
            }
            let (mut path, mut rest) = (start.clone(), &code[found.end()..]);
            while let Some(key) = access
                .captures(rest)
                .filter(|it| !rest[it[0].len()..].starts_with('('))
            {
                path.extend(
                    key.iter()
                        .skip(1)
                        .flatten()
                        .map(|it| it.as_str().to_owned()),
                );
                rest = &rest[key[0].len()..];
            }
            let is_object = path.is_empty() || path == ["tool_input"];
            let name = assigned.captures(before).map(|it| it[1].to_owned());
            if let Some(name) = name.filter(|name| is_object && !names.contains(name)) {
                subjects.push((format!(r"\b{name}\b"), path.clone()));
                names.push(name);
            }
            paths.push(path);
        }
    }
    paths
}
