//! Which packages only serve the project, and so get no check but those that the project runs itself.

use std::collections::{BTreeMap, BTreeSet};

use super::Choice;
use crate::init::detect::Survey;
use crate::init::detect::evidence::Origin;
use crate::init::detect::packages::{Language, Package};
use crate::init::detect::tree::is_within;

/// A language with this many times fewer files than the project's main one is there for tooling.
const MINOR: usize = 20;

pub(super) struct Helpers<'a> {
    survey: &'a Survey,
    /// The words in the files of CI. Empty if CI is not seen to check anything, for then its silence
    /// about a package means nothing.
    words_of_ci: BTreeSet<String>,
    files_of_code: BTreeMap<Language, usize>,
}

impl<'a> Helpers<'a> {
    pub(super) fn of(survey: &'a Survey) -> Self {
        let in_ci = || survey.sightings_of(&Origin::Ci);
        let checks = in_ci().any(|it| it.steps.iter().any(|step| step.role().is_some()));
        let files: BTreeSet<_> = in_ci().filter(|_| checks).map(|it| &it.file).collect();
        let text = String::from_iter(files.iter().map(|file| survey.tree.text("", file) + "\n"));
        let words = text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let mut files_of_code = BTreeMap::new();
        for language in survey.tree.files().filter_map(Language::of_code) {
            *files_of_code.entry(language).or_default() += 1;
        }
        Self {
            survey,
            words_of_ci: words.filter(|it| !it.is_empty()).map(Into::into).collect(),
            files_of_code,
        }
    }

    /// `chosen` are the checks of the packages above it.
    pub(super) fn include(&self, package: &Package, chosen: &[Choice]) -> bool {
        let is_inside =
            |it: &Choice| it.package.dir != package.dir && is_within(&package.dir, &it.package.dir);
        let is_passed_over = chosen.iter().any(is_inside)
            && (package.workspace.is_some()
                || !package
                    .dir
                    .split('/')
                    .all(|it| self.words_of_ci.contains(it)));
        self.is_binding(package)
            || (!self.words_of_ci.is_empty() && (is_passed_over || self.is_minor(package.language)))
    }

    pub(super) fn is_minor(&self, language: Language) -> bool {
        let own = self.files_of_code.get(&language).unwrap_or(&0);
        language != Language::Other && self.files_of_code.values().any(|it| *it > own * MINOR)
    }

    /// Such a crate is tested through the other language, and often cannot be linked without it.
    fn is_binding(&self, package: &Package) -> bool {
        package.language == Language::Rust && {
            let manifest = self.survey.tree.data(&package.dir, "Cargo.toml");
            let bridges = ["pyo3", "napi", "neon", "magnus"];
            manifest["lib"]["crate-type"] == serde_json::json!(["cdylib"])
                && bridges
                    .iter()
                    .any(|it| !manifest["dependencies"][it].is_null())
        }
    }
}
