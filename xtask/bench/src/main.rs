//! `cargo xtask bench NAME`: times whole processes side by side.
//!
//! A benchmark is one file with a `run(&Bench)` that sets up a project and calls
//! [`Bench::compare`], and one line in [`BENCHMARKS`].

mod capture;
mod contender;
mod guard;
mod journal;
mod stop;

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use tempfile::TempDir;

pub use contender::Contender;

type Benchmark = fn(&Bench) -> Result<()>;

#[rustfmt::skip]
const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("capture", capture::run),
    ("guard", guard::run),
    ("journal", journal::run),
    ("stop", stop::run),
];

/// Time the programs side by side with a baseline
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    /// Which benchmark
    #[arg(value_parser = PossibleValuesParser::new(BENCHMARKS.iter().map(|(name, _)| *name)))]
    name: String,
    /// Take the programs from this folder instead of building them
    #[arg(long, value_name = "DIR")]
    programs: Option<PathBuf>,
    /// How often to run each, instead of the benchmark's own count
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    runs: Option<u16>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let found = BENCHMARKS.iter().find(|(name, _)| *name == args.name);
    let (_, benchmark) = found.context("there is no such benchmark")?;
    let bench = Bench {
        scratch: TempDir::new()?,
        args,
    };
    fs::create_dir(bench.home())?;
    benchmark(&bench)
}

/// One run of a benchmark, with a scratch folder that is removed afterwards.
pub struct Bench {
    args: Args,
    scratch: TempDir,
}

impl Bench {
    /// A throwaway home, which every contender gets.
    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    /// Makes a project with these files, all committed on `main`.
    pub fn project<P: AsRef<Path>, T: AsRef<[u8]>>(
        &self,
        name: &str,
        files: impl IntoIterator<Item = (P, T)>,
    ) -> Result<PathBuf> {
        let root = self.scratch.path().join(name);
        fs::create_dir_all(&root)?;
        for (path, text) in files {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&root))?;
            fs::write(path, text)?;
        }
        for step in [
            "init --quiet --initial-branch=main",
            "add --all",
            "commit --quiet --allow-empty --message=Start",
        ] {
            let mut git = Command::new("git");
            git.args([
                "-c",
                "user.name=Bench",
                "-c",
                "user.email=bench@example.com",
                "-c",
                "gc.auto=0",
            ]);
            succeed(
                git.args(step.split(' '))
                    .current_dir(&root)
                    .env("HOME", self.home()),
            )?;
        }
        Ok(root)
    }

    /// One of the workspace's programs, from `--programs` or else from a release build.
    pub fn program(&self, name: &str) -> Result<PathBuf> {
        let folder = match &self.args.programs {
            Some(folder) => std::path::absolute(folder)?,
            None => {
                let target = xtask::workspace().join("target");
                let mut cargo = Command::new(env!("CARGO"));
                cargo.args([
                    "build",
                    "--release",
                    "--locked",
                    "--package",
                    name,
                    "--target-dir",
                ]);
                succeed(cargo.arg(&target).current_dir(xtask::workspace()))?;
                target.join("release")
            }
        };
        let program = folder.join(format!("{name}{EXE_SUFFIX}"));
        ensure!(program.is_file(), "{} is missing", program.display());
        Ok(program)
    }

    /// `fn main() {}` as a plain release build makes it: the cost of starting any process.
    pub fn empty_program(&self) -> Result<PathBuf> {
        let source = self.scratch.path().join("empty.rs");
        let program = self.scratch.path().join(format!("empty{EXE_SUFFIX}"));
        if !program.exists() {
            fs::write(&source, "fn main() {}")?;
            let mut rustc = Command::new("rustc");
            succeed(
                rustc
                    .args(["-Copt-level=3", "-Cstrip=debuginfo", "-o"])
                    .args([&program, &source]),
            )?;
        }
        Ok(program)
    }

    /// A contender that starts `program` in `project`, as the host would.
    pub fn contender(&self, name: &str, program: impl AsRef<Path>, project: &Path) -> Contender {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(project)
            .env("CLAUDE_PROJECT_DIR", project);
        command
            .env("HOME", self.home())
            .env("USERPROFILE", self.home());
        // Cargo's search path would slow every start, and so flatter each ratio.
        command
            .env_remove("CLAUDE_CONFIG_DIR")
            .env_remove("LD_LIBRARY_PATH");
        Contender::new(name, command)
    }

    /// Runs the contenders in turn, `runs` times over, so that drift hits all alike. Prints a table
    /// of medians, with the ratio to the first.
    pub fn compare(&self, title: &str, runs: u16, contenders: &mut [Contender]) -> Result<()> {
        let runs = usize::from(self.args.runs.unwrap_or(runs));
        let mut times = vec![Vec::with_capacity(runs); contenders.len()];
        // The first round warms the caches and is not counted.
        for round in 0..=runs {
            for turn in 0..contenders.len() {
                // Whoever follows a large program starts with cold caches, so the order changes.
                let index = if round % 2 == 0 {
                    turn
                } else {
                    contenders.len() - 1 - turn
                };
                let index = (index + round / 2) % contenders.len();
                let took = contenders[index].time()?;
                times[index].extend((round > 0).then_some(took));
            }
        }
        let medians: Vec<_> = times.into_iter().map(median).collect();
        println!("\n{title} (median of {runs})\n");
        println!(
            "| {:<36} | {:>9} | {:>7} | {:>8} |",
            "", "ms", "ratio", "peak MB"
        );
        println!("|{:-<38}|{:->11}|{:->9}|{:->10}|", "", ":", ":", ":");
        for (contender, median) in contenders.iter_mut().zip(&medians) {
            let (ms, ratio) = (
                median.as_secs_f64() * 1e3,
                median.div_duration_f64(medians[0]),
            );
            let peak = contender
                .peak_bytes()?
                .map(|bytes| format!("{:.1}", bytes as f64 / 1e6));
            println!(
                "| {:<36} | {ms:>9.2} | {ratio:>7.2} | {:>8} |",
                contender.name(),
                peak.unwrap_or_default()
            );
        }
        Ok(())
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn succeed(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
