//! `quire resume`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use uuid::Uuid;

use super::{Context, Usage, interactive};
use crate::codex::{Driver, Flags, lookup};
use crate::conversation::Target;
use crate::ui::Start;

#[derive(Args, Default)]
pub struct Arguments {
    /// The thread's id, the start of its id, or its name. With none, a picker opens
    pub thread: Option<String>,
    /// A message to send once it is open
    pub prompt: Option<String>,
    /// Take the thread that was used last in this folder
    #[arg(long)]
    pub last: bool,
    /// Look in every folder
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub flags: Flags,
}

pub async fn run(context: &Context, arguments: Arguments) -> Result<ExitCode> {
    interactive::require_terminal()?;
    if context.worktree.is_given() {
        return Err(Usage::error("--worktree is for a new thread. Resume this one, and move it with /worktree"));
    }
    let Arguments { thread, prompt, last, all, flags } = arguments;
    let (thread, prompt) = match (last, thread, prompt) {
        (true, Some(_), Some(_)) => return Err(Usage::error("--last takes no thread")),
        (true, prompt, _) => (None, prompt),
        (false, thread, prompt) => (thread, prompt),
    };
    let flags = context.flags_with(flags)?;
    if thread.is_none() && !last && flags.policy == Some(crate::conversation::Policy::FullAccess) {
        return Err(Usage::error("name the thread that is to get full access, or pick it and then use /permissions"));
    }
    let (mut setup, mut start) = interactive::prepare(context, &flags, Target::New, prompt)?;
    let mut driver = context.driver(&flags).await?;
    let id = match thread {
        // The screen finds out by itself whether it exists, which is quicker than asking first.
        Some(id) if Uuid::try_parse(&id).is_ok() => id.to_lowercase(),
        Some(name) => context.find_thread(&mut driver, &name).await?.id,
        None if last => last_thread(&mut driver, Some(&setup.options.cwd).filter(|_| !all)).await?,
        None => return interactive::show(setup, Start::Pick { all }, driver).await,
    };
    setup.options.target = Target::Resume(id);
    if let Start::Thread { target, .. } = &mut start {
        target.clone_from(&setup.options.target);
    }
    interactive::show(setup, start, driver).await
}

async fn last_thread(driver: &mut Driver, cwd: Option<&std::path::PathBuf>) -> Result<String> {
    let found = lookup::last_thread(&driver.client(), cwd.map(AsRef::as_ref)).await;
    if found.is_err() {
        driver.finish(false).await;
    }
    Ok(found?.id)
}
