//! Keeps a key that was meant for something else from answering a question.

use std::time::{Duration, Instant};

use crate::conversation::Level;
use crate::ui::App;

/// Nobody reads a question and answers it in less.
const READING_TIME: Duration = Duration::from_millis(500);
/// The first repeat of a held key looks like a fresh press. Only the second, which comes within this, gives it away.
const REPEAT_WAIT: Duration = Duration::from_millis(120);

#[derive(Clone, Copy, Debug, Default)]
pub struct Guard {
    in_view_since: Option<Instant>,
}

impl Guard {
    /// Called whenever the question is drawn. The first time, it arranges a frame for when keys start to count.
    pub fn shown(self, app: &mut App) -> Self {
        if self.in_view_since.is_none() {
            app.after(READING_TIME, |_| {});
        }
        Self { in_view_since: self.in_view_since.or(Some(app.now)) }
    }

    /// The question has changed or gone out of view, so it must be read again.
    pub fn reset(&mut self) {
        self.in_view_since = None;
    }

    pub fn has_been_read(self, app: &App) -> bool {
        self.in_view_since.is_some_and(|since| app.now.duration_since(since) >= READING_TIME)
    }

    /// Whether the key being handled may answer.
    pub fn admits(self, app: &App) -> bool {
        self.has_been_read(app) && !app.keyboard.is_repeat()
    }
}

/// Grants something in a moment, unless more input shows that the key was held or was part of a paste.
pub fn confirm_unless_held(app: &mut App, grant: impl FnOnce(&mut App) + 'static) {
    let presses = app.keyboard.presses;
    app.after(REPEAT_WAIT, move |app| {
        if app.keyboard.presses == presses {
            grant(app);
        } else {
            app.flash(Level::Info, "Not answered, since more keys followed. Press Enter once.");
        }
    });
}
