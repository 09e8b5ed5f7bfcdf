//! Threads of every launch, and worktrees.
