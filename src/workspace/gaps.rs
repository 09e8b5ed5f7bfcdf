//! What a snapshot's tree does not say.
//!
//! A file that is missing from the tree may be absent, or only left out. Telling the two apart is what keeps a rewind
//! from deleting a file of the user's that a turn merely stopped ignoring.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::content::StoredPath;
use super::error::{At, Result};
use super::limits::{MAX_FILE_BYTES, MAX_NESTED_REPOSITORIES};
use super::store::{Durability, Store, name_for};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Gaps {
    /// Files, and whole folders, that exist but are not in the tree.
    pub left_out: BTreeMap<StoredPath, Gap>,
    /// The folders that have no covered file, which the tree cannot hold.
    pub bare_folders: BTreeSet<StoredPath>,
    /// The permissions of the files that others may not read.
    pub private: BTreeMap<StoredPath, u32>,
}

impl Gaps {
    /// The gap at `path` or at a folder above it.
    pub fn over(&self, path: &Path) -> Option<&Gap> {
        path.ancestors().find_map(|path| self.left_out.get(path))
    }

    /// Stores these under a name made from their content. No gaps need no file, and have no name.
    pub fn save(&self, store: &Store) -> Result<Option<String>> {
        if *self == Self::default() {
            return Ok(None);
        }
        let bytes = serde_json::to_vec(self).at("gaps")?;
        let name = name_for(&bytes);
        let path = store.folder.join("gaps").join(&name);
        let is_whole = path.metadata().is_ok_and(|saved| saved.len() == bytes.len() as u64);
        // A fresh time spares the file from pruning while a caller holds the snapshot.
        let touch = || std::fs::File::open(&path)?.set_modified(std::time::SystemTime::now());
        if !is_whole || touch().is_err() {
            store.write(&path, &bytes, Durability::Cached)?;
        }
        Ok(Some(name))
    }

    pub fn load(store: &Store, name: Option<&str>) -> Result<Self> {
        let Some(name) = name else { return Ok(Self::default()) };
        let path = Path::new("gaps").join(name);
        store.load(&path)?.ok_or_else(|| store.damaged(&path, "it is missing"))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Gap {
    pub reason: NotCovered,
    /// Enough to tell that it changed. `None` for what changes all the time.
    pub identity: Option<Identity>,
}

/// A file's inode, size and time of writing, all of which survive a rename.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Identity(u64, u64, i64, i64);

impl Identity {
    pub fn of(metadata: &Metadata) -> Self {
        Self(metadata.ino(), metadata.len(), metadata.mtime(), metadata.mtime_nsec())
    }
}

/// A file or folder that Quire can neither show nor restore.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {reason}", path.display())]
pub struct Uncovered {
    /// From the root, or absolute for [`NotCovered::Outside`].
    pub path: PathBuf,
    pub reason: NotCovered,
}

/// Why checkpoints do not hold a file or folder. It displays as a phrase that can follow the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum NotCovered {
    #[error("ignored, so no copy was kept")]
    Ignored,
    #[error("larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("could not be read")]
    Unreadable,
    #[error("a nested repository that git cannot list, or one past the first {MAX_NESTED_REPOSITORIES}")]
    UnlistedRepository,
    #[error("a nested repository's own data")]
    RepositoryData,
    #[error("a submodule or nested repository")]
    NestedRepository,
    #[error("stored through a git filter, which Quire does not run")]
    Filtered,
    #[error("outside the project's files")]
    Outside,
}
