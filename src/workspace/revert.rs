//! Reverts a file or a hunk from the review, with undo.

use std::collections::BTreeSet;
use std::path::Path;

use super::checkpoints::Checkpoints;
use super::content::Content;
use super::disk;
use super::edits::{Conflict, Edit, LeftAlone, Outcome};
use super::error::{CheckpointError, Result};
use super::gaps::NotCovered;
use super::journal::{Journal, JournalKind, RewindStage};
use super::merge::merge;
use super::review::{ChangedFile, FileStatus, Review, Sides};

impl Checkpoints {
    /// Takes the change from `before` to `after` out of a file, and keeps the edits made since.
    ///
    /// To revert a hunk, pass the file's new side as `after`, and [`Content::with_bytes`] of it as `before`.
    pub fn revert_change(
        &self,
        thread: &str,
        path: &Path,
        before: Option<Content>,
        after: Option<Content>,
    ) -> Result<()> {
        let (from, path) = (self.current(path)?, path.to_owned());
        match merge(after.as_ref(), from.as_ref(), before.as_ref()) {
            Ok(to) if to == from => Err(CheckpointError::AlreadyReverted(path)),
            Ok(to) => self.revert(thread, &[Edit { path, from, to }]),
            Err(_) => Err(CheckpointError::ChangedSinceShown(path)),
        }
    }

    /// Takes the whole change out of one of a review's files, and gives a renamed one its old name.
    pub fn revert_file(&self, thread: &str, review: &Review, file: &ChangedFile) -> Result<()> {
        let (path, Sides { old, new }) = (file.path.clone(), review.sides(file)?);
        match &file.status {
            FileStatus::TooLarge => {
                Err(refusal(LeftAlone { path, conflict: Conflict::NotCovered(NotCovered::TooLarge) }))
            }
            FileStatus::Renamed { from } => {
                let current = self.current(&path)?;
                let Ok(to @ Some(_)) = merge(new.as_ref(), current.as_ref(), old.as_ref()) else {
                    return Err(CheckpointError::ChangedSinceShown(path));
                };
                self.revert(
                    thread,
                    &[Edit { path, from: current, to: None }, Edit { path: from.clone(), from: None, to }],
                )
            }
            _ => self.revert_change(thread, &path, old, new),
        }
    }

    /// One of the project's files as it is now.
    pub fn current(&self, path: &Path) -> Result<Option<Content>> {
        let found = disk::read_exactly(&self.project()?.root, path).known();
        found.map_err(|reason| refusal(LeftAlone { path: path.to_owned(), conflict: Conflict::NotCovered(reason) }))
    }

    /// Takes back the thread's last revert, and keeps the edits made since. Call it again for the one before.
    ///
    /// A revert that conflicts with those edits stays the last one, so what it replaced is never out of reach.
    pub fn undo_revert(&self, thread: &str) -> Result<Outcome> {
        let mut journal = Journal::open(self.project()?, JournalKind::Reverts, thread)?;
        if journal.last()?.stage != RewindStage::Restoring {
            journal.last()?.stage = RewindStage::Complete;
        }
        let outcome = journal.undo()?;
        if outcome.left_alone.is_empty() {
            journal.entries.pop();
        }
        journal.save()?;
        Ok(outcome)
    }

    /// Makes all of the edits or none.
    fn revert(&self, thread: &str, edits: &[Edit]) -> Result<()> {
        let mut journal = Journal::open(self.project()?, JournalKind::Reverts, thread)?;
        for Edit { path, from, .. } in edits {
            let conflict = match disk::read_exactly(&journal.project.root, path).known() {
                Ok(current) if current == *from => continue,
                Ok(_) => Conflict::ChangedMeanwhile,
                Err(reason) => Conflict::NotCovered(reason),
            };
            return Err(refusal(LeftAlone { path: path.clone(), conflict }));
        }
        let Some(failure) = journal.apply(edits, BTreeSet::new(), serde_json::Value::Null)?.left_alone.pop() else {
            return Ok(());
        };
        if journal.undo()?.left_alone.is_empty() {
            journal.entries.pop();
            journal.save()?;
        }
        Err(refusal(failure))
    }
}

fn refusal(LeftAlone { path, conflict }: LeftAlone) -> CheckpointError {
    match conflict {
        Conflict::ChangedMeanwhile => CheckpointError::ChangedSinceShown(path),
        conflict => CheckpointError::NotWritable { path, reason: conflict.to_string() },
    }
}
