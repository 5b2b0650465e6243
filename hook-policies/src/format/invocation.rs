//! How one tool is started on one file.
//!
//! A few tools do the wrong thing when they are simply given a path. A plain call of one of them is
//! adjusted here, so that `hooks.toml` can hold the line that a person would type.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hook_project::config::FileTool;
use hook_project::process::Process;
use hook_project::{Located, Project, paths};

use super::call::PlainCall;
use super::rustfmt;

/// Where a package keeps its own copies of tools.
pub const PACKAGE_BINS: [&str; 3] = if cfg!(windows) {
    ["node_modules/.bin", ".venv/Scripts", "venv/Scripts"]
} else {
    ["node_modules/.bin", ".venv/bin", "venv/bin"]
};

/// These keep `npx` and rustup from downloading a tool, and ruff from leaving a cache behind.
const RESTRAINTS: [(&str, &str); 3] = [
    ("npm_config_yes", "false"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("RUFF_NO_CACHE", "true"),
];

#[derive(Clone)]
pub(super) struct Invocation {
    /// The file's absolute path.
    pub(super) file: PathBuf,
    /// Whether the tool reads the file's text from its input and prints the formatted text.
    pub(super) is_filter: bool,
    line: String,
    /// What `{file}` stands for.
    argument: PathBuf,
    /// What `{setting}` stands for: a value from the project's files, which must stay text.
    setting: OsString,
    dir: PathBuf,
    search_path: Option<OsString>,
    timeout: Duration,
}

impl Invocation {
    pub(super) fn new(project: &Project, tool: &FileTool, located: &Located) -> Self {
        let file = located.tree.join(&located.relative);
        let mut invocation = Self {
            is_filter: false,
            line: tool.run.clone(),
            argument: file.clone(),
            setting: OsString::new(),
            dir: paths::normalize(&located.tree.join(tool.dir.as_deref().unwrap_or_default())),
            search_path: search_path(project, located),
            timeout: tool.timeout(),
            file,
        };
        if let Some(call) = PlainCall::parse(tool.run.trim()) {
            let may_move = tool.dir.is_none() && !call.depends_on(&invocation.dir);
            invocation.adjust(&call, located, may_move);
        }
        invocation
    }

    fn adjust(&mut self, call: &PlainCall, located: &Located, may_move: bool) {
        let start_in = |names: &[&str]| nearest(located, names).filter(|_| may_move);
        match call.name() {
            // `fix` or `fix-only` in its settings deletes an import that the next edit would use.
            _ if call.runs(&["ruff", "check"]) && !call.has("--fix") && !call.has("--fix-only") => {
                let options = ["--no-fix", "--no-fix-only"].into_iter();
                let lacking: Vec<_> = options.filter(|option| !call.has(option)).collect();
                self.line = call.with_options(&lacking.join(" "));
            }
            // It finds plugins and the ignore file from its working directory, not from the file.
            "prettier" => {
                self.move_to(start_in(&["node_modules/.bin/prettier", ".prettierignore"]));
                let ignoring =
                    nearest(located, &[".prettierignore"]).filter(|dir| *dir != self.dir);
                if let Some(dir) = ignoring.filter(|_| !call.has("--ignore-path")) {
                    self.add_setting(call, "--ignore-path", dir.join(".prettierignore"));
                }
            }
            "biome" => self.move_to(start_in(&["biome.json", "biome.jsonc"])),
            // Unlike `npx`, it has no variable that keeps it from downloading a tool.
            "bunx" if !call.has("--no-install") => self.line = call.inserting(0, "--no-install"),
            "bun" if call.starts_with("x") && !call.has("--no-install") => {
                self.line = call.inserting(1, "--no-install");
            }
            "black" if !call.has("--force-exclude") => {
                if let Some(excluded) = black_exclusions(located) {
                    self.add_setting(call, "--force-exclude", excluded);
                }
            }
            // Given a path, it also rewrites the file's child modules.
            "rustfmt" if call.has_only(&rustfmt::STYLE_OPTIONS) => {
                let edition = rustfmt::edition(&self.file).filter(|_| !call.has("--edition"));
                self.line = call.replacing_file(
                    &edition
                        .map(|year| format!("--edition {year}"))
                        .unwrap_or_default(),
                );
                self.is_filter = true;
                self.move_to(self.file.parent().filter(|_| may_move).map(Path::to_owned));
            }
            // Given an absolute path, it succeeds and changes nothing.
            "dotnet" => {
                if let Ok(relative) = self.file.strip_prefix(&self.dir) {
                    let looks_like_a_flag = relative.to_string_lossy().starts_with('-');
                    self.argument =
                        Path::new(if looks_like_a_flag { "." } else { "" }).join(relative);
                }
            }
            _ => {}
        }
    }

    /// The same call on another file. A line that does not name its file has none.
    pub(super) fn on(&self, file: &Path) -> Option<Self> {
        let argument = match file.strip_prefix(&self.dir) {
            Ok(relative) if self.argument.is_relative() => Path::new(".").join(relative),
            _ => file.to_owned(),
        };
        self.line.contains("{file}").then(|| Self {
            file: file.to_owned(),
            argument,
            ..self.clone()
        })
    }

    fn move_to(&mut self, dir: Option<PathBuf>) {
        if let Some(dir) = dir {
            self.dir = dir;
        }
    }

    fn add_setting(&mut self, call: &PlainCall, option: &str, value: impl Into<OsString>) {
        self.line = call.with_options(&format!("{option}={{setting}}"));
        self.setting = value.into();
    }

    pub(super) fn process(&self) -> Process {
        let values = [
            ("file", self.argument.as_os_str()),
            ("setting", &self.setting),
        ];
        let used = if self.setting.is_empty() {
            &values[..1]
        } else {
            &values
        };
        let mut process = Process::shell_with(&self.line, used)
            .dir(&self.dir)
            .timeout(self.timeout);
        for (name, value) in RESTRAINTS {
            process = process.env(name, value);
        }
        match &self.search_path {
            Some(search_path) => process.env("PATH", search_path),
            // `cmd` would look for the tool in the project before it looks on `PATH`.
            None if cfg!(windows) => process.env("NoDefaultCurrentDirectoryInExePath", "1"),
            None => process,
        }
    }
}

/// The folders from the file's own up to the top of the checkout.
fn folders_above(located: &Located) -> impl Iterator<Item = PathBuf> {
    let file = located.tree.join(&located.relative);
    let repository = hook_project::git::Repository::discover(&located.tree);
    let top = repository
        .as_ref()
        .map_or(located.tree.as_path(), |repository| repository.top());
    let folders = file
        .ancestors()
        .skip(1)
        .take_while(|dir| dir.starts_with(top));
    folders.map(Path::to_owned).collect::<Vec<_>>().into_iter()
}

/// The nearest folder above the file that holds one of these.
fn nearest(located: &Located, names: &[&str]) -> Option<PathBuf> {
    folders_above(located).find(|dir| names.iter().any(|name| dir.join(name).exists()))
}

/// `PATH` with the package's own tools first, or `None` to leave it as it is.
fn search_path(project: &Project, located: &Located) -> Option<OsString> {
    // They are the project's code, even when the line comes from the user's own file.
    if !project.is_trusted() {
        return None;
    }
    // A fresh worktree has nothing installed, so it borrows from the main checkout.
    let in_main = Located {
        tree: project.main_tree(),
        relative: located.relative.clone(),
    };
    let borrowed = (in_main != *located).then(|| folders_above(&in_main));
    let folders = folders_above(located).chain(borrowed.into_iter().flatten());
    let own = folders
        .flat_map(|dir| PACKAGE_BINS.map(|bin| dir.join(bin)))
        .filter(|bin| bin.is_dir());
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths(own.chain(std::env::split_paths(&inherited))).ok()
}

/// All that black's settings exclude, as one regex. By itself black applies only `force-exclude`
/// to a file that is named on its command line.
fn black_exclusions(located: &Located) -> Option<String> {
    let settings = folders_above(located).find_map(|dir| {
        let manifest: toml::Table = hook_project::file::read_to_string(dir.join("pyproject.toml"))
            .ok()?
            .parse()
            .ok()?;
        manifest.get("tool")?.get("black")?.as_table().cloned()
    })?;
    let exclusions = settings.iter().filter(|(key, _)| key.ends_with("exclude"));
    let regexes = exclusions
        .filter_map(|(_, regex)| regex.as_str())
        .filter(|regex| !regex.is_empty());
    // To black, a regex of several lines is a verbose one, which may end in a comment.
    let verbose = |regex: &str| {
        if regex.contains('\n') {
            regex.to_owned()
        } else {
            format!("(?-x:{regex})")
        }
    };
    regexes
        .map(verbose)
        .reduce(|all, regex| format!("{all}\n|{regex}"))
}
