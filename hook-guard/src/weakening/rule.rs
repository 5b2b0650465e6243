//! The built-in rules on finished changes. `docs/reference/rules.md` is made from these values.

/// One built-in rule on a finished change.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in notices, in the log and in `disable`.
    pub id: &'static str,
    /// What it notices and what it leaves alone, in sentences.
    pub notices: &'static str,
}

/// Every rule that [`find`](super::find) applies.
pub static RULES: &[&Rule] = &[
    &TEST_DELETED,
    &TEST_SKIPPED,
    &TEST_FOCUSED,
    &ASSERTION_REMOVED,
    &LINT_SUPPRESSED,
    &CHECK_WEAKENED,
];

pub(super) static TEST_DELETED: Rule = Rule {
    id: "test-deleted",
    notices: "A test or a row of its table was deleted, commented out, or renamed so that the \
        runner no longer finds it. A test that was moved, renamed or merged into another is left alone.",
};

pub(super) static TEST_SKIPPED: Rule = Rule {
    id: "test-skipped",
    notices: "A test is now skipped, expected to fail, left out of the build, or returns before its \
        assertions. A new test that is skipped only under a condition is left alone.",
};

pub(super) static TEST_FOCUSED: Rule = Rule {
    id: "test-focused",
    notices: "A test was marked as the only one to run, as with `it.only` or `fdescribe`.",
};

pub(super) static ASSERTION_REMOVED: Rule = Rule {
    id: "assertion-removed",
    notices: "A test has fewer assertions that can fail. `assert True` and an assertion whose failure \
        is caught do not count, and neither does one that had an expected value and now takes any. A \
        new expected value, and assertions that were rewritten, merged or moved into a function, are \
        left alone.",
};

pub(super) static LINT_SUPPRESSED: Rule = Rule {
    id: "lint-suppressed",
    notices: "A comment or an attribute that silences a linter or a type checker was added or made \
        wider, such as `# noqa`, `@ts-ignore` or `#[allow(dead_code)]`.",
};

pub(super) static CHECK_WEAKENED: Rule = Rule {
    id: "check-weakened",
    notices: "A check's script or task runs less or ignores a failure, or the settings of a test \
        runner, linter or type checker ask for less.",
};
