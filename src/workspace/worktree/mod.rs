//! A git worktree for one thread: making it, bringing its work back, and removing it.
//!
//! Its record lies in the worktree's own git folder, and goes when that does.

mod create;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::workspace::content::{Content, StoredPath, Version};
use crate::workspace::disk;
use crate::workspace::edits::{self, Conflict, Edit, LeftAlone, Outcome};
use crate::workspace::error::{CheckpointError, Result};
use crate::workspace::gaps::{NotCovered, Uncovered};
use crate::workspace::git::{Git, as_path, fields};
use crate::workspace::merge::merge;
use crate::workspace::objects::Blobs;
use crate::workspace::raw_diff::{RawChange, take_changes};
use crate::workspace::repository::{git_folder, repository_root};
use crate::workspace::store::{Lock, Store};
use crate::workspace::uncommitted::changes_since;
pub use create::NewWorktree;

const RECORD: &str = "worktree";

/// A worktree that Quire made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    /// Its top folder.
    pub folder: PathBuf,
    /// The top folder of the checkout that it was made from.
    pub origin: PathBuf,
    /// The branch that was made for it.
    pub branch: String,
}

/// What a worktree holds that its origin does not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unmerged {
    /// The files whose changes, committed or not, have not been brought back.
    pub files: Vec<PathBuf>,
    /// What is never brought back: ignored files (build output too), submodules, and files past the limit.
    pub not_covered: Vec<Uncovered>,
    /// Whether its head is detached, with commits that no branch or tag has.
    pub has_loose_commits: bool,
}

impl Unmerged {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    origin: StoredPath,
    branch: String,
    commit: String,
    /// The files that were carried along or brought back, as they were then.
    shared: BTreeMap<StoredPath, Option<Version>>,
}

/// One file's way back.
struct Return {
    /// From the origin's file to what it is to become.
    edit: Edit,
    work: Option<Content>,
    /// Whether the origin has dropped part of what the two once shared.
    is_dropped: bool,
}

impl Worktree {
    /// The worktree of Quire's that holds `cwd`, if there is one. It starts no process.
    pub fn find(cwd: &Path) -> Option<Self> {
        let folder = repository_root(cwd)?;
        let record: Record = store_of(&folder)?.load(RECORD).ok()??;
        Some(Self { folder, origin: record.origin.0, branch: record.branch })
    }

    /// Merges the work, committed or not, into the origin's files, where it shows as uncommitted edits.
    ///
    /// Edits made in the origin are kept, and a file where they conflict is left alone. The origin's index and branch
    /// are not touched. It can be called again, after more work or after a kill.
    pub fn bring_back(&self) -> Result<Outcome> {
        let lock = self.store()?.lock()?;
        let mut record = self.record()?;
        let (returns, mut left_alone) = self.returns(&record)?;
        let (edits, work): (Vec<_>, Vec<_>) = returns.into_iter().map(|way| (way.edit, way.work)).unzip();
        let mut shared: BTreeMap<_, _> = edits.iter().map(|edit| edit.path.clone()).zip(&work).collect();
        let edits: Vec<_> = edits.into_iter().filter(|edit| edit.from != edit.to).collect();
        let mut outcome = edits::apply(&self.origin, &edits, &BTreeSet::new());
        for file in &outcome.left_alone {
            shared.remove(&file.path);
        }
        self.share(&mut record, &lock, shared)?;
        outcome.left_alone.append(&mut left_alone);
        Ok(outcome)
    }

    /// What removing it would lose. Show this when asking whether to force.
    pub fn unmerged(&self) -> Result<Unmerged> {
        let record = self.record()?;
        let (returns, left_alone) = self.returns(&record)?;
        let pending = returns.into_iter().filter(|way| way.is_dropped || way.edit.from != way.edit.to);
        let mut unmerged = Unmerged { files: pending.map(|way| way.edit.path).collect(), ..Unmerged::default() };
        for LeftAlone { path, conflict } in left_alone {
            match conflict {
                Conflict::NotCovered(reason) => unmerged.not_covered.push(Uncovered { path, reason }),
                _ => unmerged.files.push(path),
            }
        }
        unmerged.files.extend(self.only_staged(&record)?);
        unmerged.files.sort();
        unmerged.files.dedup();
        let git = || Git::in_folder(&self.folder);
        let ignored = git().subcommand("ls-files -z --others --ignored --exclude-standard --directory").run()?;
        let uncovered = |path| Uncovered { path: as_path(path).components().collect(), reason: NotCovered::Ignored };
        unmerged.not_covered.extend(fields(&ignored).map(uncovered));
        let loose = git().subcommand("rev-list --max-count=1 HEAD --not --branches --tags --remotes --").run()?;
        Ok(Unmerged { has_loose_commits: !loose.is_empty(), ..unmerged })
    }

    /// Deletes the folder. Without `force` it refuses unless [`Self::unmerged`] is empty.
    ///
    /// The branch is deleted only if the origin has all its commits. The result says whether it was kept.
    pub fn remove(&self, force: bool) -> Result<bool> {
        if !force && !self.unmerged()?.is_empty() {
            return Err(CheckpointError::UnmergedWork(self.folder.clone()));
        }
        Git::in_folder(&self.origin).subcommand("worktree remove --force --").arg(&self.folder).run()?;
        Ok(Git::in_folder(&self.origin).subcommand("branch --delete --").arg(&self.branch).run().is_err())
    }

    /// Notes that the origin has these contents, so that only later changes to them count as work.
    fn share(&self, record: &mut Record, lock: &Lock, files: BTreeMap<PathBuf, &Option<Content>>) -> Result<()> {
        let store = self.store()?;
        let versions = store.put(lock, &files.values().map(|content| content.as_ref()).collect::<Vec<_>>())?;
        record.shared.extend(files.into_keys().map(StoredPath).zip(versions));
        store.save(RECORD, record)
    }

    /// How each changed file would go back, and the files that cannot.
    fn returns(&self, record: &Record) -> Result<(Vec<Return>, Vec<LeftAlone>)> {
        let changes = changes_since(&self.folder, &record.commit)?;
        let mut changes: BTreeMap<_, _> = changes.into_iter().map(|change| (change.path, change.sides)).collect();
        for StoredPath(path) in record.shared.keys() {
            let as_committed = || disk::read_exactly(&self.folder, path).known().map(|file| (file.clone(), file));
            changes.entry(path.clone()).or_insert_with(as_committed);
        }
        let blobs = self.store()?.get(record.shared.values().flatten())?;

        let (mut returns, mut left_alone) = (Vec::new(), Vec::new());
        for (path, sides) in changes {
            let way = sides.and_then(|sides| Ok((sides, disk::read_exactly(&self.origin, &path).known()?)));
            let way = way.map_err(Conflict::NotCovered).and_then(|((committed, work), from)| {
                let whole = merge(committed.as_ref(), from.as_ref(), work.as_ref());
                let to = match record.shared.get(path.as_path()) {
                    // Where the origin has gone back to the commit, the carried edits now live only here.
                    Some(shared) if from != committed => {
                        let shared = shared.as_ref().map(|version| blobs.content(version));
                        merge(shared.as_ref(), from.as_ref(), work.as_ref())?
                    }
                    _ => whole.clone()?,
                };
                let is_dropped = whole.is_ok_and(|whole| whole != to);
                Ok(Return { edit: Edit { path: path.clone(), from, to }, work, is_dropped })
            });
            match way {
                Ok(way) => returns.push(way),
                Err(conflict) => left_alone.push(LeftAlone { path, conflict }),
            }
        }
        Ok((returns, left_alone))
    }

    /// The files whose staged content is in neither their working copy nor the origin's index.
    fn only_staged(&self, record: &Record) -> Result<Vec<PathBuf>> {
        let versions =
            |changes: Vec<RawChange>| changes.into_iter().filter_map(|change| Some((change.path, change.new?)));
        let in_origin: BTreeMap<_, _> = versions(staged_changes(&self.origin, &record.commit)?).collect();
        let mut staged: BTreeMap<_, _> = versions(staged_changes(&self.folder, "HEAD")?).collect();
        staged.retain(|path, version| in_origin.get(path) != Some(version));
        let blobs = Blobs::read(Git::in_folder(&self.folder), staged.values())?;
        staged.retain(|path, version| disk::read(&self.folder, path).content() != Some(&blobs.content(version)));
        Ok(staged.into_keys().collect())
    }

    fn record(&self) -> Result<Record> {
        let store = self.store()?;
        store.exists()?;
        store.load(RECORD)?.ok_or_else(|| store.damaged(RECORD, "it is missing"))
    }

    fn store(&self) -> Result<Store> {
        store_of(&self.folder).ok_or_else(|| CheckpointError::NotARepository(self.folder.clone()))
    }
}

/// How the index differs from `commit`, without the files that are in the middle of a merge.
fn staged_changes(root: &Path, commit: &str) -> Result<Vec<RawChange>> {
    let git = Git::in_folder(root).subcommand("diff-index --cached --raw -z --no-renames --ita-invisible-in-index");
    let output = git.arg("--ignore-submodules=all").arg(commit).arg("--").run()?;
    Ok(take_changes(&mut output.as_slice()).into_iter().filter(|change| change.status != 'U').collect())
}

fn store_of(folder: &Path) -> Option<Store> {
    Some(Store { folder: git_folder(folder)?.join("quire") })
}
