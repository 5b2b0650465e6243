//! PowerShell and `cmd` started by name, and their own ways to start a program.

use super::{Code, Launch, decode_base64};
use crate::{Dialect, Invocation, Options, Word};

pub(super) fn launch(run: &Invocation) -> Option<Launch> {
    let args = &run.args[..];
    match &*run.program {
        "powershell" | "pwsh" => powershell(run),
        "cmd" => {
            // Git Bash needs `//c`, or it takes the switch for a path.
            let command = |word: &Word| {
                let rest = word.strip_prefix("//").or_else(|| word.strip_prefix("/"))?;
                rest.text()
                    .starts_with(['c', 'C', 'k', 'K'])
                    .then(|| rest.slice(1..rest.text().len()))
            };
            let Some((at, attached)) = args
                .iter()
                .enumerate()
                .find_map(|(at, word)| Some((at, command(word)?)))
            else {
                return Some(Launch::new(Code::File(None, Dialect::Cmd, Vec::new())));
            };
            let words = Some(attached)
                .filter(|word| !word.is_empty())
                .into_iter()
                .chain(args[at + 1..].iter().cloned());
            let words: Vec<_> = words.collect();
            let mut line = cmd_line(&words);
            // `cmd` drops the first and the last quote of its line, unless they hold a program's path.
            let is_path = |word: &Word| {
                word.text()
                    .split(' ')
                    .next()
                    .is_some_and(|start| start.contains(['\\', '/']))
            };
            if words.len() > 1 && words[0].text().ends_with(" \\") {
                // A `\"` has ended the string. Which of the pieces reach `cmd` in quotes depends on
                // their blanks and on PowerShell's version, so each may stand alone.
                line = Word::join(&words, " ");
            } else if words.len() > 1 && words[0].text().contains(' ') && !is_path(&words[0]) {
                let (before, after) = line.strip_prefix("\"")?.rsplit_once('"')?;
                line = Word::join([&before, &after], "");
            }
            Some(script(&line, Dialect::Cmd))
        }
        "start" if run.dialect == Dialect::Cmd => {
            let own = |word: &&Word| word.text().starts_with('/') || word.source().starts_with('"');
            Some(script(
                &cmd_line(&args[args.iter().take_while(own).count()..]),
                Dialect::Cmd,
            ))
        }
        "start-process" => {
            const START: &str = "filepath= argumentlist,args= workingdirectory= verb= windowstyle= credential= \
                redirectstandardoutput= redirectstandarderror= redirectstandardinput= erroraction=";
            let read = Options::new(START).single_dash().read(args);
            let mut words = read
                .value("filepath")
                .into_iter()
                .chain(&read.operands)
                .chain(read.values("argumentlist"));
            let name = Word::join([&"\"".into(), words.next()?, &"\"".into()], "");
            let line = Word::join(
                &[name].into_iter().chain(words.cloned()).collect::<Vec<_>>(),
                " ",
            );
            Some(script(&line.into_literal(), Dialect::Cmd).in_dir(read.value("workingdirectory")))
        }
        "invoke-command" | "start-job" | "start-threadjob" => {
            let read = Options::new("computername,cn,session,hostname,vmname,containerid=")
                .single_dash()
                .read(args);
            let launch = script(
                &block_body(args.iter().find(|word| is_block(word))?),
                Dialect::PowerShell,
            );
            let remote = read.has("computername")
                || args
                    .first()
                    .is_some_and(|first| !is_block(first) && !first.text().starts_with('-'));
            Some(Launch { remote, ..launch })
        }
        _ => None,
    }
}

fn script(text: &Word, dialect: Dialect) -> Launch {
    Launch::new(Code::Script(text.clone(), dialect, Vec::new()))
}

/// Whether `word` is a PowerShell script block.
pub(crate) fn is_block(word: &Word) -> bool {
    word.text().starts_with('{') && word.text().ends_with('}') && word.hole_at(0).is_none()
}

pub(crate) fn block_body(block: &Word) -> Word {
    block.slice(1..block.text().len() - 1)
}

/// The command line that Windows makes of `words`. One word alone is the line itself.
fn cmd_line(words: &[Word]) -> Word {
    let spell = |word: &Word| match word
        .strip_prefix("//")
        .filter(|switch| switch.text().len() == 1)
    {
        Some(switch) => Word::join([&Word::default(), &switch], "/"),
        None if words.len() > 1 && word.text().contains(' ') => {
            Word::join([&"\"".into(), word, &"\"".into()], "")
        }
        None => word.clone(),
    };
    Word::join(&words.iter().map(spell).collect::<Vec<_>>(), " ")
}

fn powershell(run: &Invocation) -> Option<Launch> {
    const VALUES: [&str; 9] = [
        "executionpolicy",
        "ep",
        "windowstyle",
        "inputformat",
        "outputformat",
        "configurationname",
        "settingsfile",
        "psconsolefile",
        "version",
    ];
    let (mut args, mut dir) = (&run.args[..], None);
    let from = |file: Option<&Word>| {
        Launch::new(Code::File(file.cloned(), Dialect::PowerShell, Vec::new()))
    };
    let command = |words: &[Word]| match words {
        [only] if only == "-" => from(None),
        [only] if is_block(only) => script(&block_body(only), Dialect::PowerShell),
        _ => script(&Word::join(words, " "), Dialect::PowerShell),
    };
    let launch = loop {
        let [first, rest @ ..] = args else {
            break from(None);
        };
        let option = first
            .text()
            .strip_prefix(['-', '/'])
            .filter(|option| !option.is_empty() && !option.contains('/'));
        let Some(option) = option.map(|option| option.trim_start_matches('-').to_ascii_lowercase())
        else {
            break if first.text().ends_with(".ps1") {
                from(Some(first))
            } else {
                command(args)
            };
        };
        args = rest;
        if "command".starts_with(&option) || option == "cwa" || option == "commandwithargs" {
            break command(rest);
        } else if "file".starts_with(&option) {
            break from(rest.first());
        } else if "encodedcommand".starts_with(&option) || option == "ec" {
            let encoded = rest.first()?;
            let text = decode_command(encoded).unwrap_or_else(|| encoded.as_unknown());
            break script(&text, Dialect::PowerShell);
        } else if option == "wd" || option.len() > 1 && "workingdirectory".starts_with(&option) {
            dir = args.split_off_first();
        } else if VALUES.iter().any(|name| name.starts_with(&option)) {
            args.split_off_first()?;
        }
    };
    Some(launch.in_dir(dir))
}

fn decode_command(encoded: &Word) -> Option<Word> {
    let bytes = decode_base64(encoded.known()?)?;
    let units: Vec<u16> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&pair| u16::from_le_bytes(pair))
        .collect();
    String::from_utf16(&units).ok().map(Word::from)
}
