//! The trait that a rule implements.

use crate::{Answer, Event};

/// Whatever kept a policy from answering. `?` converts any error, and `.into()` a string.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The result of a policy.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A rule about the event `E`.
///
/// A closure or function from `&E` to an [`Answer`], or to a [`Result`] of one, is a policy too.
///
/// ```
/// use hook_core::{Answer, Policy, Result, event::SessionStart};
///
/// struct Roadmap;
///
/// impl Policy<SessionStart> for Roadmap {
///     fn evaluate(&self, start: &SessionStart) -> Result<Answer<SessionStart>> {
///         let text = std::fs::read_to_string(start.common.cwd.join("ROADMAP.md"))?;
///         Ok(Answer::context(text))
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a policy for `{E}`",
    note = "a closure needs its argument's type, as in `|event: &{E}| …`, and returns `Answer<{E}>` or `hook_core::Result<Answer<{E}>>`"
)]
pub trait Policy<E: Event> {
    /// Judges one event.
    ///
    /// # Errors
    ///
    /// If it cannot tell. [`Hook::on_failure`](crate::Hook::on_failure) says what happens then.
    fn evaluate(&self, event: &E) -> Result<Answer<E>>;

    /// The name in [`Answer::decided_by`] and in the report of a failure. By default the type's.
    fn name(&self) -> &str {
        let path = std::any::type_name::<Self>().trim_end_matches("::{{closure}}");
        let path = path.split('<').next().unwrap_or(path);
        path.rsplit("::").next().unwrap_or(path)
    }

    /// Whether it is asked once about a [`Patch`](crate::tool::Patch).
    ///
    /// By default a [`Hook`](crate::Hook) asks once for each file, with a call of `Write`, `Edit`
    /// or `Delete`, so that a policy which knows only Claude Code's tools misses nothing.
    fn takes_whole_patches(&self) -> bool {
        false
    }

    /// Whether it looks up by itself what the person has let through with `hookctl allow`, as the
    /// stock guard does. For any other policy the runner does that, where the host cannot ask.
    fn honours_passes(&self) -> bool {
        false
    }
}

/// What a closure may return. It is public only in name.
pub trait IntoResult<E> {
    fn into_result(self) -> Result<Answer<E>>;
}

impl<E> IntoResult<E> for Answer<E> {
    fn into_result(self) -> Result<Self> {
        Ok(self)
    }
}

// With one error type, a closure that uses `?` needs no annotation.
impl<E> IntoResult<E> for Result<Answer<E>> {
    fn into_result(self) -> Self {
        self
    }
}

impl<E: Event, F: Fn(&E) -> R, R: IntoResult<E>> Policy<E> for F {
    fn evaluate(&self, event: &E) -> Result<Answer<E>> {
        self(event).into_result()
    }
}
