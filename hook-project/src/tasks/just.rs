//! The recipes and variables of a justfile.

use super::{Folder, Kind, Line, MOST_INCLUDES, Parameter, Task, Tasks, UNKNOWN, joined_lines};

/// Bytes in a value, past which it counts as unknown.
const LONGEST: usize = 4096;

pub(super) fn read(text: &str, import: &mut dyn FnMut(&str) -> Option<String>) -> Tasks {
    let mut reader = Reader {
        tasks: Tasks::new(Kind::Just),
        import,
        imports: 0,
        aliases: Vec::new(),
        folder: None,
    };
    reader.file(text, None);
    let mut tasks = reader.tasks;
    for (alias, name) in reader.aliases {
        if let Some(&place) = tasks.places.get(&name) {
            tasks.places.insert(alias, place);
        }
    }
    for task in &mut tasks.list {
        if let (Folder::Usual, Some(folder)) = (&task.folder, &reader.folder) {
            task.folder = Folder::Named(folder.clone());
        }
    }
    tasks
}

struct Reader<'a> {
    tasks: Tasks,
    import: &'a mut dyn FnMut(&str) -> Option<String>,
    imports: usize,
    aliases: Vec<(String, String)>,
    /// `set working-directory`
    folder: Option<String>,
}

impl Reader<'_> {
    fn file(&mut self, text: &str, file: Option<&str>) {
        let mut recipe: Option<usize> = None;
        let mut attributes = String::new();
        for Line { number, text, .. } in joined_lines(text) {
            if text.trim().is_empty() {
                continue;
            }
            if text.starts_with([' ', '\t']) {
                if let Some(task) = recipe.map(|place| &mut self.tasks.list[place]) {
                    let text = text.trim().to_owned();
                    task.is_script |= task.recipe.is_empty() && text.starts_with("#!");
                    task.recipe.push(Line::new(number, text));
                }
                continue;
            }
            recipe = None;
            match &words(&text)[..] {
                [] => {}
                ["[", ..] => attributes.push_str(&text),
                ["alias", alias, ":", "=", name] => {
                    (self.aliases).push(((*alias).to_owned(), (*name).to_owned()));
                }
                ["set", "working-directory", ":", "=", value @ ..] => {
                    self.folder = Some(evaluate(value, &|_| None));
                }
                ["export", name, ":", "=", value @ ..] | [name, ":", "=", value @ ..] => {
                    for command in value.iter().filter_map(|word| in_backticks(word)) {
                        let is_conditional = value.contains(&"if");
                        let text = format!("value=$({command})");
                        (self.tasks).run_at_start(
                            file,
                            Line {
                                number,
                                text,
                                is_conditional,
                            },
                        );
                    }
                    let value = evaluate(value, &|name| self.tasks.variables.get(name).cloned());
                    self.tasks.variables.insert((*name).to_owned(), value);
                }
                ["set", _, ":", "=", ..] => {}
                ["import", name] | ["import", "?", name] => {
                    self.imports += 1;
                    if self.imports <= MOST_INCLUDES
                        && let Some(name) = unquoted(name)
                        && let Some(text) = (self.import)(name)
                    {
                        self.file(&text, Some(name));
                    }
                }
                ["@", header @ ..] | header => {
                    let attributes = std::mem::take(&mut attributes);
                    recipe = self.recipe(header, &words(&attributes), file, number);
                }
            }
        }
    }

    fn recipe(
        &mut self,
        header: &[&str],
        attributes: &[&str],
        file: Option<&str>,
        number: usize,
    ) -> Option<usize> {
        let (head, tail) = header.split_at(header.iter().position(|word| *word == ":")?);
        let (name, parameters) = head.split_first().filter(|(name, _)| is_name(name))?;
        if self.tasks.default.is_none() && file.is_none() || attributes.contains(&"default") {
            self.tasks.default = Some((*name).to_owned());
        }
        let parameters = self.parameters(parameters);
        let place = self.tasks.place_of(name, number);
        let task = &mut self.tasks.list[place];
        // Recipes of one name, each for another system, count as one.
        task.file = file.map(str::to_owned);
        task.parameters = parameters;
        task.is_script |= attributes.contains(&"script");
        let mut parts = tail[1..].split(|word| *word == "&");
        task.prerequisites.extend(named(parts.next()?));
        task.afterwards.extend(parts.flat_map(named));
        let mut moved = (attributes.iter()).skip_while(|word| **word != "working-directory");
        if let Some(folder) = moved.find_map(|word| unquoted(word)) {
            task.folder = Folder::Named(folder.to_owned());
        } else if attributes.contains(&"no-cd") {
            task.folder = Folder::Typed;
        }
        Some(place)
    }

    fn parameters(&self, mut words: &[&str]) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        while let Some(at) = words.iter().position(|word| is_name(word)) {
            let (marks, name) = (&words[..at], words[at].to_owned());
            words = &words[at + 1..];
            let mut default = marks.contains(&"*").then(String::new);
            if let ["=", rest @ ..] = words {
                let value;
                (value, words) = rest.split_at(length_of_value(rest));
                let lookup = |name: &str| self.tasks.variables.get(name).cloned();
                default = Some(evaluate(value, &lookup));
            }
            parameters.push(Parameter {
                name,
                default,
                takes_rest: marks.contains(&"*") || marks.contains(&"+"),
            });
        }
        parameters
    }
}

/// The recipes in a list of dependencies, where `(build "x")` names `build`.
fn named(mut words: &[&str]) -> Vec<String> {
    let mut names = Vec::new();
    while let ["(", name, ..] | [name, ..] = words {
        names.extend(is_name(name).then(|| (*name).to_owned()));
        words = &words[if words[0] == "(" {
            length_of_value(words)
        } else {
            1
        }..];
    }
    names
}

/// How many of the words make one value: a word, a call, or what is in brackets.
fn length_of_value(words: &[&str]) -> usize {
    let start = match words {
        ["(", ..] => 0,
        [name, "(", ..] if is_name(name) => 1,
        _ => return words.len().min(1),
    };
    let mut depth = 0;
    let closes = |word: &&str| {
        depth += i32::from(*word == "(") - i32::from(*word == ")");
        depth == 0
    };
    (words[start..].iter().position(closes)).map_or(words.len(), |end| start + end + 1)
}

/// Splits a line into names, strings with their quotes, and single marks. A comment ends it.
fn words(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    loop {
        line = line.trim_start();
        let length = match line.chars().next() {
            None | Some('#') => return words,
            Some(quote @ ('"' | '\'' | '`')) => {
                line[1..].find(quote).map_or(line.len(), |end| end + 2)
            }
            Some(first) if is_in_name(first) => line.find(|c| !is_in_name(c)).unwrap_or(line.len()),
            Some(mark) => mark.len_utf8(),
        };
        words.push(&line[..length]);
        line = &line[length..];
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn is_name(word: &str) -> bool {
    word.starts_with(is_in_name)
}

fn unquoted(word: &str) -> Option<&str> {
    word.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

fn in_backticks(word: &str) -> Option<&str> {
    word.strip_prefix('`')?
        .strip_suffix('`')
        .filter(|it| !it.is_empty())
}

/// The value of strings and variables that are joined by `+` or `/`.
fn evaluate(mut words: &[&str], lookup: &dyn Fn(&str) -> Option<String>) -> String {
    let mut value = String::new();
    while !words.is_empty() && value.len() <= LONGEST {
        let term;
        (term, words) = words.split_at(length_of_value(words));
        match term {
            ["if" | "{", ..] => return UNKNOWN.to_owned(),
            ["+"] => {}
            ["/"] => value.push('/'),
            // A recipe starts there.
            ["justfile_directory" | "justfile_dir", "(", ")"] => value.push_str("${PWD}"),
            [word] => match unquoted(word) {
                Some(text) => value.push_str(text),
                None => value.push_str(lookup(word).as_deref().unwrap_or(UNKNOWN)),
            },
            _ => value.push_str(UNKNOWN),
        }
    }
    match value.len() <= LONGEST {
        true => value,
        false => UNKNOWN.to_owned(),
    }
}

pub(super) fn command(
    tasks: &Tasks,
    task: &Task,
    given: &[(String, String)],
    line: &str,
) -> String {
    let lookup = |name: &str| {
        let given = given.iter().rfind(|(given, _)| given == name);
        let parameter = task.parameters.iter().find(|it| it.name == name);
        match (given, parameter) {
            (Some((_, value)), _) => Some(value.clone()),
            (None, Some(parameter)) => parameter.default.clone(),
            (None, None) => tasks.variables.get(name).cloned(),
        }
    };
    let mut rest = match task.is_script {
        true => line,
        false => line.trim_start_matches(['@', '-']),
    };
    let mut filled = String::new();
    while let Some((before, after)) = rest.split_once("{{") {
        filled.push_str(before);
        if let Some(after) = after.strip_prefix("{{") {
            filled.push_str("{{");
            rest = after;
        } else {
            let expression;
            (expression, rest) = after.split_once("}}").unwrap_or((after, ""));
            filled.push_str(&match filled.len() <= LONGEST {
                true => evaluate(&words(expression), &lookup),
                false => UNKNOWN.to_owned(),
            });
        }
    }
    filled + rest
}
