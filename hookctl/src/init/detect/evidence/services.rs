//! Which tests CI runs with a database or another service beside them.

use super::Sighting;
use crate::init::detect::commands::Step;
use crate::init::detect::commands::purpose::{Objection, has_word};
use crate::init::detect::packages::Language::*;

const SERVICES: &str = "compose postgres postgresql mysql mariadb redis valkey mongo mongod mongodb \
    elasticsearch opensearch rabbitmq";

/// Whether a published action starts a service, as far as its name tells.
pub(super) fn is_started_by_action(name: &str) -> bool {
    has_word(name, SERVICES) && !name.starts_with("docker/")
}

pub(super) fn is_started_by(step: &Step) -> bool {
    let start = step.start.iter().map(|word| word.text());
    let line = Vec::from_iter(start.chain(step.words())).join(" ");
    let is_manager = step.is_any("docker, docker-compose, sudo, systemctl, service, brew");
    is_manager && has_word(&line, "start restart up run") && has_word(&line, SERVICES)
}

/// Marks the tests of a job that has services, unless those are more likely there for its other tests.
pub(super) fn provide(job: &mut [Sighting]) {
    let steps = || job.iter().flat_map(|it| &it.steps);
    let has_other_suite = steps().any(|it| it.objections().any(Objection::is_other_suite));
    let has_backend = steps().any(|it| it.tested_language().is_some_and(|it| it != Node));
    for step in job.iter_mut().flat_map(|it| &mut it.steps) {
        step.has_services = match step.tested_language() {
            // Only some of their environments use the service.
            _ if step.is_any("tox, nox") => false,
            // Their web frameworks open the database for every test.
            Some(Python | Ruby | Php | Elixir) => true,
            Some(Node) => !has_other_suite && !has_backend,
            Some(_) => !has_other_suite,
            None => false,
        };
    }
}
