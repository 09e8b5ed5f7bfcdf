//! What each file looked like at the last snapshot, so that the next one reads only those that changed.
//!
//! The file holds a tree id, then for each file its stamp, its digest, its path and a NUL, then the size that the
//! store's packs had, and an end mark.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use sha2::{Digest as _, Sha256};

use super::content::Content;
use super::error::{At, Result};
use super::objects::EMPTY_TREE;
use super::store::{Durability, Store};

const END: &[u8] = b"end";

/// Two writes this close may get the same time from a file system that counts in fractions of a second.
const FINE_CLOCK_TICK: Duration = Duration::from_millis(50);

/// The same for one that counts in whole seconds, or in pairs of them.
const COARSE_CLOCK_TICK: Duration = Duration::from_secs(3);

pub(super) struct Index<'a> {
    pub tree: &'a str,
    pub files: HashMap<&'a [u8], Entry>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Entry {
    pub stamp: Stamp,
    pub digest: [u8; 32],
}

impl<'a> Index<'a> {
    /// A missing or damaged index reads as an empty one, which only makes the next snapshot slower.
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self::try_parse(bytes).unwrap_or_else(|| Self { tree: EMPTY_TREE, files: HashMap::new() })
    }

    fn try_parse(bytes: &'a [u8]) -> Option<Self> {
        let (tree, mut rest) = bytes.split_at_checked(EMPTY_TREE.len())?;
        let mut files = HashMap::with_capacity(rest.len() / size_of::<Entry>());
        while !rest.is_empty() {
            let (stamp, after) = rest.split_first_chunk()?;
            let (digest, after) = after.split_first_chunk()?;
            let path = std::ffi::CStr::from_bytes_until_nul(after).ok()?.to_bytes();
            files.insert(path, Entry { stamp: Stamp(*stamp), digest: *digest });
            rest = &after[path.len() + 1..];
        }
        Some(Self { tree: str::from_utf8(tree).ok()?, files })
    }

    pub fn encode(tree: &str, files: &[(&[u8], Entry)]) -> Vec<u8> {
        let mut bytes = tree.as_bytes().to_vec();
        for (path, entry) in files {
            for part in [&entry.stamp.0[..], &entry.digest, path, b"\0"] {
                bytes.extend_from_slice(part);
            }
        }
        bytes
    }
}

impl Store {
    /// Empty where the file is missing or cut short, or where packs that its tree may need have been lost.
    pub fn read_index(&self) -> Result<Vec<u8>> {
        let mut bytes = self.read("files")?.unwrap_or_default();
        let packed = self.packed_bytes()?;
        let parts = bytes.strip_suffix(END).and_then(<[u8]>::split_last_chunk);
        let length = parts.filter(|(_, size)| u64::from_le_bytes(**size) <= packed).map_or(0, |(index, _)| index.len());
        bytes.truncate(length);
        Ok(bytes)
    }

    pub fn write_index(&self, mut bytes: Vec<u8>) -> Result<()> {
        bytes.extend(self.packed_bytes()?.to_le_bytes().iter().chain(END));
        self.write("files", &bytes, Durability::Cached)
    }

    fn packed_bytes(&self) -> Result<u64> {
        let folder = self.folder.join("objects/pack");
        let entries = folder.read_dir().at(folder)?.flatten();
        let packs = entries.filter(|entry| entry.file_name().as_encoded_bytes().ends_with(b".pack"));
        Ok(packs.filter_map(|pack| Some(pack.metadata().ok()?.len())).sum())
    }
}

pub(super) fn digest(content: &Content) -> [u8; 32] {
    Sha256::new().chain_update(content.kind.git_mode()).chain_update(&content.bytes).finalize().into()
}

/// A file's times, size, inode and mode. The first is the time of its last change, which no program can set back.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp([u8; 40]);

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let nanoseconds = |seconds: i64, rest: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(rest) as u64;
        let changed = nanoseconds(file.ctime(), file.ctime_nsec());
        let parts = [changed, nanoseconds(file.mtime(), file.mtime_nsec()), file.len(), file.ino(), file.mode().into()];
        let mut bytes = [0; 40];
        bytes.copy_from_slice(parts.map(u64::to_le_bytes).as_flattened());
        Self(bytes)
    }

    /// Whether any write after `time` is sure to give the file another stamp.
    pub fn is_settled_at(self, time: SystemTime) -> bool {
        let changed = Duration::from_nanos(u64::from_le_bytes(self.0.as_chunks().0[0]));
        let tick = if changed.subsec_nanos() == 0 { COARSE_CLOCK_TICK } else { FINE_CLOCK_TICK };
        SystemTime::UNIX_EPOCH + changed + tick < time
    }

    /// The stamp to remember. One that is not settled is blanked, so that the file is read again next time.
    pub fn as_of(self, time: SystemTime) -> Self {
        if self.is_settled_at(time) { self } else { Self([0; 40]) }
    }
}
