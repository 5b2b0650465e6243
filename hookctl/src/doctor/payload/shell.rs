//! Which fields of the payload a shell script reads, through `jq` or a line of another language.

use hook_shell::{Access, Analysis, Invocation, Origin, Word};

use super::{Path, jq, program};
use crate::doctor::source::Source;

pub fn reads(analysis: &Analysis) -> Vec<Path> {
    let runs = analysis.invocations.iter();
    let reads = |run: &Invocation| match Source::inline(run) {
        Some(source) => program::reads(&source),
        None if run.program == "jq" => jq::reads(run),
        None => Vec::new(),
    };
    runs.filter(|run| gets_payload(analysis, run))
        .flat_map(reads)
        .collect()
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

/// `cat` and `</dev/stdin`, also under a time limit or with a fallback such as `|| echo {}`.
fn print_payload(analysis: &Analysis, runs: &[Invocation]) -> bool {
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
