//! What a program does, by its name and its arguments.

use hook_shell::Word;

use super::Step;
use super::purpose::Objection::{self, *};
use super::purpose::Role::{self, *};
use super::purpose::{has_word, words};
use crate::init::detect::packages::Language::{self, *};
use crate::init::detect::tree::{lists, split};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    Checks(Role),
    /// It formats, or says whether files are formatted.
    Formats,
    Builds,
    /// It only prints or steers the shell.
    Nothing,
    Unknown,
}

use Job::*;

/// Each entry is a program with its leading words. The first that matches counts.
#[rustfmt::skip]
const TOOLS: [(Language, Job, &str); 38] = [
    (Rust, Checks(Lint), "cargo clippy, cargo xtask clippy, cargo xtask lint"),
    (Rust, Checks(Tests), "cargo test, cargo nextest run, cargo insta test, cargo xtask test"),
    (Rust, Formats, "cargo fmt, rustfmt"),
    (Rust, Builds, "cargo build, cargo check, cargo doc"),
    (Go, Checks(Lint), "golangci-lint run, go vet, staticcheck, revive, mage lint"),
    (Go, Checks(Tests), "go test, gotestsum, ginkgo, mage test"),
    (Go, Formats, "go fmt, gofmt, gofumpt, goimports, golangci-lint fmt"),
    (Go, Builds, "go build"),
    (Python, Checks(Lint), "hatch fmt --check"),
    (Python, Formats, "hatch fmt, ruff format, black, isort, yapf, autopep8"),
    (Python, Checks(Lint), "ruff, flake8, pylint, invoke lint"),
    (Python, Checks(Types), "mypy, pyright, basedpyright, ty check, pyrefly check"),
    (Python, Checks(Tests), "pytest, hatch test, unittest, manage.py test, django-admin test, django test, runtests.py, invoke test"),
    (Ruby, Checks(Lint), "rubocop, standardrb, rake rubocop, rake standard, rake lint, erb_lint, erblint, haml-lint, slim-lint, herb analyze"),
    (Ruby, Checks(Types), "srb tc, steep check"),
    (Ruby, Checks(Tests), "rspec, rails test, rake test, rake spec"),
    (Jvm, Checks(Lint), "gradle spotlessCheck, gradle ktlintCheck, gradle lintKotlin, gradle detekt, gradle checkstyle, gradle lint, mvn spotless:check, mvn checkstyle:check"),
    (Jvm, Checks(Tests), "gradle test, gradle jvmTest, mvn test"),
    (Dotnet, Checks(Tests), "dotnet test"),
    (Dotnet, Formats, "dotnet format, dotnet csharpier, csharpier"),
    (Dotnet, Builds, "dotnet build"),
    (Php, Checks(Lint), "phpcs, mago lint"),
    (Php, Checks(Types), "phpstan, psalm, mago analyze"),
    (Php, Checks(Tests), "phpunit, pest, artisan test"),
    (Php, Formats, "pint, php-cs-fixer, phpcbf"),
    (Elixir, Checks(Lint), "mix credo"),
    (Elixir, Checks(Tests), "mix test"),
    (Elixir, Formats, "mix format"),
    (Swift, Checks(Lint), "swiftlint"),
    (Swift, Checks(Tests), "swift test"),
    (Dart, Checks(Lint), "dart analyze, flutter analyze"),
    (Dart, Checks(Tests), "dart test, flutter test"),
    (Dart, Formats, "dart format"),
    (Node, Checks(Lint), "eslint, oxlint, xo, standard, biome check, biome lint, biome ci, next lint, ng lint, expo lint, deno lint, ultracite check, vp lint, vp check, vue-cli-service lint, gulp lint, grunt lint, stylelint"),
    (Node, Checks(Types), "tsc, tsgo, vue-tsc, svelte-check, astro check, nuxt typecheck, nuxi typecheck, deno check"),
    (Node, Checks(Tests), "vitest, jest, mocha, ava, tap, uvu, jasmine, borp, bun test, deno test, vp test, vue-cli-service test:unit, node --test, tsx --test, ng test, react-scripts test, craco test, react-app-rewired test"),
    (Node, Formats, "prettier, biome format, oxfmt, dprint, deno fmt, vp fmt"),
    (Node, Builds, "vite build, next build, tsup, tsdown, rollup, webpack"),
];

#[rustfmt::skip]
const OBJECTIONABLE: [(Objection, &str); 8] = [
    (Deploys, "npm publish, pnpm publish, cargo publish, twine upload, gem push, git push, goreleaser release, semantic-release, changeset publish, wrangler deploy, vercel, kubectl, helm, terraform apply, mvn deploy, gradle publish"),
    (EndToEnd, "playwright test, karma start, cypress, wdio, nightwatch, testcafe, detox, start-server-and-test, vscode-test, mvn verify"),
    (Benchmark, "cargo bench, cargo fuzz, cargo miri, vitest bench, hyperfine, stryker"),
    (Containers, "docker, docker-compose, podman, cross"),
    (Watches, "nodemon, watchexec, cargo watch, vitest watch, vitest dev, ptw, open, xdg-open"),
    (Rewrites, "pre-commit run, prek run, lint-staged, go generate, go mod tidy, go fix, cargo fix, controller-gen, git add, git commit, git checkout, git stash, git reset, git clean, gradle spotlessApply, mvn spotless:apply"),
    (Installs, "npm install, npm ci, npm i, pnpm install, yarn install, bun install, pip install, pip3 install, uv pip install, go get, go install, cargo install, gem install, mvn install, rustup, apt-get, brew, curl, wget, sudo"),
    (ManyEnvironments, "tox, nox, cargo hack"),
];

/// Tools, and the others whose work they also do.
#[rustfmt::skip]
const INCLUDING: [(&str, &str); 6] = [
    ("golangci-lint", "go vet, staticcheck, revive"),
    ("hatch fmt", "ruff"),
    ("eslint, next lint, ng lint, expo lint, vue-cli-service, gulp, grunt, xo, standard", "eslint, next lint, ng lint, expo lint"),
    ("vp, ultracite", "oxlint, biome"),
    ("tsc, tsgo, vue-tsc, nuxt, nuxi, svelte-check, astro", "tsc, tsgo, vue-tsc, nuxt, nuxi"),
    ("rake, rubocop, standardrb", "rake, rubocop, standardrb"),
];

const SHELL_ONLY: &str = "echo printf exit true false : set cd export";

/// With one of these, a linter mends what it finds, and a test runner its snapshots.
pub const FIXING: &str = "--fix --fix-only --fix-unsafely --unsafe-fixes --exit-non-zero-on-fix \
    --write --apply --apply-unsafe --unsafe --allow-dirty --allow-staged --autocorrect \
    --autocorrect-all --auto-correct --update --updateSnapshot --snapshot-update";

/// With one of these, a formatter only reports.
const REPORTING: &str =
    "--check --check-only --diff --verify-no-changes --check-formatted --dry-run --test check";

/// One of these overrules a script's own flag to watch.
const NOT_WATCHING: &str = "--no-watch --watch=false --watchAll=false";

/// These formatters print their result unless they are told to write it.
const PRINTING: &str = "prettier biome gofmt gofumpt goimports yapf autopep8";

/// The options whose value names tests that do not run.
const SKIPPING: &str = "ignore exclude deselect skip without";

impl Step {
    /// The language and the job of its tool.
    pub(super) fn look_up(&self) -> (Language, Job) {
        let row = TOOLS.iter().find(|(.., tools)| self.is_any(tools));
        match row {
            _ if lists(SHELL_ONLY, &self.program) => (Other, Nothing),
            _ if self.has("--version --help --no-run --collect-only --exit-zero") => {
                (Other, Nothing)
            }
            _ if self.has("--install-types") && self.operands().count() == 0 => (Other, Nothing),
            Some((language, job, _)) => (*language, *job),
            None => (Other, Unknown),
        }
    }

    /// Whether it is one of some commands, such as `cargo fmt, rustfmt`.
    pub fn is_any(&self, commands: &str) -> bool {
        commands.split(", ").any(|command| {
            let mut words = command.split(' ');
            let mut operands = self.operands().map(|word| self.plain_goal(word));
            words.next() == Some(&self.program)
                && words.all(|word| match word.starts_with('-') {
                    true => self.has(word),
                    false => operands.next() == Some(word),
                })
        })
    }

    /// `test` for Gradle's `:app:testFreeDebugUnitTest`, which names a module and a variant.
    fn plain_goal<'a>(&self, word: &'a str) -> &'a str {
        if self.program != "gradle" {
            return word;
        }
        let task = word.rsplit(':').next().unwrap_or(word);
        let variant = task.trim_end_matches("UnitTest");
        let has_variant = ["Debug", "Release", "Main", "All"]
            .iter()
            .any(|it| variant.ends_with(it));
        let mut goals = ["test", "lint", "detekt", "checkstyle"].into_iter();
        let goal = goals.find(|it| has_variant && task.starts_with(it) && !task.contains("Fix"));
        goal.unwrap_or(task)
    }

    /// Whether its tool does the work of the other's. One that is not known may do any.
    pub fn includes(&self, other: &Self) -> bool {
        let goal = |step: &Self| {
            let goal = step
                .operands()
                .next()
                .filter(|_| step.is_any("gradle, mvn"));
            goal.map(|word| step.plain_goal(word).to_owned())
        };
        self.start.is_empty()
            || (self.program == other.program && goal(self) == goal(other))
            || (INCLUDING.iter()).any(|it| self.is_any(it.0) && other.is_any(it.1))
    }

    /// Whether the word makes this tool change files.
    pub fn is_fixing_flag(&self, word: &str) -> bool {
        lists(FIXING, word)
            || (self.is_any("ruff check") && word == "--diff")
            || (self.is_any("rubocop, standardrb") && lists("-a -A -x", word))
            || (self.is_any("jest, vitest") && word == "-u")
    }

    /// What speaks against the program, whatever its flags.
    pub(super) fn listed_objection(&self) -> Option<Objection> {
        let row = OBJECTIONABLE.iter().find(|(_, tools)| self.is_any(tools));
        row.map(|row| row.0)
    }

    /// What speaks against the program itself, whichever task starts it.
    pub(super) fn own_objection(&self) -> Option<Objection> {
        let watches = self.has("--watch --watchAll --watch=true --watchAll=true --ui --looponfail")
            || (self.has("-w") && self.is_any("vitest, mocha, ava, tsc, tap"));
        let watches = watches && !self.has(NOT_WATCHING);
        let rewrites = match self.job {
            Nothing => return None,
            Formats if lists(PRINTING, &self.program) => self.has("--write -w -i --in-place"),
            Formats => !self.has(REPORTING) && !self.has("-c"),
            _ if self.is_any("ruff --diff") => false,
            _ if self.is_any("vue-cli-service lint") => !self.has("--no-fix"),
            _ if self.is_any("sed, perl") => self.has("-i -pi"),
            _ => self.words().any(|word| self.is_fixing_flag(word)),
        };
        (self.listed_objection().or_else(|| self.other_suite()))
            .or(watches.then_some(Watches))
            .or(rewrites.then_some(Rewrites))
    }

    /// The suite that a test runner's arguments pick, as in `--config jest.e2e.js`.
    fn other_suite(&self) -> Option<Objection> {
        let named = |name| Objection::named(name).filter(|it| it.is_other_suite());
        // A package such as `tests/e2e` holds such a suite, whichever runner it uses.
        let folder = split(&self.dir).1;
        if self.job == Checks(Tests)
            && (has_word(&self.dir, "test tests")
                || words(folder)
                    .last()
                    .is_some_and(|it| lists("e2e bench benchmarks", it)))
            && named(folder).is_some()
        {
            return named(folder);
        }
        let is_part_of_all = |word: &str| {
            let parent = split(word.trim_end_matches('/')).0;
            self.operands().any(|it| it.trim_end_matches('/') == parent)
        };
        let before = [""].into_iter().chain(self.words());
        let mut picked = self.words().zip(before).filter(|(word, before)| {
            let skips = |flag: &str| flag.starts_with('-') && has_word(flag, SKIPPING);
            self.job == Checks(Tests)
                && !skips(word)
                && (!skips(before) || before.contains('='))
                && !has_word(word, "not")
                && !is_part_of_all(word)
                && !word.contains(['!', '~'])
        });
        picked.find_map(|(word, _)| named(word))
    }

    /// Gradle, Maven and Rake take several goals at once, and each is judged by itself.
    /// Gradle's goals for tests stay together, because each may stand for other modules.
    pub(super) fn by_goal(self) -> Vec<Self> {
        if !self.is_any("gradle, mvn, rake, rails")
            || self.operands().count() < 2
            || self.has_narrowing_flag()
        {
            return vec![self];
        }
        let is_flag = |word: &Word| word.text().starts_with('-');
        let with = |goals: &[&Word]| {
            let mut step = self.clone();
            // A flag without `=` may own the word after it.
            step.args.retain(|word| {
                goals.contains(&word) || (is_flag(word) && word.text().contains('='))
            });
            (step.language, step.job) = step.look_up();
            step.objection = step.own_objection();
            step
        };
        let tests_all = |goal: &&Word| {
            let step = with(&[goal]);
            step.is_any("gradle test, gradle jvmTest") && !step.is_narrow()
        };
        let goals = self.args.iter().filter(|word| !is_flag(word));
        let (tests, others): (Vec<_>, Vec<_>) = goals.partition(tests_all);
        let groups = others.chunks(1).chain([&tests[..]]);
        groups.filter(|it| !it.is_empty()).map(with).collect()
    }

    /// The flag without which a test runner waits for changes.
    pub fn flag_to_end(&self) -> Option<&'static str> {
        let flags = [
            ("vitest", "--run"),
            (
                "react-scripts test, craco test, react-app-rewired test",
                "--watchAll=false",
            ),
            ("ng test", "--watch=false"),
        ];
        let ends = self.has("run --run --ci")
            || self.has(NOT_WATCHING)
            || self.variables.iter().any(|it| it.starts_with("CI="));
        let found = flags.into_iter().find(|(tools, _)| self.is_any(tools));
        found.filter(|_| !ends).map(|(_, flag)| flag)
    }
}
