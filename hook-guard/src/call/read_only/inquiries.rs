//! Calls that a person would say only read, although nothing proves that they change no file.

use hook_core::Tool;
use hook_shell::Invocation;

use super::{lists, writes_by_redirection};
use crate::call::command_line::CommandLine;

/// Programs, and the subcommands with which they only report.
const REPORTS: [(&str, &str); 8] = [
    ("npm pnpm yarn bun", "ls|list|view|info|why|outdated"),
    ("pip pip3", "list|show|freeze"),
    ("uv", "tree, pip list|show|freeze"),
    ("cargo", "tree|metadata"),
    ("go", "version|list|doc"),
    (
        "docker podman",
        "ps|images|logs|inspect|info|version, compose ps|logs",
    ),
    ("kubectl", "get|describe|logs|version"),
    ("helm", "list|status"),
];

const VIEWERS: &str = "bat eza free hostname less man more";

const MCP_VERBS: &str = "describe fetch find get list read search show view";

pub(super) fn is_one(run: &Invocation) -> bool {
    let reports = |(programs, phrases): &(&str, &str)| {
        lists(programs, &run.program) && CommandLine::of(run).is_any(phrases)
    };
    let is_about_itself = matches!(&run.args[..], [only] if lists("--version --help", only.text()));
    // A script of the project may not know these options.
    !run.name.text().contains(['/', '\\'])
        && !writes_by_redirection(run)
        && (is_about_itself || lists(VIEWERS, &run.program) || REPORTS.iter().any(reports))
}

/// It goes by the verb with which the tool's name starts.
pub(super) fn is_by_mcp(tool: Tool) -> bool {
    let name = tool.name().rsplit("__").next().unwrap_or_default();
    let verb = name.split(|c: char| !c.is_ascii_lowercase()).next();
    matches!(tool, Tool::Mcp { .. }) && lists(MCP_VERBS, verb.unwrap_or_default())
}
