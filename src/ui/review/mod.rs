//! Reviewing what changed, and rewinding it.

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Signal};

pub const COMMANDS: &[Command] = &[];

#[derive(Default)]
pub struct State {}

pub fn signalled(app: &mut App, _: ConversationId, _: &Signal) {
    let State {} = app.review;
}

pub fn open_rewind(_: &mut App) {}
