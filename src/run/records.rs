//! The records of runs, in the store.
//!
//! A run holds a lock on a file until its last state is stored. The lock dies with the process, so an unfinished
//! record with no lock is that of a run that was killed.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::Result;

use super::{State, Status};
use crate::codex::Machine;

const KIND: &str = "run";

pub(super) struct Record {
    machine: Machine,
    lock_path: PathBuf,
    _lock: File,
}

impl Record {
    pub fn create(machine: &Machine, run_id: &str) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(locks_folder(machine))?;
        let lock_path = locks_folder(machine).join(run_id);
        let lock = File::create(&lock_path)?;
        lock.lock()?;
        Ok(Self { machine: machine.clone(), lock_path, _lock: lock })
    }

    pub fn save(&self, state: &State) -> Result<()> {
        Ok(self.machine.store().put(KIND, &state.run_id, state)?)
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.lock_path);
    }
}

/// The runs whose id starts with `prefix`, newest first.
pub fn list(machine: &Machine, prefix: &str) -> Result<Vec<State>> {
    let stored = machine.store().list::<State>(KIND, prefix)?;
    stored.into_iter().rev().map(|(_, state)| truthful(machine, state)).collect()
}

fn truthful(machine: &Machine, state: State) -> Result<State> {
    let lock_path = locks_folder(machine).join(&state.run_id);
    let is_held = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
    if state.status.has_ended() || File::open(&lock_path).is_ok_and(is_held) {
        return Ok(state);
    }
    let _ = fs::remove_file(lock_path);
    // It may have ended well since it was read.
    Ok(machine.store().update(KIND, &state.run_id.clone(), |stored| match stored.unwrap_or(state) {
        ended if ended.status.has_ended() => ended,
        killed => State { status: Status::Error, error: Some("the run's process was killed".into()), ..killed },
    })?)
}

fn locks_folder(machine: &Machine) -> PathBuf {
    machine.folders().state.join("runs")
}
