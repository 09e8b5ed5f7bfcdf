//! Installing Quire's own copy of Codex. It appears whole, with one rename, or not at all.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use sha2::{Digest, Sha512};

use super::download::download;
use super::package::{self, Tarball};
use super::{Executable, TESTED_VERSION};

/// Often enough for a smooth gauge and a prompt cancel.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Reading reports about once for each percent of the tarball.
const REPORT_BYTES: u64 = 1 << 20;
const STAGING_PREFIX: &str = ".partial-";

/// Installs the tested Codex under `own_copies`, unless it is there already.
///
/// When `progress` breaks, this cleans up and fails with [`Cancelled`].
pub fn install(own_copies: &Path, progress: &mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<Executable> {
    let tarball = Tarball::for_this_machine().with_context(|| format!("there is no Codex for {OS} on {ARCH}"))?;
    install_with(which::which("npm").ok().as_deref(), &tarball, own_copies, progress)
}

/// How far a stage has come, in bytes of the tarball.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Another process is installing.
    Waiting,
    Downloading,
    Verifying,
    Unpacking,
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Waiting => "Waiting for another installation",
            Self::Downloading => "Downloading",
            Self::Verifying => "Verifying",
            Self::Unpacking => "Unpacking",
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the installation was cancelled")]
pub struct Cancelled;

pub(super) fn install_with(
    npm: Option<&Path>,
    tarball: &Tarball,
    own_copies: &Path,
    progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Executable> {
    let reporter = &mut Reporter { progress, cancelled: false };
    fs::create_dir_all(own_copies).with_context(|| format!("cannot create {}", own_copies.display()))?;
    let own_copies = &own_copies.canonicalize()?;
    let _lock = lock(own_copies, tarball, reporter)?;
    clear_leftovers(own_copies)?;
    if let Some(codex) = package::own_copy(own_copies) {
        return Ok(codex);
    }
    let npm = npm.context(
        "Quire downloads Codex through npm, which is not on PATH. Install Node.js, which brings npm; or install \
         Codex with `brew install --cask codex` or from https://github.com/openai/codex/releases",
    )?;

    let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(own_copies)?;
    let downloaded = download(npm, tarball, staging.path(), reporter)?;
    let unpacked = verify_and_unpack(&downloaded, tarball, staging.path(), reporter);
    // The readers of tar and gzip wrap a cancellation in errors of their own.
    ensure!(!reporter.cancelled, Cancelled);
    unpacked?;

    let folder = package::own_folder(own_copies);
    if folder.exists() {
        fs::rename(&folder, staging.path().join("damaged"))?;
    }
    fs::rename(staging.path().join("package/vendor").join(tarball.target), &folder)
        .with_context(|| format!("cannot move Codex to {}", folder.display()))?;
    package::own_copy(own_copies).ok_or_else(|| anyhow!("the package of Codex {TESTED_VERSION} has no executable"))
}

/// Locks the folder itself, so that no lock file stays behind.
fn lock(own_copies: &Path, tarball: &Tarball, reporter: &mut Reporter) -> Result<File> {
    let folder = File::open(own_copies)?;
    loop {
        match folder.try_lock() {
            Ok(()) => return Ok(folder),
            Err(TryLockError::WouldBlock) => reporter.report(Stage::Waiting, 0, tarball.bytes)?,
            Err(TryLockError::Error(error)) => {
                return Err(error).with_context(|| format!("cannot lock {}", own_copies.display()));
            }
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// Under the lock, any staging folder is that of an installation that was killed.
fn clear_leftovers(own_copies: &Path) -> io::Result<()> {
    for entry in fs::read_dir(own_copies)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX) {
            // Its npm may still be writing there, which is no reason to fail.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}

fn verify_and_unpack(downloaded: &Path, tarball: &Tarball, staging: &Path, reporter: &mut Reporter) -> Result<()> {
    let mut file = File::open(downloaded).context("npm reported success, but left no download")?;
    let digest = sha512(reporter.watch(Stage::Verifying, &file)?)?;
    ensure!(
        digest == tarball.sha512,
        "the download is not Codex {TESTED_VERSION} as published: its SHA-512 differs. Nothing was installed. \
         Try again, and check npm's registry setting if it happens again"
    );
    file.rewind()?;
    let mut archive = tar::Archive::new(GzDecoder::new(reporter.watch(Stage::Unpacking, &file)?));
    archive.unpack(staging).context("cannot unpack Codex")
}

pub(super) fn sha512(mut source: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha512::new(), vec![0; 1 << 16]);
    loop {
        match source.read(&mut buffer)? {
            0 => return Ok(BASE64_STANDARD.encode(hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

pub(super) struct Reporter<'a> {
    progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    cancelled: bool,
}

impl<'a> Reporter<'a> {
    pub fn report(&mut self, stage: Stage, done: u64, total: u64) -> Result<(), Cancelled> {
        self.cancelled = self.cancelled || (self.progress)(Progress { stage, done, total }).is_break();
        if self.cancelled { Err(Cancelled) } else { Ok(()) }
    }

    fn watch<'b>(&'b mut self, stage: Stage, file: &'b File) -> io::Result<WatchedFile<'a, 'b>> {
        let progress = Progress { stage, done: 0, total: file.metadata()?.len() };
        Ok(WatchedFile { file, progress, reporter: self })
    }
}

struct WatchedFile<'a, 'b> {
    file: &'b File,
    progress: Progress,
    reporter: &'b mut Reporter<'a>,
}

impl Read for WatchedFile<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        let Progress { stage, done: before, total } = self.progress;
        let done = before + length as u64;
        self.progress.done = done;
        if done / REPORT_BYTES > before / REPORT_BYTES || done == total {
            self.reporter.report(stage, done, total).map_err(io::Error::other)?;
        }
        Ok(length)
    }
}
