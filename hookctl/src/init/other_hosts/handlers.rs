//! How the settings of these hosts start the stock programs. All three give a line to a shell.

use anyhow::Result;
use hook_core::Host;
use hook_core::event::EventKind;
use hook_core::settings::{Action, Handler};
use hook_project::config::Scope;
use hook_project::settings::Layer;
use hook_project::{Environment, hosts, installs};
use jsonc_parser::cst::CstInputValue;

use crate::init::registration::{self, Launch, Location, Registration, STOCK, object, set};
use crate::init::settings_file::{SettingsFile, array_in, object_in};
use crate::init::target::Target;
use crate::init::vendor::FOLDER;

/// What Claude Code and Codex give a hook, in seconds. The others give too little for a formatter.
const USUAL_TIMEOUT: u64 = 600;

/// Gemini CLI takes a hook that a signal has ended for a success. A shell that outlives the hook
/// reports the signal and fails, which denies the call. Bash and PowerShell both pass the code on.
const OUTLIVE: &str = "; exit $LASTEXITCODE";

/// The registrations that are of use in a host, one for each of its events.
pub fn stock(host: Host) -> impl Iterator<Item = &'static Registration> {
    STOCK.iter().filter(move |stock| {
        let name = host.event_name(stock.event);
        // Elsewhere no event follows a compaction, so nothing could be handed over.
        let is_idle = stock.event == EventKind::PreCompact && host != Host::Codex;
        name.and_then(|name| host.event(name)) == Some(stock.event) && !is_idle
    })
}

/// Starts a vendored program from the project's folder, in Bash and in PowerShell alike.
pub fn vendored_line(program: &str) -> String {
    format!("./{FOLDER}/hookctl {program}")
}

fn line(host: Host, location: Location, program: &str, flags: &[String]) -> String {
    let line = match location {
        // Codex starts hooks in whichever subfolder the session started in, and names no project.
        Location::Vendored if host == Host::Codex => format!(
            r#"sh -c 'until [ -d {FOLDER} ] || [ -e .git ] || [ "$PWD" = / ]; do cd ..; done; exec {}'"#,
            vendored_line(program)
        ),
        Location::Vendored => vendored_line(program),
        _ => [&[program.to_owned()], flags].concat().join(" "),
    };
    let is_gate = STOCK
        .iter()
        .any(|it| it.program == program && it.event == EventKind::PreToolUse);
    match host == Host::Gemini && is_gate {
        true => line + OUTLIVE,
        false => line,
    }
}

/// Where a handler has its program, if it is a line as `init` writes it.
pub fn written_by_init(host: Host, handler: &Handler) -> Option<Location> {
    let Action::Command { command, .. } = &handler.action else {
        return None;
    };
    let program = installs::Launch::stock(handler)?.program;
    let command = command.replacen(" --user", "", 1);
    let mut locations = [Location::Path, Location::Vendored].into_iter();
    locations.find(|&location| line(host, location, program, &[]) == command)
}

pub(super) fn location(host: Host, settings: &SettingsFile) -> Option<Location> {
    let mut all = registration::all_handlers(settings).into_iter();
    all.find_map(|handler| written_by_init(host, &handler))
}

/// Adds what is missing, and returns how many hooks are new.
pub(super) fn register(target: &Target, settings: &SettingsFile, launch: &Launch) -> Result<usize> {
    let (host, root) = (target.host, settings.root());
    if host == Host::Copilot && root.get("version").is_none() {
        root.append("version", 1.into());
    }
    let mut present = hosts::load(&Environment::default(), host, &target.root).hooks;
    let layer = match target.scope {
        Scope::User => Layer::User,
        _ => Layer::Project,
    };
    present.retain(|hook| hook.layer == layer);

    let (hooks, mut added) = (object_in(&root, "hooks")?, 0);
    for stock in self::stock(host) {
        let name = host.event_name(stock.event).unwrap_or_default();
        let starts_it = |it: &Handler| installs::Launch::among(it, &[stock.program]).is_some();
        let fields = fields(host, stock, launch);
        let groups = hooks.array_value(name).map(|all| all.elements());
        let mut handlers = groups.iter().flatten().flat_map(registration::handlers);
        let earlier = handlers.find(|(_, it)| starts_it(it) && written_by_init(host, it).is_some());
        if let Some((earlier, handler)) = earlier {
            let is_longer = handler.timeout >= timeout(host, stock, launch).map(|it| it as f64);
            for (key, value) in fields {
                // What else the person has set on it stays, and so does a longer time limit.
                let is_theirs = match key {
                    "timeout" => is_longer,
                    _ => !key.starts_with("command") && earlier.get(key).is_some(),
                };
                if let Some(value) = value.filter(|_| !is_theirs) {
                    set(&earlier, key, value);
                }
            }
        } else if !(present.iter())
            .any(|it| it.event == Some(stock.event) && starts_it(&it.handler))
        {
            // Codex files its reviews by position, so a new group goes last.
            let group = object([("hooks", Some(vec![object(fields)].into()))]);
            array_in(&hooks, name)?.append(group);
            added += 1;
        }
    }
    Ok(added)
}

/// The time limit in the host's unit, where its own would not do.
fn timeout(host: Host, stock: &Registration, launch: &Launch) -> Option<u64> {
    let seconds = match stock.runs_checks {
        true => launch.check_timeout,
        false => (host != Host::Codex).then_some(USUAL_TIMEOUT)?,
    };
    Some(if host == Host::Gemini {
        seconds * 1000
    } else {
        seconds
    })
}

fn fields(
    host: Host,
    stock: &Registration,
    launch: &Launch,
) -> [(&'static str, Option<CstInputValue>); 6] {
    let line = line(host, launch.location, stock.program, &launch.flags);
    let is_codex = host == Host::Codex;
    let on_windows = (is_codex && launch.location == Location::Vendored)
        .then(|| vendored_line(stock.program).replace('/', "\\").into());
    // Codex counts bytes, and would cut the middle out of a context that is not in ASCII.
    let has_long_context = is_codex && stock.event == EventKind::SessionStart;
    [
        ("type", Some("command".into())),
        ("command", Some(line.into())),
        ("commandWindows", on_windows),
        ("timeout", timeout(host, stock, launch).map(Into::into)),
        (
            "onFailure",
            (is_codex && stock.is_gate).then(|| "block".into()),
        ),
        (
            "additionalContextLimit",
            has_long_context.then(|| 10_000.into()),
        ),
    ]
}

pub(super) fn unregister(host: Host, settings: &SettingsFile) -> usize {
    registration::remove(settings, |handler| written_by_init(host, handler).is_some())
}
