//! The host gives a line to `/bin/sh`, whatever `shell` says, and that need not be Bash.

use hook_project::process::Process;
use hook_shell::Context;

/// Why `/bin/sh` cannot run the line, and its exit code then. Nothing of the line is run.
pub fn problem(line: &str) -> Option<(String, i32)> {
    if !cfg!(unix) {
        return None;
    }
    let sh = |arguments: &[&str]| Process::program("/bin/sh").args(arguments).run().ok();
    let parsed = sh(&["-n", "-c", line])?;
    if !parsed.succeeded() {
        let cause = parsed.stderr_text();
        return Some((
            format!("/bin/sh cannot read the command: {}", cause.trim()),
            2,
        ));
    }
    let word = bashism(line)?;
    sh(&["-c", "command -v \"$0\"", word]).filter(|known| !known.succeeded())?;
    let problem = format!("`{word}` is Bash, and this machine's /bin/sh is not");
    Some((problem, 127))
}

/// A command of the line itself that plain `sh` parses, and then does not find.
fn bashism(line: &str) -> Option<&'static str> {
    // The analysis takes `[[` for syntax, as Bash does. Spelt otherwise, it is listed as a program.
    let analysis = hook_shell::analyze(&line.replace("[[ ", r"\[\[ "), &Context::new("/"));
    let own = (analysis.invocations.iter()).filter(|run| analysis.parent(run).is_none());
    own.into_iter()
        .find_map(|run| ["[[", "source"].into_iter().find(|word| run.name == *word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bash_s_words_count_only_where_the_line_itself_runs_them() {
        for (line, expected) in [
            ("source env.sh && check", Some("source")),
            ("if [[ -f a ]]; then exit 2; fi", Some("[[")),
            (r#"echo "it's"; [[ -n "$x" ]]"#, Some("[[")),
            (r#"echo "it's the; source of truth""#, None),
            ("bash -c 'source env.sh; [[ -f a ]]'", None),
            ("python3 - <<PY\nsource = 1\nPY", None),
        ] {
            assert_eq!(bashism(line), expected, "{line}");
        }
    }
}
