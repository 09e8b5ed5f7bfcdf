//! `/`, `?`, `n` and `N`, for text as it is typed: there are no patterns.

use crossterm::event::{KeyCode, KeyEvent};

use super::Vim;
use crate::ui::editor::{Editor, motion, typed_character};

impl Vim {
    pub fn is_searching(&self) -> bool {
        self.pending.starts_with(['/', '?'])
    }

    /// Whether the key belongs to a search.
    pub(super) fn search_key(&mut self, editor: &mut Editor, key: KeyEvent) -> bool {
        let is_free = self.pending.is_empty() && !editor.is_empty();
        match (typed_character(key), self.is_searching()) {
            (Some(mark @ ('/' | '?')), false) if is_free => self.pending.push(mark),
            (Some(again @ ('n' | 'N')), false) if is_free => self.go_to_match(editor, again == 'N'),
            (_, false) => return false,
            (Some(character), true) => self.pending.push(character),
            (None, true) if key.code == KeyCode::Backspace => drop(self.pending.pop()),
            (None, true) if key.code == KeyCode::Enter => {
                let typed = std::mem::take(&mut self.pending);
                let words = if typed.len() > 1 { &typed[1..] } else { self.last_search.get(1..).unwrap_or_default() };
                self.last_search = format!("{}{words}", &typed[..1]);
                self.go_to_match(editor, false);
            }
            (None, true) => {}
        }
        true
    }

    /// Goes round the end of the text.
    fn go_to_match(&self, editor: &mut Editor, is_reversed: bool) {
        let Some((mark, words)) = self.last_search.split_at_checked(1).filter(|(_, words)| !words.is_empty()) else {
            return;
        };
        let (text, cursor) = (editor.field.text(), editor.field.cursor());
        let starts: Vec<usize> = text.match_indices(words).map(|(at, _)| at).collect();
        let found = match (mark == "/") != is_reversed {
            true => starts.iter().find(|&&at| at > cursor).or(starts.first()),
            false => starts.iter().rfind(|&&at| at < cursor).or(starts.last()),
        };
        // A match may begin inside a grapheme.
        if let Some(start) = found.map(|&at| motion::previous(text, motion::next(text, at))) {
            editor.field.move_to(start);
        }
    }
}
