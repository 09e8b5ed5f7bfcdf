//! Signing in, and checking the set-up.

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::Context;

#[derive(Subcommand)]
pub enum Command {}

pub async fn run(_: &Context, command: Command) -> Result<ExitCode> {
    match command {}
}
