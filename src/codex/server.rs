//! The servers that Quire has launched on this machine.
//!
//! Each has a folder with its socket and three locks, which die with their holders: every client holds `clients`
//! shared, the keeper holds `keeper`, and a keeper that follows threads holds `awake`. So nothing polls, and no
//! process id is ever read from a file.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::join_all;
use rustix::process::{Pid, Signal, kill_process};
use tokio::time::timeout;
use uuid::Uuid;

use super::address::connect_unix;
use super::{Address, Client, Machine, Received, keeper};
use crate::protocol::{CallError, ListLoadedThreads, ReadThread, Thread};

/// How long Codex gets to end its commands and exit, after each of two requests, before it is killed.
const EXIT_PATIENCE: Duration = Duration::from_millis(1000);

#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    folder: PathBuf,
}

/// While this lives, the server is not retired.
pub struct Attachment(File);

impl Server {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Makes the folder of a new server, and gives the lock that its keeper must hold.
    pub(super) fn create(machine: &Machine) -> io::Result<(Self, File)> {
        let name = Uuid::new_v4().simple().to_string()[..8].to_owned();
        // Until the lock is taken, a sweep would see a stale folder.
        let hidden = Self::at(servers_folder(machine).join(format!(".{name}")));
        DirBuilder::new().recursive(true).mode(0o700).create(&hidden.folder)?;
        let lock = hidden.keeper_lock().ok_or_else(|| io::Error::other("the folder takes no locks"))?;
        symlink(&machine.folders().codex_home, hidden.folder.join("codex-home"))?;
        let server = Self::at(servers_folder(machine).join(name));
        fs::rename(&hidden.folder, &server.folder)?;
        Ok((server, lock))
    }

    /// The servers that answer. It clears away dead ones, and gives a new keeper to any that has lost its own.
    pub fn live(machine: &Machine) -> Vec<Self> {
        let folders = fs::read_dir(servers_folder(machine)).into_iter().flatten().flatten();
        let servers = folders.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        servers.map(|entry| Self::at(entry.path())).filter(|server| server.sweep(machine)).collect()
    }

    fn sweep(&self, machine: &Machine) -> bool {
        let answers = self.answers();
        match (self.keeper_lock(), machine.keeper_program()) {
            (Some(_), _) if !answers => self.remove(),
            (Some(lock), Some(program)) => drop(keeper::spawn(program, self, lock)),
            _ => {}
        }
        answers
    }

    /// The launcher's keeper sleeps while the launcher lives, so work that no tab of its follows needs another.
    pub fn wake_keeper(&self, machine: &Machine) -> io::Result<()> {
        match (self.awake_lock(), machine.keeper_program()) {
            (Some(lock), Some(program)) => keeper::spawn(program, self, lock).map(drop),
            _ => Ok(()),
        }
    }

    /// Whether it was launched with the Codex home that this process has.
    pub(super) fn shares_history(&self, machine: &Machine) -> bool {
        self.folder.join("codex-home").read_link().is_ok_and(|home| home == machine.folders().codex_home)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.join("socket")
    }

    pub(super) fn answers(&self) -> bool {
        self.socket().canonicalize().and_then(UnixStream::connect).is_ok()
    }

    pub fn connect(&self, receive: impl FnMut(Received) + Send + 'static) -> Client {
        let address = Address::Unix(self.socket());
        Client::start(async move { address.dial().await }, receive)
    }

    /// Blocks while the server is being retired.
    pub fn attach(&self) -> io::Result<Attachment> {
        let lock = self.lock_file("clients")?;
        lock.lock_shared()?;
        Ok(Attachment(lock))
    }

    /// Gives nothing for a server that may be being retired.
    pub(super) fn try_attach(&self) -> Option<Attachment> {
        self.lock_file("clients").ok().filter(|lock| lock.try_lock_shared().is_ok()).map(Attachment)
    }

    /// Blocks until no client is attached, and keeps new ones out for as long as the file is held.
    pub(super) fn wait_until_alone(&self) -> io::Result<File> {
        let lock = self.lock_file("clients")?;
        lock.lock()?;
        Ok(lock)
    }

    pub(super) fn keeper_lock(&self) -> Option<File> {
        self.lock_file("keeper").ok().filter(|lock| lock.try_lock().is_ok())
    }

    pub(super) fn awake_lock(&self) -> Option<File> {
        self.lock_file("awake").ok().filter(|lock| lock.try_lock().is_ok())
    }

    fn lock_file(&self, name: &str) -> io::Result<File> {
        File::options().create(true).append(true).open(self.folder.join(name))
    }

    pub(super) async fn process(&self) -> Result<Pid> {
        let peer = connect_unix(&self.socket()).await?.peer_cred()?.pid();
        peer.and_then(Pid::from_raw).context("the server has no process id")
    }

    /// Ends the server and removes its folder. Asked once, Codex waits for its turns; asked twice, it ends them.
    pub(super) async fn retire(&self, client: &Client) -> Result<()> {
        let pid = self.process().await?;
        let real_socket = self.socket().canonicalize()?;
        for signal in [Signal::TERM, Signal::TERM, Signal::KILL] {
            kill_process(pid, signal)?;
            if timeout(EXIT_PATIENCE, client.closed()).await.is_ok() {
                break;
            }
        }
        let _ = fs::remove_file(real_socket);
        self.remove();
        Ok(())
    }

    pub(super) fn remove(&self) {
        // A killed Codex leaves the real socket behind its link.
        let _ = self.socket().canonicalize().and_then(fs::remove_file);
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Attachment {
    /// Whether this is the only client. If so, it keeps new ones out from now on.
    pub(super) fn become_only(&self) -> bool {
        self.0.try_lock().is_ok()
    }
}

impl Client {
    /// The threads that this server has loaded, with their true status.
    pub async fn loaded_threads(&self) -> Result<Vec<Thread>, CallError> {
        let loaded = self.call(ListLoadedThreads {}).await?.data;
        let threads = join_all(loaded.into_iter().map(|thread_id| self.call(ReadThread { thread_id }))).await;
        Ok(threads.into_iter().flatten().map(|response| response.thread).collect())
    }
}

fn servers_folder(machine: &Machine) -> PathBuf {
    machine.folders().runtime.join("servers")
}
