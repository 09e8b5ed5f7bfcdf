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
use super::review::{ChangedFile, FileStatus, Review};

impl Checkpoints {
    /// Gives a file new content, or deletes it for `None`, if it still is what was `shown`.
    ///
    /// To revert a hunk, pass the file's new side as `shown`, and [`Content::with_bytes`] of it as `new`.
    pub fn replace_file(
        &self,
        thread: &str,
        path: &Path,
        shown: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<()> {
        self.revert(thread, &[Edit { path: path.to_owned(), from: shown.cloned(), to: new.cloned() }])
    }

    /// Puts back the old side of one of a review's files, under its old name, if it still is the new side.
    pub fn revert_file(&self, thread: &str, review: &Review, file: &ChangedFile) -> Result<()> {
        let (path, sides) = (file.path.clone(), review.sides(file)?);
        match &file.status {
            FileStatus::TooLarge => {
                Err(refusal(LeftAlone { path, conflict: Conflict::NotCovered(NotCovered::TooLarge) }))
            }
            FileStatus::Renamed { from } => self.revert(
                thread,
                &[Edit { path, from: sides.new, to: None }, Edit { path: from.clone(), from: None, to: sides.old }],
            ),
            _ => self.revert(thread, &[Edit { path, from: sides.new, to: sides.old }]),
        }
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
