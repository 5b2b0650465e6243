//! Maven, Gradle and .NET, whose build files hold the tests of all modules.

use super::{Usual, usual};
use crate::init::detect::commands::extent::{dotnet_tests, is_dotnet_project, is_solution};
use crate::init::detect::commands::purpose::words;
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
    let program = |name: &str, wrapper| match tree.has(dir, wrapper) {
        true => format!("./{wrapper}"),
        false => name.to_owned(),
    };
    let (program, linters, tests) = if file == "pom.xml" {
        let linters = maven_linters(&build);
        (program("mvn", "mvnw") + " -B", linters, "test")
    } else {
        let tests = match build.contains("multiplatform") {
            true if has_plain => "jvmTest test",
            true => "jvmTest",
            false => "test",
        };
        (program("gradle", "gradlew"), gradle_linters(&build), tests)
    };
    let goals = linters.into_iter().chain([tests]);
    Vec::from_iter(goals.map(|goals| usual(file, &format!("{program} {goals}"))))
}

fn maven_linters(build: &str) -> Vec<&'static str> {
    // Started by itself, Checkstyle does not see the settings of an execution.
    let is_set_up = |plugin: &str| {
        let plugin = plugin.split("</plugin>").next().unwrap_or_default();
        let parts = plugin.split("executions>").collect::<Vec<_>>();
        let mut outside = parts.iter().step_by(2);
        plugin.contains("<goal>check</goal>")
            && outside.any(|it| it.contains("<configLocation>") || it.contains("<checkstyleRules>"))
    };
    let has_checkstyle = (build.split("maven-checkstyle-plugin<").skip(1)).any(is_set_up);
    let goals = [
        build
            .contains("spotless-maven-plugin")
            .then_some("spotless:check"),
        has_checkstyle.then_some("checkstyle:check"),
    ];
    goals.into_iter().flatten().collect()
}

/// The tasks of the linters whose plugins the build files name.
fn gradle_linters(build: &str) -> Vec<&'static str> {
    let plugins = [
        ("diffplug.spotless", "spotlessCheck"),
        ("jlleitschuh.gradle.ktlint", "ktlintCheck"),
        ("jmailen.kotlinter", "lintKotlin"),
        ("arturbosch.detekt", "detekt"),
    ];
    let used = plugins.into_iter().filter(|it| build.contains(it.0));
    let applies = |line: &str| {
        let line = words(line).join(" ");
        ["id checkstyle", "apply plugin checkstyle", "checkstyle"].contains(&&*line)
    };
    // Checkstyle makes its tasks for Java's source sets, and Android has none of those.
    let has_checkstyle = !build.contains("com.android") && build.lines().any(applies);
    let checkstyle = has_checkstyle.then_some("checkstyleMain");
    used.map(|it| it.1).chain(checkstyle).collect()
}

/// More projects than this are not tested one by one.
const MOST_PROJECTS: usize = 3;

/// The solution's tests, or its unit test projects if it has others too. Without any, its build.
pub(super) fn dotnet(tree: &Tree, dir: &str) -> Vec<Usual> {
    let here = tree.below(dir).filter(|path| !path.contains('/'));
    let here = Vec::from_iter(here.filter(|it| is_dotnet_project(it) || is_solution(it)));
    let Some(file) = here.iter().min_by_key(|it| (!is_solution(it), it.len())) else {
        return Vec::new();
    };
    let (units, others) = dotnet_tests(tree, dir);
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
        _ if others.is_empty() && named.is_empty() => "dotnet test".into(),
        _ if others.is_empty() => format!("dotnet test{}{named}", flag(" --solution")),
        // One run is far quicker than many. A project's name is by custom its namespace.
        count if count > MOST_PROJECTS && !is_new_runner => {
            let name = |path: &str| Some(split(path).1.rsplit_once('.')?.0.to_owned());
            let names = others.iter().filter_map(|path| name(path));
            let filter = Vec::from_iter(names.map(|it| format!("FullyQualifiedName!~{it}")));
            format!("dotnet test{named} --filter {}", quoted(&filter.join("&")))
        }
        _ => {
            let test = |path: &&str| format!("dotnet test{} {}", flag(" --project"), quoted(path));
            Vec::from_iter(units.iter().map(test)).join(" && ")
        }
    };
    vec![usual(file, &line)]
}
