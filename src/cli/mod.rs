//! The command line: arguments here, and a file for each subcommand.

mod account;
mod context;
mod demo;
mod extras;
mod install;
mod interactive;
mod resume;
mod review;
mod scripting;
mod threads;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::codex::{Flags, keeper};
use crate::terminal::memory;
use crate::text;
use context::{Connection, Context, Usage};

/// A full-screen terminal client for OpenAI's Codex.
#[derive(Parser)]
#[command(
    name = "quire",
    version,
    subcommand_value_name = "COMMAND",
    override_usage = "quire [OPTIONS] [PROMPT]\n       quire [OPTIONS] COMMAND"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The first message
    prompt: Option<String>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    worktree: threads::WorktreeFlag,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// Open an earlier thread, made here or in Codex
    Resume(resume::Arguments),
    /// Take a short tour on a scripted model, with no account
    Demo,
    #[command(flatten)]
    Scripting(scripting::Command),
    #[command(flatten)]
    Threads(threads::Command),
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Account(account::Command),
    /// Download the tested version of Codex, through npm
    Install,
    #[command(flatten)]
    Extras(extras::Command),
    #[command(hide = true)]
    Keeper { server: PathBuf },
}

pub fn main() -> ExitCode {
    let cli = extras::parse();
    memory::always_give_back_large_allocations();
    run_to_end(cli).unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
            tell(&format!("quire: {error:#}"));
        }
        ExitCode::from(if error.is::<Usage>() { Usage::EXIT_CODE } else { 1 })
    })
}

fn run_to_end(cli: Cli) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(run(cli));
    // A thread may be blocked on a lock or on standard input.
    runtime.shutdown_background();
    outcome
}

async fn run(cli: Cli) -> Result<ExitCode> {
    let context = Context::new(cli.connection, cli.flags, cli.worktree)?;
    match cli.command {
        None => interactive::new_thread(&context, cli.prompt).await,
        Some(_) if cli.prompt.is_some() => Err(Usage::error("a prompt of several words needs quotes around it")),
        Some(Command::Resume(arguments)) => resume::run(&context, arguments).await,
        Some(Command::Demo) => demo::run(&context).await,
        Some(Command::Scripting(command)) => scripting::run(&context, command).await,
        Some(Command::Threads(command)) => threads::run(&context, command).await,
        Some(Command::Review(command)) => review::run(&context, command).await,
        Some(Command::Account(command)) => account::run(&context, command).await,
        Some(Command::Install) => install::run(&context).await,
        Some(Command::Extras(command)) => extras::run(&context, command).await,
        Some(Command::Keeper { server }) => keeper::keep(context.machine, server).await.map(|()| ExitCode::SUCCESS),
    }
}

/// Writes lines to standard output. A terminal gets no control sequence; a pipe or a file gets the very bytes.
fn print(text: &str) -> Result<()> {
    use std::io::{IsTerminal, Write};
    let mut stdout = std::io::stdout().lock();
    let text = if stdout.is_terminal() { text::printable(text) } else { text.to_owned() };
    Ok(writeln!(stdout, "{}", text.strip_suffix('\n').unwrap_or(&text))?)
}

/// Writes lines to standard error, with no control sequence. If even that fails, there is nobody left to tell.
fn tell(text: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{}", text::printable(text).trim_end());
}

/// Asks a question on the terminal. The end of input is a no.
fn confirm(question: &str, by_default: bool) -> Result<bool> {
    eprint!("{} [{}] ", text::clean(question), if by_default { "Y/n" } else { "y/N" });
    let answer = std::io::stdin().lines().next().transpose()?;
    Ok(answer.is_some_and(|answer| {
        matches!((answer.trim().to_lowercase().as_str(), by_default), ("y" | "yes", _) | ("", true))
    }))
}
