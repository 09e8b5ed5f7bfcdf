//! Threads that outlive the terminal.

mod answer;
mod attach;
mod list;
mod pending;
mod send;
mod session;
mod stop;
mod wait;
mod worktree;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::Context;
use session::Session;
pub use worktree::{WorktreeFlag, in_worktree};

#[derive(Subcommand)]
pub enum Command {
    /// Start a thread in the background, and print its id
    Start(Box<send::Start>),
    /// List the live threads, and those that finished in the background
    Ls(list::Arguments),
    /// Open a thread on the screen, where it runs
    Attach(attach::Arguments),
    /// Send a message, which starts a turn or steers the one that runs
    Send(send::Send),
    /// Wait until threads finish or need you, and print their final answers
    #[command(after_help = wait::EXIT_CODES)]
    Wait(wait::Arguments),
    /// Print the requests that wait for an answer
    Pending(Named),
    /// Approve a request once, or answer a question
    Approve(answer::Approve),
    /// Reject a request, and let the turn go on
    Reject(answer::Reject),
    /// Stop a thread's turn
    Stop(Named),
    /// Stop a thread's work and its commands, and archive it
    End(Named),
}

#[derive(Args)]
pub struct Named {
    /// The thread's id, the start of its id, or its name
    thread: String,
}

pub async fn run(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        Command::Attach(arguments) => return attach::run(context, arguments).await,
        Command::Wait(arguments) => return Session::run(context, async |it| wait::run(it, arguments).await).await,
        Command::Start(arguments) => send::start(context, *arguments).await?,
        Command::Ls(arguments) => list::run(context, arguments).await?,
        Command::Send(arguments) => Session::run(context, async |it| send::send(it, arguments).await).await?,
        Command::Pending(named) => Session::run(context, async |it| pending::run(it, &named.thread).await).await?,
        Command::Approve(arguments) => Session::run(context, async |it| answer::approve(it, arguments).await).await?,
        Command::Reject(arguments) => Session::run(context, async |it| answer::reject(it, arguments).await).await?,
        Command::Stop(named) => Session::run(context, async |it| stop::stop(it, &named.thread).await).await?,
        Command::End(named) => Session::run(context, async |it| stop::end(it, &named.thread).await).await?,
    }
    Ok(ExitCode::SUCCESS)
}
