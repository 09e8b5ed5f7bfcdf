//! Reverting a hunk or a file from the review screen.

use super::screen::ReviewScreen;
use super::told;
use crate::conversation::Level;
use crate::jobs::review::changes::{Revert, UndoRevert};
use crate::text::Hunk;
use crate::ui::App;

impl ReviewScreen {
    pub fn revert_hunk(&mut self, app: &mut App) {
        let Some(pane) = self.pane() else { return };
        match pane.hunk_at(pane.cursor).map(|hunk| pane.diff.hunks()[hunk].clone()) {
            None => app.flash(Level::Info, "The cursor is in no hunk. X reverts the whole file."),
            hunk => self.revert(app, hunk),
        }
    }

    pub fn revert(&mut self, app: &mut App, hunk: Option<Hunk>) {
        let file = self.shown.as_ref().and_then(|(file, _)| file.change.clone());
        let Some((review, file)) = self.review().cloned().zip(file) else { return };
        let done =
            format!("Reverted {}{}. u undoes it.", if hunk.is_some() { "a hunk of " } else { "" }, file.path.display());
        self.is_occupied = true;
        self.job(app, Revert { subject: self.subject.clone(), review, file, hunk }, |screen, app, outcome| {
            if told(app, "revert", outcome).is_some() {
                app.flash(Level::Info, done);
            }
            screen.is_occupied = false;
            screen.refresh(app);
        });
    }

    pub fn undo_revert(&mut self, app: &mut App) {
        self.is_occupied = true;
        self.job(app, UndoRevert(self.subject.clone()), |screen, app, outcome| {
            if let Some(outcome) = told(app, "undo", outcome) {
                let names: Vec<_> = outcome.changed.iter().map(|path| path.display().to_string()).collect();
                match outcome.left_alone.first() {
                    Some(file) => app.flash(Level::Error, format!("Could not undo: {file}")),
                    None if names.is_empty() => app.flash(Level::Info, "What was reverted is back already."),
                    None => app.flash(Level::Info, format!("Undid the revert of {}.", names.join(" and "))),
                }
            }
            screen.is_occupied = false;
            screen.refresh(app);
        });
    }
}
