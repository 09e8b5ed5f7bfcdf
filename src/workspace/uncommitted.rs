//! Compares the working tree with a commit, without writing to the repository or running its filters.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::content::{Content, FileKind, Version};
use super::disk;
use super::error::{CheckpointError, Excess, Result};
use super::gaps::NotCovered;
use super::git::{Git, as_path, fields};
use super::limits::{MAX_FILE_BYTES, MAX_TREE_BYTES, MAX_TREE_FILES};
use super::merge::Change;
use super::objects::Blobs;
use super::raw_diff::take_changes;
use super::repository::{git_folder, head, required_root};

pub(super) struct WorkingChange {
    pub path: PathBuf,
    /// The file in the commit, as a checkout would write it, and the file now.
    pub sides: Result<Change, NotCovered>,
}

/// Whether the repository that holds `cwd` has changed or untracked files. Edits inside submodules do not count.
pub fn has_uncommitted_edits(cwd: &Path) -> Result<bool> {
    let root = required_root(cwd)?;
    let git = Settings::read(&root)?.git(&root);
    Ok(!git.subcommand("status --porcelain -z --untracked-files=normal --ignore-submodules=dirty").run()?.is_empty())
}

pub(super) fn uncommitted_changes(root: &Path) -> Result<Vec<WorkingChange>> {
    let empty_tree = || Git::in_folder(root).subcommand("hash-object -t tree --stdin").line();
    changes_since(root, &head(root)?.map_or_else(empty_tree, Ok)?)
}

/// The files that differ from `commit`, in the order of their paths. Submodules are always named, as not covered.
pub(super) fn changes_since(root: &Path, commit: &str) -> Result<Vec<WorkingChange>> {
    let settings = Settings::read(root)?;
    let git = settings.git(root).subcommand("diff-index --raw -z --no-renames --ignore-submodules=all");
    let output = git.arg(commit).arg("--").run()?;
    let mut candidates: BTreeMap<PathBuf, Option<Version>> =
        take_changes(&mut output.as_slice()).into_iter().map(|change| (change.path, change.old)).collect();
    let mut changes = Vec::new();
    let listing = Git::in_folder(root).subcommand("ls-files -z -t --stage --others --exclude-standard").run()?;
    for entry in fields(&listing) {
        let submodule = || entry.get(2..)?.strip_prefix(b"160000 ")?.splitn(2, |&byte| byte == b'\t').nth(1);
        match entry.strip_prefix(b"? ") {
            Some(path) if !path.ends_with(b"/") => drop(candidates.entry(as_path(path).to_owned()).or_default()),
            nested => {
                let path = nested.or_else(submodule).map(as_path).filter(|path| git_folder(&root.join(path)).is_some());
                let sides = Err(NotCovered::NestedRepository);
                changes.extend(path.map(|path| WorkingChange { path: path.components().collect(), sides }));
            }
        }
    }
    let too_large = |excess| CheckpointError::TooLarge { root: root.to_owned(), excess };
    if candidates.len() > MAX_TREE_FILES {
        return Err(too_large(Excess::Files));
    }
    let sizes = candidates.keys().filter_map(|path| Some(root.join(path).symlink_metadata().ok()?.len()));
    if sizes.filter(|&size| size <= MAX_FILE_BYTES).sum::<u64>() > MAX_TREE_BYTES {
        return Err(too_large(Excess::Bytes));
    }

    let committed: Vec<_> =
        candidates.iter().filter(|(_, old)| old.is_some()).map(|(path, _)| path.as_path()).collect();
    let conversions = settings.conversions(root, &committed)?;
    let blobs = Blobs::read(Git::in_folder(root), candidates.values().flatten())?;
    for (path, old) in &candidates {
        let sides = disk::read_exactly(root, path).known().and_then(|new| {
            let checked_out = |old| settings.as_checked_out(blobs.content(old), new.as_ref(), conversions.get(path));
            Ok((old.as_ref().map(checked_out).transpose()?, new))
        });
        if !sides.as_ref().is_ok_and(|(old, new)| old == new) {
            changes.push(WorkingChange { path: path.clone(), sides });
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(changes)
}

/// How git changes a file between the repository and the working tree.
enum Conversion {
    LineEndings,
    Filter,
}

/// The user's git settings that bear on comparing files.
struct Settings {
    filters: Vec<String>,
    converts_line_endings: bool,
    trusts_run_bits: bool,
}

impl Settings {
    fn read(root: &Path) -> Result<Self> {
        let output = Git::in_folder(root).subcommand("config -z --list").line()?;
        let values: HashMap<_, _> =
            output.split('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true"))).collect();
        let is_on =
            |name| values.get(name).map(|value| !["false", "no", "off", "0", ""].contains(&&*value.to_lowercase()));
        let filters =
            values.keys().filter_map(|name| Some(name.strip_prefix("filter.")?.rsplit_once('.')?.0.to_owned()));
        Ok(Self {
            filters: filters.collect(),
            converts_line_endings: is_on("core.autocrlf").unwrap_or(false),
            trusts_run_bits: is_on("core.filemode").unwrap_or(true),
        })
    }

    /// Git with every filter switched off. It would run one for any file whose times leave it in doubt.
    fn git(&self, root: &Path) -> Git {
        let mut git = Git::in_folder(root).env("QUIRE_EMPTY", "");
        for filter in &self.filters {
            for key in ["clean", "smudge", "process", "required"] {
                git = git.arg(format!("--config-env=filter.{filter}.{key}=QUIRE_EMPTY"));
            }
        }
        git
    }

    fn conversions(&self, root: &Path, paths: &[&Path]) -> Result<HashMap<PathBuf, Conversion>> {
        if paths.is_empty() {
            return Ok(HashMap::new());
        }
        let git = Git::in_folder(root).subcommand("check-attr -z --stdin text eol filter working-tree-encoding");
        let output = git.feed(|input| {
            paths.iter().try_for_each(|path| input.write_all(&[path.as_os_str().as_bytes(), b"\0"].concat()))
        })?;
        // Each attribute comes as the path, its name and its value.
        let values: Vec<_> = fields(&output).skip(2).step_by(3).collect();
        let is_given = |value: &[u8]| value != b"unspecified" && value != b"unset";
        let conversion = |(path, [text, eol, filter, encoding]): (&&Path, &[&[u8]; 4])| {
            if is_given(encoding) || self.filters.iter().any(|name| name.as_bytes() == *filter) {
                return Some((path.to_path_buf(), Conversion::Filter));
            }
            let is_text = *text != b"unset" && (is_given(text) || is_given(eol) || self.converts_line_endings);
            is_text.then(|| (path.to_path_buf(), Conversion::LineEndings))
        };
        Ok(paths.iter().zip(values.as_chunks().0).filter_map(conversion).collect())
    }

    /// Gives a committed file the form of its working copy, so that only real edits differ.
    fn as_checked_out(
        &self,
        mut old: Content,
        new: Option<&Content>,
        conversion: Option<&Conversion>,
    ) -> Result<Content, NotCovered> {
        if old.bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(NotCovered::TooLarge);
        }
        if old.kind == FileKind::Symlink {
            return Ok(old);
        }
        let new = new.filter(|new| new.kind != FileKind::Symlink);
        if let Some(new) = new.filter(|_| !self.trusts_run_bits) {
            old.kind = new.kind;
        }
        let has_crlf = |content: &Content| content.bytes.windows(2).any(|pair| pair == b"\r\n");
        match conversion {
            Some(Conversion::Filter) if new != Some(&old) => Err(NotCovered::Filtered),
            Some(Conversion::LineEndings)
                if new.is_some_and(has_crlf) && !has_crlf(&old) && !old.bytes.contains(&0) =>
            {
                Ok(old.with_bytes(old.bytes.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])))
            }
            _ => Ok(old),
        }
    }
}
