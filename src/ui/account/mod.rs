//! Signing in, providers and usage limits.

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Level, Signal};
use crate::protocol::Notification;
use crate::text::Row;

pub const COMMANDS: &[Command] = &[];

#[derive(Default)]
pub struct State {}

pub fn signalled(app: &mut App, id: ConversationId, signal: &Signal) {
    let State {} = app.account;
    if let (Signal::SignInNeeded, Some(tab)) = (signal, app.tab_by_id(id)) {
        tab.conversation.notice(Level::Warning, "Codex is not signed in.");
    }
}

pub fn notified(_: &mut App, _: &Notification) {}

/// Asks Codex afresh for what the status page shows.
pub fn refresh(_: &mut App) {}

/// For the footer.
pub fn limits(_: &App) -> Option<Row> {
    None
}

/// For the row above the composer.
pub fn waiting_note(_: &App) -> Option<Row> {
    None
}

pub fn status_lines(_: &App) -> Vec<(String, Row)> {
    Vec::new()
}
