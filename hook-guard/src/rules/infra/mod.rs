//! Data and infrastructure: what git cannot bring back. Most rules here go by a program's words
//! alone, so they hold on another machine or in a container too.

pub(super) mod clouds;
mod code;
pub(super) mod containers;
pub(super) mod forges;
pub(super) mod kubernetes;
pub(super) mod migrations;
pub(super) mod platforms;
mod processes;
pub(super) mod provisioning;
pub(super) mod sql;
pub(super) mod stores;
pub(super) mod system;

use hook_shell::{Access, Invocation, Word};

use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::call::file_use::Effect;
use crate::rules::{Findings, Rule};

/// The rule that a command breaks, if any.
type Broken = Option<&'static Rule>;

/// Applies `judge` to every program and script that the call runs in earnest.
fn each_command(
    call: &Call,
    findings: &mut Findings,
    judge: impl Fn(CommandLine, &Invocation) -> Broken,
) {
    for run in call.runs() {
        let own = CommandLine::of(run);
        for line in [Some(own), own.script(), forwarded(own)]
            .into_iter()
            .flatten()
        {
            if let Some(rule) = judge(line, run).filter(|_| !only_rehearses(line)) {
                findings.add(rule, run);
            }
        }
    }
}

/// The program that a package's script or a container's image is named after, as in
/// `npm run typeorm -- schema:drop` or `docker run hashicorp/terraform destroy`.
fn forwarded(line: CommandLine<'_>) -> Option<CommandLine<'_>> {
    const IMAGES: &str =
        "terraform|opentofu|pulumi|kubectl|helm|aws-cli|rclone|mc|flyway|liquibase";
    let (at, program) = match line.program {
        "npm" => {
            let script = line.after("run")?.next()?;
            (line.args.iter().position(|word| word == "--")?, script)
        }
        "docker" | "podman" if line.is_any("run, compose run") => {
            let names = line
                .args
                .iter()
                .map(|word| word.text().rsplit('/').next()?.split([':', '@']).next());
            let mut images = names.enumerate().filter_map(|(at, name)| Some((at, name?)));
            images.find(|(_, name)| fits(IMAGES, name))?
        }
        _ => return None,
    };
    Some(CommandLine {
        program: if program == "aws-cli" { "aws" } else { program },
        args: &line.args[at + 1..],
    })
}

/// Whether it asks for help or for a dry run, in one of the ways that many programs share.
fn only_rehearses(line: CommandLine) -> bool {
    // With a value, `-h` names a host.
    let bare_h = line.args.last().is_some_and(|word| word == "-h");
    bare_h
        || line.has("--help|-help|--dry-run|--dryrun|--dry_run|--what-if|-WhatIf|-whatif|--pretend")
        || line.args.first().is_some_and(|word| word == "help")
}

/// The nearest of the programs that feed this one. Reading them all would be quadratic in a pipe.
fn feeders<'a>(call: &Call<'a>, run: &Invocation) -> &'a [Invocation] {
    let all = call.analysis.upstream(run);
    &all[all.len().saturating_sub(64)..]
}

/// The texts that reach a program's standard input, as far as the line or a file spells them out.
fn input_of(call: &Call, run: &Invocation) -> Vec<String> {
    let wrappers = std::iter::successors(Some(run), |run| call.analysis.parent(run));
    let mut texts = Vec::new();
    // As in `psql -f <(echo …)` or `psql -c "$(cat file)"`.
    let substituted = run
        .args
        .iter()
        .filter(|word| word.prefix().is_empty())
        .flat_map(|word| call.analysis.producers(word));
    for stage in wrappers.chain(feeders(call, run)).chain(substituted) {
        texts.extend(stage.stdin.as_ref().map(|text| text.text().to_owned()));
        let redirected = (stage.redirections.iter())
            .filter(|from| from.access == Access::Read)
            .map(|from| &from.target);
        let shows_files = matches!(&*stage.program, "cat" | "get-content" | "type");
        let files = redirected.chain(stage.args.iter().filter(|_| shows_files));
        texts.extend(files.filter_map(|file| script_file(call, stage, file)));
        if run.stdin.is_none() && matches!(&*stage.program, "echo" | "printf" | "write-output") {
            let words: Vec<_> = stage.args.iter().map(Word::text).collect();
            texts.push(words.join(" ").replace("\\n", "\n"));
        }
    }
    texts
}

/// The start of a script, as the line writes it or else as it is on disk.
fn script_file(call: &Call, run: &Invocation, file: &Word) -> Option<String> {
    const MOST_BYTES: u64 = 256 << 10;

    let path = run.place.path(file)?;
    let mut writes = call
        .uses
        .iter()
        .filter(|file_use| file_use.effect == Effect::Write);
    if let Some(written) = writes.find(|file_use| file_use.paths().contains(&path)) {
        return written.text.as_deref().map(str::to_owned);
    }
    let bytes = hook_project::file::read_start(&path, MOST_BYTES).ok()?;
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if bytes.len() as u64 == MOST_BYTES {
        // Half a statement may lack its `WHERE`.
        text.truncate(text.rfind(';').unwrap_or(0));
    }
    Some(text)
}
