//! A rewind of files and conversation, and its undo. Each step can be repeated, so a kill at any point loses nothing.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::rollout::{self, Dropped};
use super::{Prompt, Subject, turns_of, unrecorded};
use crate::codex::{Machine, is_alive};
use crate::conversation::Message;
use crate::jobs::{Job, wait_for};
use crate::protocol::management::ArchiveThread;
use crate::protocol::review::{LocateRollout, RevertThread};
use crate::protocol::{TurnStatus, UnarchiveThread};
use crate::text;
use crate::workspace::{
    Action, CheckpointError, Checkpoints, LastRewind, LeftAlone, Outcome, PlannedFile, RewindPlan, RewindStage,
};

/// What a rewind takes back.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Reach {
    Both,
    Files,
    Conversation,
}

/// What a rewind would do. The caller may leave files out of its plan.
#[derive(Clone)]
pub struct Preview {
    /// Oldest first, and never empty.
    pub prompts: Vec<Prompt>,
    pub plan: RewindPlan,
    /// What stays as it is, each with its reason.
    pub not_restorable: Vec<String>,
    dropped: Option<Dropped>,
}

/// What the journal keeps of a rewind besides its files.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Rewind {
    pub reach: Reach,
    pub prompt: Message,
    pub prompts: usize,
    turns: Vec<String>,
    /// What an undo puts back, in order: the rewound turns, and then any that it took off to make room for them.
    dropped: Vec<Dropped>,
    process: u32,
}

pub struct Report {
    pub rewind: Rewind,
    pub is_undo: bool,
    pub files: Outcome,
}

/// Plans to go back to before the first of these prompts, which reach to the end of the thread.
pub struct PlanRewind(pub Subject, pub Vec<Prompt>);

impl Job for PlanRewind {
    type Output = Result<Preview>;

    fn run(self, machine: &Machine) -> Self::Output {
        let Self(subject, prompts) = self;
        let turns = turns_of(&prompts);
        let (plan, problem) = match subject.checkpoints(machine).plan_rewind(&turns) {
            Ok(plan) => (plan, None),
            // The conversation can be rewound all the same.
            Err(error) => (RewindPlan::default(), Some(format!("the files: {error}"))),
        };
        let dropped = wait_for(locate(&subject, turns.first().context("there is no turn to rewind")?))?;
        let not_restorable = [unrecorded(&prompts, &plan.unrecorded_turns), problem].into_iter().flatten();
        Ok(Preview { not_restorable: not_restorable.chain(uncovered(&plan)).collect(), prompts, plan, dropped })
    }
}

impl Preview {
    /// Why the conversation's part could not be undone, if it could not.
    pub fn finality(&self) -> Option<&'static str> {
        let reason = "A rewind of this conversation cannot be undone: Quire cannot read Codex's record of it.";
        self.dropped.is_none().then_some(reason)
    }
}

pub fn uncovered(plan: &RewindPlan) -> impl Iterator<Item = String> {
    plan.not_restorable.iter().map(ToString::to_string)
}

/// What would be done to a file, and why.
pub fn describe(file: &PlannedFile) -> (&'static str, String) {
    let origin = if file.by_patch { "patched by the agent" } else { "changed by a command, or by you meanwhile" };
    let reason = file.caution.as_ref().map_or_else(|| origin.to_owned(), ToString::to_string);
    match &file.action {
        Action::Conflict(conflict) => ("conflict", format!("left alone: {conflict}")),
        _ if !file.included => ("keep", reason),
        Action::Restore => ("restore", reason),
        Action::Delete => ("delete", reason),
        Action::Merge => ("merge", format!("your edits stay; {reason}")),
    }
}

/// The thread's newest rewind that has not been undone.
pub struct FindLastRewind(pub Subject);

impl Job for FindLastRewind {
    type Output = Result<Option<LastRewind<Rewind>>>;

    fn run(self, machine: &Machine) -> Self::Output {
        Ok(self.0.checkpoints(machine).last_rewind(&self.0.key())?)
    }
}

/// The thread's prompts, and its last rewind.
pub struct ListWaysBack(pub Subject);

impl Job for ListWaysBack {
    type Output = Result<(Vec<Prompt>, Option<LastRewind<Rewind>>)>;

    fn run(self, machine: &Machine) -> Self::Output {
        Ok((wait_for(self.0.prompts())?, FindLastRewind(self.0).run(machine)?))
    }
}

impl LastRewind<Rewind> {
    pub fn extent(&self) -> String {
        self.payload.extent(self.files.len())
    }

    pub fn was_cut_short(&self) -> bool {
        let process = self.payload.process;
        self.stage != RewindStage::Complete && (process == std::process::id() || !is_alive(process))
    }
}

pub struct PlanUndo(pub Subject);

impl Job for PlanUndo {
    type Output = Result<RewindPlan>;

    fn run(self, machine: &Machine) -> Self::Output {
        Ok(self.0.checkpoints(machine).plan_undo(&self.0.key())?)
    }
}

pub enum Step {
    Apply(Preview, Reach),
    Undo,
    /// Goes on with a rewind or an undo that was cut short.
    Finish,
}

/// The thread must be open on the subject's server. After an undo, it has to be opened again.
pub struct TakeStep(pub Subject, pub Step);

impl Job for TakeStep {
    type Output = Result<Report>;

    fn run(self, machine: &Machine) -> Self::Output {
        let Self(subject, step) = self;
        let rewinder = Rewinder { checkpoints: subject.checkpoints(machine), thread: subject.key(), subject };
        wait_for(rewinder.take(step))
    }
}

struct Rewinder {
    subject: Subject,
    checkpoints: Checkpoints,
    thread: String,
}

impl Rewinder {
    async fn take(&self, step: Step) -> Result<Report> {
        let turns = self.subject.turns().await?;
        ensure!(
            turns.last().is_none_or(|turn| turn.status != TurnStatus::InProgress),
            "a turn is running; stop it first"
        );
        let turns: Vec<String> = turns.into_iter().map(|turn| turn.id).collect();
        if let Step::Apply(preview, reach) = step {
            return self.apply(preview, reach, &turns).await;
        }
        let last = self.checkpoints.last_rewind::<Rewind>(&self.thread)?.ok_or(CheckpointError::NothingToUndo)?;
        let rewind = Rewind { process: std::process::id(), ..last.payload };
        self.checkpoints.set_rewind_payload(&self.thread, &rewind)?;
        if matches!(step, Step::Undo) || matches!(last.stage, RewindStage::Undoing | RewindStage::FilesUndone) {
            return self.undo(rewind, &turns).await;
        }
        self.finish(rewind, self.checkpoints.finish_rewind(&self.thread)?, &turns).await
    }

    async fn apply(&self, preview: Preview, reach: Reach, turns: &[String]) -> Result<Report> {
        let rewind = Rewind {
            reach,
            prompt: preview.prompts[0].message.clone(),
            prompts: preview.prompts.len(),
            turns: turns_of(&preview.prompts),
            dropped: Vec::new(),
            process: std::process::id(),
        };
        ensure!(turns.ends_with(&rewind.turns), "the thread has changed since the preview, so nothing was done");
        let plan = if reach == Reach::Conversation { RewindPlan::default() } else { preview.plan };
        let mut files = Outcome::default();
        // An entry for nothing would stand between an undo and the rewind that the user means.
        if reach != Reach::Files || plan.files.iter().any(PlannedFile::is_written) {
            files = self.checkpoints.apply_rewind(&self.thread, &plan, &rewind)?;
        }
        files.left_alone.extend(plan.files.into_iter().filter_map(|file| match file.action {
            Action::Conflict(conflict) => Some(LeftAlone { path: file.path, conflict }),
            _ => None,
        }));
        self.finish(rewind, files, turns).await
    }

    /// The conversation's part, unless it is done already or the thread has gone on since.
    async fn finish(&self, mut rewind: Rewind, files: Outcome, turns: &[String]) -> Result<Report> {
        let mut refusal = None;
        if rewind.reach != Reach::Files && turns.contains(&rewind.turns[0]) {
            rewind.dropped.clear();
            let first = rewind.turns[0].clone();
            refusal = match turns.ends_with(&rewind.turns) {
                true => self.drop_turns(&mut rewind, &first).await.err().map(|error| format!("{error:#}")),
                false => Some("it has gone on since".to_owned()),
            };
        }
        self.checkpoints.complete_rewind(&self.thread)?;
        match refusal {
            None => Ok(Report { rewind, is_undo: false, files }),
            Some(refusal) => {
                let restored = text::count(files.changed.len(), "file");
                bail!("restored {restored}, but the conversation stays as it is: {refusal}")
            }
        }
    }

    async fn drop_turns(&self, rewind: &mut Rewind, first: &str) -> Result<()> {
        rewind.dropped.extend(locate(&self.subject, first).await?);
        self.checkpoints.set_rewind_payload(&self.thread, rewind)?;
        let revert = RevertThread { thread_id: self.thread.clone(), before_turn_id: first.to_owned() };
        Ok(self.subject.client.call(revert).await.map(drop)?)
    }

    async fn undo(&self, mut rewind: Rewind, turns: &[String]) -> Result<Report> {
        let lacks_turns = rewind.reach != Reach::Files && !turns.contains(&rewind.turns[0]);
        let files = self.checkpoints.undo_rewind(&self.thread)?;
        if lacks_turns && rewind.dropped.is_empty() {
            rewind.reach = Reach::Files;
        } else if lacks_turns {
            self.restore_turns(&mut rewind, turns).await.context("the files are back, but the conversation is not")?;
        }
        self.checkpoints.complete_rewind(&self.thread)?;
        Ok(Report { rewind, is_undo: true, files })
    }

    /// Turns made since the rewind are kept, and follow those that come back.
    async fn restore_turns(&self, rewind: &mut Rewind, turns: &[String]) -> Result<()> {
        let read = |rewind: &Rewind| rewind.dropped.iter().map(Dropped::records).collect::<Result<Vec<_>>>();
        let last = rewind.turns.iter().max().cloned();
        // Ids sort by time.
        if let Some(newer) = turns.iter().find(|turn| Some(*turn) > last.as_ref()) {
            read(rewind)?;
            locate(&self.subject, newer).await?.context("Quire cannot read Codex's record of the newer turns")?;
            rewind.dropped.retain(|dropped| dropped.first_turn != *newer);
            self.drop_turns(rewind, newer).await?;
        }
        let (records, client, thread_id) = (read(rewind)?.concat(), &self.subject.client, || self.thread.clone());
        // Archiving closes the rollout at once, and keeps every Codex from opening it.
        client.call(ArchiveThread { thread_id: thread_id() }).await?;
        let appended = async {
            let place = client.call(LocateRollout { thread_id: thread_id() }).await?.thread;
            rollout::append(&place.path.context("Codex names no file for the thread")?, records)
        };
        let appended = appended.await;
        client.call(UnarchiveThread { thread_id: thread_id() }).await?;
        appended
    }
}

async fn locate(subject: &Subject, first_turn: &str) -> Result<Option<Dropped>> {
    let place = subject.client.call(LocateRollout { thread_id: subject.key() }).await?.thread;
    Ok(place.path.and_then(|path| Dropped::locate(&path, first_turn)))
}

impl Rewind {
    /// Such as "2 turns of the conversation and 3 files".
    fn extent(&self, files: usize) -> String {
        let (turns, files) = (text::count(self.prompts, "turn"), text::count(files, "file"));
        match self.reach {
            Reach::Both => format!("{turns} of the conversation and {files}"),
            Reach::Files => files,
            Reach::Conversation => format!("{turns} of the conversation"),
        }
    }
}

impl Report {
    pub fn summary(&self) -> String {
        let extent = self.rewind.extent(self.files.changed.len());
        if self.is_undo { format!("Undid the rewind of {extent}.") } else { format!("Rewound {extent}.") }
    }

    pub fn left_alone(&self) -> impl Iterator<Item = String> {
        self.files.left_alone.iter().map(|file| format!("Left alone: {file}"))
    }
}
