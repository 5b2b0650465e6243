//! The scripted model: what it is asked, what it answers, and the server that speaks the API.

use std::collections::VecDeque;
use std::ops::Add;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub(crate) type Script = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

/// One answer of the model. `a + b` makes one answer with both, such as two parallel tool calls.
#[derive(Debug, Clone)]
pub struct Reply {
    blocks: Vec<Value>,
    failure: Option<u16>,
}

/// The model says this and ends its turn.
pub fn say(text: &str) -> Reply {
    Reply {
        blocks: vec![json!({"type": "text", "text": text})],
        failure: None,
    }
}

/// The model calls a tool. `tool("StructuredOutput", …)` answers a call with `--json-schema`.
pub fn tool(name: &str, input: Value) -> Reply {
    Reply {
        blocks: vec![json!({"type": "tool_use", "name": name, "input": input})],
        failure: None,
    }
}

/// The model runs a shell command. The host really runs it.
pub fn bash(command: &str) -> Reply {
    tool("Bash", json!({"command": command}))
}

/// The model starts a subagent, such as `general-purpose`, and waits for it. In a list of
/// replies, those that follow go to the subagent until one ends its turn.
pub fn subagent(agent_type: &str, prompt: &str) -> Reply {
    let input = json!({
        "description": "scripted", "prompt": prompt,
        "subagent_type": agent_type, "run_in_background": false,
    });
    tool("Agent", input)
}

/// The API refuses with an HTTP status, such as 401 or 429. The host does not retry.
pub fn api_error(status: u16) -> Reply {
    Reply {
        blocks: Vec::new(),
        failure: Some(status),
    }
}

/// A model that gives these replies in order, to the main agent and subagents alike, and then
/// says "done". It answers a compaction with a summary that keeps nothing, using up no reply.
pub fn in_order(
    replies: impl IntoIterator<Item = Reply>,
) -> Box<dyn Fn(&Request) -> Reply + Send + Sync> {
    let queue = Mutex::new(VecDeque::from_iter(replies));
    Box::new(move |request| {
        if request.is_compaction() {
            return say("<summary>Some work was done.</summary>");
        }
        // Codex names its tools inside the conversation.
        let has_tools =
            !items(&request.body["tools"]).is_empty() || request.body["input"].is_array();
        let next = has_tools
            .then(|| queue.lock().unwrap().pop_front())
            .flatten();
        next.unwrap_or_else(|| say("done"))
    })
}

impl Add for Reply {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.blocks.extend(other.blocks);
        self
    }
}

/// One request of the host to the model.
#[derive(Debug, Clone)]
pub struct Request {
    /// The body, in the format of the Messages API.
    pub body: Value,
}

impl Request {
    /// The system prompt and the whole conversation, tool calls and results included.
    pub fn text(&self) -> String {
        text_of(&self.body["system"]) + &text_of(&self.body["messages"])
    }

    /// Whether [`text`](Self::text) holds this.
    pub fn contains(&self, text: &str) -> bool {
        self.text().contains(text)
    }

    /// What came after the model's last answer: a prompt, tool results, a hook's feedback.
    pub fn latest(&self) -> String {
        let mut since_answer = self
            .messages()
            .rsplit(|message| message["role"] == "assistant");
        since_answer
            .next()
            .unwrap_or_default()
            .iter()
            .map(text_of)
            .collect()
    }

    /// How often the model has answered in this conversation: 0 in its first request.
    pub fn turn(&self) -> usize {
        self.messages()
            .iter()
            .filter(|message| message["role"] == "assistant")
            .count()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        items(&self.body["tools"])
            .iter()
            .filter_map(|tool| tool["name"].as_str())
    }

    /// Whether a subagent asks, rather than the main agent.
    pub fn is_subagent(&self) -> bool {
        text_of(&self.body["system"]).contains("cc_is_subagent=true")
    }

    /// Whether the host asks for the summary that will replace the conversation.
    pub fn is_compaction(&self) -> bool {
        let latest = self.latest();
        latest.contains("TEXT ONLY") && latest.contains("<summary>")
    }

    /// Whether this is a call with `--json-schema`.
    pub fn wants_structured_output(&self) -> bool {
        self.tools().any(|name| name == "StructuredOutput")
    }

    fn messages(&self) -> &[Value] {
        items(&self.body["messages"])
    }
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Every string in the value but the API's own labels, a line each.
pub(crate) fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(values) => values.iter().map(text_of).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !["type", "role", "id", "tool_use_id"].contains(&key.as_str()))
            .map(|(_, value)| text_of(value))
            .collect(),
        _ => String::new(),
    }
}

struct State {
    script: Script,
    requests: Vec<Request>,
}

/// The Messages API on a loopback port, until this is dropped.
pub(crate) struct Model {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub(crate) fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("a free loopback port"));
        let state = State {
            script: in_order([]).into(),
            requests: Vec::new(),
        };
        let state = Arc::new(Mutex::new(state));
        let (listener, shared) = (Arc::clone(&server), Arc::clone(&state));
        thread::spawn(move || {
            for call in listener.incoming_requests() {
                // A thread each, so that a script can hold one agent back while another goes on.
                let state = Arc::clone(&shared);
                thread::spawn(move || serve(call, &state));
            }
        });
        Self { server, state }
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub(crate) fn follow(&self, script: Script) {
        self.state.lock().unwrap().script = script;
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(mut call: tiny_http::Request, state: &Mutex<State>) {
    let response = match serde_json::from_reader(call.as_reader()) {
        Err(_) => refusal(404),
        Ok(_) if call.url().contains("count_tokens") => document(&json!({"input_tokens": 100})),
        Ok(_) if call.url().contains(":countTokens") => document(&json!({"totalTokens": 100})),
        Ok(body) => {
            let request = Request { body };
            let script = {
                let mut state = state.lock().unwrap();
                state.requests.push(request.clone());
                Arc::clone(&state.script)
            };
            let reply = script(&request);
            match crate::hosts::answer(call.url(), &request.body, &reply.blocks) {
                Some((kind, body)) => {
                    Response::from_data(body).with_header(header("Content-Type", kind))
                }
                None => answer(&request.body, reply),
            }
        }
    };
    // The host hangs up on a request that it no longer needs.
    let _ = call.respond(response);
}

type Page = Response<std::io::Cursor<Vec<u8>>>;

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("an ASCII header")
}

fn document(body: &Value) -> Page {
    Response::from_data(body.to_string()).with_header(header("Content-Type", "application/json"))
}

fn refusal(status: u16) -> Page {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        _ => "api_error",
    };
    document(&json!({"type": "error", "error": {"type": kind, "message": kind}}))
        .with_status_code(status)
        .with_header(header("x-should-retry", "false"))
}

pub(crate) fn fresh_id(prefix: &str) -> Value {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    format!("{prefix}_{:024}", NEXT.fetch_add(1, Ordering::Relaxed)).into()
}

fn answer(request: &Value, mut reply: Reply) -> Page {
    if let Some(status) = reply.failure {
        return refusal(status);
    }
    let mut stop_reason = "end_turn";
    for call in reply
        .blocks
        .iter_mut()
        .filter(|block| block["type"] == "tool_use")
    {
        call["id"] = fresh_id("toolu");
        stop_reason = "tool_use";
    }
    let message = json!({
        "id": fresh_id("msg"), "type": "message", "role": "assistant", "model": request["model"],
        "content": reply.blocks, "stop_reason": stop_reason, "stop_sequence": null,
        "usage": {"input_tokens": 100, "output_tokens": 10},
    });
    if request["stream"] == true {
        Response::from_data(stream(message))
            .with_header(header("Content-Type", "text/event-stream"))
    } else {
        document(&message)
    }
}

fn stream(mut message: Value) -> String {
    let blocks = std::mem::replace(&mut message["content"], json!([]));
    let stop = json!({"stop_reason": message["stop_reason"].take(), "stop_sequence": null});
    let mut text = String::new();
    let mut send = |name: &str, mut event: Value| {
        event["type"] = name.into();
        text += &format!("event: {name}\ndata: {event}\n\n");
    };

    send("message_start", json!({"message": message}));
    for (index, block) in items(&blocks).iter().enumerate() {
        let mut empty = block.clone();
        let delta = if block["type"] == "text" {
            empty["text"] = json!("");
            json!({"type": "text_delta", "text": block["text"]})
        } else {
            empty["input"] = json!({});
            json!({"type": "input_json_delta", "partial_json": block["input"].to_string()})
        };
        send(
            "content_block_start",
            json!({"index": index, "content_block": empty}),
        );
        send(
            "content_block_delta",
            json!({"index": index, "delta": delta}),
        );
        send("content_block_stop", json!({"index": index}));
    }
    send(
        "message_delta",
        json!({"delta": stop, "usage": message["usage"]}),
    );
    send("message_stop", json!({}));
    text
}
