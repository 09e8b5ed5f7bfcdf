//! The folder that holds one project's checkpoints: a bare git repository with no refs, and small files beside it.
//!
//! | Name | Holds |
//! |---|---|
//! | `format` | The format version, written last when the store is made |
//! | `objects/` | Every file's bytes, and the trees |
//! | `files` | The index: what each file looked like at the last snapshot |
//! | `gaps/` | What each snapshot left out |
//! | `turns/` | One record for each turn |
//! | `journals/` | Each thread's rewinds and reverts |
//! | `recent` | The objects stored lately, which no record may name yet |

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::error::{At, CheckpointError, Result};
use super::git::Git;

const FORMAT: u32 = 1;

/// Packs are never unpacked, since that takes a second process, and any name that the disk holds is allowed.
const CONFIG: &str = "[core]
repositoryformatversion = 0
bare = true
sharedRepository = 0600
attributesFile = /dev/null
compression = 1
protectHFS = false
protectNTFS = false
[fastimport]
unpackLimit = 0
";

#[derive(Clone, Debug)]
pub(super) struct Store {
    pub folder: PathBuf,
}

/// The right to change a store. It ends when dropped, or with the process.
pub(super) struct Lock {
    _file: File,
}

/// Whether a file must outlast a power cut, or can be made again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Durability {
    Synced,
    Cached,
}

impl Store {
    /// Waits for every other writer, and makes the store if there is none.
    pub fn lock(&self) -> Result<Lock> {
        let (file, path) = self.lock_file()?;
        file.lock().at(path)?;
        if !self.exists()? {
            self.create()?;
        }
        Ok(Lock { _file: file })
    }

    /// It lies beside the store, so that it still keeps writers apart while the store is being removed.
    pub fn lock_file(&self) -> Result<(File, PathBuf)> {
        let path = self.folder.with_extension("lock");
        make_private_folder(path.parent().unwrap_or(&path))?;
        let file = File::options().append(true).create(true).mode(0o600).open(&path).at(&path)?;
        Ok((file, path))
    }

    /// Fails for a store that a newer Quire wrote.
    pub fn exists(&self) -> Result<bool> {
        match self.read("format")?.and_then(|bytes| serde_json::from_slice::<u32>(&bytes).ok()) {
            Some(format) if format > FORMAT => Err(CheckpointError::NewerFormat(self.folder.clone())),
            format => Ok(format.is_some()),
        }
    }

    fn create(&self) -> Result<()> {
        for name in ["objects/pack", "refs"] {
            make_private_folder(&self.folder.join(name))?;
        }
        self.write("HEAD", b"ref: refs/heads/none\n", Durability::Cached)?;
        self.write("config", CONFIG.as_bytes(), Durability::Cached)?;
        self.write("format", FORMAT.to_string().as_bytes(), Durability::Cached)
    }

    pub fn git(&self) -> Git {
        Git::in_store(&self.folder)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
        let path = self.folder.join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).at(path),
        }
    }

    /// Replaces a file in one step.
    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8], durability: Durability) -> Result<()> {
        let path = self.folder.join(name);
        let parent = path.parent().unwrap_or(&self.folder);
        make_private_folder(parent)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder).at(&self.folder)?;
        file.write_all(bytes).at(&path)?;
        if durability == Durability::Synced {
            file.as_file().sync_data().at(&path)?;
        }
        file.persist(&path).at(&path)?;
        if durability == Durability::Synced {
            File::open(parent).and_then(|folder| folder.sync_all()).at(parent)?;
        }
        Ok(())
    }

    pub fn load<T: DeserializeOwned>(&self, name: impl AsRef<Path>) -> Result<Option<T>> {
        let Some(bytes) = self.read(&name)? else { return Ok(None) };
        serde_json::from_slice(&bytes).map(Some).map_err(|error| self.damaged(name, error))
    }

    /// Like [`Self::load`], but a damaged file is renamed, never deleted, and counts as missing.
    pub fn load_or_set_aside<T: DeserializeOwned>(&self, name: impl AsRef<Path>) -> Result<Option<T>> {
        match self.load(name) {
            Err(CheckpointError::Damaged { path, .. }) => {
                let aside = self.folder.join(format!("damaged-{}", uuid::Uuid::new_v4()));
                fs::rename(&path, aside).map(|()| None).at(path)
            }
            loaded => loaded,
        }
    }

    pub fn save(&self, name: impl AsRef<Path>, value: &impl Serialize) -> Result<()> {
        self.write(&name, &serde_json::to_vec(value).at(&name)?, Durability::Synced)
    }

    /// The files in one of the store's folders with their ages, the newest first.
    pub fn list(&self, name: &str) -> Result<Vec<(PathBuf, Duration)>> {
        let folder = self.folder.join(name);
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.at(&folder)?,
        };
        let paths = entries.map(|entry| entry.map(|entry| entry.path())).collect::<io::Result<Vec<_>>>().at(folder)?;
        let mut files: Vec<_> = paths.into_iter().filter_map(|path| age(&path).map(|age| (path, age))).collect();
        files.sort_by_key(|(_, age)| *age);
        Ok(files)
    }

    pub fn damaged(&self, name: impl AsRef<Path>, reason: impl ToString) -> CheckpointError {
        CheckpointError::Damaged { path: self.folder.join(name), reason: reason.to_string() }
    }
}

/// A file name that stands for any bytes, such as a path or an id from Codex.
pub(super) fn name_for(key: impl AsRef<[u8]>) -> String {
    Sha256::digest(key)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The time since a file was written, if it exists.
pub(super) fn age(path: &Path) -> Option<Duration> {
    Some(fs::symlink_metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn make_private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).at(path)
}
