//! Facts about the user's repository.

use std::fs;
use std::path::{Path, PathBuf};

use super::git::as_path;

/// As many digits of a commit id as git shows by default.
const SHORT_ID_LENGTH: usize = 7;

/// The top folder of the repository or worktree that holds `cwd`, with symlinks resolved. It starts no process.
pub fn repository_root(cwd: &Path) -> Option<PathBuf> {
    cwd.canonicalize().ok()?.ancestors().find(|folder| git_folder(folder).is_some()).map(Path::to_owned)
}

/// The branch that is checked out at `cwd`, or the short commit id of a detached head. It starts no process.
///
/// `None` outside a repository, and in one that keeps its refs in a reftable, where `HEAD` does not name the branch.
pub fn branch(cwd: &Path) -> Option<String> {
    let head = fs::read(git_folder(&repository_root(cwd)?)?.join("HEAD")).ok()?;
    let head = String::from_utf8_lossy(head.trim_ascii());
    match head.strip_prefix("ref: ") {
        Some("refs/heads/.invalid") => None,
        Some(name) => Some(name.strip_prefix("refs/heads/").unwrap_or(name).to_owned()),
        None => head.get(..SHORT_ID_LENGTH).map(str::to_owned),
    }
}

/// Where git keeps the data of the repository, submodule or worktree whose top folder is `root`.
pub(super) fn git_folder(root: &Path) -> Option<PathBuf> {
    let mut folder = root.join(".git");
    if folder.is_file() {
        folder = root.join(as_path(fs::read(&folder).ok()?.strip_prefix(b"gitdir: ")?.trim_ascii_end()));
    }
    folder.join("HEAD").is_file().then_some(folder)
}
