//! `quire completions` and `quire man`, both made from the arguments that clap parses.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::cli::{Cli, print};

pub fn completions(shell: Shell) -> Result<()> {
    // The generators would offer hidden commands too.
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = Command::new("quire").version(env!("CARGO_PKG_VERSION"));
    command = command.args(all.get_arguments().cloned()).groups(all.get_groups().cloned()).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "quire", &mut script);
    print(&String::from_utf8(script)?)
}

pub fn man(folder: Option<PathBuf>) -> Result<()> {
    let Some(folder) = folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page)?;
        return print(&String::from_utf8(page)?);
    };
    fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
        .with_context(|| format!("cannot write the man pages into {}", folder.display()))
}
