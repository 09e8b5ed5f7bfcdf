//! Commands and patches for which Codex sends no item, recovered from its raw events.
//!
//! A sandboxed command that fails quickly with something like a denial has no item, though its side effects
//! stay. Nor has a command that the policy refuses, a patch that does not match, or a script that throws.

use std::collections::HashMap;

use serde_json::Value;

use super::entry::content_text;
use super::note::Kept;
use super::{Body, Conversation, Entry, Note, Seq, Status};
use crate::protocol::{CommandExecution, Item, ItemKind, ItemStatus, RawItem};

#[derive(Default)]
pub(super) struct HiddenCalls(HashMap<String, ToolCall>);

struct ToolCall {
    name: String,
    input: String,
    /// Entries from this one on may be the call's own.
    first_entry: Seq,
}

impl HiddenCalls {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The rest of a slow script's output comes as that of a later call, which waits for it.
    fn or_awaited(&mut self, call: ToolCall) -> Option<ToolCall> {
        if call.name != "wait" {
            return Some(call);
        }
        let arguments: Value = serde_json::from_str(&call.input).ok()?;
        self.0.remove(&format!("cell {}", arguments["cell_id"].as_str()?))
    }
}

impl Conversation {
    pub(super) fn raw_item(&mut self, turn: &str, item: RawItem) {
        match item {
            RawItem::FunctionCall { call_id, name, arguments: input }
            | RawItem::CustomToolCall { call_id, name, input } => {
                self.hidden_calls.0.insert(call_id, ToolCall { name, input, first_entry: self.transcript.range().end });
            }
            RawItem::FunctionCallOutput { call_id, output } => {
                let call =
                    self.hidden_calls.0.remove(&call_id).filter(|_| self.transcript.find(turn, &call_id).is_none());
                let Some(call) = call.and_then(|call| self.hidden_calls.or_awaited(call)) else { return };
                let output = output
                    .as_str()
                    .map_or_else(|| content_text(output.as_array().map_or(&[], Vec::as_slice)), str::to_owned);
                match output.strip_prefix("Script running with cell ID ").and_then(|it| it.split_whitespace().next()) {
                    Some(cell) => drop(self.hidden_calls.0.insert(format!("cell {cell}"), call)),
                    None => self.reveal(turn, call_id, &call, &output),
                }
            }
            RawItem::Other => {}
        }
    }

    fn reveal(&mut self, turn: &str, id: String, call: &ToolCall, output: &str) {
        let since: Vec<&Entry> =
            (call.first_entry..self.transcript.range().end).filter_map(|seq| self.transcript.get(seq)).collect();
        let shown = since.iter().filter(|entry| matches!(entry.body, Body::Command(_) | Body::Patch(_))).count();
        let has_exited = output.contains("Process exited with code");
        let (kept, status) = match call.name.as_str() {
            _ if output.contains("aborted by user") && !output.contains("Output:\n") => return,
            // A patch in a here-document becomes an item with another id.
            "exec_command" if shown > 0 && call.input.contains("apply_patch") && !has_exited => return,
            "exec_command" => hidden_command(&id, &call.input, output),
            "apply_patch" => (
                Kept::Call {
                    title: "Patch not applied".into(),
                    detail: patched_paths(&call.input),
                    output: output.into(),
                },
                Status::Failed,
            ),
            "exec" => {
                let shown_failures =
                    since.iter().filter(|entry| matches!(entry.status, Status::Failed | Status::Rejected)).count();
                let exits = output.matches("\"exit_code\":").count() - output.matches("\"exit_code\":0").count();
                let failures = exits + usize::from(output.starts_with("Script failed"));
                let written = ["tools.exec_command", "tools.apply_patch"].map(|tool| call.input.matches(tool).count());
                if failures <= shown_failures && shown >= written.iter().sum() {
                    return;
                }
                let kept =
                    Kept::Call { title: "Script".into(), detail: call.input.clone(), output: printed(output).into() };
                (kept, if failures > 0 { Status::Failed } else { Status::Done })
            }
            _ => return,
        };
        self.add_noted(turn, Note { id, kept: Some(kept), status: Some(status), ..Note::default() });
    }
}

fn hidden_command(id: &str, arguments: &str, output: &str) -> (Kept, Status) {
    let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
    let exit_code = output.lines().find_map(|line| line.strip_prefix("Process exited with code ")?.parse().ok());
    let refusal = output.split_once(" rejected: ").filter(|_| exit_code.is_none());
    let said = refusal.map_or(printed(output), |(_, why)| why.trim_end_matches(['\\', '"', ')', ' ', '}']));
    let status = if exit_code == Some(0) { ItemStatus::Completed } else { ItemStatus::Failed };
    let execution = CommandExecution {
        command: arguments["cmd"].as_str().unwrap_or("(no command)").to_owned(),
        status,
        aggregated_output: Some(said.to_owned()),
        exit_code,
        ..CommandExecution::default()
    };
    (Kept::Item(Item { id: id.to_owned(), kind: ItemKind::CommandExecution(execution) }), status.into())
}

/// A tool's output without the lines that Codex puts before it.
fn printed(output: &str) -> &str {
    output.split_once("Output:\n").map_or(output, |(_, printed)| printed.trim_start_matches('\n'))
}

fn patched_paths(patch: &str) -> String {
    let headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
    headers.map(|(_, path)| path).collect::<Vec<_>>().join(", ")
}
