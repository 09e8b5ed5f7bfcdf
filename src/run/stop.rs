//! What ends a run early.

use std::time::Duration;

use regex::Regex;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tokio::time::sleep;

use super::{Entry, EntryKind, Error, ErrorKind, State};

#[derive(Default)]
pub(super) struct Conditions {
    pub max_tokens: Option<u64>,
    pub max_steps: Option<u64>,
    pub patterns: Vec<Regex>,
    pub closures: Vec<Condition>,
}

type Condition = Box<dyn FnMut(&State) -> bool + Send>;

/// What stopped a run.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// [`Run::timeout`](super::Run::timeout).
    Timeout,
    /// [`Run::max_tokens`](super::Run::max_tokens).
    MaxTokens,
    /// [`Run::max_steps`](super::Run::max_steps).
    MaxSteps,
    /// [`Run::stop_on`](super::Run::stop_on).
    StopOn,
    /// [`Run::stop_when`](super::Run::stop_when).
    Condition,
    /// The handle was cancelled or dropped, or `quire run` got a signal.
    Cancelled,
}

impl Conditions {
    pub fn check_state(&mut self, state: &State) -> Result<(), Error> {
        if let Some(limit) = self.max_tokens.filter(|limit| state.tokens.total > *limit) {
            let used = state.tokens.total;
            return Err(StopReason::MaxTokens.because(&format!("{used} tokens are over the limit of {limit}")));
        }
        if let Some(limit) = self.max_steps.filter(|limit| state.steps > *limit) {
            return Err(StopReason::MaxSteps.because(&format!("it took more steps than the limit of {limit}")));
        }
        if self.closures.iter_mut().any(|is_met| is_met(state)) {
            return Err(StopReason::Condition.because("a stop condition was met"));
        }
        Ok(())
    }

    pub fn check_entry(&self, entry: &Entry) -> Result<(), Error> {
        let is_output = matches!(entry.kind, EntryKind::Answer | EntryKind::Command | EntryKind::Tool);
        match self.patterns.iter().find(|pattern| is_output && pattern.is_match(&entry.text)) {
            Some(pattern) => Err(StopReason::StopOn.because(&format!("the output matched {pattern}"))),
            None => Ok(()),
        }
    }
}

impl StopReason {
    fn because(self, cause: &str) -> Error {
        Error::new(ErrorKind::Stopped(self), format!("the run was stopped: {cause}"))
    }
}

/// Waits for a stop that comes from outside the run's work. The handle cancels by dropping its sender.
pub(super) async fn from_outside(timeout: Option<Duration>, cancelled: oneshot::Receiver<()>) -> Error {
    let time_is_up = async {
        match timeout {
            Some(Duration::ZERO) => {}
            Some(timeout) => sleep(timeout).await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        () = time_is_up => StopReason::Timeout.because("it timed out"),
        _ = cancelled => StopReason::Cancelled.because("it was cancelled"),
    }
}
