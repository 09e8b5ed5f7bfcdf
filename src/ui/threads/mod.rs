//! Several threads at once.

mod attention;
mod manage;
mod overview;
mod processes;
mod rules;
mod strip;
mod tabs;
mod worktree;

use std::collections::HashMap;
use std::path::PathBuf;

pub use attention::focus_changed;
pub use strip::tab_strip;

use super::App;
use super::commands::Command;
use super::widgets::{Item, Picker};
use crate::conversation::{ConversationId, Phase, Signal};

pub const COMMANDS: &[Command] = &[
    Command::new("new", "Start a new thread, in a tab of its own", tabs::new)
        .aliases(&["clear"])
        .argument("message")
        .keys(&["alt-t"]),
    Command::new("threads", "Show the threads of every launch", overview::open)
        .aliases(&["agents"])
        .idle_keys(&["left"]),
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
    Command::new("worktree", "Move this thread to a git worktree, or bring its work back", worktree::open),
    Command::new("ps", "Show the commands that still run", processes::open),
    Command::new("stop", "Stop the commands that still run", |app, _| processes::stop(app, None)).keys(&["ctrl-x"]),
    Command::new("rules", "List and revoke what runs unasked", rules::open),
];

#[derive(Default)]
pub struct State {
    attention: attention::Attention,
    /// The tabs that close once their work has stopped.
    closing: Vec<ConversationId>,
    /// The tabs in which Codex still honours a grant that has been revoked, with the reloads tried so far.
    stale: HashMap<ConversationId, u8>,
    overview: overview::Overview,
    processes: processes::Processes,
    folder_shown: PathBuf,
}

pub fn signalled(app: &mut App, id: ConversationId, signal: &Signal) {
    let Some(conversation) = app.tab_by_id(id).map(|tab| &tab.conversation) else { return };
    // If this terminal is killed, the launch that hosts the thread may have no tab for it.
    if matches!(signal, Signal::Phase) && conversation.phase() == &Phase::Ready && conversation.has_joined() {
        tabs::leave_to_keeper(app, id);
    }
}

/// Runs after every event but a delta.
pub fn follow_states(app: &mut App) {
    tabs::follow_closing(app);
    overview::follow(app);
    processes::follow(app);
    rules::follow(app);
    worktree::follow(app);
    attention::follow(app);
}

/// Keeps an open picker current. The chosen row stays chosen wherever it moves, since a key may be about to end it.
fn refill<T: Clone + PartialEq + 'static>(app: &mut App, items: fn(&App) -> Vec<Item<T>>) {
    app.with_layer(|picker: &mut Picker<T>, app| {
        let chosen = picker.list.chosen().cloned();
        picker.set_items(items(app));
        let position = picker.list.values().position(|value| Some(value) == chosen.as_ref());
        position.into_iter().for_each(|position| picker.list.choose(position));
    });
}
