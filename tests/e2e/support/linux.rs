//! What Linux says of processes.

use std::fs;

use super::{PATIENCE, Process, poll};

pub fn with_environment(marker: &str) -> Vec<Process> {
    let pids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| poll(PATIENCE, || describe(pid, marker))?).collect()
}

pub fn is_dead(pid: u32) -> bool {
    Stat::of(pid).is_none_or(|stat| stat.is_zombie && stat.threads == 1)
}

/// Gives no answer during an `exec`, when a process seems to have neither an environment nor a command line.
fn describe(pid: u32, marker: &str) -> Option<Option<Process>> {
    let Some(before) = Stat::of(pid).filter(|stat| stat.memory > 0) else { return Some(None) };
    let Some(environment) = read(pid, "environ") else { return Some(None) };
    let command_line = read(pid, "cmdline")?.trim_end_matches('\0').replace('\0', " ");
    let is_steady = before.code_address > 0 && Stat::of(pid)?.program() == before.program();
    is_steady.then(|| environment.contains(marker).then_some(Process { pid, command_line }))
}

struct Stat {
    is_zombie: bool,
    threads: u64,
    memory: u64,
    /// Zero until a new program is wholly loaded.
    code_address: u64,
    stack_address: u64,
}

impl Stat {
    fn of(pid: u32) -> Option<Self> {
        let line = read(pid, "stat")?;
        let after_name: Vec<&str> = line.rsplit_once(") ")?.1.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| after_name[number - 3].parse().unwrap();
        Some(Self {
            is_zombie: after_name[0] == "Z",
            threads: field(20),
            memory: field(23),
            code_address: field(26),
            stack_address: field(28),
        })
    }

    /// Each `exec` picks new addresses.
    fn program(&self) -> (u64, u64) {
        (self.code_address, self.stack_address)
    }
}

fn read(pid: u32, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{name}")).ok()?).into_owned())
}
