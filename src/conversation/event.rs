//! What goes into a conversation, and what comes out.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::account::{AccountAlarm, AccountStep};
use super::agents::AgentStep;
use super::history::HistoryStep;
use super::opening::OpeningStep;
use super::outbox::OutboxStep;
use super::settings::SettingsStep;
use super::{EndedTurn, HistoryPage, Message, Note, Picked, Queue, QueueEdit, QueueOutcome, Seq};
use crate::protocol::{Call, FileChange, InterruptTurn, Notification, Reply, RequestId, ServerRequest};

#[derive(Clone, Debug)]
pub enum Event {
    Notified(Notification),
    Requested(RequestId, ServerRequest),
    Replied(Step, Reply),
    Woken(Alarm),
    Connected,
    Disconnected {
        reason: String,
        was_up: bool,
    },
    FolderIsKnown,
    /// The folders under which Codex may have recorded trust, with the one to record last.
    Located(Vec<PathBuf>),
    /// A page of history with Quire's notes on each of its turns.
    Recalled(HistoryPage, Vec<Vec<Note>>),
    Picked(Option<Picked>),
    Queue(Queue, QueueOutcome),
    Inspected(RequestId, PathFacts),
    /// The files are safe, or cannot be made so, and a turn may start.
    Checkpointed(Result<(), String>),
    /// A turn's changes to files are on record.
    Recorded,
    /// A turn that has begun has no checkpoint, for this reason.
    NotRecorded(String),
    /// Something of Quire's own failed, and the work goes on.
    Trouble(String),
}

/// Work for the driver.
#[derive(Debug)]
pub enum Effect {
    /// Find the server on which this thread is live, or use this launch's own.
    Connect(Option<String>),
    /// Deliver the events of this thread, its own or a sub-agent's.
    Follow(String),
    Call(Call, Step),
    /// Interrupt a turn in which a `$` command runs, and end all that the command has started.
    InterruptShell(InterruptTurn),
    Answer(RequestId, Value),
    /// Deliver [`Event::Woken`] after this long.
    Wake(Duration, Alarm),
    Disk(DiskTask),
    Checkpoint {
        thread: String,
        cwd: PathBuf,
        step: Checkpoint,
    },
}

/// The driver answers these before it delivers anything else, so no notification comes between one and its event.
#[derive(Debug)]
pub enum DiskTask {
    /// Delivers [`Event::FolderIsKnown`] if the server's config.toml can be read from here, and names the folder.
    RecognizeFolder(PathBuf),
    Locate(PathBuf),
    Recall(HistoryPage),
    SaveNote {
        turn: String,
        note: Box<Note>,
    },
    /// Delivers the thread's pick as it then is.
    Pick {
        thread: String,
        edit: super::PickEdit,
    },
    Queue {
        thread: String,
        edit: QueueEdit,
    },
    Inspect {
        request: RequestId,
        project: PathBuf,
        paths: Vec<PathBuf>,
    },
}

#[derive(Debug)]
pub enum Checkpoint {
    /// A turn will start soon: take its snapshot while Codex is still starting.
    Warm,
    Prepare,
    Begin {
        turn: String,
    },
    /// A goal has started this turn as the one before it ended, with no time for a snapshot in between.
    Continue {
        turn: String,
    },
    Protect {
        turn: String,
        paths: Vec<PathBuf>,
    },
    Patched {
        turn: String,
        changes: Vec<FileChange>,
    },
    /// The turn is about to end: take its last snapshot while Codex wraps it up.
    WrapUp,
    End {
        turn: String,
        /// Nothing has happened since [`Self::WrapUp`], so its snapshot is how the turn ended.
        as_wrapped_up: bool,
    },
}

/// What the disk says about the files that a patch would touch, or the folder in which a command would run.
#[derive(Clone, Debug, Default)]
pub struct PathFacts {
    /// Every path, with its symlinks followed, is in the project and outside its protected folders.
    pub inside_project: bool,
    /// Git would take ordinary files here for a repository, and run the programs that they name.
    pub in_false_repository: bool,
    /// What is now at each path, where there is something.
    pub existing: Vec<(PathBuf, String)>,
}

/// Why a conversation asked to be woken.
#[derive(Clone, Copy, Debug)]
pub enum Alarm {
    Account(AccountAlarm),
    /// Time to see whether the usage limit has reset. The number tells this wait from earlier ones.
    Limit(u64),
    ShutdownIsSlow {
        attempt: u32,
    },
}

/// Why a call was made, and so what its reply means.
#[derive(Clone, Debug)]
pub enum Step {
    Opening(OpeningStep),
    History(HistoryStep),
    Settings(SettingsStep),
    Outbox(OutboxStep),
    Account(AccountStep),
    Agents(AgentStep),
    /// A step of one attempt to open the thread. Once another has begun, its reply means nothing.
    InAttempt(u32, Box<Step>),
    /// Only a failure matters, and is told as "Could not …".
    Do(&'static str),
    /// Not even a failure matters.
    Try,
}

macro_rules! steps {
    ($($variant:ident($step:ty)),*) => {
        $(impl From<$step> for Step {
            fn from(step: $step) -> Self {
                Self::$variant(step)
            }
        })*
    };
}
steps!(
    Opening(OpeningStep),
    History(HistoryStep),
    Settings(SettingsStep),
    Outbox(OutboxStep),
    Account(AccountStep),
    Agents(AgentStep)
);

/// News for the owner. Everything else is read from the conversation's state.
#[derive(Clone, Debug)]
pub enum Signal {
    /// The phase has changed.
    Phase,
    /// These never reached the model.
    GaveBack(Vec<Message>),
    /// An entry has reached its final form.
    Settled(Seq),
    /// The transcript was emptied, to be filled again from history.
    Cleared,
    /// Turns have been added from history.
    HistoryLoaded,
    /// A request waits for an answer.
    Asked,
    TurnStarted,
    TurnEnded(EndedTurn),
    /// The findings of Codex's review, as it words them.
    Reviewed(String),
    FilesRecorded,
    SignInNeeded,
    /// The sign-in that was needed has come, from here or from elsewhere.
    SignedIn,
    /// A usage limit has stopped the thread, and the time of its reset is known.
    LimitReached,
}

impl Event {
    /// Whether this only adds to text that is streaming.
    pub fn is_delta(&self) -> bool {
        matches!(self, Self::Notified(notification) if notification.is_delta())
    }

    /// Whether a person is likely to be waiting to see this.
    pub fn is_urgent(&self) -> bool {
        use Notification::{ItemCompleted, TurnCompleted};
        matches!(
            self,
            Self::Notified(ItemCompleted { .. } | TurnCompleted { .. }) | Self::Requested(..) | Self::Recalled(..)
        )
    }
}
