//! `quire attach`.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::Args;
use tokio::process::Command;

use super::Session;
use crate::cli::{Context, interactive, resume};
use crate::codex::{Server, lookup};
use crate::conversation::Target;

#[derive(Args)]
pub struct Arguments {
    /// The thread's id, the start of its id, or its name
    thread: String,
    /// Open Codex's own UI, on the same server
    #[arg(long)]
    stock: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> Result<ExitCode> {
    interactive::require_terminal()?;
    if arguments.stock {
        return Session::run(context, async |session| in_stock_ui(session, &arguments.thread).await).await;
    }
    let thread = Session::run(context, async |session| session.look_up(&arguments.thread).await).await?;
    resume::run(context, resume::Arguments { thread: Some(thread.id), ..resume::Arguments::default() }).await
}

/// Quire follows the thread meanwhile, which keeps the server there and its own rules in force.
async fn in_stock_ui(session: &mut Session<'_>, wanted: &str) -> Result<ExitCode> {
    let context = session.context;
    let thread = session.look_up(wanted).await?;
    session.open(context.options(&context.flags, Target::Resume(thread.id.clone()))?).await?;
    session.let_servers_go();
    let address = match &context.connection.remote {
        Some(address) => OsString::from(address),
        None => {
            let server = lookup::server_of(Server::live(&context.machine), &thread.id).await;
            OsString::from_iter(["unix://".into(), server.context("its server has gone")?.socket().into_os_string()])
        }
    };
    let mut command = Command::new(context.codex().await?.path);
    command.args(["resume", &thread.id, "--remote"]).arg(address);
    command.args(context.connection.remote_auth_token_env.iter().flat_map(|name| ["--remote-auth-token-env", name]));
    let mut stock = command.spawn().context("cannot start Codex's own UI")?;
    loop {
        tokio::select! {
            status = stock.wait() => return Ok(status?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into()),
            _ = session.threads.step() => {}
        }
    }
}
