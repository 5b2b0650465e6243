//! Cursor and VS Code, as their documentation describes them. Both read Claude Code's settings and
//! take its answers. [`Tool::new`](crate::Tool::new) knows the names of their tools.

use serde_json::Value;

use super::{Dialect, claude, copy};
use crate::payload::Payload;

pub(super) const CURSOR: Dialect = Dialect {
    name: "Cursor",
    sent: |payload| {
        payload.contains_key("conversation_id") || payload.contains_key("workspace_roots")
    },
    read: read_cursor,
    ..claude::DIALECT
};

pub(super) const VS_CODE: Dialect = Dialect {
    name: "VS Code",
    sent: |payload| payload.contains_key("hookEventName"),
    read: |payload| copy(&mut payload.fields, "sessionId", "session_id"),
    ..claude::DIALECT
};

fn read_cursor(payload: &mut Payload) {
    let fields = &mut payload.fields;
    copy(fields, "conversation_id", "session_id");
    copy(fields, "tool_output", "tool_response");
    if let Some(root) = fields.get("workspace_roots").and_then(|roots| roots.get(0))
        && fields
            .get("cwd")
            .is_none_or(|cwd| cwd.is_null() || cwd == "")
    {
        // Cursor spells a Windows folder as the path of a URL: `/c:/src/app`.
        let on_drive = (root.as_str().and_then(|root| root.strip_prefix('/')))
            .filter(|rest| cfg!(windows) && rest.get(1..2) == Some(":"));
        let root = on_drive.map_or_else(|| root.clone(), Value::from);
        fields.insert("cwd".into(), root);
    }
}
