//! The commands and flags of `codex` that Quire leaves out, each with the way to get the same.

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};

use crate::cli::Cli;

/// Without this list, one of them would be sent to the model as a prompt. `None` is for those that only `codex` does.
const COMMANDS: &[(&str, Option<&str>)] = &[
    ("agents", Some("Run `quire ls`, or use /threads.")),
    ("app-server", None),
    ("archive", Some("Run `quire end THREAD`, or use /archive.")),
    ("debug", None),
    ("delete", Some("Use /delete, or run `codex delete`.")),
    ("exec", Some("Run `quire run`.")),
    ("exec-server", None),
    ("features", None),
    ("fork", Some("Run `quire resume`, and then use /fork.")),
    ("mcp", None),
    ("migrate-nfs-db", None),
    ("migrate-rollouts", None),
    ("plugin", None),
    ("queue", Some("Run `quire send --queue THREAD MESSAGE`.")),
    ("remote-control", None),
    ("review", Some("Use /review, or run `codex review`.")),
    ("sandbox", None),
    ("unarchive", Some("Run `quire resume THREAD`, which unarchives it.")),
    ("update", None),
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
    if let Some((name, instead)) = COMMANDS.iter().find(|(name, _)| first == *name) {
        refuse(name, instead.unwrap_or(&format!("Run `codex {name}`; Quire shares Codex's home.")));
    }
    Cli::try_parse().unwrap_or_else(|error| {
        let given = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        match FLAGS.iter().find(|(flag, _)| *flag == given) {
            Some((flag, instead)) => refuse(flag, instead),
            None => error.exit(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_out_is_in_the_manual_and_hides_nothing_of_quires() {
        let (manual, cli) = (include_str!("../../../docs/from-codex.md"), Cli::command());
        for name in COMMANDS.iter().map(|(name, _)| name).chain(FLAGS.iter().map(|(flag, _)| flag)) {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
            assert!(cli.find_subcommand(name).is_none(), "{name}");
            let long = name.strip_prefix("--").unwrap_or_default();
            assert!(cli.get_arguments().all(|it| it.get_long() != Some(long)), "{name}");
        }
    }
}
