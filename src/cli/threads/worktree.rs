//! `--worktree`.

use std::io::{self, IsTerminal};

use anyhow::{Context as _, Result};
use clap::{Args, ValueEnum};

use crate::cli::{Context, Usage, confirm, tell};
use crate::codex::Flags;
use crate::conversation::Target;
use crate::jobs::Job;
use crate::jobs::threads::{CreateWorktree, made_in_words};
use crate::workspace::has_uncommitted_edits;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Thread options")]
pub struct WorktreeFlag {
    /// Work in a new git worktree. EDITS says what becomes of uncommitted edits
    #[arg(long, value_name = "EDITS", num_args = 0..=1, require_equals = true, default_missing_value = "ask")]
    worktree: Option<Edits>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Edits {
    Ask,
    Carry,
    Leave,
}

impl WorktreeFlag {
    pub fn is_given(self) -> bool {
        self.worktree.is_some()
    }

    /// The flag may stand before a subcommand's name or after it.
    pub fn or(self, other: Self) -> Self {
        Self { worktree: self.worktree.or(other.worktree) }
    }
}

/// The flags with their folder changed to a new worktree, if one is wanted.
pub fn in_worktree(context: &Context, flag: &WorktreeFlag, flags: Flags) -> Result<Flags> {
    let Some(edits) = flag.worktree else { return Ok(flags) };
    if context.remote()?.is_some_and(|address| !address.shares_files()) {
        return Err(Usage::error("--worktree needs a server that sees this machine's files"));
    }
    // A mistake in the other flags must not leave a worktree behind.
    let cwd = context.options(&flags, Target::New)?.cwd;
    context.message(&flags, None)?;
    let has_edits = has_uncommitted_edits(&cwd).context("cannot make a worktree")?;
    let carry_edits = match edits {
        Edits::Ask if has_edits && io::stdin().is_terminal() && io::stderr().is_terminal() => {
            confirm("Copy your uncommitted edits into the worktree?", true)?
        }
        Edits::Ask if has_edits => {
            tell("quire: your uncommitted edits stay behind. --worktree=carry copies them along");
            false
        }
        Edits::Carry => true,
        Edits::Ask | Edits::Leave => false,
    };
    let made = CreateWorktree { cwd, carry_edits }.run(&context.machine).context("cannot make a worktree")?;
    tell(&made_in_words(&made));
    Ok(Flags { cd: Some(made.cwd), ..flags })
}
