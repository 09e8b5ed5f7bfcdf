//! `quire start` and `quire send`.

use anyhow::{Context as _, Result, bail};
use clap::Args;

use super::{Session, WorktreeFlag, in_worktree};
use crate::cli::{Context, Usage, print, tell};
use crate::codex::{Flags, background, lookup};
use crate::conversation::{Action, Body, Conversation, ConversationId, Level, Message, Phase, Signal, Target};
use crate::protocol::RenameThread;
use crate::text;

#[derive(Args)]
pub struct Start {
    /// The first message
    prompt: String,
    /// A name to call the thread by
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    worktree: WorktreeFlag,
}

#[derive(Args)]
pub struct Send {
    /// The thread's id, the start of its id, or its name
    thread: String,
    /// The message
    text: String,
    /// Let it wait for a turn of its own, instead of steering
    #[arg(long)]
    queue: bool,
}

pub async fn start(context: &Context, arguments: Start) -> Result<()> {
    context.tell_problems();
    let name = arguments.name.map(|name| text::clean(&name).trim().to_owned());
    if name.as_deref() == Some("") {
        return Err(Usage::error("the name is empty"));
    }
    let flags = context.flags_with(arguments.flags)?;
    let message = message(context, &flags, arguments.prompt)?;
    let thread_flags = in_worktree(context, &arguments.worktree.or(context.worktree), flags.clone())?;
    let options = context.options(&thread_flags, Target::New)?;
    Session::run_with(context, &flags, async |session| {
        let id = session.threads.open(options);
        session.conversation(id).send(message);
        let thread_id = see_delivered(session, id, false).await?;
        if session.conversation(id).is_in_unknown_folder() {
            let access = session.conversation(id).access().unwrap_or_default();
            tell(&format!("quire: this folder is not trusted, and stays so. Permissions: {}", access.label()));
        }
        let client = session.threads.driver.client_of(id);
        let named = match name {
            Some(name) => client.call(RenameThread { thread_id: thread_id.clone(), name }).await.map(drop),
            None => Ok(()),
        };
        print(&thread_id)?;
        named.context("the thread has started, but has no name")
    })
    .await
}

pub async fn send(session: &mut Session<'_>, arguments: Send) -> Result<()> {
    let context = session.context;
    context.tell_problems();
    let message = message(context, &context.flags, arguments.text)?;
    let thread = session.look_up(&arguments.thread).await?;
    let id = session.open(context.options(&context.flags, Target::Resume(thread.id))?).await?;
    session.let_servers_go();
    let conversation = session.conversation(id);
    if conversation.has_joined() && !conversation.options().config.is_empty() {
        tell("quire: the thread is live, so it keeps its own settings: no profile or override reaches it");
    }
    // A turn reads a steer only after its tool call, which may be waiting for an approval.
    let is_read_later = conversation.turn().is_some();
    let is_queued = arguments.queue && conversation.is_busy();
    conversation.act(if is_queued { Action::Queue(message) } else { Action::Send(message) });
    let thread = see_delivered(session, id, is_read_later).await?;
    if session.conversation(id).has_joined() {
        lookup::leave_to_keeper(&context.machine, &thread).await?;
    }
    Ok(())
}

fn message(context: &Context, flags: &Flags, text: String) -> Result<Message> {
    context.message(flags, Some(text))?.ok_or_else(|| Usage::error("the message is empty"))
}

/// Gives the thread's id once Codex has the message, and tells of any warning on the way.
async fn see_delivered(session: &mut Session<'_>, id: ConversationId, is_read_later: bool) -> Result<String> {
    let is_signed_out = |it: &Conversation| it.account().needs_sign_in() && it.turn().is_none();
    let is_settled = |it: &Conversation| {
        let is_delivered = !it.is_sending() && (is_read_later || it.unechoed().is_empty());
        it.phase() == &Phase::Ready && (is_delivered || is_signed_out(it))
    };
    session.until(id, is_settled).await?;
    let conversation = session.conversation(id);
    if conversation.is_sending() {
        conversation.interrupt();
        bail!("Codex is not signed in, so the message was not sent. Sign in with `quire login`");
    }
    let mut came_back = false;
    while let Some(signal) = conversation.next_signal() {
        came_back |= matches!(signal, Signal::GaveBack(_));
        if let Signal::Settled(seq) = signal
            && let Some(entry) = conversation.transcript().get(seq)
            && let Body::Notice(Level::Warning | Level::Error, text) = &entry.body
        {
            tell(&format!("quire: {}", text.source()));
        }
    }
    if came_back {
        bail!("the message did not reach the model");
    }
    let thread = conversation.thread_id().unwrap_or_default().to_owned();
    background::remember(&session.context.machine, &thread);
    Ok(thread)
}
