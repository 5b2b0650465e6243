//! Assignments, and the builtins that set variables.

use super::{Failure, Walk};
use crate::syntax::{OWN, Part, Token, is_name};
use crate::{Dialect, Invocation, Options, Word, limits};

impl Walk<'_> {
    pub(super) fn assign(&mut self, name: &str, items: Vec<Word>) {
        let name = self.key(name);
        let state = &self.state;
        let exported = match state.dialect {
            Dialect::Bash => {
                state.exports_all
                    || state.exported.get(&name).is_some()
                    || self.inherited(&name).is_some()
            }
            _ => !name.starts_with(OWN) && !name.starts_with('%'),
        };
        if exported {
            self.set_env(&name, items.first().cloned().unwrap_or_default());
        }
        let cost = self.state.variables.set(&name, items.into());
        self.spend(cost);
    }

    pub(super) fn set_env(&mut self, name: &str, value: Word) {
        let cost = value.text().len() + self.state.exported.set(name, value.into());
        self.spend(cost);
    }

    fn export(&mut self, name: &str) {
        if let Some(items) = self.variable(name) {
            self.set_env(&self.key(name), items.first().cloned().unwrap_or_default());
        }
    }

    /// What follows the `=` of an assignment.
    pub(super) fn assigned_value(&mut self, token: &Token) -> Word {
        let split = token
            .parts
            .iter()
            .enumerate()
            .find_map(|(at, part)| match part {
                Part::Bare(text) => Some((at, text.split_once('=')?.1)),
                _ => None,
            });
        let Some((at, first)) = split else {
            return self.value(&token.parts);
        };
        self.value(&token.parts[..at]);
        let first = (!first.is_empty()).then(|| Part::Bare(first.to_owned()));
        let parts: Vec<Part> = first
            .into_iter()
            .chain(token.parts[at + 1..].iter().cloned())
            .collect();
        self.value(&parts).with_source(&token.source)
    }

    pub(super) fn assignment(&mut self, token: &Token) {
        let target = token.assignment_target().unwrap_or_default();
        match token.parts.last() {
            Some(Part::Array(tokens)) => {
                let mut items = self.words(tokens);
                let name = target.trim_end_matches('+');
                if name != target {
                    let old = self.variable(name).unwrap_or_default();
                    self.spend(
                        old.iter()
                            .map(|item| item.text().len() + limits::WORD_COST)
                            .sum(),
                    );
                    items.splice(..0, old.iter().cloned());
                }
                self.assign(name, items);
            }
            _ => {
                let value = self.assigned_value(token);
                self.assign_target(target, value);
            }
        }
    }

    /// Assigns to `NAME`, `NAME+` or `NAME[index]`.
    fn assign_target(&mut self, target: &str, mut value: Word) {
        let name = variable_name(target);
        if target.contains('[') {
            value = Word::variable(&format!("${name}"));
        } else if target.ends_with('+') {
            let items = self.variable(name).filter(|_| self.state.is_zsh);
            if let Some(items) = items.filter(|items| items.len() > 1) {
                self.spend(
                    items
                        .iter()
                        .map(|item| item.text().len() + limits::WORD_COST)
                        .sum(),
                );
                return self.assign(name, items.iter().cloned().chain([value]).collect());
            }
            let old = self.variable(name).and_then(|items| items.first().cloned());
            value = Word::join([&old.unwrap_or_default(), &value], "");
            self.spend(value.text().len());
        }
        self.assign(name, vec![value]);
    }

    /// Runs `inner` with the `NAME=value` words that stand before a command.
    pub(super) fn with_assignments(
        &mut self,
        tokens: &[Token],
        inner: impl FnOnce(&mut Self) -> Failure,
    ) -> Failure {
        if tokens.is_empty() {
            return inner(self);
        }
        let (variables, exported) = (self.state.variables.clone(), self.state.exported.clone());
        let names = tokens
            .iter()
            .filter_map(Token::assignment_target)
            .map(variable_name);
        for (token, name) in tokens.iter().zip(names.clone()) {
            self.assignment(token);
            self.export(name);
        }
        let mut failure = inner(self);
        let mut cost = 0;
        for state in failure.as_deref_mut().into_iter().chain([&mut self.state]) {
            for name in names.clone() {
                cost += state.variables.put(name, variables.get(name).cloned());
            }
            state.exported = exported.clone();
        }
        self.spend(cost);
        failure
    }

    /// `export`, `declare`, `local` and their kin.
    pub(super) fn declare(&mut self, run: &Invocation) {
        let read = Options::new("").stop_at_operand().read(&run.args);
        if read.has("f") || read.has("p") {
            return;
        }
        let scoped = !matches!(&*run.program, "export" | "readonly") && !read.has("g");
        for word in &read.operands {
            let (target, value) = word
                .split_once('=')
                .map_or((word.clone(), None), |(a, b)| (a, Some(b)));
            let name = variable_name(target.text());
            if !is_name(name) {
                continue;
            }
            if scoped && !self.calls.is_empty() {
                self.locals.push(name.to_owned());
            }
            // These flags make the shell work the value out in ways that are not followed.
            let transformed = ["n", "i", "l", "u", "A"].iter().any(|flag| read.has(flag));
            match value {
                _ if transformed => self.assign(name, vec![Word::variable(&format!("${name}"))]),
                Some(value) => self.assign_target(target.text(), value),
                None => {}
            }
            if run.program == "export" || read.has("x") {
                self.export(name);
            }
        }
    }

    pub(super) fn unset(&mut self, run: &Invocation) {
        let read = Options::new("").read(&run.args);
        for name in read.operands.iter().filter_map(Word::known) {
            if read.has("f") || !read.has("v") && self.state.variables.get(name).is_none() {
                let cost = self.state.functions.put(name, None);
                self.spend(cost);
            }
            if !read.has("f") {
                self.assign(name, Vec::new());
                self.export(name);
            }
        }
    }

    /// Makes a number of each variable in an arithmetic `expression` that assigns.
    pub(super) fn calculate(&mut self, expression: &str) {
        let assigns = expression.contains("++")
            || expression.contains("--")
            || expression.replace("==", "").contains('=');
        let names = expression.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in names.filter(|name| assigns && is_name(name)) {
            if self.spend(limits::WORD_COST) {
                self.assign(
                    name,
                    vec![Word::unknown(
                        &format!("${name}"),
                        crate::Origin::Number,
                        0..0,
                    )],
                );
            }
        }
    }

    /// `read`, `mapfile` and `getopts`.
    pub(super) fn read(&mut self, run: &Invocation) {
        let (options, default) = match &*run.program {
            "read" => (Options::new("a= d= i= n= N= p= t= u="), "REPLY"),
            "getopts" => (Options::new(""), "OPTARG"),
            _ => (Options::new("d= n= O= s= u= C= c="), "MAPFILE"),
        };
        let read = options.read(&run.args);
        let names = read
            .operands
            .iter()
            .chain(read.value("a"))
            .filter_map(Word::known);
        // One line of one word, read into one variable, leaves no doubt.
        let line = run.stdin.as_ref().and_then(Word::known).map(str::trim);
        let line =
            line.filter(|line| read.operands.len() == 1 && !line.contains(['\n', ' ', '\0', '\\']));
        let line = line
            .filter(|_| read.options().all(|(flag, _)| flag == "r") && run.program != "getopts");
        for name in names.chain([default]).filter(|name| is_name(name)) {
            let value = line.map_or_else(|| self.fed(&format!("${name}")), Word::from);
            self.assign(name, vec![value]);
        }
    }

    /// `set`
    pub(super) fn set(&mut self, args: &[Word]) {
        let mut rest = args;
        while let [first, after @ ..] = rest {
            let Some(flags) = first.known().and_then(|text| text.strip_prefix(['-', '+'])) else {
                break;
            };
            rest = after;
            if matches!(flags, "-" | "") {
                return self.set_positional(rest);
            }
            let mut long = "";
            if let ([name, after @ ..], true) = (rest, flags.ends_with('o')) {
                (long, rest) = (name.text(), after);
            }
            let on = first.text().starts_with('-');
            if flags.contains('e') || long == "errexit" {
                self.state.exits_on_error = on;
            }
            if flags.contains('a') || long == "allexport" {
                self.state.exports_all = on;
            }
        }
        if !rest.is_empty() {
            self.set_positional(rest);
        }
    }

    fn set_positional(&mut self, words: &[Word]) {
        let zero = [Word::variable("$0")];
        self.state.positional = Some(zero.into_iter().chain(words.iter().cloned()).collect());
    }

    pub(super) fn shift(&mut self, count: Option<&Word>) {
        let count = count.map_or(Some(1), |count| count.known()?.parse::<usize>().ok());
        if let (Some(words), Some(count)) = (self.state.positional.take(), count) {
            self.spend(
                words
                    .iter()
                    .map(|word| word.text().len() + limits::WORD_COST)
                    .sum(),
            );
            self.set_positional(words.get(count.saturating_add(1)..).unwrap_or_default());
        }
    }
}

fn variable_name(target: &str) -> &str {
    target.split(['[', '+']).next().unwrap_or(target)
}
