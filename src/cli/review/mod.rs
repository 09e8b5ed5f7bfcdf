//! Reviewing and rewinding from the shell.

mod diff;
mod rewind;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::Context;
use crate::codex::{Headless, lookup};
use crate::jobs::Job;
use crate::jobs::review::Subject;

#[derive(Subcommand)]
pub enum Command {
    /// Print what a thread changed, as a patch that `git apply` accepts
    Diff(diff::Arguments),
    /// Take a thread's last turns back: its files, its conversation, or both
    Rewind(rewind::Arguments),
}

pub async fn run(context: &Context, command: Command) -> Result<ExitCode> {
    let mut headless = Headless::new(context.driver(&context.flags).await?);
    let outcome = match command {
        Command::Diff(arguments) => diff::run(context, &mut headless, arguments).await,
        Command::Rewind(arguments) => rewind::run(context, &mut headless, arguments).await,
    };
    headless.finish().await;
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn find(headless: &mut Headless, wanted: &str) -> Result<Subject> {
    let client = headless.driver.client();
    let thread = lookup::thread(&client, wanted).await?;
    Ok(Subject { client, thread: Some(thread.id), cwd: thread.cwd })
}

async fn perform<J: Job>(context: &Context, job: J) -> Result<J::Output> {
    let machine = context.machine.clone();
    Ok(tokio::task::spawn_blocking(move || job.run(&machine)).await?)
}
