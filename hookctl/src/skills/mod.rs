//! `hookctl skills`: what skills cost, whether they load, and whether they help.

mod audit;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use hook_project::Environment;

use crate::report::Output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    /// A folder of the project
    #[arg(long, global = true, default_value = ".")]
    dir: PathBuf,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show what each skill costs, what keeps it from loading, and how often it loaded
    Audit(audit::Args),
    /// Run prompts with a skill and without it, in throwaway copies. This spends tokens
    Trial(trial::Args),
}

pub fn run(args: &Args, output: Output) -> Result<ExitCode> {
    ensure!(args.dir.is_dir(), "{} is not a folder", args.dir.display());
    let project = Environment::default()
        .without_project_dir()
        .project(&args.dir);
    match &args.command {
        Command::Audit(args) => output.print(&audit::run(args, &project)?),
        Command::Trial(args) => output.print(&trial::run(args, &project)?),
    }
}

/// `12,345`
fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
