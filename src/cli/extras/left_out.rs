//! The commands and flags of `codex` that Quire leaves out, each with the way to get the same.

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};

use crate::cli::Cli;

/// They manage Codex itself. Without this list, one of them would be sent to the model as a prompt.
const CODEX_COMMANDS: &[&str] = &[
    "app-server",
    "debug",
    "exec-server",
    "features",
    "mcp",
    "migrate-nfs-db",
    "migrate-rollouts",
    "plugin",
    "remote-control",
    "sandbox",
    "update",
];

const FLAGS: &[(&str, &str)] = &[
    ("--cloud", "Run `codex --cloud`."),
    ("--dangerously-bypass-hook-trust", "Trust each hook once, in /hooks."),
    ("--env", "Run `codex --cloud --env`."),
    ("--include-non-interactive", "Such threads are always listed."),
    ("--no-alt-screen", "It is always full screen; `quire run` prints plain text."),
    ("--no-daemon", "It never uses Codex's daemon unless --remote names it."),
    ("--strict-config", "Run `codex --strict-config` once to check Codex's config."),
];

/// Parses the command line, or exits with clap's message or a better one.
pub fn parse() -> Cli {
    let refuse = |name: &str, instead: &str| -> ! {
        Cli::command().error(ErrorKind::UnknownArgument, format!("Quire leaves out `{name}`. {instead}")).exit()
    };
    let first = std::env::args_os().nth(1).unwrap_or_default();
    if let Some(name) = CODEX_COMMANDS.iter().find(|name| first == **name) {
        refuse(name, &format!("Run `codex {name}`; Quire shares Codex's home."));
    }
    Cli::try_parse().unwrap_or_else(|error| {
        let given = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        match FLAGS.iter().find(|(flag, _)| *flag == given) {
            Some((flag, instead)) => refuse(flag, instead),
            None => error.exit(),
        }
    })
}
