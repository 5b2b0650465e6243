//! Sets up Claude Code hooks and proves that they work.

mod allow;
mod asked;
mod check;
mod diagnosis;
mod doctor;
mod embedded;
mod examples;
mod explain;
mod init;
mod journal;
mod learn;
mod log;
mod map;
mod new;
mod replay;
mod report;
mod scopes;
mod skills;
mod trust;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::report::Output;

/// Sets up and tests hooks for Claude Code, Codex, Gemini CLI and Copilot CLI.
#[derive(Parser)]
#[command(
    version,
    arg_required_else_help = true,
    after_help = "To start, run `hookctl init` in your project."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print the report as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Set a project up: write hooks.toml, register the hooks and test them
    Init(init::Args),
    /// Remove the hooks that init registered
    Uninstall(init::TargetArgs),
    /// Find hooks that are broken or never run, whoever wrote them
    Doctor(doctor::Args),
    /// Show every hook and rule that applies here, in the order in which they run
    Map(map::Args),
    /// Let hooks that you installed with --user run this project's formatters and checks
    Trust(trust::Args),
    /// Show whether a command would be stopped, and by which rule, without running it
    Explain(explain::Args),
    /// Try each rule in hooks.toml on its own examples
    Test(examples::Args),
    /// Show what today's rules would have stopped in past sessions, without running anything
    Replay(replay::Args),
    /// Run the checks and rules on the changes since a commit, for CI and git hooks
    Check(check::Args),
    /// Show what was denied, asked, blocked and formatted
    Log(log::Args),
    /// Let the last stopped call through once
    ///
    /// Run it in the project, in a terminal of your own, because the agent is not allowed to. Then
    /// tell the agent to try again.
    Allow(allow::Args),
    /// List the calls that changed files, or show the diff of one
    Changes(journal::changes::Args),
    /// Put files back as they were before a call
    Undo(journal::undo::Args),
    /// Learn lessons from your corrections, and review them
    Learn(learn::Args),
    /// Show what skills cost, whether they load, and whether they help
    Skills(skills::Args),
    /// Create a Rust crate for a hook of your own
    New(new::Args),
    /// Write the files that make an unpacked release a Claude Code plugin
    #[command(hide = true)]
    PluginFiles { dir: std::path::PathBuf },
    /// Say whether `allow` has let through the call that a policy asks about
    #[command(hide = true)]
    Asked { policy: String },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(command: Command, output: Output) -> Result<ExitCode> {
    match command {
        Command::Init(args) => init::run(&args, output),
        Command::Uninstall(args) => init::uninstall::run(&args, output),
        Command::Skills(args) => skills::run(&args, output),
        Command::Doctor(args) => output.print(&doctor::run(&args)?),
        Command::Map(args) => output.print(&map::run(&args)?),
        Command::Trust(args) => output.print(&trust::run(&args)?),
        Command::Learn(args) => learn::run(&args, output),
        Command::Explain(args) => output.print(&explain::run(args)?),
        Command::Check(args) => output.print(&check::run(&args)?),
        Command::Test(args) => output.print(&examples::run(&args)?),
        Command::Log(args) => log::run(args, output),
        Command::Replay(args) => output.print(&replay::run(&args)?),
        Command::Allow(args) => output.print(&allow::run(&args)?),
        Command::Changes(args) => output.print(&journal::changes::run(&args)?),
        Command::Undo(args) => output.print(&journal::undo::run(&args)?),
        Command::New(args) => output.print(&new::run(&args)?),
        Command::PluginFiles { dir } => init::plugin::write(&dir).map(|()| ExitCode::SUCCESS),
        Command::Asked { policy } => asked::run(&policy, output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hookctl", &mut script);
            output.write(&script).map(|()| ExitCode::SUCCESS)
        }
    }
}

fn main() -> ExitCode {
    if let Some(code) = embedded::run() {
        return code;
    }
    let cli = Cli::parse();
    let output = Output::new(cli.json);
    run(cli.command, output).unwrap_or_else(|error| output.fail(&error))
}
