//! Text that is run as code: scripts, substitutions, functions and aliases.

use std::mem;

use super::certainty::Ended;
use super::{Failure, Walk};
use crate::{Dialect, GapKind, Invocation, Origin, Word, limits, syntax};

/// The first of the private-use characters that stand for unknown parts while a script is parsed.
const STAND_IN: u32 = 0xF_0000;
/// The byte that each of them starts with.
const STAND_IN_BYTE: u8 = 0xF3;

impl Walk<'_> {
    /// Reads `text` in the current shell.
    pub(super) fn source(&mut self, text: &str) -> Failure {
        if !self.spend(text.len() * limits::PARSE_COST) {
            return None;
        }
        let budget = syntax::Budget::new(self.work?, self.depth);
        let dialect = if self.state.is_zsh {
            Dialect::Zsh
        } else {
            self.state.dialect
        };
        let node = syntax::parse(text, dialect, &budget);
        self.work = Some(budget.left());
        self.node(&node)
    }

    /// Reads a script that may have unknown parts, as in `sh -c "rm $x"`. Each is parsed as one
    /// character, which [`Self::literal`] turns back.
    pub(super) fn script(&mut self, script: &Word) -> Failure {
        if let Some(hole) = script.first_hole()
            && script.text().trim().len() == hole.span.len()
        {
            self.gap(GapKind::UnknownScript, script.clone());
            self.print(None);
            return None;
        }
        let mut text = String::new();
        let mut start = 0;
        for hole in script.holes() {
            let code = u16::try_from(self.stand_ins.len()).ok();
            let Some(stand_in) = code.and_then(|code| char::from_u32(STAND_IN + u32::from(code)))
            else {
                self.past_limit(limits::SIZE);
                return None;
            };
            self.stand_ins.push(script.slice(hole.span.clone()));
            text.push_str(&script.text()[start..hole.span.start]);
            text.push(stand_in);
            start = hole.span.end;
        }
        text.push_str(&script.text()[start..]);
        self.source(&text)
    }

    /// Reads the script in `file`, or on standard input, as far as the line spells it out.
    pub(super) fn script_file(&mut self, file: Option<&Word>, shell: &Invocation) -> Failure {
        let is_input =
            |file: &&Word| matches!(file.known(), Some("-" | "/dev/stdin" | "/dev/fd/0"));
        if let Some(file) = file.filter(|file| !is_input(file)) {
            if let Some(text) = self.contents(file) {
                return self.script(&text);
            }
            if file.origin() == Some(Origin::Pipe) {
                self.gap(GapKind::UnknownScript, file.clone());
            }
        } else {
            let unknown = self.fed("(input)");
            let input = mem::take(&mut self.input);
            let failure = input.text.as_ref().map(|text| self.script(text));
            self.input = input;
            match failure {
                Some(failure) => return failure,
                None if shell.upstream.is_empty() => {}
                None => self.gap(GapKind::UnknownScript, unknown),
            }
        }
        self.print(None);
        None
    }

    fn stand_in(&self, c: char) -> Option<&Word> {
        self.stand_ins
            .get(u32::from(c).checked_sub(STAND_IN)? as usize)
    }

    /// Whether `text` starts with an unknown part of the script that holds it.
    pub(super) fn is_stand_in(&self, text: &str) -> bool {
        text.chars()
            .next()
            .is_some_and(|c| self.stand_in(c).is_some())
    }

    pub(super) fn has_stand_ins(&self, text: &str) -> bool {
        !self.stand_ins.is_empty() && text.as_bytes().contains(&STAND_IN_BYTE)
    }

    /// Text from a script, with its unknown parts put back.
    pub(super) fn literal(&mut self, text: &str) -> Word {
        if !self.has_stand_ins(text) {
            return text.into();
        }
        let mut word = Word::default();
        for c in text.chars() {
            let before = word.text().len();
            match self.stand_in(c) {
                Some(unknown) => word.push(unknown),
                None => word.push_str(c.encode_utf8(&mut [0; 4])),
            }
            if !self.spend(word.text().len() - before) {
                break;
            }
        }
        word
    }

    /// Reads a substitution, and returns what it prints if that is known.
    pub(super) fn substitute(&mut self, script: &syntax::Node) -> Option<Word> {
        let outer = mem::replace(&mut self.is_substituted, true);
        let text = self.deeper(|walk| walk.captured(|walk| _ = walk.node(script)));
        self.is_substituted = outer;
        text
    }

    /// Reads the alias or function that `words` call, if there is one, and says whether it is
    /// certain to be defined.
    pub(super) fn call_defined(&mut self, words: &[Word]) -> Option<(Failure, bool)> {
        let name = self.key(words.first()?.known()?);
        let running = self.calls.iter().find(|(running, _)| *running == name);
        let running = running.map(|&(_, forks)| forks);
        if let Some(alias) = self.state.aliases.get(&name).filter(|_| running.is_none()) {
            let mut script = Word::clone(&alias.value);
            for word in &words[1..] {
                script.push_str(" ");
                script.push(
                    &if self.state.dialect == Dialect::Bash || word.text().contains(' ') {
                        word.quoted()
                    } else {
                        word.clone()
                    },
                );
            }
            self.calls.push((name.into_owned(), self.forks));
            self.deeper(|walk| walk.subshell(|walk| walk.script(&script)));
            self.calls.pop();
            // A shell with no terminal may ignore aliases, so the plain command counts too.
            return Some((None, false));
        }
        let function = self.state.functions.get(&name)?.clone();
        if let Some(forks) = running {
            if self.forks > forks + 1 {
                self.gap(GapKind::ForkBomb, words[0].clone());
            }
            // The body is being read already, but not with these arguments.
            if self
                .calls
                .iter()
                .filter(|(running, _)| *running == name)
                .count()
                > 1
            {
                self.print(None);
                return Some((None, true));
            }
        }
        self.calls.push((name.into_owned(), self.forks));
        let positional = self.state.positional.replace(words.into());
        let outer = mem::take(&mut self.jumps);
        let before = self.state.variables.clone();
        let locals = self.locals.len();
        let (line, ended) = (self.line, self.ended);
        self.deeper(|walk| walk.body(&function.value));
        self.line = line;
        if self.ended == Some(Ended::Function) {
            self.ended = ended;
        }
        let returned = mem::replace(&mut self.jumps, outer).from_function;
        self.merge(returned);
        for name in self.locals.split_off(locals) {
            let cost = self.state.variables.put(&name, before.get(&name).cloned());
            self.spend(cost);
        }
        self.state.positional = positional;
        self.calls.pop();
        Some((None, function.certain))
    }

    /// A name as it is stored. Only Bash tells letter case apart.
    pub(super) fn key<'n>(&self, name: &'n str) -> std::borrow::Cow<'n, str> {
        match self.state.dialect {
            Dialect::Bash => name.into(),
            _ => name.to_ascii_uppercase().into(),
        }
    }
}
