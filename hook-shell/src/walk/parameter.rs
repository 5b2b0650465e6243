//! `$name` and `${name…}`.

use super::Walk;
use crate::pattern::Pattern;
use crate::syntax::{Expansion, Operator, Part};
use crate::{Origin, Word};

impl Walk<'_> {
    /// The values of a parameter that `ends` its word or not. `None` if they are unknown.
    pub(super) fn parameter(
        &mut self,
        name: &str,
        index: Option<&[Part]>,
        operator: Option<&Operator>,
        ends: bool,
    ) -> Option<Vec<Word>> {
        let index = index.map(|index| self.value(index));
        let index = index.as_ref().map_or(name, Word::text);
        let all = self.variable(name);
        let set = all.is_some();
        // A variable that may be unset is harmless alone, but not in `$dir/*`.
        let doubtful = self
            .state
            .variables
            .get(&self.key(name))
            .is_some_and(|entry| !entry.certain);
        let checked = operator.is_some_and(|operator| operator.symbol.ends_with('?'));
        let all = all.filter(|_| !doubtful || checked || ends && operator.is_none());
        let whole = matches!(index, "@" | "*")
            || self.state.dialect == crate::Dialect::PowerShell && index == name;
        let values = all.and_then(|all| match index.parse::<usize>() {
            _ if whole => Some(all.to_vec()),
            _ if self.state.is_zsh => super::zsh::picked(&all, index),
            _ if index == name => Some(all.first().cloned().into_iter().collect()),
            Ok(_) if all.iter().any(|item| item.known().is_none()) => None,
            Ok(at) => Some(all.get(at).cloned().into_iter().collect()),
            Err(_) => None,
        });
        let mut values = match operator {
            Some(operator) => self.operate(name, values, set, whole, operator)?,
            None => values?,
        };
        if index == "*" || values.is_empty() && !whole {
            values = vec![Word::join(&values, " ")];
        }
        Some(values)
    }

    /// The `word` of `${name:-word}` or `${name:+word}`, if that is what the expansion gives.
    pub(super) fn chosen_operand<'e>(&self, expansion: &'e Expansion) -> Option<&'e [Part]> {
        let Expansion::Parameter {
            name,
            index,
            operator: Some(operator),
        } = expansion
        else {
            return None;
        };
        let whole = index
            .as_deref()
            .is_none_or(|index| matches!(index, [Part::Bare(all)] if all == "@"));
        let missing = is_missing(
            self.variable(name).as_deref().unwrap_or_default(),
            operator.symbol,
        );
        (whole && operator.symbol.ends_with(if missing { '-' } else { '+' }))
            .then_some(&operator.operand)
    }

    fn operate(
        &mut self,
        name: &str,
        values: Option<Vec<Word>>,
        set: bool,
        whole: bool,
        operator: &Operator,
    ) -> Option<Vec<Word>> {
        let symbol = operator.symbol;
        let is_pattern = symbol.starts_with(['#', '%', '/']);
        let operand = self.joined(&operator.operand, is_pattern);
        let replacement = self.value(&operator.replacement);
        let missing = values
            .as_ref()
            .map_or(!set, |values| is_missing(values, symbol));
        match symbol {
            // zsh's filter, whose pattern is not followed.
            ":" if operand.text().starts_with('#') => None,
            ":-" | "-" if missing => Some(vec![operand]),
            ":=" | "=" if missing => {
                self.assign(name, vec![operand.clone()]);
                Some(vec![operand])
            }
            ":+" | "+" => Some(if missing { Vec::new() } else { vec![operand] }),
            ":-" | "-" | ":=" | "=" | ":?" | "?" => values,
            // In zsh a string is a list of one item, and keeps its letters.
            ":" if whole && !(self.state.is_zsh && name != "@" && values.as_ref()?.len() == 1) => {
                let values = values?;
                let skipped = usize::from(matches!(name, "@" | "*"));
                let range = substring(operand.known()?, values.len() + skipped)?;
                let range = range.start.saturating_sub(skipped)..range.end.saturating_sub(skipped);
                Some(values.get(range)?.to_vec())
            }
            _ => {
                let edit = |value: &Word| {
                    let (length, width) = (
                        value.text().len(),
                        operand.text().len() + replacement.text().len(),
                    );
                    let passes = if symbol == "#" || symbol == "##" || !is_pattern {
                        1
                    } else {
                        length
                    };
                    let affordable =
                        self.spend(length.saturating_mul(passes).saturating_mul(width + 1) / 4);
                    affordable.then(|| edit(value, symbol, &operand, &replacement))?
                };
                values?.iter().map(edit).collect()
            }
        }
    }

    /// The items of a variable or a special parameter: none if it is unset. `None` if unknown.
    pub(super) fn variable(&self, name: &str) -> Option<std::rc::Rc<[Word]>> {
        let state = &self.state;
        let key = self.key(name);
        if let Some(entry) = state.variables.get(&key) {
            return Some(entry.value.clone());
        }
        if let Ok(at) = name.parse::<usize>() {
            let positional = state.positional.as_ref()?;
            // An unknown word may stand for several, or none.
            let shifted = positional
                .iter()
                .take(at)
                .skip(1)
                .any(|word| word.origin() == Some(Origin::Fed));
            return match positional.get(at) {
                None if shifted || at == 0 => None,
                word => Some(word.cloned().into_iter().collect()),
            };
        }
        let exported = state.exported.get(&key);
        let word = match &*key {
            "@" | "*" => {
                return Some(
                    state
                        .positional
                        .as_ref()?
                        .get(1..)
                        .unwrap_or_default()
                        .into(),
                );
            }
            "#" if let Some([_, words @ ..]) = state.positional.as_deref()
                && words.iter().all(|word| word.known().is_some()) =>
            {
                words.len().to_string().into()
            }
            "PWD" => Word::from_path(state.place.pwd()?),
            "OLDPWD" => Word::from_path(state.previous.as_ref()?.pwd()?),
            "$" | "!" | "?" | "#" | "RANDOM" | "SRANDOM" | "BASHPID" | "PPID" | "UID" | "EUID"
            | "SECONDS" | "EPOCHSECONDS" | "LINENO" => {
                Word::unknown(&format!("${name}"), Origin::Number, 0..0)
            }
            _ if exported.is_some() => Word::clone(&exported?.value),
            "HOME" | "USERPROFILE" if self.home().is_some() => Word::from_path(&self.home()?),
            // Windows always sets these, so a line for its shells can rely on them.
            "TEMP" | "TMP" if state.dialect != crate::Dialect::Bash && state.inherits => self
                .inherited(&key)
                .map_or_else(|| Word::from_path(&std::env::temp_dir()), Word::from),
            "IFS" => " \t\n".into(),
            "_" | "-" | "" => return None,
            _ => self
                .inherited(name)
                .or_else(|| self.inherited(&key))?
                .into(),
        };
        Some([word].into())
    }

    pub(super) fn inherited(&self, name: &str) -> Option<String> {
        self.state.inherits.then(|| (self.context.env)(name))?
    }
}

/// With a colon in its `symbol`, an operator takes an empty value for a missing one.
fn is_missing(values: &[Word], symbol: &str) -> bool {
    values.is_empty() || symbol.starts_with(':') && values.iter().all(Word::is_empty)
}

/// Applies an operator that changes the text.
fn edit(value: &Word, symbol: &str, operand: &Word, replacement: &Word) -> Option<Word> {
    let Some(text) = value.known() else {
        // `${dir%/}` only tidies, so what is known of the value still holds.
        let tidies = symbol.starts_with('%') && operand == "/";
        let kept = value.text().strip_suffix('/').unwrap_or(value.text());
        return tidies.then(|| value.slice(0..kept.len()));
    };
    // A class with quotes inside it is not put together.
    if operand.origin().is_some() || operand.text().contains('[') && !operand.is_glob() {
        return None;
    }
    let pattern = Pattern::new(operand);
    let lengths = |at: usize| pattern.matching_prefixes(&text[at..], false);
    let starts = || text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let reaches_end = |at: &usize| lengths(*at).last() == Some(&(text.len() - at));
    let splice = |start: usize, end: usize| {
        let mut word = value.slice(0..start);
        word.push(replacement);
        word.push_str(&text[end..]);
        word
    };
    let first = text.chars().next().map_or(0, char::len_utf8);
    let edited = match symbol {
        "#" => lengths(0).first().map(|&end| splice(0, end)),
        "##" | "/#" => lengths(0).last().map(|&end| splice(0, end)),
        "%" => starts()
            .rfind(reaches_end)
            .map(|start| splice(start, text.len())),
        "%%" | "/%" => starts()
            .find(reaches_end)
            .map(|start| splice(start, text.len())),
        "/" | "//" => {
            let (mut word, mut copied) = (Word::default(), 0);
            for at in starts() {
                let open = at >= copied && (symbol == "//" || copied == 0);
                if let Some(&length @ 1..) = open
                    .then(|| lengths(at))
                    .as_ref()
                    .and_then(|all| all.last())
                {
                    word.push(&value.slice(copied..at));
                    word.push(replacement);
                    copied = at + length;
                }
            }
            word.push(&value.slice(copied..text.len()));
            Some(word)
        }
        "^^" => Some(text.to_uppercase().into()),
        ",," => Some(text.to_lowercase().into()),
        "^" => Some((text[..first].to_uppercase() + &text[first..]).into()),
        "," => Some((text[..first].to_lowercase() + &text[first..]).into()),
        _ => {
            let range = substring(operand.known()?, text.chars().count())?;
            Some(
                text.chars()
                    .take(range.end)
                    .skip(range.start)
                    .collect::<String>()
                    .into(),
            )
        }
    };
    Some(edited.unwrap_or_else(|| value.clone()))
}

/// The range that `offset` or `offset:length` picks out of `count` items.
fn substring(operand: &str, count: usize) -> Option<std::ops::Range<usize>> {
    let position = |text: &str, from: usize| {
        let number: isize = text.trim_matches([' ', '(', ')']).parse().ok()?;
        Some(
            if number < 0 { count } else { from }
                .saturating_add_signed(number)
                .min(count),
        )
    };
    let (offset, length) = operand
        .split_once(':')
        .map_or((operand, None), |(a, b)| (a, Some(b)));
    let start = position(offset, 0)?;
    let end = length.map_or(Some(count), |length| position(length, start))?;
    Some(start..end.max(start))
}
