//! Values that the policies of one hook run work out once and share.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::Host;

thread_local! {
    /// `None` outside a run.
    static SHARED: RefCell<Option<Vec<Rc<dyn Any>>>> = const { RefCell::new(None) };
    static HOST: Cell<Host> = const { Cell::new(Host::Claude) };
}

/// The value of this type that an earlier policy made for the same event, if it `fits`, or else a
/// new one.
///
/// Nothing outlives [`Hook::answer`](crate::Hook::answer), so a value never describes an earlier
/// event. Outside a hook, every call makes its own.
///
/// ```
/// use hook_core::{Answer, Hook, event::Stop, once_per_run};
///
/// struct Notes(String);
/// let notes = |text: &str| once_per_run(|_: &Notes| true, || Notes(text.into()));
///
/// let hook = Hook::<Stop>::new()
///     .with(move |_: &Stop| Answer::message(&notes("first").0))
///     .with(move |_: &Stop| Answer::block(&notes("second").0));
/// assert_eq!(hook.answer(&Stop::default()).reason(), Some("first"));
/// assert_eq!(notes("later").0, "later");
/// ```
pub fn once_per_run<T: 'static>(fits: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> Rc<T> {
    let made = SHARED.with_borrow(Clone::clone).into_iter().flatten();
    let mut of_this_type = made.filter_map(|value| value.downcast::<T>().ok());
    of_this_type.find(|value| fits(value)).unwrap_or_else(|| {
        let value = Rc::new(make());
        SHARED.with_borrow_mut(|shared| shared.as_mut().map(|all| all.push(value.clone())));
        value
    })
}

/// The host of the event that is being answered.
pub(crate) fn host() -> Host {
    HOST.get()
}

/// Shares values until it is dropped. A nested hook takes part in the run around it.
pub(crate) struct Run {
    is_outermost: bool,
    outer_host: Host,
}

impl Run {
    pub(crate) fn begin(host: Host) -> Self {
        SHARED.with_borrow_mut(|shared| {
            let is_outermost = shared.is_none();
            shared.get_or_insert_default();
            Self {
                is_outermost,
                outer_host: HOST.replace(host),
            }
        })
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        HOST.set(self.outer_host);
        if self.is_outermost {
            SHARED.take();
        }
    }
}
