//! One program in a comparison.

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

type Check = Box<dyn Fn(&Output) -> bool>;
type Preparation = Box<dyn FnMut() -> Result<()>>;

pub struct Contender {
    name: String,
    command: Command,
    input: Vec<u8>,
    is_right: Check,
    prepare: Preparation,
    next: Option<Box<Self>>,
}

impl Contender {
    pub(super) fn new(name: &str, mut command: Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Self {
            name: name.to_owned(),
            command,
            input: Vec::new(),
            is_right: Box::new(|output| output.status.success()),
            prepare: Box::new(|| Ok(())),
            next: None,
        }
    }

    /// Changes the command, as to add arguments or variables.
    pub fn with(mut self, change: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        change(&mut self.command);
        self
    }

    /// Sets its standard input, such as a payload.
    pub fn input(self, input: impl ToString) -> Self {
        Self {
            input: input.to_string().into_bytes(),
            ..self
        }
    }

    /// Sets what every run must give, so that a quick failure is never timed. By default, exit 0.
    pub fn expect(self, is_right: impl Fn(&Output) -> bool + 'static) -> Self {
        Self {
            is_right: Box::new(is_right),
            ..self
        }
    }

    /// Sets a step that comes before each run and is not timed.
    pub fn before_each(self, prepare: impl FnMut() -> Result<()> + 'static) -> Self {
        Self {
            prepare: Box::new(prepare),
            ..self
        }
    }

    /// Adds a program that runs after each run, and whose time counts with this one's.
    pub fn followed_by(self, next: Self) -> Self {
        Self {
            next: Some(Box::new(next)),
            ..self
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn time(&mut self) -> Result<Duration> {
        (self.prepare)()?;
        let started = Instant::now();
        let output = self.start()?.wait_with_output()?;
        let took = started.elapsed();
        ensure!(
            (self.is_right)(&output),
            "{} gave a wrong answer: {output:?}",
            self.name
        );
        let next = self.next.as_mut().map(|next| next.time()).transpose()?;
        Ok(took + next.unwrap_or_default())
    }

    fn start(&mut self) -> Result<Child> {
        let mut child = self
            .command
            .spawn()
            .with_context(|| format!("cannot start {}", self.name))?;
        // A program may end without reading its input.
        let _ = child
            .stdin
            .take()
            .map(|mut stdin| stdin.write_all(&self.input));
        Ok(child)
    }

    /// The peak memory of one more run, or of its largest child. Call it after the timing.
    #[cfg(unix)]
    pub(super) fn peak_bytes(&mut self) -> Result<Option<u64>> {
        use std::os::unix::process::CommandExt;

        (self.prepare)()?;
        self.command.stdout(Stdio::null()).stderr(Stdio::null());
        // A child that shares this process's memory until it starts is charged for all of it.
        // SAFETY: the closure does nothing. It is there to make the start a real fork.
        unsafe { self.command.pre_exec(|| Ok(())) };
        let id = self.start()?.id().try_into()?;
        // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            ensure!(
                libc::wait4(id, &mut 0, 0, &mut usage) == id,
                "cannot wait for {}",
                self.name
            );
            usage
        };
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        Ok(Some(u64::try_from(usage.ru_maxrss)? * unit))
    }

    #[cfg(not(unix))]
    pub(super) fn peak_bytes(&mut self) -> Result<Option<u64>> {
        Ok(None)
    }
}
