//! The real Codex, Gemini CLI and Copilot CLI, beside Claude Code, driven by one script.
//!
//! Each is its makers' npm package at a pinned version, with a dummy key and its own calls home
//! switched off. A script is written in Claude Code's tools, and each host's module spells it in
//! that host's tools and API.

mod codex;
mod copilot;
mod gemini;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use hook_core::Host;
use serde_json::Value;

use crate::model::text_of;
use crate::programs::{install_once, npm_install};
use crate::{Output, Reply, Request, Sandbox};

/// One host's part of the harness.
struct Driver {
    package: &'static str,
    version: &'static str,
    /// A file of the installed package, from `node_modules`.
    script: &'static str,
    /// Writes the user's settings that point it at the model and trust the project.
    set_up: fn(&Sandbox),
    /// A headless run of the host, without its prompt. It is given the folder of the install.
    command: fn(&Sandbox, &Path) -> Command,
}

fn driver(host: Host) -> &'static Driver {
    match host {
        Host::Codex => &codex::DRIVER,
        Host::Gemini => &gemini::DRIVER,
        Host::Copilot => &copilot::DRIVER,
        other => panic!("no test starts {other} this way"),
    }
}

/// The folder of the pinned host. The first use installs it with npm, under the temp directory.
fn installed(host: Host) -> PathBuf {
    let Driver {
        package,
        version,
        script,
        ..
    } = driver(host);
    let name = format!("{host:?}-host-{version}").to_lowercase();
    let install = |dir: &Path| {
        let mut npm = npm_install(&format!("{package}@{version}"), dir);
        npm.arg("--ignore-scripts");
        npm
    };
    install_once(&name, &format!("node_modules/{script}"), install).unwrap_or_else(|cause| {
        panic!("cannot install {host} {version}: {cause}\nThese tests need npm, which comes with Node.js.")
    })
}

/// Runs the package's own launcher.
fn with_node(sandbox: &Sandbox, install: &Path, driver: &Driver) -> Command {
    let mut node = sandbox.command("node");
    node.arg(install.join("node_modules").join(driver.script));
    node
}

/// The content type and body of an answer, if the request is for another API than Claude's.
pub(crate) fn answer(
    url: &str,
    request: &Value,
    blocks: &[Value],
) -> Option<(&'static str, String)> {
    const STREAM: &str = "text/event-stream";
    let event = |data: Value| format!("data: {data}\n\n");
    Some(match url {
        _ if url.ends_with("/responses") => (STREAM, codex::answer(blocks).map(event).concat()),
        _ if url.contains(":streamGenerateContent") => (STREAM, event(gemini::answer(blocks))),
        _ if url.contains(":generateContent") => {
            ("application/json", gemini::answer(blocks).to_string())
        }
        _ if url.ends_with("/chat/completions") => (
            STREAM,
            event(copilot::answer(request, blocks)) + "data: [DONE]\n\n",
        ),
        _ => return None,
    })
}

/// The patch by which a GPT model would make this call of `Write` or `Edit`.
fn as_patch(call: &Value) -> Option<String> {
    let (name, input) = (call["name"].as_str()?, &call["input"]);
    if name == "apply_patch" {
        return Some(input["command"].as_str()?.to_owned());
    }
    let sample =
        hook_core::testing::Sample::<hook_core::event::PreToolUse>::tool(name, input.clone());
    let payload = sample.host(Host::Codex).json();
    let patch = payload["tool_input"]["command"].as_str()?;
    (payload["tool_name"] == "apply_patch").then(|| patch.to_owned())
}

/// A finished headless run of any host. `Display` shows what the model last read, and the output.
pub struct Turn {
    /// What the host sent to the model, in order.
    pub requests: Vec<Request>,
    /// What the host printed.
    pub printed: String,
}

impl Turn {
    /// Whether the text reached the model. That includes the model's own earlier tool calls.
    pub fn saw(&self, text: &str) -> bool {
        self.requests
            .iter()
            .any(|it| text_of(&it.body).contains(text))
    }

    /// How often the text stands in the last request.
    pub fn count(&self, text: &str) -> usize {
        self.last().matches(text).count()
    }

    fn last(&self) -> String {
        let body = self.requests.last().map(|it| &it.body);
        let parts = [
            "input",
            "contents",
            "systemInstruction",
            "system",
            "messages",
        ];
        body.map_or_else(String::new, |body| {
            parts.map(|key| text_of(&body[key])).concat()
        })
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = self.last();
        let lines: Vec<_> = last.lines().filter(|line| !line.is_empty()).collect();
        for line in &lines[lines.len().saturating_sub(120)..] {
            writeln!(f, "{line:.300}")?;
        }
        write!(f, "--- the host printed\n{:.3000}", self.printed)
    }
}

impl Sandbox {
    /// Makes this home that of a person who uses the host and has trusted the project in it.
    pub fn set_up_host(&self, host: Host) {
        if host != Host::Claude {
            (driver(host).set_up)(self);
        }
    }

    /// Reviews the registered hooks in Codex, as a person does when it starts. The digests come
    /// from the real host.
    #[track_caller]
    pub fn review_in_codex(&self) {
        codex::review(self, &installed(Host::Codex));
    }

    /// Runs one prompt in a host that is [set up](Self::set_up_host), from a folder of the project.
    /// Fails the test if the model was never asked.
    #[track_caller]
    pub fn turn_in(
        &self,
        host: Host,
        dir: &str,
        prompt: &str,
        replies: impl IntoIterator<Item = Reply>,
    ) -> Turn {
        if host == Host::Claude {
            let run = self.claude(prompt).in_dir(dir).replies(replies).run();
            let printed = run.to_string();
            return Turn {
                requests: run.requests,
                printed,
            };
        }
        self.set_model(crate::in_order(replies));
        let before = self.requests().len();
        let mut command = (driver(host).command)(self, &installed(host));
        let output = Output::of(command.arg(prompt).current_dir(self.path(dir)), "");
        let requests = self.requests().split_off(before);
        assert!(!requests.is_empty(), "{host} did not start\n{output}");
        Turn {
            requests,
            printed: output.to_string(),
        }
    }
}
