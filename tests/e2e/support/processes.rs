//! A scene's processes. They are known by its random folder in their environment, which survives detaching.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{PATIENCE, poll};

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

#[cfg(target_os = "linux")]
pub(super) fn under(root: &Path) -> Vec<Process> {
    let marker = marker(root);
    let describe = |pid: u32| {
        let read =
            |name| Some(String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{name}")).ok()?).into_owned());
        read("environ").filter(|environment| environment.contains(&marker))?;
        Some(Process { pid, command_line: read("cmdline")?.trim_end_matches('\0').replace('\0', " ") })
    };
    let entries = std::fs::read_dir("/proc").unwrap();
    entries.filter_map(|entry| describe(entry.ok()?.file_name().to_str()?.parse().ok()?)).collect()
}

#[cfg(target_os = "macos")]
pub(super) fn under(root: &Path) -> Vec<Process> {
    let ps = |arguments: &[&str]| {
        let output = std::process::Command::new("ps").args(arguments).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let describe = |line: &str| {
        let pid = line.split_whitespace().next()?;
        Some(Process { pid: pid.parse().ok()?, command_line: ps(&["-ww", "-o", "command=", "-p", pid]).trim().into() })
    };
    let marker = marker(root);
    ps(&["-xEww", "-o", "pid=,command="]).lines().filter(|line| line.contains(&marker)).filter_map(describe).collect()
}
