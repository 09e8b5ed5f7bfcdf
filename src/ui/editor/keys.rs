//! The keys of a field without vim, and of vim's insert mode: arrows and the Emacs keys of a shell.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::field::Run;
use super::view::Vertical;
use super::{Editor, Register, motion};

const NONE: KeyModifiers = KeyModifiers::NONE;
const CTRL: KeyModifiers = KeyModifiers::CONTROL;
const ALT: KeyModifiers = KeyModifiers::ALT;

type Motion = fn(&str, usize) -> usize;

enum Action {
    /// Left or right, which from a selection goes to its edge.
    Step(Motion),
    Move(Motion),
    Row(Vertical),
    Erase(Motion),
    Cut(Motion),
    PutBack,
    Undo,
    Redo,
}

impl Editor {
    /// `erasing` is the run that Backspace and Delete belong to.
    pub(super) fn plain_key(&mut self, key: KeyEvent, erasing: Run) -> bool {
        if let Some(character) = typed_character(key) {
            self.write(self.field.selection(), character.encode_utf8(&mut [0; 4]), Run::Typing);
            return true;
        }
        let Some(action) = action(key) else { return false };
        let selecting = key.modifiers.contains(KeyModifiers::SHIFT);
        let (text, cursor, selection) = (self.field.text(), self.field.cursor(), self.field.selection());
        let reach = |motion: Motion| match motion(text, cursor) {
            _ if !selection.is_empty() => selection.clone(),
            target => target.min(cursor)..target.max(cursor),
        };
        match action {
            Action::Undo => self.field.undo(),
            Action::Redo => self.field.redo(),
            Action::PutBack => self.field.replace(selection, &self.register.text, Run::Alone),
            _ if text.is_empty() => return false,
            Action::Row(direction) => return self.move_by_row(direction, selecting),
            Action::Step(motion) if !selecting && !selection.is_empty() => {
                let is_forward = motion(text, selection.start) > selection.start;
                self.field.move_to(if is_forward { selection.end } else { selection.start });
            }
            Action::Step(motion) | Action::Move(motion) => self.go_to(motion(text, cursor), selecting),
            Action::Erase(motion) => self.field.replace(reach(motion), "", erasing),
            Action::Cut(motion) => self.cut(reach(motion)),
        }
        true
    }

    pub(super) fn go_to(&mut self, offset: usize, selecting: bool) {
        if selecting { self.field.select_to(offset) } else { self.field.move_to(offset) }
    }

    fn cut(&mut self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let mut text = self.field.text()[range.clone()].to_owned();
        if self.register.cut_at == Some((self.field.revision(), self.field.cursor())) {
            let is_backward = range.start < self.field.cursor();
            text.insert_str(if is_backward { text.len() } else { 0 }, &self.register.text);
        }
        self.field.replace(range, "", Run::Alone);
        self.register = Register { text, linewise: false, cut_at: Some((self.field.revision(), self.field.cursor())) };
    }
}

/// The character that a key types. Some terminals flag what is typed with AltGr as Ctrl+Alt.
pub fn typed_character(key: KeyEvent) -> Option<char> {
    let character = key.code.as_char()?;
    let modifiers = key.modifiers - KeyModifiers::SHIFT;
    let is_alt_gr = modifiers == CTRL | ALT && !character.is_ascii_alphanumeric() && !character.is_control();
    (modifiers == NONE || is_alt_gr).then_some(character)
}

pub fn is_undo(key: KeyEvent) -> bool {
    matches!(action(key), Some(Action::Undo))
}

fn action(key: KeyEvent) -> Option<Action> {
    use KeyCode::{Backspace, Char, Delete, Down, End, F, Home, Left, Right, Up};
    let shifted = key.modifiers.contains(KeyModifiers::SHIFT);
    Some(match (key.modifiers - KeyModifiers::SHIFT, key.code) {
        (NONE, Left) | (CTRL, Char('b')) => Action::Step(motion::previous),
        (NONE, Right) | (CTRL, Char('f')) => Action::Step(motion::next),
        (NONE, Up) | (CTRL, Char('p')) => Action::Row(Vertical::Up),
        (NONE, Down) | (CTRL, Char('n')) => Action::Row(Vertical::Down),
        (NONE, Home) | (CTRL, Char('a')) => Action::Move(motion::line_start),
        (NONE, End) | (CTRL, Char('e')) => Action::Move(motion::line_end),
        (CTRL, Home) => Action::Move(|_, _| 0),
        (CTRL, End) => Action::Move(|text, _| text.len()),
        (CTRL | ALT, Left) | (ALT, Char('b')) => Action::Move(motion::word_back),
        (CTRL | ALT, Right) | (ALT, Char('f')) => Action::Move(motion::word_forward),
        (NONE, Backspace) | (CTRL, Char('h')) => Action::Erase(motion::backspace),
        (NONE, Delete) | (CTRL, Char('d')) => Action::Erase(motion::next),
        (CTRL | ALT, Backspace) => Action::Cut(motion::word_back),
        (CTRL | ALT, Delete) | (ALT, Char('d')) => Action::Cut(motion::word_forward),
        (CTRL, Char('w')) => Action::Cut(motion::shell_word_back),
        // At the edge of a line these two take the line end.
        (CTRL, Char('u')) => Action::Cut(|text, at| motion::line_start(text, at).min(motion::previous(text, at))),
        (CTRL, Char('k')) => Action::Cut(|text, at| motion::line_end(text, at).max(motion::next(text, at))),
        (CTRL, Char('y')) => Action::PutBack,
        (ALT, Char('Z')) => Action::Redo,
        (ALT, Char('z')) if shifted => Action::Redo,
        // Ctrl+_ is the byte 0x1f, which crossterm names Ctrl+7. The kitty protocol names the key itself.
        (CTRL, Char('_' | '7' | '/')) | (ALT, Char('z')) | (NONE, F(7)) => Action::Undo,
        (CTRL, Char('-')) if shifted => Action::Undo,
        _ => return None,
    })
}
