//! Which fields a `jq` program reads of its input.

use hook_shell::{Invocation, Options, Word};

use super::Path;
use crate::doctor::source::regex;

/// Nothing if the program reads a file, or its input in another form than one JSON value.
pub fn reads(run: &Invocation) -> Vec<Path> {
    let given = Options::new("n,null-input R,raw-input s,slurp f,from-file").read(&run.args);
    let takes_two = |word: &&Word| ["--arg", "--argjson"].contains(&word.text());
    let values = 2 * run.args.iter().filter(takes_two).count();
    let is_other_input = ["n", "R", "s", "f"].into_iter().any(|it| given.has(it));
    let mut operands = given.operands.iter().map(|it| it.text());
    match operands.rfind(|text| text.starts_with(['.', '[', '(', '{']) || text.contains('.')) {
        Some(program) if !is_other_input && given.operands.len() == values + 1 => paths(program),
        _ => Vec::new(),
    }
}

fn paths(program: &str) -> Vec<Path> {
    let program = regex(r#"\.?\["(\w+)"\]"#).replace_all(program, ".$1");
    let program = regex(r#""(?:[^"\\]|\\[^(])*""#).replace_all(&program, "");
    let path = regex(r"(?:^|[\s(,\[])\.(\w+(?:\??\.\w+)*)");
    let (only_a_path, only_a_test) = (regex(r"^[\w.?]+$"), regex(r"^select\([^()]*\)$"));
    let (mut paths, mut from) = (Vec::new(), Path::new());
    // Each stage starts from what the one before it gave, which is known only for the simplest.
    for stage in program.split('|').map(str::trim) {
        let known = paths.len();
        for found in path.captures_iter(stage) {
            let keys = found[1].split('.').map(|key| key.replace('?', ""));
            paths.push(from.iter().cloned().chain(keys).collect());
        }
        match &paths[known..] {
            [next] if only_a_path.is_match(stage) => from = Path::clone(next),
            _ if only_a_test.is_match(stage) => {}
            _ => break,
        }
    }
    paths
}
