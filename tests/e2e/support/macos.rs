//! What macOS says of processes.

use std::process::Command;

use super::Process;

pub fn with_environment(marker: &str) -> Vec<Process> {
    let describe = |line: &str| {
        let pid = line.split_whitespace().next()?;
        Some(Process { pid: pid.parse().ok()?, command_line: ps(&["-ww", "-o", "command=", "-p", pid]).trim().into() })
    };
    ps(&["-xEww", "-o", "pid=,command="]).lines().filter(|line| line.contains(marker)).filter_map(describe).collect()
}

pub fn is_dead(pid: u32) -> bool {
    ps(&["-o", "stat=", "-p", &pid.to_string()]).trim().chars().next().is_none_or(|state| state == 'Z')
}

fn ps(arguments: &[&str]) -> String {
    String::from_utf8_lossy(&Command::new("ps").args(arguments).output().unwrap().stdout).into_owned()
}
