//! All that is known of a run. Without its tail, this is also its record and its last event.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Entry, Error, ErrorKind, StopReason};
use crate::protocol;

/// Short enough to type, and long enough that a million runs are unlikely to share one.
const ID_LENGTH: usize = 12;

/// A run at one moment.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    /// What `quire runs` knows the run by.
    pub run_id: String,
    /// What `quire resume` knows its thread by, once there is one.
    pub thread_id: Option<String>,
    /// How far the run has come.
    pub status: Status,
    /// The model, once it has been called.
    pub model: Option<String>,
    /// The prompt as it is sent, after any middleware.
    pub prompt: String,
    /// The final answer. Only a complete run has one.
    pub result: Option<String>,
    /// Why the run did not complete.
    pub error: Option<String>,
    /// What the model said last, if the run did not complete. It may be invalid or cut short.
    pub last_answer: Option<String>,
    /// What stopped the run, if anything did.
    pub stop_reason: Option<StopReason>,
    /// What `quire run` exits with, once the run has ended.
    pub exit_code: Option<u8>,
    /// What this run has used, without the earlier turns of a resumed thread.
    pub tokens: Tokens,
    /// The commands, patches and tool calls begun.
    pub steps: u64,
    /// The first try and each retry.
    pub attempts: u32,
    /// The requests that the policy did not settle, and that were therefore rejected.
    pub rejected: Vec<String>,
    /// In milliseconds since 1970.
    pub started_at_ms: u64,
    /// In milliseconds since 1970.
    pub ended_at_ms: Option<u64>,
    /// The newest entries, oldest first, cut to their last lines and free of control characters.
    #[serde(skip)]
    pub tail: Vec<Entry>,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The model has not been called yet.
    Pending,
    /// The model or a validator is at work.
    Running,
    /// There is a result.
    Complete,
    /// The run has ended with no result.
    Error,
}

/// Tokens, summed over model requests.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tokens {
    /// Sent to the model.
    pub input: u64,
    /// The part of `input` that the provider had cached.
    pub cached: u64,
    /// Written by the model.
    pub output: u64,
    /// Input and output.
    pub total: u64,
}

impl State {
    pub(super) fn new(prompt: String) -> Self {
        Self {
            run_id: Uuid::new_v4().simple().to_string()[..ID_LENGTH].to_owned(),
            thread_id: None,
            status: Status::Pending,
            model: None,
            prompt,
            result: None,
            error: None,
            last_answer: None,
            stop_reason: None,
            exit_code: None,
            tokens: Tokens::default(),
            steps: 0,
            attempts: 0,
            rejected: Vec::new(),
            started_at_ms: now_ms(),
            ended_at_ms: None,
            tail: Vec::new(),
        }
    }

    pub(super) fn end(&mut self, outcome: &Result<String, Error>, last_answer: Option<String>) {
        self.ended_at_ms = Some(now_ms());
        match outcome {
            Ok(answer) => {
                (self.status, self.result, self.exit_code) = (Status::Complete, Some(answer.clone()), Some(0))
            }
            Err(error) => {
                (self.status, self.error, self.last_answer) = (Status::Error, Some(error.to_string()), last_answer);
                self.exit_code = Some(error.kind().exit_code());
                if let ErrorKind::Stopped(reason) = error.kind() {
                    self.stop_reason = Some(reason);
                }
            }
        }
    }
}

impl Status {
    /// Whether the status is final.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Complete | Self::Error)
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Complete => "complete",
            Self::Error => "error",
        })
    }
}

impl Tokens {
    /// Adds what a thread used between two of its totals.
    pub(super) fn add_between(&mut self, before: protocol::Tokens, after: protocol::Tokens) {
        self.input += after.input_tokens.saturating_sub(before.input_tokens);
        self.cached += after.cached_input_tokens.saturating_sub(before.cached_input_tokens);
        self.output += after.output_tokens.saturating_sub(before.output_tokens);
        self.total += after.total_tokens.saturating_sub(before.total_tokens);
    }
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis().try_into().unwrap_or(u64::MAX)
}
