//! The journal's one small record of who is doing what. Saving it makes all other writes count.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use hook_core::event::Common;
use serde::{Deserialize, Serialize};

use super::GitUse;
use super::change::{Author, Step};
use super::reader::Held;
use crate::git::ProgramKeys;

pub(super) const ACTIVITY: &str = "activity";
pub(super) const PARTS: &str = "changes";

/// No command runs longer than this in the foreground, so the session of such a call has died.
const LONGEST_CALL: Duration = Duration::from_secs(30 * 60);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Activity {
    /// The last number that was given out. Calls, parts and looks all draw on it.
    pub(super) number: u64,
    /// About how much space the journal takes.
    pub(super) used: u64,
    pub(super) pruned: Option<SystemTime>,
    /// The ids of the latest secrets.
    #[serde(default)]
    pub(super) banned: Vec<String>,
    pub(super) checkouts: BTreeMap<String, Checkout>,
    pub(super) sessions: BTreeMap<String, Session>,
    /// Oldest first.
    pub(super) calls: Vec<OpenCall>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Checkout {
    /// The number of the stored look, and when it was last found to hold.
    pub(super) seen: Option<(u64, SystemTime)>,
    /// The number of the first look, if that came only after an agent had worked here.
    pub(super) met_late: Option<u64>,
    pub(super) is_slow: bool,
    /// What git's config named when it was last listed, which is at least once a turn.
    #[serde(default)]
    pub(super) programs: Option<ProgramKeys>,
    pub(super) touched: BTreeMap<String, Touched>,
}

/// A file that was read by itself since the last look, for a file tool.
#[derive(Serialize, Deserialize)]
pub(super) struct Touched {
    pub(super) latest: Option<Held>,
    pub(super) unchecked: Option<Unchecked>,
}

/// What a file tool first found. Only the next look can tell whether that was already a change.
#[derive(Serialize, Deserialize)]
pub(super) struct Unchecked {
    pub(super) held: Option<Held>,
    /// Kept free for that change, so that it comes before the tool's.
    pub(super) number: u64,
    pub(super) maker: Maker,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    /// The number at which it began, unless the hooks met it later.
    pub(super) began: Option<u64>,
    /// Likewise for its turn.
    pub(super) turn_began: Option<u64>,
    /// The stashes that were there when its turn began.
    #[serde(default)]
    pub(super) stashes: Vec<String>,
    /// When it last began a command that may have changed anything.
    #[serde(default)]
    pub(super) last_command: Option<SystemTime>,
    pub(super) is_stopped: bool,
    /// Whether its calls are looked at one by one.
    pub(super) shows_calls: bool,
    /// Whether a hook has run after one of its shell commands.
    #[serde(default)]
    pub(super) sees_commands_end: bool,
    pub(super) heard: SystemTime,
    /// The last call of this turn, or of an earlier one, that left a command running.
    pub(super) background: Option<Maker>,
    /// The parts with the agent's changes that no policy has been given yet.
    pub(super) unseen: Vec<u64>,
    /// The parts that may have destroyed work and are yet to be judged, each with its subagent.
    #[serde(default)]
    pub(super) suspects: Vec<(u64, Option<String>)>,
}

/// A call that has begun, and has not been seen to end.
#[derive(Serialize, Deserialize)]
pub(super) struct OpenCall {
    pub(super) key: String,
    pub(super) maker: Maker,
    pub(super) began: SystemTime,
    /// Its checkouts, each with the files that it names. `None` stands for any file.
    pub(super) places: BTreeMap<String, Option<Vec<String>>>,
    /// Its agent has gone on, so it was most likely denied. It is blamed for nothing more.
    pub(super) is_overtaken: bool,
    pub(super) parts: Vec<u64>,
}

/// The call, or the time between calls, that changes belong to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Maker {
    /// Parts with the same id are listed and undone together.
    pub(super) id: u64,
    pub(super) author: Author,
    pub(super) session: String,
    pub(super) subagent: Option<String>,
    pub(super) tool: Option<String>,
    pub(super) command: Option<String>,
    pub(super) git: GitUse,
}

/// The changes that one look found for one maker. It is never written again.
#[derive(Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) maker: Maker,
    pub(super) time: SystemTime,
    pub(super) checkout: String,
    /// The git folders of the submodules, which hold the old content of their files.
    pub(super) nested: Vec<PathBuf>,
    pub(super) steps: Vec<Step>,
    /// The staged versions that left the index, each as a step to what the working file held then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) unstaged: Vec<Step>,
    /// The stashes that were dropped or popped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) dropped: Vec<String>,
}

impl Maker {
    pub(super) fn new(id: u64, author: Author, common: Option<&Common>) -> Self {
        Self {
            id,
            author,
            session: common.map(|it| it.session_id.clone()).unwrap_or_default(),
            subagent: common.and_then(|it| it.agent_id.clone()),
            tool: None,
            command: None,
            git: GitUse::Unknown,
        }
    }

    pub(super) fn is(&self, common: &Common) -> bool {
        self.session == common.session_id && self.subagent == common.agent_id
    }
}

impl OpenCall {
    pub(super) fn names(&self, checkout: &str) -> &[String] {
        let names = self.places.get(checkout).and_then(Option::as_deref);
        names.unwrap_or_default()
    }

    /// Whether it may be writing any file of that checkout right now.
    pub(super) fn is_running_in(&self, checkout: &str) -> bool {
        !self.is_overtaken
            && self.places.get(checkout).is_some_and(Option::is_none)
            && is_recent(self.began)
    }
}

impl Activity {
    /// The session of an event. One that is new was met late, until [`Journal::mark`] says more.
    ///
    /// [`Journal::mark`]: super::Journal::mark
    pub(super) fn session(&mut self, common: &Common) -> &mut Session {
        let heard = SystemTime::now();
        let session = self.sessions.entry(common.session_id.clone());
        let session = session.or_insert(Session {
            began: None,
            turn_began: None,
            stashes: Vec::new(),
            last_command: None,
            is_stopped: false,
            shows_calls: false,
            sees_commands_end: false,
            heard,
            background: None,
            unseen: Vec::new(),
            suspects: Vec::new(),
        });
        session.heard = heard;
        session
    }

    /// The open call that names this file.
    pub(super) fn naming(&self, checkout: &str, name: &str) -> Option<&Maker> {
        let names_it = |call: &&OpenCall| call.names(checkout).iter().any(|it| it == name);
        let mut live = self.calls.iter().rev().filter(|call| !call.is_overtaken);
        live.find(names_it).map(|call| &call.maker)
    }

    /// Whose a change is that is found when no call has just ended. `asker` is the agent whose hook
    /// is looking, and `id` is free for a maker that is no call.
    pub(super) fn meanwhile(&self, checkout: &str, asker: Option<&Common>, id: u64) -> Maker {
        if let Some(call) = self.calls.iter().rfind(|call| call.is_running_in(checkout)) {
            return call.maker.clone();
        }
        let session = match asker {
            Some(common) => self.sessions.get_key_value(&common.session_id),
            None => (self.sessions.iter())
                .filter(|(_, session)| is_recent(session.heard))
                .max_by_key(|(_, session)| session.heard),
        };
        let Some((name, session)) = session else {
            return Maker::new(id, Author::Person, None);
        };
        // Where calls are not seen, all that a subagent finds at its stop may be its own.
        let subagent = asker.and_then(|common| common.agent_id.clone());
        let subagent = subagent.filter(|_| !session.shows_calls);
        let author = match session.is_stopped && subagent.is_none() {
            true => Author::Person,
            false => Author::Agent,
        };
        let background = session.background.as_ref();
        let is_slow = self.checkouts.get(checkout).is_some_and(|it| it.is_slow);
        Maker {
            session: name.clone(),
            subagent: subagent.or_else(|| background?.subagent.clone()),
            tool: (is_slow && author == Author::Agent).then(|| "The commands of a turn".into()),
            command: background
                .filter(|_| !is_slow)
                .and_then(|maker| maker.command.clone()),
            ..Maker::new(id, author, None)
        }
    }
}

fn is_recent(time: SystemTime) -> bool {
    !time.elapsed().is_ok_and(|age| age > LONGEST_CALL)
}
