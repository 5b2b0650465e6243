//! Programs that run a command on each of a list of items.

use super::{Launch, leading};
use crate::{Invocation, Options, Origin, Word, limits};

const FD: Options = Options::new(
    "e,extension= t,type= E,exclude= d,max-depth= min-depth= exact-depth= S,size= j,threads= c,color= o,owner= \
     changed-within= changed-before= max-results= ignore-file= and= search-path= base-directory=",
);

/// `None` if `run` is not such a program.
pub(super) fn launches(run: &Invocation, index: usize) -> Option<Vec<Launch>> {
    let found = || Word::unknown("{}", Origin::Fed, index..index + 1);
    let mut launches = match &*run.program {
        "xargs" | "gxargs" => xargs(run),
        "parallel" => parallel(run),
        "find" | "gfind" => return Some(find(&run.args, &found())),
        "fd" | "fdfind" => return Some(fd(&run.args, &found()).into_iter().collect()),
        _ => return None,
    };
    launches
        .iter_mut()
        .for_each(|launch| launch.takes_input = true);
    Some(launches)
}

pub(crate) fn search_roots(run: &Invocation) -> Option<Vec<Word>> {
    let mut roots: Vec<Word> = match &*run.program {
        "find" | "gfind" => {
            let mut args = &run.args[..];
            while let Some(option) = args.first().and_then(Word::known) {
                args = match option {
                    "-D" => args.get(2..)?,
                    "-H" | "-L" | "-P" | "-E" | "-X" | "-s" | "-x" | "-d" | "-f" | "--" => {
                        &args[1..]
                    }
                    _ if option.starts_with("-O") => &args[1..],
                    _ => break,
                };
            }
            let is_root =
                |word: &&Word| !word.prefix().starts_with('-') && !matches!(word.text(), "(" | "!");
            args.iter().take_while(is_root).cloned().collect()
        }
        "fd" | "fdfind" => {
            let read = FD.read(&run.args[..fd_command(&run.args).unwrap_or(run.args.len())]);
            let named = read
                .values("search-path")
                .chain(read.values("base-directory"));
            read.operands.iter().skip(1).chain(named).cloned().collect()
        }
        _ => return None,
    };
    if roots.is_empty() {
        roots.push(".".into());
    }
    Some(roots)
}

fn fill(words: &[Word], marker: &str, item: &Word) -> Vec<Word> {
    words
        .iter()
        .map(|word| word.replace(marker, item))
        .collect()
}

fn find(mut args: &[Word], found: &Word) -> Vec<Launch> {
    let mut launches = Vec::new();
    let is_action =
        |word: &Word| matches!(word.known(), Some("-exec" | "-execdir" | "-ok" | "-okdir"));
    while let Some(at) = args.iter().position(is_action) {
        let elsewhere = args[at].text().ends_with("dir").then_some(found);
        args = &args[at + 1..];
        let ends =
            |&at: &usize| args[at] == ";" || args[at] == "+" && at > 0 && args[at - 1] == "{}";
        let (command, rest) = args.split_at((0..args.len()).find(ends).unwrap_or(args.len()));
        launches.extend(
            Launch::command(&fill(command, "{}", found)).map(|launch| launch.in_dir(elsewhere)),
        );
        args = rest;
    }
    launches
}

/// Where the option that starts the command stands.
fn fd_command(args: &[Word]) -> Option<usize> {
    args.iter().position(|word| match word.known() {
        Some("--exec" | "--exec-batch") => true,
        Some(text) => text.strip_prefix('-').is_some_and(|flags| {
            matches!(
                flags.trim_start_matches(['H', 'I', 'u', 'a', 'i', 's']),
                "x" | "X"
            )
        }),
        None => false,
    })
}

fn fd(args: &[Word], found: &Word) -> Option<Launch> {
    let command = args[fd_command(args)? + 1..]
        .split(|word| word == ";")
        .next()?;
    Launch::command(&fill_or_append(command, found))
}

/// Puts `item` in place of `{}` and its variants, or at the end if there are none.
fn fill_or_append(command: &[Word], item: &Word) -> Vec<Word> {
    let mut words = fill(command, "{}", item);
    for marker in ["{.}", "{/}", "{//}", "{/.}", "{1}", "{2}"] {
        let producers = item.first_hole().map(|hole| hole.producers.clone());
        words = fill(
            &words,
            marker,
            &Word::unknown(marker, Origin::Fed, producers.unwrap_or_default()),
        );
    }
    if words == command && !words.is_empty() {
        words.push(item.clone());
    }
    words
}

/// The items on standard input: those that the line spells out, or one that stands for all.
fn items(run: &Invocation, separator: impl Fn(char) -> bool) -> Vec<Word> {
    let spelled = run
        .stdin
        .as_ref()
        .filter(|text| !text.text().contains(['\'', '"', '\\']));
    let items = spelled.map(|text| text.split(separator).filter(|item| !item.is_empty()));
    let items = items.map(|items| items.take(limits::LOOP_ITEMS + 1).collect::<Vec<_>>());
    items
        .filter(|items| (1..=limits::LOOP_ITEMS).contains(&items.len()))
        .unwrap_or_else(|| vec![fed(run)])
}

fn fed(run: &Invocation) -> Word {
    Word::unknown("{}", Origin::Fed, run.upstream.clone())
}

/// Whether a copy of the command for each item stays small.
fn few_enough(command: &[Word], items: &[Word]) -> bool {
    let size = |words: &[Word]| {
        words
            .iter()
            .map(|word| word.text().len() + 1)
            .sum::<usize>()
    };
    size(command).saturating_mul(size(items)) <= limits::BRACE_TEXT
}

fn xargs(run: &Invocation) -> Vec<Launch> {
    const XARGS: &str = "I,J= i,replace? a,arg-file= d,delimiter= E= e,eof? L= l,max-lines? n,max-args= \
        P,max-procs= s,max-chars= R= S= process-slot-var= 0,null help,version";
    let read = leading(XARGS, &run.args);
    let marker = read.value("I").or(read.value("replace")).map(Word::text);
    let marker = marker.or(read.has("replace").then_some("{}"));
    let mut items = match () {
        () if read.has("help") || read.operands.is_empty() => return Vec::new(),
        () if read.has("arg-file") => vec![Word::unknown("{}", Origin::Fed, 0..0)],
        () if read.has("delimiter") => vec![fed(run)],
        () if read.has("null") => items(run, |c| c == '\0'),
        () if marker.is_some() => items(run, |c| c == '\n'),
        () => items(run, char::is_whitespace),
    };
    let Some(marker) = marker else {
        return Launch::command(&[read.operands.clone(), items].concat())
            .into_iter()
            .collect();
    };
    if !few_enough(&read.operands, &items) {
        items = vec![fed(run)];
    }
    items
        .iter()
        .filter_map(|item| Launch::command(&fill(&read.operands, marker, item)))
        .collect()
}

fn parallel(run: &Invocation) -> Vec<Launch> {
    const PARALLEL: &str = "j,jobs,P,max-procs= n,max-args= N= L= I= a,arg-file= S,sshlogin= d,delimiter= C,colsep= \
        joblog= results= timeout= delay= retries= halt= tmpdir= workdir,wd= env= q,quote help,version,dry-run,dryrun";
    let read = super::leading_exact(PARALLEL, &run.args);
    let is_source = |word: &Word| word.text().starts_with(":::");
    let (command, sources) = read.operands.split_at(
        read.operands
            .iter()
            .position(is_source)
            .unwrap_or(read.operands.len()),
    );
    let mut items = match sources {
        _ if read.has("help") => return Vec::new(),
        [] if !read.has("arg-file") => items(run, |c| c == '\n'),
        _ if sources.is_empty() || sources.iter().any(|word| word == "::::") => {
            vec![Word::unknown("{}", Origin::Fed, 0..0)]
        }
        _ => sources
            .iter()
            .filter(|word| !is_source(word))
            .cloned()
            .collect(),
    };
    if !few_enough(command, &items) {
        items = vec![fed(run)];
    }
    let launch = |item: &Word| match read.value("I") {
        _ if command.is_empty() => Launch::script([item]),
        Some(marker) => Launch::script(&fill(command, marker.text(), &item.quoted())),
        None if read.has("quote") => Launch::command(&fill_or_append(command, item)),
        None => Launch::script(&fill_or_append(command, &item.quoted())),
    };
    let launches = items.iter().filter_map(launch);
    launches
        .map(|launch| Launch {
            remote: read.has("sshlogin"),
            ..launch
        })
        .collect()
}
