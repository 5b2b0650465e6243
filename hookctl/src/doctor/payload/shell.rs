//! Which fields of the payload a shell script reads: through `jq`, a line of another language, or a
//! search of its text.

use hook_shell::{Access, Analysis, Invocation, Options, Origin, Word};

use super::{Path, jq, program};
use crate::doctor::source::{Source, regex};

pub fn reads(analysis: &Analysis) -> Vec<Path> {
    let runs = analysis.invocations.iter();
    let reads = |run: &Invocation| match run.code() {
        // Given as its only argument, the payload is followed as if it came on the input.
        Some((language, code)) if matches!(&run.args[..], [_, _, only] if holds_payload(analysis, only)) =>
        {
            let code = regex(r"(?:sys|process)\.argv\[1\]").replace_all(code, "stdin");
            program::reads(&Source::new(language, &code))
        }
        Some((language, code)) if gets_payload(analysis, run) => {
            program::reads(&Source::new(language, code))
        }
        None if run.program == "jq" && gets_payload(analysis, run) => jq::reads(run),
        _ => Vec::new(),
    };
    runs.flat_map(reads).collect()
}

/// The keys that the payload's text is searched for, as in `grep -o '"command": *"[^"]*"'`.
pub fn searched_keys(analysis: &Analysis) -> Vec<String> {
    let key = regex(r#""(\w+)\\?"(?:\\s|\[\[:\w+:\]\]|\[[^\]]*\]|[ *+?\\])*:"#);
    let searches = |run: &&Invocation| {
        let given = Options::new("e,regexp,expression= m,max-count=").read(&run.args);
        // A further operand is a file, which is searched instead.
        ["grep", "egrep", "sed", "awk", "perl"].contains(&&*run.program)
            && given.operands.len() == usize::from(!given.has("e"))
            && gets_payload(analysis, run)
    };
    let runs = analysis.invocations.iter().filter(searches);
    let patterns = runs.flat_map(|run| &run.args);
    let found = patterns.flat_map(|pattern| key.captures_iter(pattern.text()));
    found.map(|found| found[1].to_owned()).collect()
}

/// Whether a program reads the hook's own input, directly or through a variable that holds it.
fn gets_payload(analysis: &Analysis, run: &Invocation) -> bool {
    match (&run.stdin, analysis.upstream(run)) {
        (Some(text), _) => holds_payload(analysis, text),
        _ if reads_a_file(run) => false,
        (None, feeders) => feeders.is_empty() || print_payload(analysis, feeders),
    }
}

fn holds_payload(analysis: &Analysis, word: &Word) -> bool {
    match (word.origin(), analysis.producers(word)) {
        (Some(Origin::Output), producers) => print_payload(analysis, producers),
        // `read` has set it. A loop's `done < file` is a run of its own, with no program.
        (Some(Origin::Fed), []) => {
            let mut runs = analysis.invocations.iter();
            runs.all(|run| match &*run.program {
                "read" => gets_payload(analysis, run),
                "" => run.stdin.is_none() && !reads_a_file(run),
                _ => true,
            })
        }
        _ => false,
    }
}

/// `cat` and `</dev/stdin`, also under a time limit, through `tr`, or with a
/// fallback such as `|| echo {}`.
fn print_payload(analysis: &Analysis, runs: &[Invocation]) -> bool {
    if let [.., last] = runs
        && last.program == "tr"
    {
        return gets_payload(analysis, last);
    }
    let mut printers = runs.iter().filter(|run| {
        let is_fallback = !run.is_certain && ["true", "echo", "printf"].contains(&&*run.program);
        !is_fallback && run.program != "timeout"
    });
    printers.next().is_some_and(|run| {
        ["cat", ":"].contains(&&*run.program)
            && run.args.iter().all(|it| it == "-" || it == "/dev/stdin")
            && printers.next().is_none()
            && gets_payload(analysis, run)
    })
}

fn reads_a_file(run: &Invocation) -> bool {
    let mut files = run.redirections.iter();
    files.any(|it| it.access == Access::Read && it.target != "/dev/stdin")
}
