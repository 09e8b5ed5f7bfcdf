//! Checkpoints, review, rewind and worktrees, through the git program.
//!
//! Everything here blocks, and starts from [`Checkpoints`] or [`Worktree`].
//!
//! | To | Call |
//! |---|---|
//! | Record a turn | `snapshot`, `begin_turn`, then `protect` and `note_patch` for each patch, and `end_turn` |
//! | Show changes | `review`, then [`Review::contents`] or [`Review::patch`] |
//! | Revert a file or a hunk | `revert_file` or `revert_change`, and `undo_revert` |
//! | Rewind | `plan_rewind`, `apply_rewind`, the conversation's part, and `complete_rewind` |
//! | Undo a rewind | `last_rewind`, `undo_rewind`, the conversation's part, and `complete_rewind` |
//! | Go on after a kill | `last_rewind`, then `finish_rewind` or `undo_rewind` |
//! | Free space | `prune` |
//!
//! Three rules hold throughout. A file is written only if it still is what the caller saw. What a rewind or a revert
//! replaces is in the store, and named by a journal, before the first write. And no write follows a symlink.

mod checkpoints;
mod content;
mod disk;
mod edits;
mod error;
mod gaps;
mod git;
mod history;
mod hunks;
mod index;
mod journal;
pub mod limits;
mod merge;
mod objects;
mod patches;
mod plan;
mod prune;
mod raw_diff;
mod repository;
mod revert;
mod review;
mod rewind;
mod scan;
mod scope;
mod snapshot;
mod store;
mod turn;
mod uncommitted;
mod worktree;
mod write;

pub use checkpoints::Checkpoints;
pub use checkpoints::resolve;
pub use content::{Content, FileKind};
pub use edits::{Conflict, LeftAlone, Outcome};
pub use error::{CheckpointError, Excess};
pub use gaps::{NotCovered, Uncovered};
pub use journal::RewindStage;
pub use patches::{PatchChange, PatchedFile};
pub use plan::{Action, Caution, PlannedFile, RewindPlan};
pub use repository::{Branch, Commit, base_branch, branch, local_branches, recent_commits, repository_root};
pub use review::{ChangedFile, FileStatus, LineTotals, Review, Sides};
pub use rewind::LastRewind;
pub use scope::Scope;
pub use snapshot::Snapshot;
pub use uncommitted::has_uncommitted_edits;
pub use worktree::{NewWorktree, Unmerged, Worktree};
