//! A list of changed files, with their two sides and a patch. Every scope becomes two trees that git compares.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::content::{Content, FileKind, Version};
use super::error::Result;
use super::gaps::{NotCovered, Uncovered};
use super::objects::{EMPTY_TREE, Import};
use super::raw_diff::{RawChange, take_changes, take_until};
use super::store::Store;

/// The changes in a scope at one moment. Its contents can be read for a day; ask for a new one to stay current.
#[derive(Clone, Debug)]
pub struct Review {
    /// In the order of their paths.
    pub files: Vec<ChangedFile>,
    /// What changed too, or may have, and cannot be shown. After a build, that includes its ignored folder.
    pub not_covered: Vec<Uncovered>,
    /// The turns of the scope that have no checkpoint.
    pub unrecorded_turns: Vec<String>,
    /// For a branch, what it was compared with.
    pub base: Option<String>,
    store: Store,
    /// The old tree and the new one, unless no file changed.
    trees: Option<[String; 2]>,
}

/// Two of these are equal only if both their sides are, so one can key what has been seen or laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    /// The new name, or the old one of a deleted file.
    pub path: PathBuf,
    pub status: FileStatus,
    /// `None` for a binary file, and for one that is too large.
    pub lines: Option<LineTotals>,
    /// Whether one of the agent's patches touched it. Always false outside the scope of turns.
    pub by_patch: bool,
    /// Whether edits made between the turns show as changes, because they could not be told apart from the turns'.
    pub includes_other_edits: bool,
    old: Option<Version>,
    new: Option<Version>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileStatus {
    Added,
    Deleted,
    Modified,
    /// Its content may have changed too.
    Renamed {
        from: PathBuf,
    },
    /// Only the kind changed: see [`ChangedFile::kinds`].
    ModeChanged,
    /// It is past the limit on one side or both. It has no sides and is not in the patch.
    TooLarge,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineTotals {
    pub added: usize,
    pub removed: usize,
}

/// A changed file's content before and after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    pub old: Option<Content>,
    pub new: Option<Content>,
}

impl ChangedFile {
    pub fn is_binary(&self) -> bool {
        self.lines.is_none() && self.status != FileStatus::TooLarge
    }

    /// The kind of the old side and of the new one. They may differ for a modified or renamed file too.
    pub fn kinds(&self) -> (Option<FileKind>, Option<FileKind>) {
        (self.old.as_ref().map(|old| old.kind), self.new.as_ref().map(|new| new.kind))
    }

    /// A text that changes whenever either side does, for marks that must outlast the process.
    pub fn fingerprint(&self) -> String {
        let side = |side: &Option<Version>| side.as_ref().map(|side| [side.kind.git_mode(), &side.id].concat());
        format!("{}..{}", side(&self.old).unwrap_or_default(), side(&self.new).unwrap_or_default())
    }
}

/// One file of a scope, on its way into a review.
pub(super) struct Pair {
    pub path: PathBuf,
    pub sides: Result<[Option<Side>; 2], NotCovered>,
    pub by_patch: bool,
    pub includes_other_edits: bool,
}

pub(super) enum Side {
    Stored(Version),
    Loaded(Content),
}

impl Review {
    /// The sides of one file. It starts a process, so read many with [`Self::contents`].
    pub fn sides(&self, file: &ChangedFile) -> Result<Sides> {
        Ok(self.contents(std::slice::from_ref(file))?.remove(0))
    }

    /// The sides of any of this review's files, in the same order, with one process for all.
    pub fn contents(&self, files: &[ChangedFile]) -> Result<Vec<Sides>> {
        let blobs = self.store.get(files.iter().flat_map(|file| file.old.iter().chain(&file.new)))?;
        let content = |side: &Option<Version>| side.as_ref().map(|version| blobs.content(version));
        Ok(files.iter().map(|file| Sides { old: content(&file.old), new: content(&file.new) }).collect())
    }

    /// A patch that `git apply` accepts in the root, binary files included. It is raw bytes, unfit for a terminal.
    pub fn patch(&self) -> Result<Vec<u8>> {
        let Some([old, new]) = &self.trees else { return Ok(Vec::new()) };
        self.store.git().subcommand("diff-tree -r -M --patch --binary").arg(old).arg(new).run()
    }

    /// The lines added and removed in all.
    pub fn totals(&self) -> LineTotals {
        self.files.iter().filter_map(|file| file.lines).fold(LineTotals::default(), |sum, lines| LineTotals {
            added: sum.added + lines.added,
            removed: sum.removed + lines.removed,
        })
    }

    pub(super) fn of(store: Store, pairs: &[Pair]) -> Result<Self> {
        let mut review = Self {
            files: Vec::new(),
            not_covered: Vec::new(),
            unrecorded_turns: Vec::new(),
            base: None,
            store,
            trees: None,
        };
        if pairs.iter().any(|pair| pair.sides.is_ok()) {
            review.compare(pairs)?;
        }
        for &Pair { ref path, ref sides, by_patch, includes_other_edits } in pairs {
            match *sides {
                Ok(_) => {}
                Err(NotCovered::TooLarge) => review.files.push(ChangedFile {
                    path: path.clone(),
                    status: FileStatus::TooLarge,
                    lines: None,
                    by_patch,
                    includes_other_edits,
                    old: None,
                    new: None,
                }),
                Err(reason) => review.not_covered.push(Uncovered { path: path.clone(), reason }),
            }
        }
        review.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(review)
    }

    fn compare(&mut self, pairs: &[Pair]) -> Result<()> {
        let write_side = |import: &mut Import, side: usize| {
            pairs.iter().try_for_each(|pair| match pair.side(side) {
                Some(Side::Stored(version)) => import.link(&pair.path, version),
                Some(Side::Loaded(content)) => import.add(&pair.path, content),
                None => Ok(()),
            })
        };
        let ids = self.store.import(&self.store.lock()?, |import| {
            (0..2).try_for_each(|side| import.tree(EMPTY_TREE, |import| write_side(import, side)))
        })?;
        let [old, new] = ids.try_into().map_err(|_| self.store.damaged("objects", "git stored no tree"))?;
        let output = self.store.git().subcommand("diff-tree -r -z -M --raw --numstat").arg(&old).arg(&new).run()?;
        let mut output = output.as_slice();
        let by_path: HashMap<&Path, &Pair> = pairs.iter().map(|pair| (pair.path.as_path(), pair)).collect();
        for change in take_changes(&mut output) {
            let lines = take_totals(&mut output, change.renamed_from.is_some());
            self.files.push(changed_file(change, lines, &by_path));
        }
        self.trees = Some([old, new]);
        Ok(())
    }
}

impl Pair {
    fn side(&self, side: usize) -> Option<&Side> {
        self.sides.as_ref().ok()?[side].as_ref()
    }
}

fn changed_file(change: RawChange, lines: Option<LineTotals>, pairs: &HashMap<&Path, &Pair>) -> ChangedFile {
    let RawChange { path, renamed_from, mut old, new, .. } = change;
    let ends = [renamed_from.as_ref().unwrap_or(&path), &path].map(|path| pairs.get(path.as_path()).copied());
    if let Some(old) = &mut old {
        old.permissions = ends[0].and_then(|pair| pair.side(0)).and_then(|side| match side {
            Side::Stored(version) => version.permissions,
            Side::Loaded(content) => content.permissions,
        });
    }
    let status = match (renamed_from, &old, &new) {
        (Some(from), ..) => FileStatus::Renamed { from },
        (_, None, _) => FileStatus::Added,
        (_, _, None) => FileStatus::Deleted,
        (_, Some(old), Some(new)) if old.id == new.id => FileStatus::ModeChanged,
        _ => FileStatus::Modified,
    };
    let by_patch = ends.iter().flatten().any(|pair| pair.by_patch);
    let includes_other_edits = ends.iter().flatten().any(|pair| pair.includes_other_edits);
    ChangedFile { path, status, lines, by_patch, includes_other_edits, old, new }
}

/// Takes one record of `--numstat -z`, which has dashes for a binary file.
fn take_totals(output: &mut &[u8], is_rename: bool) -> Option<LineTotals> {
    let mut number = || str::from_utf8(take_until(output, b'\t')?).ok()?.parse().ok();
    let (added, removed) = (number(), number());
    for _ in 0..if is_rename { 3 } else { 1 } {
        take_until(output, 0);
    }
    Some(LineTotals { added: added?, removed: removed? })
}
