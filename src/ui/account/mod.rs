//! Signing in, providers and usage limits.

mod card;
mod endpoint;
mod limits;
mod login;
mod providers;

pub use limits::footer as limits;
pub use login::notified;

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Signal};
use crate::text::{Ink, Row};

pub const COMMANDS: &[Command] = &[
    Command::new("login", "Sign in to Codex, or give a gateway a new key", login::command),
    Command::new("logout", "Sign out of Codex", login::log_out),
    Command::new("providers", "Choose, add or edit a provider of models", providers::open).aliases(&["provider"]),
    Command::new("at-reset", "Go on by itself when the usage limit resets, or do not", limits::toggle_wait),
];

#[derive(Default)]
pub struct State {
    /// The browser or device-code login that is under way.
    attempt: Option<login::Attempt>,
}

pub fn signalled(app: &mut App, id: ConversationId, signal: &Signal) {
    // A tab in the background says what it needs once it is looked at.
    match signal {
        _ if id != app.tab().id => {}
        Signal::SignInNeeded if app.tab().conversation.provider().uses_login => card::open_unprompted(app),
        Signal::SignInNeeded => endpoint::offer_new_key(app),
        Signal::SignedIn => {
            app.close::<card::Card>();
            app.close::<endpoint::KeyOffer>();
        }
        Signal::LimitReached => limits::offer_wait(app),
        _ => {}
    }
}

/// Asks Codex afresh for what the status page shows.
pub fn refresh(app: &mut App) {
    app.conversation().refresh_limits();
}

/// For the row above the composer.
pub fn waiting_note(app: &App) -> Option<Row> {
    let conversation = &app.tab().conversation;
    let is_stuck = conversation.account().waits_for_sign_in() && conversation.turn().is_none();
    let sign_in =
        || Row::of("/login", Ink::Text).with(" signs in, and /providers has the other ways to a model.", Ink::Muted);
    is_stuck.then(sign_in).or_else(|| limits::waiting_note(conversation)).filter(|_| app.layers.is_empty())
}

pub fn status_lines(app: &App) -> Vec<(String, Row)> {
    let conversation = &app.tab().conversation;
    let account = match conversation.account() {
        account if account.needs_sign_in() => Some("not signed in".to_owned()),
        account => account.identity().map(|identity| format!("{identity}{}", login::how_long(conversation))),
    };
    let account = account.map(|account| ("Account".to_owned(), Row::of(account, Ink::Text)));
    account.into_iter().chain(limits::status_lines(conversation)).collect()
}

/// Puts a question that came by itself under whatever the user has open, so that it takes none of that one's keys.
fn open_beneath(app: &mut App, layer: impl super::layer::Layer) {
    app.layers.insert(0, Box::new(layer));
}
