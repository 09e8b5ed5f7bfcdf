//! The record of one turn. It is found by the turn's id alone, so a fork sees the turns that it shares with its parent.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::checkpoints::{Checkpoints, Project};
use super::content::{StoredPath, Version};
use super::disk::{self, Found};
use super::error::Result;
use super::gaps::{Gaps, NotCovered};
use super::snapshot::Snapshot;
use super::store::{Lock, Store, name_for};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct TurnRecord {
    pub thread: String,
    pub turn: String,
    pub before: Option<Snapshot>,
    pub after: Option<Snapshot>,
    /// The files that a patch was proposed for or applied to.
    pub touched: BTreeMap<StoredPath, Touched>,
    /// The patched files that are not the project's, by absolute path.
    pub outside: BTreeSet<StoredPath>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Touched {
    /// A left-out file as found when its first patch was proposed, which may be after Codex wrote it.
    pub proposed: Option<State>,
    /// A left-out file before its first patch.
    pub original: Option<State>,
    /// The hunks that `original` was worked back from, oldest first.
    pub worked_back_from: Vec<String>,
    /// When the last patch was noted, and the file as found then.
    pub patched: Option<(SystemTime, State)>,
    /// A left-out file when the turn ended.
    pub last: Option<State>,
}

/// What is known of a file at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum State {
    Absent,
    Present(Version),
    Unknown(NotCovered),
}

impl State {
    pub fn version(&self) -> Option<&Version> {
        if let Self::Present(version) = self { Some(version) } else { None }
    }

    pub fn gap(&self) -> Option<NotCovered> {
        if let Self::Unknown(reason) = self { Some(*reason) } else { None }
    }
}

impl From<Option<Version>> for State {
    fn from(version: Option<Version>) -> Self {
        version.map_or(Self::Absent, Self::Present)
    }
}

impl Checkpoints {
    /// Ties a snapshot, taken before `turn/start`, to the turn that followed. The first call for a turn wins.
    pub fn begin_turn(&self, thread: &str, turn: &str, before: &Snapshot) -> Result<()> {
        self.project()?.update_turn(thread, turn, |record, _| {
            record.before.get_or_insert_with(|| before.clone());
            Ok(())
        })
    }

    /// Takes the snapshot after a turn. Every later call for the turn returns that same snapshot.
    ///
    /// Call it when the turn is seen to end, and not for one that ended unseen: whatever the user has edited since
    /// would count as the turn's. A turn with no end is still reviewed and rewound, with more caution.
    pub fn end_turn(&self, thread: &str, turn: &str) -> Result<Snapshot> {
        self.project()?.end_once(thread, turn, Project::snapshot)
    }

    /// As [`Self::end_turn`], with a snapshot that was taken a moment ago, after the turn's last change.
    pub fn end_turn_with(&self, thread: &str, turn: &str, after: Snapshot) -> Result<Snapshot> {
        self.project()?.end_once(thread, turn, |_, _| Ok(after))
    }
}

impl Project {
    pub(super) fn update_turn<T>(
        &self,
        thread: &str,
        turn: &str,
        update: impl FnOnce(&mut TurnRecord, &Lock) -> Result<T>,
    ) -> Result<T> {
        let lock = self.store.lock()?;
        let name = TurnRecord::file_name(turn);
        let new = || TurnRecord { thread: thread.to_owned(), turn: turn.to_owned(), ..TurnRecord::default() };
        let mut record = self.store.load_or_set_aside(&name)?.unwrap_or_else(new);
        let result = update(&mut record, &lock)?;
        self.store.save(name, &record)?;
        Ok(result)
    }

    fn end_once(
        &self,
        thread: &str,
        turn: &str,
        snapshot: impl FnOnce(&Self, &Lock) -> Result<Snapshot>,
    ) -> Result<Snapshot> {
        self.update_turn(thread, turn, |record, lock| match &record.after {
            Some(after) => Ok(after.clone()),
            None => self.end(record, lock, snapshot(self, lock)?),
        })
    }

    /// Ends a record with a snapshot of the present, and adds the touched files that the snapshot leaves out.
    pub(super) fn end(&self, record: &mut TurnRecord, lock: &Lock, now: Snapshot) -> Result<Snapshot> {
        if !record.touched.is_empty() {
            let gaps = now.gaps(&self.store)?;
            let left_out: Vec<_> = record.touched.iter_mut().filter(|(path, _)| gaps.over(&path.0).is_some()).collect();
            let found: Vec<_> = left_out.iter().map(|(path, _)| disk::read(&self.root, &path.0)).collect();
            for ((_, touched), state) in left_out.into_iter().zip(self.store.put_found(lock, &found)?) {
                touched.last = Some(state);
            }
        }
        Ok(record.after.insert(now).clone())
    }
}

impl TurnRecord {
    pub fn file_name(turn: &str) -> PathBuf {
        Path::new("turns").join(name_for(turn))
    }

    /// What the first snapshot left out, or `None` while the turn has no beginning.
    pub fn gaps_before(&self, store: &Store) -> Result<Option<Gaps>> {
        self.before.as_ref().map(|before| before.gaps(store)).transpose()
    }
}

impl Store {
    pub fn put_found<'a>(&self, lock: &Lock, found: impl IntoIterator<Item = &'a Found>) -> Result<Vec<State>> {
        let found: Vec<_> = found.into_iter().collect();
        let contents: Vec<_> = found.iter().map(|found| found.content()).collect();
        let state = |(found, version): (&&Found, Option<Version>)| match found {
            Found::NotCovered(reason) => State::Unknown(*reason),
            _ => version.into(),
        };
        Ok(found.iter().zip(self.put(lock, &contents)?).map(state).collect())
    }
}
