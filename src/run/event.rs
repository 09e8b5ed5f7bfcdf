//! What a run tells as it goes.

use serde::{Deserialize, Serialize};

use super::{Entry, State, Tokens};

/// Something that has happened in a run. As JSON, it is a line of `quire run --json`.
///
/// ```
/// use quire::Event;
///
/// let event: Event = serde_json::from_str(r#"{"type":"rejected","request":"cargo publish"}"#)?;
/// assert_eq!(event, Event::Rejected { request: "cargo publish".into() });
/// # serde_json::Result::Ok(())
/// ```
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Always the first.
    Started {
        /// What `quire runs` knows the run by.
        run_id: String,
    },
    /// The first turn is beginning in this thread.
    Thread {
        /// What `quire resume` knows it by.
        thread_id: String,
        /// The model's id.
        model: String,
        /// What the model may do, in words.
        permissions: String,
    },
    /// A turn of this run has begun.
    Turn {
        /// Codex's id of the turn.
        turn_id: String,
        /// Counted from 1.
        attempt: u32,
    },
    /// An entry has reached its final form. Its text is whole, and a model's words are not cleaned.
    Entry(Entry),
    /// A request that the policy did not settle was rejected.
    Rejected {
        /// The command, the files or the question.
        request: String,
    },
    /// The run's tokens so far, after each model request.
    Usage(Tokens),
    /// Another attempt follows.
    Retry {
        /// Why.
        reason: RetryReason,
        /// The failure, or what is wrong with the answer.
        message: String,
        /// How long the run waits first.
        delay_ms: u64,
    },
    /// Something is amiss, and the run goes on.
    Warning {
        /// In plain words.
        message: String,
    },
    /// Always the last.
    Result(Box<State>),
}

/// Why a run tries again.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RetryReason {
    /// The answer does not fit the schema.
    Schema,
    /// A validator turned the answer down.
    Validator,
    /// The model failed in a way that usually passes.
    Failure,
}
