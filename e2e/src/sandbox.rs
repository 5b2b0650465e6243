//! A throwaway home and project, and the environment that keeps programs inside them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model::Model;
use crate::programs::executable;
use crate::{Output, Reply, Request, Session, host, programs};

/// What toolchains and Windows itself cannot do without.
const INHERITED: &[&str] = &[
    "RUSTUP_TOOLCHAIN",
    "GOROOT",
    "DOTNET_ROOT",
    "SystemRoot",
    "SystemDrive",
    "ComSpec",
    "PATHEXT",
    "ProgramFiles",
];

/// A handler in exec form, for [`Sandbox::register`]: the host starts the program with no shell.
pub fn exec(program: &str) -> Value {
    json!({"type": "command", "command": program, "args": []})
}

/// A handler that the host gives to a shell, for [`Sandbox::register`].
pub fn shell(command: &str) -> Value {
    json!({"type": "command", "command": command})
}

/// A throwaway home and project, deleted on drop, with a scripted model of their own.
///
/// Methods that take a path read it from the project. An absolute one, such as
/// `sandbox.home().join(".claude/settings.json")`, stays as it is.
///
/// `PATH` holds, in order: [stand-ins](Self::stand_in), the workspace's programs, the pinned
/// `claude`, and the test's own `PATH`.
pub struct Sandbox {
    root: PathBuf,
    home: PathBuf,
    project: PathBuf,
    env: BTreeMap<OsString, OsString>,
    pub(crate) model: Model,
    _files: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    /// A git repository called `project`, on `main`, with no commit yet.
    pub fn new() -> Self {
        Self::named("project")
    }

    /// As [`new`](Self::new), under another name, such as `Jo's project`.
    pub fn named(name: &str) -> Self {
        let sandbox = Self::without_git(name);
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox
    }

    /// An empty project that is no git repository.
    pub fn without_git(name: &str) -> Self {
        let host_dir = host().parent().expect("the host's directory");
        let inherited = env::var_os("PATH").unwrap_or_default();
        let dirs = std::iter::once(host_dir.into()).chain(env::split_paths(&inherited));
        Self::with_path(name, dirs)
    }

    /// As [`without_git`](Self::without_git), with these directories on `PATH` in place of the
    /// pinned `claude` and the test's own.
    pub fn with_path(name: &str, dirs: impl IntoIterator<Item = PathBuf>) -> Self {
        let files = TempDir::with_prefix("e2e-").expect("a temp directory");
        // The temp directory is a symlink on macOS, and the host reports resolved paths.
        let root = dunce::canonicalize(files.path()).expect("the temp directory's path");
        let (home, project, temp) = (root.join("home"), root.join(name), root.join("tmp"));
        for dir in [&home, &project, &temp] {
            fs::create_dir_all(dir).expect("a directory in the sandbox");
        }
        let env = INHERITED
            .iter()
            .filter_map(|name| Some((name.into(), env::var_os(name)?)));
        let mut sandbox = Self {
            root,
            home: home.clone(),
            project,
            env: env.collect(),
            model: Model::start(),
            _files: files,
        };

        let (model, nowhere) = (sandbox.model.url(), closed_port());
        let groups: [(&[&str], &OsStr); 11] = [
            (&["HOME", "USERPROFILE"], home.as_ref()),
            (
                &["TMPDIR", "TEMP", "TMP", "CLAUDE_CODE_TMPDIR"],
                temp.as_ref(),
            ),
            (&["SHELL"], "/bin/bash".as_ref()),
            (&["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"], "Test".as_ref()),
            (
                &["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"],
                "test@example.com".as_ref(),
            ),
            (
                &[
                    "GIT_CONFIG_NOSYSTEM",
                    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
                ],
                "1".as_ref(),
            ),
            (&["CLAUDE_CODE_MAX_RETRIES"], "0".as_ref()),
            (&["ANTHROPIC_BASE_URL"], model.as_ref()),
            (&["ANTHROPIC_API_KEY"], "dummy".as_ref()),
            (
                &["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"],
                nowhere.as_ref(),
            ),
            (&["NO_PROXY", "no_proxy"], "127.0.0.1".as_ref()),
        ];
        for (names, value) in groups {
            names.iter().for_each(|name| sandbox.set_env(name, value));
        }
        // rustup's `cargo` and `rustfmt` look for their toolchains under the home.
        let rustup = env::var_os("RUSTUP_HOME").map(PathBuf::from);
        if let Some(rustup) = rustup.or_else(|| Some(env::home_dir()?.join(".rustup"))) {
            sandbox.set_env("RUSTUP_HOME", rustup);
        }
        let first = [sandbox.root.join("bin"), programs().into()];
        sandbox.set_path(first.into_iter().chain(dirs));
        sandbox
    }

    /// The directory that holds the home and the project: a place for files outside both.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The throwaway `HOME`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The project's directory, where every command starts.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The absolute path of a file in the project.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.project.join(path)
    }

    /// Sets a variable for everything that starts from now on.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.into(), value.as_ref().into());
    }

    /// Takes the workspace's programs off `PATH`. [`hookctl`](Self::hookctl) and
    /// [`fire`](Self::fire) still find them.
    pub fn hide_programs(&mut self) {
        let path = self.env[OsStr::new("PATH")].clone();
        let dirs = env::split_paths(&path);
        self.set_path(dirs.filter(|dir| !dir.join(executable("hookctl")).exists()));
    }

    fn set_path(&mut self, dirs: impl Iterator<Item = PathBuf>) {
        self.set_env(
            "PATH",
            env::join_paths(dirs).expect("directories that fit in PATH"),
        );
    }

    /// Writes a file and the directories above it, and returns its absolute path.
    #[track_caller]
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().expect("a file has a directory"))
            .and_then(|()| fs::write(&path, content))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        path
    }

    /// Writes an executable `/bin/sh` script with this body, and returns its absolute path.
    #[track_caller]
    pub fn script(&self, path: impl AsRef<Path>, body: &str) -> PathBuf {
        let path = self.write(path, format!("#!/bin/sh\n{body}\n"));
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .expect("the run bit");
        path
    }

    /// Puts a [`script`](Self::script) first on `PATH`, in place of the program of this name.
    pub fn stand_in(&self, program: &str, body: &str) -> PathBuf {
        self.script(self.root.join("bin").join(program), body)
    }

    /// The text of a file.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    }

    /// Whether there is such a file or directory.
    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).exists()
    }

    /// Writes `.claude/hooks.toml`.
    pub fn hooks_toml(&self, text: &str) {
        self.write(".claude/hooks.toml", text);
    }

    /// Replaces `.claude/settings.json`.
    pub fn settings(&self, settings: &Value) {
        self.write(".claude/settings.json", format!("{settings:#}\n"));
    }

    /// Adds a handler, such as [`exec`] or [`shell`], to `.claude/settings.json`. The matcher
    /// `""` matches everything.
    pub fn register(&self, event: &str, matcher: &str, handler: Value) {
        let mut settings = fs::read(self.path(".claude/settings.json")).map_or_else(
            |_| json!({}),
            |bytes| serde_json::from_slice(&bytes).expect("settings that parse"),
        );
        let groups = &mut settings["hooks"][event];
        let mut all = groups.as_array().cloned().unwrap_or_default();
        all.push(json!({"matcher": matcher, "hooks": [handler]}));
        *groups = all.into();
        self.settings(&settings);
    }

    /// A command that starts in the project, with the sandbox's environment and no other.
    /// Run it with [`Output::of`].
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .envs(&self.env);
        command
    }

    /// Runs git in the project and returns its stdout. Fails the test if git fails.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Output::of(self.command("git").args(args), "")
            .assert_success()
            .stdout
    }

    /// Commits everything in the project.
    #[track_caller]
    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Work"]);
    }

    /// Runs `hookctl` in the project, without a terminal.
    #[track_caller]
    pub fn hookctl(&self, args: &[&str]) -> Output {
        Output::of(self.command(programs().join("hookctl")).args(args), "")
    }

    /// The command for one of the workspace's hook programs, set up as the host would start it.
    pub fn hook(&self, program: &str) -> Command {
        let mut command = self.command(programs().join(program));
        command.env("CLAUDE_PROJECT_DIR", &self.project);
        command
    }

    /// Runs a hook program, such as `hook-stop`, on a payload. `session_id`, `transcript_path`
    /// and `cwd` are filled in where the payload has none. For raw bytes or for arguments, use
    /// [`hook`](Self::hook) with [`Output::of`].
    #[track_caller]
    pub fn fire(&self, program: &str, payload: &Value) -> Output {
        let mut whole = json!({
            "session_id": "session-1",
            "transcript_path": self.home.join("session-1.jsonl"),
            "cwd": self.project,
        });
        for (key, value) in payload.as_object().expect("a payload is an object") {
            whole[key] = value.clone();
        }
        Output::of(&mut self.hook(program), whole.to_string())
    }

    /// Prepares one `claude -p PROMPT` in the project. A prompt may be a slash command, such as
    /// `/compact`.
    pub fn claude(&self, prompt: &str) -> Session<'_> {
        Session::new(self, prompt)
    }

    /// Scripts the model for a `claude` that one of the programs starts. It holds until it is
    /// replaced, by this method or by a [`Session`] with a script of its own.
    pub fn set_model(&self, script: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.model.follow(Arc::new(script));
    }

    /// Every request that the model has had so far, whoever started the host.
    pub fn requests(&self) -> Vec<Request> {
        self.model.requests()
    }
}

/// A proxy that refuses every connection, so that nothing leaves the machine. The port is the
/// client's end of a connection that stays open: nobody listens there, and nobody else can take it.
fn closed_port() -> String {
    static CONNECTION: LazyLock<(TcpListener, TcpStream)> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let client = listener.local_addr().and_then(TcpStream::connect);
        (listener, client.expect("a loopback connection"))
    });
    format!(
        "http://{}",
        CONNECTION.1.local_addr().expect("the connection's address")
    )
}
