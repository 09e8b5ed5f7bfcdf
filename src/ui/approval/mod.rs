//! The card for a request from Codex. No letter or digit answers it: those go to the composer.

mod draw;
mod form;

use std::time::Instant;

use crossterm::event::{KeyCode, KeyEvent};

pub use draw::{draw, hints};

use super::widgets::{Guard, Pager, confirm_unless_held, is_plain};
use super::{App, composer};
use crate::conversation::{Answer, ConversationId, Request};
use crate::protocol::RequestId;
use form::Form;

pub struct Card {
    pub pager: Pager,
    request: RequestId,
    appeared: Instant,
    guard: Guard,
    chosen: usize,
    /// The lasting grant that is being confirmed.
    confirming: Option<usize>,
    form: Form,
}

impl Card {
    fn new(request: &Request, now: Instant) -> Self {
        let mut pager = Pager::default();
        pager.go_to_start();
        let mut card = Self {
            pager,
            request: request.id.clone(),
            appeared: now,
            guard: Guard::default(),
            chosen: 0,
            confirming: None,
            form: Form::default(),
        };
        card.chosen = card.form.first_choice(request);
        card
    }

    /// Whether it has been in view long enough for a key to answer it.
    pub fn has_been_read(&self, app: &App) -> bool {
        self.guard.has_been_read(app)
    }

    fn choice_count(&self, request: &Request) -> usize {
        match self.confirming {
            Some(_) => 2,
            None if request.fields.is_empty() => request.choices.len(),
            None => self.form.choices(request).len(),
        }
    }
}

/// Gives each tab a card for its oldest request. A card that is out of view must be read afresh.
pub fn follow_requests(app: &mut App) {
    for (index, tab) in app.tabs.iter_mut().enumerate() {
        let oldest = tab.conversation.requests().next();
        if oldest.map(|request| &request.id) != tab.card.as_ref().map(|card| &card.request) {
            tab.card = oldest.map(|request| Card::new(request, app.now));
        }
        if index != app.active || !app.layers.is_empty() || tab.composer.is_completing() {
            tab.card.iter_mut().for_each(|card| card.guard.reset());
        }
    }
}

/// Another program had the terminal, and a key meant for that may still be coming.
pub fn come_back(app: &mut App) {
    app.tabs.iter_mut().flat_map(|tab| &mut tab.card).for_each(|card| card.guard.reset());
}

/// Whether the card took the key.
pub fn key(app: &mut App, key: KeyEvent) -> bool {
    let Some(may_answer) = app.tab().card.as_ref().map(|card| card.guard.admits(app)) else { return false };
    let tab = app.tab_mut();
    let (Some(card), Some(request)) = (&mut tab.card, tab.conversation.requests().next()) else { return false };
    let count = card.choice_count(request).max(1);
    // While a secret is asked for, nothing that is typed may reach the draft.
    let is_secret = card.form.secret(request).is_some();
    let (is_empty, is_plain_key) = (is_secret || tab.composer.is_empty(), key.modifiers.is_empty());
    let has_arrows = is_plain_key
        && (is_empty || tab.composer.editor.line_count() == 1 && matches!(key.code, KeyCode::Up | KeyCode::Down));
    match key.code {
        _ if tab.composer.is_editing_queue() && !is_secret => return false,
        KeyCode::Left | KeyCode::Up if has_arrows => card.chosen = (card.chosen + count - 1) % count,
        KeyCode::Right | KeyCode::Down if has_arrows => card.chosen = (card.chosen + 1) % count,
        // At either end of the card, paging goes on into the transcript.
        KeyCode::PageUp if !card.pager.shows_start() => card.pager.page(-1),
        KeyCode::PageDown if !card.pager.shows_end() && tab.view.pager.is_following() => card.pager.page(1),
        KeyCode::Home if is_empty && is_plain_key => card.pager.go_to_start(),
        KeyCode::End if is_empty && is_plain_key => card.pager.go_to_end(),
        KeyCode::Esc if !may_answer => {}
        KeyCode::Esc if card.confirming.is_some() => {
            card.chosen = card.confirming.take().unwrap_or(0);
            card.guard.reset();
        }
        KeyCode::Esc => tab.conversation.answer(&card.request, &Answer::Stop),
        KeyCode::Enter if is_secret && may_answer => form::enter(app, false),
        KeyCode::Enter | KeyCode::Tab if is_secret => {}
        _ if is_plain(key, KeyCode::Enter) => return enter(app, may_answer),
        _ => return card.form.secret(request).is_some_and(|field| field.key(key)),
    }
    true
}

/// A secret answer is pasted into the card's own masked field.
pub fn paste(app: &mut App, text: &str) -> bool {
    let tab = app.tab_mut();
    let field =
        tab.card.as_mut().zip(tab.conversation.requests().next()).and_then(|(card, request)| card.form.secret(request));
    field.map(|field| field.insert(text.trim())).is_some()
}

/// Whether the draft is an answer to the card: plain words, begun after it appeared.
fn is_draft_for_card(app: &App) -> bool {
    let (composer, card) = (&app.tab().composer, app.tab().card.as_ref());
    card.zip(composer.typed_since).is_some_and(|(card, since)| since > card.appeared)
        && composer.shell.is_none()
        && !composer.is_empty()
        && composer::slash_command(composer.editor.first_line()).is_none()
}

fn enter(app: &mut App, may_answer: bool) -> bool {
    let has_words = is_draft_for_card(app);
    if !has_words && !app.tab().composer.is_empty() {
        return false;
    }
    if !may_answer {
        return true;
    }
    let tab = app.tab_mut();
    let (Some(card), Some(request)) = (&mut tab.card, tab.conversation.requests().next()) else { return true };
    let id = card.request.clone();
    if card.form.takes_typing(request) || !request.fields.is_empty() && !has_words {
        form::enter(app, has_words);
    } else if has_words {
        if let Some(words) = composer::take_message(app) {
            app.conversation().reject_with(&id, words);
        }
    } else {
        match (card.confirming, card.chosen) {
            (Some(grant), 0) => answer_with(request.choices[grant].answer.clone(), id, app),
            (Some(grant), _) => (card.chosen, card.confirming, card.guard) = (grant, None, Guard::default()),
            (None, chosen) if request.choices[chosen].grant.is_some() => {
                (card.chosen, card.confirming, card.guard) = (0, Some(chosen), Guard::default());
                card.pager.go_to_start();
            }
            (None, chosen) => answer_with(request.choices[chosen].answer.clone(), id, app),
        }
    }
    true
}

fn answer_with(answer: Answer, request: RequestId, app: &mut App) {
    let tab: ConversationId = app.tab().id;
    let is_refusal = matches!(answer, Answer::Decline | Answer::Stop);
    let send =
        move |app: &mut App| app.tab_by_id(tab).into_iter().for_each(|tab| tab.conversation.answer(&request, &answer));
    if is_refusal { send(app) } else { confirm_unless_held(app, send) }
}
