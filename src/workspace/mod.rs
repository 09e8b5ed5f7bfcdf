//! Checkpoints, restore and worktrees, through the git program.
