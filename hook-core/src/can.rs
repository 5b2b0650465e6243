//! What the host lets the hooks of an event answer.
//!
//! Each trait unlocks methods of [`Answer`](crate::Answer), so an answer that the host would ignore
//! does not compile. Context from `PreCompact`:
//!
//! ```compile_fail,E0277
//! # use hook_core::{Answer, event::*};
//! let _: Answer<PreCompact> = Answer::context("Remember the plan.");
//! ```
//!
//! A permission from `Stop`:
//!
//! ```compile_fail,E0277
//! # use hook_core::{Answer, event::*};
//! let _: Answer<Stop> = Answer::deny("The tests are red.");
//! ```
//!
//! A block from `SessionStart`:
//!
//! ```compile_fail,E0277
//! # use hook_core::{Answer, event::*};
//! let _: Answer<SessionStart> = Answer::block("Not today.");
//! ```
//!
//! A deny without a reason:
//!
//! ```compile_fail,E0061
//! # use hook_core::{Answer, event::*};
//! let _: Answer<PreToolUse> = Answer::deny();
//! ```
//!
//! The same lines compile with the right event:
//!
//! ```
//! # use hook_core::{Answer, event::*};
//! let _: Answer<SessionStart> = Answer::context("Remember the plan.");
//! let _: Answer<PreToolUse> = Answer::deny("The tests are red.");
//! let _: Answer<Stop> = Answer::block("Not today.");
//! ```

use crate::Event;

macro_rules! abilities {
    ($($(#[$doc:meta])* $name:ident: $message:literal, $note:literal;)*) => {$(
        $(#[$doc])*
        #[diagnostic::on_unimplemented(message = $message, note = $note)]
        pub trait $name: Event {}
    )*};
}

abilities! {
    /// The event takes [`Answer::deny`](crate::Answer::deny).
    Deny: "the host ignores a deny from `{Self}`",
        "only an event that asks for a permission can be denied; some others take `Answer::block`";
    /// The event takes [`Answer::ask`](crate::Answer::ask).
    Ask: "the host ignores an ask from `{Self}`",
        "only an event that comes before a permission prompt can ask for one";
    /// The event takes [`Answer::allow`](crate::Answer::allow).
    Allow: "the host ignores an allow from `{Self}`",
        "to let it go on, use `Answer::no_opinion`";
    /// The event takes [`Answer::block`](crate::Answer::block).
    Block: "the host ignores a block from `{Self}`",
        "an event that asks for a permission takes `Answer::deny`; any event takes `Answer::message`";
    /// The event takes [`Answer::context`](crate::Answer::context).
    AddContext: "the host ignores context from `{Self}`",
        "to carry text across a compaction, save it and return it from `SessionStart`";
    /// The event takes [`Answer::halt`](crate::Answer::halt).
    Halt: "the host ignores a halt from `{Self}`",
        "any event takes `Answer::message`";
    /// The event takes [`Answer::with_session_title`](crate::Answer::with_session_title).
    SetTitle: "the host ignores a session title from `{Self}`",
        "`SessionStart` and `UserPromptSubmit` can set it";
    /// The event takes [`Answer::block_and_hide`](crate::Answer::block_and_hide).
    HidePrompt: "`{Self}` has no prompt to hide",
        "use `Answer::block`";
    /// The event takes [`Answer::with_watch_paths`](crate::Answer::with_watch_paths).
    WatchPaths: "the host ignores paths to watch from `{Self}`",
        "`SessionStart`, `CwdChanged` and `FileChanged` can set them";
    /// The event takes [`Answer::accept`](crate::Answer::accept), `decline` and `cancel`.
    Elicit: "`{Self}` is no question of an MCP server",
        "only `Elicitation` and `ElicitationResult` can be accepted, declined or cancelled";
}
