//! Stopping all of a `$` command. Codex kills only its first process, so the rest of a pipeline would go on unseen.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process};
use tokio::process::Command;
use tokio::time::sleep;

use super::{Client, Server};
use crate::protocol::InterruptTurn;

/// Codex kills the process at about the time that it answers.
const DEATH_POLL: Duration = Duration::from_millis(5);
const MOST_POLLS: usize = 200;

/// Codex names no process, but each command leads a group, and the interrupt shows which leader was this turn's.
pub(super) async fn interrupt_with_groups(client: Client, server: Option<Server>, interrupt: InterruptTurn) {
    let leaders = children_of(server).await.unwrap_or_default();
    if client.call(interrupt).await.is_err() || leaders.is_empty() {
        return;
    }
    for _ in 0..MOST_POLLS {
        let dead: Vec<&Pid> = leaders.iter().filter(|leader| test_kill_process(**leader).is_err()).collect();
        if !dead.is_empty() {
            return dead.into_iter().for_each(|leader| _ = kill_process_group(*leader, Signal::KILL));
        }
        sleep(DEATH_POLL).await;
    }
}

async fn children_of(server: Option<Server>) -> Option<Vec<Pid>> {
    let codex = server?.process().await.ok()?;
    let listed = Command::new("pgrep").arg("-P").arg(codex.to_string()).output().await.ok()?;
    Some(String::from_utf8_lossy(&listed.stdout).lines().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect())
}
