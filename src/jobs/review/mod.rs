//! The work behind review and rewind, for the screen and the shell alike.

pub mod changes;
pub mod notes;
mod prompts;
pub mod rewind;
mod rollout;

use std::path::PathBuf;

pub use prompts::{Prompt, turns_of, unrecorded};

use crate::codex::{Client, Machine};
use crate::workspace::Checkpoints;

/// The thread that is reviewed or rewound.
#[derive(Clone)]
pub struct Subject {
    /// Of the server on which the thread is live, if it is.
    pub client: Client,
    /// `None` while the thread is not on disk.
    pub thread: Option<String>,
    pub cwd: PathBuf,
}

impl Subject {
    /// A folder that is gone, or on another machine, has no checkpoints. Its rewinds still need a journal.
    pub fn checkpoints(&self, machine: &Machine) -> Checkpoints {
        let state = &machine.folders().state;
        Checkpoints::new(state, if self.cwd.exists() { &self.cwd } else { state })
    }

    /// What its journals, comments and marks are kept under.
    pub fn key(&self) -> String {
        self.thread.clone().unwrap_or_else(|| self.cwd.display().to_string())
    }
}
