//! The agent's list of tasks, replayed from its calls.

use hook_core::Tool;
use hook_project::excerpt;
use hook_project::mask::mask_sparingly;
use serde::{Deserialize, Serialize};

const MOST_KEPT: usize = 200;
const LONGEST: usize = 200;

#[derive(Serialize, Deserialize)]
struct Task {
    /// The items of `TodoWrite` have none.
    id: Option<String>,
    subject: String,
    status: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tasks {
    /// Finished ones too, because they can be opened again.
    kept: Vec<Task>,
    created: usize,
}

impl Tasks {
    /// `created` is the id that the host gave a new task. It counts them from 1.
    pub(super) fn apply(&mut self, call: Tool, created: Option<&str>) {
        match call {
            Tool::TaskCreate(new) => {
                self.created += 1;
                let id = Some(created.map_or_else(|| self.created.to_string(), str::to_owned));
                self.kept.retain(|task| task.id != id);
                self.kept.push(Task::new(id, new.subject(), "pending"));
            }
            Tool::TaskUpdate(update) => {
                let mut tasks = self.kept.iter_mut();
                if let Some(task) = tasks.find(|task| task.id.as_deref() == Some(update.task_id()))
                {
                    let subject = update.subject().unwrap_or(&task.subject);
                    let status = update.status().unwrap_or(&task.status);
                    *task = Task::new(task.id.clone(), subject, status);
                }
            }
            Tool::TodoWrite(list) => {
                self.kept.retain(|task| task.id.is_some());
                let todos = list.todos().into_iter();
                self.kept
                    .extend(todos.map(|todo| Task::new(None, todo.content(), todo.status())));
            }
            _ => {}
        }
        if self.kept.len() > MOST_KEPT {
            self.kept.retain(Task::is_open);
            self.kept.truncate(MOST_KEPT);
        }
    }

    /// A line for each.
    pub(super) fn open(&self) -> Vec<String> {
        let line = |task: &Task| {
            let id = task.id.as_ref().map(|id| format!("#{id} "));
            let status = task.status.replace('_', " ");
            format!("{}{} ({status})", id.unwrap_or_default(), task.subject)
        };
        let open = self.kept.iter().filter(|task| task.is_open());
        open.map(line).collect()
    }
}

impl Task {
    fn new(id: Option<String>, subject: &str, status: &str) -> Self {
        Self {
            id,
            subject: excerpt::start(&mask_sparingly(subject), LONGEST).into_owned(),
            status: excerpt::start(status, LONGEST).into_owned(),
        }
    }

    fn is_open(&self) -> bool {
        !matches!(self.status.as_str(), "completed" | "deleted" | "cancelled")
    }
}
