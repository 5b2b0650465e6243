//! The plain rules and variables of a Makefile.

use super::{Kind, Line, MOST_INCLUDES, Task, Tasks, UNKNOWN, joined_lines};

/// [`UNKNOWN`] as make spells it.
const UNKNOWN_VALUE: &str = "$${value_not_known}";
/// Bytes that one line may read or produce while its variables are filled in.
const MOST_WORK: usize = 64 << 10;
/// How deep variables may refer to each other.
const DEEPEST: usize = 16;
/// Targets of one rule. Each gets a copy of the recipe.
const MOST_TARGETS: usize = 64;

pub(super) fn read(text: &str, include: &mut dyn FnMut(&str) -> Option<String>) -> Tasks {
    let mut reader = Reader {
        tasks: Tasks::new(Kind::Make),
        include,
        includes: 0,
        conditionals: 0,
        is_one_shell: false,
        started: Vec::new(),
    };
    reader.file(text, None);
    let mut tasks = reader.tasks;
    for task in &mut tasks.list {
        task.is_script = reader.is_one_shell;
    }
    let goal = tasks.variables.get(".DEFAULT_GOAL");
    let goal = goal.map(|goal| Expansion::new(&tasks, &[]).of(goal));
    tasks.default = goal.or(tasks.default);
    tasks
}

struct Reader<'a> {
    tasks: Tasks,
    include: &'a mut dyn FnMut(&str) -> Option<String>,
    includes: usize,
    /// How many conditionals enclose the line.
    conditionals: usize,
    is_one_shell: bool,
    /// What the `$(shell …)` of the line have started.
    started: Vec<String>,
}

impl Reader<'_> {
    fn file(&mut self, text: &str, name: Option<&str>) {
        // The targets of the rule whose recipe is being read.
        let mut targets = Vec::new();
        let mut lines = joined_lines(text);
        while let Some(Line { number, text, .. }) = lines.next() {
            if let Some(recipe) = text.strip_prefix('\t').filter(|_| !targets.is_empty()) {
                self.add_recipe(&targets, name, number, recipe);
                continue;
            }
            let mut line = text.split('#').next().unwrap_or_default().trim();
            for modifier in ["export ", "override ", "private "] {
                line = line.strip_prefix(modifier).unwrap_or(line).trim_start();
            }
            let (keyword, rest) = line.split_once([' ', '\t', '(']).unwrap_or((line, ""));
            match keyword {
                "" | "else" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => self.conditionals += 1,
                "endif" => self.conditionals = self.conditionals.saturating_sub(1),
                "define" => {
                    let body = lines.by_ref().take_while(|it| it.text.trim() != "endef");
                    let body: Vec<_> = body.map(|it| without_marks(&it.text).to_owned()).collect();
                    let name = rest.trim_end_matches([' ', ':', '=']).trim();
                    self.assign(name, &body.join("\n"));
                }
                "include" | "-include" | "sinclude" => self.include(rest),
                _ => targets = self.rule_or_assignment(line, name, number),
            }
            for command in std::mem::take(&mut self.started) {
                let text = format!("value=$({command})").replace('$', "$$");
                let is_conditional = self.conditionals > 0;
                (self.tasks).run_at_start(
                    name,
                    Line {
                        number,
                        text,
                        is_conditional,
                    },
                );
            }
        }
    }

    fn include(&mut self, names: &str) {
        for name in self.expanded(names).split_whitespace() {
            self.includes += 1;
            if self.includes <= MOST_INCLUDES
                && let Some(text) = (self.include)(name)
            {
                self.file(&text, Some(name));
            }
        }
    }

    /// Returns the targets, if it is a rule.
    fn rule_or_assignment(&mut self, line: &str, file: Option<&str>, number: usize) -> Vec<usize> {
        let Some(at) = outside_references(line, ":=") else {
            self.expanded(line);
            return Vec::new();
        };
        let rest = line[at..].trim_start_matches(':');
        if let Some(value) = rest.strip_prefix('=') {
            if line[..at].ends_with('!') {
                self.expanded(&format!("$(shell {value})"));
            }
            let value = match rest.len() < line.len() - at {
                true => self.expanded(value.trim()).replace('$', "$$"),
                false => value.trim().to_owned(),
            };
            self.assign(&line[..at], &value);
            return Vec::new();
        }
        let end = outside_references(rest, ";=").unwrap_or(rest.len());
        if rest[end..].starts_with('=') {
            // The value holds for some targets only.
            let name = rest[..end].trim_end_matches([' ', ':', '+', '?']);
            let name = name.rsplit(' ').next().unwrap_or_default().to_owned();
            self.tasks.variables.insert(name, UNKNOWN_VALUE.to_owned());
            return Vec::new();
        }
        let (names, needed) = (self.expanded(&line[..at]), self.expanded(&rest[..end]));
        self.is_one_shell |= names.trim() == ".ONESHELL";
        let mut targets = Vec::new();
        for name in plain_names(&names).take(MOST_TARGETS) {
            let is_special = name.starts_with('.') && !name.contains('/');
            if is_special && !name.contains(char::is_lowercase) {
                continue;
            }
            if self.tasks.default.is_none() && !is_special {
                self.tasks.default = Some(name.to_owned());
            }
            let place = self.tasks.place_of(name, number);
            let prerequisites = &mut self.tasks.list[place].prerequisites;
            prerequisites.extend(plain_names(&needed).map(str::to_owned));
            targets.push(place);
        }
        if let Some(recipe) = rest[end..].strip_prefix(';') {
            self.add_recipe(&targets, file, number, recipe);
        }
        // The recipe of a pattern rule belongs to no task, and is still no rule.
        targets.push(usize::MAX);
        targets
    }

    fn add_recipe(&mut self, targets: &[usize], file: Option<&str>, number: usize, text: &str) {
        for &place in targets.iter().filter(|_| !text.trim().is_empty()) {
            let Some(task) = self.tasks.list.get_mut(place) else {
                continue;
            };
            // A later file's recipe takes the place of an earlier one's.
            if task.file.as_deref() != file {
                task.file = file.map(str::to_owned);
                task.recipe.clear();
            }
            let text = text.trim().to_owned();
            task.recipe.push(Line {
                number,
                text,
                is_conditional: self.conditionals > 0,
            });
        }
    }

    /// `target` is a name, and then the `?`, `+` or `!` of the assignment if it has one.
    fn assign(&mut self, target: &str, value: &str) {
        let name = target.trim_end_matches(['?', '+', '!']).trim();
        let variables = &mut self.tasks.variables;
        if target.ends_with('?') && !variables.contains_key(name) {
            self.tasks.optional.insert(name.to_owned());
        }
        let value = match (target.chars().last(), variables.remove(name)) {
            (Some('?'), Some(old)) => old,
            (Some('+'), Some(old)) => old + " " + value,
            (Some('!'), _) => UNKNOWN_VALUE.to_owned(),
            (_, Some(old)) if self.conditionals > 0 && old != value => UNKNOWN_VALUE.to_owned(),
            _ => value.to_owned(),
        };
        variables.insert(name.to_owned(), value);
    }

    fn expanded(&mut self, text: &str) -> String {
        let mut expansion = Expansion::new(&self.tasks, &[]);
        let text = expansion.of(text);
        self.started.append(&mut expansion.started);
        text
    }
}

fn plain_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split_whitespace();
    names.filter(|name| !name.contains(['%', '$', '|', '(', ')', ':']))
}

/// Where the first of these characters stands outside `$(…)` and `${…}`.
fn outside_references(text: &str, wanted: &str) -> Option<usize> {
    let mut depth = 0usize;
    text.find(|c| {
        let is_it = depth == 0 && wanted.contains(c);
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_it
    })
}

/// Without the marks that make a line quiet or let it fail.
fn without_marks(line: &str) -> &str {
    line.trim_start_matches(['@', '-', '+', ' ', '\t'])
}

pub(super) fn command(
    tasks: &Tasks,
    task: &Task,
    given: &[(String, String)],
    line: &str,
) -> String {
    let mut expansion = Expansion::new(tasks, given);
    expansion.task = Some(task);
    without_marks(&expansion.of(line)).to_owned()
}

struct Expansion<'a> {
    tasks: &'a Tasks,
    /// The variables of the command line, and then those of each `call` and `foreach` under way.
    given: Vec<(String, String)>,
    started: Vec<String>,
    task: Option<&'a Task>,
    work: usize,
    depth: usize,
}

impl<'a> Expansion<'a> {
    fn new(tasks: &'a Tasks, given: &[(String, String)]) -> Self {
        Self {
            tasks,
            given: given.to_vec(),
            started: Vec::new(),
            task: None,
            work: 0,
            depth: 0,
        }
    }

    fn of(&mut self, mut text: &str) -> String {
        self.work += text.len() + UNKNOWN.len();
        if self.depth > 0 && self.work > MOST_WORK || self.depth > DEEPEST {
            return UNKNOWN.to_owned();
        }
        self.depth += 1;
        let mut filled = String::new();
        while let Some((before, after)) = text.split_once('$') {
            filled.push_str(before);
            let (reference, rest) = match after.strip_prefix(['(', '{']) {
                Some(inside) => match outside_references(inside, ")}") {
                    Some(end) => (&inside[..end], &inside[end + 1..]),
                    None => (inside, ""),
                },
                None => after.split_at(after.chars().next().map_or(0, char::len_utf8)),
            };
            filled.push_str(&self.reference(reference));
            text = rest;
        }
        self.depth -= 1;
        filled + text
    }

    /// What `$(name)` stands for.
    fn reference(&mut self, name: &str) -> String {
        let given = self.given.iter().rfind(|(given, _)| given == name);
        if let Some(value) = given.map(|(_, value)| value.clone()) {
            return self.of(&value);
        }
        if let Some(value) = self.tasks.variables.get(name) {
            return self.of(value);
        }
        match (name, self.task) {
            ("$", _) => "$".to_owned(),
            ("@", Some(task)) => task.name.clone(),
            ("MAKE", _) => "make".to_owned(),
            ("RM", _) => "rm -f".to_owned(),
            ("CURDIR", _) => "${PWD}".to_owned(),
            // What the Makefile does not set may come from the environment.
            _ if is_name(name) => format!("${{{name}}}"),
            _ => self.function(name).unwrap_or_else(|| UNKNOWN.to_owned()),
        }
    }

    fn function(&mut self, call: &str) -> Option<String> {
        let Some((function, mut rest)) = call.split_once(' ') else {
            let (name, rest) = call.split_once(':')?;
            let (old, new) = rest.split_once('=')?;
            let stem = if old.contains('%') { "" } else { "%" };
            return self.function(&format!("patsubst {stem}{old},{stem}{new},$({name})"));
        };
        let whole = rest;
        let mut arguments = Vec::new();
        while let Some(at) = outside_references(rest, ",") {
            arguments.push(&rest[..at]);
            rest = &rest[at + 1..];
        }
        arguments.push(rest);
        match (function, &arguments[..]) {
            ("shell", _) => {
                let command = self.of(whole);
                self.started.push(command.clone());
                Some(format!("$({command})"))
            }
            ("wildcard" | "strip" | "sort" | "abspath" | "realpath", _) => Some(self.of(whole)),
            ("info" | "warning" | "error", _) => Some(String::new()),
            ("addprefix", [added, words]) => self.rewritten("%", &format!("{added}%"), words),
            ("addsuffix", [added, words]) => self.rewritten("%", &format!("%{added}"), words),
            ("patsubst", [old, new, words]) => self.rewritten(old, new, words),
            ("foreach", [name, words, _, ..]) => {
                let body = &whole[name.len() + words.len() + 2..];
                let words = self.of(words);
                let round =
                    |word: &str| self.with(vec![(name.trim().to_owned(), word.to_owned())], body);
                let rounds: Option<Vec<_>> = words.split_whitespace().map(round).collect();
                Some(rounds?.join(" "))
            }
            ("call", [name, values @ ..]) => {
                let body = self.tasks.variables.get(name.trim())?;
                let values = (1..)
                    .zip(values)
                    .map(|(at, it): (u32, _)| (at.to_string(), self.of(it)));
                let values = values.collect();
                self.with(values, body)
            }
            _ => None,
        }
    }

    /// `text` while these variables have these values.
    fn with(&mut self, values: Vec<(String, String)>, text: &str) -> Option<String> {
        let outer = self.given.len();
        let escaped = |(name, value): (String, String)| (name, value.replace('$', "$$"));
        self.given.extend(values.into_iter().map(escaped));
        let text = self.of(text);
        self.given.truncate(outer);
        (self.work <= MOST_WORK).then_some(text)
    }

    /// The words, with `new` in place of each that fits `old`. `%` stands for the same text in both.
    fn rewritten(&mut self, old: &str, new: &str, words: &str) -> Option<String> {
        let (old, new, words) = (self.of(old.trim()), self.of(new.trim()), self.of(words));
        // What a program prints cannot be taken apart into words.
        (!words.contains("$(")).then_some(())?;
        self.work += new.len() * words.len() / 2;
        let (start, end) = old.split_once('%').filter(|_| self.work <= MOST_WORK)?;
        let one = |word: &str| match word.strip_prefix(start).and_then(|it| it.strip_suffix(end)) {
            Some(stem) => new.replacen('%', stem, 1) + " ",
            None => format!("{word} "),
        };
        Some(words.split_whitespace().map(one).collect())
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
