//! Applies a rewind, takes it back, and goes on with one that was cut short.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkpoints::Checkpoints;
use super::edits::Outcome;
use super::error::{At, CheckpointError, Result};
use super::journal::{Journal, JournalKind, RewindStage};
use super::plan::RewindPlan;

/// The newest rewind of a thread that has not been undone completely.
#[derive(Clone, Debug)]
pub struct LastRewind<P> {
    pub stage: RewindStage,
    /// What the caller saved for the conversation's part.
    pub payload: P,
    /// The files that it changed, or set out to.
    pub files: Vec<PathBuf>,
}

impl Checkpoints {
    /// Writes the included files of a plan. A file that has changed since the plan was made is left alone.
    ///
    /// `payload` is saved before the first write: put in it what is needed to do and undo the conversation's part.
    /// Then do that part, and call [`Self::complete_rewind`].
    pub fn apply_rewind(&self, thread: &str, plan: &RewindPlan, payload: &impl Serialize) -> Result<Outcome> {
        let mut journal = self.rewinds(thread)?;
        if journal.entries.last().is_some_and(|entry| entry.stage.is_writing()) {
            return Err(CheckpointError::UnfinishedRewind);
        }
        complete(&mut journal);
        journal.apply(&plan.edits(), plan.kept_folders.clone(), serde_json::to_value(payload).at("payload")?)
    }

    /// Replaces the payload of the last rewind, for what is learnt only while doing the conversation's part.
    pub fn set_rewind_payload(&self, thread: &str, payload: &impl Serialize) -> Result<()> {
        let mut journal = self.rewinds(thread)?;
        journal.last()?.payload = serde_json::to_value(payload).at("payload")?;
        journal.save()
    }

    /// Says that the conversation's part of a rewind or an undo is done, or that there is none.
    ///
    /// After an undo, the rewind before that one becomes the last, and can be undone in turn.
    pub fn complete_rewind(&self, thread: &str) -> Result<()> {
        let mut journal = self.rewinds(thread)?;
        complete(&mut journal);
        journal.save()
    }

    /// Ask when a thread is opened: any stage but [`RewindStage::Complete`] has work left. It starts no process.
    pub fn last_rewind<P: DeserializeOwned>(&self, thread: &str) -> Result<Option<LastRewind<P>>> {
        let store = self.project()?.store;
        let name = Journal::file_name(JournalKind::Rewinds, thread);
        if !store.folder.join(&name).exists() {
            return Ok(None);
        }
        let Some(entry) = self.rewinds(thread)?.entries.pop() else { return Ok(None) };
        let payload = serde_json::from_value(entry.payload).map_err(|error| store.damaged(name, error))?;
        let files = entry.edits.into_iter().map(|edit| edit.path.0).collect();
        Ok(Some(LastRewind { stage: entry.stage, payload, files }))
    }

    /// Writes the remaining files of a rewind or an undo that was cut short. Otherwise it does nothing.
    pub fn finish_rewind(&self, thread: &str) -> Result<Outcome> {
        self.rewinds(thread)?.finish()
    }

    /// A preview of [`Self::undo_rewind`].
    pub fn plan_undo(&self, thread: &str) -> Result<RewindPlan> {
        self.rewinds(thread)?.plan_undo()
    }

    /// Takes back the files of the last rewind, finished or not. Edits made since are kept, as in a rewind.
    ///
    /// Then undo the conversation's part, and call [`Self::complete_rewind`]. Until then, another call does no more.
    pub fn undo_rewind(&self, thread: &str) -> Result<Outcome> {
        self.rewinds(thread)?.undo()
    }

    fn rewinds(&self, thread: &str) -> Result<Journal> {
        Journal::open(self.project()?, JournalKind::Rewinds, thread)
    }
}

fn complete(journal: &mut Journal) {
    match journal.entries.last_mut() {
        Some(entry) if entry.stage == RewindStage::FilesRestored => entry.stage = RewindStage::Complete,
        Some(entry) if entry.stage == RewindStage::FilesUndone => drop(journal.entries.pop()),
        _ => {}
    }
}
