//! What Enter and Tab do with the draft.

use super::{completion, history, queue};
use crate::conversation::{Action, Level, Message};
use crate::ui::{App, commands, extras};

pub fn send(app: &mut App) {
    let tab = app.tab_mut();
    if !tab.composer.is_empty() {
        submit(app, Action::Send);
    } else if !tab.conversation.is_busy() && tab.conversation.queue().waiting().next().is_some() {
        tab.conversation.release_queue();
    } else if tab.view.has_focus() {
        commands::named("fold").into_iter().for_each(|fold| (fold.run)(app, ""));
    }
}

pub fn queue(app: &mut App) {
    if app.tab().composer.shell.is_some() {
        completion::complete_path(app);
    } else {
        submit(app, if app.tab().conversation.is_busy() { Action::Queue } else { Action::Send });
    }
}

fn submit(app: &mut App, action: fn(Message) -> Action) {
    if app.tab().composer.is_editing_queue() {
        return queue::finish(app);
    }
    let text = app.tab().composer.editor.text();
    if let Some(mark) = app.tab().composer.shell {
        if !text.trim().is_empty() && may_send(app) {
            history::remember(app);
            let composer = &mut app.tab_mut().composer;
            let images = std::mem::take(&mut composer.images);
            composer.reset();
            (composer.images, composer.sent_line) = (images, Some(format!("${}", text.trim())));
            let may_be_skill = mark == '$' && !text.starts_with(char::is_whitespace);
            act(app, Action::Shell { line: text.trim().to_owned(), may_be_skill });
        }
    } else if let Some((name, argument)) = slash_command(&text) {
        run_command(app, name, argument, action);
    } else if let Some(message) = take_message(app) {
        act(app, action(message));
    }
}

/// Empties the composer into a message, unless that could not be sent: then it says why, and keeps the draft.
pub fn take_message(app: &mut App) -> Option<Message> {
    let composer = &app.tab().composer;
    let message = Message::new(composer.editor.text().trim_end()).with_images(composer.images.clone());
    if let Some(problem) = message.problem() {
        app.flash(Level::Error, problem);
        return None;
    }
    if message.is_empty() || !may_send(app) {
        return None;
    }
    history::remember(app);
    app.tab_mut().composer.reset();
    Some(message)
}

/// Whatever is sent while the thread opens waits for it.
fn may_send(app: &mut App) -> bool {
    use crate::conversation::Phase::{AskingTrust, Opening};
    matches!(app.tab().conversation.phase(), Opening | AskingTrust(_)) || app.require_open_thread()
}

fn act(app: &mut App, action: Action) {
    let tab = app.tab_mut();
    tab.view.dismiss();
    tab.view.pager.go_to_end();
    tab.conversation.act(action);
}

/// A first word that is a path, such as `/var/log/app.log`, is no command.
pub fn slash_command(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('/')?;
    let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "-_:".contains(letter));
    is_name.then(|| (name, argument.trim()))
}

pub(super) fn run_command(app: &mut App, name: &str, argument: &str, action: fn(Message) -> Action) {
    match commands::named(name).filter(|command| !command.is_key_only) {
        Some(command) if command.argument.is_none() && !argument.is_empty() => {
            app.flash(
                Level::Warning,
                format!("/{} takes nothing after it. To send this as a message, start it with a space.", command.name),
            );
        }
        Some(command) => {
            let draft = app.tab().composer.editor.text();
            let (id, composer) = (app.tab().id, &mut app.tab_mut().composer);
            composer.editor.reset();
            composer.completion.close();
            (command.run)(app, argument);
            // A command that refuses its argument leaves it to be mended.
            let was_refused = !argument.is_empty() && matches!(app.flash, Some((Level::Warning | Level::Error, ..)));
            if let Some(tab) = app.tab_by_id(id).filter(|tab| was_refused && tab.composer.editor.is_empty()) {
                tab.composer.editor.set_text(&draft);
            }
        }
        None if app.tab().conversation.names_skill(name) => {
            app.tab_mut().composer.editor.set_text(&format!("${name} {argument}"));
            take_message(app).into_iter().for_each(|message| act(app, action(message)));
        }
        None => {
            let unknown = || format!("There is no command /{name}. To send this as a message, start it with a space.");
            app.flash(Level::Warning, extras::left_out(name).unwrap_or_else(unknown));
        }
    }
}
