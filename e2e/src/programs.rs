//! Where the programs under test and the pinned host are, built or installed on first use.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

/// The version of Claude Code that the tests run in.
pub const HOST_VERSION: &str = "2.1.358";

/// The directory that holds `hookctl` and the hook programs.
pub fn programs() -> &'static Path {
    static PROGRAMS: LazyLock<Result<PathBuf, String>> =
        LazyLock::new(|| env::var_os("E2E_PROGRAMS").map_or_else(build, |dir| given(dir.as_ref())));
    PROGRAMS.as_ref().unwrap_or_else(|cause| panic!("{cause}"))
}

/// The pinned `claude` executable. The first use installs it with npm, under the temp directory.
pub fn host() -> &'static Path {
    static HOST: LazyLock<Result<PathBuf, String>> = LazyLock::new(|| {
        install().map_err(|cause| {
            format!("cannot install Claude Code {HOST_VERSION}: {cause}\nThese tests need npm, which comes with Node.js.")
        })
    });
    HOST.as_ref().unwrap_or_else(|cause| panic!("{cause}"))
}

pub(crate) fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Cargo starts tests in the crate's directory, but people write paths from the workspace root.
fn given(dir: &Path) -> Result<PathBuf, String> {
    path::absolute(workspace().join(dir))
        .ok()
        .filter(|dir| dir.join(executable("hookctl")).is_file())
        .ok_or_else(|| format!("E2E_PROGRAMS: there is no hookctl in {}", dir.display()))
}

fn build() -> Result<PathBuf, String> {
    let hookctl = built("--bins", "hookctl")?;
    Ok(hookctl.parent().expect("a file has a directory").into())
}

/// The executable of one of the workspace's examples.
pub fn example(name: &str) -> PathBuf {
    built(&format!("--example={name}"), name).unwrap_or_else(|cause| panic!("{cause}"))
}

/// Builds some targets, and returns the executable of one.
fn built(targets: &str, name: &str) -> Result<PathBuf, String> {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--workspace", targets])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(workspace())
        .output()
        .map_err(|error| format!("cannot start cargo: {error}"))?;
    if !built.status.success() {
        let errors = String::from_utf8_lossy(&built.stderr);
        return Err(format!("the programs do not build:\n{errors}"));
    }
    serde_json::Deserializer::from_slice(&built.stdout)
        .into_iter::<Value>()
        .map_while(Result::ok)
        .filter(|message| message["target"]["name"] == name)
        .find_map(|message| Some(message["executable"].as_str()?.into()))
        .ok_or_else(|| format!("cargo built no {name}"))
}

fn package() -> String {
    let os = match env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let arch = match env::consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    let libc = if cfg!(target_env = "musl") {
        "-musl"
    } else {
        ""
    };
    format!("@anthropic-ai/claude-code-{os}-{arch}{libc}")
}

fn install() -> Result<PathBuf, Box<dyn Error>> {
    let binary = format!("node_modules/{}/{}", package(), executable("claude"));
    let prefix = install_once(&format!("claude-host-{HOST_VERSION}"), &binary, |dir| {
        npm_install(&format!("{}@{HOST_VERSION}", package()), dir)
    })?;
    Ok(prefix.join(binary))
}

pub(crate) fn npm_install(package: &str, dir: &Path) -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(["install", "--no-audit", "--no-fund", package, "--prefix"])
        .arg(dir);
    npm
}

/// The directory `name` under the temp directory. Unless it holds the file `proof`, it is first
/// made by the installer, which is given the directory to fill.
pub(crate) fn install_once(
    name: &str,
    proof: &str,
    installer: impl FnOnce(&Path) -> Command,
) -> Result<PathBuf, Box<dyn Error>> {
    let temp = env::temp_dir();
    let prefix = temp.join(name);
    if prefix.join(proof).is_file() {
        return Ok(prefix);
    }

    let lock = File::create(temp.join(format!("{name}.lock")))?;
    lock.lock()?;
    if prefix.join(proof).is_file() {
        return Ok(prefix);
    }

    // The rename keeps a run that does not hold the lock from starting a half-written executable.
    let staging = tempfile::tempdir_in(&temp)?;
    let staged = staging.path().join("install");
    let installed = installer(&staged).output()?;
    if !installed.status.success() {
        return Err(String::from_utf8_lossy(&installed.stderr).into());
    }
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    fs::rename(staged, &prefix)?;
    Ok(prefix)
}
