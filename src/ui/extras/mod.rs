//! The rest of Codex, and Quire's own settings.

mod settings;
mod themes;

pub use themes::background_changed;

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Signal};
use crate::protocol::Notification;

pub const COMMANDS: &[Command] = &[
    Command::new("theme", "Choose a theme, with a live preview", themes::theme).argument("name"),
    Command::new("settings", "Change Quire's settings", settings::settings).aliases(&["config"]),
    Command::new("footer", "Choose what the footer shows", settings::footer).aliases(&["statusline"]),
];

#[derive(Default)]
pub struct State {
    /// The mistakes in the settings when they were last read, so that each is told once.
    told_problems: Vec<String>,
}

pub fn signalled(_: &mut App, _: ConversationId, _: &Signal) {}

pub fn notified(_: &mut App, _: &Notification) {}
