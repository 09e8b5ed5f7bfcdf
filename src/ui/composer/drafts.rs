//! Keeps every tab's draft in the store, and takes up one that an earlier run left.

use std::time::Duration;

use super::{completion, queue};
use crate::conversation::{Action, Body, ConversationId, Level, Message, Phase, QueueEdit, Target};
use crate::jobs::drafts::{AdoptDraft, Draft, DraftPlace, SaveDraft};
use crate::ui::App;
use crate::ui::tab::Tab;

/// The most typing that a kill can cost.
const SAVE_AFTER: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Saving {
    /// Where the draft was last saved, and what it looked like then.
    place: Option<DraftPlace>,
    text: (u64, usize, bool),
    undelivered: usize,
    is_due: bool,
    has_adopted: bool,
    has_failed: bool,
}

pub fn keep_drafts(app: &mut App) {
    queue::hold_while_edited(app);
    completion::follow_skills(app);
    for index in 0..app.tabs.len() {
        let tab = &mut app.tabs[index];
        let (id, saving) = (tab.id, &tab.composer.saving);
        let knows_its_home =
            tab.conversation.options().target == Target::New || tab.conversation.phase() != &Phase::Opening;
        let has_moved = saving.place.as_ref().is_some_and(|place| *place != self::place(tab));
        let has_changed = saving.text != fingerprint(tab);
        if !saving.has_adopted && knows_its_home {
            tab.composer.saving.has_adopted = true;
            let job = AdoptDraft(place(tab));
            app.job(job, move |app, draft| draft.into_iter().flatten().for_each(|draft| adopt(app, id, draft)));
        } else if has_moved || saving.undelivered != undelivered(tab).count() || has_changed && tab.composer.is_empty()
        {
            save_draft(app, id, false);
        } else if has_changed && !std::mem::replace(&mut tab.composer.saving.is_due, true) {
            app.after(SAVE_AFTER, move |app| save_draft(app, id, false));
        }
    }
}

/// `is_released` says that the tab is closing.
pub fn save_draft(app: &mut App, id: ConversationId, is_released: bool) {
    let Some(tab) = app.tab_by_id(id) else { return };
    let is_queued = |message: &Message| tab.conversation.queue().waiting().any(|queued| queued.id == message.id);
    let edited = queue::edited(&tab.composer).filter(|message| !message.is_empty());
    let (queued, unqueued): (Vec<Message>, Vec<Message>) = edited.into_iter().partition(is_queued);
    queued.into_iter().for_each(|message| tab.conversation.edit_queue(QueueEdit::Replace(message)));
    if is_released && tab.composer.holds_queue {
        tab.conversation.edit_queue(QueueEdit::Hold(false));
    }
    let written = tab.composer.editing.as_ref().map_or_else(|| tab.composer.draft(), |editing| editing.stashed.clone());
    let draft = Draft { undelivered: undelivered(tab).cloned().chain(unqueued).collect(), ..written };
    let (place, text, count) = (place(tab), fingerprint(tab), undelivered(tab).count());
    let saving = &mut tab.composer.saving;
    (saving.text, saving.undelivered, saving.is_due) = (text, count, false);
    let earlier = std::mem::replace(&mut saving.place, (!draft.is_empty()).then(|| place.clone()));
    if earlier.is_none() && draft.is_empty() {
        return;
    }
    let moved_from = earlier.filter(|earlier| *earlier != place);
    app.job(SaveDraft { draft, place, moved_from, is_released }, move |app, saved| {
        if let (Err(error), Some(tab)) = (saved, app.tab_by_id(id))
            && !std::mem::replace(&mut tab.composer.saving.has_failed, true)
        {
            tab.conversation.notice(Level::Warning, &format!("The draft is not being saved: {error}"));
        }
    });
}

fn adopt(app: &mut App, id: ConversationId, draft: Draft) {
    let Some(tab) = app.tab_by_id(id) else { return };
    tab.composer.saving.place.get_or_insert(DraftPlace { home: home(&tab.conversation), tab: id.0 });
    let has_arrived = |message: &Message| {
        let is_echo = |body: &Body| matches!(body, Body::Prompt { message_id: Some(id), .. } if *id == message.id);
        tab.conversation.transcript().iter().any(|(_, entry)| is_echo(&entry.body))
            || tab.conversation.queue().messages.iter().any(|queued| queued.id == message.id)
    };
    let mut lost: Vec<Message> = draft.undelivered.iter().filter(|message| !has_arrived(message)).cloned().collect();
    if tab.conversation.turn().is_some() && tab.conversation.options().target != Target::New {
        tab.conversation.await_echo(std::mem::take(&mut lost));
    }
    if lost.is_empty() && tab.composer.is_empty() {
        tab.composer.restore(draft);
    } else {
        lost.push(
            Message::new(if draft.is_shell { format!("${}", draft.text) } else { draft.text })
                .with_images(draft.images),
        );
        tab.composer.take_back(&lost);
    }
    save_draft(app, id, false);
}

fn place(tab: &Tab) -> DraftPlace {
    DraftPlace { home: home(&tab.conversation), tab: tab.id.0 }
}

/// A thread that is not on disk cannot be resumed, so its draft belongs to its folder.
fn home(conversation: &crate::conversation::Conversation) -> String {
    match (&conversation.options().target, conversation.thread_id()) {
        (Target::Resume(thread), _) => thread.clone(),
        (_, Some(thread))
            if conversation.is_saved() && conversation.thread().is_some_and(|it| !it.title().is_empty()) =>
        {
            thread.to_owned()
        }
        _ => conversation.options().cwd.to_string_lossy().into_owned(),
    }
}

fn fingerprint(tab: &Tab) -> (u64, usize, bool) {
    (tab.composer.editor.revision(), tab.composer.images.len(), tab.composer.shell.is_some())
}

fn undelivered(tab: &Tab) -> impl Iterator<Item = &Message> {
    let waiting = tab.conversation.waiting().filter_map(|action| match action {
        Action::Send(message) | Action::Queue(message) => Some(message),
        _ => None,
    });
    tab.conversation.unechoed().iter().chain(waiting).filter(|message| !message.is_empty())
}
