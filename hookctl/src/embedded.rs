//! `hookctl hook-stop` is `hook-stop`, and so on for each stock program.
//!
//! The nine programs share most of their code, so a project that vendors them commits this one.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use hook_core::Event;
use hook_core::event::AnyEvent;

use crate::init::registration::STOCK;

/// Runs the program that the first argument names, if it names one. This comes before the command
/// line is parsed, so that a tool call pays nothing for the rest of `hookctl`.
pub fn run() -> Option<ExitCode> {
    let Some(name) = env::args_os().nth(1) else {
        let is_hook = env::var_os("CLAUDE_PROJECT_DIR").is_some() && !io::stdin().is_terminal();
        return is_hook.then(|| {
            relay().unwrap_or_else(|error| {
                eprintln!("hookctl was started as a hook, but {error:#}. See `hookctl --help`.");
                ExitCode::FAILURE
            })
        });
    };
    Some(match name.to_str()? {
        "hook-configchange" => hook_configchange::main(),
        "hook-posttooluse" => hook_posttooluse::main(),
        "hook-precompact" => hook_precompact::main(),
        "hook-pretooluse" => hook_pretooluse::main(),
        "hook-sessionstart" => hook_sessionstart::main(),
        "hook-stop" => hook_stop::main(),
        "hook-subagentstart" => hook_subagentstart::main(),
        "hook-userpromptsubmit" => hook_userpromptsubmit::main(),
        _ => return None,
    })
}

/// Another host may run the same settings and drop `args`. It would take the exit code of a usage
/// error for a block of every call, so the payload says which program was meant.
fn relay() -> Result<ExitCode> {
    let payload = io::read_to_string(io::stdin())?;
    let event = AnyEvent::from_json(&payload)?.kind();
    let stock = STOCK
        .iter()
        .find(|stock| Some(stock.event) == event)
        .context("no stock program answers this event")?;
    let mut child = Command::new(env::current_exe()?)
        .arg(stock.program)
        .stdin(Stdio::piped())
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A program that refuses its input may not read all of it.
        let _ = stdin.write_all(payload.as_bytes());
    }
    let code = child.wait()?.code().and_then(|code| code.try_into().ok());
    Ok(code.map_or(ExitCode::FAILURE, |code: u8| code.into()))
}
