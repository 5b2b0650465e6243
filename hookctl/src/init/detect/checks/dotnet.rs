//! .NET projects: each test project is tested, and what no other project builds is built.

use super::{Package, Toolchain, Tree, follow, split, word};

pub(super) const TOOLCHAIN: Toolchain = Toolchain {
    name: "dotnet",
    packages,
    shared: &[
        "Directory.Build.props",
        "Directory.Build.targets",
        "Directory.Packages.props",
        "global.json",
    ],
};

const PROJECTS: [&str; 3] = ["csproj", "fsproj", "vbproj"];
const SOLUTIONS: [&str; 2] = ["sln", "slnx"];

/// In lower case.
const MARKS_OF_TESTS: [&str; 7] = [
    "microsoft.net.test.sdk",
    "<istestproject>true",
    "\"mstest",
    "\"nunit\"",
    "\"tunit\"",
    "\"xunit\"",
    "\"xunit.v3\"",
];

fn packages(tree: &Tree) -> Vec<Package> {
    let files = tree.files().filter(|path| has_extension(path, &PROJECTS));
    let projects: Vec<_> = files
        .map(|path| {
            let text = tree.text("", path);
            (
                path,
                references(split(path).0, &text),
                is_tests(path, &text),
            )
        })
        .collect();
    let is_referenced = |path: &str| {
        let mut references = projects.iter().flat_map(|(_, references, _)| references);
        references.any(|reference| reference.eq_ignore_ascii_case(path))
    };
    let package = |(path, references, is_tests): &(&str, Vec<String>, bool)| {
        let verb = match is_tests {
            true => Some("test"),
            false => (!is_referenced(path)).then_some("build"),
        };
        let folders = references.iter().map(|project| split(project).0.to_owned());
        Package {
            dir: split(path).0.to_owned(),
            run: verb.map(|verb| command(tree, verb, path)),
            uses: folders.collect(),
        }
    };
    projects.iter().map(package).collect()
}

/// `dotnet` refuses to choose between two project or solution files in a folder.
fn command(tree: &Tree, verb: &str, project: &str) -> String {
    let (dir, name) = split(project);
    let mut beside = tree
        .files()
        .filter(|it| *it != project && split(it).0 == dir);
    if beside.any(|it| has_extension(it, &PROJECTS) || has_extension(it, &SOLUTIONS)) {
        format!("dotnet {verb} {}", word(&format!("./{name}")))
    } else {
        format!("dotnet {verb}")
    }
}

/// The name counts too, because a `Directory.Build.props` often holds the test packages.
fn is_tests(path: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    !text.contains("<istestproject>false")
        && (stem.ends_with("Tests") || MARKS_OF_TESTS.iter().any(|mark| text.contains(mark)))
}

fn references(dir: &str, text: &str) -> Vec<String> {
    let included = |element: &str| {
        let attributes = element.split_once('>')?.0;
        let value = attributes.split_once("Include")?.1;
        follow(dir, value.split(['"', '\'']).nth(1)?)
    };
    let elements = text.split("<ProjectReference").skip(1);
    elements.filter_map(included).collect()
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions
        .iter()
        .any(|it| it.eq_ignore_ascii_case(extension))
}
