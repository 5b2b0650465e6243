//! What the rules say of the scripts that a call starts.
//!
//! A script that is new or changed since the last commit is judged as if it had been typed. A
//! committed one is the team's, and only asks where it would certainly destroy something.

use hook_project::{excerpt, paths};
use hook_shell::{Invocation, Word};

use super::{Finding, Findings, Rule, Verdict, apply_rules, gaps};
use crate::call::script::Script;
use crate::call::{Call, Subject, Via};

/// The rules about data that no commit and no build brings back. Containers, their volumes and
/// clusters are left out, because a project's tests make and remove those all the time.
const DESTROYS: &str = "delete-vital delete-unsaved delete-outside disk-erase git-force-push \
    git-protected-branch git-reset-hard git-discard-all git-discard git-clean terraform-destroy \
    stack-destroy cloud-delete bucket-delete backup-delete platform-delete";
/// These count too, unless the command says that its database is the one for tests.
const DESTROYS_DATABASE: &str = "database-reset sql-drop sql-delete-all orm-delete-all mongo-drop key-value-flush \
    delete-ignored-data";

pub(super) fn check(call: &Call, findings: &mut Findings) {
    let lines = call
        .all_lines()
        .filter(|line| matches!(line.via, Via::Script));
    for (line, script) in lines.filter_map(|line| Some((line, line.script.as_deref()?))) {
        let mut as_typed = Findings::new(call.settings());
        match script.unread {
            Some(cause) => {
                let cause = format!("Cause: {cause}.");
                as_typed.add_with(&gaps::UNREADABLE, &&*call.shown(), &cause, None);
            }
            None => apply_rules(line, &mut as_typed),
        }
        // Git is only asked whose script it is if there is something to object to.
        let mut news = findings.news_in(as_typed);
        if !news.is_empty() && script.is_the_teams() {
            news = certain_losses(line, script, findings);
        }
        for finding in news {
            findings.push(placed(finding, line, script));
        }
    }
}

fn certain_losses(line: &Call, script: &Script, known: &Findings) -> Vec<Finding> {
    if !script.is_certain_to_start() {
        return Vec::new();
    }
    let counts = |rule: &Rule, subject: &dyn Subject| {
        subject.destroyer().is_some_and(|run| {
            run.is_certain && !(lists(DESTROYS_DATABASE, rule.id) && is_for_tests(line, run))
        })
    };
    let mut found = Findings::new(line.settings());
    found.only = Some(&counts);
    apply_rules(line, &mut found);
    let mut losses = known.news_in(found);
    losses.retain(|it| lists(DESTROYS, &it.rule) || lists(DESTROYS_DATABASE, &it.rule));
    for loss in &mut losses {
        loss.verdict = loss.verdict.min(Verdict::Ask);
    }
    losses
}

/// As in `dropdb shop_test` or `dotenv -e .env.test -- prisma migrate reset`.
fn is_for_tests(line: &Call, run: &Invocation) -> bool {
    let says_so = |word: &Word| {
        let mut names = word.text().split(|c: char| !c.is_ascii_alphabetic());
        names.any(|name| lists("test tests testing testdb e2e", &name.to_ascii_lowercase()))
    };
    let own = line.runs().element_offset(run).map(|_| run);
    let wrappers = std::iter::successors(own, |run| line.analysis.parent(run));
    // A shell's argument is the whole line, with the commands around this one.
    let mut runs = wrappers
        .filter(|run| !run.program.ends_with("sh"))
        .chain([run]);
    runs.any(|run| run.args.iter().any(says_so))
        || run.assignments().any(|(_, value)| says_so(value))
}

/// Names the file and the line that a finding comes from.
fn placed(mut finding: Finding, line: &Call, script: &Script) -> Finding {
    let is_it = |subject: &dyn Subject| subject.shown() == finding.subject;
    let uses = line
        .uses
        .iter()
        .filter(|it| is_it(*it))
        .filter_map(|it| it.run);
    let runs = line.runs().iter().filter(|run| is_it(*run)).chain(uses);
    let run = runs.min_by_key(|run| !run.is_certain && script.is_the_teams());
    let at = run
        .map(|run| run.line)
        .or(line.analysis.gaps.first().map(|gap| gap.line));
    let number = at.map(|at| script.number_of(at));
    // Nobody wrote the shell command that a line of Python was put into.
    if let Some(code) = number.and_then(|number| script.code_at(number)) {
        finding.subject = code.to_owned();
    }
    let file = line.project.relative(&script.path);
    let file = excerpt::one_line(&paths::with_slashes(file.as_ref().unwrap_or(&script.path)));
    let number = number
        .map(|number| format!(":{number}"))
        .unwrap_or_default();
    finding.reason = format!("It comes from {file}{number}. {}", finding.reason);
    finding
}

fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_rule_exists() {
        for id in [DESTROYS, DESTROYS_DATABASE]
            .iter()
            .flat_map(|ids| ids.split_whitespace())
        {
            assert!(crate::rules::rules().any(|rule| rule.id == id), "{id}");
        }
    }
}
