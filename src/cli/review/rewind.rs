//! `quire rewind`.

use std::num::NonZeroUsize;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;

use super::{find, perform};
use crate::cli::{Context, print};
use crate::codex::Headless;
use crate::conversation::{ConversationId, Phase, Target};
use crate::jobs::review::Subject;
use crate::jobs::review::rewind::{FindLastRewind, PlanRewind, Preview, Reach, Step, TakeStep, describe};
use crate::text;

#[derive(Args)]
pub struct Arguments {
    /// The thread's id, the start of its id, or its name
    thread: String,
    /// How many turns to go back
    #[arg(long, value_name = "N", default_value = "1")]
    turns: NonZeroUsize,
    /// Restore only the files
    #[arg(long, conflicts_with = "chat")]
    files: bool,
    /// Rewind only the conversation
    #[arg(long)]
    chat: bool,
    /// Do it. Without this, it only shows what would change
    #[arg(long, short)]
    yes: bool,
    /// Take the last rewind back
    #[arg(long, conflicts_with_all = ["turns", "files", "chat"])]
    undo: bool,
}

pub async fn run(context: &Context, headless: &mut Headless, arguments: Arguments) -> Result<()> {
    let subject = find(headless, &arguments.thread).await?;
    let last = perform(context, FindLastRewind(subject.clone())).await??;
    let (step, reach) = match last {
        _ if arguments.undo => (Step::Undo, last.context("this thread has no rewind to undo")?.payload.reach),
        Some(last) if last.was_cut_short() && arguments.yes => (Step::Finish, last.payload.reach),
        Some(last) if last.was_cut_short() => {
            return print("The last rewind of this thread was cut short. --yes finishes it, and --undo takes it back.");
        }
        _ => {
            let reach = match arguments {
                Arguments { files: true, .. } => Reach::Files,
                Arguments { chat: true, .. } => Reach::Conversation,
                _ => Reach::Both,
            };
            let preview = plan(context, &subject, arguments.turns.get()).await?;
            print(&preview_text(&preview, reach))?;
            if !arguments.yes {
                return print("\nNothing was changed. Add --yes to rewind.");
            }
            (Step::Apply(preview, reach), reach)
        }
    };
    let id = open(context, headless, &subject).await?;
    let conversation = headless.conversation(id);
    ensure!(!conversation.is_busy(), "the thread is still working, so nothing was changed; stop it first");
    ensure!(
        reach == Reach::Files || *conversation.phase() == Phase::Ready,
        "another program has the thread open, so nothing was changed; close it there"
    );
    let subject = Subject { client: headless.driver.client_of(id), ..subject };
    let report = perform(context, TakeStep(subject.clone(), step)).await??;
    if report.is_undo {
        // Codex takes in the turns that came back only when it opens the thread.
        headless.close_where(|_| true);
        open(context, headless, &subject).await?;
    }
    let hint = if report.is_undo { String::new() } else { format!(" To undo: quire rewind {} --undo", subject.key()) };
    report.left_alone().chain([report.summary() + &hint]).try_for_each(|line| print(&text::spell_out(&line)))
}

async fn plan(context: &Context, subject: &Subject, turns: usize) -> Result<Preview> {
    let mut prompts = subject.prompts().await?;
    let too_few = || format!("cannot go back {}: the thread has {}", text::count(turns, "turn"), prompts.len());
    let kept = prompts.len().checked_sub(turns).with_context(too_few)?;
    perform(context, PlanRewind(subject.clone(), prompts.split_off(kept))).await?
}

/// Opens the thread on the server where it is live, if it is, and with the policy that was picked for it.
async fn open(context: &Context, headless: &mut Headless, subject: &Subject) -> Result<ConversationId> {
    let id = headless.open(context.options(&context.flags, Target::Resume(subject.key()))?);
    loop {
        match headless.conversation(id).phase() {
            Phase::Ready | Phase::HeldElsewhere => return Ok(id),
            Phase::Closed(reason) => bail!("{reason}"),
            Phase::Opening | Phase::AskingTrust(_) => drop(headless.step().await),
        }
    }
}

fn preview_text(preview: &Preview, reach: Reach) -> String {
    let what = match reach {
        Reach::Both => "the files and the conversation",
        Reach::Files => "the files",
        Reach::Conversation => "the conversation",
    };
    let mut lines = vec![format!("Rewind {what} to before:")];
    lines.extend(preview.prompts.iter().map(|prompt| format!("  turn {}  {}", prompt.number, prompt.title())));
    if reach != Reach::Conversation {
        lines.push(String::new());
        lines.push(if preview.plan.files.is_empty() { "No file to restore." } else { "Files:" }.to_owned());
        lines.extend(preview.plan.files.iter().map(|file| {
            let (action, reason) = describe(file);
            format!("  {action:8} {}  ({reason})", file.path.display())
        }));
        lines.extend(preview.not_restorable.iter().map(|what| format!("Cannot be restored: {what}")));
    }
    lines.extend(preview.finality().filter(|_| reach != Reach::Files).map(str::to_owned));
    lines.iter().map(|line| text::spell_out(line) + "\n").collect()
}
