//! The command lines inside a call: what its git aliases and its one-liners would run in turn.

use std::path::Path;
use std::rc::Rc;

use hook_core::Tool;
use hook_project::{Project, paths};
use hook_shell::{Analysis, Context, Dialect, GapKind, Invocation};
use typed_arena::Arena;

use super::{Call, file_use, git, one_liner};

const DEEPEST: usize = 3;

/// How a command line comes to run.
#[derive(Clone, Copy)]
pub(crate) enum Via<'a> {
    /// The agent typed it.
    Typed,
    /// It is what a git alias stands for.
    Alias,
    /// It does what the code that this interpreter is given would do. Nobody runs it as written.
    OneLiner(&'a Invocation),
}

impl<'a> Call<'a> {
    /// Works out the inner lines, and theirs. Each has limits of its own, so the first that runs
    /// into one is the last, and the result is then false.
    pub(super) fn follow(&mut self, analyses: &'a Arena<Analysis>, depth: usize) -> bool {
        if self.analysis.gaps.iter().any(|gap| is_unreadable(gap.kind)) {
            return false;
        }
        for run in self.runs().iter().take_while(|_| depth < DEEPEST) {
            let Some((via, line)) = self.inner_line(run) else {
                continue;
            };
            let analysis = analyses.alloc(analyze_inner(self.project, run, line));
            let mut inner = Call {
                analysis,
                via,
                uses: file_use::list(self.project, self.tool, analysis),
                git: Rc::clone(&self.git),
                home: self.home.clone(),
                inner: Vec::new(),
                ..*self
            };
            let goes_on = inner.follow(analyses, depth + 1);
            self.inner.push(inner);
            if !goes_on {
                return false;
            }
        }
        true
    }

    fn inner_line(&self, run: &'a Invocation) -> Option<(Via<'a>, String)> {
        match one_liner::as_shell(run) {
            Some(line) => Some((Via::OneLiner(run), line)),
            None => Some((Via::Alias, git::aliased(self, run)?)),
        }
    }

    /// This call, and then each line inside it.
    pub(crate) fn with_inner(&self) -> impl Iterator<Item = &Call<'a>> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let call = waiting.pop()?;
            waiting.extend(call.inner.iter().rev());
            Some(call)
        })
    }
}

fn is_unreadable(gap: GapKind) -> bool {
    !matches!(
        gap,
        GapKind::ForkBomb | GapKind::UnknownScript | GapKind::UnknownProgram
    )
}

/// What the call's own command line would run.
pub(super) fn analyze_typed(project: &Project, tool: Tool<'_>) -> Analysis {
    let Some(line) = tool.command() else {
        return Analysis::default();
    };
    let dialect = match tool {
        Tool::PowerShell(_) => Dialect::PowerShell,
        _ => Dialect::Bash,
    };
    // Cursor's shell tool can name a folder of its own.
    let dir = tool
        .input()
        .get("working_directory")
        .and_then(|dir| dir.as_str());
    let dir = dir.map_or_else(
        || project.cwd().to_owned(),
        |dir| paths::resolve(&project.cwd().join(dir)),
    );
    hook_shell::analyze(line, &context(project, &dir).with_dialect(dialect))
}

/// What `line` would run in the place of `run`.
fn analyze_inner(project: &Project, run: &Invocation, line: String) -> Analysis {
    let (dir, line) = match run.place.dir() {
        Some(dir) => (dir, line),
        None if run.place.is_remote() => (
            project.cwd(),
            format!("ssh host {}", one_liner::quoted(&line)),
        ),
        None => (project.cwd(), format!("cd \"$dir\" || exit\n{line}")),
    };
    let mut analysis = hook_shell::analyze(&line, &context(project, dir));
    // A string that is only part of a command is no fault of the line.
    analysis.gaps.retain(|gap| gap.kind != GapKind::Syntax);
    analysis
}

fn context(project: &Project, dir: &Path) -> Context {
    let environment = project.environment().clone();
    Context::new(dir)
        .with_home(environment.home())
        .with_env(move |name| environment.variable(name))
}
