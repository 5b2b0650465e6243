//! Maven, Gradle and .NET, whose build files hold the tests of all modules.

use super::{Usual, usual};
use crate::init::detect::commands::purpose::Objection;
use crate::init::detect::tree::{Tree, quoted, split, upwards};

pub(super) fn jvm(tree: &Tree, dir: &str) -> Vec<Usual> {
    let Some(file) = tree.first_of(
        dir,
        "pom.xml build.gradle.kts build.gradle settings.gradle.kts settings.gradle",
    ) else {
        return Vec::new();
    };
    let is_build_file = |path: &&str| {
        path.contains(".gradle") || path.ends_with("pom.xml") || path.ends_with("versions.toml")
    };
    let build: String = tree
        .below(dir)
        .filter(is_build_file)
        .map(|it| tree.text(dir, it))
        .collect();
    // A multiplatform module has no task named `test`, and a plain one has no other.
    let is_plain = |path: &str| {
        let is_module = path.ends_with("/build.gradle.kts") && !path.starts_with("build");
        is_module && tree.text(dir, path).contains("kotlin(\"jvm\")")
    };
    let has_plain = tree.below(dir).any(is_plain);
    let multiplatform = if has_plain { "jvmTest test" } else { "jvmTest" };
    let (program, wrapper, tasks): (_, _, &[_]) = match file {
        "pom.xml" => (
            "mvn",
            "mvnw",
            &[
                ("spotless-maven-plugin", "-B spotless:check"),
                ("", "-B test"),
            ],
        ),
        _ => (
            "gradle",
            "gradlew",
            &[
                ("diffplug.spotless", "spotlessCheck"),
                ("jlleitschuh.gradle.ktlint", "ktlintCheck"),
                ("arturbosch.detekt", "detekt"),
                ("multiplatform", multiplatform),
                ("", "test"),
            ],
        ),
    };
    let program = if tree.has(dir, wrapper) {
        format!("./{wrapper}")
    } else {
        program.into()
    };
    let used = tasks.iter().filter(|(plugin, _)| build.contains(plugin));
    used.map(|(_, task)| usual(file, &format!("{program} {task}")))
        .collect()
}

/// In lower case.
const MARKS_OF_TESTS: [&str; 6] = [
    "microsoft.net.test.sdk",
    "<istestproject>true",
    "\"mstest",
    "\"nunit\"",
    "\"tunit\"",
    "\"xunit",
];

/// The solution's tests, or its unit test projects if it has others too. Without any, its build.
pub(super) fn dotnet(tree: &Tree, dir: &str) -> Vec<Usual> {
    let ends_with = |path: &str, ends: &[&str]| ends.iter().any(|end| path.ends_with(end));
    let is_project = |path: &&str| ends_with(path, &[".csproj", ".fsproj", ".vbproj"]);
    let mut here = tree.below(dir).filter(|path| !path.contains('/'));
    let here: Vec<_> = here
        .by_ref()
        .filter(|it| is_project(it) || ends_with(it, &[".sln", ".slnx"]))
        .collect();
    let Some(file) = here.iter().min_by_key(|it| (is_project(it), it.len())) else {
        return Vec::new();
    };
    // The name counts too, because a `Directory.Build.props` often holds the test packages.
    let is_tests = |path: &&str| {
        let text = tree.text(dir, path).to_lowercase();
        !text.contains("<istestproject>false")
            && (path.contains("Tests.") || MARKS_OF_TESTS.iter().any(|mark| text.contains(mark)))
    };
    let tests: Vec<_> = tree
        .below(dir)
        .filter(is_project)
        .filter(is_tests)
        .collect();
    let is_unit =
        |path: &&&str| !Objection::named(split(path).1).is_some_and(Objection::is_other_suite);
    let units: Vec<_> = tests.iter().filter(is_unit).collect();
    // `dotnet` refuses to choose between two such files in a folder.
    let named = if here.len() > 1 {
        format!(" {}", quoted(&format!("./{file}")))
    } else {
        String::new()
    };
    let is_new_runner = upwards(dir).any(|it| {
        tree.text(it, "global.json")
            .contains("Microsoft.Testing.Platform")
    });
    let flag = |flag| if is_new_runner { flag } else { "" };
    let line = match units.len() {
        0 => format!("dotnet build{named}"),
        all if all == tests.len() && named.is_empty() => "dotnet test".into(),
        all if all == tests.len() => format!("dotnet test{}{named}", flag(" --solution")),
        _ => {
            let test = |path: &&&str| format!("dotnet test{} {}", flag(" --project"), quoted(path));
            Vec::from_iter(units.iter().map(test)).join(" && ")
        }
    };
    vec![usual(file, &line)]
}
