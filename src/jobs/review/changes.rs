//! Reads the changes that the review screen shows, searches them, and reverts them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use regex::Regex;

use super::{Prompt, Subject, turns_of, unrecorded};
use crate::codex::Machine;
use crate::jobs::{Job, wait_for};
use crate::text::{self, Diff, Document, Hunk, LineKind, Side};
use crate::workspace::{self, Branch, ChangedFile, Commit, Content, FileKind, Outcome, Review, Scope, Sides};

/// Git takes a file for binary if there is a zero among this many first bytes.
const SNIFFED_BYTES: usize = 8000;
/// A search reads this many files with each process.
const SEARCH_BATCH: usize = 64;
/// Nobody steps through more matches.
const MOST_MATCHES: usize = 10_000;
/// A commit that is older than these is named by its id.
const RECENT_COMMITS: usize = 200;

/// Which changes are wanted. Unlike a [`Scope`], it follows the thread as that grows.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Selection {
    /// In a thread with no turn, the uncommitted changes.
    LastTurn,
    Turn(usize),
    Thread,
    Uncommitted,
    Branch(Option<String>),
}

pub struct Changes {
    pub selection: Selection,
    pub prompts: Vec<Prompt>,
    pub root: PathBuf,
    /// What cannot be shown, each with its reason.
    pub not_shown: Vec<String>,
    pub review: Result<Arc<Review>>,
}

pub struct ListChanges(pub Subject, pub Selection);

impl Job for ListChanges {
    type Output = Changes;

    fn run(self, machine: &Machine) -> Changes {
        let Self(subject, selection) = self;
        let checkpoints = subject.checkpoints(machine);
        let (prompts, problem) = match wait_for(subject.prompts()) {
            Ok(prompts) => (prompts, None),
            Err(error) => (Vec::new(), Some(format!("the thread's turns: {error:#}"))),
        };
        let selection =
            if selection == Selection::LastTurn && prompts.is_empty() { Selection::Uncommitted } else { selection };
        let mut not_shown = Vec::from_iter(problem);
        let review = selection.prompts(&prompts).and_then(|chosen| {
            let review = checkpoints.review(&match &selection {
                Selection::Uncommitted => Scope::Uncommitted,
                Selection::Branch(base) => Scope::Branch { base: base.clone() },
                _ => Scope::Turns(turns_of(chosen)),
            })?;
            not_shown.extend(unrecorded(chosen, &review.unrecorded_turns));
            not_shown.extend(review.not_covered.iter().map(ToString::to_string));
            Ok(Arc::new(review))
        });
        Changes { selection, prompts, root: checkpoints.root().unwrap_or(subject.cwd), not_shown, review }
    }
}

impl Selection {
    pub fn prompts<'a>(&self, all: &'a [Prompt]) -> Result<&'a [Prompt]> {
        match *self {
            Self::LastTurn => Ok(&all[all.len().saturating_sub(1)..]),
            Self::Turn(number) => all.get(number.wrapping_sub(1)..number).with_context(|| {
                format!("there is no turn {number}: the thread has {}", text::count(all.len(), "turn"))
            }),
            Self::Thread => Ok(all),
            Self::Uncommitted | Self::Branch(_) => Ok(&[]),
        }
    }
}

/// Two sides of a file, compared so that drawing them is quick.
pub struct Compared {
    /// A binary file's has no lines.
    pub diff: Diff,
    /// The size of each side, if either is binary.
    pub binary_sizes: Option<[Option<usize>; 2]>,
}

pub struct Compare(pub PathBuf, pub Sides);

impl Job for Compare {
    type Output = Compared;

    fn run(self, _: &Machine) -> Compared {
        compare(&self.0, self.1.old.as_ref(), self.1.new.as_ref())
    }
}

fn compare(path: &Path, old: Option<&Content>, new: Option<&Content>) -> Compared {
    let is_binary =
        [old, new].iter().flatten().any(|side| side.bytes.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0));
    let [old_text, new_text] = [old, new].map(|side| side.filter(|_| !is_binary).map(readable).unwrap_or_default());
    let diff = Diff::between(path.to_string_lossy(), old_text, new_text);
    diff.split();
    Compared { diff, binary_sizes: is_binary.then(|| [old, new].map(|side| Some(side?.bytes.len()))) }
}

/// Bytes that are not UTF-8 are escaped rather than replaced, so that a change to one of them shows.
fn readable(content: &Content) -> String {
    content.bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// What has become of a change since it was made.
#[derive(Debug, Default, PartialEq)]
pub enum Since {
    #[default]
    Untouched,
    /// With whether each hunk is gone from the file.
    Edited(Vec<bool>),
    Reverted,
}

/// With no change, it reads the file as it is, for the comments that stand in it.
pub struct ReadFile {
    pub subject: Subject,
    pub path: PathBuf,
    pub change: Option<(Arc<Review>, ChangedFile)>,
}

impl Job for ReadFile {
    type Output = Result<(Compared, Since)>;

    fn run(self, machine: &Machine) -> Self::Output {
        let current = self.subject.checkpoints(machine).current(&self.path);
        let Some((review, file)) = self.change else {
            let current = current.unwrap_or_default();
            return Ok((compare(&self.path, current.as_ref(), current.as_ref()), Since::Untouched));
        };
        let Sides { old, new } = review.sides(&file)?;
        let compared = compare(&self.path, old.as_ref(), new.as_ref());
        let since = match current {
            Ok(current) if current == new => Since::Untouched,
            Ok(current) if current == old => Since::Reverted,
            Ok(current) => {
                let left = compare(&self.path, old.as_ref(), current.as_ref()).diff;
                let is_gone = |hunk: &Hunk| {
                    let next = left.hunks().partition_point(|other| other.old.end < hunk.old.start);
                    left.hunks().get(next).is_none_or(|other| other.old.start > hunk.old.end)
                };
                Since::Edited(compared.diff.hunks().iter().map(is_gone).collect())
            }
            Err(_) => Since::Untouched,
        };
        Ok((compared, since))
    }
}

/// A line of one side of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub path: PathBuf,
    pub side: Side,
    pub number: u32,
}

/// Finds the lines that match among those that the hunks of these files show.
pub struct Search(pub Arc<Review>, pub Vec<ChangedFile>, pub Regex);

impl Job for Search {
    type Output = Result<Vec<Match>>;

    fn run(self, _: &Machine) -> Self::Output {
        let (Self(review, files, pattern), mut matches) = (self, Vec::new());
        for batch in files.chunks(SEARCH_BATCH) {
            for (file, Sides { old, new }) in batch.iter().zip(review.contents(batch)?) {
                let diff = compare(&file.path, old.as_ref(), new.as_ref()).diff;
                let lines = (0..diff.pieces()).map(|piece| diff.line(piece));
                let found = lines.filter(|line| line.kind != LineKind::Gap && pattern.is_match(line.text));
                let found = found.filter_map(|line| line.place()).take(MOST_MATCHES - matches.len());
                matches.extend(found.map(|(side, number)| Match { path: file.path.clone(), side, number }));
            }
        }
        Ok(matches)
    }
}

/// Reverts one hunk, or with none the whole file.
pub struct Revert {
    pub subject: Subject,
    pub review: Arc<Review>,
    pub file: ChangedFile,
    pub hunk: Option<Hunk>,
}

impl Job for Revert {
    type Output = Result<()>;

    fn run(self, machine: &Machine) -> Self::Output {
        let (checkpoints, key) = (self.subject.checkpoints(machine), self.subject.key());
        Ok(match (self.hunk, self.review.sides(&self.file)?) {
            (Some(hunk), Sides { old: Some(old), new: Some(new) })
                if ![old.kind, new.kind].contains(&FileKind::Symlink) =>
            {
                let without = new.with_bytes(hunk.reverted(&old.bytes, &new.bytes));
                checkpoints.revert_change(&key, &self.file.path, Some(without), Some(new))
            }
            _ => checkpoints.revert_file(&key, &self.review, &self.file),
        }?)
    }
}

pub struct UndoRevert(pub Subject);

impl Job for UndoRevert {
    type Output = Result<Outcome>;

    fn run(self, machine: &Machine) -> Self::Output {
        Ok(self.0.checkpoints(machine).undo_revert(&self.0.key())?)
    }
}

/// The other branches and the recent commits of a folder's repository, the newest first.
pub struct ListRevisions(pub PathBuf);

impl Job for ListRevisions {
    type Output = Result<(Vec<Branch>, Vec<Commit>)>;

    fn run(self, _: &Machine) -> Self::Output {
        let branches = workspace::local_branches(&self.0)?.into_iter().filter(|branch| !branch.is_current);
        Ok((branches.collect(), workspace::recent_commits(&self.0, RECENT_COMMITS)?))
    }
}
