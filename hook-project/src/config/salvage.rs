//! Reading a file that has a fault entry by entry, so that the sound entries still apply.
//!
//! An entry is kept whole or not at all, because a rule without one of its conditions would match
//! more than its author meant. The keys of `[guard]` and `[journal]` each stand alone.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, Deserializer, Error, ValueDeserializer};

use super::RuleDecision;
use super::file::File;

/// More than this help nobody, and a file that is no TOML at all has one on each line.
const MOST_FAULTS: usize = 20;

/// A sound part of a file. Its spans count from `offset`.
pub(super) struct Piece {
    pub(super) offset: usize,
    pub(super) file: File,
}

pub(super) struct Fault {
    pub(super) offset: usize,
    pub(super) message: String,
    pub(super) is_syntax: bool,
    /// Whether what was left out could have denied a call.
    pub(super) may_hide_a_denial: bool,
}

pub(super) fn salvage(text: &str) -> (Vec<Piece>, Vec<Fault>) {
    let mut found = Salvage::default();
    match DeTable::parse(text) {
        Ok(table) => found.table(table.into_inner()),
        Err(error) => {
            for range in sections(text) {
                found.offset = range.start;
                found.section(&text[range]);
            }
            // Two sections can be sound apart and not together, as with a second `[guard]`.
            if !found.faults.iter().any(|fault| fault.is_syntax) {
                found.offset = 0;
                found.fault(&error, true, true);
            }
        }
    }
    // A fault that matters to the guard must not be among those that are cut.
    (found.faults).sort_by_key(|fault| !fault.may_hide_a_denial);
    found.faults.truncate(MOST_FAULTS);
    (found.pieces, found.faults)
}

#[derive(Default)]
struct Salvage {
    /// Where the text that is being read starts in the file.
    offset: usize,
    pieces: Vec<Piece>,
    faults: Vec<Fault>,
}

impl Salvage {
    fn section(&mut self, text: &str) {
        let (table, errors) = DeTable::parse_recoverable(text);
        let mut table = table.into_inner();
        let Some(error) = errors.iter().min_by_key(|error| start_of(error)) else {
            return self.table(table);
        };
        let name = header(text).unwrap_or_default();
        self.fault(error, true, can_deny(name, |key| text.contains(key)));
        // The parser has guessed at the broken lines, so only keys on other lines are kept.
        let is_sound = |key: &Spanned<DeString>, value: &Spanned<DeValue>| {
            let end = value.span().end.max(key.span().end);
            let rest = text.get(end..).unwrap_or_default();
            let lines = key.span().start..=end + rest.find('\n').unwrap_or(rest.len());
            !errors.iter().any(|error| lines.contains(&start_of(error)))
        };
        match table.get_mut(name).map(Spanned::get_mut) {
            _ if errors.len() > MOST_FAULTS => return,
            Some(DeValue::Table(keys)) if has_lone_keys(name) => retain(keys, is_sound),
            // Above the first header. An entry there that is written as `rule = [{ … }]` is dropped.
            None if name.is_empty() => retain(&mut table, is_sound),
            _ => match above_stray_lines(text, start_of(error)) {
                Some(entry) => table = entry,
                None => return,
            },
        }
        self.table(table);
    }

    fn table(&mut self, table: DeTable) {
        for (name, value) in table {
            let span = value.span();
            let alone = |value| Spanned::new(span.clone(), value);
            match value.into_inner() {
                DeValue::Array(items) if !items.is_empty() => {
                    for item in items {
                        let denies = entry_can_deny(name.get_ref(), &item);
                        let list = DeValue::Array([item].into_iter().collect());
                        self.read(&name, alone(list), denies);
                    }
                }
                DeValue::Table(mut keys) if has_lone_keys(name.get_ref()) => {
                    let denies =
                        entry_can_deny(name.get_ref(), &alone(DeValue::Table(keys.clone())));
                    retain(&mut keys, |key, value| {
                        let pair = DeTable::from_iter([(key.clone(), value.clone())]);
                        let tried = file_of(&name, alone(DeValue::Table(pair)));
                        (tried.inspect_err(|error| self.fault(error, false, denies))).is_ok()
                    });
                    self.read(&name, alone(DeValue::Table(keys)), denies);
                }
                whole => {
                    let whole = alone(whole);
                    let denies = entry_can_deny(name.get_ref(), &whole);
                    self.read(&name, whole, denies);
                }
            }
        }
    }

    fn read(&mut self, name: &Spanned<DeString>, value: Spanned<DeValue>, denies: bool) {
        let offset = self.offset;
        match file_of(name, value) {
            Ok(file) => self.pieces.push(Piece { offset, file }),
            Err(error) => self.fault(&error, false, denies),
        }
    }

    fn fault(&mut self, error: &Error, is_syntax: bool, may_hide_a_denial: bool) {
        let offset = self.offset + start_of(error);
        // A misspelt table is one fault, however many entries it has.
        if self.faults.last().is_none_or(|last| last.offset != offset) {
            self.faults.push(Fault {
                offset,
                message: error.message().to_owned(),
                is_syntax,
                may_hide_a_denial,
            });
        }
    }
}

/// The entry above the broken line, if nothing from there on could be one of its keys. Such lines
/// are a merge's markers, or a comment without its `#`.
fn above_stray_lines(section: &str, broken_at: usize) -> Option<DeTable<'_>> {
    let (entry, rest) = section.split_at(section.get(..broken_at)?.rfind('\n')?);
    // The message about a key that the table lacks lists those that it has.
    let header = entry.lines().next()?;
    let unknown = toml::from_str::<File>(&format!("{header}\n_ = 0")).err()?;
    let keys = || unknown.message().split('`').skip(3).step_by(2);
    let is_stray = |line: &str| {
        let line = line.trim_start().trim_start_matches(['"', '\'', '[']);
        let is_of_a_key = |c: char| c.is_alphanumeric() || c == '_';
        let (word, after) = line.split_at(line.find(|c| !is_of_a_key(c)).unwrap_or(line.len()));
        word.is_empty()
            || !after.trim_start().starts_with(['=', ':', '.'])
                && super::closest(word, keys()).is_none()
    };
    let has_inner_table = entry.lines().skip(1).any(|it| it.trim().starts_with('['));
    let is_whole = !has_inner_table && rest.lines().all(is_stray);
    is_whole.then(|| Some(DeTable::parse(entry).ok()?.into_inner()))?
}

fn file_of<'a>(name: &Spanned<DeString<'a>>, value: Spanned<DeValue<'a>>) -> Result<File, Error> {
    let table = Spanned::new(name.span(), DeTable::from_iter([(name.clone(), value)]));
    File::deserialize(Deserializer::from(table))
}

fn retain<'a>(
    table: &mut DeTable<'a>,
    mut keeps: impl FnMut(&Spanned<DeString<'a>>, &Spanned<DeValue<'a>>) -> bool,
) {
    let pairs = std::mem::take(table).into_iter();
    *table = pairs.filter(|(key, value)| keeps(key, value)).collect();
}

fn start_of(error: &Error) -> usize {
    error.span().map_or(0, |span| span.start)
}

/// Whether an entry has this key, perhaps misspelt.
fn has(entry: &Spanned<DeValue>, key: &str) -> bool {
    let mut keys = entry
        .get_ref()
        .as_table()
        .into_iter()
        .flat_map(DeTable::keys);
    keys.any(|written| super::closest(written.get_ref(), [key]).is_some())
}

fn has_lone_keys(table: &str) -> bool {
    matches!(table, "guard" | "journal")
}

/// Keys that deny calls. One that is added at the end of a file lands in whichever table is last.
const DENYING_KEYS: [&str; 5] = [
    "include",
    "strict",
    "protected_branches",
    "secrets",
    "read_only",
];

/// As [`can_deny`], for an entry whose keys could be read.
fn entry_can_deny(table: &str, entry: &Spanned<DeValue>) -> bool {
    let value = |key: &str| entry.get_ref().as_table()?.get(key);
    let read = |word: &Spanned<DeValue>| {
        <RuleDecision as Deserialize>::deserialize(ValueDeserializer::from(word.clone())).ok()
    };
    let only_tells = table == "rule"
        && value("decision")
            .and_then(read)
            .is_some_and(|it| !it.stops());
    DENYING_KEYS.iter().any(|key| value(key).is_some())
        || !only_tells && can_deny(table, |key| has(entry, key))
}

/// Whether an entry of this table could deny a call. One of a table that is not known might.
fn can_deny(table: &str, has: impl Fn(&str) -> bool) -> bool {
    match table {
        "format" | "lint" | "context" | "learning" | "journal" => false,
        "check" => has("before"),
        "skill" => has("require"),
        _ => true,
    }
}

/// The text before the first header, and each header with the lines below it.
fn sections(text: &str) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    let (mut offset, mut is_in_string) = (0, false);
    let quotes = |text: &str| text.matches("'''").count() + text.matches("\"\"\"").count();
    // A long string that is never closed would otherwise swallow the rest of the file.
    let strings_are_closed = quotes(text).is_multiple_of(2);
    for line in text.split_inclusive('\n') {
        if !is_in_string && header(line).is_some() {
            starts.push(offset);
        }
        is_in_string ^= strings_are_closed && !quotes(line).is_multiple_of(2);
        offset += line.len();
    }
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    starts
        .iter()
        .zip(ends)
        .map(|(start, end)| *start..end)
        .collect()
}

/// The name in a line such as `[guard]` or `[[rule]`. `[rule.when]` belongs to the entry above it.
fn header(text: &str) -> Option<&str> {
    let inside = text.lines().next()?.trim().strip_prefix('[')?;
    let name = inside.trim_start_matches('[').split(']').next()?.trim();
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic())).then_some(name)
}
