//! `[[skill]]` and `hookctl skills`, held against the real host.

mod audit;
mod policy;
mod trial;

use e2e::{Reply, Sandbox, exec, tool};
use serde_json::json;

/// Writes a project skill whose body is `NAME-BODY`.
fn add_skill(sandbox: &Sandbox, name: &str, fields: &str) {
    let text = format!("---\n{fields}\n---\n{name}-BODY\n");
    sandbox.write(format!(".claude/skills/{name}/SKILL.md"), text);
}

fn register(sandbox: &Sandbox) {
    sandbox.register("PreToolUse", "", exec("hook-pretooluse"));
    sandbox.register("PostToolUse", "Read|Skill", exec("hook-posttooluse"));
    sandbox.register("UserPromptSubmit", "", exec("hook-userpromptsubmit"));
}

fn load(name: &str) -> Reply {
    tool("Skill", json!({"skill": name}))
}

fn write(file: impl AsRef<std::path::Path>) -> Reply {
    tool("Write", json!({"file_path": file.as_ref(), "content": "x"}))
}
