//! Puts reverted turns back into a thread, which Codex has no call for.
//!
//! Codex writes a thread to a *rollout*: a file of numbered JSON records. A revert leaves that file whole, and starts
//! another whose first record says how much of the old one it continues. So the dropped records are still on disk,
//! and adding them to the new file brings the turns back under their own ids.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;

/// The folders of Codex's home that hold rollouts.
const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// A rollout's name ends in its id, a UUID.
const ID_LENGTH: usize = 36;

/// Where the turns that a revert drops can be found afterwards.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Dropped {
    codex_home: PathBuf,
    rollout: String,
    pub first_turn: String,
}

impl Dropped {
    /// `None` unless the turn can be read from that file on this machine.
    pub fn locate(rollout: &Path, first_turn: &str) -> Option<Self> {
        let folder = rollout.ancestors().find(|folder| FOLDERS.iter().any(|name| folder.ends_with(name)))?;
        let name = rollout.file_stem()?.to_str()?;
        let dropped = Self {
            codex_home: folder.parent()?.to_owned(),
            rollout: name.get(name.len().checked_sub(ID_LENGTH)?..)?.to_owned(),
            first_turn: first_turn.to_owned(),
        };
        dropped.records().is_ok().then_some(dropped)
    }

    /// From the start of the first turn to the end of the thread as it was.
    pub fn records(&self) -> Result<Vec<Value>> {
        let (mut rollout, mut end, mut newest_first) = (self.rollout.clone(), None, Vec::new());
        loop {
            let bytes = fs::read(self.find(&rollout)?)?;
            let mut records = parse(&bytes);
            let opening = records.next().context("Codex's record of the thread is empty")?;
            for record in records.rev().filter(|record| end.is_none_or(|end| record["ordinal"].as_u64() < Some(end))) {
                let payload = &record["payload"];
                let is_start = payload["type"] == "task_started" && payload["turn_id"] == *self.first_turn;
                newest_first.push(record);
                if is_start {
                    newest_first.reverse();
                    return Ok(newest_first);
                }
            }
            let base = &opening["payload"]["history_base"];
            rollout = base["thread_id"].as_str().context("Codex's record of the thread lacks the turn")?.to_owned();
            end = base["end_ordinal_exclusive"].as_u64();
        }
    }

    fn find(&self, rollout: &str) -> Result<PathBuf> {
        let ending = format!("{rollout}.jsonl");
        let walk = |folder| WalkBuilder::new(self.codex_home.join(folder)).standard_filters(false).build().flatten();
        let mut files = FOLDERS.into_iter().flat_map(walk);
        let found = files.find(|file| file.file_name().as_encoded_bytes().ends_with(ending.as_bytes()));
        Ok(found.context("Codex no longer has its record of those turns")?.into_path())
    }
}

/// Adds records to a rollout that Codex has closed: all of them or, after a kill, none.
pub fn append(rollout: &Path, records: Vec<Value>) -> Result<()> {
    let mut bytes = fs::read(rollout)?;
    let last = parse(&bytes).next_back().and_then(|record| record["ordinal"].as_u64());
    let first = last.context("Codex keeps this thread in a form that Quire does not know")? + 1;
    // The newest of these records decides a resumed thread's model and policy, which are to stay as they are now.
    let is_settings = |record: &Value| record["payload"]["type"] == "thread_settings_applied";
    let records = records.into_iter().chain(parse(&bytes).rfind(is_settings));
    bytes.extend((!bytes.ends_with(b"\n")).then_some(b'\n'));
    for (ordinal, mut record) in (first..).zip(records) {
        record["ordinal"] = ordinal.into();
        serde_json::to_writer(&mut bytes, &record)?;
        bytes.push(b'\n');
    }
    let mut file = NamedTempFile::new_in(rollout.parent().context("a rollout lies in a folder")?)?;
    file.write_all(&bytes)?;
    file.as_file().sync_all()?;
    file.persist(rollout)?;
    Ok(())
}

/// As Codex does, it passes over a line that a crash has cut short.
fn parse(bytes: &[u8]) -> impl DoubleEndedIterator<Item = Value> {
    let lines = bytes.split(|&byte| byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice(line).ok()).filter(Value::is_object)
}
