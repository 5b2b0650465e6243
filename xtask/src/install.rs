//! `cargo xtask install`

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// LLVM's usual pipeline takes over half of the build, much of it for loops that a hook hardly runs.
/// These passes inline once and clean up once. The build is a third quicker, and the code 3% larger.
const FEWER_PASSES: &[&str] = &[
    "-Cno-prepopulate-passes",
    "-Cpasses=cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg))",
    "-Cpasses=globaldce,globalopt,ipsccp,deadargelim",
    "-Cpasses=function(jump-threading,memcpyopt,sroa,instcombine<no-verify-fixpoint>,dse)",
    "-Cpasses=function(simplifycfg<sink-common-insts;hoist-common-insts>)",
    "-Cpasses=mergefunc,constmerge",
];

/// Without LTO each crate has its own copy of many generic functions, and the linker can merge them.
const FOLD_COPIES: &[&str] = &["-Clink-arg=-Wl,--icf=all"];

pub fn run(dir: Option<&Path>, init_flags: Option<&[OsString]>) -> Result<()> {
    let init_flags = init_flags.unwrap_or_default();
    if let Some(dir) = dir {
        ensure!(dir.is_dir(), "{} is not a folder", dir.display());
    }
    let bin = install_root()?.join("bin");
    fs::create_dir_all(&bin).with_context(|| format!("cannot create {}", bin.display()))?;

    let target = xtask::host()?;
    let programs = xtask::build("quick", &target, &flags(&target)?)?;
    for program in &programs {
        let installed = bin.join(program.file_name().context("a program has a name")?);
        replace(&installed, program)
            .with_context(|| format!("cannot write {}", installed.display()))?;
    }
    println!("Installed {} programs in {}", programs.len(), bin.display());

    if dir.is_none() && init_flags.is_empty() {
        println!("Now run `hookctl init` in your project.");
        return Ok(());
    }
    println!();
    let mut init = Command::new(bin.join("hookctl"));
    let status = init.arg("init").args(dir).args(init_flags);
    let status = status.status().context("cannot start hookctl")?;
    ensure!(status.success(), "`hookctl init` found a fault");
    Ok(())
}

/// The flags that this machine can build with.
fn flags(target: &str) -> Result<Vec<&'static str>> {
    let mut flags = xtask::static_flags(target).to_vec();
    if !xtask::links(&flags)? {
        eprintln!("There is no static C library here, so the programs will start a little slower.");
        flags.clear();
    }
    // A later LLVM may rename a pass, and not every linker can fold.
    for optional in [FEWER_PASSES, FOLD_COPIES] {
        if xtask::links(optional)? {
            flags.extend(optional);
        }
    }
    Ok(flags)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_compiler_takes_the_short_pipeline_and_refuses_an_unknown_pass() {
        assert!(xtask::links(FEWER_PASSES).unwrap());
        assert!(!xtask::links(&["-Cpasses=no-such-pass"]).unwrap());
    }
}
