//! Messages that have not reached the model: showing them, and editing those that are queued.

use crate::conversation::{Action, Level, Message, QueueEdit};
use crate::jobs::drafts::Draft;
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker};

const MOST_PENDING_ROWS: usize = 5;
const LABEL_BYTES: usize = 600;

/// A queued message is in the composer. It keeps its place, and the queue stands still meanwhile.
pub struct Editing {
    id: String,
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
        Action::Shell { line, .. } => Some((format!("$ {line}"), when)),
        Action::Compact => Some(("/compact".to_owned(), when)),
        Action::Review(_) => Some(("/review".to_owned(), when)),
    });
    let queued = conversation.queue().waiting().map(|message| match &composer.editing {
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
    tab.conversation.edit_queue(QueueEdit::Hold(true));
    tab.composer.reset();
    tab.composer.restore(Draft { text: message.text, images: message.images, ..Draft::default() });
    tab.composer.editing = Some(Editing { id: message.id, stashed });
}

pub fn finish(app: &mut App) {
    let Some(stashed) = put_back(app) else { return };
    let tab = app.tab_mut();
    tab.composer.reset();
    tab.composer.restore(stashed);
    tab.conversation.edit_queue(QueueEdit::Hold(false));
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

pub fn manage(app: &mut App, _: &str) {
    let items =
        |messages: Vec<Message>| messages.into_iter().map(|it| Item::new(it.clone(), label(&it))).collect::<Vec<_>>();
    let change = move |direction: isize| {
        move |picker: &mut Picker<Message>, app: &mut App| {
            let mut messages: Vec<Message> = app.tab().conversation.queue().waiting().cloned().collect();
            let Some(at) = picker.list.chosen().and_then(|chosen| messages.iter().position(|it| it.id == chosen.id))
            else {
                return Outcome::Stay;
            };
            let message = messages.remove(at);
            let to = at.saturating_add_signed(direction).min(messages.len());
            if direction == 0 {
                app.job(
                    crate::jobs::drafts::Remember(crate::jobs::drafts::HistoryKind::Prompt, message.text),
                    |_, _| {},
                );
                app.conversation().edit_queue(QueueEdit::Remove(message.id));
            } else if to != at {
                app.conversation().edit_queue(QueueEdit::Move { id: message.id.clone(), earlier: direction < 0 });
                messages.insert(to, message);
            } else {
                return Outcome::Stay;
            }
            picker.set_items(items(messages));
            picker.list.choose(to);
            Outcome::Stay
        }
    };
    let picker = Picker::new("Queue", items(app.tab().conversation.queue().waiting().cloned().collect()), |_, _| {});
    let picker = picker.action("enter", "edit", |picker, app| {
        picker.list.chosen().cloned().into_iter().for_each(|message| begin(app, message));
        Outcome::Close
    });
    let picker = picker.action("shift-up", "earlier", change(-1)).action("shift-down", "later", change(1)).action(
        "delete",
        "drop",
        change(0),
    );
    app.open(picker.when_empty("Nothing is queued."));
}
