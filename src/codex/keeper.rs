//! The keeper looks after a server whose launcher has gone, since Codex never exits by itself.
//!
//! It follows the working threads as any client would, so Quire's rules still answer, checkpoints are still
//! taken and queued messages are still sent. It ends the server once no client is attached and nothing works.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::process::{Child, Command};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::sleep;

use super::launch::detached;
use super::{Driver, Headless, Host, Machine, Server, background};
use crate::conversation::{Conversation, Options, Phase, Target};
use crate::protocol::{Notification, Thread};

const START_POLL: Duration = Duration::from_millis(50);
/// A server with no socket after this long never started. One that is only slow exits when its folder is gone.
const SILENT_START: Duration = Duration::from_secs(3);

/// The keeper holds its lock as its standard output, so there is no moment at which nobody does.
pub(super) fn spawn(program: &Path, server: &Server, lock: File) -> io::Result<Child> {
    // Until the launcher has gone, a shell waits in its place at a tenth of the memory.
    start(
        Command::new("/bin/sh").args(["-c", r#"read -r _; exec "$0" keeper "$1""#]).arg(program).arg(server.folder()),
        lock,
    )
}

/// Takes the keeper's place for a server that must end with its launcher. It needs no `quire` binary.
pub(super) fn spawn_watchdog(codex: u32, server: &Server, lock: File) -> io::Result<Child> {
    // Asked once, Codex saves its threads and exits, unless a turn runs. Asked again, it ends that too.
    let script = r#"read -r _; kill "$1" && sleep 0.1 && kill -0 "$1" && sleep 0.4 && kill "$1"; rm -rf "$2""#;
    start(Command::new("/bin/sh").args(["-c", script, "quire-watchdog", &codex.to_string()]).arg(server.folder()), lock)
}

fn start(command: &mut Command, lock: File) -> io::Result<Child> {
    detached(command.current_dir("/").stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null())).spawn()
}

pub async fn keep(machine: Machine, folder: PathBuf) -> Result<()> {
    let server = Server::at(folder);
    let began = Instant::now();
    while !server.answers() {
        let has_died = server.socket().is_symlink() || began.elapsed() > SILENT_START;
        if has_died || !server.folder().exists() {
            server.remove();
            return Ok(());
        }
        sleep(START_POLL).await;
    }
    let _says_it_is_awake = server.awake_lock();
    let threads = Headless::new(Driver::new(machine, Host::Keep(server.clone())));
    let mut keeper = Keeper { server, threads, worked: Vec::new() };
    let outcome = keeper.tend().await;
    keeper.threads.finish().await;
    if !keeper.server.answers() {
        keeper.server.remove();
    }
    outcome
}

struct Keeper {
    server: Server,
    threads: Headless,
    /// The followed threads that were found working.
    worked: Vec<String>,
}

impl Keeper {
    async fn tend(&mut self) -> Result<()> {
        let client = self.threads.driver.client();
        // Even an idle thread may be between two turns of its queue.
        client.loaded_threads().await?.iter().for_each(|thread| self.follow(thread));
        let mut alone: Option<JoinHandle<io::Result<File>>> = None;
        // Set while Codex works on something that no conversation here follows, until some status changes.
        let mut is_waiting_for_news = false;
        loop {
            self.let_go();
            if self.threads.is_empty() && alone.is_none() && !is_waiting_for_news {
                let server = self.server.clone();
                alone = Some(spawn_blocking(move || server.wait_until_alone()));
            }
            tokio::select! {
                () = client.closed() => return Ok(()),
                news = self.threads.step() => if let Some(Notification::StatusChanged { thread_id, status }) = news {
                    is_waiting_for_news = false;
                    if status.is_active() && !self.threads.follows(&thread_id) {
                        client.loaded_threads().await?.iter().filter(|it| it.id == thread_id).for_each(|it| self.follow(it));
                    }
                },
                Some(lock) = async { Some(alone.as_mut()?.await) } => {
                    alone = None;
                    let _keeps_clients_out = lock??;
                    is_waiting_for_news = client.loaded_threads().await?.iter().any(is_working);
                    if self.threads.is_empty() && !is_waiting_for_news {
                        return self.server.retire(&client).await;
                    }
                }
            }
        }
    }

    /// A sub-agent is followed through its parent, whose policy it shares.
    fn follow(&mut self, thread: &Thread) {
        let id = thread.parent_thread_id.as_ref().unwrap_or(&thread.id);
        if !thread.ephemeral && !self.threads.follows(id) {
            self.threads.open(Options::new(Target::Resume(id.clone()), thread.cwd.clone()));
            self.worked.extend(thread.status.is_active().then(|| id.clone()));
        }
    }

    /// Leaves the threads that have finished, and keeps them in `quire ls` for a while.
    fn let_go(&mut self) {
        self.threads.close_where(|conversation| !needs_keeping(conversation));
        for thread in self.worked.extract_if(.., |thread| !self.threads.follows(thread)) {
            background::remember(self.threads.driver.machine(), &thread);
        }
    }
}

/// Nobody can come back to a side question, so one that waits for an approval would wait for ever.
fn is_working(thread: &Thread) -> bool {
    thread.status.is_active() && !thread.ephemeral
}

fn needs_keeping(conversation: &Conversation) -> bool {
    match conversation.phase() {
        Phase::Opening => true,
        Phase::Ready => conversation.is_busy() && !conversation.account().needs_sign_in(),
        _ => false,
    }
}
