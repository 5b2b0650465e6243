//! The release build: `cargo xtask install`, and the archive in each of its uses.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use e2e::{Output, Sandbox, host};

use crate::cargo::{self, workspace};

/// The unpacked archive, which lies beside the packed one.
static RELEASE: LazyLock<PathBuf> = LazyLock::new(|| {
    let out = cargo::target().join("a release");
    let args = ["xtask", "dist", "--out", out.to_str().unwrap()];
    let dist = cargo::run(&Sandbox::new(), workspace(), &args);
    dist.stdout.trim().trim_end_matches(".tar.gz").into()
});

fn archive() -> PathBuf {
    RELEASE.with_added_extension("tar.gz")
}

fn files(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn one_command_installs_and_sets_up_even_over_a_running_program() {
    let sandbox = Sandbox::with_nothing_installed();
    let bin = sandbox.root().join("bin");
    let install = || {
        let path = format!("{}:{}", bin.display(), env::var("PATH").unwrap());
        let args = ["xtask", "install", sandbox.project().to_str().unwrap()];
        cargo::finish(cargo::command(&sandbox, workspace(), &args).env("PATH", path))
    };
    let first = install().assert_success();
    assert!(first.says("git reset --hard: denied"), "{first}");

    let mut waiting = sandbox.command(bin.join("hook-pretooluse"));
    let mut waiting = waiting
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let second = install();
    waiting.wait().unwrap();
    second.assert_success();
    assert_eq!(files(&bin).len(), 9);
    sandbox.assert_guarded(&[]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_programs_are_static_and_stripped() {
    let programs = files(&RELEASE.join("bin"));
    assert_eq!(programs.len(), 9);
    for program in programs {
        let headers =
            Output::of(Command::new("readelf").arg("-lS").arg(&program), "").assert_success();
        assert!(headers.says(".text"), "{headers}");
        for unwanted in ["INTERP", "DYNAMIC", ".symtab", ".debug_info"] {
            assert!(
                !headers.says(unwanted),
                "{} has {unwanted}",
                program.display()
            );
        }
    }
}

#[test]
fn the_unpacked_archive_is_a_plugin_that_guards() {
    let sandbox = Sandbox::with_nothing_installed();
    let mut tar = sandbox.command("tar");
    Output::of(tar.arg("-xzf").arg(archive()).args(["-C", ".."]), "").assert_success();
    let plugin = sandbox.root().join(RELEASE.file_name().unwrap());
    let mut validate = sandbox.command(host());
    Output::of(validate.args(["plugin", "validate"]).arg(&plugin), "").assert_success();
    sandbox.assert_guarded(&["--plugin-dir", plugin.to_str().unwrap()]);
}

#[test]
fn the_unpacked_archive_is_a_marketplace_that_installs_the_plugin() {
    let sandbox = Sandbox::with_nothing_installed();
    for step in [
        &["marketplace", "add", RELEASE.to_str().unwrap()][..],
        &["install", "hookctl@hookctl"],
    ] {
        Output::of(sandbox.command(host()).arg("plugin").args(step), "").assert_success();
    }
    assert!(
        sandbox
            .read(RELEASE.join("README.md"))
            .contains("plugin install hookctl@hookctl")
    );
    sandbox.assert_guarded(&[]);
}

#[test]
fn a_vendored_release_is_15_mb_at_most() {
    let sandbox = Sandbox::with_nothing_installed();
    let mut init = sandbox.command(RELEASE.join("bin/hookctl"));
    Output::of(
        init.args(["init", "--vendor", "--archive"]).arg(archive()),
        "",
    )
    .assert_success();
    let sizes = files(&sandbox.path(".claude/hooks/vendored"));
    let size: u64 = sizes
        .iter()
        .map(|file| file.metadata().unwrap().len())
        .sum();
    assert!((1_000_000..=15_000_000).contains(&size), "{size} bytes");
    sandbox.assert_guarded(&[]);
}

/// `installer` is told where the archive is and where the programs go.
fn installs_only_what_matches_its_checksum(installer: impl Fn(&Sandbox, &Path, &Path) -> Output) {
    let sandbox = Sandbox::with_nothing_installed();
    let bin = sandbox.root().join("bin");
    let copy = sandbox.root().join(archive().file_name().unwrap());
    let checksum = sandbox.read(archive().with_added_extension("sha256"));
    let mut bytes = fs::read(archive()).unwrap();
    let attempt = |bytes: &[u8], checksum: &str| {
        sandbox.write(&copy, bytes);
        sandbox.write(copy.with_added_extension("sha256"), checksum);
        installer(&sandbox, &copy, &bin)
    };
    let refused = |output: Output| {
        assert!(
            output.code != 0 && output.says("checksum") && !bin.exists(),
            "{output}"
        );
    };

    refused(attempt(&bytes, ""));
    // A byte of the time stamp, so that only the checksum can tell.
    bytes[4] ^= 1;
    refused(attempt(&bytes, &checksum));
    bytes[4] ^= 1;
    attempt(&bytes, &checksum).assert_success();
    let resaved = format!("\u{feff}{}\r\n", checksum.trim().to_uppercase());
    attempt(&bytes, &resaved).assert_success();

    assert_eq!(files(&bin).len(), 9);
    Output::of(sandbox.command("hookctl").arg("init"), "").assert_success();
    sandbox.assert_guarded(&[]);
}

#[test]
fn the_shell_installer_checks_the_checksum() {
    installs_only_what_matches_its_checksum(|sandbox, from, to| {
        let mut sh = sandbox.command("sh");
        sh.arg(RELEASE.with_file_name("install.sh"));
        Output::of(sh.arg("--from").arg(from).arg("--to").arg(to), "")
    });
}

#[test]
fn the_shell_installer_finds_the_archive_beside_it_or_at_a_url() {
    let dist = RELEASE.parent().unwrap().to_str().unwrap();
    let url = format!("file://{}", dist.replace(' ', "%20"));
    for args in [&[][..], &["--from", &url]] {
        let sandbox = Sandbox::with_nothing_installed();
        let mut installer = sandbox.command(RELEASE.with_file_name("install.sh"));
        let installed = Output::of(installer.args(args), "").assert_success();
        assert!(installed.says("Add that folder to PATH"), "{installed}");
        assert_eq!(files(&sandbox.home().join(".local/bin")).len(), 9);
    }
}

#[test]
fn the_powershell_installer_checks_the_checksum() {
    let version = Command::new("pwsh").arg("--version").output();
    version.expect("this test needs PowerShell's pwsh on PATH, which .ci/run installs");
    installs_only_what_matches_its_checksum(|sandbox, from, to| {
        let mut pwsh = sandbox.command("pwsh");
        pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1")
            .args(["-NoProfile", "-File"]);
        pwsh.arg(RELEASE.with_file_name("install.ps1"));
        Output::of(pwsh.arg("-From").arg(from).arg("-To").arg(to), "")
    });
}
