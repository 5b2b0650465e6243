//! The static build that is tuned for start-up, which `install` and `dist` share.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The folder with the workspace's manifest.
pub fn workspace() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(own)
}

/// The target triple of this machine.
pub fn host() -> Result<String> {
    let printed = rustc().args(["--print", "host-tuple"]).output();
    let printed = printed.context("cannot start rustc")?.stdout;
    Ok(String::from_utf8(printed)?.trim().to_owned())
}

/// A hook lives for about a millisecond, and the dynamic loader would take a third of that. A
/// fixed address also spares the relocations, and the page faults that they cause.
pub fn static_flags(target: &str) -> &'static [&'static str] {
    if target.contains("-linux-") {
        &["-Ctarget-feature=+crt-static", "-Crelocation-model=static"]
    } else if target.ends_with("-msvc") {
        &["-Ctarget-feature=+crt-static"]
    } else {
        &[]
    }
}

/// Whether an empty program links with these flags. Some distributions keep the static C library
/// in a package of its own, and a real build would find that out only at its end.
pub fn links(flags: &[&str]) -> Result<bool> {
    let dir = env::current_exe()?.with_file_name(format!("link-trial-{}", process::id()));
    fs::create_dir_all(&dir)?;
    fs::write(dir.join("empty.rs"), "fn main() {}")?;
    let mut rustc = rustc();
    rustc.arg(dir.join("empty.rs")).args(flags);
    let built = rustc.arg("--out-dir").arg(&dir).output()?;
    fs::remove_dir_all(dir)?;
    Ok(built.status.success())
}

/// Builds every program for people and for the host, and returns their paths.
pub fn build(profile: &str, target: &str, flags: &[&str]) -> Result<Vec<PathBuf>> {
    // With `--target` the flags reach no build script, and `target/release` stays as it is.
    let built = Command::new(env!("CARGO"))
        .args([
            "build",
            "--profile",
            profile,
            "--locked",
            "--target",
            target,
        ])
        .args(["--package", "hook*", "--bins"])
        .arg("--message-format=json-render-diagnostics")
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .current_dir(workspace())
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start cargo")?;
    ensure!(built.status.success(), "the programs do not build");
    let mut programs = Vec::new();
    for message in serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>() {
        programs.extend(message?["executable"].as_str().map(PathBuf::from));
    }
    programs.sort();
    Ok(programs)
}

fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
}
