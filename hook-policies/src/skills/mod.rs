//! Skills: finding them as the host does, and getting the agent to load them.

mod agent;
mod catalog;
mod concern;
mod front_matter;
mod ledger;
mod load;
mod plugins;
mod policy;
mod prompting;
mod settings;
mod skill;

pub use catalog::Catalog;
pub use concern::Concern;
pub use front_matter::{FrontMatter, FrontMatterError};
pub use load::Load;
pub use plugins::Plugin;
pub use policy::Skills;
pub use settings::{HostSettings, managed_folder, read_json};
pub use skill::{Override, Skill, Source};
