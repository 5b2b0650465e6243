//! Tasks for people who work on this workspace: `cargo xtask TASK`.
//!
//! `bench` and `dist` are packages of their own, so that `install` need not build what they use.

mod install;

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

const USAGE: &str = "\
Usage: cargo xtask TASK

  install [DIR] [-- FLAGS]  Build the programs and put them where `cargo install` would. Then set
                            DIR up with `hookctl init FLAGS`, such as --vendor or --user
  bench NAME                Time the programs side by side with a baseline
  dist                      Build this platform's release archive, its checksum and the installers

`bench` and `dist` list their options with --help.";

fn main() -> Result<ExitCode> {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    match words[..] {
        [task @ ("bench" | "dist"), ..] => return run_package(task, &args[1..]),
        ["help" | "-h" | "--help", ..] | ["install", "-h" | "--help"] => println!("{USAGE}"),
        ["install"] | ["install", "--", ..] => install::run(None, args.get(2..))?,
        ["install", dir] | ["install", dir, "--", ..] if !dir.starts_with('-') => {
            install::run(Some(args[1].as_ref()), args.get(3..))?;
        }
        _ => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn run_package(task: &str, args: &[OsString]) -> Result<ExitCode> {
    let manifest = xtask::workspace().join(format!("xtask/{task}/Cargo.toml"));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--manifest-path"]);
    let status = cargo.arg(manifest).arg("--").args(args).status();
    let code = status.context("cannot start cargo")?.code();
    let code = code.and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
