//! Facts about the user's repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::error::{CheckpointError, Result};
use super::git::{Git, as_path, fields};

/// As many digits of a commit id as git shows by default.
const SHORT_ID_LENGTH: usize = 7;

/// The names that a branch's base usually has, besides the one that `origin` calls its default.
const USUAL_BASES: [&str; 4] = ["main", "master", "trunk", "develop"];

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub name: String,
    pub is_current: bool,
    pub tip: Commit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    /// In full.
    pub id: String,
    pub time: SystemTime,
    pub subject: String,
}

impl Commit {
    /// Reads `ID SECONDS SUBJECT`.
    fn parse(line: &str) -> Option<Self> {
        let (id, rest) = line.split_once(' ')?;
        let (seconds, subject) = rest.split_once(' ')?;
        let time = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds.parse().ok()?))?;
        Some(Self { id: id.to_owned(), time, subject: subject.to_owned() })
    }
}

/// The local branches, the one with the newest commit first.
pub fn local_branches(cwd: &Path) -> Result<Vec<Branch>> {
    let git = Git::in_folder(&required_root(cwd)?).subcommand("for-each-ref --sort=-committerdate refs/heads");
    let output = git.arg("--format=%(HEAD)%(refname:lstrip=2) %(objectname) %(committerdate:unix) %(subject)").run()?;
    let parse = |line: &str| {
        let (name, tip) = line.get(1..)?.split_once(' ')?;
        Some(Branch { name: name.to_owned(), is_current: line.starts_with('*'), tip: Commit::parse(tip)? })
    };
    Ok(String::from_utf8_lossy(&output).lines().filter_map(parse).collect())
}

/// Up to `limit` commits that lead to the checked-out one, the newest first.
pub fn recent_commits(cwd: &Path, limit: usize) -> Result<Vec<Commit>> {
    let git = Git::in_folder(&required_root(cwd)?).subcommand("log -z --no-show-signature --ignore-missing");
    let output = git.arg("--format=%H %ct %s").arg(format!("--max-count={limit}")).arg("HEAD").arg("--").run()?;
    Ok(fields(&output).filter_map(|line| Commit::parse(&String::from_utf8_lossy(line))).collect())
}

/// The branch that the checked-out one most likely grew from: of the usual bases, the one that it is least ahead of.
pub fn base_branch(cwd: &Path) -> Result<String> {
    let root = required_root(cwd)?;
    let mut git = Git::in_folder(&root).subcommand("for-each-ref --format=%(HEAD)%(refname:short)%00%(symref:short)");
    for name in USUAL_BASES {
        git = git.arg(format!("refs/heads/{name}")).arg(format!("refs/remotes/*/{name}"));
    }
    let output = git.arg("refs/remotes/origin/HEAD").line()?;
    let others = output.lines().filter_map(|line| line.strip_prefix(' ')?.split_once('\0'));
    let distance = |(name, target): (&str, &str)| {
        let name = if target.is_empty() { name } else { target };
        let git = Git::in_folder(&root).subcommand("rev-list --count --end-of-options");
        Some((git.arg(format!("{name}..HEAD")).arg("--").line().ok()?.parse::<u64>().ok()?, name.to_owned()))
    };
    let nearest = others.filter_map(distance).min_by_key(|(ahead, _)| *ahead);
    nearest.map(|(_, name)| name).ok_or(CheckpointError::NoBase)
}

/// The last commit that the checked-out branch shares with `base`.
pub(super) fn merge_base(root: &Path, base: &str) -> Result<String> {
    match Git::in_folder(root).subcommand("merge-base --end-of-options HEAD").arg(base).line() {
        Err(CheckpointError::Git { .. }) => Err(CheckpointError::UnknownBase(base.to_owned())),
        commit => commit,
    }
}

/// The checked-out commit, or `None` before the first one.
pub(super) fn head(root: &Path) -> Result<Option<String>> {
    let id = Git::in_folder(root).subcommand("rev-list --max-count=1 --ignore-missing HEAD --").line()?;
    Ok(Some(id).filter(|id| !id.is_empty()))
}

pub(super) fn required_root(cwd: &Path) -> Result<PathBuf> {
    repository_root(cwd).ok_or_else(|| CheckpointError::NotARepository(cwd.to_owned()))
}

/// Where git keeps the data of the repository, submodule or worktree whose top folder is `root`.
pub(super) fn git_folder(root: &Path) -> Option<PathBuf> {
    let mut folder = root.join(".git");
    if folder.is_file() {
        folder = root.join(as_path(fs::read(&folder).ok()?.strip_prefix(b"gitdir: ")?.trim_ascii_end()));
    }
    folder.join("HEAD").is_file().then_some(folder)
}
