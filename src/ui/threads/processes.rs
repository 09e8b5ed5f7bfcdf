//! The commands that still run in a thread, with their output as it comes.

use std::time::Duration;

use crate::conversation::{Body, Command, Conversation, Level, TurnKind};
use crate::protocol::{BackgroundTerminal, ListTerminals};
use crate::text::{Document, Ink, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker};

const OUTPUT_ROWS: usize = 6;
/// Codex says nothing of a command whose turn ended before this terminal came, so it has to be asked.
const REFRESH_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Processes {
    listed_by_codex: Vec<BackgroundTerminal>,
    is_asking: bool,
}

/// The id of a command's item.
#[derive(Clone, PartialEq)]
struct Running(String);

pub fn open(app: &mut App, _: &str) {
    if !app.require_open_thread() {
        return;
    }
    let picker = Picker::new("Running commands", items(app), |_, _| {})
        .when_empty("No command is running.")
        .action("enter", "stop it", |picker, app| {
            picker.list.chosen().into_iter().for_each(|Running(item)| stop(app, Some(item)));
            Outcome::Stay
        })
        .action("ctrl-x", "stop all", |_, app| {
            stop(app, None);
            Outcome::Close
        });
    app.open(picker.preview(OUTPUT_ROWS, output));
    if !std::mem::replace(&mut app.threads.processes.is_asking, true) {
        ask_codex(app);
    }
}

fn ask_codex(app: &mut App) {
    if !app.is_open::<Picker<Running>>() {
        app.threads.processes = Processes::default();
        return;
    }
    let thread_id = app.tab().conversation.thread_id().unwrap_or_default().to_owned();
    app.call(ListTerminals { thread_id }, |app, page| {
        app.threads.processes.listed_by_codex = page.map(|page| page.data).unwrap_or_default();
        app.after(REFRESH_EVERY, ask_codex);
    });
}

pub fn follow(app: &mut App) {
    super::refill(app, items);
}

fn commands(conversation: &Conversation) -> impl Iterator<Item = (&str, &Command)> {
    conversation.running_commands().into_iter().filter_map(|(_, entry)| match &entry.body {
        Body::Command(command) => Some((entry.id.as_str(), command.as_ref())),
        _ => None,
    })
}

fn items(app: &App) -> Vec<Item<Running>> {
    let conversation = &app.tab().conversation;
    let is_known = |item: &str| conversation.transcript().iter().rev().any(|(_, entry)| entry.id == item);
    let unseen = app.threads.processes.listed_by_codex.iter().filter(|terminal| !is_known(&terminal.item_id));
    let unseen = unseen.map(|terminal| (terminal.item_id.as_str(), terminal.command.as_str()));
    let seen = commands(conversation).map(|(item, command)| (item, command.line.source()));
    unseen.chain(seen).map(|(item, line)| Item::new(Running(item.to_owned()), format!("{line:.300}"))).collect()
}

fn output(Running(item): &Running, app: &mut App, width: usize) -> Vec<Row> {
    let conversation = &app.tabs[app.active].conversation;
    let Some((_, Command { output, .. })) = commands(conversation).find(|(id, _)| id == item) else {
        return vec![Row::of("It started before this terminal came, so its output is not shown.", Ink::Muted)];
    };
    if output.is_empty() {
        return vec![Row::of("No output yet.", Ink::Muted)];
    }
    let newest = output.pieces().saturating_sub(OUTPUT_ROWS)..output.pieces();
    let mut rows: Vec<Row> = newest.flat_map(|piece| output.rows(piece, width, &mut app.colours)).collect();
    rows.split_off(rows.len().saturating_sub(OUTPUT_ROWS))
}

/// Stops the command of this item, or all of them.
pub fn stop(app: &mut App, item: Option<&str>) {
    let conversation = app.conversation();
    let is_meant = |id: &str| item.is_none_or(|item| item == id);
    let has_users_own = commands(conversation).any(|(id, command)| command.by_user && is_meant(id));
    conversation.stop_commands(item.map(str::to_owned));
    // Codex stops a `$` command only with the turn that it runs in.
    match conversation.turn().map(|turn| turn.kind).filter(|_| has_users_own) {
        Some(TurnKind::Shell) => conversation.interrupt(),
        Some(_) => app.flash(Level::Info, "Your own command stops only with the turn."),
        None => {}
    }
}
