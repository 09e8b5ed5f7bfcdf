//! Applies a set of edits to the user's files, and says which it left alone.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::content::{Content, StoredPath};
use super::gaps::NotCovered;
use super::write;

/// What became of the files that were to be written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Written or deleted, in the order of their paths.
    pub changed: Vec<PathBuf>,
    pub left_alone: Vec<LeftAlone>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {conflict}", path.display())]
pub struct LeftAlone {
    pub path: PathBuf,
    pub conflict: Conflict,
}

/// Why a file is left alone. It displays as a phrase that can follow the path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("has other edits that do not merge")]
    Edited,
    #[error("changed again after the preview")]
    ChangedMeanwhile,
    #[error("a file, folder or symlink is in its way")]
    InTheWay,
    #[error("holds text that was moved from a file which stays as it is")]
    OnlyCopy,
    #[error("{0}")]
    NotCovered(NotCovered),
    #[error("could not be written: {0}")]
    Failed(String),
}

/// A file as it is expected to be, and as it is to become.
pub(super) struct Edit {
    pub path: PathBuf,
    pub from: Option<Content>,
    pub to: Option<Content>,
}

/// Applies each edit whose file is as expected. Folders that it empties go too, but for those in `kept_folders`.
pub(super) fn apply(root: &Path, edits: &[Edit], kept_folders: &BTreeSet<StoredPath>) -> Outcome {
    let mut outcome = Outcome::default();
    // Deletions come first, since a file may be where a folder has to go, or the other way round.
    let (deletions, writes): (Vec<_>, Vec<_>) = edits.iter().partition(|edit| edit.to.is_none());
    for edit in deletions.iter().chain(&writes) {
        match write::replace(root, &edit.path, edit.from.as_ref(), edit.to.as_ref()) {
            Ok(()) => outcome.changed.push(edit.path.clone()),
            Err(conflict) => outcome.left_alone.push(LeftAlone { path: edit.path.clone(), conflict }),
        }
    }
    let emptied: BTreeSet<&Path> = deletions.iter().flat_map(|edit| edit.path.ancestors().skip(1)).collect();
    for folder in emptied.into_iter().rev().filter(|folder| !kept_folders.contains(*folder)) {
        write::remove_empty_folder(root, folder);
    }
    outcome.changed.sort();
    outcome
}

/// Whether something stands where a new file has to go, even once the files in `deleted` are gone.
pub(super) fn is_blocked(root: &Path, path: &Path, deleted: &HashSet<PathBuf>) -> bool {
    let mut reached = PathBuf::new();
    for name in path {
        reached.push(name);
        match root.join(&reached).symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(_) => return reached != path && !deleted.contains(&reached),
            Err(_) => return false,
        }
    }
    !is_emptied(root, path, deleted)
}

fn is_emptied(root: &Path, folder: &Path, deleted: &HashSet<PathBuf>) -> bool {
    let is_gone = |entry: std::fs::DirEntry| {
        let path = folder.join(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            is_emptied(root, &path, deleted)
        } else {
            deleted.contains(&path)
        }
    };
    root.join(folder).read_dir().is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_gone)))
}
