//! The fields that every event has.

use std::path::PathBuf;

use super::record::{Fields, put, take};
use super::{ContextWindow, Effort, PermissionMode};
use crate::{Host, InputError};

/// Where a translated payload names its host. No host sends this key.
pub(crate) const HOST_KEY: &str = "hook_host";

macro_rules! common {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        /// The fields that every event has.
        #[derive(Debug, Clone, Default, PartialEq)]
        #[non_exhaustive]
        pub struct Common {
            $($(#[$doc])* pub $field: $type,)*
            /// The program that sent the event.
            pub host: Host,
        }

        impl Common {
            pub(crate) fn take(fields: &mut Fields) -> Result<Self, InputError> {
                Ok(Self {
                    $($field: take(fields, stringify!($field))?,)*
                    host: take(fields, HOST_KEY)?,
                })
            }

            pub(crate) fn put(&self, fields: &mut Fields) {
                $(put(fields, stringify!($field), &self.$field);)*
                put(fields, HOST_KEY, &Some(self.host).filter(|host| *host != Host::Claude));
            }
        }
    };
}

common! {
    /// The session's id. A subagent shares it with the agent that started it.
    session_id: String,
    /// The session's transcript, which can lag behind the event.
    transcript_path: Option<PathBuf>,
    /// The agent's working directory, which follows its `cd`. Empty if the host gave none.
    cwd: PathBuf,
    /// The id of the prompt that this turn answers.
    prompt_id: Option<String>,
    /// How the session asks for permission.
    permission_mode: Option<PermissionMode>,
    /// Set inside a subagent.
    agent_id: Option<String>,
    /// The subagent's type, or the agent that the session runs as. Empty for the host's own helpers.
    agent_type: Option<String>,
    /// How hard the model is asked to think.
    effort: Option<Effort>,
    /// The model's id.
    model: Option<String>,
    /// The model's context window.
    context_window: Option<ContextWindow>,
}
