//! Hooks that are written for a host that behaves otherwise than Claude Code does.

use hook_core::event::EventKind::{self, PostToolUse, PreToolUse, UserPromptSubmit};
use hook_project::settings::read_json;
use regex_lite::Regex;

use super::matcher::selects;
use crate::diagnosis::Diagnosis;
use crate::scopes::{Hook, Scopes};

const FORMATTERS: &str = r"\b(?:prettier|biome|dprint|oxfmt|black|isort|gofmt|gofumpt|goimports|rustfmt|clang-format|shfmt|ktlint|swiftformat|csharpier|stylua|pint|php-cs-fixer|yapf|autopep8|google-java-format|scalafmt|spotless\w*|(?:ruff|dotnet|mix|dart)\W+format|(?:cargo|go|deno|terraform|tofu|zig|taplo)\W+fmt|(?:npm|pnpm|yarn|bun|make|just)(?: run)? (?:format|fmt|lint:fix)|(?:eslint|stylelint|ruff)\b.*--fix|rubocop\b.* -[aA])\b";

/// A limit in seconds is whole minutes, and seldom a round thousand.
fn looks_like_milliseconds(timeout: f64) -> bool {
    timeout >= 1000.0 && (timeout % 60.0 != 0.0 || timeout % 500.0 == 0.0)
}

pub fn timeout_in_milliseconds(hook: &Hook, scopes: &Scopes) -> Option<Diagnosis> {
    let timeout = hook.handler.timeout.filter(|_| !hook.is_stock())?;
    // People do give 1200 seconds to a hook that runs the tests, so such a number needs a second sign.
    let neighbours = scopes
        .hooks
        .iter()
        .filter(|it| it.place.file == hook.place.file);
    let is_the_habit = neighbours
        .filter_map(|it| it.handler.timeout)
        .any(looks_like_milliseconds);
    let must_be_quick = !hook.handler.background
        && !hook.handler.async_rewake
        && (hook.event == UserPromptSubmit || is_on_file_tools(hook, &[PreToolUse, PostToolUse]));
    let is_suspect = timeout >= 1000.0 && (is_the_habit || must_be_quick);
    (looks_like_milliseconds(timeout) || is_suspect).then(|| {
        let problem = format!(
            "`timeout` is in seconds, so {timeout} is {:.0} minutes",
            timeout / 60.0
        );
        Diagnosis::warning("timeout-unit", hook.place.clone(), problem)
            .effect("If the hook hangs, the host waits that long.")
            .fix(format!(
                "If you meant milliseconds, write {}.",
                timeout / 1000.0
            ))
    })
}

/// `text` is the command line, followed by the scripts that it starts.
pub fn formatter_in_auto_mode(hook: &Hook, scopes: &Scopes, text: &str) -> Option<Diagnosis> {
    let formats = || {
        Regex::new(FORMATTERS)
            .expect("a valid regex")
            .is_match(text)
    };
    (is_on_file_tools(hook, &[PostToolUse]) && !hook.is_stock() && formats() && uses_auto_mode(scopes)).then(|| {
        let problem = "this formatter runs only after the file tools, and the settings choose auto mode";
        Diagnosis::warning("shell-edits", hook.matcher_place.clone(), problem)
            .effect("In auto mode the agent also edits with `sed` and scripts, and those files stay unformatted.")
            .fix("Make it a [[format]] entry in hooks.toml, which also covers what the shell changes.")
    })
}

fn is_on_file_tools(hook: &Hook, events: &[EventKind]) -> bool {
    let sees = |tool| selects(&hook.selector(), tool);
    events.contains(&hook.event) && (sees("Edit") || sees("Write")) && !sees("Bash")
}

fn uses_auto_mode(scopes: &Scopes) -> bool {
    let mode = |path| read_json(path).pointer("/permissions/defaultMode").cloned();
    let files = scopes.project.settings_files();
    let mut strongest_first = files.iter().rev();
    strongest_first
        .find_map(|file| mode(&file.path))
        .is_some_and(|mode| mode == "auto")
}
