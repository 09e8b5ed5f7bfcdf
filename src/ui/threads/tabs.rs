//! Opening, closing and going between tabs.

use crate::conversation::{ConversationId, Level, Message, State, Target};
use crate::jobs::threads::LeaveToKeeper;
use crate::protocol::RenameThread;
use crate::ui::widgets::{Dialog, Item, Picker};
use crate::ui::{App, lifecycle};

pub fn new(app: &mut App, message: &str) {
    app.open_tab(app.options_for(Target::New));
    send(app, message);
}

fn send(app: &mut App, message: &str) {
    if !message.is_empty() {
        app.conversation().send(Message::new(message));
    }
}

pub fn step(app: &mut App, by: isize) {
    let count = app.tabs.len();
    app.active = (app.active + count).saturating_add_signed(by) % count;
}

pub fn go_to(app: &mut App, number: &str) {
    match number.parse::<usize>() {
        Ok(number) if (1..=app.tabs.len()).contains(&number) => app.active = number - 1,
        _ => app.flash(Level::Warning, format!("Give the number of a tab, from 1 to {}.", app.tabs.len())),
    }
}

pub fn close(app: &mut App, _: &str) {
    let (id, conversation) = (app.tab().id, &app.tab().conversation);
    let commands = conversation.running_commands().len();
    // A sub-agent goes on under its parent, and a side question is of no use once its tab has gone.
    if conversation.parent().is_some() {
        return remove(app, id);
    } else if conversation.is_aside() || !conversation.is_saved() || !conversation.is_busy() && commands == 0 {
        return stop_and_remove(app, id);
    }
    let dialog = if conversation.is_busy() {
        let body = "Work that is left running goes on out of sight, and an approval waits. /threads comes back to it.";
        Dialog::new("This thread is still working", body)
            .choice("Leave it running", move |app| {
                leave_to_keeper(app, id);
                remove(app, id);
            })
            .choice("Stop it", move |app| stop_and_remove(app, id))
            .choice("Keep the tab", |_| {})
    } else {
        Dialog::new("Commands are still running", "They end with the tab, unless another terminal has this thread.")
            .choice("Keep the tab", |_| {})
            .choice("Close it", move |app| remove(app, id))
    };
    app.open(dialog);
}

pub fn leave_to_keeper(app: &mut App, id: ConversationId) {
    let Some(thread) = app.tab_by_id(id).and_then(|tab| tab.conversation.thread_id().map(str::to_owned)) else {
        return;
    };
    app.job(LeaveToKeeper(thread), |app, outcome| {
        if let Err(error) = outcome {
            app.flash(Level::Warning, format!("Out of sight, its queue and Quire's rules will wait: {error:#}"));
        }
    });
}

/// What was queued goes back to the draft, which is kept with the thread.
pub fn stop_and_remove(app: &mut App, id: ConversationId) {
    let Some(tab) = app.tab_by_id(id) else { return };
    tab.conversation.interrupt();
    app.threads.closing.push(id);
}

/// Closes the tabs whose work has stopped.
pub fn follow_closing(app: &mut App) {
    let is_busy = |id: &ConversationId| app.tabs.iter().any(|tab| tab.id == *id && tab.conversation.is_busy());
    for id in app.threads.closing.extract_if(.., |id| !is_busy(id)).collect::<Vec<_>>() {
        remove(app, id);
    }
}

/// Closes a tab as it is. A side question or a sub-agent leads back to the thread that it came from.
pub fn remove(app: &mut App, id: ConversationId) {
    let was_active = app.tab().id == id;
    let Some(conversation) = app.tab_by_id(id).map(|tab| &tab.conversation) else { return };
    let is_agent = conversation.parent().is_some();
    let origin = match &conversation.options().target {
        Target::Fork { thread, ephemeral: true, .. } => Some(thread.clone()),
        _ => conversation.parent().map(str::to_owned),
    };
    app.close_tab(id);
    let is_origin = |thread: Option<&str>| origin.is_some() && thread == origin.as_deref();
    if let Some(index) = app.tabs.iter().position(|tab| was_active && is_origin(tab.conversation.thread_id())) {
        app.active = index;
    }
    if is_agent {
        // Tabs share a connection, so the parent has just stopped hearing from its sub-agent too.
        app.tabs.iter_mut().for_each(|tab| tab.conversation.rejoin_agents());
    }
}

/// Codex gives the copy the same name, and then neither could be called by it.
pub fn fork(app: &mut App, _: &str) {
    let name = app.tab().conversation.thread().and_then(|thread| thread.name.clone());
    let Some((id, name)) = lifecycle::open_fork(app, false).zip(name) else { return };
    app.when_open(id, move |app| {
        if let Some(thread_id) = app.tab_by_id(id).and_then(|tab| tab.conversation.thread_id().map(str::to_owned)) {
            app.call_for(id, RenameThread { thread_id, name: format!("{name} (fork)") }, |_, _| {});
        }
    });
}

pub fn side(app: &mut App, question: &str) {
    if !app.tab().conversation.is_aside() {
        if lifecycle::open_fork(app, true).is_none() {
            return app.tab_mut().composer.take_back(&[Message::new(question)]);
        }
        let close = app.keymap.hint("close");
        let note =
            format!("A side question: Codex knows the thread so far, and nothing here is kept. {close} goes back.");
        app.conversation().notice(Level::Info, &note);
    }
    send(app, question);
}

pub fn pick_agent(app: &mut App, _: &str) {
    let conversation = &app.tab().conversation;
    let item = |agent: &crate::conversation::Agent| {
        let request = conversation.requests().find(|request| request.origin().thread_id == agent.thread);
        let state = request.map(|request| State::NeedsYou(request.why())).or(agent.working.then_some(State::Working));
        Item::new(agent.thread.clone(), &agent.name).tail(state.map(|state| state.to_string()).unwrap_or_default())
    };
    let items: Vec<_> = conversation.agents().iter().map(item).collect();
    if items.is_empty() {
        return app.flash(Level::Info, "This thread has no sub-agents.");
    }
    app.open(Picker::new("Sub-agents", items, |app, thread: String| {
        _ = app.show_thread(app.options_to_visit(&thread))
    }));
}
