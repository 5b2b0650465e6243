//! Letting a stopped call through: what `hookctl allow` grants, and how a gate honours it.
//!
//! A gate that is about to stop something asks [`Attempt::stopped_by`]. That records the stop, from
//! which the person can [`grant`] a pass, or else spends a pass that is already there. A call that
//! nothing stops never opens the record.
//!
//! ```
//! use hook_core::event::{EventKind, PreToolUse};
//! use hook_core::Event;
//! use hook_project::allow::{self, Attempt, Extent, Obstacle};
//! use hook_project::testing::Scratch;
//!
//! let scratch = Scratch::new();
//! let project = scratch.project();
//! let call = PreToolUse::from_json(
//!     r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}"#,
//! )?;
//! let is_stopped = || {
//!     let attempt = Attempt::call(&project, EventKind::PreToolUse, &call);
//!     !attempt.stopped_by(vec![Obstacle::rule("no-make", None)]).is_empty()
//! };
//!
//! assert!(is_stopped());
//! allow::grant(&project, Extent::Once)?;
//! assert!(!is_stopped());
//! assert!(is_stopped());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod record;

use std::path::Path;
use std::time::Duration;

use hook_core::event::{Common, EventKind};
use hook_core::{Tool, ToolEvent};
pub use record::{Extent, Granted, Refusal, Stopped, grant};
use record::{KEY, Passes};
use serde::{Deserialize, Serialize};

use crate::config::{Origin, Scope};
use crate::log::{self, Action, Decision};
use crate::state::{Record, digest};
use crate::{Project, excerpt};

/// What the person is told of a denial that can be waved through.
pub const HINT: &str = "A false alarm? Run `hookctl allow` to let it through once.";

/// [`HINT`], if these obstacles can all be waved through.
pub fn hint(obstacles: &[Obstacle]) -> Option<&'static str> {
    let can_be_waved = obstacles.iter().all(|obstacle| obstacle.bar.is_none());
    (can_be_waved && !obstacles.is_empty()).then_some(HINT)
}

/// Whether a path, seen from the folder of all state, is where a project's passes are kept.
pub fn is_record(in_state: &Path) -> bool {
    let part = in_state.iter().nth(1);
    part.is_some_and(|part| part.eq_ignore_ascii_case(Passes::KIND))
}

/// Why something cannot be waved through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Bar {
    #[error("it is managed, so only an administrator can change it")]
    Managed,
    #[error("`strict` is on in hooks.toml")]
    Strict,
    #[error("it keeps the project, the home folder and the system from being deleted")]
    Vital,
}

/// A rule or a check that stands in the way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obstacle {
    /// The rule's id or the check's name.
    pub id: String,
    /// Whether it is a check.
    pub is_check: bool,
    /// Why it cannot be waved through, if it cannot.
    pub bar: Option<Bar>,
}

impl Obstacle {
    /// A rule, with the table of `hooks.toml` that asks for it if one does.
    pub fn rule(id: &str, origin: Option<&Origin>) -> Self {
        let is_managed = origin.is_some_and(|origin| origin.scope == Scope::Managed);
        Self {
            id: id.to_owned(),
            is_check: false,
            bar: is_managed.then_some(Bar::Managed),
        }
    }

    /// A `[[check]]`.
    pub fn check(name: &str, origin: &Origin) -> Self {
        Self {
            is_check: true,
            ..Self::rule(name, Some(origin))
        }
    }
}

/// A tool call, or the agent's wish to end its turn.
#[derive(Debug)]
pub struct Attempt<'a> {
    project: &'a Project,
    event: EventKind,
    session: &'a str,
    /// The same for a repetition of the call, and for no other call.
    fingerprint: String,
    /// The host's id of this one call, by which the other hooks that see it are known.
    call_id: Option<String>,
    /// Whether it is part of the call of that id. Codex announces a patch that comes through the
    /// shell a second time, as a patch.
    is_inner: bool,
    subject: String,
}

impl<'a> Attempt<'a> {
    /// A tool call. A command is the same call again whatever its description and its time limit,
    /// and an edit whatever the `instruction` with which Gemini CLI has the model explain it.
    pub fn call(project: &'a Project, event: EventKind, call: &'a impl ToolEvent) -> Self {
        let tool = call.tool();
        let mut input = tool.input().clone();
        if let Some(fields) = input.as_object_mut() {
            fields.retain(|key, _| match tool {
                Tool::Edit(_) => key != "instruction",
                _ => tool.command().is_none() || matches!(&**key, "command" | "working_directory"),
            });
        }
        input.sort_all_objects();
        let payload = call.to_json();
        let outer_id = payload["parent_tool_use_id"].as_str();
        let subject = match (tool.command(), tool.path()) {
            (Some(line), _) => line.to_owned(),
            (None, Some(path)) => format!("{} {}", tool.name(), path.display()),
            (None, None) => format!("{} {input}", tool.name()),
        };
        Self {
            project,
            event,
            session: &call.common().session_id,
            fingerprint: digest(format!("{:?} {} {input}", project.cwd(), tool.name())),
            call_id: (outer_id.or(payload["tool_use_id"].as_str())).map(str::to_owned),
            is_inner: outer_id.is_some(),
            subject,
        }
    }

    /// The end of a turn.
    pub fn stop(project: &'a Project, event: EventKind, common: &'a Common) -> Self {
        Self {
            project,
            event,
            session: &common.session_id,
            fingerprint: digest(format!("stop {}", common.session_id)),
            call_id: None,
            is_inner: false,
            subject: "the end of the turn".to_owned(),
        }
    }

    /// Whether the obstacle is waved through for this session. After a call and at the end of a
    /// turn a rule also is if a pass has let text in against it. Nothing is spent or recorded.
    pub fn is_waved(&self, obstacle: &Obstacle) -> bool {
        let passes = self.project.state().load::<Passes>(KEY);
        passes.is_some_and(|passes| passes.has_waved(self, obstacle))
    }

    /// As [`Self::is_waved`], for a gate that then does not even look. That is logged as a use.
    pub fn skips(&self, obstacle: Obstacle) -> bool {
        self.is_waved(&obstacle) && self.stopped_by(vec![obstacle]).is_empty()
    }

    /// Those of the obstacles that still stand. If none does, the passes are spent and each use is
    /// logged. Otherwise this becomes the last stop.
    pub fn stopped_by(&self, obstacles: Vec<Obstacle>) -> Vec<Obstacle> {
        if obstacles.is_empty() {
            return obstacles;
        }
        let state = self.project.state();
        let settled = state.update(KEY, |passes: &mut Passes| passes.settle(self, &obstacles));
        // A pass that cannot be marked as spent would hold for ever, so it does not hold at all.
        let standing = settled.unwrap_or_else(|_| {
            let standing = obstacles.iter().filter(|it| !self.is_waved(it));
            standing.cloned().collect()
        });
        if standing.is_empty() && !self.project.stands_down(self.event) {
            for Obstacle { id, .. } in &obstacles {
                let (action, took) = (Action::Allow, Duration::ZERO);
                let used = Decision::new(self.session, self.event, action, id, &self.subject, took);
                log::append(&state, &used);
            }
        }
        standing
    }

    /// Tells apart the gates that judge one call side by side, each of which needs the pass.
    fn gate(&self, obstacle: &Obstacle) -> String {
        let environment = self.project.environment();
        let (program, install) = (environment.program(), environment.install());
        format!("{program:?} {install:?} {}", obstacle.is_check)
    }

    fn shown(&self) -> String {
        const LENGTH: usize = 2000;
        let masked = crate::mask::mask(&excerpt::start(&self.subject, 2 * LENGTH));
        excerpt::start(&masked, LENGTH).into_owned()
    }
}
