//! The project's files, and paths among them. A path has `/` between its parts, and the root is `""`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hook_project::{file, generated, git, paths};
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

/// Folders that hold other people's packages or samples, whether or not git ignores them.
const FOREIGN: &str =
    ".claude .yarn bower_components fixtures site-packages target testdata third_party vendor";

pub struct Tree {
    root: PathBuf,
    files: BTreeSet<String>,
}

impl Tree {
    pub fn read(root: &Path) -> Self {
        let walk = ignore::WalkBuilder::new(root)
            .hidden(false)
            .ignore(false)
            .require_git(false)
            .parents(false)
            .filter_entry(|entry| is_own(entry.path()))
            .build();
        let committed = committed_though_ignored(root).into_iter();
        let committed =
            committed.filter(|path| path.ancestors().take_while(|it| *it != root).all(is_own));
        let files = walk.flatten().map(ignore::DirEntry::into_path);
        let files = files.chain(committed).filter(|path| path.is_file());
        let relative = |path: PathBuf| Some(paths::with_slashes(path.strip_prefix(root).ok()?));
        Self {
            root: root.to_owned(),
            files: files.filter_map(relative).collect(),
        }
    }

    /// Every file that git tracks or does not ignore, in order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    /// The files at any depth below a folder, by their paths from it.
    pub fn below<'a>(&'a self, dir: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let start = join(dir, "");
        let files = self.files.range(start.clone()..);
        files.map_while(move |path| path.strip_prefix(&start))
    }

    /// Whether `dir` holds this path, ignored or not.
    pub fn has(&self, dir: &str, path: &str) -> bool {
        self.absolute(dir).join(path).exists()
    }

    /// The first of some names, with spaces between them, that `dir` holds.
    pub fn first_of<'a>(&self, dir: &str, names: &'a str) -> Option<&'a str> {
        names.split_whitespace().find(|name| self.has(dir, name))
    }

    pub fn absolute(&self, dir: &str) -> PathBuf {
        self.root.join(dir)
    }

    /// `None` for a path outside the project.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let path = paths::normalize(path);
        Some(paths::with_slashes(path.strip_prefix(&self.root).ok()?))
    }

    /// The text of a file in `dir`, without a BOM or carriage returns. Empty if it cannot be read.
    pub fn text(&self, dir: &str, path: &str) -> String {
        let bytes = file::read(self.absolute(dir).join(path)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }

    /// A TOML, YAML or JSON file, or a JavaScript module that ends in a plain object. A missing key
    /// reads as `null`, and so does a broken file.
    pub fn data(&self, dir: &str, path: &str) -> Value {
        let text = self.text(dir, path);
        let json = |text: &str| {
            jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default()
        };
        match path.rsplit('.').next() {
            Some("toml") => toml::from_str(&text).unwrap_or_default(),
            Some("json" | "jsonc") => json(&text),
            Some("js" | "mjs" | "cjs") => {
                let starts = ["export default {", "= {"].into_iter();
                let start = starts.filter_map(|it| Some(text.rfind(it)? + it.len() - 1));
                let object = start.max().zip(text.rfind('}'));
                json((object.and_then(|(start, end)| text.get(start..=end))).unwrap_or_default())
            }
            _ => {
                let options = serde_saphyr::options! {
                    duplicate_keys: DuplicateKeyPolicy::LastWins,
                    strict_booleans: true,
                };
                serde_saphyr::from_str_with_options(&text, options).unwrap_or_default()
            }
        }
    }
}

fn is_own(path: &Path) -> bool {
    let is_made = path.is_dir() && generated::is_skipped(path);
    !is_made
        && !lists(
            FOREIGN,
            &path.file_name().unwrap_or_default().to_string_lossy(),
        )
}

fn committed_though_ignored(root: &Path) -> Vec<PathBuf> {
    let arguments = [
        "ls-files",
        "--cached",
        "--ignored",
        "--exclude-standard",
        "-z",
    ];
    let listed = git::command(root, arguments).run();
    let listed = listed.map(|it| it.stdout).unwrap_or_default();
    let names = listed.split(|byte| *byte == 0).filter(|it| !it.is_empty());
    names
        .map(|name| root.join(paths::from_bytes(name)))
        .collect()
}

/// Whether a word is one of a list's, which has spaces between them.
pub fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The texts of a value that is one text or a list of them.
pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::from_iter(value.as_str()),
    }
}

/// The pairs of a value that is a table. Any other has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The items of a value that is a list. Any other has none.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The folder, then each one above it, up to the root.
pub fn upwards(dir: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(dir), |dir| (!dir.is_empty()).then(|| split(dir).0))
}

/// Whether `dir` is `outer` or lies in it.
pub fn is_within(dir: &str, outer: &str) -> bool {
    upwards(dir).any(|above| above == outer)
}

/// A path's folder and its last part.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn join(dir: &str, name: &str) -> String {
    match dir {
        "" => name.to_owned(),
        _ => format!("{dir}/{name}"),
    }
}

/// Where a relative path leads from `dir`, unless that is outside the project.
pub fn follow(dir: &str, relative: &str) -> Option<String> {
    let path = paths::normalize(&Path::new(dir).join(relative.replace('\\', "/")));
    let path = (!path.has_root() && !path.starts_with("..")).then(|| paths::with_slashes(&path))?;
    Some(if path == "." { String::new() } else { path })
}

/// A glob that matches this path and no other.
pub fn literal(path: &str) -> String {
    let escaped = |c: char| {
        let escape = "\\*?[]{}!".contains(c).then_some('\\');
        escape.into_iter().chain([c])
    };
    path.chars().flat_map(escaped).collect()
}

/// A glob for the files of such a name anywhere below a folder.
pub fn anywhere_in(dir: &str, name: &str) -> String {
    match dir {
        "" => name.to_owned(),
        _ => format!("/{}/**/{name}", literal(dir)),
    }
}

/// A name from the project, as one word of a command line.
pub fn quoted(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,+@".contains(c);
    if !name.is_empty() && name.chars().all(is_plain) {
        name.to_owned()
    } else {
        hook_shell::quoted(name)
    }
}
