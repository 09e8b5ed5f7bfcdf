//! Takes checkpoints off the event loop, in order for each conversation.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_blocking};

use super::Input;
use super::driver::Arrival;
use crate::conversation::{Checkpoint, ConversationId, Event};
use crate::protocol::{ChangeKind, FileChange};
use crate::workspace::{CheckpointError, Checkpoints, PatchChange, PatchedFile, Snapshot};

/// A snapshot taken while Codex starts serves the first turn only if that follows this soon. After longer,
/// the user may have edited in between.
const WARM_FOR: Duration = Duration::from_secs(1);
/// A goal's next turn follows in a moment. One that comes later than this was started by something else.
const CONTINUES_WITHIN: Duration = Duration::from_secs(5);

pub(super) struct Recorder {
    state_folder: PathBuf,
    sender: mpsc::UnboundedSender<Arrival>,
    /// Each conversation's newest piece of work, which yields its recording when done.
    lanes: HashMap<ConversationId, JoinHandle<Recording>>,
}

#[derive(Default)]
struct Recording {
    warm: Option<(Instant, Snapshot)>,
    /// Taken for a turn whose id is not yet known.
    before: Option<Snapshot>,
    /// Taken for a turn that is about to end.
    wrapped_up: Option<Snapshot>,
    /// How the last turn ended, which is how a goal's next turn begins: so no change falls between the two.
    after: Option<(Instant, Snapshot)>,
    /// The tree is past the limits, and looking again at every step would cost each time.
    gave_up_on: Option<PathBuf>,
}

impl Recorder {
    pub fn new(state_folder: PathBuf, sender: mpsc::UnboundedSender<Arrival>) -> Self {
        Self { state_folder, sender, lanes: HashMap::new() }
    }

    /// With no folder, the files are on another machine.
    pub fn record(&mut self, id: ConversationId, thread: String, cwd: Option<PathBuf>, step: Checkpoint) {
        let (earlier, sender, state_folder) = (self.lanes.remove(&id), self.sender.clone(), self.state_folder.clone());
        let lane = tokio::spawn(async move {
            let mut recording = match earlier {
                Some(earlier) => earlier.await.unwrap_or_default(),
                None => Recording::default(),
            };
            let report: fn(Result<(), String>) -> Option<Event> = match step {
                Checkpoint::Prepare => |outcome| Some(Event::Checkpointed(outcome)),
                Checkpoint::Begin { .. } if cwd.is_some() => |outcome| outcome.err().map(Event::NotRecorded),
                Checkpoint::End { .. } => |_| Some(Event::Recorded),
                _ => |_| None,
            };
            let work = spawn_blocking(move || {
                let outcome = match cwd {
                    Some(cwd) => recording.take(&Checkpoints::new(&state_folder, &cwd), cwd, &thread, step),
                    None => Err("they are on the server's side of a network connection".to_owned()),
                };
                (recording, outcome)
            });
            let (recording, outcome) =
                work.await.unwrap_or_else(|error| (Recording::default(), Err(error.to_string())));
            if let Some(event) = report(outcome) {
                let _ = sender.send(Arrival::Input(Input::Conversation(id, event)));
            }
            recording
        });
        self.lanes.insert(id, lane);
    }

    pub async fn finish(&mut self) {
        for (_, lane) in self.lanes.drain() {
            let _ = lane.await;
        }
    }
}

impl Recording {
    fn take(&mut self, checkpoints: &Checkpoints, cwd: PathBuf, thread: &str, step: Checkpoint) -> Result<(), String> {
        if self.gave_up_on.as_ref() == Some(&cwd) {
            return Ok(());
        }
        let is_awaited = matches!(step, Checkpoint::Prepare);
        self.step(checkpoints, thread, step).map_err(|error| {
            if is_awaited && matches!(error, CheckpointError::TooLarge { .. }) {
                self.gave_up_on = Some(cwd);
            }
            error.to_string()
        })
    }

    fn step(&mut self, checkpoints: &Checkpoints, thread: &str, step: Checkpoint) -> Result<(), CheckpointError> {
        match step {
            Checkpoint::Warm => self.warm = Some((Instant::now(), checkpoints.snapshot()?)),
            Checkpoint::Prepare => {
                self.before =
                    self.warm.take().filter(|(taken, _)| taken.elapsed() < WARM_FOR).map(|(_, snapshot)| snapshot);
                if self.before.is_none() {
                    self.before = Some(checkpoints.snapshot()?);
                }
            }
            // A turn that another program started has no snapshot here.
            Checkpoint::Begin { turn } => {
                if let Some(before) = self.before.take() {
                    checkpoints.begin_turn(thread, &turn, &before)?;
                }
            }
            Checkpoint::Continue { turn } => {
                self.before = None;
                if let Some((_, after)) = self.after.take().filter(|(ended, _)| ended.elapsed() < CONTINUES_WITHIN) {
                    checkpoints.begin_turn(thread, &turn, &after)?;
                }
            }
            Checkpoint::Protect { turn, paths } => checkpoints.protect(thread, &turn, &paths)?,
            Checkpoint::Patched { turn, changes } => {
                checkpoints.note_patch(thread, &turn, &changes.into_iter().map(patched_file).collect::<Vec<_>>())?;
            }
            Checkpoint::WrapUp => self.wrapped_up = checkpoints.snapshot().ok(),
            Checkpoint::End { turn, as_wrapped_up } => {
                let after = match self.wrapped_up.take().filter(|_| as_wrapped_up) {
                    Some(taken) => checkpoints.end_turn_with(thread, &turn, taken)?,
                    None => checkpoints.end_turn(thread, &turn)?,
                };
                checkpoints.prune()?;
                self.after = Some((Instant::now(), after));
            }
        }
        Ok(())
    }
}

fn patched_file(FileChange { path, kind, diff }: FileChange) -> PatchedFile {
    let (moved_to, change) = match kind {
        ChangeKind::Add => (None, PatchChange::Added(diff)),
        ChangeKind::Delete => (None, PatchChange::Deleted(diff)),
        ChangeKind::Update { move_path } => (move_path, PatchChange::Updated(diff)),
    };
    PatchedFile { path, moved_to, change }
}
