//! `quire stop` and `quire end`.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;

use super::session::{Found, Session, called};
use crate::cli::tell;
use crate::codex::background;
use crate::conversation::{ConversationId, QueueEdit, Signal};
use crate::protocol::management::ArchiveThread;
use crate::workspace::Worktree;

/// Codex stops a turn within a moment, unless it is stuck.
const STOP_PATIENCE: Duration = Duration::from_secs(20);

pub async fn stop(session: &mut Session<'_>, wanted: &str) -> Result<()> {
    let state = match session.find(wanted).await? {
        Found::Live(id) if session.conversation(id).is_busy() => return interrupt(session, id).await,
        Found::Live(id) => session.conversation(id).state(),
        Found::AtRest(summary) => summary.state,
    };
    tell(&format!("Nothing is running: the thread's state is {state}."));
    Ok(())
}

pub async fn end(session: &mut Session<'_>, wanted: &str) -> Result<()> {
    let (client, thread) = match session.find(wanted).await? {
        Found::AtRest(summary) => (session.historian().await?, summary.thread),
        Found::Live(id) => {
            interrupt(session, id).await?;
            let thread = session.conversation(id).thread().cloned().context("the thread has closed")?;
            (session.threads.driver.client_of(id), thread)
        }
    };
    match client.call(ArchiveThread { thread_id: thread.id.clone() }).await {
        Err(error) if error.mentions("no rollout found") => tell("It was archived already."),
        outcome => outcome.map(drop).with_context(|| format!("cannot archive {}", called(&thread)))?,
    }
    background::forget(&session.context.machine, &thread.id);
    if let Some(worktree) = Worktree::find(&thread.cwd) {
        tell(&format!("Its worktree is kept: {}", worktree.folder.display()));
    }
    Ok(())
}

/// The queue is emptied, as on the screen. With no draft to put its messages in, they are printed.
async fn interrupt(session: &mut Session<'_>, id: ConversationId) -> Result<()> {
    session.conversation(id).edit_queue(QueueEdit::TakeBack);
    session.conversation(id).interrupt();
    let stopped = async {
        while session.conversation(id).is_busy() {
            session.threads.step().await;
            // The queue's next turn may have started meanwhile.
            if session.conversation(id).turn().is_some_and(|turn| !turn.is_stopping()) {
                session.conversation(id).interrupt();
            }
        }
        session.catch_up(id).await
    };
    let stopped = timeout(STOP_PATIENCE, stopped).await;
    while let Some(signal) = session.conversation(id).next_signal() {
        if let Signal::GaveBack(messages) = signal {
            messages.iter().for_each(|message| tell(&format!("Taken off the queue, unsent: {}", message.text)));
        }
    }
    stopped.context("Codex has not stopped the turn")?
}
