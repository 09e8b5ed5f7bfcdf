//! Reads the user's files without ever following a symlink.
//!
//! Each folder of a path is opened from the one above it, so a link that appears half way cannot redirect it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::checkpoints::is_project_path;
use super::content::{Content, FileKind, private_permissions};
use super::gaps::NotCovered;
use super::limits::MAX_FILE_BYTES;

/// New content waits beside its file, under a name that starts so, until it is complete.
pub(super) const TEMPORARY_PREFIX: &str = ".quire-restore-";

/// What is at a path.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Found {
    /// Also where a folder is at the path, or a file or a symlink is in place of a folder above it.
    NoFile,
    File(Content),
    NotCovered(NotCovered),
}

impl Found {
    pub fn content(&self) -> Option<&Content> {
        if let Self::File(content) = self { Some(content) } else { None }
    }

    pub fn known(self) -> Result<Option<Content>, NotCovered> {
        match self {
            Self::NoFile => Ok(None),
            Self::File(content) => Ok(Some(content)),
            Self::NotCovered(reason) => Err(reason),
        }
    }
}

pub(super) fn read(root: &Path, path: &Path) -> Found {
    let Some(name) = path.file_name().filter(|_| is_project_path(path)) else {
        return Found::NotCovered(NotCovered::Outside);
    };
    match open_parent(root, path, |_, _| Ok(())) {
        Ok(folder) => read_in(&folder, name),
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Found::NoFile,
        Err(_) => Found::NotCovered(NotCovered::Unreadable),
    }
}

/// Like [`read`], but where the disk ignores case, a file whose name is spelled otherwise is another file.
///
/// After a rename that changed only the case, the old name would seem to be there still, and the new one be deleted.
pub(super) fn read_exactly(root: &Path, path: &Path) -> Found {
    let absolute = root.join(path);
    let is_listed = || {
        let mut entries = absolute.parent()?.read_dir().ok()?.flatten();
        Some(entries.any(|entry| entry.path() == absolute))
    };
    if cfg!(target_os = "macos") && is_listed() == Some(false) { Found::NoFile } else { read(root, path) }
}

pub(super) fn read_in(folder: &OwnedFd, name: &OsStr) -> Found {
    try_read_in(folder, name).unwrap_or(Found::NotCovered(NotCovered::Unreadable))
}

fn try_read_in(folder: &OwnedFd, name: &OsStr) -> io::Result<Found> {
    let status = match fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) {
        Err(Errno::NOENT) => return Ok(Found::NoFile),
        status => status?,
    };
    match FileType::from_raw_mode(status.st_mode) {
        FileType::RegularFile => {}
        FileType::Directory => return Ok(Found::NoFile),
        FileType::Symlink => {
            let target = fs::readlinkat(folder, name, Vec::new())?;
            return Ok(Found::File(Content::new(FileKind::Symlink, target.into_bytes())));
        }
        _ => return Ok(Found::NotCovered(NotCovered::Unreadable)),
    }
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(fs::openat(folder, name, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    let mut bytes = Vec::new();
    if metadata.len() <= MAX_FILE_BYTES {
        bytes.reserve_exact(metadata.len() as usize + 1);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if metadata.len().max(bytes.len() as u64) > MAX_FILE_BYTES {
        return Ok(Found::NotCovered(NotCovered::TooLarge));
    }
    let kind = if metadata.mode() & 0o100 == 0 { FileKind::Regular } else { FileKind::Executable };
    Ok(Found::File(Content { kind, bytes, permissions: private_permissions(metadata.mode()) }))
}

/// Opens the folder that holds `path`, and calls `prepare` before each step down.
pub(super) fn open_parent(
    root: &Path,
    path: &Path,
    prepare: impl Fn(&OwnedFd, &OsStr) -> Result<(), Errno>,
) -> Result<OwnedFd, Errno> {
    let mut folder = fs::open(root, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    for name in path.parent().into_iter().flatten() {
        prepare(&folder, name)?;
        folder = open_folder(&folder, name)?;
    }
    Ok(folder)
}

pub(super) fn open_folder(parent: &OwnedFd, name: &OsStr) -> Result<OwnedFd, Errno> {
    fs::openat(parent, name, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())
}
