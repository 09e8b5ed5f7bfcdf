//! Deleting a thread, with what Quire's store holds of it.

use anyhow::{Context, Result};

use crate::codex::Machine;
use crate::jobs::review::Subject;
use crate::jobs::{Job, wait_for};
use crate::protocol::management::DeleteThread;

pub struct DeleteForGood(pub Subject);

impl Job for DeleteForGood {
    type Output = Result<()>;

    fn run(self, machine: &Machine) -> Self::Output {
        let thread_id = self.0.key();
        let turns = wait_for(self.0.turns())?;
        wait_for(self.0.client.call(DeleteThread { thread_id: thread_id.clone() }))?;
        // Ids sort by time. A turn that is older than its thread belongs to the one that it was forked from.
        let mut ids: Vec<String> = turns.into_iter().map(|turn| turn.id).filter(|turn| *turn > thread_id).collect();
        ids.push(thread_id);
        machine.store().forget(&ids).context("its history is gone, but Quire's notes on it are not")
    }
}
