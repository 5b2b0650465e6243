//! What the usual filters of a pipe make of a text. They are worked out here, and never run.

use hook_shell::{Invocation, Options, Word};
use regex_lite::Regex;

use crate::call::file_use::sieve;
use crate::call::sed;

/// No text is followed once it has grown past this.
const LONGEST: usize = 128 << 10;

const GREP: Options = Options::new(
    "o,only-matching q,quiet,silent,c,count,l,files-with-matches e,regexp= f,file= m,max-count= \
     A,B,C,after-context,before-context,context,replace= r",
);

/// What `stage` prints of `text`, or somewhat more. `None` if that cannot be told.
pub(super) fn output(stage: &Invocation, text: &str) -> Option<String> {
    let read = |options| Options::new(options).read(&stage.args);
    let printed = match &*stage.program {
        _ if only_counts(stage) => String::new(),
        // The first is a loop that is fed from a file.
        "" if stage.name.text().is_empty() => text.to_owned(),
        "cat" | "get-content" | "uniq" | "head" | "sort-object" => text.to_owned(),
        "sort" | "tail" if !read("o,output,c,bytes=").has("o") => text.to_owned(),
        "grep" | "egrep" | "rg" => grep(stage, text)?,
        "cut" => cut(stage, text)?,
        "sed" | "gsed" | "perl" if !sed::is_in_place(stage) => sed::output(stage, text)?,
        "awk" | "gawk" if awk_prints_names(stage) => names(text),
        "foreach-object" if matches!(&stage.args[..], [block] if is_match(PRINTS_NAME, block)) => {
            names(text)
        }
        _ => return None,
    };
    (printed.len() <= LONGEST).then_some(printed)
}

/// Whether a filter prints at most a number.
pub(super) fn only_counts(stage: &Invocation) -> bool {
    match &*stage.program {
        "wc" | "measure-object" => true,
        "grep" | "egrep" => GREP.read(&stage.args).has("q"),
        _ => false,
    }
}

/// Whether a filter keeps the name of a `NAME=value` and drops its value.
pub(super) fn keeps_only_names(stage: &Invocation) -> bool {
    output(stage, "ANY_KEY=a1=b2")
        .is_some_and(|shown| shown.contains("ANY_KEY") && !shown.contains(['1', '2']))
}

/// Whether it is a search that passes on whole lines.
pub(super) fn picks_lines(stage: &Invocation) -> bool {
    matches!(&*stage.program, "grep" | "egrep" | "rg") && {
        let grep = GREP.read(&stage.args);
        !grep.has("o") && !grep.has("q") && !grep.has("r")
    }
}

fn is_match(pattern: &str, word: &Word) -> bool {
    Regex::new(pattern).is_ok_and(|regex| regex.is_match(word.text()))
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn names(text: &str) -> String {
    each_line(text, |line| line.split('=').take(1).collect())
}

fn grep(stage: &Invocation, text: &str) -> Option<String> {
    let read = GREP.read(&stage.args);
    let (search, keeps) = sieve(stage).filter(|_| !read.has("A") && !read.has("r"))?;
    let regex = search.regex()?;
    let lines = text.lines().filter(|line| regex.is_match(line) == keeps);
    let shown: Vec<_> = match read.has("o") {
        true => (lines
            .flat_map(|line| regex.find_iter(line))
            .map(|it| it.as_str()))
        .collect(),
        false => lines.collect(),
    };
    Some(shown.join("\n"))
}

fn cut(stage: &Invocation, text: &str) -> Option<String> {
    let cut =
        Options::new("d,delimiter= f,fields= c,b,characters,bytes= complement z,zero-terminated")
            .read(&stage.args);
    let list = cut
        .value("f")
        .or(cut.value("c"))?
        .known()
        .filter(|_| !cut.has("z"))?;
    let range = |range: &str| {
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        from.parse().unwrap_or(1)..=to.parse().unwrap_or(usize::MAX)
    };
    let ranges: Vec<_> = list.split(',').map(range).collect();
    let is_kept =
        |at: usize| ranges.iter().any(|it| it.contains(&(at + 1))) != cut.has("complement");
    let delimiter = cut.value("d").map_or(Some("\t"), Word::known)?;
    Some(each_line(text, |line| match cut.has("c") {
        true => (line
            .chars()
            .enumerate()
            .filter_map(|(at, c)| is_kept(at).then_some(c)))
        .collect(),
        false if !line.contains(delimiter) => line.to_owned(),
        false => {
            let fields = line.split(delimiter).enumerate();
            let kept = fields.filter_map(|(at, field)| is_kept(at).then_some(field));
            kept.collect::<Vec<_>>().join(delimiter)
        }
    }))
}

/// Whether it splits at `=` and prints the first field, with at most the length of the second or
/// whether that is empty.
fn awk_prints_names(stage: &Invocation) -> bool {
    const SPLITS: &str = r#"^\s*BEGIN\s*\{\s*FS\s*=\s*"=";?\s*\}"#;
    const PRINTS: &str = concat!(
        r#"(!?/[^/]*/|NF|\$[12]|&&|[\s\d!<>~"]|[!=<>]=)*\{\s*printf?\s+(\$1\b|"[^"]*")(\$1\b|"[^"]*"|NR|length\(\$2\)|[\s,]|"#,
        r#"\((\$2|length\(\$2\))[\s\d!=<>"]*\?\s*"[^"]*"\s*:\s*"[^"]*"\s*\))*;?\s*\}\s*$"#,
    );
    let awk = Options::new("F= v= f=").read(&stage.args);
    let start = match awk.value("F") {
        Some(separator) if separator == "=" => "^",
        _ => SPLITS,
    };
    let prints_names = |code| is_match(&format!("{start}{PRINTS}"), code);
    !awk.has("f") && awk.operands.first().is_some_and(prints_names)
}

/// The blocks of PowerShell that keep what stands before the first `=` of a line.
const PRINTS_NAME: &str = concat!(
    r#"(?i)^\{\s*((\(\$_\s+-split\s*['"]=['"](,\s*2)?\)|\$_\.split\(['"]=['"](,\s*2)?\))\[0\](\.trim\(\))?|"#,
    r#"\$_\s+-replace\s*['"]=\.[*+]\$?['"](\s*,\s*['"][^$'"]*['"])?)\s*\}$"#,
);
