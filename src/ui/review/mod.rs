//! Reviewing what changed, and rewinding it.

mod comments;
mod draw;
mod files;
mod findings;
mod keys;
mod page;
mod pane;
mod preview;
mod reverts;
mod rewind;
mod scopes;
mod screen;
mod search;

use std::fmt::Display;

pub use rewind::open_rewind;

use super::App;
use super::commands::Command;
use crate::conversation::{ConversationId, Level, Phase, Signal};
use crate::jobs::review::Subject;
use crate::jobs::review::changes::Selection;
use crate::jobs::review::rewind::Report;
use screen::ReviewScreen;

pub const COMMANDS: &[Command] = &[
    Command::new("diff", "Review the changes, comment on them and revert them", scopes::diff)
        .argument("N|thread|uncommitted|branch BASE"),
    Command::new("review", "Have Codex review the changes", findings::review).argument("instructions"),
    Command::new("rewind", "Take back turns: files, conversation or both", rewind::rewind).argument("undo"),
];

#[derive(Default)]
pub struct State {
    /// The changes that a tab's Codex was last asked to review, where `/diff` opens next.
    reviewed: Option<(ConversationId, Selection)>,
    /// The texts of reviews, until their turns end and nothing more of them can follow in the transcript.
    unkept: Vec<(ConversationId, String)>,
    /// Rewinds that are done, until their thread is open again.
    untold: Vec<(ConversationId, Report)>,
}

pub fn signalled(app: &mut App, id: ConversationId, signal: &Signal) {
    match signal {
        Signal::Reviewed(review) => app.review.unkept.push((id, review.clone())),
        Signal::TurnEnded(_) => {
            findings::keep(app, id);
            app.with_layer(ReviewScreen::refresh);
        }
        Signal::Phase if app.tab_by_id(id).is_some_and(|tab| *tab.conversation.phase() == Phase::Ready) => {
            rewind::tell(app, id);
            rewind::tell_if_cut_short(app, id);
        }
        Signal::TurnStarted | Signal::FilesRecorded | Signal::Cleared => {
            app.with_layer(ReviewScreen::refresh);
        }
        _ => {}
    }
}

pub fn with_subject(app: &mut App, id: ConversationId, then: impl FnOnce(&mut App, Subject) + 'static) {
    let Some(conversation) = app.tab_by_id(id).map(|tab| &tab.conversation) else { return };
    let thread = conversation.thread_id().filter(|_| conversation.is_saved()).map(str::to_owned);
    let cwd = conversation.cwd().to_owned();
    app.with_client(id, move |app, client| then(app, Subject { client, thread, cwd }));
}

/// The value, or else nothing and a word of what could not be done.
fn told<T>(app: &mut App, what: &str, outcome: Result<T, impl Display>) -> Option<T> {
    outcome.inspect_err(|error| app.flash(Level::Error, format!("Could not {what}: {error:#}"))).ok()
}
