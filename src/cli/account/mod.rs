//! Signing in, and checking the set-up.

mod doctor;
mod login;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Sign in to Codex: in the browser, with a device code or with a key
    Login(login::Arguments),
    /// Sign out of Codex
    Logout,
    /// Check Codex, the sandbox, the login, the settings, git and the terminal
    Doctor,
}

pub async fn run(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        Command::Login(arguments) => login::run(context, arguments).await,
        Command::Logout => login::log_out(context).await,
        Command::Doctor => doctor::run(context).await,
    }
}
