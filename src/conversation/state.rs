//! The one state that a thread has, wherever it is shown.

use std::fmt;

use super::{Conversation, FailureKind, Phase};
use crate::protocol::TurnStatus;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum State {
    Working,
    NeedsYou(Why),
    Done,
    Failed,
    Stopped,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Why {
    Approval,
    Question,
    SignIn,
}

impl State {
    /// The state of a thread whose newest turn has this status and, if it failed, this kind of failure.
    pub fn after(status: TurnStatus, failure: Option<FailureKind>) -> Self {
        match (status, failure) {
            (_, Some(FailureKind::SignIn)) => Self::NeedsYou(Why::SignIn),
            (TurnStatus::InProgress, _) => Self::Working,
            (TurnStatus::Completed, _) => Self::Done,
            (TurnStatus::Interrupted, _) => Self::Stopped,
            (TurnStatus::Failed, _) => Self::Failed,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::NeedsYou(_) => "needs-you",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }
}

impl Why {
    pub fn name(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Question => "question",
            Self::SignIn => "sign-in",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeedsYou(why) => write!(formatter, "{} ({})", self.name(), why.name()),
            _ => formatter.write_str(self.name()),
        }
    }
}

impl Conversation {
    pub fn state(&self) -> State {
        if let Some(request) = self.requests().next() {
            return State::NeedsYou(request.why());
        }
        match (&self.phase, &self.last_turn) {
            (Phase::Closed(_), _) => State::Failed,
            (Phase::AskingTrust(_), _) => State::NeedsYou(Why::Question),
            _ if self.account.needs_sign_in() && self.turn.is_none() => State::NeedsYou(Why::SignIn),
            _ if self.is_busy() => State::Working,
            (_, Some(turn)) => State::after(turn.status, turn.failure.as_ref().map(|failure| failure.kind)),
            (_, None) => State::Done,
        }
    }

    /// Whether anything runs, or is about to.
    pub fn is_busy(&self) -> bool {
        self.turn.is_some()
            || self.outbox.is_busy()
            || self.queue_is_flowing()
            || self.agents.iter().any(|agent| agent.working)
    }
}
