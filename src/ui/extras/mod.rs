//! The rest of Codex, and Quire's own settings.

mod export;
mod goal;
mod hooks;
mod left_out;
mod mcp;
mod plan;
mod plugins;
mod settings;
mod skills;
mod switches;
mod themes;
mod thread;

use std::path::PathBuf;

pub use goal::mark as goal_mark;
pub use left_out::left_out;
pub use themes::background_changed;

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Level, Message, Signal};
use crate::protocol::Notification;

pub const COMMANDS: &[Command] = &[
    Command::new("plan", "Switch plan mode on or off, or plan something", plan::plan)
        .argument("message")
        .keys(&["shift-tab"]),
    Command::new("fast", "Switch the faster tier, which costs more, on or off", thread::fast).argument("on|off"),
    Command::new("goal", "Set a goal to work toward until it is met", goal::goal)
        .argument("objective|pause|resume|clear"),
    Command::new("init", "Have Codex write an AGENTS.md for this folder", thread::init),
    Command::new("cd", "Move this thread to another folder", thread::cd).argument("folder"),
    Command::new("mcp", "Show the MCP servers, and sign in to them", mcp::mcp).argument("login name"),
    Command::new("hooks", "Trust hooks, and switch them on or off", hooks::hooks),
    Command::new("skills", "Use skills, and switch them on or off", skills::skills),
    Command::new("plugins", "Install plugins, and switch them on or off", plugins::plugins),
    Command::new("export", "Save or copy the whole thread, as markdown or JSON", export::export).argument("file"),
    Command::new("theme", "Choose a theme, with a live preview", themes::theme).argument("name"),
    Command::new("settings", "Change Quire's settings", settings::settings).aliases(&["config"]),
    Command::new("footer", "Choose what the footer shows", settings::footer).aliases(&["statusline"]),
];

#[derive(Default)]
pub struct State {
    unanswered_plans: Vec<ConversationId>,
    plan_in_view: Option<ConversationId>,
    /// Goals that wait for their first turn.
    starting_goals: Vec<ConversationId>,
    moving: Vec<(ConversationId, PathBuf)>,
    exports: Vec<export::Exporting>,
    /// The mistakes in the settings when they were last read, so that each is told once.
    told_problems: Vec<String>,
}

pub fn signalled(app: &mut App, id: ConversationId, signal: &Signal) {
    match signal {
        Signal::TurnEnded(turn) => plan::turn_ended(app, id, turn),
        Signal::HistoryLoaded => export::history_loaded(app, id),
        _ => {}
    }
}

pub fn notified(app: &mut App, notification: &Notification) {
    if let Notification::McpLoginCompleted { name, success, error } = notification {
        mcp::signed_in(app, name, (!success).then(|| error.as_deref().unwrap_or("Codex gave no reason")));
    }
}

/// Goes on with whatever waited for the state that the threads are now in.
pub fn follow(app: &mut App) {
    plan::follow(app);
    goal::follow(app);
    thread::follow(app);
    export::follow(app);
}

fn send(app: &mut App, message: Message) {
    let tab = app.tab_mut();
    tab.view.pager.go_to_end();
    tab.conversation.send(message);
}

fn tell(app: &mut App, id: ConversationId, level: Level, text: &str) {
    app.tab_by_id(id).into_iter().for_each(|tab| tab.conversation.notice(level, text));
}
