//! The worktrees that Quire makes, which all lie in one folder of its own.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use uuid::Uuid;

use crate::codex::{Machine, Survey};
use crate::jobs::{Job, wait_for};
use crate::workspace::{NewWorktree, Outcome, Unmerged, Worktree, has_uncommitted_edits, repository_root};

fn home_of_worktrees(machine: &Machine) -> PathBuf {
    machine.folders().data.join("worktrees")
}

pub struct ReadWorktrees(pub PathBuf);

pub struct Worktrees {
    /// The one that holds the folder.
    pub current: Option<Worktree>,
    /// Those that were made from the folder's checkout.
    pub made_here: Vec<Worktree>,
    pub has_edits: bool,
}

impl Job for ReadWorktrees {
    type Output = Result<Worktrees>;

    fn run(self, machine: &Machine) -> Self::Output {
        let (has_edits, root) = (has_uncommitted_edits(&self.0)?, repository_root(&self.0));
        let folders = fs::read_dir(home_of_worktrees(machine)).into_iter().flatten().flatten();
        let all = folders.filter_map(|folder| Worktree::find(&folder.path()));
        let mut made_here: Vec<_> = all.filter(|worktree| Some(&worktree.origin) == root.as_ref()).collect();
        made_here.sort_by(|a, b| a.branch.cmp(&b.branch));
        Ok(Worktrees { current: Worktree::find(&self.0), made_here, has_edits })
    }
}

pub struct CreateWorktree {
    pub cwd: PathBuf,
    pub carry_edits: bool,
}

impl Job for CreateWorktree {
    type Output = Result<NewWorktree>;

    fn run(self, machine: &Machine) -> Self::Output {
        let home = home_of_worktrees(machine);
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&home);
        made.with_context(|| format!("cannot make {}", home.display()))?;
        let tag = &Uuid::new_v4().simple().to_string()[..6];
        let root = repository_root(&self.cwd).unwrap_or_default();
        let folder = home.join(format!("{}-{tag}", root.file_name().unwrap_or_default().display()));
        Ok(Worktree::create(&self.cwd, &folder, &format!("quire/{tag}"), self.carry_edits)?)
    }
}

pub fn made_in_words(made: &NewWorktree) -> String {
    let Worktree { folder, branch, .. } = &made.worktree;
    let left = made.left_behind.iter().map(|it| format!("\nNot carried along: {}: {}", it.path.display(), it.conflict));
    format!("Working in the worktree {}, on the branch {branch}.{}", folder.display(), left.collect::<String>())
}

pub struct BringBack(pub Worktree);

impl Job for BringBack {
    type Output = Result<Outcome>;

    fn run(self, _: &Machine) -> Self::Output {
        Ok(self.0.bring_back()?)
    }
}

/// Gives what removing the worktree would lose, and refuses if any thread but `except` is live in it.
pub struct CheckWorktree {
    pub worktree: Worktree,
    pub except: Option<String>,
}

impl Job for CheckWorktree {
    type Output = Result<Unmerged>;

    fn run(self, machine: &Machine) -> Self::Output {
        let summaries = wait_for(async { anyhow::Ok(Survey::take(machine, None).await?.summaries().await) })?;
        let mut others = summaries.iter().map(|it| &it.thread).filter(|it| Some(&it.id) != self.except.as_ref());
        if let Some(other) = others.find(|thread| thread.cwd.starts_with(&self.worktree.folder)) {
            bail!("another thread is open in it: {:.60}", other.title());
        }
        Ok(self.worktree.unmerged()?)
    }
}

/// Gives whether the branch was kept. It refuses if more would be lost than the user has `agreed` to.
pub struct RemoveWorktree {
    pub worktree: Worktree,
    pub agreed: Unmerged,
}

impl Job for RemoveWorktree {
    type Output = Result<bool>;

    fn run(self, _: &Machine) -> Self::Output {
        Ok(self.worktree.remove(self.worktree.unmerged()? == self.agreed)?)
    }
}
