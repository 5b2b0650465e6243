//! What a command is for, as far as a name tells: that of a task, a CI job or a folder.

use crate::init::detect::tree::lists;

/// What a check looks at. The quickest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Lint,
    Types,
    Tests,
}

/// Why a command must not run each time that the agent stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    Deploys,
    EndToEnd,
    Benchmark,
    Containers,
    Watches,
    Rewrites,
    Installs,
    ManyEnvironments,
    MayFail,
    NotRun,
}

#[rustfmt::skip]
const OBJECTIONS: [(Objection, &str); 5] = [
    (Objection::Deploys, "deploy publish release"),
    (Objection::EndToEnd, "e2e integration integrations acceptance functional smoke browser playwright cypress selenium system visual storybook conformance"),
    (Objection::Benchmark, "bench benches benchmark benchmarks perf performance codspeed fuzz stress mutation mutants miri"),
    (Objection::Watches, "watch debug serve"),
    (Objection::Rewrites, "fix autofix write update bless"),
];

impl Role {
    pub const ALL: [Self; 3] = [Self::Lint, Self::Types, Self::Tests];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lint => "lint",
            Self::Types => "types",
            Self::Tests => "tests",
        }
    }

    /// What a task of this name checks, as in `test:types` or `lint-python`.
    pub fn named(name: &str) -> Option<Self> {
        let types = "types type typecheck typechecks typing typescript tsc mypy pyright";
        let lint = "lint lints linter linting eslint clippy vet rubocop ruff";
        let tests = "test tests spec specs unit unittest unittests pytest rspec jest vitest";
        let roles = [
            (Self::Types, types),
            (Self::Lint, lint),
            (Self::Tests, tests),
        ];
        let found = roles.into_iter().find(|(_, words)| has_word(name, words));
        found.map(|(role, _)| role)
    }

    /// What a task of this name is sure to check, for the project or for one side of it.
    pub fn promised(name: &str) -> Option<Self> {
        let sides = "backend frontend server client js node py python go ruby rust php";
        let mut words = words(name);
        words.retain(|word| !lists(sides, word));
        Self::named(name).filter(|role| role.is_usual_name(&words.concat()))
    }

    /// Whether this is the name that a project gives its main task of the kind.
    pub fn is_usual_name(self, name: &str) -> bool {
        let names = match self {
            Self::Lint => "lint lintcheck checklint lintci cilint testlint clippy eslint check",
            Self::Types => {
                "typecheck typescheck checktypes checktype types testtypes linttypes testtypecheck \
                 typing tsc tscheck mypy pyright check"
            }
            Self::Tests => {
                "test tests testunit unittest unittests unit spec testrun testci testonce pytest"
            }
        };
        lists(names, &words(name).concat())
    }
}

impl Objection {
    pub fn named(name: &str) -> Option<Self> {
        // Neither .NET's namespace nor what CI stands for is a kind of suite.
        let name = words(&name.replace("System.", "")).join(" ");
        let name = name.replace("continuous integration", "");
        let found = OBJECTIONS.iter().find(|(_, words)| has_word(&name, words));
        found.map(|(objection, _)| *objection)
    }

    /// Whether it is a suite of tests that are not unit tests.
    pub fn is_other_suite(self) -> bool {
        matches!(self, Self::EndToEnd | Self::Benchmark)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Deploys => "it deploys or publishes",
            Self::EndToEnd => "it runs end-to-end or integration tests",
            Self::Benchmark => "it runs benchmarks or other long jobs",
            Self::Containers => "it needs containers",
            Self::Watches => "it does not end by itself",
            Self::Rewrites => "it rewrites files",
            Self::Installs => "it installs packages",
            Self::ManyEnvironments => "it builds environments of its own",
            Self::MayFail => "CI lets it fail",
            Self::NotRun => "nothing runs it, so the code may not pass it",
        }
    }
}

/// Whether one of the words of a name is in a list.
pub fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| lists(list, word))
}

/// The words of `test:unit`, `lint_all` or `integrationTest`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if character.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = character.is_lowercase();
        spaced.push(character);
    }
    let parts = spaced.split(|c: char| !c.is_alphanumeric());
    let parts = parts.filter(|part| !part.is_empty());
    parts.map(str::to_lowercase).collect()
}
