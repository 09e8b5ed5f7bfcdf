//! Several threads at once.

mod attention;
mod manage;
mod strip;
mod tabs;

pub use attention::focus_changed;
pub use strip::tab_strip;

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Signal};

pub const COMMANDS: &[Command] = &[
    Command::new("new", "Start a new thread, in a tab of its own", tabs::new)
        .aliases(&["clear"])
        .argument("message")
        .keys(&["alt-t"]),
    Command::new("attend", "Go to the next thread that needs you", attention::go_to_next).keys(&["alt-a"]),
    Command::new("next-tab", "Go to the tab on the right", |app, _| tabs::step(app, 1))
        .keys(&["alt-l"])
        .idle_keys(&["alt-right"]),
    Command::new("previous-tab", "Go to the tab on the left", |app, _| tabs::step(app, -1))
        .keys(&["alt-h"])
        .idle_keys(&["alt-left"]),
    Command::new("tab", "Go to a tab by its number", tabs::go_to).argument("number"),
    Command::new("close", "Close this tab", tabs::close).keys(&["alt-w"]),
    Command::new("fork", "Go on in a copy of this thread", tabs::fork),
    Command::new("side", "Ask a side question, in a copy that is not saved", tabs::side)
        .aliases(&["btw"])
        .argument("question"),
    Command::new("subagents", "Open a sub-agent's transcript", tabs::pick_agent),
    Command::new("rename", "Name this thread", manage::rename).argument("name"),
    Command::new("archive", "End this thread and put it away, keeping its history", manage::archive),
    Command::new("delete", "Delete this thread for good", manage::delete),
    Command::new("stop", "Stop the commands that still run", |app, _| app.conversation().stop_commands(None))
        .keys(&["ctrl-x"]),
];

#[derive(Default)]
pub struct State {
    attention: attention::Attention,
    /// The tabs that close once their work has stopped.
    closing: Vec<ConversationId>,
}

pub fn signalled(app: &mut App, _: ConversationId, _: &Signal) {
    let _ = app;
}

/// Runs after every event but a delta.
pub fn follow_states(app: &mut App) {
    tabs::follow_closing(app);
    attention::follow(app);
}
