//! Works out what some turns did to each file, from their records and snapshots.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::checkpoints::Project;
use super::content::{StoredPath, Version};
use super::error::{CheckpointError, Result};
use super::gaps::{Gaps, Identity, NotCovered, Uncovered};
use super::raw_diff::{RawChange, take_changes, take_until};
use super::snapshot::Snapshot;
use super::turn::{State, TurnRecord};

/// File times may be this much coarser than the clock.
const FILE_TIME_SLACK: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct History {
    /// What the turns did to each file, oldest first.
    pub files: BTreeMap<PathBuf, Vec<Step>>,
    pub spans: Vec<Span>,
    pub unrecorded_turns: Vec<String>,
    pub outside: BTreeSet<StoredPath>,
    /// The folders with no covered file that the first turn found, or that appeared between turns.
    pub bare_folders: BTreeSet<StoredPath>,
    /// Where each left-out file or folder was when a turn began.
    pub left_out: HashMap<Identity, PathBuf>,
}

/// What one turn did to one file.
pub(super) struct Step {
    /// The turn's place in [`History::spans`].
    pub span: usize,
    pub before: State,
    pub after: State,
    /// The file as the turn's last patch left it.
    pub patched: Option<State>,
}

/// When a turn ran.
pub(super) struct Span {
    pub thread: String,
    pub began: SystemTime,
    pub ended: SystemTime,
    /// Without one, the turn is taken to last until the thread's next turn, or until now.
    pub has_end: bool,
}

impl Project {
    pub(super) fn history(&self, turns: &[String]) -> Result<History> {
        let mut history = History::default();
        let mut recorded = Vec::new();
        for turn in turns {
            let record = match self.store.load::<TurnRecord>(TurnRecord::file_name(turn)) {
                Err(CheckpointError::Damaged { .. }) => None,
                record => record?,
            };
            match record.and_then(|record| Some((record.before.clone()?, record))) {
                Some((before, mut record)) => {
                    let has_end = record.after.is_some();
                    let after = self.last_snapshot(&mut record, &before)?;
                    let thread = record.thread.clone();
                    history.spans.push(Span { thread, began: before.taken, ended: after.taken, has_end });
                    recorded.push((record, before, after));
                }
                None => history.unrecorded_turns.push(turn.clone()),
            }
        }

        let pairs: Vec<_> = recorded.iter().map(|(_, before, after)| (before, after)).collect();
        let differences = self.differences(&pairs)?;
        let mut earlier_folders = BTreeSet::new();
        for (span, ((record, before, after), changes)) in recorded.iter().zip(differences).enumerate() {
            let (before, after) = (before.gaps(&self.store)?, after.gaps(&self.store)?);
            history.add_turn(span, record, changes, &before, &after);
            history.bare_folders.extend(before.bare_folders.difference(&earlier_folders).cloned());
            earlier_folders = after.bare_folders;
        }
        Ok(history)
    }

    fn last_snapshot(&self, record: &mut TurnRecord, before: &Snapshot) -> Result<Snapshot> {
        if let Some(after) = &record.after {
            return Ok(after.clone());
        }
        let later = self.records_since(before.taken)?.into_iter().filter(|other| other.thread == record.thread);
        let next = later.filter_map(|other| other.before).filter(|next| next.taken > before.taken);
        if let Some(next) = next.min_by_key(|next| next.taken) {
            return Ok(next);
        }
        let lock = self.store.lock()?;
        self.end(record, &lock, self.snapshot(&lock)?)
    }

    /// At least every readable record that was written after `time`.
    pub(super) fn records_since(&self, time: SystemTime) -> Result<Vec<TurnRecord>> {
        let oldest = time.elapsed().unwrap_or_default() + FILE_TIME_SLACK;
        let recent = self.store.list("turns")?.into_iter().take_while(|(_, age)| *age <= oldest);
        Ok(recent.filter_map(|(path, _)| self.store.load(path).ok()?).collect())
    }

    /// The changed files of each pair of snapshots, from one process.
    fn differences(&self, pairs: &[(&Snapshot, &Snapshot)]) -> Result<Vec<Vec<RawChange>>> {
        let changed: Vec<_> = pairs.iter().filter(|(old, new)| !old.has_same_files(new)).collect();
        let mut output = Vec::new();
        if !changed.is_empty() {
            let git = self.store.git().subcommand("diff-tree --stdin -r -z --raw --no-renames");
            output = git
                .feed(|input| changed.iter().try_for_each(|(old, new)| writeln!(input, "{} {}", old.tree, new.tree)))?;
        }
        let mut output = output.as_slice();
        let take = |(old, new): &(&Snapshot, &Snapshot)| {
            if old.has_same_files(new) {
                return Ok(Vec::new());
            }
            // Git repeats each pair before its changes, and passes over one that it cannot find.
            match take_until(&mut output, b'\n') {
                Some(pair) if pair == format!("{} {}", old.tree, new.tree).as_bytes() => Ok(take_changes(&mut output)),
                _ => Err(self.store.damaged("objects", "a checkpoint is missing")),
            }
        };
        pairs.iter().map(take).collect()
    }
}

impl History {
    fn add_turn(&mut self, span: usize, record: &TurnRecord, changes: Vec<RawChange>, before: &Gaps, after: &Gaps) {
        let mut trees: BTreeMap<_, _> =
            changes.into_iter().map(|change| (change.path, (change.old, change.new))).collect();
        for (path, gap) in before.left_out.iter().chain(&after.left_out) {
            // What cannot be looked into may have changed without a sign.
            let is_opaque = matches!(gap.reason, NotCovered::Unreadable | NotCovered::UnlistedRepository);
            if is_opaque || before.left_out.get(path) != after.left_out.get(path) {
                trees.entry(path.0.clone()).or_default();
            }
        }
        for path in record.touched.keys().filter(|path| before.over(&path.0).or(after.over(&path.0)).is_some()) {
            trees.entry(path.0.clone()).or_default();
        }

        for (path, (old, new)) in trees {
            let touched = record.touched.get(path.as_path());
            let patched = touched.and_then(|touched| touched.patched.as_ref()).map(|(_, state)| state);
            let last = touched.and_then(|touched| touched.last.as_ref()).or(patched);
            let first = touched.and_then(|touched| {
                // A declined patch may have been written in part, so the copy counts if the file went on to change.
                let has_changed = |copy: &&State| last != Some(copy);
                touched.original.as_ref().or(touched.proposed.as_ref().filter(has_changed))
            });
            let is_same_gap = before.left_out.get(path.as_path()) == after.left_out.get(path.as_path());
            let (before, after) = (state(&path, old, before, first), state(&path, new, after, last));
            let is_only_proposed = touched.is_some() && patched.is_none() && is_same_gap && before.gap().is_some();
            if (before != after || before.gap().is_some()) && !is_only_proposed {
                self.files.entry(path).or_default().push(Step { span, before, after, patched: patched.cloned() });
            }
        }
        self.outside.extend(record.outside.iter().cloned());
        self.left_out.extend(before.left_out.iter().filter_map(|(path, gap)| Some((gap.identity?, path.0.clone()))));
    }

    pub fn outside(&self) -> impl Iterator<Item = Uncovered> {
        self.outside.iter().map(|path| Uncovered { path: path.0.clone(), reason: NotCovered::Outside })
    }
}

/// A file at one snapshot: as its tree has it, or as a separate copy has it where the snapshot leaves it out.
fn state(path: &Path, in_tree: Option<Version>, gaps: &Gaps, copy: Option<&State>) -> State {
    match (in_tree, gaps.over(path)) {
        (Some(version), _) => State::Present(Version { permissions: gaps.private.get(path).copied(), ..version }),
        (None, Some(gap)) => copy.filter(|copy| copy.gap().is_none()).cloned().unwrap_or(State::Unknown(gap.reason)),
        (None, None) => State::Absent,
    }
}
