//! The one state that a thread has, wherever it is shown.

use std::fmt;

use super::note::Kept;
use super::{Conversation, Failure, FailureKind, Note, Phase, QueueEdit, Request, Target};
use crate::protocol::{RequestId, ServerRequest, Turn, TurnStatus};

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

    /// The state that a turn from history leaves, with its failure. Only Quire's notes know why it stopped a turn.
    pub fn of_turn(turn: &Turn, notes: &[Note]) -> (Self, Option<Failure>) {
        let noted = notes.iter().find_map(|note| match &note.kept {
            Some(Kept::Failure(cause)) => Some(cause),
            _ => None,
        });
        let status = if noted.is_some() { TurnStatus::Failed } else { turn.status };
        let failure = noted.or(turn.error.as_ref()).map(Failure::of);
        (Self::after(status, failure.as_ref().map(|failure| failure.kind)), failure)
    }

    /// The state of a thread for which this is the oldest request, and what it asks.
    pub fn of_request(id: RequestId, wire: ServerRequest) -> (Self, String) {
        let is_patch = matches!(wire, ServerRequest::FileChange(_));
        let request = Request::new(id, wire, None, None, Vec::new());
        // The request for a patch does not name its files.
        let asks = if is_patch { request.title.clone() } else { format!("{}\n{}", request.title, request.summary()) };
        (Self::NeedsYou(request.why()), asks)
    }

    /// Whether nothing runs and nothing waits.
    pub fn is_at_rest(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Stopped)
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
            (Phase::Closed(_), None) => State::Failed,
            (Phase::AskingTrust(_), _) => State::NeedsYou(Why::Question),
            _ if self.account.needs_sign_in() && self.turn.is_none() => State::NeedsYou(Why::SignIn),
            _ if self.is_busy() => State::Working,
            (_, Some(turn)) => State::after(turn.status, turn.failure.as_ref().map(|failure| failure.kind)),
            (_, None) => State::Done,
        }
    }

    /// Whether this is a copy for a side question, which is never saved.
    pub fn is_aside(&self) -> bool {
        matches!(self.options.target, Target::Fork { ephemeral: true, .. })
    }

    /// Whether the thread was live on its server before this conversation came to it.
    pub fn has_joined(&self) -> bool {
        self.opening.joined
    }

    /// Whether Codex has never been told to trust the folder, or not to.
    pub fn is_in_unknown_folder(&self) -> bool {
        self.opening.unknown_folder
    }

    /// Whether something that was sent has yet to be taken by Codex.
    pub fn is_sending(&self) -> bool {
        self.outbox.is_busy() || self.turn.as_ref().is_some_and(|turn| turn.id.is_none())
    }

    /// Whether the queue's next message is due, and another process is sending it or editing the queue.
    pub fn is_between_turns(&self) -> bool {
        self.queue_is_flowing() && self.turn.is_none() && !self.outbox.is_busy()
    }

    /// Nothing tells of the death of such a process, so its claim can only be tried again.
    pub fn try_queue_again(&mut self) {
        if self.is_between_turns() {
            self.edit_queue(QueueEdit::Claim { after_turn: self.last_turn.as_ref().map(|turn| turn.id.clone()) });
        }
    }

    /// Whether anything runs, or is about to.
    pub fn is_busy(&self) -> bool {
        self.turn.is_some()
            || self.outbox.is_busy()
            || self.queue_is_flowing()
            || self.goal_goes_on()
            || self.agents.iter().any(|agent| agent.working)
    }

    /// Between a goal's turns the thread is idle for a moment, and Codex is about to start the next.
    fn goal_goes_on(&self) -> bool {
        self.phase == Phase::Ready
            && self.goal.as_ref().is_some_and(|goal| goal.is_active())
            && self.settings.as_ref().is_some_and(|settings| !settings.is_planning())
            && self.last_turn.as_ref().is_some_and(|turn| turn.status == TurnStatus::Completed)
    }
}
