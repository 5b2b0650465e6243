//! Cargo for a user with a throwaway home.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;
use std::{env, fs};

use e2e::{Output, Sandbox};

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Where every test's builds go, so that each dependency is built once.
pub fn target() -> PathBuf {
    static CLEANED: Once = Once::new();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shipped-target");
    // Cargo takes what it built from a git URL as fresh, even if it came from another commit.
    CLEANED.call_once(|| {
        let mut clean = Command::new(env!("CARGO"));
        clean.args(["clean", "--workspace", "--profile", "dev"]);
        finish(
            clean
                .env("CARGO_TARGET_DIR", &target)
                .current_dir(workspace()),
        )
        .assert_success();
    });
    target
}

/// Unlike the sandbox's own commands, it reaches the registry and has no time limit.
pub fn command(sandbox: &Sandbox, dir: impl AsRef<Path>, args: &[&str]) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    let rustup = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    cargo
        .args(args)
        .current_dir(sandbox.path(dir))
        .env(
            "RUSTUP_HOME",
            rustup.unwrap_or(env::home_dir().unwrap().join(".rustup")),
        )
        .env("HOME", sandbox.home())
        .env_remove("CLAUDE_CONFIG_DIR")
        .env_remove("CLAUDE_PROJECT_DIR")
        .env("CARGO_HOME", target().with_file_name("shipped-cargo-home"))
        .env("CARGO_INSTALL_ROOT", sandbox.root())
        .env("CARGO_TARGET_DIR", target())
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    cargo
}

pub fn finish(command: &mut Command) -> Output {
    let output = command.output().expect("cargo starts");
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}

/// What it installs lands first on the sandbox's `PATH`.
#[track_caller]
pub fn run(sandbox: &Sandbox, dir: impl AsRef<Path>, args: &[&str]) -> Output {
    finish(&mut command(sandbox, dir, args)).assert_success()
}

/// Copies the checkout's files under these paths, as they are now, and returns where to.
pub fn copy_sources(sandbox: &Sandbox, paths: &[&str], to: &str) -> PathBuf {
    let list = [
        "-C",
        workspace().to_str().unwrap(),
        "ls-files",
        "-zco",
        "--exclude-standard",
    ];
    let files = sandbox.git(&[&list, paths].concat());
    let to = sandbox.root().join(to);
    for file in files.split_terminator('\0') {
        if let Ok(bytes) = fs::read(workspace().join(file)) {
            sandbox.write(to.join(file), bytes);
        }
    }
    to
}
