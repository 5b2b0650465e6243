//! Skills: finding them as the host does, and getting the agent to load them.

mod catalog;
mod front_matter;
mod plugins;
mod settings;
mod skill;

pub use catalog::Catalog;
pub use front_matter::{FrontMatter, FrontMatterError};
pub use plugins::Plugin;
pub use settings::{HostSettings, managed_folder, read_json};
pub use skill::{Override, Skill, Source};
