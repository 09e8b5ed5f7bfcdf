//! Reads what git's diff commands print for `--raw -z`.

use std::path::PathBuf;

use super::content::{FileKind, Version};
use super::git::as_path;

/// One changed path. A side is `None` where it is absent or a submodule.
pub(super) struct RawChange {
    pub path: PathBuf,
    pub renamed_from: Option<PathBuf>,
    pub old: Option<Version>,
    pub new: Option<Version>,
    /// Git's letter, such as `M`, `D`, or `U` for unmerged.
    pub status: char,
}

/// Takes changes off the front of `output`, until something else comes.
pub(super) fn take_changes(output: &mut &[u8]) -> Vec<RawChange> {
    std::iter::from_fn(|| take_change(output)).collect()
}

fn take_change(output: &mut &[u8]) -> Option<RawChange> {
    *output = output.strip_prefix(b":")?;
    let mut header = str::from_utf8(take_until(output, 0)?).ok()?.split(' ');
    let (old_mode, new_mode, old_id, new_id) = (header.next()?, header.next()?, header.next()?, header.next()?);
    let status = header.next()?.chars().next()?;
    let mut take_path = || take_until(output, 0).map(|path| as_path(path).to_owned());
    let renamed_from = if status == 'R' { take_path() } else { None };
    let version =
        |mode, id: &str| Some(Version { kind: FileKind::from_git_mode(mode)?, id: id.to_owned(), permissions: None });
    Some(RawChange {
        path: take_path()?,
        renamed_from,
        old: version(old_mode, old_id),
        new: version(new_mode, new_id),
        status,
    })
}

/// Takes everything up to the next `end` off the front of `output`, and drops the `end`.
pub(super) fn take_until<'a>(output: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let (taken, rest) = output.split_at(output.iter().position(|&byte| byte == end)?);
    *output = &rest[1..];
    Some(taken)
}
