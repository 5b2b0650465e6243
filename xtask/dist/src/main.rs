//! `cargo xtask dist`

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};
use xtask::workspace;

const INSTALLERS: [&str; 2] = ["install.sh", "install.ps1"];

/// Build this platform's release archive, with its checksum and the installers
#[derive(Parser)]
#[command(bin_name = "cargo xtask dist")]
struct Args {
    /// Where to write [default: dist/ in the workspace]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Where these files will be published. Without it an installer looks beside itself
    #[arg(long)]
    url: Option<String>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let url = args.url.as_deref().unwrap_or_default();
    ensure!(
        !url.contains(|c: char| c == '\'' || !c.is_ascii_graphic()),
        "--url goes into the installers, so percent-encode its quotes, spaces and other alphabets"
    );
    let target = xtask::host()?;
    let flags = xtask::static_flags(&target);
    ensure!(
        xtask::links(flags)?,
        "cannot link a static program. Install the static C library: libc6-dev on Debian, glibc-static on Fedora"
    );
    let programs = xtask::build("release", &target, flags)?;

    let out = args.out.unwrap_or(workspace().join("dist"));
    let name = format!("hookctl-{target}");
    lay_out(&out.join(&name), &programs)
        .with_context(|| format!("cannot fill {}", out.join(&name).display()))?;
    let archive = pack(&out, &name)?;
    for installer in INSTALLERS {
        let source = workspace().join("installers").join(installer);
        let script = fs::read_to_string(&source)?.replacen("=''", &format!("='{url}'"), 1);
        fs::copy(source, out.join(installer))?;
        fs::write(out.join(installer), script)?;
    }
    println!("{}", archive.display());
    Ok(())
}

/// The unpacked archive, which is a Claude Code plugin.
fn lay_out(folder: &Path, programs: &[PathBuf]) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let bin = folder.join("bin");
    fs::create_dir_all(&bin)?;
    for program in programs {
        let name = program.file_name().context("a program has a name")?;
        fs::copy(program, bin.join(name))?;
    }
    for file in ["LICENSE-APACHE", "LICENSE-MIT", "docs/guides/installing.md"] {
        let file = workspace().join(file);
        fs::copy(&file, folder.join(file.file_name().unwrap_or_default()))?;
    }
    let mut hookctl = Command::new(bin.join("hookctl"));
    let status = hookctl.arg("plugin-files").arg(folder).status()?;
    ensure!(status.success(), "hookctl did not write the plugin's files");
    Ok(())
}

/// Writes `NAME.tar.gz` and its checksum, in the format that `sha256sum --check` reads.
fn pack(out: &Path, name: &str) -> Result<PathBuf> {
    let file = format!("{name}.tar.gz");
    let archive = out.join(&file);
    let gzip = GzEncoder::new(File::create(&archive)?, Compression::default());
    let mut tar = tar::Builder::new(gzip);
    tar.mode(tar::HeaderMode::Deterministic);
    tar.append_dir_all(name, out.join(name))?;
    tar.into_inner()?.finish()?;

    let mut line = String::new();
    for byte in Sha256::digest(fs::read(&archive)?) {
        write!(line, "{byte:02x}")?;
    }
    fs::write(
        out.join(format!("{file}.sha256")),
        format!("{line}  {file}\n"),
    )?;
    Ok(archive)
}
