//! How much of its package a tool looks at, and which kinds of test lie there.

use super::purpose::{Objection, Role, has_word};
use super::{Job, Step};
use crate::init::detect::packages::Language::*;
use crate::init::detect::tree::{Tree, follow, is_within, lists, split};

/// What the file of a .NET project with tests holds, in lower case.
const MARKS_OF_TESTS: [&str; 6] = [
    "microsoft.net.test.sdk",
    "<istestproject>true",
    "\"mstest",
    "\"nunit\"",
    "\"tunit\"",
    "\"xunit",
];

impl Step {
    /// Whether it looks at only a part of its package, or at an unusual build of it.
    pub fn is_narrow(&self) -> bool {
        let names_a_file = |word: &str| {
            let extension = word.rsplit_once('.').map_or("", |(_, it)| it);
            lists("py js mjs ts rb", extension) && !word.contains('*') && !word.contains("config")
        };
        let is_tests = self.job == Job::Checks(Role::Tests);
        let is_beside = |path: &str| {
            let top = path.trim_start_matches("./").split('/').next();
            top.is_some_and(|it| lists("test tests docs examples scripts", it))
        };
        let mut paths = self.operands().filter(|it| *it != "check").peekable();
        let misses_the_product =
            !is_tests && self.language == Python && paths.peek().is_some() && paths.all(is_beside);
        // The other modules of an application are mostly checked through `app`.
        let names_a_module = |task: &str| {
            let module = task.trim_start_matches(':').rsplit_once(':');
            module.is_some_and(|(module, _)| module != "app")
        };
        self.has_narrowing_flag()
            || (self.has("--examples --benches") && !self.has("--tests"))
            || misses_the_product
            || self
                .variables
                .iter()
                .any(|it| it.contains("--cfg") || it.starts_with("RUSTC_BOOTSTRAP="))
            || (self.program == "gradle" && self.operands().any(names_a_module))
            || (is_tests && !self.start.is_empty() && self.operands().any(names_a_file))
            || (is_tests && self.language == Rust && self.words().any(|it| it.starts_with('+')))
    }

    pub(super) fn has_narrowing_flag(&self) -> bool {
        // A filter that only drops some tests leaves the bulk of them.
        let drops = |word: &str| has_word(word, "not unit") || word.contains('!');
        let flags = match self.language {
            Rust => {
                "-p --package --target --doc --bin --test --example --include-ignored \
                --no-default-features --release -Z --ignored --profile --partition --archive-file"
            }
            Go => "-run -c -bench -fuzz",
            _ if self.is_any("gradle, mvn") => {
                "-pl --projects -P --activate-profiles -f -p -x --tests -Dtest"
            }
            Dotnet if self.words().any(drops) => "",
            Dotnet => "--filter",
            Python if self.words().any(drops) => "--splits --lf --verifytypes",
            Python => "-k --splits --lf --verifytypes",
            _ => "--shard --changed --findRelatedTests related",
        };
        let is_profile = |word: &str| self.program == "mvn" && word.starts_with("-P");
        self.words()
            .any(|word| lists(flags, word.split('=').next().unwrap_or(word)) || is_profile(word))
    }

    /// Whether it is a `go test` that names packages with less than three quarters of the test files,
    /// as one job of several does.
    pub fn is_share(&self, tree: &Tree) -> bool {
        let is_named = |path: &&str| {
            let dir = split(path).0;
            self.operands().any(|word| match word.strip_suffix("...") {
                Some(outer) => follow("", outer).is_some_and(|outer| is_within(dir, &outer)),
                None => follow("", word).is_some_and(|named| named == dir),
            })
        };
        let tests = || tree.below(&self.dir).filter(|it| it.ends_with("_test.go"));
        self.is_any("go test")
            && self.is_complete()
            && tests().filter(is_named).count() * 4 < tests().count() * 3
    }

    /// The one project that a `dotnet test` names, by its file or its folder.
    pub fn dotnet_project(&self, tree: &Tree) -> Option<String> {
        let paths = self.operands().skip(1);
        let mut paths = paths.filter_map(|word| follow(&self.dir, word));
        let holds_one = |dir: &str| {
            tree.below(dir)
                .any(|it| is_dotnet_project(it) && !it.contains('/'))
        };
        (self.is_any("dotnet test"))
            .then(|| paths.find(|path| is_dotnet_project(path) || holds_one(path)))?
    }

    /// Whether the tests that it would find, given no choice among them, hold an end-to-end suite.
    pub(super) fn finds_other_suite(&self, tree: &Tree) -> bool {
        let is_whole_solution = self.is_any("dotnet test")
            && self.is_complete()
            && self.dotnet_project(tree).is_none()
            && !self.words().any(|it| it.starts_with("--filter"));
        self.steers_a_browser(tree)
            || (is_whole_solution && !dotnet_tests(tree, &self.dir).1.is_empty())
    }

    /// Whether most of its tests steer a browser with a library that has no runner of its own.
    fn steers_a_browser(&self, tree: &Tree) -> bool {
        if (self.language, self.job) != (Node, Job::Checks(Role::Tests))
            || self.operands().any(|it| it != "run")
        {
            return false;
        }
        let manifest = tree.data(&self.dir, "package.json");
        let tests = || tree.below(&self.dir).filter(|it| is_node_test(it));
        ["puppeteer", "selenium-webdriver"]
            .into_iter()
            .any(|library| {
                let uses_it = |path: &&str| tree.text(&self.dir, path).contains(library);
                !manifest["devDependencies"][library].is_null()
                    && tests().filter(uses_it).count() * 2 > tests().count()
            })
    }
}

pub fn is_node_test(path: &str) -> bool {
    path.contains(".test.") || path.contains(".spec.")
}

pub fn is_dotnet_project(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |it| it.1);
    lists("csproj fsproj vbproj", extension)
}

pub fn is_solution(path: &str) -> bool {
    path.ends_with(".sln") || path.ends_with(".slnx")
}

/// The .NET projects with unit tests, and those with other suites, of the solution in `dir` or else
/// of all that lies below it.
pub fn dotnet_tests<'a>(tree: &'a Tree, dir: &str) -> (Vec<&'a str>, Vec<&'a str>) {
    // The name counts too, because a `Directory.Build.props` often holds the test packages.
    let is_tests = |path: &&str| {
        let text = tree.text(dir, path).to_lowercase();
        !text.contains("<istestproject>false")
            && (path.contains("Tests.") || MARKS_OF_TESTS.iter().any(|mark| text.contains(mark)))
    };
    let is_unit = |path: &&str| {
        let name = split(path).1;
        has_word(name, "unit") || !Objection::named(name).is_some_and(Objection::is_other_suite)
    };
    let solutions = tree
        .below(dir)
        .filter(|it| is_solution(it) && !it.contains('/'));
    let listed = String::from_iter(solutions.map(|it| tree.text(dir, it))).replace('\\', "/");
    let is_listed = |path: &str| listed.is_empty() || listed.contains(&format!("\"{path}\""));
    let projects = tree
        .below(dir)
        .filter(|it| is_dotnet_project(it) && is_listed(it));
    projects.filter(is_tests).partition(is_unit)
}
