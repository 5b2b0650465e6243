//! The files that make an unpacked release a Claude Code plugin.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::registration::{self, Launch, Location};
use super::settings_file::SettingsFile;

/// The plugin's name and version, from the top of the release.
pub const MANIFEST: &str = ".claude-plugin/plugin.json";

pub fn write(dir: &Path) -> Result<()> {
    let manifest = json!({
        "name": "hookctl",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Guards commands and files, formats edits, and holds the agent until the checks pass",
        "author": {"name": "The hookctl contributors"},
        "license": env!("CARGO_PKG_LICENSE"),
    });
    // The same folder is a marketplace that offers this one plugin.
    let marketplace = json!({
        "name": manifest["name"],
        "owner": manifest["author"],
        "metadata": {"description": manifest["description"]},
        "plugins": [{"name": manifest["name"], "source": "./", "description": manifest["description"]}],
    });
    let launch = Launch {
        location: Location::Plugin,
        flags: vec!["--plugin".into()],
        check_timeout: registration::check_timeout([]),
    };
    let hooks = SettingsFile::parse(dir, "")?;
    registration::register(&hooks, &launch)?;
    for (file, text) in [
        (MANIFEST, format!("{manifest:#}\n")),
        (
            ".claude-plugin/marketplace.json",
            format!("{marketplace:#}\n"),
        ),
        ("README.md", include_str!("plugin.md").to_owned()),
        ("hooks/hooks.json", hooks.text()),
    ] {
        let path = dir.join(file);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
