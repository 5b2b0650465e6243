//! `hookctl new`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::InlineTable;

use crate::report::{Page, Report, inline};

/// Where this release is published. The release workflow sets it.
pub const REPOSITORY: Option<&str> = option_env!("HOOKCTL_REPOSITORY");

const LIBRARIES: [&str; 2] = ["hook-core", "hook-policies"];

/// Names that Cargo refuses for a program, or that would clash with what the new crate links.
const TAKEN: &[&str] = &[
    "build",
    "deps",
    "examples",
    "incremental",
    "hook-core",
    "hook-guard",
    "hook-policies",
    "hook-project",
    "hook-shell",
    "tempfile",
];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to create. Its last part names the crate and the program
    name: PathBuf,

    /// Take the libraries from this git repository
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,

    /// Take the libraries from this folder, which holds hook-core and the other four
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

/// Where Cargo finds the libraries.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    Git { url: String, tag: Option<String> },
    Path(PathBuf),
}

#[derive(Serialize)]
pub struct Created {
    dir: PathBuf,
    source: Source,
    /// What to add to `.claude/settings.json`.
    settings: Value,
}

pub fn run(args: &Args) -> Result<Created> {
    let dir = &args.name;
    let name = crate_name(dir)?;
    ensure!(
        !dir.exists() || fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none()),
        "{} already exists. Choose another name",
        dir.display()
    );
    let source = Source::choose(args)?;
    let files = [
        ("Cargo.toml", manifest(name, &source)),
        ("src/main.rs", include_str!("main.rs.in").into()),
        (".gitignore", "/target\n".into()),
    ];
    for (file, text) in files {
        fs::create_dir_all(dir.join("src"))
            .and_then(|()| fs::write(dir.join(file), text))
            .with_context(|| format!("cannot write {}", dir.join(file).display()))?;
    }
    let handler = json!({"type": "command", "command": name, "args": [], "onFailure": "block"});
    Ok(Created {
        dir: dir.clone(),
        source,
        settings: json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}),
    })
}

fn crate_name(dir: &Path) -> Result<&str> {
    let name = dir.file_name().and_then(|name| name.to_str());
    let name = name.unwrap_or_default();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_plain),
        "{name:?} cannot name a crate. Start with a letter, and use letters, digits, `-` and `_`"
    );
    ensure!(
        !TAKEN.contains(&name),
        "Cargo cannot build a gate called {name:?}. Choose another name"
    );
    Ok(name)
}

impl Source {
    /// Without a flag, the libraries come from where this program did: a release knows its
    /// repository, and any other build its checkout.
    fn choose(args: &Args) -> Result<Self> {
        let holds_libraries = |dir: &Path| {
            let has = |library| dir.join(library).join("Cargo.toml").is_file();
            LIBRARIES.into_iter().all(has)
        };
        if let Some(url) = args.git.clone() {
            ensure!(
                url.contains("://"),
                "Cargo needs a whole URL for --git, one that starts with https://, ssh:// or file://"
            );
            return Ok(Self::Git { url, tag: None });
        }
        if let Some(dir) = &args.path {
            ensure!(
                holds_libraries(dir),
                "{} does not hold the folders {}",
                dir.display(),
                LIBRARIES.join(" and ")
            );
            return Ok(Self::Path(dunce::canonicalize(dir)?));
        }
        if let Some(url) = REPOSITORY {
            return Ok(Self::Git {
                url: url.into(),
                tag: Some(concat!("v", env!("CARGO_PKG_VERSION")).into()),
            });
        }
        match Path::new(env!("CARGO_MANIFEST_DIR")).parent() {
            Some(checkout) if holds_libraries(checkout) => Ok(Self::Path(checkout.into())),
            _ => bail!(
                "the sources that hookctl was built from are not on this machine. Say where the libraries are, with --git URL or --path DIR"
            ),
        }
    }

    fn dependency(&self, library: &str) -> InlineTable {
        match self {
            Self::Git { url, tag } => {
                let tag = tag.as_ref().map(|tag| ("tag", tag));
                [("git", url)].into_iter().chain(tag).collect()
            }
            Self::Path(dir) => {
                let path = dir.join(library).display().to_string();
                [("path", path)].into_iter().collect()
            }
        }
    }
}

fn manifest(name: &str, source: &Source) -> String {
    let [core, policies] = LIBRARIES.map(|library| source.dependency(library));
    format!(
        r#"[package]
name = "{name}"
version = "0.1.0"
edition = "2024"
publish = false

[dependencies]
hook-core = {core}
hook-policies = {policies}

[dev-dependencies]
tempfile = "3"

# The gate starts on every tool call, and a small program starts sooner.
[profile.release]
lto = true
strip = true

# It builds on its own, also inside another workspace. Remove this table to join that one.
[workspace]
"#
    )
}

impl Report for Created {
    fn render(&self, page: &mut Page) {
        page.line(format!(
            "Created {}: the stock guard, a rule of your own and their tests.",
            inline(self.dir.display())
        ));
        page.line(match &self.source {
            Source::Git { url, .. } => format!("The libraries come from {}.", inline(url)),
            Source::Path(dir) => format!(
                "The libraries come from {}. For a crate that others can build, pass --git URL.",
                inline(dir.display())
            ),
        });
        page.heading("In that folder, test it and put it on PATH");
        page.line("  cargo test");
        page.line("  cargo install --path .");
        page.heading("Then register it in .claude/settings.json");
        for line in format!("{:#}", self.settings).lines() {
            page.line(format!("  {line}"));
        }
        page.gap();
        page.line("It can stand beside hookctl's own hooks. `hookctl doctor --run` fires it.");
    }
}
