//! Ending every process of a runtime's name.

use hook_shell::{Interpreter, Invocation, Word};

use super::feeders;
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};

/// What runs many people's programs under one name, besides the interpreters.
const RUNTIMES: &str = "java|javaw|dotnet|beam|beam.smp|npm|npx|pnpm|yarn|electron|claude|pythonw";

/// Whether `run` ends processes that it picks by nothing but a runtime's name.
pub(super) fn kills_a_runtime(call: &Call, line: CommandLine, run: &Invocation) -> bool {
    let picks = |runs: &[Invocation]| picks_a_runtime(runs.iter().map(CommandLine::of));
    let kills = match line.program {
        "pkill" | "killall" => names_a_runtime(line),
        "kill" => line
            .args
            .iter()
            .any(|word| picks(call.analysis.producers(word))),
        "stop-process" => names_a_runtime(line) || picks(feeders(call, run)),
        "taskkill" => {
            let is = |word: &Word, name| {
                word.text()
                    .trim_start_matches(['/', '-'])
                    .eq_ignore_ascii_case(name)
            };
            let names = |pair: &[Word]| is(&pair[0], "im") && is_runtime(pair[1].text());
            line.args.windows(2).any(names) && !line.args.iter().any(|word| is(word, "fi"))
        }
        _ => false,
    };
    let only_asks = || {
        line.args.iter().any(|word| word == "-0") || line.values("-s|--signal").any(|it| it == "0")
    };
    // A container's processes are its own.
    let is_contained = || {
        let mut wrappers = std::iter::successors(Some(run), |run| call.analysis.parent(run));
        wrappers.any(|it| fits("docker|docker-compose|podman|kubectl", &it.program))
    };
    kills && !only_asks() && !is_contained()
}

/// Whether the stages of a pipe list the processes of a runtime, and narrow that no further.
fn picks_a_runtime<'a>(stages: impl Iterator<Item = CommandLine<'a>>) -> bool {
    let mut is_runtimes = false;
    for stage in stages {
        match stage.program {
            "pgrep" | "pidof" | "get-process" => is_runtimes = names_a_runtime(stage),
            "ps" => is_runtimes = stage.values("-C").any(is_runtime),
            "grep" | "egrep" | "rg" if stage.has("-v") => {}
            "grep" | "egrep" | "rg" if stage.operands().any(is_runtime) => is_runtimes = true,
            "awk" => match stage.operands().find_map(|code| code.split('/').nth(1)) {
                Some(pattern) if !is_runtime(pattern) => return false,
                pattern => is_runtimes |= pattern.is_some(),
            },
            "cut" | "tr" | "sort" | "uniq" | "xargs" => {}
            // `lsof -i :3000 | grep node` picks by the port.
            _ => return false,
        }
    }
    is_runtimes
}

fn names_a_runtime(line: CommandLine) -> bool {
    const NARROWS: &str =
        "-P*|--parent*|-F|--pidfile*|-t|--terminal*|-n|--newest|-o|--oldest|-g|--pgroup*";
    let is_narrowed = fits("pkill|pgrep", line.program)
        && line.args.iter().any(|word| fits(NARROWS, word.text()));
    !is_narrowed && line.operands().any(is_runtime)
}

/// Whether a name or a pattern stands for all that a runtime runs, as `node`, `^python3$` and
/// `vite|node` do.
fn is_runtime(pattern: &str) -> bool {
    pattern.split('|').any(|name| {
        let name = name.replace(['[', ']', '(', ')', '\\'], "").to_lowercase();
        let name = name
            .trim_matches(['^', '$', '.', '*', ' '])
            .trim_end_matches(".exe");
        let name = name.rsplit_once("bin/").map_or(name, |(_, name)| name);
        fits(RUNTIMES, name) || name != "source" && Interpreter::named(name).is_some()
    })
}
