//! prettier and biome.

use super::{Folder, Tool, formatter};

const PRETTIER: Tool = formatter(
    "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,css,scss,less,json,md,yml,yaml}",
    "prettier --write --ignore-unknown {file}",
);
const BIOME: Tool = formatter(
    "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,css,json,jsonc}",
    "biome format --write --no-errors-on-unmatched {file}",
);

pub(super) fn choose_formatter(folder: &Folder) -> Option<&'static Tool> {
    let package = folder.json("package.json");
    let depends_on = |name| {
        ["dependencies", "devDependencies"]
            .iter()
            .any(|list| package[list].get(name).is_some())
    };
    let biome_config = ["biome.json", "biome.jsonc"]
        .into_iter()
        .find(|name| folder.has(name));
    let biome_formats = biome_config.map(|name| {
        let config = folder.json(name);
        config["formatter"]["enabled"] != false
            || config["javascript"]["formatter"]["enabled"] == true
    });
    let is_prettier_config =
        |name: &str| name.starts_with(".prettier") || name.starts_with("prettier.config.");
    if biome_formats == Some(true) {
        Some(&BIOME)
    } else if folder.names().any(is_prettier_config)
        || package.get("prettier").is_some()
        || depends_on("prettier")
        || folder.pre_commit_runs("prettier")
    {
        Some(&PRETTIER)
    } else {
        (biome_formats.is_none() && depends_on("@biomejs/biome")).then_some(&BIOME)
    }
}
