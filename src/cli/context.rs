//! What every subcommand starts from: the folders, the settings, and a way to Codex.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::threads::WorktreeFlag;
use super::{install, tell};
use crate::codex::executable::{self, Executable, NotUsable};
use crate::codex::{Address, Client, Driver, Flags, Host, Lifetime, Machine, lookup};
use crate::config::{Folders, Problem, Settings};
use crate::conversation::{Message, Options, Target};
use crate::jobs::images::check_image;
use crate::protocol::Thread;
use crate::ui::command_names;

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The Codex executable to use
    #[arg(long, global = true, env = "QUIRE_CODEX", value_name = "PATH")]
    pub codex: Option<PathBuf>,
    /// Join a running server: unix://PATH, unix:// for Codex's daemon, ws://HOST:PORT or wss://HOST:PORT
    #[arg(long, global = true, value_name = "ADDR")]
    pub remote: Option<String>,
    /// The environment variable that holds the server's token
    #[arg(long, global = true, value_name = "VARIABLE", requires = "remote")]
    pub remote_auth_token_env: Option<String>,
}

pub struct Context {
    pub machine: Machine,
    pub settings: Settings,
    /// Mistakes in the settings.
    pub problems: Vec<Problem>,
    pub connection: Connection,
    /// Those given before any subcommand.
    pub flags: Flags,
    pub worktree: WorktreeFlag,
}

/// A mistake in the command line, as opposed to a failure of the work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(String);

impl Usage {
    pub const EXIT_CODE: u8 = 2;

    pub fn error(problem: impl fmt::Display) -> anyhow::Error {
        Self(format!("{problem:#}")).into()
    }
}

impl Context {
    pub fn new(connection: Connection, flags: Flags, worktree: WorktreeFlag) -> Result<Self> {
        let folders = Folders::locate()?;
        let (settings, problems) = Settings::load(&folders, &command_names());
        Ok(Self {
            machine: Machine::new(folders, std::env::current_exe().ok()),
            settings,
            problems,
            connection,
            flags,
            worktree,
        })
    }

    pub fn folders(&self) -> &Folders {
        self.machine.folders()
    }

    /// A subcommand's flags may stand before its name or after it.
    pub fn flags_with(&self, own: Flags) -> Result<Flags> {
        match (self.flags == Flags::default(), own == Flags::default()) {
            (true, _) => Ok(own),
            (false, true) => Ok(self.flags.clone()),
            (false, false) => {
                Err(Usage::error("give the thread options either all before the command's name or all after it"))
            }
        }
    }

    pub fn options(&self, flags: &Flags, target: Target) -> Result<Options> {
        flags.options(target, &self.settings, self.folders()).map_err(Usage::error)
    }

    /// The prompt with the flags' images, if there is either.
    pub fn message(&self, flags: &Flags, prompt: Option<String>) -> Result<Option<Message>> {
        let images = flags.image.iter().map(|path| check_image(path)).collect::<Result<_>>().map_err(Usage::error)?;
        let message = Message::new(prompt.unwrap_or_default().trim_end()).with_images(images);
        message.problem().map_or_else(
            || Ok(Some(message).filter(|message| !message.is_empty())),
            |problem| Err(Usage::error(problem)),
        )
    }

    /// For a subcommand with no screen, where the settings decide what it may do.
    pub fn tell_problems(&self) {
        self.problems.iter().for_each(|problem| tell(&format!("quire: {problem}")));
    }

    pub fn find_codex(&self) -> Result<Executable, NotUsable> {
        executable::find(self.connection.codex.as_deref(), &self.folders().own_codex())
    }

    /// On a terminal, it offers to download a Codex that is missing or too old.
    pub async fn codex(&self) -> Result<Executable> {
        match self.find_codex() {
            Ok(codex) => Ok(codex),
            Err(problem) => install::offer(self, problem).await,
        }
    }

    pub async fn host(&self, flags: &Flags, lifetime: Lifetime) -> Result<Host> {
        if let Some(address) = self.remote()? {
            return Ok(Host::Remote(address));
        }
        Ok(Host::Launch(flags.launch(self.codex().await?.path, lifetime, self.folders()).map_err(Usage::error)?))
    }

    /// The server that `--remote` names.
    pub fn remote(&self) -> Result<Option<Address>> {
        let Some(address) = &self.connection.remote else { return Ok(None) };
        let token = |name: &String| {
            std::env::var(name).map_err(|_| Usage::error(format!("the variable {name} holds no token")))
        };
        let token = self.connection.remote_auth_token_env.as_ref().map(token).transpose()?;
        Address::parse(address, token, &self.folders().codex_home).map(Some).map_err(Usage::error)
    }

    /// It starts no server until one is needed. [`Driver::finish`] must follow.
    pub async fn driver(&self, flags: &Flags) -> Result<Driver> {
        Ok(Driver::new(self.machine.clone(), self.host(flags, Lifetime::WhileWorking).await?))
    }

    /// Asks Codex something, on a server that ends straight after.
    pub async fn ask<T>(&self, question: impl AsyncFnOnce(Client) -> Result<T>) -> Result<T> {
        let mut driver = self.driver(&self.flags).await?;
        let answer = question(driver.client()).await;
        driver.finish(false).await;
        answer
    }

    /// The thread with this id, name or start of an id. It ends the driver's server if there is none.
    pub async fn find_thread(&self, driver: &mut Driver, wanted: &str) -> Result<Thread> {
        let found = lookup::thread(&driver.client(), wanted).await;
        if found.is_err() {
            driver.finish(false).await;
        }
        found
    }
}
