//! What a file holds, in memory and in the store.

use std::borrow::Borrow;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The exact bytes of a file, or the target of a symlink. An absent file is `None` wherever this is optional.
#[derive(Clone, Debug, Eq)]
pub struct Content {
    pub kind: FileKind,
    pub bytes: Vec<u8>,
    /// Known where others may not read the file, so that it stays private when it has to be made again.
    pub(super) permissions: Option<u32>,
}

impl Content {
    pub fn new(kind: FileKind, bytes: impl Into<Vec<u8>>) -> Self {
        Self { kind, bytes: bytes.into(), permissions: None }
    }

    /// The same kind of file with other bytes.
    pub fn with_bytes(&self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { kind: self.kind, bytes: bytes.into(), permissions: self.permissions }
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.bytes == other.bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    Regular,
    Executable,
    Symlink,
}

impl FileKind {
    /// The mode as git writes it, such as `100644`.
    pub fn git_mode(self) -> &'static str {
        match self {
            Self::Regular => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
        }
    }

    pub(super) fn from_git_mode(mode: &str) -> Option<Self> {
        [Self::Regular, Self::Executable, Self::Symlink].into_iter().find(|kind| kind.git_mode() == mode)
    }
}

/// The permission bits of a file's mode, if they keep others from reading it.
pub(super) fn private_permissions(mode: u32) -> Option<u32> {
    (mode & 0o004 == 0).then_some(mode & 0o777)
}

/// A [`Content`] that is in an object store.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub(super) struct Version {
    pub kind: FileKind,
    pub id: String,
    pub permissions: Option<u32>,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.id == other.id
    }
}

/// A path that JSON can hold even when it is not UTF-8: each byte is written as the character of that number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StoredPath(pub PathBuf);

impl Borrow<Path> for StoredPath {
    fn borrow(&self) -> &Path {
        &self.0
    }
}

impl Serialize for StoredPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.as_os_str().as_bytes().iter().copied().map(char::from).collect::<String>())
    }
}

impl<'de> Deserialize<'de> for StoredPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes: Result<Vec<u8>, _> = String::deserialize(deserializer)?.chars().map(u8::try_from).collect();
        Ok(Self(OsString::from_vec(bytes.map_err(de::Error::custom)?).into()))
    }
}
