//! Getting the agent to load skills.

mod agent;
mod concern;
mod ledger;
mod policy;
mod prompting;

pub use concern::Concern;
pub use policy::Skills;
