//! Something that keeps a hook from working, and where it is written.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use console::{StyledObject, style};
use hook_project::config::Origin;
use hook_project::{Project, paths};
use serde::Serialize;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
}

impl Place {
    pub fn new(file: &Path, line: usize) -> Self {
        Self {
            file: file.to_owned(),
            line,
        }
    }

    /// `file:line`, from the project or from `~` where that is shorter.
    pub fn shown(&self, project: &Project) -> String {
        let in_home = || {
            Some(Path::new("~").join(self.file.strip_prefix(project.environment().home()).ok()?))
        };
        let in_project = self
            .file
            .strip_prefix(project.root())
            .ok()
            .map(Path::to_owned);
        let file = in_project
            .or_else(in_home)
            .unwrap_or_else(|| self.file.clone());
        format!("{}:{}", paths::with_slashes(&file), self.line)
    }
}

impl From<&Origin> for Place {
    fn from(origin: &Origin) -> Self {
        Self::new(&origin.file, origin.line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something does not do what it was written to do. The command exits non-zero.
    Fault,
    /// A risk, or a suspicion that cannot be settled from here.
    Warning,
    /// A text would do better in another place.
    Advice,
}

impl Severity {
    /// Its name, in its colour.
    pub fn label(self) -> StyledObject<&'static str> {
        match self {
            Self::Fault => style("fault").red().bold(),
            Self::Warning => style("warning").yellow().bold(),
            Self::Advice => style("advice").cyan().bold(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Diagnosis {
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    /// A stable name for this kind of finding. `docs/guides/troubleshooting.md` lists them.
    pub kind: &'static str,
    pub problem: String,
    /// What the host will do.
    pub effect: String,
    pub fix: String,
    /// The other places that the same missing program stops.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_at: Vec<Place>,
    /// The program or file that is missing, if that is the problem.
    #[serde(skip)]
    pub missing: Option<String>,
}

impl Diagnosis {
    pub fn fault(kind: &'static str, place: Place, problem: impl Display) -> Self {
        Self {
            severity: Severity::Fault,
            place,
            kind,
            problem: problem.to_string(),
            effect: String::new(),
            fix: String::new(),
            also_at: Vec::new(),
            missing: None,
        }
    }

    pub fn warning(kind: &'static str, place: Place, problem: impl Display) -> Self {
        Self::fault(kind, place, problem).fault_if(false)
    }

    pub fn fault_if(self, is_fault: bool) -> Self {
        let severity = if is_fault {
            Severity::Fault
        } else {
            Severity::Warning
        };
        Self { severity, ..self }
    }

    pub fn effect(self, effect: impl Display) -> Self {
        Self {
            effect: effect.to_string(),
            ..self
        }
    }

    pub fn fix(self, fix: impl Display) -> Self {
        Self {
            fix: fix.to_string(),
            ..self
        }
    }

    pub fn is_fault(&self) -> bool {
        self.severity == Severity::Fault
    }
}

/// The known word that `written` differs from by letter case, separators or a slip of the finger.
pub fn misspelling_of<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let bare = |word: &str| word.to_lowercase().replace(['_', '-'], "");
    let distances = known
        .into_iter()
        .map(|word| (strsim::osa_distance(&bare(written), &bare(word)), word));
    let near = distances.filter(|(distance, word)| *distance <= (word.len() / 4).min(2));
    near.min()
        .map(|(_, word)| word)
        .filter(|word| *word != written)
}
