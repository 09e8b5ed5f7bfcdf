//! Starting a server of this launch's own, so that its threads see this launch's environment.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, WaitOptions, waitpid};
use tokio::process::{Child, Command};
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::address::{Socket, connect_unix, upgrade};
use super::{Attachment, Client, Machine, Server, keeper};
use crate::text;

/// Codex says nothing when its socket is ready, and it is ready within a few hundredths of a second.
const SOCKET_POLL: Duration = Duration::from_millis(1);
/// Enough for a first start that migrates a large history on a slow disk.
const START_PATIENCE: Duration = Duration::from_secs(120);
/// A thread that nobody follows is unloaded after this long, which lets `codex resume` have it.
const UNLOAD_AFTER: &str = "thread_unload_delay_secs=3";
const LOG_LINES_SHOWN: usize = 6;

#[derive(Clone, Debug)]
pub struct Launch {
    pub executable: PathBuf,
    pub cwd: PathBuf,
    /// Each as `-c` takes it. They show in the process list, so they must hold no secret.
    pub overrides: Vec<String>,
    pub environment: Vec<(OsString, OsString)>,
    pub lifetime: Lifetime,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Lifetime {
    /// Work goes on after this process has gone, until it is done.
    WhileWorking,
    /// The server ends with this process, however that ends.
    WithLauncher,
    /// The same, but the launcher does not wait for it to have gone, which takes a sixth of a short run.
    WithRun,
}

pub(super) struct Launched {
    pub server: Server,
    processes: [Option<u32>; 2],
    attachment: Attachment,
    lifetime: Lifetime,
    exited: watch::Receiver<bool>,
    dismiss_keeper: oneshot::Sender<()>,
    keeper: JoinHandle<()>,
}

impl Launch {
    pub(super) fn start(&self, machine: &Machine) -> Result<Launched> {
        let runtime = &machine.folders().runtime;
        let (server, keeper_lock) =
            Server::create(machine).with_context(|| format!("cannot make a folder in {}", runtime.display()))?;
        self.start_in(machine, &server, keeper_lock).inspect_err(|_| server.remove())
    }

    fn start_in(&self, machine: &Machine, server: &Server, keeper_lock: File) -> Result<Launched> {
        let attachment = server.attach()?;
        let mut listen = OsString::from("unix://");
        listen.push(server.socket());
        let mut command = Command::new(&self.executable);
        command.arg("app-server").arg("--listen").arg(listen).args(["-c", UNLOAD_AFTER]);
        command.args(self.overrides.iter().flat_map(|setting| ["-c", setting]));
        for variable in self.hidden_variables(&machine.folders().codex_home) {
            command.env_remove(variable);
        }
        command.current_dir(&self.cwd).envs(self.environment.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(server.folder().join("log"))?);
        let mut codex =
            detached(&mut command).spawn().with_context(|| format!("cannot start {}", self.executable.display()))?;
        let program = machine.keeper_program().filter(|_| self.lifetime == Lifetime::WhileWorking).map(PathBuf::from);
        let watcher = match &program {
            Some(program) => keeper::spawn(program, server, keeper_lock),
            None => keeper::spawn_watchdog(codex.id().unwrap_or_default(), server, keeper_lock),
        };
        let watcher = watcher.inspect_err(|_| drop(codex.start_kill())).context("cannot start the keeper")?;
        let processes = [codex.id(), watcher.id()];
        let (has_exited, exited) = watch::channel(false);
        tokio::spawn(async move {
            let _ = codex.wait().await;
            has_exited.send_replace(true);
        });
        let (dismiss_keeper, dismissed) = oneshot::channel();
        let keeper = tokio::spawn(keep_keeper(watcher, program, server.clone(), dismissed));
        Ok(Launched {
            server: server.clone(),
            processes,
            attachment,
            lifetime: self.lifetime,
            exited,
            dismiss_keeper,
            keeper,
        })
    }
}

impl Launched {
    pub fn dial(&self) -> impl Future<Output = Result<Socket>> + use<> {
        let (server, exited) = (self.server.clone(), self.exited.clone());
        async move {
            let began = Instant::now();
            loop {
                match connect_unix(&server.socket()).await {
                    Ok(stream) => return upgrade(stream).await,
                    Err(_) if *exited.borrow() => bail!("Codex did not start. {}", last_words(&server)),
                    Err(error) if began.elapsed() > START_PATIENCE => bail!("Codex did not open its socket: {error}"),
                    Err(_) => sleep(SOCKET_POLL).await,
                }
            }
        }
    }

    pub fn last_words(&self) -> String {
        last_words(&self.server)
    }

    /// Ends the server if nobody needs it, and otherwise leaves it to the keeper.
    pub async fn release(mut self, client: Option<&Client>, has_work: bool) {
        if let Some(client) = client.filter(|_| self.lifetime == Lifetime::WithRun)
            && is_reachable(client).await
        {
            // Dropping this wakes the watchdog, which ends Codex. A program that lives on must still reap both.
            self.server.remove();
            let processes = self.processes.into_iter().filter_map(|id| Pid::from_raw(id?.try_into().ok()?));
            std::thread::spawn(move || processes.for_each(|pid| _ = waitpid(Some(pid), WaitOptions::empty())));
            drop(self.dismiss_keeper);
            return drop(self.keeper.await);
        }
        if let Some(client) = client.filter(|_| !*self.exited.borrow()) {
            let is_idle =
                async || client.loaded_threads().await.is_ok_and(|all| !all.iter().any(|it| it.status.is_active()));
            let is_needed = self.lifetime == Lifetime::WhileWorking
                && (has_work || !self.attachment.become_only() || !is_idle().await);
            if is_needed || !is_reachable(client).await || self.server.retire(client).await.is_err() {
                return;
            }
        }
        // The lock on its threads is free only once the process has gone.
        if timeout(Duration::from_secs(1), self.exited.wait_for(|exited| *exited)).await.is_ok() {
            self.server.remove();
            let _ = self.dismiss_keeper.send(());
            let _ = self.keeper.await;
        }
    }
}

/// Waits for a server that is still starting.
async fn is_reachable(client: &Client) -> bool {
    client.call(crate::protocol::ListLoadedThreads {}).await.is_ok()
}

/// Replaces a keeper that is killed. The keeper itself sleeps until its standard input closes.
async fn keep_keeper(
    mut keeper: Child,
    program: Option<PathBuf>,
    server: Server,
    mut dismissed: oneshot::Receiver<()>,
) {
    loop {
        let _keeps_it_asleep = keeper.stdin.take();
        tokio::select! {
            outcome = &mut dismissed => {
                if outcome.is_ok() {
                    let _ = keeper.kill().await;
                }
                return;
            }
            status = keeper.wait() => {
                let was_killed = status.is_ok_and(|status| status.code().is_none());
                let replacement = program.as_ref().filter(|_| was_killed).zip(server.keeper_lock());
                match replacement.map(|(program, lock)| keeper::spawn(program, &server, lock)) {
                    Some(Ok(replacement)) => keeper = replacement,
                    _ => return,
                }
            }
        }
    }
}

fn last_words(server: &Server) -> String {
    let log = fs::read(server.folder().join("log")).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let mut lines: Vec<_> =
        log.lines().map(text::clean).filter(|line| !line.trim().is_empty()).rev().take(LOG_LINES_SHOWN).collect();
    lines.reverse();
    lines.join("\n")
}

/// Gives the process a session of its own, so that it gets no signal from the terminal and cannot write to it.
#[expect(unsafe_code, reason = "the standard library has no stable way to call setsid in a child")]
pub(super) fn detached(command: &mut Command) -> &mut Command {
    // SAFETY: setsid is one system call, and so is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }
}
