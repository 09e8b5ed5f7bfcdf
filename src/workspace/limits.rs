//! The limits of checkpoints, and how long they are kept.

use std::time::Duration;

/// A larger file is named as not covered. It is data rather than source, and each version of it would be stored.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// A folder with more files that are not ignored gets no checkpoints: each would hold up a turn for about a second.
pub const MAX_TREE_FILES: usize = 200_000;

/// A folder whose covered files are larger in all gets no checkpoints: the first one copies every file.
pub const MAX_TREE_BYTES: u64 = 2 << 30;

/// Each nested repository or submodule costs a process for every checkpoint. Further ones are named as not covered.
pub const MAX_NESTED_REPOSITORIES: usize = 64;

/// How long git may take to list a repository. It is long enough for a large one on a cold disk.
pub const REPOSITORY_LISTING_TIME: Duration = Duration::from_secs(30);

/// How long git may take to list a folder that is no repository, which may be a whole disk rather than a project.
pub const FOLDER_LISTING_TIME: Duration = Duration::from_secs(3);

/// A folder found too large is refused for this long without another look, so that each turn does not pay again.
pub const REFUSAL_TIME: Duration = Duration::from_secs(10 * 60);

/// Turns, finished rewinds and the stores of unused folders are pruned at this age.
pub const KEEP_TIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The most turns kept for one folder, newest first.
pub const KEEP_TURNS: usize = 1_000;
