//! The person's consent to a project's commands, which a user-wide install waits for.

use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use crate::config::{Config, Origin};
use crate::paths;
use crate::project::Project;
use crate::state::{Record, StateError};

const KEY: &str = "project";

/// Something that a project's files want to run, read or spend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// The table that asks: `format`, `lint`, `check`, `context` or `learning`.
    pub table: String,
    /// The command line, the file outside the project to read, or the learning settings.
    pub action: String,
    /// The folder in which it runs, if the entry names one.
    pub dir: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Consent {
    requests: Vec<Request>,
}

impl Record for Consent {
    const KIND: &'static str = "trust";
    const VERSION: u32 = 1;
    const EXPIRES: bool = false;
}

/// Everything in the project's and the local file that needs consent. The local file counts,
/// because nothing keeps a repository from shipping one.
pub fn requests(config: &Config) -> Vec<(&Origin, Request)> {
    let request = |table: &str, action: &str, dir: &Option<String>| Request {
        table: table.to_owned(),
        action: action.to_owned(),
        dir: dir.clone(),
    };
    let mut all = Vec::new();
    for (table, tools) in [("format", &config.formatters), ("lint", &config.linters)] {
        all.extend(
            tools
                .iter()
                .map(|tool| (&tool.origin, request(table, &tool.run, &tool.dir))),
        );
    }
    for check in &config.checks {
        all.push((&check.origin, request("check", &check.run, &check.dir)));
    }
    for entry in &config.contexts {
        let outside = entry
            .file
            .as_ref()
            .filter(|file| leaves_project(entry.dir.as_deref(), file));
        let reading = outside.map(|file| format!("read {file}"));
        if let Some(action) = entry.run.as_ref().or(reading.as_ref()) {
            all.push((&entry.origin, request("context", action, &entry.dir)));
        }
    }
    for table in config.learning.iter().filter(|it| !it.only_switches_off()) {
        let settings = toml::to_string(table.value()).unwrap_or_default();
        let settings = settings.trim().replace('\n', ", ");
        all.push((&table.origin, request("learning", &settings, &None)));
    }
    all.retain(|(origin, _)| origin.scope.is_in_project());
    all
}

fn leaves_project(dir: Option<&str>, file: &str) -> bool {
    let path = paths::normalize(&Path::new(dir.unwrap_or_default()).join(file));
    file.starts_with("~/") || !matches!(path.components().next(), Some(Component::Normal(_)))
}

/// What the person last accepted, if they have trusted the project.
pub fn accepted(project: &Project) -> Option<Vec<Request>> {
    project
        .state()
        .load::<Consent>(KEY)
        .map(|consent| consent.requests)
}

/// Whether the person has trusted the project with everything that it now asks for.
pub fn is_granted(project: &Project) -> bool {
    let asked = requests(project.config());
    accepted(project)
        .is_some_and(|accepted| asked.iter().all(|(_, request)| accepted.contains(request)))
}

/// Accepts what the project now asks for, in place of what was accepted before.
pub fn grant(project: &Project) -> Result<(), StateError> {
    let requests = requests(project.config())
        .into_iter()
        .map(|(_, request)| request)
        .collect();
    project.state().save(KEY, &Consent { requests })
}

/// Withdraws the consent.
pub fn revoke(project: &Project) -> Result<(), StateError> {
    project.state().remove::<Consent>(KEY)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Install;
    use crate::testing::Scratch;

    const CHECK: &str = "[[check]]\nname = 'unit'\nrun = 'make test'\n";

    fn runs(scratch: &Scratch, install: Install) -> bool {
        let project = scratch.environment().with_install(install).project("");
        project.trusts(&project.config().checks[0].origin)
    }

    #[test]
    fn only_a_project_install_runs_without_consent() {
        let scratch = Scratch::with_config(CHECK);
        assert!(runs(&scratch, Install::Project));
        assert!(!runs(&scratch, Install::User) && !runs(&scratch, Install::Plugin));
        grant(&scratch.project()).unwrap();
        assert!(runs(&scratch, Install::User) && runs(&scratch, Install::Plugin));
        revoke(&scratch.project()).unwrap();
        assert!(!runs(&scratch, Install::User));
    }

    #[test]
    fn a_change_to_what_runs_needs_consent_again() {
        for (addition, still_trusted) in [
            ("# a comment", true),
            ("[guard]\nstrict = true", true),
            ("[[context]]\nfile = 'NOTES.md'", true),
            ("[[context]]\nfile = '../NOTES.md'", false),
            ("dir = 'vendor'", false),
            ("[learning]\nenabled = true", false),
            ("[[context]]\nrun = 'date'", false),
        ] {
            let scratch = Scratch::with_config(CHECK);
            grant(&scratch.project()).unwrap();
            scratch.write(".claude/hooks.toml", format!("{CHECK}{addition}"));
            assert_eq!(runs(&scratch, Install::User), still_trusted, "{addition}");
        }
    }

    #[test]
    fn a_project_can_switch_learning_off_without_consent() {
        let scratch = Scratch::with_config("[learning]\nenabled = false");
        let users = scratch.home().join(".claude/hooks.toml");
        scratch.write(users, "[learning]\nenabled = true");
        let project = scratch
            .environment()
            .with_install(Install::User)
            .project("");
        assert!(!project.learning().enabled && requests(project.config()).is_empty());
    }

    #[test]
    fn the_users_own_file_needs_no_consent_and_the_local_one_does() {
        let scratch = Scratch::new();
        scratch.write(scratch.home().join(".claude/hooks.toml"), CHECK);
        scratch.write(".claude/hooks.local.toml", "[learning]\nenabled = true");
        assert!(runs(&scratch, Install::User));
        assert!(scratch.project().learning().enabled);
        assert!(
            !scratch
                .environment()
                .with_install(Install::User)
                .project("")
                .learning()
                .enabled
        );
    }
}
