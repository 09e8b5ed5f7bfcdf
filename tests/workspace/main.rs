//! Checkpoints, review, rewind and worktrees, on real folders with the real git.

mod fixture;
mod ignored;
mod interleaving;
mod kills;
mod pruning;
mod recording;
mod repository;
mod revert;
mod review;
mod rewind;
mod worktree;
