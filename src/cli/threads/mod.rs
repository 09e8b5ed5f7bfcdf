//! Threads that outlive the terminal.

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::Context;

#[derive(Subcommand)]
pub enum Command {}

pub async fn run(_: &Context, command: Command) -> Result<ExitCode> {
    match command {}
}

#[derive(clap::Args)]
pub struct WorktreeFlag {}

/// The flags with their folder changed to a new worktree, if one is wanted.
pub fn in_worktree(_: &Context, _: &WorktreeFlag, flags: crate::codex::Flags) -> Result<crate::codex::Flags> {
    Ok(flags)
}
