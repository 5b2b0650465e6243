//! `cargo xtask install`

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::release;

#[derive(clap::Args)]
pub struct Args {
    /// The project to set up with `hookctl init` [default: only install the programs]
    dir: Option<PathBuf>,

    /// Flags for `hookctl init`, such as --vendor or --user
    #[arg(last = true)]
    init_flags: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<()> {
    if let Some(dir) = &args.dir {
        ensure!(dir.is_dir(), "{} is not a folder", dir.display());
    }
    let bin = install_root()?.join("bin");
    fs::create_dir_all(&bin).with_context(|| format!("cannot create {}", bin.display()))?;

    let target = release::host()?;
    let mut flags = release::static_flags(&target);
    if !release::links(flags)? {
        eprintln!("There is no static C library here, so the programs will start a little slower.");
        flags = &[];
    }
    let programs = release::build("quick", &target, flags)?;
    for program in &programs {
        let installed = bin.join(program.file_name().context("a program has a name")?);
        replace(&installed, program)
            .with_context(|| format!("cannot write {}", installed.display()))?;
    }
    println!("Installed {} programs in {}", programs.len(), bin.display());

    if args.dir.is_none() && args.init_flags.is_empty() {
        println!("Now run `hookctl init` in your project.");
        return Ok(());
    }
    println!();
    let mut init = Command::new(bin.join("hookctl"));
    let status = init.arg("init").args(&args.dir).args(&args.init_flags);
    let status = status.status().context("cannot start hookctl")?;
    ensure!(status.success(), "`hookctl init` found a fault");
    Ok(())
}

fn install_root() -> Result<PathBuf> {
    ["CARGO_INSTALL_ROOT", "CARGO_HOME"]
        .into_iter()
        .filter_map(env::var_os)
        .find(|dir| !dir.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")))
        .context("there is no home folder. Set CARGO_INSTALL_ROOT")
}

/// A session may be running the old program, or start it at any moment, so it goes in one rename.
fn replace(installed: &Path, program: &Path) -> io::Result<()> {
    let draft = installed.with_extension("new");
    fs::copy(program, &draft)?;
    // Windows lets a running program be moved, but not replaced or deleted.
    if cfg!(windows) && installed.exists() {
        let old = installed.with_extension("old");
        fs::rename(installed, &old)?;
        let _ = fs::remove_file(old);
    }
    fs::rename(draft, installed)
}
