//! What can go wrong, in words fit to show.

use std::io;
use std::path::{Path, PathBuf};

use super::limits::{MAX_TREE_BYTES, MAX_TREE_FILES};

pub(super) type Result<T, E = CheckpointError> = std::result::Result<T, E>;

/// Why a checkpoint, review, rewind or worktree failed. Messages quote paths and git: clean them before drawing.
#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    #[error("{} is too large for checkpoints: {excess}", root.display())]
    TooLarge { root: PathBuf, excess: Excess },
    #[error("checkpoints, review and worktrees need the git program, which is not on PATH")]
    NoGit,
    #[error("git {command} failed: {message}")]
    Git { command: String, message: String },
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is damaged: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("the checkpoints in {} were written by a newer Quire", .0.display())]
    NewerFormat(PathBuf),
    #[error("{} is not in a git repository", .0.display())]
    NotARepository(PathBuf),
    #[error("{0} names no commit that shares history with this branch")]
    UnknownBase(String),
    #[error("found no branch to compare this one with; name one")]
    NoBase,
    #[error("the repository has no commit yet, so there is nothing to start a worktree from")]
    NoCommit,
    #[error("{} has later edits that do not merge, so it was left alone", .0.display())]
    ChangedSinceShown(PathBuf),
    #[error("that change is no longer in {}", .0.display())]
    AlreadyReverted(PathBuf),
    #[error("{} cannot be written: {reason}", path.display())]
    NotWritable { path: PathBuf, reason: String },
    #[error("there is nothing to undo")]
    NothingToUndo,
    #[error("an earlier rewind of this thread was cut short; finish or undo it first")]
    UnfinishedRewind,
    #[error("{} holds work that exists nowhere else", .0.display())]
    UnmergedWork(PathBuf),
}

/// The limit that a folder is past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Excess {
    #[error("it holds your whole home folder; start in a project's folder")]
    HomeFolder,
    #[error("it has more than {MAX_TREE_FILES} files that are not ignored")]
    Files,
    #[error("its files that are not ignored take more than {} GiB", MAX_TREE_BYTES >> 30)]
    Bytes,
    #[error("listing its files takes too long")]
    Time,
}

/// Names the file that an I/O error is about.
pub(super) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| CheckpointError::Io { path: path.as_ref().to_owned(), source: source.into() })
    }
}
