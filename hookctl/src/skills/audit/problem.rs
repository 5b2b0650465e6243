//! What the audit has to say.

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use crate::diagnosis::Severity;

#[derive(Serialize)]
pub struct SkillProblem {
    pub severity: Severity,
    /// A stable name. `docs/reference/skills.md` lists them.
    pub kind: &'static str,
    pub skill: Option<String>,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub problem: String,
    pub fix: String,
}

impl Severity {
    /// A finding of this severity, which is yet about nothing in particular.
    pub fn finding(
        self,
        kind: &'static str,
        problem: impl Into<String>,
        fix: &str,
    ) -> SkillProblem {
        SkillProblem {
            severity: self,
            kind,
            skill: None,
            file: None,
            line: None,
            problem: problem.into(),
            fix: fix.to_owned(),
        }
    }
}

impl SkillProblem {
    pub fn about(self, skill: &str) -> Self {
        Self {
            skill: Some(skill.to_owned()),
            ..self
        }
    }

    pub fn in_file(self, file: &Path) -> Self {
        Self {
            file: Some(file.to_owned()),
            ..self
        }
    }

    pub fn on_line(self, line: impl Into<Option<usize>>) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }
}
