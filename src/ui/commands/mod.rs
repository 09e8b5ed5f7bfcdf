//! The command table. A command is declared once, for the palette, the keys, the help and the manual.

mod keymap;

pub use keymap::Keymap;

use super::{
    App, account, composer, extras, help, lifecycle, models, permissions, resume, review, status, threads, transcript,
};
use crate::conversation::{Level, Phase};

#[derive(Clone, Copy)]
pub struct Command {
    pub name: &'static str,
    pub description: &'static str,
    pub run: fn(&mut App, &str),
    pub aliases: &'static [&'static str],
    /// What may follow its name. A command with none refuses anything that does.
    pub argument: Option<&'static str>,
    pub keys: &'static [&'static str],
    /// Keys that are the editor's unless the composer is empty.
    pub idle_keys: &'static [&'static str],
    /// Its keys work over any layer.
    pub works_everywhere: bool,
    /// It acts on the draft, so typing its name would leave it nothing to act on.
    pub is_key_only: bool,
}

impl Command {
    pub const fn new(name: &'static str, description: &'static str, run: fn(&mut App, &str)) -> Self {
        Self {
            name,
            description,
            run,
            aliases: &[],
            argument: None,
            keys: &[],
            idle_keys: &[],
            works_everywhere: false,
            is_key_only: false,
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn argument(self, argument: &'static str) -> Self {
        Self { argument: Some(argument), ..self }
    }

    pub const fn keys(self, keys: &'static [&'static str]) -> Self {
        Self { keys, ..self }
    }

    pub const fn idle_keys(self, idle_keys: &'static [&'static str]) -> Self {
        Self { idle_keys, ..self }
    }

    pub const fn everywhere(self) -> Self {
        Self { works_everywhere: true, ..self }
    }

    pub const fn key_only(self) -> Self {
        Self { is_key_only: true, ..self }
    }
}

/// In the palette's order.
pub const GROUPS: &[(&str, &[&[Command]])] = &[
    ("Model and permissions", &[models::COMMANDS, permissions::COMMANDS]),
    ("Changes", &[review::COMMANDS]),
    ("Threads", &[resume::COMMANDS, threads::COMMANDS]),
    ("Program", &[status::COMMANDS, help::COMMANDS, lifecycle::COMMANDS]),
    ("Account", &[account::COMMANDS]),
    ("Codex and settings", &[extras::COMMANDS]),
    ("Composer", &[composer::COMMANDS]),
    ("Transcript", &[transcript::COMMANDS]),
];

pub fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, lists)| lists.iter().copied().flatten())
}

pub fn named(name: &str) -> Option<&'static Command> {
    all().find(|command| {
        command.name.eq_ignore_ascii_case(name) || command.aliases.iter().any(|it| it.eq_ignore_ascii_case(name))
    })
}

pub fn command_names() -> Vec<&'static str> {
    all().map(|command| command.name).collect()
}

impl App {
    /// Says why not, if the active thread cannot take a change or a turn.
    pub(super) fn require_open_thread(&mut self) -> bool {
        let problem = match self.tab().conversation.phase() {
            Phase::Ready => return true,
            Phase::Opening => "Codex is still starting.",
            Phase::AskingTrust(_) => "First say whether you trust this folder.",
            Phase::HeldElsewhere => "Another program has this thread: /retry opens it, and /fork makes a copy.",
            Phase::Closed(_) => "This thread is closed: /retry opens it again.",
        };
        self.flash(Level::Warning, problem);
        false
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::config::Key;

    #[test]
    fn no_two_commands_share_a_name_or_a_key() {
        let (mut names, mut keys) = (HashSet::new(), HashSet::new());
        for command in all() {
            for name in command.aliases.iter().chain([&command.name]) {
                assert!(names.insert(name), "{name}");
            }
            for key in command.keys.iter().chain(command.idle_keys) {
                assert!(keys.insert(Key::parse(key).unwrap()), "{key}");
            }
        }
    }
}
