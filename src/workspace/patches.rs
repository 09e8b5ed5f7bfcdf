//! Notes the agent's patches: to tell them from other changes, and to cover the ignored files that they touch.
//!
//! Codex does not wait for Quire before it writes, so a file read here may be from before the patch or from after it.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::checkpoints::{Checkpoints, Project};
use super::content::{Content, FileKind, StoredPath};
use super::disk::{self, Found};
use super::error::Result;
use super::gaps::NotCovered;
use super::hunks;
use super::index::Stamp;
use super::store::Lock;
use super::turn::{State, Touched, TurnRecord};

/// One file of a patch, as a `fileChange` item gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatchedFile {
    /// Absolute, or relative to the thread's folder.
    pub path: PathBuf,
    pub moved_to: Option<PathBuf>,
    pub change: PatchChange,
}

/// What a patch did to a file, with the `diff` text that Codex sends for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatchChange {
    /// The new content. It may have replaced a file.
    Added(String),
    /// The old content.
    Deleted(String),
    /// The `@@` hunks, with or without the `Moved to:` line after them.
    Updated(String),
}

/// What a patch did at one path. A move is two of these.
struct Effect<'a> {
    path: PathBuf,
    change: &'a PatchChange,
    role: Role,
    now: Found,
}

enum Role {
    InPlace,
    /// With the file at the other end.
    MovedAway(Found),
    MovedHere,
}

impl Checkpoints {
    /// Saves the ignored files among `paths`. Call it as soon as a patch is proposed, with both names of a move.
    pub fn protect(&self, thread: &str, turn: &str, paths: &[PathBuf]) -> Result<()> {
        let project = self.project()?;
        // They are read before the wait for the lock, to get ahead of Codex where that can be done.
        let read = |path: PathBuf| {
            let found = disk::read(&project.root, &path);
            (project.metadata(&path), path, found)
        };
        let mut files: Vec<_> = paths.iter().filter_map(|path| project.locate(path).ok()).map(read).collect();
        project.update_turn(thread, turn, |record, lock| {
            let gaps = record.gaps_before(&project.store)?;
            files.retain(|(_, path, _)| {
                let touched = record.touched.entry(StoredPath(path.clone())).or_default();
                let is_first = touched.proposed.is_none() && touched.patched.is_none();
                is_first && record.after.is_none() && gaps.as_ref().is_none_or(|gaps| gaps.over(path).is_some())
            });
            let states = project.store.put_found(lock, files.iter().map(|(.., found)| found))?;
            for ((metadata, path, _), state) in files.into_iter().zip(states) {
                let is_unchanged = metadata
                    .zip(record.before.as_ref())
                    .is_some_and(|(metadata, before)| Stamp::of(&metadata).is_settled_at(before.taken));
                let touched = record.touched.entry(StoredPath(path)).or_default();
                touched.original = is_unchanged.then(|| state.clone());
                touched.proposed = Some(state);
            }
            Ok(())
        })
    }

    /// Records a patch that Codex applied. Several clients may each report the same one.
    ///
    /// Give a sub-agent's patch the ids of the turn that it works for, or it counts as another thread's.
    pub fn note_patch(&self, thread: &str, turn: &str, patch: &[PatchedFile]) -> Result<()> {
        let project = self.project()?;
        let (mut effects, mut outside) = (Vec::new(), Vec::new());
        for file in patch {
            let mut add = |path: &Path, role| match project.locate(path) {
                Ok(path) => {
                    effects.push(Effect { now: disk::read(&project.root, &path), path, change: &file.change, role });
                }
                Err(absolute) => outside.push(StoredPath(absolute)),
            };
            match &file.moved_to {
                None => add(&file.path, Role::InPlace),
                Some(target) => {
                    let moved = project.locate(target).map_or(Found::NoFile, |path| disk::read(&project.root, &path));
                    add(&file.path, Role::MovedAway(moved));
                    add(target, Role::MovedHere);
                }
            }
        }
        project.update_turn(thread, turn, |record, lock| {
            record.outside.extend(outside);
            project.note_effects(record, lock, &effects)
        })
    }
}

impl Project {
    fn note_effects(&self, record: &mut TurnRecord, lock: &Lock, effects: &[Effect]) -> Result<()> {
        let gaps = record.gaps_before(&self.store)?;
        let states = self.store.put_found(lock, effects.iter().map(|effect| &effect.now))?;
        for (effect, state) in effects.iter().zip(states) {
            let touched = record.touched.entry(StoredPath(effect.path.clone())).or_default();
            if gaps.as_ref().is_none_or(|gaps| gaps.over(&effect.path).is_some()) {
                let original = if touched.original.is_none() {
                    let was_seen = gaps.as_ref().is_some_and(|gaps| gaps.left_out.contains_key(effect.path.as_path()));
                    let born = self.metadata(&effect.path).and_then(|metadata| metadata.created().ok());
                    let is_new = !was_seen
                        && born.zip(record.before.as_ref()).is_some_and(|(born, before)| born >= before.taken);
                    Some(effect.original(self.proposed(touched)?, is_new, &mut touched.worked_back_from))
                } else {
                    effect.work_back_again(&mut touched.worked_back_from)
                };
                if let Some(original) = original {
                    touched.original = self.store.put_found(lock, [&original])?.pop();
                }
            }
            if record.after.is_none() || touched.patched.is_none() {
                touched.patched = Some((SystemTime::now(), state));
            }
        }
        Ok(())
    }

    fn proposed(&self, touched: &Touched) -> Result<Option<Found>> {
        Ok(match &touched.proposed {
            Some(State::Present(version)) => Some(Found::File(self.store.get([version])?.content(version))),
            Some(State::Absent) => Some(Found::NoFile),
            Some(State::Unknown(_)) | None => None,
        })
    }

    pub(super) fn metadata(&self, path: &Path) -> Option<Metadata> {
        fs::symlink_metadata(self.root.join(path)).ok()
    }
}

impl Effect<'_> {
    /// The file before this patch, from the copy made when it was proposed or else from the patch itself.
    fn original(&self, proposed: Option<Found>, is_new: bool, worked_back_from: &mut Vec<String>) -> Found {
        let unknown = Found::NotCovered(NotCovered::Ignored);
        let copy = proposed.as_ref().and_then(Found::content);
        let (hunks, result) = match (self.change, &self.role) {
            (PatchChange::Deleted(old), _) => {
                // Its permissions went with it, and ignored files are where secrets live.
                let private = || Content { permissions: Some(0o600), ..Content::new(FileKind::Regular, old.as_str()) };
                return Found::File(copy.cloned().unwrap_or_else(private));
            }
            (PatchChange::Added(_), _) | (_, Role::MovedHere) => {
                let written = match self.change {
                    PatchChange::Added(new) => new.as_bytes(),
                    _ => self.now.content().map_or(&[][..], |now| &now.bytes),
                };
                return match proposed {
                    Some(Found::File(copy)) if !written.starts_with(&copy.bytes) => Found::File(copy),
                    Some(Found::NoFile) => Found::NoFile,
                    _ if is_new => Found::NoFile,
                    _ => unknown,
                };
            }
            (PatchChange::Updated(hunks), Role::MovedAway(moved)) => (hunks, moved.content()),
            (PatchChange::Updated(hunks), Role::InPlace) => (hunks, self.now.content()),
        };
        let reversed = |new: &Content| Some(new.with_bytes(hunks::reverse(hunks, &new.bytes)?));
        if let Some(copy) = copy
            && let Some(applied) = hunks::apply(hunks, &copy.bytes)
            && (result.is_some_and(|result| result.bytes == applied) || reversed(copy).is_none())
        {
            return Found::File(copy.clone());
        }
        worked_back_from.push(hunks.clone());
        copy.and_then(reversed).or_else(|| result.and_then(reversed)).map_or(unknown, Found::File)
    }

    /// The file that was worked back from may have held this later patch already. Working back through both mends that.
    fn work_back_again(&self, worked_back_from: &mut Vec<String>) -> Option<Found> {
        let PatchChange::Updated(hunks) = self.change else { return None };
        if worked_back_from.is_empty() || worked_back_from.contains(hunks) {
            return None;
        }
        worked_back_from.push(hunks.clone());
        let now = self.now.content()?;
        let original =
            worked_back_from.iter().rev().try_fold(now.bytes.clone(), |new, step| hunks::reverse(step, &new))?;
        Some(Found::File(now.with_bytes(original)))
    }
}
