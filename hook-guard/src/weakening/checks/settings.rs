//! Settings of test runners, linters and type checkers that ask for less than they did.

use std::collections::BTreeSet;

use hook_project::generated;

use super::entries::{self, Entry};
use super::{commands, tasks};
use crate::weakening::rule::CHECK_WEAKENED;
use crate::weakening::{Notice, Revision, file_name, lists, quote};

/// Files in which everything is about a check.
const TOOL_FILES: &str = "pytest.ini .pytest.ini pytest.toml mypy.ini .mypy.ini ruff.toml .ruff.toml ty.toml .flake8 \
    .pylintrc pylintrc .coveragerc pyrightconfig.json tsconfig*.json jsconfig.json .eslintrc* eslint.config.* \
    .eslintignore .oxlintrc.json biome.json* jest.config.* vitest.config.* playwright.config.* .mocharc.* \
    .nycrc* .c8rc* clippy.toml .clippy.toml nextest.toml .golangci.* staticcheck.conf *.ruleset *.runsettings \
    .globalconfig detekt*.yml checkstyle*.xml .rubocop*.yml .standard.yml .pre-commit-config.yaml";

/// Files that hold other settings too, each with the keys below which a check's are found.
const SHARED_FILES: &[(&str, &str)] = &[
    (
        "pyproject.toml setup.cfg tox.ini",
        "pytest ruff mypy* pyright basedpyright ty pylint flake8 coverage bandit ignoreoutcome",
    ),
    ("conftest.py", "collectignore*"),
    ("Rakefile", "excludepattern failonerror"),
    ("hooks.toml", "atstop"),
    (
        "package.json",
        "jest eslintconfig eslintignore mocha ava nyc c8 xo",
    ),
    ("vite.config.*", "test"),
    ("next.config.*", "typescript eslint"),
    ("config.toml", "rustflags"),
    ("deno.json*", "lint test compileroptions"),
    ("Cargo.toml", "lints test doctest autotests"),
    (
        ".editorconfig",
        "dotnetdiagnostic dotnetanalyzerdiagnostic ktlint*",
    ),
    (
        "*.csproj Directory.Build.props Directory.Build.targets",
        "nowarn *aserrors nullable *analyzers* enforcecodestyleinbuild istestproject remove",
    ),
    (
        "pom.xml",
        "skiptests test checkstyle pmd spotbugs *surefireplugin *failsafeplugin *checkstyleplugin \
         *pmdplugin spotbugs* jacoco* failonwarning compilerarg*",
    ),
    (
        "build.gradle build.gradle.kts",
        "test detekt checkstyle ktlint lint pmd spotbugs ignorefailures *warningsaserrors violationrules",
    ),
];

const MANIFESTS: &str =
    "package.json pyproject.toml Cargo.toml go.mod pom.xml build.gradle build.gradle.kts *.csproj";

/// Keys that list what is left out, or that switch something off when they are true.
const EXEMPTING: &str = "ignore* *ignore *ignores *ignorepatterns *ignoreglob exclude* *exclude exclusions disable \
    disable* skip* omit norecursedirs nowarn warningsnotaserrors suppress* allow* passwithnotests nocheck continueonerror dangerouslyignore* \
    defaultfilter testcasefilter grepinvert";
/// Keys that list what is checked.
const DEMANDING: &str = "select extendselect enable enableerrorcode include testpaths testmatch warningsaserrors extends";
/// Keys that make a tool stricter when they are true, as some are by default.
const STRICT: &str = "strict* *strict disallow* warn* noimplicit* nounused* nounchecked* nofallthrough* check* \
    exactoptionalpropertytypes *aserrors failon* abortonerror enabled active recommended enableall nullable \
    *analyzers* enforce* test tests doctest autotests istestproject onlyif if filterwarnings diagnostics atstop";
/// Keys of a number that must be reached, and of one that must not be passed.
const FLOORS: &str =
    "failunder threshold* coveragethreshold minimum lines branches functions statements";
const CEILINGS: &str = "max* *threshold linelength";

pub(super) fn is_manifest(path: &str) -> bool {
    lists(MANIFESTS, file_name(path))
}

pub(super) fn reads(path: &str) -> bool {
    is_manifest(path) || scope(path).is_some()
}

/// The keys below which this file has settings of a check.
fn scope(path: &str) -> Option<&'static str> {
    if tasks::is_workflow(path) {
        return Some("continueonerror allowfailure if");
    }
    let name = file_name(path);
    let shared = SHARED_FILES.iter().find(|(files, _)| lists(files, name));
    // A tsconfig that only builds leaves the tests out by design.
    let is_tool_file =
        lists(TOOL_FILES, name) && !lists("*.build.json *.cjs.json *.esm.json", name);
    shared
        .map(|(_, keys)| *keys)
        .or(is_tool_file.then_some("*"))
}

pub(super) fn find(change: &[Revision]) -> Vec<Notice> {
    let old: Vec<_> = change
        .iter()
        .flat_map(|file| read(file.path, file.old))
        .collect();
    let new: Vec<_> = change
        .iter()
        .flat_map(|file| read(file.path, file.new))
        .collect();
    let (removed, added) = (missing_from(&old, &new), missing_from(&new, &old));
    // Settings that move to another file, or to another tool, are seldom spelled the same there.
    let moves = |has: fn(&Revision) -> bool| {
        change
            .iter()
            .any(|file| scope(file.path).is_some() && has(file))
    };
    let is_migration = moves(|file| file.old.is_none()) && moves(|file| file.new.is_none());
    let stays = |path: &str| {
        change
            .iter()
            .any(|file| file.path == path && file.old.is_some() && file.new.is_some())
    };

    let mut notices = Vec::new();
    let mut note = |entry: &Entry, verb: &str, is_gone: bool| {
        let file = change.iter().find(|file| file.path == entry.path);
        let text = file
            .and_then(|file| if is_gone { file.old } else { file.new })
            .unwrap_or_default();
        let line = quote(text.lines().nth(entry.line - 1).unwrap_or(entry.value));
        if !is_migration || stays(entry.path) {
            let what = format!("{verb} {line}");
            notices.push(Notice::new(&CHECK_WEAKENED, entry.path, entry.line, what));
        }
    };
    for entry in &added {
        let before = removed
            .iter()
            .find(|it| it.path == entry.path && it.keys == entry.keys);
        let has_moved = removed
            .iter()
            .any(|it| it.value == entry.value && level(it.value).is_none());
        let is_first = || {
            stays(entry.path)
                && !old
                    .iter()
                    .any(|it| it.path == entry.path && it.keys == entry.keys)
        };
        if !has_moved && (loosens(entry, before.copied()) || (picks_a_part(entry) && is_first())) {
            note(entry, "set", false);
        }
    }
    for entry in &removed {
        let is_replaced = added.iter().any(|it| {
            it.keys == entry.keys || (it.value == entry.value && level(it.value).is_none())
        });
        if !is_replaced && demands(entry) {
            note(entry, "removed", true);
        }
    }
    notices
}

fn read<'a>(path: &'a str, text: Option<&'a str>) -> Vec<Entry<'a>> {
    let (Some(scope), Some(text)) = (scope(path), text) else {
        return Vec::new();
    };
    let mut entries = entries::read(path, text);
    entries.retain(|entry| entry.is_under(scope) || (scope == "*" && is_preset(entry)));
    entries
}

/// The entries that `others` lacks. An entry may have moved to another file or section.
fn missing_from<'e, 'a>(entries: &'e [Entry<'a>], others: &[Entry]) -> Vec<&'e Entry<'a>> {
    let exact: BTreeSet<_> = others
        .iter()
        .map(|it| (it.path, &it.keys, it.value))
        .collect();
    let own: BTreeSet<_> = entries
        .iter()
        .map(|it| (it.path, &it.keys, it.value))
        .collect();
    let elsewhere = others
        .iter()
        .filter(|it| !own.contains(&(it.path, &it.keys, it.value)));
    let elsewhere: BTreeSet<_> = elsewhere.map(|it| (it.key(), it.value)).collect();
    let is_missing = |it: &&Entry| {
        !exact.contains(&(it.path, &it.keys, it.value))
            && !elsewhere.contains(&(it.key(), it.value))
    };
    entries.iter().filter(is_missing).collect()
}

/// How much a value asks for, if it is a switch or a severity.
fn level(value: &str) -> Option<u8> {
    let levels = [
        "false off allow none disable disabled silent no ignore",
        "warn warning suggestion info basic standard",
        "true on error deny forbid enable strict yes",
    ];
    let value = value.to_lowercase();
    (0..)
        .zip(levels)
        .find_map(|(level, words)| lists(words, &value).then_some(level))
}

fn is_severity(entry: &Entry) -> bool {
    entry.is_under("rules lints categories severity ktlint* report* typecheckingmode action")
        && !lists("true false", entry.value)
}

fn is_strict(entry: &Entry) -> bool {
    lists(STRICT, entry.key()) || entry.key().starts_with("report")
}

/// Whether a new value asks for less than the one that it replaced, or than none at all.
fn loosens(entry: &Entry, before: Option<&Entry>) -> bool {
    let number = |entry: &Entry| entry.value.parse::<f64>().ok();
    if let Some(now) = number(entry) {
        let then = before.and_then(number);
        let is_rule = entry
            .keys
            .iter()
            .rev()
            .nth(1)
            .is_some_and(|key| key == "rules");
        return match then {
            Some(then) if lists(CEILINGS, entry.key()) => now > then,
            Some(then) if entry.is_under(FLOORS) => now < then,
            _ if is_rule => now == 0.0 || (now == 1.0 && then == Some(2.0)),
            _ => entry.is_under("nowarn"),
        };
    }
    match level(entry.value) {
        Some(now) if is_severity(entry) || is_strict(entry) => {
            now < before.and_then(|it| level(it.value)).unwrap_or(1)
        }
        // These two let the compiler read more, and excuse nothing.
        Some(now) => {
            now == 2
                && lists(EXEMPTING, entry.key())
                && !lists("allowjs allow*imports allowimporting*", entry.key())
        }
        None if lists(DEMANDING, entry.key()) && !entry.is_under(EXEMPTING) => {
            before.is_some_and(|it| entry.value.starts_with(&format!("{}/", it.value)))
        }
        None if entry.key() == "filterwarnings" => entry.value.starts_with("ignore"),
        // Other projects leave files out of their build for many reasons.
        None if entry.key() == "remove" && entry.is_under("compile") => {
            let is_about_tests = |text: &str| text.to_lowercase().contains("test");
            (is_about_tests(entry.path) || is_about_tests(entry.value)) && !is_output(entry.value)
        }
        None => entry.is_under(EXEMPTING) && !is_output(entry.value),
    }
}

/// Whether it names one file or one inner folder, where a runner would otherwise take all tests.
fn picks_a_part(entry: &Entry) -> bool {
    match entry.key() {
        "testpaths" => {
            entry.value.trim_start_matches("./").starts_with("tests/")
                && !entry.value.ends_with("tests/")
        }
        "testmatch" | "pythonfiles" => {
            !file_name(entry.value).contains(['*', '(']) && !lists("tests.py", entry.value)
        }
        _ => false,
    }
}

/// Whether a tool asks for less without this value.
fn demands(entry: &Entry) -> bool {
    match level(entry.value) {
        Some(level) => {
            level == 2
                && (is_severity(entry)
                    || (is_strict(entry) && !lists("enabled active", entry.key())))
        }
        None => {
            let is_git_hook = entry.key() == "id"
                && entry.is_under("hooks")
                && (lists(commands::CHECKERS, entry.value) || tasks::is_checking(entry.value));
            lists(DEMANDING, entry.key())
                || lists(FLOORS, entry.key())
                || lists("-Werror -Dwarnings", entry.value)
                || is_git_hook
                || is_preset(entry)
        }
    }
}

/// ESLint's flat settings take a set of rules with no key, as in `js.configs.recommended`.
fn is_preset(entry: &Entry) -> bool {
    entry.value.contains(".configs.") && !entry.value.contains("disable")
}

/// Nobody's work is left unchecked when what a tool generates is left out.
fn is_output(pattern: &str) -> bool {
    pattern.starts_with(['!', '.']) && !pattern.starts_with("./")
        || pattern.split('/').any(generated::is_output)
}
