//! Starting, steering and stopping turns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Done, Item, Page, UserInput, methods};

/// The most characters that Codex takes in one message.
pub const LONGEST_MESSAGE: usize = 1 << 20;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub id: String,
    /// All of them in a page of history, but only a summary in a notification.
    pub items: Vec<Item>,
    pub status: TurnStatus,
    pub error: Option<TurnError>,
    /// Seconds since the epoch.
    pub started_at: Option<u64>,
    pub duration_ms: Option<u64>,
}

impl Turn {
    /// History calls any such turn interrupted, even one that still runs or has just completed.
    pub fn has_no_recorded_end(&self) -> bool {
        self.status == TurnStatus::Interrupted && self.duration_ms.is_none()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TurnStatus {
    InProgress,
    Completed,
    Interrupted,
    #[serde(other)]
    Failed,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnError {
    pub message: String,
    /// A name, or an object whose only key is the name.
    #[serde(default)]
    pub codex_error_info: Value,
    pub additional_details: Option<String>,
}

impl TurnError {
    pub fn code(&self) -> Option<&str> {
        let info = &self.codex_error_info;
        info.as_str().or_else(|| info.as_object()?.keys().next().map(String::as_str))
    }

    pub fn http_status(&self) -> Option<u64> {
        self.codex_error_info[self.code()?]["httpStatusCode"].as_u64()
    }
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StartTurn {
    pub thread_id: String,
    /// With no input, the model goes on from where it stopped.
    pub input: Vec<UserInput>,
    pub client_user_message_id: Option<String>,
    pub output_schema: Option<Value>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct TurnResponse {
    pub turn: Turn,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SteerTurn {
    pub thread_id: String,
    pub expected_turn_id: String,
    pub input: Vec<UserInput>,
    pub client_user_message_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InterruptTurn {
    pub thread_id: String,
    pub turn_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunShellCommand {
    pub thread_id: String,
    pub command: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compact {
    pub thread_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StartReview {
    pub thread_id: String,
    pub target: ReviewTarget,
}

#[derive(Clone, Debug, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ReviewTarget {
    UncommittedChanges,
    BaseBranch { branch: String },
    Commit { sha: String, title: Option<String> },
    Custom { instructions: String },
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListTerminals {
    pub thread_id: String,
}

/// A command that still runs. An interrupt does not stop it.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BackgroundTerminal {
    pub item_id: String,
    pub process_id: String,
    pub command: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StopTerminal {
    pub thread_id: String,
    pub process_id: String,
}

methods! {
    StartTurn => "turn/start" -> TurnResponse;
    SteerTurn => "turn/steer" -> Done;
    InterruptTurn => "turn/interrupt" -> Done;
    RunShellCommand => "thread/shellCommand" -> Done;
    Compact => "thread/compact/start" -> Done;
    StartReview => "review/start" -> TurnResponse;
    ListTerminals => "thread/backgroundTerminals/list" -> Page<BackgroundTerminal>;
    StopTerminal => "thread/backgroundTerminals/terminate" -> Done;
}
