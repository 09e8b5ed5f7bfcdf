//! Naming, archiving and deleting a thread.

use super::strip::label;
use super::{overview, tabs};
use crate::conversation::{ConversationId, Level};
use crate::jobs::threads::DeleteForGood;
use crate::protocol::management::ArchiveThread;
use crate::protocol::{CallError, RenameThread};
use crate::text;
use crate::ui::App;
use crate::ui::review::with_subject;
use crate::ui::widgets::{Dialog, Prompt};

pub fn rename(app: &mut App, name: &str) {
    if !app.require_open_thread() {
        return;
    }
    let (id, conversation) = (app.tab().id, &app.tab().conversation);
    let Some(thread) = conversation.thread().cloned() else { return };
    let set = move |app: &mut App, name: String| {
        let name = text::clean(&name).trim().to_owned();
        if name.is_empty() {
            return Err("A name cannot be empty.".to_owned());
        }
        app.call_for(id, RenameThread { thread_id: thread.id.clone(), name }, |app, outcome| {
            if let Err(error) = outcome {
                app.flash(Level::Error, format!("Codex could not rename the thread: {error}"));
            }
        });
        Ok(())
    };
    if set(app, name.to_owned()).is_err() {
        app.open(Prompt::new("Name this thread", set).text(thread.name.as_deref().unwrap_or_default()));
    }
}

pub fn archive(app: &mut App, _: &str) {
    let (id, conversation) = (app.tab().id, &app.tab().conversation);
    if !conversation.is_busy() && conversation.running_commands().is_empty() {
        return end(app, id);
    }
    let dialog = Dialog::new("Stop and archive this thread?", "Its work and its commands end. Its history is kept.");
    app.open(dialog.choice("Cancel", |_| {}).choice("Stop and archive", move |app| end(app, id)));
}

/// Stops the tab's work and its commands, archives its thread and closes it.
pub fn end(app: &mut App, id: ConversationId) {
    let Some(thread_id) = saved_thread(app, id, "archive") else { return };
    app.tab_by_id(id).into_iter().for_each(|tab| tab.conversation.interrupt());
    app.call_for(id, ArchiveThread { thread_id: thread_id.clone() }, move |app, outcome| match outcome {
        Ok(_) => {
            overview::archived(app, &thread_id);
            tabs::remove(app, id);
            app.flash(Level::Info, "Archived. /resume lists it among the archived threads.");
        }
        Err(error) => app.flash(Level::Error, format!("Codex could not archive the thread: {error}")),
    });
}

pub fn delete(app: &mut App, _: &str) {
    let id = app.tab().id;
    if saved_thread(app, id, "delete").is_none() {
        return;
    }
    let body = format!(
        "{}\nIts work stops and its history is lost for good. The files that it changed stay as they are.",
        label(app.tab(), &app.tabs)
    );
    let dialog = Dialog::new("Delete this thread?", &body).warning().choice("Cancel", |_| {});
    app.open(dialog.choice("Delete it", move |app| {
        app.tab_by_id(id).into_iter().for_each(|tab| tab.conversation.interrupt());
        with_subject(app, id, move |app, subject| app.job(DeleteForGood(subject), move |app, it| deleted(app, id, it)));
    }));
}

fn deleted(app: &mut App, id: ConversationId, outcome: anyhow::Result<()>) {
    let Err(error) = outcome else {
        tabs::remove(app, id);
        return app.flash(Level::Info, "Deleted.");
    };
    let Some(tab) = app.tab_by_id(id) else { return };
    let problem = match error.downcast_ref::<CallError>().is_some_and(|error| error.mentions("forked history")) {
        true => "This thread cannot be deleted while a fork of it exists. /archive puts it away.".to_owned(),
        false => format!("Could not delete the thread: {error:#}"),
    };
    tab.conversation.notice(Level::Error, &problem);
    tab.conversation.reopen();
}

fn saved_thread(app: &mut App, id: ConversationId, verb: &str) -> Option<String> {
    let conversation = &app.tab_by_id(id)?.conversation;
    let thread = conversation.thread_id().filter(|_| conversation.is_saved()).map(str::to_owned);
    if thread.is_none() {
        app.flash(
            Level::Info,
            format!("Nothing of this tab is saved, so there is nothing to {verb}. /close closes it."),
        );
    }
    thread
}
