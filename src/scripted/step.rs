//! The words that scripts are written in.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Gate, Request};

/// The answer to one model request. Codex asks again only after a step that calls a tool.
#[derive(Clone, Default)]
#[must_use]
pub struct Step {
    pub(super) outputs: Vec<Output>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) tokens: Option<u64>,
}

#[derive(Clone)]
pub(super) enum Output {
    Message(Text),
    Reasoning(Text),
    /// An item that lacks only its `call_id`.
    Call(Value),
    WebSearch(String),
    Hold(Gate),
    Reach(Gate),
    Pause(Duration),
    HttpError {
        status: u16,
        body: String,
    },
    Failure {
        code: String,
        message: String,
    },
    Cut,
    Computed(Arc<dyn Fn(&Request) -> Step + Send + Sync>),
}

/// Text, and how it is streamed.
#[derive(Clone)]
pub(super) struct Text {
    pub content: Arc<str>,
    pub chunk: usize,
    pub pause: Duration,
    /// A gate, and the byte of `content` that waits for it.
    pub hold: Option<(usize, Gate)>,
}

impl Step {
    /// Adds more to the same response.
    pub fn and(mut self, more: Step) -> Self {
        self.outputs.extend(more.outputs);
        self.headers.extend(more.headers);
        self.tokens = more.tokens.or(self.tokens);
        self
    }

    /// Streams all text so far in pieces of `chunk` characters, `pause` apart.
    pub fn paced(mut self, chunk: usize, pause: Duration) -> Self {
        self.texts().for_each(|text| (text.chunk, text.pause) = (chunk.max(1), pause));
        self
    }

    /// Stops in the middle of a text, right after `words`, until `gate` opens.
    #[track_caller]
    pub fn held_after(mut self, words: &str, gate: &Gate) -> Self {
        let found = self.texts().find_map(|text| Some((text.content.find(words)? + words.len(), text)));
        let (end, text) = found.expect("no text of the step holds these words");
        text.hold = Some((end, gate.clone()));
        self
    }

    /// Reports that the context now holds so many tokens. Near the size of the window, Codex compacts.
    pub fn tokens(self, total: u64) -> Self {
        Self { tokens: Some(total), ..self }
    }

    /// Adds a response header, such as `x-codex-primary-used-percent`.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut Text> {
        self.outputs.iter_mut().filter_map(|output| match output {
            Output::Message(text) | Output::Reasoning(text) => Some(text),
            _ => None,
        })
    }

    /// Replaces what is computed by its result.
    pub(super) fn resolve(self, request: &Request) -> Self {
        self.outputs.into_iter().fold(Self { outputs: Vec::new(), ..self }, |step, output| match output {
            Output::Computed(compute) => step.and(compute(request).resolve(request)),
            output => step.and(only(output)),
        })
    }
}

fn only(output: Output) -> Step {
    Step { outputs: vec![output], ..Step::default() }
}

fn text(content: &str) -> Text {
    Text { content: content.into(), chunk: 64, pause: Duration::ZERO, hold: None }
}

/// An assistant message.
pub fn say(message: impl AsRef<str>) -> Step {
    only(Output::Message(text(message.as_ref())))
}

/// A reasoning summary.
pub fn think(summary: impl AsRef<str>) -> Step {
    only(Output::Reasoning(text(summary.as_ref())))
}

/// A shell command.
pub fn run(command: impl AsRef<str>) -> Step {
    call("exec_command", json!({"cmd": command.as_ref()}))
}

/// A shell command that asks to leave the sandbox.
pub fn run_escalated(command: impl AsRef<str>) -> Step {
    let reason = "It needs to leave the sandbox.";
    let arguments =
        json!({"cmd": command.as_ref(), "sandbox_permissions": "require_escalated", "justification": reason});
    call("exec_command", arguments)
}

/// A call of any of Codex's function tools.
pub fn call(name: &str, arguments: Value) -> Step {
    only(Output::Call(json!({"type": "function_call", "name": name, "arguments": arguments.to_string()})))
}

/// A call of a tool in a namespace, such as `mcp__docs` for the MCP server `docs`.
pub fn call_in(namespace: &str, name: &str, arguments: Value) -> Step {
    let arguments = arguments.to_string();
    only(Output::Call(json!({"type": "function_call", "namespace": namespace, "name": name, "arguments": arguments})))
}

/// A file edit. `body` is what stands between the first and the last line of an `apply_patch` envelope.
pub fn patch(body: impl AsRef<str>) -> Step {
    let envelope = format!("*** Begin Patch\n{}\n*** End Patch\n", body.as_ref().trim_end_matches('\n'));
    only(Output::Call(json!({"type": "custom_tool_call", "name": "apply_patch", "input": envelope})))
}

/// JavaScript for a code-mode model, such as `text(await tools.exec_command({cmd: "ls"}))`.
pub fn script(javascript: impl AsRef<str>) -> Step {
    only(Output::Call(json!({"type": "custom_tool_call", "name": "exec", "input": javascript.as_ref()})))
}

/// A plan whose first `done` tasks are complete, with the next in progress. Needs `tools.update_plan.enabled`.
pub fn plan(tasks: &[&str], done: usize) -> Step {
    let statuses = std::iter::repeat_n("completed", done).chain(["in_progress"]).chain(std::iter::repeat("pending"));
    let plan: Vec<_> =
        tasks.iter().zip(statuses).map(|(task, status)| json!({"step": task, "status": status})).collect();
    call("update_plan", json!({"plan": plan}))
}

/// A search made by the provider. It is no tool call, so the step should go on.
pub fn web_search(query: &str) -> Step {
    only(Output::WebSearch(query.into()))
}

/// Keeps the stream open until `gate` opens.
pub fn hold(gate: &Gate) -> Step {
    only(Output::Hold(gate.clone()))
}

/// Opens the gate when the stream has come this far.
pub fn reach(gate: &Gate) -> Step {
    only(Output::Reach(gate.clone()))
}

pub fn pause(duration: Duration) -> Step {
    only(Output::Pause(duration))
}

/// Answers with an HTTP error, and no stream. A [`hold`] or a [`pause`] before it delays it.
pub fn http_error(status: u16, body: impl Into<String>) -> Step {
    only(Output::HttpError { status, body: body.into() })
}

/// Ends the stream with `response.failed`, and a code such as `insufficient_quota`.
pub fn fail(code: &str, message: &str) -> Step {
    only(Output::Failure { code: code.into(), message: message.into() })
}

/// Hangs up. A text right before it is streamed, but never completed.
pub fn cut() -> Step {
    only(Output::Cut)
}

/// The next of `steps` each time that it is played, and the last from then on: `attempts([cut(), say("Done.")])`.
pub fn attempts(steps: impl IntoIterator<Item = Step>) -> Step {
    let (steps, played) = (Vec::from_iter(steps), AtomicUsize::new(0));
    computed(move |_| steps.get(played.fetch_add(1, Ordering::Relaxed)).or(steps.last()).cloned().unwrap_or_default())
}

/// A step that is chosen when its request arrives.
pub fn computed(compute: impl Fn(&Request) -> Step + Send + Sync + 'static) -> Step {
    only(Output::Computed(Arc::new(compute)))
}
