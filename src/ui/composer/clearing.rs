//! Ctrl+C: it clears the draft in a way that can be undone, and only a second press quits.

use crossterm::event::KeyEvent;

use super::keys::{SECOND_PRESS, edit};
use super::{Composer, history, queue};
use crate::conversation::Level;
use crate::jobs::drafts::Draft;
use crate::ui::editor::is_undo;
use crate::ui::{App, lifecycle};

/// The editor's undo knows only the text, and not the images or shell mode.
pub struct Cleared {
    draft: Draft,
    /// The editor's, just after the clearing.
    revision: u64,
}

pub fn clear(app: &mut App, _: &str) {
    if app.tab().composer.is_editing_queue() {
        return queue::finish(app);
    }
    let (again, press) = (format!("{} again to quit.", app.keymap.hint("clear-draft")), app.keyboard.presses);
    let was_warned = app.tab_mut().composer.warned_at.replace(press) == Some(press.wrapping_sub(1));
    if !app.tab().composer.is_empty() {
        history::remember(app);
        edit(app, |app| {
            let composer = &mut app.tab_mut().composer;
            let draft = composer.draft();
            composer.editor.clear();
            (composer.images, composer.shell) = (Vec::new(), None);
            composer.cleared = (!draft.is_empty()).then(|| Cleared { draft, revision: composer.editor.revision() });
        });
        app.flash(Level::Info, format!("Cleared: ↑ brings it back. {again}"));
    } else if was_warned && app.keyboard.is_second_press(SECOND_PRESS) {
        lifecycle::quit(app, "");
    } else if app.tab().conversation.is_busy() {
        app.flash(Level::Info, format!("{again} {} stops the turn.", app.keymap.hint("interrupt")));
    } else {
        app.flash(Level::Info, again);
    }
}

/// Puts the cleared draft back into an empty composer, and says whether there was one.
pub fn bring_back(composer: &mut Composer) -> bool {
    let is_empty = composer.is_empty();
    let Some(Cleared { draft, revision }) = composer.cleared.take_if(|_| is_empty) else { return false };
    // Undoing keeps the pastes as chips.
    if revision == composer.editor.revision() && !draft.text.is_empty() {
        composer.editor.undo();
    } else {
        composer.editor.set_text(&draft.text);
    }
    (composer.images, composer.shell) = (draft.images, draft.is_shell.then_some('$'));
    true
}

/// Whether the key would undo the clearing itself, and not some later edit.
pub fn is_undone_by(composer: &Composer, key: KeyEvent) -> bool {
    let is_vims = composer.editor.mode_label() == Some("NORMAL") && key.code.is_char('u') && key.modifiers.is_empty();
    (is_undo(key) || is_vims) && composer.cleared.as_ref().is_some_and(|it| it.revision == composer.editor.revision())
}
