//! The command lines inside a call: what its git aliases, one-liners and scripts would run in turn.

use std::path::Path;
use std::rc::Rc;

use hook_core::Tool;
use hook_project::{Project, paths};
use hook_shell::{Analysis, Context, Dialect, Gap, GapKind, Invocation};
use typed_arena::Arena;

use super::script::{self, Allowance, Script, Site};
use super::{Call, file_use, git, one_liner};

/// How many aliases and one-liners may stand inside each other.
const DEEPEST: usize = 3;

/// How a command line comes to run.
#[derive(Clone, Copy)]
pub(crate) enum Via<'a> {
    /// The agent typed it.
    Typed,
    /// It is what the git alias in this command stands for.
    Alias(&'a Invocation),
    /// It does what the code that this interpreter is given would do. Nobody runs it as written.
    OneLiner(&'a Invocation),
    /// It does what [`Call::script`] would do.
    Script,
}

impl<'a> Call<'a> {
    /// Works out the inner lines, and theirs. Each has limits of its own, so the first that runs
    /// into one is the last, and the result is then false. Scripts share the `allowance` instead.
    pub(super) fn follow(
        &mut self,
        analyses: &'a Arena<Analysis>,
        allowance: &mut Allowance,
        outer: Option<&Site<'_, 'a>>,
    ) -> bool {
        // A shell runs the commands of a file that come before a fault.
        let is_file = matches!(self.via, Via::Script);
        let ends = |gap: &Gap| is_unreadable(gap.kind) && !(is_file && gap.kind == GapKind::Syntax);
        if self.analysis.gaps.iter().any(ends) {
            return false;
        }
        let (mut lines, mut goes_on) = (Vec::new(), true);
        for run in self.runs() {
            let site = Site::new(self, run, outer);
            if let Some((via, line)) = self.inner_line(&site) {
                let analysis = analyses.alloc(analyze_inner(self.project, run, line));
                let mut inner = self.line(analysis, via, self.script.clone());
                goes_on = inner.follow(analyses, allowance, Some(&site));
                lines.push(inner);
                if !goes_on {
                    break;
                }
            }
            for found in script::started_at(&site) {
                let Some((script, analysis)) = allowance.analyze(found, &site) else {
                    continue;
                };
                let is_last = script.unread.is_some();
                let mut inner = self.line(analyses.alloc(analysis), Via::Script, Some(script));
                if !inner.follow(analyses, allowance, Some(&site)) {
                    allowance.use_up();
                }
                lines.push(inner);
                if is_last {
                    break;
                }
            }
        }
        self.inner = lines;
        goes_on
    }

    fn line(&self, analysis: &'a Analysis, via: Via<'a>, script: Option<Rc<Script>>) -> Self {
        Call {
            analysis,
            via,
            script,
            uses: file_use::list(self.project, self.tool, analysis),
            git: Rc::clone(&self.git),
            home: self.home.clone(),
            inner: Vec::new(),
            ..*self
        }
    }

    fn inner_line(&self, site: &Site<'_, 'a>) -> Option<(Via<'a>, String)> {
        let is_inline = |site: &&Site| matches!(site.call.via, Via::Alias(_) | Via::OneLiner(_));
        if site.and_outer().take_while(is_inline).count() >= DEEPEST {
            return None;
        }
        match one_liner::as_shell(site.run) {
            Some(line) => Some((Via::OneLiner(site.run), line)),
            None => Some((Via::Alias(site.run), git::aliased(self, site.run)?)),
        }
    }

    /// This call, and then each line inside it that the agent answers for.
    pub(crate) fn with_inner(&self) -> impl Iterator<Item = &Call<'a>> {
        self.all_lines().filter(|line| line.is_the_agents())
    }

    /// This call, and then each line inside it, those of the team's scripts too.
    pub(crate) fn all_lines(&self) -> impl Iterator<Item = &Call<'a>> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let call = waiting.pop()?;
            waiting.extend(call.inner.iter().rev());
            Some(call)
        })
    }

    /// Whether this line is no part of a script of the team's. For a script, that starts git.
    pub(super) fn is_the_agents(&self) -> bool {
        self.script
            .as_ref()
            .is_none_or(|script| !script.is_the_teams())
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
        _ => dialect_of_shell(project),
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

/// The language of the person's shell, which is the one that the agent's commands go to.
pub(super) fn dialect_of_shell(project: &Project) -> Dialect {
    let names = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter();
    let mut shells = names.filter_map(|name| project.environment().variable(name));
    let dialect = |shell: String| match shell.rsplit(['/', '\\']).next()? {
        name if name.starts_with("zsh") => Some(Dialect::Zsh),
        name => name.starts_with("bash").then_some(Dialect::Bash),
    };
    shells.find_map(dialect).unwrap_or_default()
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
    let mut analysis = hook_shell::analyze(&line, &context(project, dir).with_caller(run));
    // A string that is only part of a command is no fault of the line.
    analysis.gaps.retain(|gap| gap.kind != GapKind::Syntax);
    analysis
}

pub(super) fn context(project: &Project, dir: &Path) -> Context {
    let (environment, project) = (project.environment().clone(), project.shared());
    Context::new(dir)
        .with_home(environment.home())
        .with_env(move |name| environment.variable(name))
        .with_sourced_files(move |path| script::sourced_text(&project, path))
}
