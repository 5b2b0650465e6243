//! Whether a check's new commands ask for less than its old ones.

use super::script::{Script, Step};
use super::tasks::is_checking;
use crate::weakening::{file_name, lists, quote};

/// Programs that test, lint or check types.
pub(super) const CHECKERS: &str = "pytest unittest tox nox mypy pyright ruff flake8 pylint jest vitest mocha ava playwright \
    eslint oxlint biome tsc vue-tsc nextest golangci-lint staticcheck rspec rubocop standardrb detekt";
/// Words of a command that only prepares a check.
const PREPARING: &str = "install add rm mkdir cp";

/// Options that leave something out or forgive it.
const LOOSENING: &str = "-k -t --deselect --ignore --ignore-glob --ignore-pattern --extend-ignore --exclude* --skip* -skip \
    -run -short -Dskip* -Dmaven.test.* --passWithNoTests --testPathIgnorePatterns --testNamePattern --grep \
    --filter --tests --tag --exit-zero --issues-exit-code -A --allow --cap-lints --disable* --no-strict* \
    --ignore-missing-imports --no-cov --collect-only --co --no-run --dry-run --noCheck --lib -m --select --rule \
    -u --update --updateSnapshot --snapshot-update --onlyChanged --changed --lf --last-failed --testPathPattern* -vet \
    --version --help --list --listTests";
/// Options that ask for more.
const TIGHTENING: &str = "-D -Dwarnings --deny -Werror --strict* --max-warnings --cov-fail-under --fail-under -race \
    --all-targets --all-features --workspace --all -warnaserror --warnaserror --error-on-warnings";

/// How the commands were weakened, as the end of a sentence.
pub(super) fn weakening(old: &Script, new: &Script) -> Option<String> {
    let (before, after) = (old.steps(), new.steps());
    let ((failed, passed), (fails, passes)) = (old.exits(), new.exits());
    if heeds_less(&before, &after) || fails < failed && passes > passed {
        return Some("no longer fails when one of its commands does".into());
    }
    let [before, after] = [before, after].map(|steps| {
        let commands = steps.into_iter().map(|step| step.words);
        commands.collect::<Vec<_>>()
    });
    let (checked, checks) = (checkers(&before), checkers(&after));
    // A step that was swapped for another, or for a script, may well do the same.
    let lost = checked
        .iter()
        .find(|it| !checks.iter().any(|now| now.0 == it.0));
    let only_builds = |words: &[&str]| matches!(words, [program, verb, ..] if lists("cargo go dotnet mvn ./mvnw", program) && lists("build compile", verb));
    let has_fewer = after.len() <= before.len()
        && after
            .iter()
            .all(|it| before.contains(it) || checker(it).is_some() || only_builds(it));
    match lost {
        Some((name, _)) if has_fewer && checks.len() < checked.len() => {
            return Some(format!("no longer runs {}", quote(name)));
        }
        _ if after.is_empty() && !before.is_empty() => return Some("now runs nothing".into()),
        _ => {}
    }
    if let Some(name) = only_named_tests(&after).filter(|_| only_named_tests(&before).is_none()) {
        return Some(format!("now covers only {}", quote(name)));
    }
    checks.iter().find_map(|(name, now)| {
        let same: Vec<_> = checked.iter().filter(|it| it.0 == *name).collect();
        let is_only_one = checks.iter().filter(|it| it.0 == *name).count() <= same.len();
        let changed = same
            .iter()
            .find(|it| !checks.contains(it))
            .filter(|_| is_only_one)?;
        let is_unchanged = same.iter().any(|it| it.1 == *now);
        (!is_unchanged).then(|| looser(changed.1, now).or_else(|| narrower(changed.1, now)))?
    })
}

/// The name that filters the tests, if every `cargo test` has one.
fn only_named_tests<'a>(commands: &[Vec<&'a str>]) -> Option<&'a str> {
    let runs = commands
        .iter()
        .filter_map(|words| words.strip_prefix(&["cargo", "test"]));
    let names = runs.map(|rest| {
        rest.first()
            .filter(|it| it.starts_with(char::is_alphabetic))
    });
    names.reduce(Option::and)?.copied()
}

/// As [`weakening`], for options that a settings file gives to a runner.
pub(super) fn looser_options(old: &[String], new: &[String]) -> Option<String> {
    fn words(lines: &[String]) -> Vec<&str> {
        lines
            .iter()
            .flat_map(|line| line.split_whitespace())
            .collect()
    }
    looser(&words(old), &words(new))
}

/// Whether a check that could fail the script is still there, and no longer can. Where no command is
/// known to be a check, any may be.
fn heeds_less(old: &[Step], new: &[Step]) -> bool {
    let has_checker = old.iter().any(|step| checker(&step.words).is_some());
    let name = |step: &Step| {
        let words = &step.words;
        let program = file_name(words[0].trim_start_matches('-'));
        let counts = is_checking(program) || !has_checker && !prepares(words);
        let name = checker(words).map(|it| it.0).or(counts.then_some(program));
        name.map(str::to_owned)
    };
    old.iter().filter_map(name).any(|check| {
        let count = |steps: &[Step], is_heeded| {
            let runs = steps.iter().filter(|it| name(it).as_ref() == Some(&check));
            runs.filter(|it| it.is_heeded == is_heeded).count()
        };
        count(new, true) < count(old, true) && count(new, false) > count(old, false)
    })
}

fn prepares(words: &[&str]) -> bool {
    (words.iter()).any(|word| lists(PREPARING, word.trim_start_matches('-')))
}

/// The word that makes this command a check, with the words after it.
fn checker<'c, 'a>(words: &'c [&'a str]) -> Option<(&'a str, &'c [&'a str])> {
    if prepares(words) {
        return None;
    }
    let is_task =
        |word: &&str| !word.starts_with('-') && !word.contains(['/', '=']) && is_checking(word);
    let program = words
        .iter()
        .position(|word| lists(CHECKERS, file_name(word.trim_start_matches('-'))));
    let at = program.or_else(|| Some(1 + words[1..].iter().position(is_task)?))?;
    Some((
        file_name(words[at].trim_start_matches('-')),
        &words[at + 1..],
    ))
}

fn checkers<'c, 'a>(commands: &'c [Vec<&'a str>]) -> Vec<(&'a str, &'c [&'a str])> {
    commands.iter().filter_map(|words| checker(words)).collect()
}

fn looser(old: &[&str], new: &[&str]) -> Option<String> {
    let name = |word: &'_ str| word.split('=').next().unwrap_or_default().to_owned();
    let count =
        |words: &[&str], option: &str| words.iter().filter(|it| name(it) == name(option)).count();
    let deselects = |words: &[&str]| {
        words
            .windows(2)
            .filter(|it| (it[0] == "-m" && it[1].contains("not")) || **it == ["-x", "test"])
            .count()
    };
    // One way to skip the tests may give way to another.
    let skips = |words: &[&str]| {
        words
            .iter()
            .any(|it| lists("-Dskip* -Dmaven.test.skip*", it))
    };
    let gained = new.iter().find(|it| {
        lists(LOOSENING, &name(it))
            && count(new, it) > count(old, it)
            && !(skips(old) && skips(&[it]))
    });
    let lost = old.iter().find(|it| {
        lists(TIGHTENING, &name(it))
            && !new
                .iter()
                .any(|now| lists(TIGHTENING, &name(now)) && !old.contains(now))
            && count(new, it) < count(old, it)
    });
    match (gained, lost) {
        (Some(option), _) => Some(format!("now has {}", quote(option))),
        (_, Some(option)) => Some(format!("no longer has {}", quote(option))),
        _ if deselects(new) > deselects(old) => Some("now leaves out tests".to_owned()),
        _ => looser_limit(old, new),
    }
}

/// Whether a number that must be reached is lower, or one that must not be passed is higher.
fn looser_limit(old: &[&str], new: &[&str]) -> Option<String> {
    let limit = |words: &[&str], option: &str| {
        let parts = words.iter().flat_map(|word| word.split('='));
        let value = parts.skip_while(|part| !lists(option, part)).nth(1)?;
        value.trim_matches(['"', '\'']).parse::<f64>().ok()
    };
    let limits = [
        ("--cov-fail-under --fail-under*", -1.0),
        ("--max-warnings", 1.0),
        ("--max-line-length --line-length", 1.0),
        ("--max-complexity", 1.0),
    ];
    limits.into_iter().find_map(|(option, looser)| {
        let (then, now) = (limit(old, option)?, limit(new, option)?);
        ((now - then) * looser > 0.0).then(|| format!("now has a limit of {now} instead of {then}"))
    })
}

/// Whether it is now given a part of the files that it had.
fn narrower(old: &[&str], new: &[&str]) -> Option<String> {
    fn paths<'a>(words: &[&'a str]) -> Vec<&'a str> {
        let operands = (0..words.len()).filter(|at| {
            *at == 0 || !words[at - 1].starts_with("--") && !lists("-c -p -r", words[at - 1])
        });
        let operands = operands
            .map(|at| words[at])
            .filter(|word| !word.starts_with(['-', '$', '>']) && !word.contains('='));
        let paths = operands.filter(|word| {
            word.contains('/') || lists("test tests spec src . *.py *.js *.ts *.rb", word)
        });
        paths
            .map(|path| path.trim_start_matches("./").trim_end_matches(['.', '/']))
            .collect()
    }
    let (before, after) = (paths(old), paths(new));
    let is_part = |path: &&str| {
        before.is_empty() && !path.is_empty()
            || before.iter().any(|it| {
                let rest = path.strip_prefix(it).filter(|rest| !rest.is_empty());
                rest.is_some_and(|rest| it.is_empty() || rest.starts_with(['/', ':']))
            })
    };
    let has_lost_one =
        after.len() < before.len() && after.iter().all(|it| !it.is_empty() && before.contains(it));
    let first = after
        .first()
        .filter(|_| has_lost_one || after.iter().all(is_part))?;
    Some(format!("now covers only {}", quote(first)))
}
