//! Several threads at once.

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Signal, Target};
use crate::text::{Ink, Row};

pub const COMMANDS: &[Command] = &[
    Command::new("new", "Start a new thread", |app, _| _ = app.open_tab(app.options_for(Target::New)))
        .aliases(&["clear"]),
    Command::new("fork", "Go on in a copy of this thread", |app, _| super::lifecycle::fork(app)),
    Command::new("stop", "Stop the commands that still run", |app, _| app.conversation().stop_commands(None))
        .keys(&["ctrl-x"]),
];

#[derive(Default)]
pub struct State {}

pub fn signalled(app: &mut App, _: ConversationId, _: &Signal) {
    let State {} = app.threads;
}

/// Runs after every event but a delta.
pub fn follow_states(_: &mut App) {}

pub fn focus_changed(_: &mut App, _is_focused: bool) {}

/// For the right of the header.
pub fn tab_strip(app: &App, width: usize) -> Row {
    Row::of(app.tab().title().unwrap_or_default(), Ink::Muted).truncated(width)
}

impl App {
    /// The terminal's title.
    pub fn title(&self) -> String {
        self.tab().title().map_or_else(|| "Quire".to_owned(), |title| format!("{title} · Quire"))
    }
}
