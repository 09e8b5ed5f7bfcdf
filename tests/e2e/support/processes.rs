//! A scene's processes. They are known by its random folder in their environment, which survives detaching.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{PATIENCE, eventually, poll, system};

/// Time for an idle Codex to remove its socket, which lies outside the scene.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: u32,
    pub command_line: String,
}

impl Process {
    pub fn signal(&self, signal: Signal) {
        send(self.pid, signal);
    }

    /// Returns once its locks and sockets are free, which is later than it leaves the scene's list.
    #[track_caller]
    pub fn kill(&self) {
        self.signal(Signal::KILL);
        self.wait_until_dead();
    }

    #[track_caller]
    pub fn wait_until_dead(&self) {
        eventually(&format!("{self:?} has died"), || system::is_dead(self.pid));
    }
}

/// A process that has ended meanwhile is no error.
pub(super) fn send(pid: u32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal);
}

pub(super) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap())
}

pub(super) fn end_all_under(root: &Path) {
    for (signal, limit) in [(Signal::TERM, GRACE), (Signal::KILL, PATIENCE)] {
        let ended = poll(limit, || {
            let left = under(root);
            left.iter().for_each(|process| process.signal(signal));
            left.is_empty().then_some(())
        });
        if ended.is_some() {
            return;
        }
    }
}

/// Not `CODEX_HOME` alone, since the demo gives its Codex another.
fn marker(root: &Path) -> String {
    format!("HOME={}/", root.display())
}

pub(super) fn under(root: &Path) -> Vec<Process> {
    system::with_environment(&marker(root))
}
