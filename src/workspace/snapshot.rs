//! Takes snapshots: with one process for a tree that has not changed, and two for one that has.

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::checkpoints::{Checkpoints, Project};
use super::content::StoredPath;
use super::disk::{self, Found};
use super::error::{CheckpointError, Excess, Result};
use super::gaps::{Gap, Gaps, NotCovered};
use super::git::as_path;
use super::index::{Entry, Index, digest};
use super::limits::REFUSAL_TIME;
use super::objects::EMPTY_TREE;
use super::scan::Scan;
use super::store::{Lock, Store, age};

/// The project's files at one moment. It is a small handle, good for a day, or for as long as a turn names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) tree: String,
    pub(super) gaps: Option<String>,
    pub(super) taken: SystemTime,
}

impl Snapshot {
    /// Whether the two hold the same files, whenever they were taken.
    pub fn has_same_files(&self, other: &Self) -> bool {
        self.tree == other.tree
    }

    pub(super) fn gaps(&self, store: &Store) -> Result<Gaps> {
        Gaps::load(store, self.gaps.as_deref())
    }
}

impl Checkpoints {
    /// Records every file that is tracked or not ignored, in submodules and nested repositories too.
    ///
    /// Take it before `turn/start` and wait for it, so that the agent's first edit cannot come first.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let project = self.project()?;
        project.snapshot(&project.store.lock()?)
    }
}

impl Project {
    pub(super) fn snapshot(&self, lock: &Lock) -> Result<Snapshot> {
        let taken = SystemTime::now();
        let saved = self.store.read_index()?;
        let index = Index::parse(&saved);
        let mut scan = self.scan(&index)?;
        let tree = match self.store_files(lock, &mut scan, index, taken) {
            // The store may have lost the tree that the index builds on.
            Err(CheckpointError::Git { .. }) => self.store_files(lock, &mut scan, Index::parse(&[]), taken)?,
            tree => tree?,
        };
        Ok(Snapshot { tree, gaps: scan.gaps.save(&self.store)?, taken })
    }

    fn scan(&self, index: &Index) -> Result<Scan<'_>> {
        // It also holds keys, and the state of Codex itself, which no rewind may touch.
        if self.holds_home {
            return Err(self.too_large(Excess::HomeFolder));
        }
        if age(&self.store.folder.join("refused")).is_some_and(|age| age < REFUSAL_TIME)
            && let Ok(Some(excess)) = self.store.load("refused")
        {
            return Err(self.too_large(excess));
        }
        let scan = Scan::of(self, index.files.keys().copied());
        if let Err(CheckpointError::TooLarge { excess, .. }) = &scan {
            self.store.save("refused", excess)?;
        }
        scan
    }

    /// Brings the index and its tree up to date with the scan, and returns the tree.
    fn store_files(&self, lock: &Lock, scan: &mut Scan, mut index: Index, taken: SystemTime) -> Result<String> {
        let mut entries = Vec::with_capacity(scan.files.len());
        let mut changed = Vec::new();
        let mut has_new_stamps = false;
        for (path, stamp) in &scan.files {
            match index.files.remove(path.as_slice()) {
                Some(entry) if entry.stamp == *stamp => entries.push((path.as_slice(), entry)),
                Some(entry) if self.has_digest(as_path(path), entry.digest) => {
                    has_new_stamps |= stamp.as_of(taken) != entry.stamp;
                    entries.push((path, Entry { stamp: stamp.as_of(taken), ..entry }));
                }
                _ => changed.push((path, stamp.as_of(taken))),
            }
        }

        let mut tree = index.tree.to_owned();
        if !changed.is_empty() || !index.files.is_empty() {
            self.store.keep_for_now(lock, std::slice::from_ref(&tree))?;
            let mut ids = self.store.import(lock, |import| {
                if tree == EMPTY_TREE {
                    // A pack is named by its content, and git will not replace a damaged one of the same name.
                    import.blob(uuid::Uuid::new_v4().as_bytes())?;
                }
                import.tree(&tree, |import| {
                    index.files.keys().try_for_each(|gone| import.remove(as_path(gone)))?;
                    for &(name, stamp) in &changed {
                        let path = as_path(name);
                        if let Found::File(content) = disk::read(&self.root, path) {
                            import.add(path, &content)?;
                            entries.push((name, Entry { stamp, digest: digest(&content) }));
                        } else {
                            import.remove(path)?;
                            let gap = Gap { reason: NotCovered::Unreadable, identity: None };
                            scan.gaps.left_out.insert(StoredPath(path.to_owned()), gap);
                        }
                    }
                    Ok(())
                })
            })?;
            tree = ids.pop().ok_or_else(|| self.store.damaged("objects", "git stored no tree"))?;
        } else if !has_new_stamps {
            return Ok(tree);
        }
        self.store.write_index(Index::encode(&tree, &entries))?;
        Ok(tree)
    }

    fn has_digest(&self, path: &Path, expected: [u8; 32]) -> bool {
        matches!(disk::read(&self.root, path), Found::File(content) if digest(&content) == expected)
    }
}
