//! The `sed` and `awk` programs that can only print.

/// `sed` writes with `-i`, with the commands `w` and `e`, and with the flags of those names on `s`.
pub(super) fn sed_only_prints(words: &[&str]) -> bool {
    let (mut scripts, mut operands) = (Vec::new(), Vec::new());
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        match word.strip_prefix('-') {
            Some("e" | "ne") => scripts.extend(words.next()),
            Some(letters) if letters.chars().all(|it| "nErsuz".contains(it)) => {}
            Some(_) => return false,
            None => operands.push(word),
        }
    }
    if scripts.is_empty() {
        scripts.extend(operands.first());
    }
    scripts.into_iter().all(|it| read_script(it).is_some())
}

/// `None` at the first thing that is not an address or a harmless command.
fn read_script(mut rest: &str) -> Option<()> {
    loop {
        rest = rest.trim_start_matches(|it| "0123456789,$+~!;{} \t\n=dDgGhHlnNpPqQx".contains(it));
        let mut characters = rest.chars();
        rest = match characters.next() {
            None => return Some(()),
            Some('/') => after_pattern(characters.as_str(), '/')?,
            Some('s') => {
                let delimiter = characters.next().filter(|it| "/|#,:@!%".contains(*it))?;
                let replacement = after_pattern(characters.as_str(), delimiter)?;
                let (_, flags) = split_at_delimiter(replacement, delimiter)?;
                flags.trim_start_matches(|it| "0123456789gpiI".contains(it))
            }
            Some(_) => return None,
        };
    }
}

/// Some `sed`s read on past a delimiter in brackets, so each bracket has to be closed before it.
fn after_pattern(text: &str, delimiter: char) -> Option<&str> {
    let (pattern, rest) = split_at_delimiter(text, delimiter)?;
    let is_closed = pattern.matches('[').count() == pattern.matches(']').count()
        && pattern.rfind('[') <= pattern.rfind(']');
    (is_closed && !pattern.contains("[]") && !pattern.contains("[^]")).then_some(rest)
}

fn split_at_delimiter(text: &str, delimiter: char) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    text.split_once(|character| {
        let ends = character == delimiter && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        ends
    })
}

/// `awk` writes by `print >`, by a pipe, by `system`, and by what `-f`, `-i` or `@` loads.
pub(super) fn awk_only_prints(words: &[&str]) -> bool {
    match words {
        ["-F" | "-v", _, rest @ ..] => awk_only_prints(rest),
        [option, rest @ ..] if option.starts_with("-F") => awk_only_prints(rest),
        [program, files @ ..] => {
            let (_, from_first_print) = program.split_once("print").unwrap_or_default();
            let is_option = |word: &&str| word.starts_with('-');
            !is_option(program)
                && !files.iter().any(is_option)
                && !from_first_print.contains('>')
                && !program.contains("system")
                && !program.replace("||", "").contains(['|', '@'])
        }
        [] => false,
    }
}
