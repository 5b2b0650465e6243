//! What it takes to run `rustfmt` on one file as `cargo fmt` would.

use std::path::Path;

use toml::{Table, Value};

/// The options with which rustfmt still prints the formatted text and nothing else.
pub(super) const STYLE_OPTIONS: [&str; 8] = [
    "--edition",
    "--style-edition",
    "--config",
    "--config-path",
    "--unstable-features",
    "--color",
    "--quiet",
    "-q",
];

/// The edition to pass for a file, or `None` if only a `rustfmt.toml` can know it.
pub(super) fn edition(file: &Path) -> Option<u16> {
    let manifest = |dir: &Path| {
        hook_project::file::read_to_string(dir.join("Cargo.toml"))
            .ok()?
            .parse::<Table>()
            .ok()
    };
    let package_in = |dir| Some((dir, manifest(dir)?.remove("package")?));
    let Some((dir, package)) = file.ancestors().skip(1).find_map(package_in) else {
        let configured = |dir: &Path| {
            ["rustfmt.toml", ".rustfmt.toml"]
                .iter()
                .any(|name| dir.join(name).exists())
        };
        // rustfmt's own default, 2015, rejects `async fn`.
        return (!file.ancestors().any(configured)).then_some(2021);
    };
    match package.get("edition") {
        None => Some(2015),
        Some(Value::String(year)) => year.parse().ok(),
        Some(_inherited) => {
            let start = dir.join(
                package
                    .get("workspace")
                    .and_then(Value::as_str)
                    .unwrap_or_default(),
            );
            let workspace = start
                .ancestors()
                .find_map(|dir| manifest(dir)?.remove("workspace"))?;
            workspace
                .get("package")?
                .get("edition")?
                .as_str()?
                .parse()
                .ok()
        }
    }
}

#[cfg(test)]
mod tests {
    use hook_project::testing::Scratch;

    use super::*;

    #[test]
    fn the_edition_is_the_one_that_cargo_would_use() {
        let scratch = Scratch::new();
        scratch.write("Cargo.toml", "[workspace.package]\nedition = '2024'");
        scratch.write(
            "own/Cargo.toml",
            "\u{feff}[package]\r\nedition = '2018'\r\n",
        );
        scratch.write("heir/Cargo.toml", "[package]\nedition.workspace = true");
        scratch.write("old/Cargo.toml", "[package]\nname = 'old'");
        scratch.write("bazel/rustfmt.toml", "edition = '2024'");
        let editions = ["own", "heir", "old", "loose", "bazel"]
            .map(|dir| edition(&scratch.root().join(dir).join("src/lib.rs")));
        assert_eq!(
            editions,
            [Some(2018), Some(2024), Some(2015), Some(2021), None]
        );
    }
}
