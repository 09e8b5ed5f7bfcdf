//! Makes a worktree, and carries uncommitted edits into it.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{RECORD, Record, Worktree, staged_changes};
use crate::workspace::content::StoredPath;
use crate::workspace::disk;
use crate::workspace::edits::{self, Conflict, Edit, LeftAlone};
use crate::workspace::error::{At, CheckpointError, Result};
use crate::workspace::git::Git;
use crate::workspace::repository::{head, required_root};
use crate::workspace::store::Lock;
use crate::workspace::uncommitted::{WorkingChange, changes_since};

#[derive(Clone, Debug)]
pub struct NewWorktree {
    pub worktree: Worktree,
    /// The folder in it that matches the one it was made from. The thread should start there.
    pub cwd: PathBuf,
    /// The uncommitted edits that could not be carried along.
    pub left_behind: Vec<LeftAlone>,
}

impl Worktree {
    /// Checks out the commit of `cwd` in `folder`, which must be missing or empty, on the new branch `branch`.
    ///
    /// With `carry_edits`, changed, staged and untracked files are copied over; the original stays as it was.
    /// No hook is run. The checkout itself does run the repository's filters, such as Git LFS.
    pub fn create(cwd: &Path, folder: &Path, branch: &str, carry_edits: bool) -> Result<NewWorktree> {
        let origin = required_root(cwd)?;
        let commit = head(&origin)?.ok_or(CheckpointError::NoCommit)?;
        let changes = if carry_edits { changes_since(&origin, &commit)? } else { Vec::new() };
        let folder = std::path::absolute(folder).at(folder)?;
        Git::in_folder(&origin).subcommand("branch --no-track --").arg(branch).arg(&commit).run()?;
        let added = Git::in_folder(&origin).subcommand("worktree add --quiet --").arg(&folder).arg(branch).run();
        if let Err(error) = added {
            Git::in_folder(&origin).subcommand("branch -D --").arg(branch).run()?;
            return Err(error);
        }
        let worktree = Self { folder: folder.canonicalize().at(folder)?, origin, branch: branch.to_owned() };

        let store = worktree.store()?;
        let lock = store.lock()?;
        let origin = StoredPath(worktree.origin.clone());
        let mut record = Record { origin, branch: branch.to_owned(), commit, shared: BTreeMap::new() };
        store.save(RECORD, &record)?;
        let mut left_behind = Vec::new();
        if carry_edits {
            worktree.carry_index(&record.commit)?;
            left_behind = worktree.carry_files(changes, &mut record, &lock)?;
        }
        let inner = cwd.canonicalize().at(cwd)?.strip_prefix(&worktree.origin).map(|inner| worktree.folder.join(inner));
        let cwd = inner.ok().filter(|inner| inner.is_dir()).unwrap_or_else(|| worktree.folder.clone());
        Ok(NewWorktree { cwd: cwd.components().collect(), worktree, left_behind })
    }

    /// The two checkouts share their objects, so the staged files only have to be named.
    fn carry_index(&self, commit: &str) -> Result<()> {
        let staged = staged_changes(&self.origin, commit)?;
        let git = Git::in_folder(&self.folder).subcommand("update-index -z --index-info");
        git.feed(|input| {
            for change in &staged {
                let (mode, id) = change.new.as_ref().map_or(("0", commit), |new| (new.kind.git_mode(), &new.id));
                input.write_all(
                    &[format!("{mode} {id}\t").as_bytes(), change.path.as_os_str().as_bytes(), b"\0"].concat(),
                )?;
            }
            Ok(())
        })?;
        Ok(())
    }

    fn carry_files(&self, changes: Vec<WorkingChange>, record: &mut Record, lock: &Lock) -> Result<Vec<LeftAlone>> {
        let (mut edits, mut left_behind) = (Vec::new(), Vec::new());
        for WorkingChange { path, sides } in changes {
            match sides.and_then(|(_, to)| Ok((disk::read_exactly(&self.folder, &path).known()?, to))) {
                Ok((from, to)) => edits.push(Edit { path, from, to }),
                Err(reason) => left_behind.push(LeftAlone { path, conflict: Conflict::NotCovered(reason) }),
            }
        }
        let mut outcome = edits::apply(&self.folder, &edits, &BTreeSet::new());
        let carried = edits.iter().filter(|edit| outcome.changed.binary_search(&edit.path).is_ok());
        self.share(record, lock, carried.map(|edit| (edit.path.clone(), &edit.to)).collect())?;
        left_behind.append(&mut outcome.left_alone);
        Ok(left_behind)
    }
}
