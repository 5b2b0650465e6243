//! Owns what a [`Call`] borrows, so that the policies of one hook run can share it.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use hook_core::{Tool, ToolEvent, once_per_run};
use hook_project::{Environment, Project};
use hook_shell::Analysis;
use serde_json::Value;
use typed_arena::Arena;

use super::{Call, Past};

/// One tool call, worked out. Working it out runs none of it and changes nothing.
///
/// ```
/// use hook_core::Tool;
/// use hook_guard::Inspection;
/// use hook_project::testing::Scratch;
///
/// let scratch = Scratch::new();
/// let input = serde_json::json!({"command": "cd src && sudo rm old.rs"});
/// let inspection = Inspection::new(&scratch.project(), Tool::new("Bash", &input), None);
///
/// let deleted: Vec<_> = inspection.call().deletes().collect();
/// assert_eq!(deleted, [scratch.root().join("src/old.rs")]);
/// ```
pub struct Inspection(Cell);

struct Given {
    project: Arc<Project>,
    tool: String,
    input: Value,
    agent: Option<String>,
    past: Option<Past>,
    analyses: Arena<Analysis>,
}

self_cell::self_cell!(
    struct Cell {
        owner: Given,
        #[covariant]
        dependent: Call,
    }
);

impl Inspection {
    /// Works out a call by the main agent, or by a subagent of the type `agent`.
    pub fn new(project: &Project, tool: Tool<'_>, agent: Option<&str>) -> Self {
        Self::at(project, tool, agent, None)
    }

    /// As [`Self::new`], for a call that may lie in the past.
    pub(crate) fn at(
        project: &Project,
        tool: Tool<'_>,
        agent: Option<&str>,
        past: Option<Past>,
    ) -> Self {
        let given = Given {
            project: project.shared(),
            tool: tool.name().to_owned(),
            input: tool.input().clone(),
            agent: agent.map(str::to_owned),
            past,
            analyses: Arena::with_capacity(1),
        };
        Self(Cell::new(given, |given| {
            let tool = Tool::new(&given.tool, &given.input);
            Call::new(
                &given.project,
                tool,
                given.agent.as_deref(),
                given.past.as_ref(),
                &given.analyses,
            )
        }))
    }

    /// The call of an event. However many policies of one hook ask, it is worked out once.
    pub fn of(environment: &Environment, event: &impl ToolEvent) -> Rc<Self> {
        let (common, tool) = (event.common(), event.tool());
        let project = environment.project(&common.cwd);
        let agent = common.agent_type.as_deref();
        let is_this_call = |earlier: &Self| {
            let given = earlier.0.borrow_owner();
            Arc::ptr_eq(&given.project, &project)
                && (&*given.tool, given.agent.as_deref()) == (tool.name(), agent)
                && given.input == *tool.input()
        };
        once_per_run(is_this_call, || Self::new(&project, tool, agent))
    }

    /// What the call would run and touch.
    pub fn call(&self) -> &Call<'_> {
        self.0.borrow_dependent()
    }
}

impl fmt::Debug for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.call().fmt(f)
    }
}
