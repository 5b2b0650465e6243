//! Telling that a call cannot change a file.

use hook_shell::{Access, Invocation, Redirection};

use super::Call;

const READING_TOOLS: &str = "Read Glob Grep LSP WebFetch WebSearch ToolSearch SendMessage \
    StructuredOutput TaskCreate TaskGet TaskList TaskUpdate TodoWrite";

/// What `find -exec` or `xargs` starts is listed as a program of its own.
const READING_PROGRAMS: &str = "basename cat cd cut diff dirname du echo file find grep head jq \
    ls nl printf pwd realpath rg sleep stat tail test tr true wc which xargs";

const READING_GIT: &str = "blame diff grep log ls-files ls-tree rev-parse shortlog show status";

/// The starts of the options with which one of those writes after all.
const WRITING_OPTIONS: [&str; 5] = ["-delete", "-fls", "-fprint", "--in-place", "--output"];

impl Call<'_> {
    /// Whether it provably changes no file. False if in doubt.
    pub fn only_reads(&self) -> bool {
        if self.tool.command().is_none() {
            return lists(READING_TOOLS, self.tool.name());
        }
        self.analysis.gaps.is_empty() && self.inner.is_empty() && self.runs().iter().all(is_reader)
    }
}

pub(super) fn is_reader(run: &Invocation) -> bool {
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
    is_known && !WRITING_OPTIONS.into_iter().any(has) && !writes_by_redirection(run)
}

pub(super) fn writes_by_redirection(run: &Invocation) -> bool {
    let is_harmless =
        |file: &Redirection| file.access == Access::Read || file.target.text() == "/dev/null";
    !run.redirections.iter().all(is_harmless)
}

/// As in `sed -n 10,20p`.
fn is_line_range(script: &str) -> bool {
    script.chars().all(|c| "0123456789,$p".contains(c))
}

pub(super) fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use hook_core::Tool;
    use hook_project::testing::Scratch;
    use serde_json::json;

    use crate::Inspection;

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
            let found = Inspection::new(&scratch.project(), Tool::new("Bash", &input), None)
                .call()
                .only_reads();
            assert_eq!(found, only_reads, "{command}");
        }
    }
}
