//! The handle that everything else hangs on, and the folder that it covers.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use super::error::{At, CheckpointError, Excess, Result};
use super::repository::repository_root;
use super::store::{Store, name_for};

/// The checkpoints of one project. Every method blocks, and any number of threads and processes may call them at once.
///
/// Paths that come back are relative to [`Self::root`].
#[derive(Clone, Debug)]
pub struct Checkpoints {
    state_dir: PathBuf,
    cwd: PathBuf,
}

impl Checkpoints {
    /// Covers the repository that holds `cwd`, or `cwd` itself where there is none. It does no I/O.
    pub fn new(state_dir: &Path, cwd: &Path) -> Self {
        Self { state_dir: state_dir.to_owned(), cwd: cwd.to_owned() }
    }

    /// The folder that is covered, with symlinks resolved.
    pub fn root(&self) -> Result<PathBuf> {
        Ok(self.project()?.root)
    }

    pub(super) fn project(&self) -> Result<Project> {
        let cwd = self.cwd.canonicalize().at(&self.cwd)?;
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let holds_home = |folder: &Path| home.as_ref().is_some_and(|home| home.starts_with(folder));
        // A repository of dotfiles in the home folder is not the project.
        let repository = repository_root(&cwd).filter(|root| !holds_home(root));
        let is_repository = repository.is_some();
        let root = repository.unwrap_or_else(|| cwd.clone());
        let state_folder = resolve(&std::path::absolute(&self.state_dir).at(&self.state_dir)?);
        let store = Store { folder: state_folder.join("checkpoints").join(name_for(root.as_os_str().as_bytes())) };
        store.exists()?;
        // The project may itself lie in the state folder, as a worktree does.
        let state_folder =
            if root.starts_with(&state_folder) { state_folder.join("checkpoints") } else { state_folder };
        Ok(Project { holds_home: holds_home(&cwd), root, cwd, is_repository, state_folder, store })
    }
}

/// Where a [`Checkpoints`] leads, as found on disk.
#[derive(Clone, Debug)]
pub(super) struct Project {
    pub root: PathBuf,
    pub cwd: PathBuf,
    pub is_repository: bool,
    pub holds_home: bool,
    /// Never part of the project, even where it lies inside it.
    pub state_folder: PathBuf,
    pub store: Store,
}

impl Project {
    /// The file that a write to `path` reaches: from the root if it is one of the project's, or else absolute.
    pub fn locate(&self, path: &Path) -> Result<PathBuf, PathBuf> {
        let resolved = resolve(&self.cwd.join(path));
        match resolved.strip_prefix(&self.root) {
            Ok(relative) if is_project_path(relative) && !resolved.starts_with(&self.state_folder) => {
                Ok(relative.to_owned())
            }
            _ => Err(resolved),
        }
    }

    pub fn too_large(&self, excess: Excess) -> CheckpointError {
        CheckpointError::TooLarge { root: self.root.clone(), excess }
    }
}

/// Whether a relative path stays below the root and out of any repository's own data.
pub(super) fn is_project_path(path: &Path) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    path.file_name().is_some() && path.components().all(is_plain)
}

/// Resolves the symlinks in as much of an absolute path as exists.
pub fn resolve(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(resolved), ..) => resolved,
        (_, Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.to_owned(),
    }
}
