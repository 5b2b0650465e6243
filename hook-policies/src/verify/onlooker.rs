//! Telling from a subagent's transcript that it cannot have changed a file.

use std::path::Path;

use hook_core::Tool;
use hook_core::transcript::{Kind, Transcript};
use hook_shell::{Access, Invocation, Redirection};

use crate::guard::analyze;
use crate::project::Project;

const READING_TOOLS: &str = "Read Glob Grep LSP WebFetch WebSearch ToolSearch SendMessage \
    StructuredOutput TaskCreate TaskGet TaskList TaskUpdate TodoWrite";

/// What `find -exec` or `xargs` starts is listed as a program of its own.
const READING_PROGRAMS: &str = "basename cat cd cut diff dirname du echo file find grep head jq \
    ls nl printf pwd realpath rg sleep stat tail test tr true wc which xargs";

const READING_GIT: &str = "blame diff grep log ls-files ls-tree rev-parse shortlog show status";

/// The starts of the options with which one of those writes after all.
const WRITING_OPTIONS: [&str; 5] = ["-delete", "-fls", "-fprint", "--in-place", "--output"];

/// False if in doubt, and so for a transcript that is missing or has no answer in it yet.
pub(super) fn only_read(project: &Project, transcript: &Path) -> bool {
    let mut has_answered = false;
    for entry in Transcript::open(transcript).into_iter().flatten() {
        match entry.map(|entry| entry.kind) {
            Ok(Kind::Assistant(_)) => has_answered = true,
            Ok(Kind::ToolUse(call)) if reads(project, Tool::new(&call.name, &call.input)) => {
                has_answered = false;
            }
            Ok(Kind::ToolUse(_)) | Err(_) => return false,
            Ok(_) => {}
        }
    }
    has_answered
}

fn reads(project: &Project, tool: Tool) -> bool {
    if tool.command().is_none() {
        return lists(READING_TOOLS, tool.name());
    }
    let analysis = analyze(project, tool);
    analysis.gaps.is_empty() && analysis.invocations.iter().all(is_reader)
}

fn is_reader(run: &Invocation) -> bool {
    let arguments: Vec<_> = run.args.iter().map(|word| word.text()).collect();
    let has = |option: &str| arguments.iter().any(|word| word.starts_with(option));
    let is_known = match run.program.as_str() {
        "git" => arguments
            .first()
            .is_some_and(|verb| lists(READING_GIT, verb)),
        "sed" => matches!(arguments[..], ["-n", script, ..] if is_line_range(script)) && !has("-i"),
        "sort" => !has("-o"),
        program => lists(READING_PROGRAMS, program),
    };
    let is_harmless =
        |file: &Redirection| file.access == Access::Read || file.target.text() == "/dev/null";
    is_known && !WRITING_OPTIONS.into_iter().any(has) && run.redirections.iter().all(is_harmless)
}

/// As in `sed -n 10,20p`.
fn is_line_range(script: &str) -> bool {
    script.chars().all(|c| "0123456789,$p".contains(c))
}

fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scratch::Scratch;

    #[test]
    fn a_command_only_reads_if_all_that_it_runs_does() {
        let scratch = Scratch::new();
        for (command, only_reads) in [
            ("grep -rn x src 2>/dev/null | sort | head", true),
            ("cd src && git log -3 && find . -exec wc -l {} +", true),
            ("sed -n 10,20p a", true),
            ("sed -n 10,20p -i a", false),
            ("cat a > b", false),
            ("sort -o a a", false),
            ("find . -name '*.tmp' -delete", false),
            ("ls | xargs touch", false),
            ("git checkout .", false),
            ("echo $(./generate)", false),
            ("$EDITOR a", false),
        ] {
            let input = json!({ "command": command });
            let found = reads(&scratch.project(), Tool::new("Bash", &input));
            assert_eq!(found, only_reads, "{command}");
        }
    }
}
