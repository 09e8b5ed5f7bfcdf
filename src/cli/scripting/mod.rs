//! Runs with no screen, and their records.

mod input;
mod report;
mod run;
mod runs;
mod tail;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Do one task with no screen, and print the answer
    Run(Box<run::Arguments>),
    /// List the records of runs, or show one
    Runs(runs::Arguments),
}

pub async fn run(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(arguments) => run::run(context, *arguments).await,
        Command::Runs(arguments) => runs::run(context, &arguments),
    }
}
