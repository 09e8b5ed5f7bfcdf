//! The text field behind the composer and every one-line input.
//!
//! Positions are byte offsets into the visible text, in which a large paste is one character (see `chips`).

mod chips;
mod field;
mod keys;
mod layout;
mod motion;
#[cfg(test)]
mod tests;
mod view;
mod vim;

use std::borrow::Cow;
use std::ops::Range;

use crossterm::event::{KeyEvent, KeyEventKind};

use chips::Chips;
use field::{Field, Run};
pub use keys::{is_undo, typed_character};
pub use view::Look;
use view::View;
use vim::Vim;

/// Every edit wraps the visible text again, so text that would take it past this size becomes a chip.
pub const MAX_VISIBLE_BYTES: usize = 60_000;
/// A paste longer than either of these would bury the words typed around it.
const MAX_PLAIN_PASTE_CHARACTERS: usize = 1_000;
const MAX_PLAIN_PASTE_LINES: usize = 12;

#[derive(Default)]
pub struct Editor {
    field: Field,
    chips: Chips,
    view: View,
    register: Register,
    vim: Option<Vim>,
    masked: bool,
}

/// What was last cut or copied.
#[derive(Default)]
struct Register {
    text: String,
    /// Whole lines, each with its line end.
    linewise: bool,
    /// The revision and cursor just after the cut. A further cut from there adds to this one.
    cut_at: Option<(u64, usize)>,
}

impl Editor {
    pub fn new() -> Self {
        Self::default()
    }

    /// A field for secrets, which draws a bullet for each character.
    pub fn masked() -> Self {
        Self { masked: true, ..Self::default() }
    }

    pub fn set_vim(&mut self, enabled: bool) {
        if enabled != self.vim.is_some() {
            self.vim = enabled.then(Vim::default);
        }
    }

    pub fn mode_label(&self) -> Option<&str> {
        self.vim.as_ref().map(Vim::label)
    }

    /// Whether Esc would end vim's insert mode or a half-typed command.
    pub fn wants_escape(&self) -> bool {
        self.vim.as_ref().is_some_and(Vim::wants_escape)
    }

    /// Whether Enter would end a search of vim's.
    pub fn wants_enter(&self) -> bool {
        self.vim.as_ref().is_some_and(Vim::is_searching)
    }

    /// What is sent: the visible text, with each chip replaced by its paste.
    pub fn text(&self) -> String {
        self.chips.expand(self.field.text())
    }

    pub fn is_empty(&self) -> bool {
        self.field.text().is_empty()
    }

    /// Changes with every edit.
    pub fn revision(&self) -> u64 {
        self.field.revision()
    }

    /// For spotting a prefix, not for showing or sending: a chip is one private-use character in it.
    pub fn first_line(&self) -> &str {
        let text = self.field.text();
        &text[..motion::line_end(text, 0)]
    }

    pub fn line_count(&self) -> usize {
        self.field.line_count()
    }

    pub fn cursor_at_end(&self) -> bool {
        self.field.cursor() == self.field.text().len()
    }

    /// Leaves vim's normal mode.
    pub fn start_inserting(&mut self) {
        if let Some(vim) = &mut self.vim {
            *vim = Vim::default();
        }
    }

    /// The text from the last white space or chip up to the cursor.
    pub fn word_before_cursor(&self) -> &str {
        let before = &self.field.text()[..self.field.cursor()];
        &before[before.trim_end_matches(|c: char| !c.is_whitespace() && !chips::is_chip(c)).len()..]
    }

    /// Returns whether the key was used. Enter, Tab, Ctrl+C and Esc outside vim never are. Nor are Up on the first
    /// row, Down on the last, and keys that move or delete while the field is empty.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        if key.kind == KeyEventKind::Release {
            return false;
        }
        let used = match self.vim.take() {
            Some(mut vim) => {
                let used = vim.key(self, key);
                self.vim = Some(vim);
                used
            }
            None => self.plain_key(key, Run::Erasing),
        };
        self.settle_cursor();
        used
    }

    /// Replaces everything, as one step to undo, and puts the cursor at the end.
    pub fn set_text(&mut self, text: &str) {
        self.write(0..self.field.text().len(), text, Run::Alone);
    }

    pub fn insert(&mut self, text: &str) {
        self.write(self.field.selection(), text, Run::Alone);
    }

    pub fn newline(&mut self) {
        self.write(self.field.selection(), "\n", Run::Typing);
    }

    pub fn replace_word_before_cursor(&mut self, text: &str) {
        let cursor = self.field.cursor();
        self.write(cursor - self.word_before_cursor().len()..cursor, text, Run::Alone);
    }

    /// Inserts text, as one chip if it is large.
    pub fn paste(&mut self, text: &str) {
        let text = with_line_feeds(text);
        let is_large =
            text.chars().nth(MAX_PLAIN_PASTE_CHARACTERS).is_some() || text.lines().nth(MAX_PLAIN_PASTE_LINES).is_some();
        if is_large && !self.masked {
            self.write_chip(self.field.selection(), text.into_owned());
        } else {
            self.insert(&text);
        }
    }

    pub fn chip_at_cursor(&self) -> bool {
        self.chips.beside(self.field.text(), self.field.cursor()).is_some()
    }

    /// Replaces the chip beside the cursor by its text, unless that would pass [`MAX_VISIBLE_BYTES`].
    pub fn open_chip(&mut self) -> bool {
        match self.chips.beside(self.field.text(), self.field.cursor()) {
            Some((range, text)) if self.can_show(&range, text) => self.field.replace(range, text, Run::Alone),
            _ => return false,
        }
        self.settle_cursor();
        true
    }

    /// Empties the field, as a step to undo.
    pub fn clear(&mut self) {
        self.set_text("");
    }

    /// Empties the field and forgets its undo steps. What was last cut can still be put back, unless it is a secret.
    pub fn reset(&mut self) {
        self.field.reset();
        if self.masked {
            self.register = Register::default();
        }
        self.register.text = self.chips.keep_only(&self.register.text);
        self.start_inserting();
    }

    pub fn undo(&mut self) {
        self.field.undo();
        self.settle_cursor();
    }

    pub fn redo(&mut self) {
        self.field.redo();
        self.settle_cursor();
    }

    /// The way in for all text from outside.
    fn write(&mut self, range: Range<usize>, text: &str, run: Run) {
        let text = with_line_feeds(text);
        if self.can_show(&range, &text) {
            self.field.replace(range, &text, run);
            self.settle_cursor();
        } else {
            self.write_chip(range, text.into_owned());
        }
    }

    fn write_chip(&mut self, range: Range<usize>, text: String) {
        let visible = self.chips.add(text);
        self.field.replace(range, &visible, Run::Alone);
        self.settle_cursor();
    }

    /// Short text always fits, so that typing goes on in a full field.
    fn can_show(&self, replaced: &Range<usize>, text: &str) -> bool {
        text.len() <= MAX_PLAIN_PASTE_CHARACTERS.max(self.room() + replaced.len()) && !text.contains(chips::is_chip)
    }

    fn room(&self) -> usize {
        MAX_VISIBLE_BYTES.saturating_sub(self.field.text().len())
    }

    /// In vim's normal mode the cursor rests on a character, not after the last one of a line.
    fn settle_cursor(&mut self) {
        if self.vim.as_ref().is_some_and(|vim| !vim.is_inserting()) {
            let (text, cursor) = (self.field.text(), self.field.cursor());
            if cursor == motion::line_end(text, cursor) && cursor > motion::line_start(text, cursor) {
                self.nudge_cursor(motion::previous(text, cursor));
            }
        }
    }
}

/// Terminals send the line ends of a paste as CR, and files bring CRLF.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once('\r') else { return text.into() };
    let mut result = String::with_capacity(text.len());
    result.push_str(first);
    for part in rest.split('\r') {
        if !part.starts_with('\n') {
            result.push('\n');
        }
        result.push_str(part);
    }
    result.into()
}
