//! Finds the files that a snapshot covers. Git says which names count, and a walk of the folder says what is there.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, iter, thread};

use super::checkpoints::Project;
use super::content::{StoredPath, private_permissions};
use super::disk::TEMPORARY_PREFIX;
use super::error::{At, CheckpointError, Excess, Result};
use super::gaps::{Gap, Gaps, Identity, NotCovered};
use super::git::{Git, as_path, fields};
use super::index::Stamp;
use super::limits::*;
use super::repository::git_folder;

/// An ignored folder with more entries is noted as a whole, so that a build folder is never walked.
const MAX_ITEMIZED_ENTRIES: usize = 32;

pub(super) struct Scan<'a> {
    project: &'a Project,
    /// Each covered file, by its path from the root.
    pub files: Vec<(Vec<u8>, Stamp)>,
    pub gaps: Gaps,
    read_ahead: HashMap<Vec<u8>, Entries>,
    bytes: u64,
    nested_repositories: usize,
}

type Entries = Vec<(OsString, Option<Metadata>)>;

/// The names that one repository covers, from its own root.
struct Listing<'a> {
    names: HashSet<&'a [u8]>,
    folders: HashSet<&'a [u8]>,
    /// How many bytes of a path from the project's root lead to this repository.
    prefix: usize,
}

impl<'a> Scan<'a> {
    /// The folders of the `last_files` are read while git makes its list, and by two threads once that is done.
    pub fn of<'f>(project: &'a Project, last_files: impl Iterator<Item = &'f [u8]>) -> Result<Self> {
        let (files, gaps, read_ahead) = Default::default();
        let mut scan = Self { project, files, gaps, read_ahead, bytes: 0, nested_repositories: 0 };
        let git = Git::in_folder(&project.root);
        let (git, time) = if project.is_repository {
            (git, REPOSITORY_LISTING_TIME)
        } else {
            (git.env("GIT_DIR", &project.store.folder).env("GIT_WORK_TREE", "."), FOLDER_LISTING_TIME)
        };
        let folders = Vec::from_iter(last_files.filter_map(parent).collect::<HashSet<_>>());
        let next = AtomicUsize::new(0);
        let read_some = || -> Vec<_> {
            let taken = iter::from_fn(|| folders.get(next.fetch_add(1, Ordering::Relaxed)));
            taken.filter_map(|folder| Some((folder.to_vec(), scan.read_folder(folder).ok()?))).collect()
        };
        let (read_ahead, output) = thread::scope(|scope| {
            let lister = scope.spawn(|| (scan.list(git, time), read_some()));
            let read_here = read_some();
            let (output, read_there) = lister.join().expect("listing does not panic");
            (read_here.into_iter().chain(read_there).collect(), output)
        });
        scan.read_ahead = read_ahead;
        scan.walk(&scan.listing(&output?, 0)?, &[])?;
        Ok(scan)
    }

    fn read_folder(&self, folder: &[u8]) -> io::Result<Entries> {
        let entries = fs::read_dir(self.project.root.join(as_path(folder)))?;
        entries.map(|entry| entry.map(|entry| (entry.file_name(), entry.metadata().ok()))).collect()
    }

    fn list(&self, git: Git, time: Duration) -> Result<Vec<u8>> {
        // The names must come back as the disk spells them.
        let git = git.set("core.ignoreCase=false").set("core.precomposeUnicode=false");
        let output = git.subcommand("ls-files -z --cached --others --exclude-standard").run_within(time)?;
        output.ok_or_else(|| self.project.too_large(Excess::Time))
    }

    fn listing<'o>(&self, output: &'o [u8], prefix: usize) -> Result<Listing<'o>> {
        let count = fields(output).count();
        if self.files.len() + count > MAX_TREE_FILES {
            return Err(self.project.too_large(Excess::Files));
        }
        let mut listing = Listing { names: HashSet::with_capacity(count), folders: HashSet::new(), prefix };
        for name in fields(output) {
            let mut name = name.strip_suffix(b"/").unwrap_or(name);
            listing.names.insert(name);
            while let Some(folder) = parent(name) {
                name = folder;
                if !listing.folders.insert(name) {
                    break;
                }
            }
        }
        Ok(listing)
    }

    fn walk(&mut self, listing: &Listing, folder: &[u8]) -> Result<()> {
        let entries = match self.read_ahead.remove(folder).map_or_else(|| self.read_folder(folder), Ok) {
            Err(_) if !folder.is_empty() => {
                self.leave_out(folder, NotCovered::Unreadable, None);
                return Ok(());
            }
            entries => entries.at(&self.project.root)?,
        };
        for (name, metadata) in entries {
            let path = join(folder, name.as_bytes());
            if path == b".git" || name.as_bytes().starts_with(TEMPORARY_PREFIX.as_bytes()) {
                continue;
            }
            if name.eq_ignore_ascii_case(".git") {
                self.leave_out(&path, NotCovered::RepositoryData, None);
                continue;
            }
            match metadata {
                Some(metadata) if metadata.is_dir() => self.enter(listing, &path, &metadata)?,
                Some(metadata) if listing.names.contains(&path[listing.prefix..]) => self.cover(path, &metadata)?,
                Some(metadata) => self.leave_out(&path, NotCovered::Ignored, Some(&metadata)),
                None => self.leave_out(&path, NotCovered::Unreadable, None),
            }
        }
        Ok(())
    }

    fn enter(&mut self, listing: &Listing, path: &[u8], metadata: &Metadata) -> Result<()> {
        let absolute = self.project.root.join(as_path(path));
        if absolute == self.project.state_folder {
            self.leave_out(path, NotCovered::Outside, None);
        } else if listing.folders.contains(&path[listing.prefix..]) {
            self.walk(listing, path)?;
        } else if listing.names.contains(&path[listing.prefix..]) && git_folder(&absolute).is_some() {
            self.enter_repository(path, &absolute, metadata)?;
        } else {
            let mut found = Vec::new();
            if self.itemize(path, &mut found).is_none() {
                self.leave_out(path, NotCovered::Ignored, Some(metadata));
                return Ok(());
            }
            for (path, metadata) in found {
                if metadata.is_dir() {
                    self.gaps.bare_folders.insert(stored(&path));
                } else {
                    self.leave_out(&path, NotCovered::Ignored, Some(&metadata));
                }
            }
            self.gaps.bare_folders.insert(stored(path));
        }
        Ok(())
    }

    fn enter_repository(&mut self, path: &[u8], absolute: &Path, metadata: &Metadata) -> Result<()> {
        self.nested_repositories += 1;
        if self.nested_repositories <= MAX_NESTED_REPOSITORIES {
            match self.list(Git::in_folder(absolute), REPOSITORY_LISTING_TIME) {
                Ok(output) => return self.walk(&self.listing(&output, path.len() + 1)?, path),
                Err(CheckpointError::Git { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        self.leave_out(path, NotCovered::UnlistedRepository, Some(metadata));
        Ok(())
    }

    /// Collects everything in a folder that has no covered file, unless there is too much.
    fn itemize(&self, folder: &[u8], found: &mut Vec<(Vec<u8>, Metadata)>) -> Option<()> {
        for entry in fs::read_dir(self.project.root.join(as_path(folder))).ok()? {
            let entry = entry.ok().filter(|entry| entry.path() != self.project.state_folder)?;
            let (path, metadata) = (join(folder, entry.file_name().as_bytes()), entry.metadata().ok()?);
            found.push((path.clone(), metadata.clone()));
            if found.len() > MAX_ITEMIZED_ENTRIES {
                return None;
            }
            if metadata.is_dir() {
                self.itemize(&path, found)?;
            }
        }
        Some(())
    }

    fn cover(&mut self, path: Vec<u8>, metadata: &Metadata) -> Result<()> {
        if metadata.len() > MAX_FILE_BYTES {
            self.leave_out(&path, NotCovered::TooLarge, Some(metadata));
            return Ok(());
        }
        self.bytes += metadata.len();
        if self.bytes > MAX_TREE_BYTES {
            return Err(self.project.too_large(Excess::Bytes));
        }
        if let Some(permissions) = private_permissions(metadata.mode()) {
            self.gaps.private.insert(stored(&path), permissions);
        }
        self.files.push((path, Stamp::of(metadata)));
        Ok(())
    }

    fn leave_out(&mut self, path: &[u8], reason: NotCovered, metadata: Option<&Metadata>) {
        self.gaps.left_out.insert(stored(path), Gap { reason, identity: metadata.map(Identity::of) });
    }
}

fn parent(path: &[u8]) -> Option<&[u8]> {
    Some(&path[..path.iter().rposition(|&byte| byte == b'/')?])
}

fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() { name.to_vec() } else { [folder, b"/", name].concat() }
}

fn stored(path: &[u8]) -> StoredPath {
    StoredPath(as_path(path).to_owned())
}
