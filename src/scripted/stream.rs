//! Playing a step as the server-sent events of the Responses API.

use std::io::{self, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};
use uuid::Uuid;

use super::scripts::call_id;
use super::step::{Output, Text};
use super::{Response, Step};

/// The usage of a step that states none: far from any compaction.
const DEFAULT_TOKENS: u64 = 1000;
const OUTPUT_TOKENS: u64 = 10;

pub(super) fn play(step: &Step, position: usize, connection: &mut TcpStream) -> io::Result<()> {
    let mut response = Response { status: 200, headers: step.headers.clone(), body: String::new() };
    if let Some(Output::HttpError { status, body }) = step.outputs.last() {
        step.outputs.iter().for_each(wait);
        (response.status, response.body) = (*status, body.clone());
        return response.write(connection);
    }
    response.header("Content-Type", "text/event-stream").write(connection)?;

    let mut events = Events(connection);
    let id = format!("resp_{}", unique());
    events.send("response.created", json!({"response": {"id": id}}))?;
    for (index, output) in step.outputs.iter().enumerate() {
        let rest = &step.outputs[index + 1..];
        let item = match output {
            Output::Message(text) => events.message(text, rest)?,
            Output::Reasoning(text) => events.reasoning(text)?,
            Output::WebSearch(query) => events.web_search(query)?,
            Output::Call(call) => with(call.clone(), "call_id", call_id(position, &unique())),
            Output::Failure { code, message } => {
                let error = json!({"code": code, "message": message});
                return events.send("response.failed", json!({"response": {"id": id, "error": error}}));
            }
            Output::Cut | Output::HttpError { .. } => return Ok(()),
            Output::Hold(_) | Output::Reach(_) | Output::Pause(_) | Output::Computed(_) => {
                wait(output);
                continue;
            }
        };
        if matches!(output, Output::Call(_)) || !matches!(rest.first(), Some(Output::Cut)) {
            events.send("response.output_item.done", json!({"item": item}))?;
        }
    }
    let total = step.tokens.unwrap_or(DEFAULT_TOKENS);
    let output = OUTPUT_TOKENS.min(total);
    let usage = json!({"input_tokens": total - output, "output_tokens": output, "total_tokens": total});
    events.send("response.completed", json!({"response": {"id": id, "usage": usage}}))
}

fn wait(output: &Output) {
    match output {
        Output::Hold(gate) => gate.wait(),
        Output::Reach(gate) => gate.open(),
        Output::Pause(duration) => thread::sleep(*duration),
        _ => {}
    }
}

/// Each method that starts an item returns it as it will be when done.
struct Events<'a>(&'a mut TcpStream);

impl Events<'_> {
    fn message(&mut self, text: &Text, rest: &[Output]) -> io::Result<Value> {
        let calls_follow = rest.iter().any(|output| matches!(output, Output::Call(_)));
        let phase = if calls_follow { "commentary" } else { "final_answer" };
        let id = format!("msg_{}", unique());
        let item = json!({"type": "message", "id": id, "role": "assistant", "phase": phase, "content": []});
        self.send("response.output_item.added", json!({"item": item}))?;
        self.deltas("response.output_text.delta", &json!({}), text)?;
        Ok(with(item, "content", json!([{"type": "output_text", "text": text.content}])))
    }

    fn reasoning(&mut self, text: &Text) -> io::Result<Value> {
        let item = json!({"type": "reasoning", "id": format!("rs_{}", unique()), "summary": []});
        self.send("response.output_item.added", json!({"item": item}))?;
        self.deltas("response.reasoning_summary_text.delta", &json!({"summary_index": 0}), text)?;
        Ok(with(item, "summary", json!([{"type": "summary_text", "text": text.content}])))
    }

    fn web_search(&mut self, query: &str) -> io::Result<Value> {
        let item = json!({"type": "web_search_call", "id": format!("ws_{}", unique()), "status": "in_progress"});
        self.send("response.output_item.added", json!({"item": item}))?;
        Ok(with(with(item, "status", "completed"), "action", json!({"type": "search", "query": query})))
    }

    fn deltas(&mut self, kind: &str, fields: &Value, text: &Text) -> io::Result<()> {
        let (before, after) = text.content.split_at(text.hold.as_ref().map_or(0, |(byte, _)| *byte));
        self.paced(kind, fields, before, text)?;
        if let Some((_, gate)) = &text.hold {
            gate.wait();
        }
        self.paced(kind, fields, after, text)
    }

    fn paced(&mut self, kind: &str, fields: &Value, mut rest: &str, pace: &Text) -> io::Result<()> {
        // Timed from the start, so that a late wake-up does not slow the whole text.
        let mut due = Instant::now();
        while !rest.is_empty() {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            due += pace.pause;
            let delta;
            (delta, rest) = rest.split_at(rest.char_indices().nth(pace.chunk).map_or(rest.len(), |(byte, _)| byte));
            self.send(kind, with(fields.clone(), "delta", delta))?;
        }
        Ok(())
    }

    fn send(&mut self, kind: &str, fields: Value) -> io::Result<()> {
        self.0.write_all(format!("event: {kind}\ndata: {}\n\n", with(fields, "type", kind)).as_bytes())
    }
}

fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    object[key] = value.into();
    object
}

fn unique() -> String {
    Uuid::new_v4().simple().to_string()
}
