//! Telling the person about a fault of the set-up once a session, not after every tool call.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;

use hook_core::event::SessionStart;
use hook_core::{Answer, Event};
use serde::{Deserialize, Serialize};

use crate::config::ConfigError;
use crate::project::Project;
use crate::state::{Record, digest};
use crate::trust;

/// What a user-wide install says when it leaves out a project's commands.
pub const UNTRUSTED: &str = "This project's hooks.toml has commands that are not run until \
    you trust them. Review and accept them with `hookctl trust`.";

/// The digests of the messages that a session has had.
#[derive(Default, Serialize, Deserialize)]
struct Told(BTreeSet<String>);

impl Record for Told {
    const KIND: &'static str = "told";
    const VERSION: u32 = 1;
}

/// The message, unless this session has had it. If that cannot be stored anywhere, it is repeated.
pub fn once<E: Event>(project: &Project, session: &str, message: &str) -> Answer<E> {
    once_about(project, session, message, message)
}

/// As [`once`], for a message whose wording varies while its `topic` stays the same.
pub fn once_about<E: Event>(
    project: &Project,
    session: &str,
    topic: &str,
    message: &str,
) -> Answer<E> {
    match project
        .state()
        .update(session, |told: &mut Told| told.0.insert(digest(topic)))
    {
        Ok(false) => Answer::no_opinion(),
        Err(_) if was_told_without_state(project, session, topic) => Answer::no_opinion(),
        Ok(true) | Err(_) => Answer::message(message),
    }
}

/// The message may be that the state cannot be written, so an empty temporary file stands in.
fn was_told_without_state(project: &Project, session: &str, topic: &str) -> bool {
    let key = digest(format!("{:?}", (project.state().dir(), session, topic)));
    let mark = std::env::temp_dir().join(format!("hooks-told-{}", &key[..32]));
    File::create_new(mark).is_err_and(|cause| cause.kind() == ErrorKind::AlreadyExists)
}

/// [`UNTRUSTED`], once for each list of commands. Trust can be given and lapse within a session.
pub fn untrusted<E: Event>(project: &Project, session: &str) -> Answer<E> {
    let requests = trust::requests(project.config()).into_iter();
    let requests: Vec<_> = requests.map(|(_, request)| request).collect();
    once_about(project, session, &format!("{requests:?}"), UNTRUSTED)
}

/// One message for each fault in a `hooks.toml`, unless this session has had it.
pub fn broken_files<E: Event>(project: &Project, session: &str) -> Answer<E> {
    let errors = project.config().errors.iter();
    errors
        .map(|error| once(project, session, &broken(error)))
        .collect()
}

/// What keeps the project's entries from running. It does not count as told, because `claude -p`
/// shows no message from SessionStart.
pub fn at_start(project: &Project, held_back: bool) -> Answer<SessionStart> {
    let config = project.config();
    let waits_for_trust =
        held_back || !(project.is_trusted() || trust::requests(config).is_empty());
    let messages = config
        .errors
        .iter()
        .map(broken)
        .chain(waits_for_trust.then(|| UNTRUSTED.into()));
    messages.map(Answer::message).collect()
}

fn broken(error: &ConfigError) -> String {
    format!("{error}\nThat part of hooks.toml does not apply until this is fixed.")
}
