//! Searching, exporting, and what the shell needs.

mod export;
mod left_out;
mod search;
mod shell;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
pub use left_out::parse;

use super::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Find the threads in which some text was said, in any letter case
    Search(search::Arguments),
    /// Write a whole thread as markdown or JSON
    Export(export::Arguments),
    /// Print the completions for a shell
    #[command(alias = "completion")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write those of all commands into a folder
    Man { folder: Option<std::path::PathBuf> },
    /// Print the licences of the syntax definitions that are built in
    #[command(alias = "licenses")]
    Licences,
}

pub async fn run(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        Command::Search(arguments) => search::run(context, arguments).await?,
        Command::Export(arguments) => export::run(context, arguments).await?,
        Command::Completions { shell } => shell::completions(shell)?,
        Command::Man { folder } => shell::man(folder)?,
        Command::Licences => super::print(&two_face::acknowledgement::listing().to_md())?,
    }
    Ok(ExitCode::SUCCESS)
}
