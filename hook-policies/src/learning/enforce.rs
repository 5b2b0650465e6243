//! From a lesson's words to what a `[[rule]]` could match.

use regex_lite::Regex;

/// What a rule would stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ban {
    /// A program and its leading words.
    Command(String),
    /// A regex on the text being written.
    Content(String),
}

/// Characters that people ban by name.
const NAMED: [(&str, &str); 6] = [
    ("em[- ]?dash", "—"),
    ("en[- ]?dash", "–"),
    ("emoji", r"[\x{1F300}-\x{1FAFF}\x{2600}-\x{27BF}]"),
    ("(?:curly|smart) quote", "[“”‘’]"),
    ("exclamation", "!"),
    ("semicolon", ";"),
];

/// Tools that a lesson may name without backticks, and that are no ordinary words.
const PROGRAMS: &[&str] = &[
    "npm",
    "npx",
    "pnpm",
    "yarn",
    "bun",
    "pip",
    "pip3",
    "uv",
    "conda",
    "poetry",
    "cargo",
    "git",
    "gh",
    "docker",
    "kubectl",
    "terraform",
    "sudo",
    "curl",
    "wget",
    "sed",
    "grep",
    "rm",
    "pytest",
    "dotnet",
    "brew",
    "apt",
];

const SUBCOMMANDS: &[&str] = &[
    "add", "apply", "ci", "commit", "install", "merge", "publish", "pull", "push", "rebase",
    "reset", "stash", "update",
];

/// What the lesson forbids, if it names something that a hook can see. This is a first draft for
/// the person to confirm.
pub fn ban(rule: &str) -> Option<Ban> {
    let regex = |pattern: &str| Regex::new(pattern).expect("the tests compile every pattern");
    let forbidding = regex(
        r"(?i)\b(?:never|not|no|don['’]t|avoid|stop|without|instead of|rather than)\s+((?:`[^`]*`|[^`.,;:]|\.\S)+)",
    );
    let quoted = regex(r#"`([^`]+)`|["“]([^"”]+)["”]"#);
    forbidding.captures_iter(rule).find_map(|found| {
        let clause = &found[1];
        let words: Vec<_> = clause.split_whitespace().collect();
        if let Some(literal) = quoted.captures(clause) {
            let literal = literal.get(1).or(literal.get(2))?.as_str().trim();
            let program = literal.split(' ').next()?;
            let is_run = PROGRAMS.contains(&program) || words[0].starts_with("run");
            return Some(if is_run {
                Ban::Command(literal.to_owned())
            } else {
                text(literal)
            });
        }
        let named = NAMED
            .iter()
            .find(|(name, _)| regex(&format!(r"(?i)\b{name}")).is_match(clause));
        if let Some((_, pattern)) = named {
            return Some(Ban::Content((*pattern).to_owned()));
        }
        // "Never commit to git without asking" names a program but does not ban it.
        let verbs = ["use", "using", "run", "running", "call", "with"];
        let mut words = words.into_iter().skip_while(|word| verbs.contains(word));
        match (words.next()?, words.next()) {
            (program, Some(sub)) if PROGRAMS.contains(&program) && SUBCOMMANDS.contains(&sub) => {
                Some(Ban::Command(format!("{program} {sub}")))
            }
            (program, _) if PROGRAMS.contains(&program) => Some(Ban::Command(program.to_owned())),
            (name, _) => name.contains(['.', '(', '_']).then(|| text(name)),
        }
    })
}

/// A regex for this text, but not for a longer word that holds it.
fn text(literal: &str) -> Ban {
    let edge = |is_word| if is_word { r"\b" } else { "" };
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let literal = literal.strip_suffix("()").unwrap_or(literal);
    let (start, end) = (
        edge(literal.starts_with(is_word)),
        edge(literal.ends_with(is_word)),
    );
    Ban::Content(format!("{start}{}{end}", regex_lite::escape(literal)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ban_is_what_is_forbidden_and_never_what_is_wanted() {
        let command = |line: &str| Some(Ban::Command(line.into()));
        let content = |regex: &str| Some(Ban::Content(regex.into()));
        for (rule, expected) in [
            (
                "Never use em-dashes. Use commas or short sentences.",
                content("—"),
            ),
            ("Use pnpm, never npm.", command("npm")),
            (
                "Run `pnpm add` instead of `npm install`.",
                command("npm install"),
            ),
            ("Don't run git push; leave that to me.", command("git push")),
            ("Never run `make deploy`.", command("make deploy")),
            (
                "Do not call `.unwrap()` in handlers.",
                content(r"\.unwrap\b"),
            ),
            ("Avoid the word \"delve\".", content(r"\bdelve\b")),
            (
                "Never use console.log in the server.",
                content(r"\bconsole\.log\b"),
            ),
            ("Always use em-dashes.", None),
            ("Never commit to git without asking.", None),
            ("Keep posts short.", None),
        ] {
            assert_eq!(ban(rule), expected, "{rule}");
        }
    }

    #[test]
    fn every_named_pattern_compiles() {
        for (_, pattern) in NAMED {
            assert!(!Regex::new(pattern).unwrap().is_match("plain text"));
        }
    }
}
