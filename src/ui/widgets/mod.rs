//! The pieces that every feature draws with.

mod canvas;
mod dialog;
mod guard;
mod hints;
mod list;
mod pager;
mod part;
mod paths;
mod picker;
mod prompt;
mod sheet;
mod shown_rows;

pub use canvas::Canvas;
pub use dialog::{Dialog, choice_rows};
pub use guard::{Guard, confirm_unless_held};
pub use hints::Hints;
pub use list::{Item, List};
pub use pager::{Line, Pager, Place, Spot};
pub use part::{Content, Label, Part};
pub use paths::{ago, short_path};
pub use picker::Picker;
pub use prompt::Prompt;
pub use sheet::Sheet;
pub use shown_rows::ShownRows;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub fn is_ctrl(key: KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
}

pub fn is_plain(key: KeyEvent, code: KeyCode) -> bool {
    key.code == code && key.modifiers.is_empty()
}

/// Esc, or Ctrl+C.
pub fn is_cancel(key: KeyEvent) -> bool {
    key.code == KeyCode::Esc || is_ctrl(key, 'c')
}

/// A count of rows or columns, for a place where more than a screen holds makes no difference.
pub fn cells(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}
