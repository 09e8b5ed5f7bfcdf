//! Messages that have not reached the model: showing them, and editing those that are queued.

use crate::conversation::{Action, Level, Message, QueueEdit};
use crate::jobs::drafts::{Draft, HistoryKind, Remember};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker};

const MOST_PENDING_ROWS: usize = 5;
const LABEL_BYTES: usize = 600;

/// A queued message is in the composer. It keeps its place, and the queue stands still meanwhile.
pub struct Editing {
    pub id: String,
    /// The editor's, when the editing began.
    revision: u64,
    /// What was in the composer before.
    pub stashed: Draft,
}

pub fn pending_rows(app: &App, width: usize) -> Vec<Row> {
    let (conversation, composer) = (&app.tab().conversation, &app.tab().composer);
    let is_queued = |message: &Message| conversation.queue().waiting().any(|queued| queued.id == message.id);
    let turn = conversation.turn().and_then(|turn| turn.id.as_deref());
    let is_steering = turn.is_some_and(|turn| conversation.transcript().has_turn(turn));
    let sent = conversation
        .unechoed()
        .iter()
        .map(|message| (label(message), if is_steering { "at the next step" } else { "sending" }));
    let when = match conversation.turn() {
        Some(_) => "after this",
        None if conversation.account().needs_sign_in() => "after signing in",
        None => "sending",
    };
    let waiting = conversation.waiting().filter_map(|action| match action {
        Action::Send(message) | Action::Queue(message) => {
            (!message.is_empty() && !is_queued(message)).then(|| (label(message), when))
        }
        Action::Shell { line, .. } => {
            Some((format!("$ {}", text::clean(&line[..line.floor_char_boundary(LABEL_BYTES)])), when))
        }
        Action::Compact => Some(("/compact".to_owned(), when)),
        Action::Review(_) => Some(("/review".to_owned(), when)),
    });
    let is_listed = app.is_open::<Picker<Queued>>();
    let queued = conversation.queue().waiting().filter(|_| !is_listed).map(|message| match &composer.editing {
        Some(editing) if editing.id == message.id => (label(message), "editing"),
        _ => (label(message), if conversation.is_busy() { "queued" } else { "queued, held" }),
    });
    let row =
        |(text, when)| Row::of("  ↳ ", Ink::Accent).with(text, Ink::Text).with_right(Row::of(when, Ink::Muted), width);
    let mut rows: Vec<Row> = sent.chain(waiting).chain(queued).map(row).collect();
    if rows.len() > MOST_PENDING_ROWS {
        let hidden = rows.split_off(MOST_PENDING_ROWS - 1).len();
        rows.push(Row::of(format!("    … {hidden} more in /queue"), Ink::Muted));
    }
    rows
}

fn label(message: &Message) -> String {
    let images = if message.images.is_empty() {
        String::new()
    } else {
        format!("[{}] ", text::count(message.images.len(), "image"))
    };
    images + &text::clean(&message.text[..message.text.floor_char_boundary(LABEL_BYTES)])
}

/// Edits the queued message before or after the one being edited. Past the last, editing ends.
pub fn step(app: &mut App, direction: isize) {
    let tab = app.tab();
    let queued: Vec<&Message> = tab.conversation.queue().waiting().collect();
    let current =
        tab.composer.editing.as_ref().and_then(|editing| queued.iter().position(|message| message.id == editing.id));
    let Some(position) = current.unwrap_or(queued.len()).checked_add_signed(direction) else {
        return app.flash(
            Level::Info,
            if queued.is_empty() { "Nothing is queued." } else { "This is the first in the queue." },
        );
    };
    match queued.get(position) {
        Some(&message) => begin(app, message.clone()),
        None => finish(app),
    }
}

fn begin(app: &mut App, message: Message) {
    let stashed = put_back(app).unwrap_or_else(|| app.tab().composer.draft());
    let tab = app.tab_mut();
    tab.composer.reset();
    tab.composer.restore(Draft { text: message.text, images: message.images, ..Draft::default() });
    tab.composer.editing = Some(Editing { id: message.id, revision: tab.composer.editor.revision(), stashed });
}

pub fn finish(app: &mut App) {
    let Some(stashed) = put_back(app) else { return };
    let tab = app.tab_mut();
    tab.composer.reset();
    tab.composer.restore(stashed);
}

/// Keeps each queue still while one of its messages is edited, or while its list is open.
pub fn hold_while_edited(app: &mut App) {
    let is_listed = app.is_open::<Picker<Queued>>();
    for (index, tab) in app.tabs.iter_mut().enumerate() {
        let holds = tab.composer.editing.is_some() || is_listed && index == app.active;
        if std::mem::replace(&mut tab.composer.holds_queue, holds) != holds {
            tab.conversation.edit_queue(QueueEdit::Hold(holds));
        }
    }
}

/// Whether a queued message is in the composer, just as it was put there.
pub fn is_untouched(composer: &super::Composer) -> bool {
    let editor = &composer.editor;
    composer.editing.as_ref().is_some_and(|editing| editing.revision == editor.revision() && editor.cursor_at_end())
}

/// The message being edited, as it now stands.
pub fn edited(composer: &super::Composer) -> Option<Message> {
    let id = composer.editing.as_ref()?.id.clone();
    Some(Message { id, text: composer.editor.text().trim_end().to_owned(), images: composer.images.clone() })
}

/// Saves the message being edited, or drops it if it was emptied, and gives the draft that it displaced.
fn put_back(app: &mut App) -> Option<Draft> {
    let tab = app.tab_mut();
    let message = edited(&tab.composer)?;
    tab.conversation.edit_queue(if message.is_empty() {
        QueueEdit::Remove(message.id)
    } else {
        QueueEdit::Replace(message)
    });
    tab.composer.editing.take().map(|editing| editing.stashed)
}

#[derive(Clone)]
struct Queued(Message);

pub fn manage(app: &mut App, _: &str) {
    let waiting: Vec<Message> = app.tab().conversation.queue().waiting().cloned().collect();
    let picker = Picker::new("Queue", items(waiting), |app, Queued(message)| begin(app, message))
        .action("shift-up", "earlier", |picker, app| change(picker, app, Change::Earlier))
        .action("shift-down", "later", |picker, app| change(picker, app, Change::Later))
        .action("delete", "drop", |picker, app| change(picker, app, Change::Drop));
    app.open(picker.when_empty("Nothing is queued."));
}

fn items(messages: Vec<Message>) -> Vec<Item<Queued>> {
    messages.into_iter().map(|message| Item::new(Queued(message.clone()), label(&message))).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Earlier,
    Later,
    Drop,
}

fn change(picker: &mut Picker<Queued>, app: &mut App, change: Change) -> Outcome {
    let mut messages: Vec<Message> = app.tab().conversation.queue().waiting().cloned().collect();
    let chosen = picker.list.chosen().and_then(|Queued(chosen)| messages.iter().position(|it| it.id == chosen.id));
    let Some(at) = chosen else { return Outcome::Stay };
    let id = messages[at].id.clone();
    let to = match change {
        Change::Earlier => at.saturating_sub(1),
        Change::Later => (at + 1).min(messages.len() - 1),
        Change::Drop => at,
    };
    if change == Change::Drop {
        app.job(Remember(HistoryKind::Prompt, messages.remove(at).text), |_, _| {});
        app.conversation().edit_queue(QueueEdit::Remove(id));
    } else if to != at {
        messages.swap(at, to);
        app.conversation().edit_queue(QueueEdit::Move { id, earlier: to < at });
    }
    picker.set_items(items(messages));
    picker.list.choose(to);
    Outcome::Stay
}
