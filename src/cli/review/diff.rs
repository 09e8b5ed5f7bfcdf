//! `quire diff`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;

use super::{find, perform};
use crate::cli::{Context, print, tell};
use crate::codex::Headless;
use crate::jobs::review::changes::{ListChanges, Selection};
use crate::workspace::{FileStatus, NotCovered};

#[derive(Args)]
pub struct Arguments {
    /// The thread's id, the start of its id, or its name
    thread: String,
    /// Only this turn, where the first is 1
    #[arg(long, value_name = "N")]
    turn: Option<NonZeroUsize>,
}

pub async fn run(context: &Context, headless: &mut Headless, arguments: Arguments) -> Result<()> {
    let selection = arguments.turn.map_or(Selection::Thread, |turn| Selection::Turn(turn.get()));
    let changes = perform(context, ListChanges(find(headless, &arguments.thread).await?, selection)).await?;
    let review = changes.review?;
    let too_large = review.files.iter().filter(|file| file.status == FileStatus::TooLarge);
    let too_large = too_large.map(|file| format!("{}: {}", file.path.display(), NotCovered::TooLarge));
    changes.not_shown.into_iter().chain(too_large).for_each(|what| tell(&format!("Not in the patch: {what}")));
    let patch = review.patch()?;
    if io::stdout().is_terminal() && !patch.is_empty() {
        return print(&String::from_utf8_lossy(&patch));
    }
    Ok(io::stdout().write_all(&patch)?)
}
