//! Whether a draft stops more than its lesson bans. A model that misreads a lesson misreads it in
//! its examples too, so nothing here rests on them. A good draft that is dropped costs the person
//! a flag, and a bad one that is kept stops honest work all day.

use super::enforce::Draft;
use super::wording::{topic, topics};
use crate::words::{holds, negates, words};

/// No lesson means to stop these.
const EVERYDAY: [&str; 6] = [
    "Bash: ls",
    "Bash: git status",
    "Bash: git diff main",
    "Write: main.go\npackage main\n\nfunc main() {}\n",
    "Write: app.py\nimport os\n\n\ndef main():\n    return os.sep\n",
    "Write: notes.md\n# Notes\n\nRun the linter and the tests, then commit to a branch and push it.\n",
];

/// Commands that nothing can stand in for, each with a plain use. Lessons about them are common,
/// and nearly all say how or when.
const ROUTINE: [(&str, &str); 9] = [
    ("git add", "src/app.py"),
    ("git commit", "-m 'fix: mend the main page'"),
    ("git push", "origin topic"),
    ("git pull", ""),
    ("git merge", "topic"),
    ("git checkout", "-b topic"),
    ("gh pr create", "--draft --title Topic --body Topic"),
    ("rm", "notes.txt"),
    ("mkdir", "src"),
];

const CONDITIONS: [&str; 7] = [
    "without", "before", "after", "until", "unless", "except", "if",
];

impl Draft {
    /// Why the draft bans a whole command or whole files, where the lesson does not.
    pub fn overreach(&self, lesson: &str) -> Option<String> {
        let is_narrowed =
            !(self.content.is_empty() && self.unless.is_empty() && self.branches.is_empty());
        if is_narrowed {
            return None;
        }
        let first = lesson.split(". ").flat_map(|part| part.split(';')).next();
        let mut first = words(first?).into_iter();
        if let Some(word) = first.find(|word| CONDITIONS.contains(&&**word)) {
            return Some(format!("leaves out the lesson's \"{word}\""));
        }
        // In "never run terraform apply", the name of the program is only the start of the ban.
        let command = words(&self.command);
        let mut next_words = Vec::new();
        for clause in clauses(lesson).filter(|_| !command.is_empty()) {
            let mentions = (0..clause.len()).filter(|&at| clause[at..].starts_with(&command));
            next_words.extend(mentions.map(|at| clause.get(at + command.len()).cloned()));
        }
        let goes_on = |next: &Option<String>| next.as_deref().and_then(topic).is_some();
        (!next_words.is_empty() && next_words.iter().all(goes_on))
            .then(|| format!("bans every `{}`, and the lesson does not", self.command))
    }

    /// Calls that do not break the lesson, in the form of [`must_pass`](Self::must_pass).
    pub fn honest_calls(&self, lesson: &str) -> Vec<String> {
        let mut calls = Vec::from(EVERYDAY.map(String::from));
        let said = words(lesson);
        let has = |word: &str| said.iter().any(|it| it.trim_end_matches('s') == word);
        // To name a tool is not to misuse it, unless the lesson is about the very word.
        if !(lesson.contains(['"', '“']) || lesson.contains(" '") || has("word") || has("phrase"))
        {
            calls.push(format!("Write: notes.md\n{}", said.join(" ")));
        }
        // Examples count as being on the rule's branches, so none can show that others are spared.
        let names_a_branch = |name: &String| holds(&said, &words(name));
        let spares_branches = self.branches.iter().any(names_a_branch)
            || (has("branch") && self.branches.iter().any(|name| !name.contains('*')));
        let asks_for_a_flag =
            !self.unless.is_empty() && (lesson.contains(" -") || lesson.contains("`-"));
        if !spares_branches && !asks_for_a_flag {
            let routine = ROUTINE.iter().filter(|(it, _)| !bans_outright(lesson, it));
            calls.extend(routine.map(|(command, rest)| format!("Bash: {command} {rest}")));
        }
        calls
    }
}

fn clauses(lesson: &str) -> impl Iterator<Item = Vec<String>> {
    let sentences = lesson.split(". ");
    sentences.flat_map(|it| it.split([',', ';', ':', '(', '—']).map(words))
}

/// Whether a clause bans the command and is about nothing else, as "never commit" is.
fn bans_outright(lesson: &str, command: &str) -> bool {
    let own = topics(&format!("run {command}"));
    let verb = command.rsplit(' ').next().and_then(topic);
    clauses(lesson).any(|clause| {
        let about = topics(&clause.join(" "));
        clause.iter().any(|word| negates(word))
            && about.is_subset(&own)
            && verb.as_ref().is_some_and(|verb| about.contains(verb))
    })
}
