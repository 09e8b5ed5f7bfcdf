//! `quire install`, and the offer of it when there is no Codex to use.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::spawn_blocking;

use super::{Context, confirm, print};
use crate::codex::executable::{self, Executable, NotUsable, Progress, TESTED_VERSION};

pub async fn run(context: &Context) -> Result<ExitCode> {
    let codex = install(context).await?;
    print(&format!("Codex {} is installed at {}", codex.version, codex.path.display()))?;
    Ok(ExitCode::SUCCESS)
}

pub async fn offer(context: &Context, problem: NotUsable) -> Result<Executable> {
    if matches!(problem, NotUsable::BadChoice { .. }) {
        bail!(problem);
    }
    let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
    if !can_ask || !confirm(&format!("{problem}. Download Codex {TESTED_VERSION} through npm (about 160 MB)?"), true)? {
        bail!("{problem}. `quire install` downloads Codex {TESTED_VERSION}, and --codex names one that you have");
    }
    install(context).await
}

async fn install(context: &Context) -> Result<Executable> {
    let (folder, is_cancelled) = (context.folders().own_codex(), Arc::new(AtomicBool::new(false)));
    let [mut interrupt, mut terminate, mut hang_up] =
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?];
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{msg:12} {wide_bar} {bytes} of {total_bytes}")?);
    let (shown, cancelled) = (bar.clone(), is_cancelled.clone());
    let mut work = spawn_blocking(move || {
        executable::install(&folder, &mut |Progress { stage, done, total }| {
            shown.set_message(stage.to_string());
            shown.set_length(total);
            shown.set_position(done);
            if cancelled.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    });
    let finished = tokio::select! {
        outcome = &mut work => Some(outcome),
        _ = interrupt.recv() => None,
        _ = terminate.recv() => None,
        _ = hang_up.recv() => None,
    };
    // Cancelling lets it clear up after itself.
    is_cancelled.store(true, Ordering::Relaxed);
    let outcome = match finished {
        Some(outcome) => outcome,
        None => work.await,
    };
    bar.finish_and_clear();
    outcome?
}
