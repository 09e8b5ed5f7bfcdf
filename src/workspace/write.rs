//! Replaces or deletes one of the user's files: in one step, only if it is as expected, and never through a symlink.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::checkpoints::is_project_path;
use super::content::{Content, FileKind};
use super::disk::{Found, TEMPORARY_PREFIX, open_folder, open_parent, read_in};
use super::edits::Conflict;
use super::gaps::NotCovered;
use super::store::name_for;

/// Wide enough on every system, whatever the width of its modes.
type PermissionBits = u16;

/// Turns `from` into `to`. A file that is `to` already counts as done, so the work of a killed process can be repeated.
pub(super) fn replace(root: &Path, path: &Path, from: Option<&Content>, to: Option<&Content>) -> Result<(), Conflict> {
    let name = path.file_name().filter(|_| is_project_path(path)).ok_or(Conflict::NotCovered(NotCovered::Outside))?;
    let make_folder = |parent: &OwnedFd, name: &OsStr| match (from, to) {
        (None, Some(_)) => fs::mkdirat(parent, name, Mode::from_raw_mode(0o777))
            .or_else(|error| if error == Errno::EXIST { Ok(()) } else { Err(error) }),
        _ => Ok(()),
    };
    let folder = match open_parent(root, path, make_folder) {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) if to.is_none() => return Ok(()),
        Err(Errno::NOENT) if from.is_some() => return Err(Conflict::ChangedMeanwhile),
        Err(Errno::NOTDIR | Errno::LOOP) => return Err(Conflict::InTheWay),
        folder => folder.map_err(failed)?,
    };
    let is_due = || match read_in(&folder, name) {
        Found::NotCovered(reason) => Err(Conflict::NotCovered(reason)),
        found if found.content() == to => Ok(false),
        found if found.content() == from => Ok(true),
        _ => Err(Conflict::ChangedMeanwhile),
    };
    if !is_due()? {
        return Ok(());
    }
    let Some(content) = to else { return fs::unlinkat(&folder, name, AtFlags::empty()).map_err(failed) };

    let temporary = temporary_name(name);
    let _ = fs::unlinkat(&folder, &temporary, AtFlags::empty());
    let result = write_new(&folder, &temporary, name, content).map_err(failed).and_then(|()| {
        if let Ok(inner) = open_folder(&folder, name) {
            remove_empty_tree(&folder, name, &inner).map_err(|_| Conflict::InTheWay)?;
        }
        // Writing took a while, so look once more at the last moment.
        is_due()?;
        fs::renameat(&folder, &temporary, &folder, name).map_err(failed)
    });
    if result.is_err() {
        let _ = fs::unlinkat(&folder, &temporary, AtFlags::empty());
    }
    result
}

/// Removes what a process that was killed while replacing `path` left beside it.
pub(super) fn clear_temporary(root: &Path, path: &Path) {
    if let (Ok(folder), Some(name)) = (open_parent(root, path, |_, _| Ok(())), path.file_name()) {
        let _ = fs::unlinkat(folder, temporary_name(name), AtFlags::empty());
    }
}

/// Removes a folder if it is empty.
pub(super) fn remove_empty_folder(root: &Path, path: &Path) {
    if let (Ok(parent), Some(name)) = (open_parent(root, path, |_, _| Ok(())), path.file_name()) {
        let _ = fs::unlinkat(parent, name, AtFlags::REMOVEDIR);
    }
}

fn temporary_name(name: &OsStr) -> String {
    format!("{TEMPORARY_PREFIX}{}", name_for(name.as_bytes()))
}

/// Writes `content` under the name `temporary`, with the owner and permissions of the file that it is to replace.
fn write_new(folder: &OwnedFd, temporary: &str, replaced: &OsStr, content: &Content) -> io::Result<()> {
    if content.kind == FileKind::Symlink {
        return Ok(fs::symlinkat(content.bytes.as_slice(), folder, temporary)?);
    }
    let is_executable = content.kind == FileKind::Executable;
    let replaced = fs::statat(folder, replaced, AtFlags::SYMLINK_NOFOLLOW).ok();
    let replaced = replaced.filter(|status| FileType::from_raw_mode(status.st_mode) == FileType::RegularFile);
    let permissions =
        replaced.map(|status| u32::from((status.st_mode & 0o777) as PermissionBits)).or(content.permissions);
    let first_mode = match (permissions, is_executable) {
        (Some(_), _) => 0o600,
        (None, true) => 0o777,
        (None, false) => 0o666,
    };
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut file = File::from(fs::openat(folder, temporary, flags, Mode::from_raw_mode(first_mode))?);
    file.write_all(&content.bytes)?;
    if let Some(status) = replaced {
        // Only root may give a file away, and for anyone else it is theirs already or cannot be helped.
        let _ = fchown(&file, Some(status.st_uid), Some(status.st_gid));
    }
    if let Some(bits) = permissions {
        let bits = match (bits & 0o100 != 0, is_executable) {
            (false, true) => bits | 0o100 | (bits & 0o044) >> 2,
            (true, false) => bits & !0o111,
            _ => bits,
        };
        file.set_permissions(std::fs::Permissions::from_mode(bits))?;
    }
    file.sync_data()
}

/// Removes a folder that holds nothing but folders.
fn remove_empty_tree(parent: &OwnedFd, name: &OsStr, folder: &OwnedFd) -> Result<(), Errno> {
    for entry in Dir::read_from(folder)?.collect::<Result<Vec<_>, _>>()? {
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        if name != "." && name != ".." {
            remove_empty_tree(folder, name, &open_folder(folder, name)?)?;
        }
    }
    fs::unlinkat(parent, name, AtFlags::REMOVEDIR)
}

fn failed(error: impl Into<io::Error>) -> Conflict {
    Conflict::Failed(error.into().to_string())
}
