//! Checkpoints, review, rewind and worktrees, through the git program.

mod checkpoints;
mod content;
mod disk;
mod error;
mod gaps;
mod git;
mod hunks;
mod index;
pub mod limits;
mod objects;
mod patches;
mod repository;
mod scan;
mod snapshot;
mod store;
mod turn;

pub use checkpoints::Checkpoints;
pub use content::{Content, FileKind};
pub use error::{CheckpointError, Excess};
pub use gaps::NotCovered;
pub use patches::{PatchChange, PatchedFile};
pub use repository::{branch, repository_root};
pub use snapshot::Snapshot;
