//! From tokens to words: `~`, substitutions, splitting and wildcards.

use std::mem;

use super::{Walk, braces, zsh};
use crate::syntax::{Edit, Expansion, Part, Token};
use crate::{Dialect, Origin, Word, limits};

/// The words that one token has made so far.
#[derive(Default)]
struct Fields {
    done: Vec<Word>,
    /// `None` until something, if only `""`, starts the next word.
    open: Option<Word>,
}

impl Fields {
    fn push(&mut self, word: Word) {
        match &mut self.open {
            Some(open) => open.push(&word),
            None => self.open = Some(word),
        }
    }

    fn end(&mut self) {
        self.done.extend(self.open.take());
    }
}

impl Walk<'_> {
    /// As [`Self::words`], but the `NAME=value` after `export` and its kin stays whole.
    pub(super) fn command_words(&mut self, tokens: &[Token]) -> Vec<Word> {
        let name = tokens.first().map(|name| &*name.source);
        if !matches!(
            name,
            Some("export" | "declare" | "typeset" | "local" | "readonly")
        ) {
            return self.words(tokens);
        }
        let mut words = Vec::new();
        for token in tokens {
            match (token.assignment_target(), token.parts.last()) {
                (Some(target), Some(Part::Array(_))) => {
                    self.assignment(token);
                    words.push(target.trim_end_matches('+').into());
                }
                (Some(target), _) => {
                    let mut word = Word::from(format!("{target}="));
                    word.push(&self.assigned_value(token));
                    words.push(word.with_source(&token.source));
                }
                (None, _) => self.expand(token, &mut words),
            }
        }
        words
    }

    pub(super) fn words(&mut self, tokens: &[Token]) -> Vec<Word> {
        let mut words = Vec::with_capacity(tokens.len());
        for token in tokens {
            self.expand(token, &mut words);
        }
        words
    }

    fn expand(&mut self, token: &Token, words: &mut Vec<Word>) {
        if !self.spend(token.source.len() + limits::PART_COST) {
            return;
        }
        let first = words.len();
        let mut fields = Fields {
            done: mem::take(words),
            open: None,
        };
        if self.state.dialect != Dialect::Bash || !braces::present(&token.parts) {
            self.fields(&token.parts, &mut fields);
            fields.end();
        } else if let Some(variants) = braces::expand(&token.parts) {
            for parts in variants {
                if self.spend(token.source.len() + limits::WORD_COST) {
                    self.fields(&parts, &mut fields);
                    fields.end();
                }
            }
        } else {
            self.spend(limits::BRACE_TEXT);
            self.past_limit("brace expansion");
            self.value(&token.parts);
            fields.done.push(Word::variable(&token.source));
        }
        *words = fields.done;
        let source = match self.has_stand_ins(&token.source) {
            true => self.literal(&token.source).text().into(),
            false => token.source.clone(),
        };
        for word in &mut words[first..] {
            word.globbing.add(self.state.globbing);
            *word = self.disk.mark_temp(mem::take(word).with_source(&source));
        }
    }

    fn fields(&mut self, parts: &[Part], fields: &mut Fields) {
        for (index, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) => {
                    let wide =
                        (self.state.has_extended_globs).then(|| zsh::without_exclusions(text));
                    let text = wide.as_ref().unwrap_or(text);
                    let word = self.bare_text(text, index == 0, parts.len() == 1);
                    fields.push(word);
                }
                Part::Quoted(text) => fields.push(self.literal(text)),
                Part::Qualifiers(text) => zsh::qualify(fields.open.get_or_insert_default(), text),
                Part::Array(tokens) => {
                    fields.end();
                    fields.done.extend(self.words(tokens));
                }
                Part::Expansion {
                    kind,
                    shown,
                    quoted,
                } => {
                    if let Some(operand) = self.chosen_operand(kind).filter(|_| !quoted) {
                        self.deeper(|walk| walk.operand_fields(operand, fields));
                        continue;
                    }
                    let values = self.expansion(kind, shown, index + 1 == parts.len());
                    if let Expansion::Edited(_, edits) = &**kind
                        && edits.iter().any(|edit| matches!(edit, Edit::Each))
                    {
                        return self
                            .deeper(|walk| walk.each_with(values, &parts[index + 1..], fields));
                    }
                    for (index, value) in values.into_iter().enumerate() {
                        if index > 0 {
                            fields.end();
                        }
                        match quoted {
                            true => fields.push(value),
                            false if self.splits(kind) => self.split(&value, fields),
                            false if value.is_empty() => {}
                            false => fields.push(value),
                        }
                    }
                }
            }
        }
    }

    /// Puts each of the `values` between the word so far and the `rest`, as zsh's `a${^list}b` does.
    fn each_with(&mut self, values: Vec<Word>, rest: &[Part], fields: &mut Fields) {
        let start = fields.open.take();
        let size = start.as_ref().map_or(0, |start| start.text().len());
        let size = rest.iter().fold(size, |size, part| match part {
            Part::Bare(text) | Part::Quoted(text) => size + text.len() + limits::PART_COST,
            _ => size + limits::PART_COST,
        });
        for value in values {
            if !self.spend(size + limits::WORD_COST) {
                return;
            }
            fields.open = start.clone();
            fields.push(value);
            self.fields(rest, fields);
            fields.end();
        }
    }

    fn splits(&self, kind: &Expansion) -> bool {
        self.state.splits_parameters || matches!(kind, Expansion::Command(_))
    }

    /// The `word` of `${name:+word}` is split where it is not quoted, as in `${x:+-f "$x"}`.
    fn operand_fields(&mut self, parts: &[Part], fields: &mut Fields) {
        for part in parts {
            match part {
                Part::Bare(text) if text.contains(' ') && self.state.splits_parameters => {
                    let text = self.literal(text);
                    self.split(&text, fields);
                }
                _ => self.fields(std::slice::from_ref(part), fields),
            }
        }
    }

    fn split(&mut self, value: &Word, fields: &mut Fields) {
        let separators = self
            .state
            .variables
            .get("IFS")
            .and_then(|ifs| ifs.value.first()?.known());
        let separators = separators.unwrap_or(" \t\n").to_owned();
        for (index, piece) in value.split(|c| separators.contains(c)).enumerate() {
            if !self.spend(limits::WORD_COST) {
                return;
            }
            if index > 0 {
                fields.end();
            }
            if !piece.is_empty() {
                fields.push(if self.state.is_zsh {
                    piece
                } else {
                    piece.into_pattern()
                });
            }
        }
    }

    /// The parts as one word, with no splitting and no wildcards.
    pub(super) fn value(&mut self, parts: &[Part]) -> Word {
        self.joined(parts, false)
    }

    /// The parts as one word, in which unquoted wildcards act if it is a `pattern`.
    pub(super) fn joined(&mut self, parts: &[Part], pattern: bool) -> Word {
        let mut word = Word::default();
        for (index, part) in parts.iter().enumerate() {
            let (next, quoted) = match part {
                Part::Quoted(text) | Part::Qualifiers(text) => (self.literal(text), true),
                Part::Bare(text) => match self.tilde(text, parts.len() == 1).filter(|_| index == 0)
                {
                    Some((mut home, rest)) => {
                        home.push(&self.literal(rest));
                        (home, false)
                    }
                    None => (self.literal(text), false),
                },
                Part::Array(tokens) => (Word::join(&self.words(tokens), " "), true),
                Part::Expansion {
                    kind,
                    shown,
                    quoted,
                } => {
                    let values = self.expansion(kind, shown, index + 1 == parts.len());
                    (Word::join(&values, " "), *quoted)
                }
            };
            if !self.spend(next.text().len() + 1) {
                break;
            }
            word.push(&if pattern && !quoted {
                next.into_pattern()
            } else {
                next
            });
        }
        word
    }

    /// What a substitution gives: its output, which in PowerShell is one item for each line.
    fn output_values(&mut self, text: &Word) -> Vec<Word> {
        let text = text.slice(0..text.text().trim_end_matches('\n').len());
        match self.state.dialect {
            Dialect::Bash => vec![text],
            _ if text.is_empty() => Vec::new(),
            _ => text
                .split(|c| c == '\n')
                .take_while(|_| self.spend(limits::WORD_COST))
                .collect(),
        }
    }

    /// The values of one expansion: several or none for an array. It `ends` the word or not.
    fn expansion(&mut self, kind: &Expansion, shown: &str, ends: bool) -> Vec<Word> {
        let first = self.next_index();
        let origin = match kind {
            Expansion::Parameter {
                name,
                index,
                operator,
            } => {
                let (index, operator) = (index.as_deref(), operator.as_ref());
                match self.deeper(|walk| walk.parameter(name, index, operator, ends)) {
                    Some(values) => {
                        let size = values
                            .iter()
                            .map(|value| value.text().len() + limits::PART_COST);
                        return if self.spend(size.sum()) {
                            values
                        } else {
                            Vec::new()
                        };
                    }
                    None => Origin::Variable,
                }
            }
            Expansion::Command(script) => match self.substitute(script) {
                Some(text) => return self.output_values(&text),
                None => Origin::Output,
            },
            Expansion::Process(script) => {
                if let Some(text) = self.substitute(script) {
                    self.disk.note_pipe(first..self.next_index(), text);
                }
                Origin::Pipe
            }
            Expansion::Number(parts) => {
                let expression = self.deeper(|walk| walk.value(parts));
                self.calculate(expression.text());
                Origin::Number
            }
            Expansion::Edited(parts, edits) => {
                let mut fields = Fields::default();
                self.deeper(|walk| walk.fields(parts, &mut fields));
                fields.end();
                match self.edited(fields.done, edits) {
                    Some(values) => return values,
                    None => Origin::Variable,
                }
            }
            Expansion::Opaque(parts) => {
                self.deeper(|walk| walk.value(parts));
                Origin::Variable
            }
        };
        let shown = self.literal(shown);
        self.spend(shown.text().len());
        let producers = Some(first..self.next_index()).filter(|range| !range.is_empty());
        vec![Word::unknown(
            shown.text(),
            origin,
            producers.unwrap_or_default(),
        )]
    }
}
