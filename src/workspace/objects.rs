//! Puts files and trees into the store and takes them out, with one process for each batch.
//!
//! Git is handed the bytes through `fast-import` and never opens the user's files, so no attribute can alter them.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

use super::content::{Content, Version};
use super::error::{At, CheckpointError, Result};
use super::git::Git;
use super::raw_diff::take_until;
use super::store::{Lock, Store};

/// Git knows this tree without storing it.
pub(super) const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

impl Store {
    /// Stores what `write` describes, and returns the id of each of its blobs and trees in order.
    pub fn import(&self, lock: &Lock, write: impl FnOnce(&mut Import) -> io::Result<()>) -> Result<Vec<String>> {
        let output = self.git().subcommand("fast-import --quiet --done --depth=0").feed(|stream| {
            write(&mut Import { stream })?;
            stream.write_all(b"done\n")
        });
        let output = output.inspect_err(|_| self.clear_keep_files())?;
        // A blob is answered with `ID`, and a tree with `040000 tree ID`.
        let id = |line: &str| line.trim_end().rsplit(' ').next().unwrap_or_default().to_owned();
        let ids: Vec<String> = String::from_utf8_lossy(&output).lines().map(id).collect();
        self.keep_for_now(lock, &ids)?;
        Ok(ids)
    }

    /// A killed import may leave one, and git then refuses to write the same pack again.
    fn clear_keep_files(&self) {
        for (path, _) in self.list("objects/pack").unwrap_or_default() {
            if path.extension().is_some_and(|extension| extension == "keep") {
                let _ = std::fs::remove_file(path);
            }
        }
    }

    /// Spares objects from pruning for a while, since a caller may hold them before any record names them.
    pub fn keep_for_now(&self, _: &Lock, ids: &[String]) -> Result<()> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let lines: String = ids.iter().map(|id| format!("\n{now} {id}")).collect();
        let path = self.folder.join("recent");
        let mut file = File::options().append(true).create(true).mode(0o600).open(&path).at(&path)?;
        file.write_all(lines.as_bytes()).at(path)
    }

    /// Stores each content that is present, and returns the versions in the same order.
    pub fn put(&self, lock: &Lock, contents: &[Option<&Content>]) -> Result<Vec<Option<Version>>> {
        if contents.iter().all(Option::is_none) {
            return Ok(vec![None; contents.len()]);
        }
        let write = |import: &mut Import| contents.iter().flatten().try_for_each(|content| import.blob(&content.bytes));
        let mut ids = self.import(lock, write)?.into_iter();
        let mut version =
            |content: &Content| Some(Version { kind: content.kind, id: ids.next()?, permissions: content.permissions });
        Ok(contents.iter().map(|content| content.and_then(&mut version)).collect())
    }

    pub fn get<'a>(&self, versions: impl IntoIterator<Item = &'a Version>) -> Result<Blobs> {
        Blobs::read(self.git(), versions)
    }
}

/// The input of `git fast-import`.
pub(super) struct Import<'a> {
    stream: &'a mut dyn Write,
}

impl Import<'_> {
    pub fn blob(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(b"blob\nmark :1\n")?;
        self.data(bytes)?;
        self.stream.write_all(b"get-mark :1\n")
    }

    /// Makes a tree from `base` and the changes that `change` describes.
    pub fn tree(&mut self, base: &str, change: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        self.stream.write_all(b"commit refs/import\ncommitter Quire <> 0 +0000\ndata 0\n")?;
        if base != EMPTY_TREE {
            writeln!(self.stream, "M 040000 {base} \"\"")?;
        }
        change(self)?;
        // The reset keeps git from writing the ref, whose lock file would outlive a kill.
        self.stream.write_all(b"ls \"\"\n\nreset refs/import\n\n")
    }

    pub fn add(&mut self, path: &Path, content: &Content) -> io::Result<()> {
        write!(self.stream, "M {} inline ", content.kind.git_mode())?;
        self.path(path)?;
        self.data(&content.bytes)
    }

    /// Adds a file that is stored already.
    pub fn link(&mut self, path: &Path, version: &Version) -> io::Result<()> {
        write!(self.stream, "M {} {} ", version.kind.git_mode(), version.id)?;
        self.path(path)
    }

    pub fn remove(&mut self, path: &Path) -> io::Result<()> {
        self.stream.write_all(b"D ")?;
        self.path(path)
    }

    fn path(&mut self, path: &Path) -> io::Result<()> {
        let mut quoted = vec![b'"'];
        for &byte in path.as_os_str().as_bytes() {
            match byte {
                b'"' | b'\\' => quoted.extend([b'\\', byte]),
                b'\n' => quoted.extend(b"\\n"),
                _ => quoted.push(byte),
            }
        }
        quoted.extend(b"\"\n");
        self.stream.write_all(&quoted)
    }

    fn data(&mut self, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.stream, "data {}", bytes.len())?;
        self.stream.write_all(bytes)?;
        self.stream.write_all(b"\n")
    }
}

/// The bytes of some versions, read in one batch.
pub(super) struct Blobs(HashMap<String, Vec<u8>>);

impl Blobs {
    pub fn read<'a>(git: Git, versions: impl IntoIterator<Item = &'a Version>) -> Result<Self> {
        let ids: BTreeSet<&str> = versions.into_iter().map(|version| version.id.as_str()).collect();
        let mut blobs = HashMap::new();
        if ids.is_empty() {
            return Ok(Self(blobs));
        }
        let git = git.subcommand("cat-file --batch=%(objectsize) --buffer");
        let output = git.feed(|input| ids.iter().try_for_each(|id| writeln!(input, "{id}")))?;
        let mut rest = output.as_slice();
        for id in ids {
            let missing = || CheckpointError::Git { command: "cat-file".into(), message: format!("{id} is missing") };
            blobs.insert(id.to_owned(), take_blob(&mut rest).ok_or_else(missing)?.to_vec());
        }
        Ok(Self(blobs))
    }

    /// The content of a version that was asked for.
    pub fn content(&self, version: &Version) -> Content {
        Content { kind: version.kind, bytes: self.0[&version.id].clone(), permissions: version.permissions }
    }
}

fn take_blob<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let size = str::from_utf8(take_until(rest, b'\n')?).ok()?.parse().ok()?;
    let (blob, after) = rest.split_at_checked(size)?;
    *rest = after.get(1..)?;
    Some(blob)
}
