//! The stored side of waving through: a project's last stop, and the passes that it has.

use hook_core::event::EventKind;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Attempt, Bar, Obstacle};
use crate::Project;
use crate::state::{Record, StateError};

pub(super) const KEY: &str = "project";

const HOUR: i64 = 60 * 60;
const DAY: i64 = 24 * HOUR;

/// How far a pass reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// Exactly the stopped call, one time. It expires after an hour.
    Once,
    /// The rules and checks that stopped it, in its session. It expires after a day without a use.
    Session,
}

/// What was last stopped in a project.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stopped {
    /// The command, or the tool and its file. Secrets are masked.
    pub subject: String,
    /// The host's id of the session.
    pub session: String,
    /// When, in seconds since 1970.
    pub time: i64,
    fingerprint: String,
    /// Each with the gate that reported it.
    obstacles: Vec<(String, Obstacle)>,
}

impl Stopped {
    /// The rules and checks that stopped it.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let mut distinct = Vec::new();
        for (_, obstacle) in &self.obstacles {
            if !distinct.contains(obstacle) {
                distinct.push(obstacle.clone());
            }
        }
        distinct
    }
}

/// A pass that was just given.
#[derive(Debug)]
pub struct Granted {
    /// The stop that it answers.
    pub stopped: Stopped,
    /// When it lapses if it is not used, in seconds since 1970.
    pub expires: i64,
}

/// Why no pass was given.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error(
        "nothing was stopped in this project in the last 24 hours; run this in the folder where the agent works"
    )]
    NothingStopped,
    #[error("`{subject}` was stopped by {id}, which cannot be waved through: {bar}")]
    Barred {
        subject: String,
        id: String,
        bar: Bar,
    },
    #[error(transparent)]
    State(#[from] StateError),
}

/// Waves through what was last stopped in the project.
pub fn grant(project: &Project, extent: Extent) -> Result<Granted, Refusal> {
    (project.state()).update(KEY, |passes: &mut Passes| passes.grant(extent, now()))?
}

fn now() -> i64 {
    Timestamp::now().as_second()
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Passes {
    last: Option<Stopped>,
    passes: Vec<Pass>,
}

impl Record for Passes {
    const KIND: &'static str = "allow";
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct Pass {
    extent: Extent,
    session: String,
    fingerprint: String,
    obstacles: Vec<Obstacle>,
    expires: i64,
    /// Only for a pass that holds once.
    spent: Option<Spent>,
}

/// Several gates can judge one call, so a pass is spent on a call, and by each gate once.
#[derive(Serialize, Deserialize)]
struct Spent {
    call_id: Option<String>,
    gates: Vec<String>,
}

impl Pass {
    /// A barred obstacle is equal to none that was granted.
    fn names(&self, obstacle: &Obstacle) -> bool {
        now() < self.expires && self.obstacles.contains(obstacle)
    }

    fn admits(&self, attempt: &Attempt, obstacle: &Obstacle) -> bool {
        let is_left = |spent: &Spent| {
            spent.call_id == attempt.call_id && !spent.gates.contains(&attempt.gate(obstacle))
        };
        let went_to_outer = |spent: &Spent| attempt.is_inner && spent.call_id == attempt.call_id;
        self.names(obstacle)
            && match self.extent {
                Extent::Once if self.spent.as_ref().is_some_and(went_to_outer) => true,
                Extent::Session => self.session == attempt.session,
                Extent::Once => {
                    self.fingerprint == attempt.fingerprint
                        && self.spent.as_ref().is_none_or(is_left)
                }
            }
    }

    /// Whether it let in the text that the obstacle now objects to, as far as that can be told.
    fn let_in(&self, attempt: &Attempt, obstacle: &Obstacle) -> bool {
        let is_afterwards = |spent: &Spent| match attempt.event {
            EventKind::Stop | EventKind::SubagentStop => true,
            EventKind::PostToolUse | EventKind::PostToolUseFailure => {
                spent.call_id == attempt.call_id
            }
            _ => false,
        };
        !obstacle.is_check
            && self.names(obstacle)
            && self.session == attempt.session
            && self.spent.as_ref().is_some_and(is_afterwards)
    }

    fn spend(&mut self, attempt: &Attempt, obstacle: &Obstacle) {
        self.expires = now() + DAY;
        if self.extent == Extent::Once {
            attempt.session.clone_into(&mut self.session);
            let spent = self.spent.get_or_insert_with(|| Spent {
                call_id: attempt.call_id.clone(),
                gates: Vec::new(),
            });
            spent.gates.push(attempt.gate(obstacle));
        }
    }
}

impl Passes {
    pub(super) fn has_waved(&self, attempt: &Attempt, obstacle: &Obstacle) -> bool {
        self.passes.iter().any(|pass| match pass.extent {
            Extent::Session => pass.admits(attempt, obstacle),
            Extent::Once => pass.let_in(attempt, obstacle),
        })
    }

    /// The obstacles that no pass covers. A pass is spent only on a call that then goes through.
    pub(super) fn settle(&mut self, attempt: &Attempt, obstacles: &[Obstacle]) -> Vec<Obstacle> {
        self.passes.retain(|pass| now() < pass.expires);
        let pass_for = |obstacle| (self.passes.iter()).position(|it| it.admits(attempt, obstacle));
        let covering: Vec<_> = obstacles.iter().map(|it| (it, pass_for(it))).collect();
        let uncovered = covering.iter().filter(|(_, pass)| pass.is_none());
        let standing: Vec<_> = uncovered.map(|(it, _)| Obstacle::clone(it)).collect();
        if standing.is_empty() {
            for (obstacle, pass) in covering {
                pass.inspect(|&at| self.passes[at].spend(attempt, obstacle));
            }
        } else {
            self.record(attempt, obstacles);
        }
        standing
    }

    /// What the other gates said of the same call is kept, so that one pass gets it past them all.
    fn record(&mut self, attempt: &Attempt, obstacles: &[Obstacle]) {
        let own = obstacles.iter().map(|it| (attempt.gate(it), it.clone()));
        let own: Vec<_> = own.collect();
        let earlier = self.last.take().filter(|last| {
            last.fingerprint == attempt.fingerprint && last.session == attempt.session
        });
        let mut obstacles = earlier.map(|last| last.obstacles).unwrap_or_default();
        obstacles.retain(|(gate, _)| own.iter().all(|(own, _)| own != gate));
        obstacles.extend(own);
        self.last = Some(Stopped {
            subject: attempt.shown(),
            session: attempt.session.to_owned(),
            time: now(),
            fingerprint: attempt.fingerprint.clone(),
            obstacles,
        });
    }

    fn grant(&mut self, extent: Extent, now: i64) -> Result<Granted, Refusal> {
        let recent = self.last.clone().filter(|last| now - last.time < DAY);
        let stopped = recent.ok_or(Refusal::NothingStopped)?;
        let obstacles = stopped.obstacles();
        if let Some((id, bar)) = obstacles
            .iter()
            .find_map(|it| Some((it.id.clone(), it.bar?)))
        {
            let subject = stopped.subject;
            return Err(Refusal::Barred { subject, id, bar });
        }
        // Saying yes twice does not let the call through twice.
        self.passes.retain(|pass| {
            pass.extent == Extent::Session || pass.fingerprint != stopped.fingerprint
        });
        let expires = now + if extent == Extent::Once { HOUR } else { DAY };
        self.passes.push(Pass {
            extent,
            session: stopped.session.clone(),
            fingerprint: stopped.fingerprint.clone(),
            obstacles,
            expires,
            spent: None,
        });
        Ok(Granted { stopped, expires })
    }
}

#[cfg(test)]
mod tests {
    use hook_core::event::Common;

    use super::*;
    use crate::testing::Scratch;

    #[test]
    fn a_stop_and_an_unused_pass_expire() {
        let (scratch, common) = (Scratch::new(), Common::default());
        let project = scratch.project();
        let attempt = Attempt::stop(&project, EventKind::Stop, &common);
        let obstacles = [Obstacle::rule("ours", None)];
        for (extent, age, holds) in [
            (Extent::Once, HOUR - 60, true),
            (Extent::Once, HOUR, false),
            (Extent::Session, HOUR, true),
            (Extent::Session, DAY, false),
        ] {
            let mut passes = Passes::default();
            passes.settle(&attempt, &obstacles);
            assert!(passes.grant(extent, now() + DAY).is_err());
            passes.grant(extent, now() - age).unwrap();
            assert_eq!(passes.settle(&attempt, &obstacles).is_empty(), holds);
        }
    }
}
