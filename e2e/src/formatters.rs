//! The real formatters and the runners that start them, pinned and installed on first use.

use std::path::PathBuf;
use std::process::Command;

use crate::programs::{install_once, npm_install};

/// The `prettier` executable.
pub fn prettier() -> PathBuf {
    from_npm("prettier", "prettier@3.10.3")
}

/// The `biome` executable.
pub fn biome() -> PathBuf {
    from_npm("biome", "@biomejs/biome@2.6.11")
}

/// The `ruff` executable.
pub fn ruff() -> PathBuf {
    from_pip("ruff", "0.17.8").join("bin/ruff")
}

/// The directory to put on `PYTHONPATH` for `python3 -m black`.
pub fn black_library() -> PathBuf {
    from_pip("black", "26.12.0")
}

/// The `uv` executable.
pub fn uv() -> PathBuf {
    from_pip("uv", "0.13.15").join("bin/uv")
}

/// The directory to put on `PYTHONPATH` for `python3 -m pdm`.
pub fn pdm_library() -> PathBuf {
    from_pip("pdm", "2.29.4")
}

/// The `yarn` executables of version 1 and of the present one.
pub fn yarns() -> [PathBuf; 2] {
    ["yarn@1.22.22", "@yarnpkg/cli-dist@4.19.0"].map(|package| from_npm("yarn", package))
}

/// The `bun` and `bunx` executables.
pub fn bun() -> [PathBuf; 2] {
    ["bun", "bunx"].map(|program| from_npm(program, "bun@1.5.0"))
}

/// The `gofmt` on `PATH`, or else conda-forge's.
pub fn gofmt() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let present = std::env::split_paths(&path)
        .map(|dir| dir.join("gofmt"))
        .find(|file| file.is_file());
    present.unwrap_or_else(|| {
        let installed = install_once("go-1.26.3", "bin/gofmt", |dir| {
            let mut micromamba = Command::new("micromamba");
            micromamba
                .args([
                    "create",
                    "--yes",
                    "--channel=conda-forge",
                    "go-nocgo=1.26.3",
                    "--prefix",
                ])
                .arg(dir);
            micromamba
        });
        installed
            .unwrap_or_else(|cause| {
                panic!("cannot install gofmt: {cause}\nPut Go or micromamba on PATH.")
            })
            .join("bin/gofmt")
    })
}

fn from_npm(program: &str, package: &str) -> PathBuf {
    let executable = format!("node_modules/.bin/{program}");
    install_once(&package.replace('/', "-"), &executable, |dir| {
        npm_install(package, dir)
    })
    .unwrap_or_else(|cause| {
        panic!("cannot install {package}: {cause}\nThis test needs npm, which comes with Node.js.")
    })
    .join(executable)
}

fn from_pip(package: &str, version: &str) -> PathBuf {
    let installed = install_once(
        &format!("{package}-{version}"),
        &format!("bin/{package}"),
        |dir| {
            let mut pip = Command::new("python3");
            pip.args([
                "-m",
                "pip",
                "install",
                &format!("{package}=={version}"),
                "--target",
            ])
            .arg(dir);
            pip
        },
    );
    installed.unwrap_or_else(|cause| {
        panic!("cannot install {package}: {cause}\nThis test needs python3 with pip.")
    })
}
