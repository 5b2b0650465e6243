//! Tasks for people who work on this workspace: `cargo xtask TASK`.

mod bench;
mod dist;
mod install;
mod release;

use std::path::Path;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Time the programs side by side with a baseline
    Bench(bench::Args),
    /// Build the programs, put them where `cargo install` would, and set a project up
    Install(install::Args),
    /// Build this platform's release archive, with its checksum and the installers
    Dist(dist::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(args),
        Task::Install(args) => install::run(&args),
        Task::Dist(args) => dist::run(&args),
    }
}

/// The folder with the workspace's manifest.
fn workspace() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(own)
}
