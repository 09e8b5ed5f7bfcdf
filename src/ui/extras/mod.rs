//! The rest of Codex, and Quire's own settings.

use super::App;
use super::commands::Command;
use crate::config::Background;
use crate::conversation::{ConversationId, Signal};
use crate::protocol::Notification;

pub const COMMANDS: &[Command] = &[];

#[derive(Default)]
pub struct State {}

pub fn signalled(app: &mut App, _: ConversationId, _: &Signal) {
    let State {} = app.extras;
}

pub fn notified(_: &mut App, _: &Notification) {}

pub fn background_changed(app: &mut App, background: Background) {
    app.setup.background = background;
}
