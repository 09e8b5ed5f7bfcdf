//! A thread's rewinds, or its reverts. Each is saved with both sides of every file before any file is touched.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::checkpoints::Project;
use super::content::{StoredPath, Version};
use super::edits::{self, Conflict, Edit, LeftAlone, Outcome};
use super::error::{CheckpointError, Result};
use super::gaps::Uncovered;
use super::plan::{Action, PlannedFile, RewindPlan};
use super::store::{Lock, name_for};
use super::{disk, write};

/// How many steps back a thread can undo, for rewinds and for reverts each.
const MAX_ENTRIES: usize = 200;

/// How far a rewind has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RewindStage {
    /// It was cut short while writing files. Finish it or undo it.
    Restoring,
    /// The files are done, and the conversation may not be. Do that part and complete it, or undo it.
    FilesRestored,
    /// It is over, and can be undone.
    Complete,
    /// Its undo was cut short while writing files. Finish it.
    Undoing,
    /// The files are back, and the conversation may not be. Do that part and complete it.
    FilesUndone,
}

impl RewindStage {
    pub(super) fn is_writing(self) -> bool {
        matches!(self, Self::Restoring | Self::Undoing)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub stage: RewindStage,
    pub payload: serde_json::Value,
    pub edits: Vec<SavedEdit>,
    /// The edits that take it back, once that has begun.
    pub undo: Vec<SavedEdit>,
    kept_folders: BTreeSet<StoredPath>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedEdit {
    pub path: StoredPath,
    from: Option<Version>,
    to: Option<Version>,
}

impl SavedEdit {
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.from.iter().chain(&self.to)
    }
}

#[derive(Clone, Copy)]
pub(super) enum JournalKind {
    Rewinds,
    Reverts,
}

/// A journal, with the store locked for as long as it is open.
pub(super) struct Journal {
    pub project: Project,
    /// Oldest first.
    pub entries: Vec<Entry>,
    name: PathBuf,
    lock: Lock,
}

impl Journal {
    pub fn open(project: Project, kind: JournalKind, thread: &str) -> Result<Self> {
        let lock = project.store.lock()?;
        let name = Self::file_name(kind, thread);
        let entries = project.store.load_or_set_aside(&name)?.unwrap_or_default();
        Ok(Self { project, entries, name, lock })
    }

    pub fn file_name(kind: JournalKind, thread: &str) -> PathBuf {
        let prefix = match kind {
            JournalKind::Rewinds => "rewinds",
            JournalKind::Reverts => "reverts",
        };
        Path::new("journals").join(format!("{prefix}-{}", name_for(thread)))
    }

    pub fn save(&self) -> Result<()> {
        self.project.store.save(&self.name, &self.entries)
    }

    pub fn last(&mut self) -> Result<&mut Entry> {
        self.entries.last_mut().ok_or(CheckpointError::NothingToUndo)
    }

    /// Saves `edits` as a new entry, and then applies them.
    pub fn apply(
        &mut self,
        edits: &[Edit],
        mut kept_folders: BTreeSet<StoredPath>,
        payload: serde_json::Value,
    ) -> Result<Outcome> {
        // Removing the thread's own folder would strand it, and the user's shell.
        kept_folders.extend(self.project.locate(Path::new("")).map(StoredPath));
        let saved = self.store_edits(edits)?;
        self.entries.push(Entry {
            stage: RewindStage::Restoring,
            payload,
            edits: saved,
            undo: Vec::new(),
            kept_folders,
        });
        self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES));
        self.save()?;
        let outcome = self.write(edits)?;
        // The edits that were never made are not for an undo to take back.
        if !outcome.left_alone.is_empty() {
            let changed: HashSet<_> = outcome.changed.iter().collect();
            self.last()?.edits.retain(|edit| changed.contains(&edit.path.0));
            self.save()?;
        }
        Ok(outcome)
    }

    /// Goes on with the last entry, if it was cut short.
    pub fn finish(&mut self) -> Result<Outcome> {
        let edits = match self.entries.last() {
            Some(entry) if entry.stage == RewindStage::Restoring => self.load_edits(&entry.edits)?,
            Some(entry) if entry.stage == RewindStage::Undoing => self.load_edits(&entry.undo)?,
            _ => return Ok(Outcome::default()),
        };
        self.clear_temporaries();
        self.write(&edits)
    }

    /// What taking the last entry back would do, given the edits made since.
    pub fn plan_undo(&self) -> Result<RewindPlan> {
        let entry = self.entries.last().ok_or(CheckpointError::NothingToUndo)?;
        let mut plan = RewindPlan::default();
        for Edit { path, from, to } in self.load_edits(&entry.edits)? {
            match disk::read_exactly(&self.project.root, &path).known() {
                Ok(current) => plan.files.extend(PlannedFile::taking_back(&path, current, &[(from, to)])),
                Err(reason) => plan.not_restorable.push(Uncovered { path, reason }),
            }
        }
        plan.mark_blocked(&self.project.root);
        plan.spare_only_copies();
        Ok(plan)
    }

    /// Takes the last entry back, which leaves it at [`RewindStage::FilesUndone`].
    pub fn undo(&mut self) -> Result<Outcome> {
        if matches!(self.last()?.stage, RewindStage::Undoing | RewindStage::FilesUndone) {
            return self.finish();
        }
        self.clear_temporaries();
        let plan = self.plan_undo()?;
        let edits = plan.edits();
        self.last()?.undo = self.store_edits(&edits)?;
        self.last()?.stage = RewindStage::Undoing;
        self.save()?;
        let mut outcome = self.write(&edits)?;
        for file in plan.files.into_iter().filter(|file| !file.included) {
            let conflict = if let Action::Conflict(conflict) = file.action { conflict } else { Conflict::OnlyCopy };
            outcome.left_alone.push(LeftAlone { path: file.path, conflict });
        }
        let uncovered = |file: Uncovered| LeftAlone { path: file.path, conflict: Conflict::NotCovered(file.reason) };
        outcome.left_alone.extend(plan.not_restorable.into_iter().map(uncovered));
        Ok(outcome)
    }

    /// Applies the edits that the last entry is in the middle of, and moves it to its next stage.
    fn write(&mut self, edits: &[Edit]) -> Result<Outcome> {
        let root = self.project.root.clone();
        let entry = self.last()?;
        let outcome = edits::apply(&root, edits, &entry.kept_folders);
        entry.stage =
            if entry.stage == RewindStage::Undoing { RewindStage::FilesUndone } else { RewindStage::FilesRestored };
        self.save()?;
        Ok(outcome)
    }

    fn clear_temporaries(&self) {
        for edit in self.entries.last().filter(|entry| entry.stage.is_writing()).iter().flat_map(|entry| &entry.edits) {
            write::clear_temporary(&self.project.root, &edit.path.0);
        }
    }

    fn store_edits(&self, edits: &[Edit]) -> Result<Vec<SavedEdit>> {
        let contents: Vec<_> = edits.iter().flat_map(|edit| [edit.from.as_ref(), edit.to.as_ref()]).collect();
        let mut versions = self.project.store.put(&self.lock, &contents)?.into_iter();
        let mut next = || versions.next().flatten();
        Ok(edits
            .iter()
            .map(|edit| SavedEdit { path: StoredPath(edit.path.clone()), from: next(), to: next() })
            .collect())
    }

    fn load_edits(&self, edits: &[SavedEdit]) -> Result<Vec<Edit>> {
        let blobs = self.project.store.get(edits.iter().flat_map(SavedEdit::versions))?;
        let content = |version: &Option<Version>| version.as_ref().map(|version| blobs.content(version));
        Ok(edits
            .iter()
            .map(|edit| Edit { path: edit.path.0.clone(), from: content(&edit.from), to: content(&edit.to) })
            .collect())
    }
}
