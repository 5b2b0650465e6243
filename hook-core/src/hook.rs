//! Composes policies, and answers the host safely whatever they do.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use crate::event::{AnyEvent, EventKind, Veto};
use crate::host::Sender;
use crate::matcher::Matched;
use crate::payload::{Delivery, Payload};
use crate::{
    Answer, Decision, Event, Matcher, Policy, Response, Result, ToolEvent, passes, per_file, stdio,
};

type Fallback<E> = Box<dyn Fn(&str) -> Answer<E>>;

/// The policies of one event, and the runner that turns their answer into output.
///
/// Every policy is asked, in order, and the answers are [merged](Answer::merge). One that fails
/// does not cost the others their say.
#[must_use = "a hook does nothing until `run` is called"]
pub struct Hook<E> {
    steps: Vec<Step<E>>,
    on_failure: Option<Fallback<E>>,
    others: Vec<Box<dyn Route>>,
}

struct Step<E> {
    policy: Box<dyn Policy<E>>,
    skipped_after_veto: bool,
}

impl<E: Event> Hook<E> {
    /// A hook with no policies.
    pub fn new() -> Self {
        Self {
            steps: Vec::new(),
            on_failure: None,
            others: Vec::new(),
        }
    }

    /// Adds a policy.
    pub fn with(self, policy: impl Policy<E> + 'static) -> Self {
        self.step(Box::new(policy), false)
    }

    /// Adds a policy for the tool calls that `matcher` selects.
    pub fn when(self, matcher: Matcher, policy: impl Policy<E> + 'static) -> Self
    where
        E: ToolEvent,
    {
        self.with(Matched(matcher, policy))
    }

    /// Adds a policy that is skipped once an earlier one has denied or blocked, such as a slow one.
    pub fn otherwise(self, policy: impl Policy<E> + 'static) -> Self {
        self.step(Box::new(policy), true)
    }

    /// Lets the same program serve another event.
    pub fn or<T: Event>(mut self, other: Hook<T>) -> Self {
        self.others.push(Box::new(other));
        self
    }

    /// Chooses the answer to bad input, and to a policy's error or panic. `answer` gets the cause.
    ///
    /// By default `PreToolUse` and `PreSkillShellCommand` deny, because a broken gate must not look
    /// like an open one. Every other event tells the person and goes on; an agent that is held at
    /// `Stop` could not repair the hook.
    pub fn on_failure(mut self, answer: impl Fn(&str) -> Answer<E> + 'static) -> Self {
        self.on_failure = Some(Box::new(answer));
        self
    }

    /// The merged answer of the policies.
    pub fn answer(&self, event: &E) -> Answer<E> {
        let _run = crate::per_run::Run::begin(event.common().host);
        let files = per_file::split(event);
        let mut merged = Answer::no_opinion();
        for step in &self.steps {
            if step.skipped_after_veto && merged.parts.refuses() {
                continue;
            }
            let consult = |event| self.consult(&*step.policy, event);
            let answer = match &files {
                Some(files) if !step.policy.takes_whole_patches() => signed(
                    per_file::join(files.iter().map(consult)),
                    step.policy.name(),
                ),
                _ => consult(event),
            };
            merged = merged.merge(passes::honour(&*step.policy, event, answer));
        }
        merged
    }

    /// Answers a payload. It touches no stream, so a test or an HTTP server can call it.
    pub fn respond(&self, payload: &[u8]) -> Response {
        self.dispatch(Payload::parse(payload).map_err(Into::into))
    }

    /// Reads the payload from standard input, writes the response, and returns the exit code.
    ///
    /// From here on, whatever else the process prints goes to standard error, because one stray line
    /// would make the host ignore the answer.
    #[must_use = "return the exit code from `main`, or a deny may not hold"]
    pub fn run(self) -> ExitCode {
        passes::enable();
        let pipe = stdio::Pipe::connect();
        let payload = stdio::read().and_then(|bytes| Ok(Payload::parse(&bytes)?));
        if cfg!(panic = "abort") {
            let sender =
                (payload.as_ref()).map_or_else(|_| unknown_sender::<E>(), Payload::sender::<E>);
            pipe.answer_panics(move |cause| {
                sender.respond(default_failure::<AnyEvent>(sender.event, cause).parts)
            });
        }
        pipe.send(&self.dispatch(payload)).into()
    }

    fn step(mut self, policy: Box<dyn Policy<E>>, skipped_after_veto: bool) -> Self {
        self.steps.push(Step {
            policy,
            skipped_after_veto,
        });
        self
    }

    fn dispatch(&self, payload: Result<Payload>) -> Response {
        match payload {
            Ok(payload) if payload.delivery == Delivery::Never => Response::default(),
            Ok(payload) if self.serves(&payload) => self.serve(payload),
            Ok(payload) if payload.delivery == Delivery::IfServed => Response::default(),
            Ok(payload) => {
                let text = format!(
                    "{} is registered for {}, which it does not handle. Check the hooks in the settings.",
                    stdio::program(),
                    payload.name,
                );
                Sender::default().respond(Answer::<E>::message(text).parts)
            }
            Err(cause) => self.reject(&unknown_sender::<E>(), &cause.to_string()),
        }
    }

    fn reject(&self, sender: &Sender, cause: &str) -> Response {
        if sender.event.is_none() && self.on_failure.is_none() {
            return Response::failure(&format!("{} failed: {cause}", stdio::program()));
        }
        let answer = self.failure(sender.event, cause);
        sender.respond(signed(answer, &stdio::program()).parts)
    }

    fn consult(&self, policy: &dyn Policy<E>, event: &E) -> Answer<E> {
        let name = policy.name();
        let answer = match catch_unwind(AssertUnwindSafe(|| policy.evaluate(event))) {
            Ok(Ok(answer)) => answer,
            Ok(Err(error)) => self.failure(event.kind(), &format!("{name}: {}", chain(&*error))),
            Err(panic) => {
                let cause = format!("{name} panicked: {}", panic_text(&*panic));
                self.failure(event.kind(), &cause)
            }
        };
        signed(answer, name)
    }

    fn failure(&self, kind: Option<EventKind>, cause: &str) -> Answer<E> {
        let chosen = self.on_failure.as_ref();
        chosen
            .and_then(|answer| catch_unwind(AssertUnwindSafe(|| answer(cause))).ok())
            .unwrap_or_else(|| default_failure(kind, cause))
    }
}

/// Who is answered when the payload cannot be read.
fn unknown_sender<E: Event>() -> Sender {
    Sender {
        event: E::KIND,
        ..Sender::default()
    }
}

fn default_failure<E: Event>(kind: Option<EventKind>, cause: &str) -> Answer<E> {
    let text = format!("{} failed: {cause}", stdio::program());
    match kind {
        Some(EventKind::WorktreeCreate | EventKind::WorktreeRemove) => {
            Answer::decide(Decision::Block, text)
        }
        Some(kind) if kind.veto() == Veto::Gate => {
            let reason = format!("{text}\nThe call could not be checked, so it is denied.");
            Answer::decide(Decision::Deny, reason)
        }
        _ => Answer::message(text),
    }
}

/// Notes who decided. That name also stands in for a blank reason, which the host may ignore.
fn signed<E: Event>(mut answer: Answer<E>, name: &str) -> Answer<E> {
    if let Some(decision) = answer.decision() {
        if answer.reason().is_none() && !matches!(decision, Decision::Allow | Decision::Defer) {
            answer.parts.reason = format!("Stopped by the policy `{name}`.");
        }
        answer.parts.decided_by.get_or_insert_with(|| name.into());
    }
    answer
}

/// An error with those of its causes that its own message leaves out.
fn chain(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source());
    causes.fold(error.to_string(), |text, cause| {
        if text.contains(&cause.to_string()) {
            text
        } else {
            format!("{text}: {cause}")
        }
    })
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}

/// A hook without its event's type.
trait Route {
    fn serves(&self, payload: &Payload) -> bool;

    fn serve(&self, payload: Payload) -> Response;
}

impl<E: Event> Route for Hook<E> {
    fn serves(&self, payload: &Payload) -> bool {
        payload.is_for::<E>() || self.others.iter().any(|other| other.serves(payload))
    }

    fn serve(&self, payload: Payload) -> Response {
        if !payload.is_for::<E>()
            && let Some(other) = self.others.iter().find(|other| other.serves(&payload))
        {
            return other.serve(payload);
        }
        let sender = payload.sender::<E>();
        match payload.into_event::<E>() {
            Ok(event) => sender.respond(self.answer(&event).parts),
            Err(cause) => self.reject(&sender, &cause.to_string()),
        }
    }
}

/// A hook is a policy, so a group of policies can be shared and nested.
impl<E: Event> Policy<E> for Hook<E> {
    fn evaluate(&self, event: &E) -> Result<Answer<E>> {
        Ok(self.answer(event))
    }

    fn honours_passes(&self) -> bool {
        true
    }

    fn takes_whole_patches(&self) -> bool {
        true
    }
}

impl<E: Event> Default for Hook<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Event> fmt::Debug for Hook<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.steps.iter().map(|step| step.policy.name()).collect();
        f.debug_struct("Hook")
            .field("event", &E::KIND)
            .field("policies", &names)
            .finish_non_exhaustive()
    }
}
