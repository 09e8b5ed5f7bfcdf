//! Keys in, state out. A state is the text with `|` at the cursor; keys are written as in vim, such as `ab<C-w>`.

mod drawing;
mod keys;
mod pastes;
mod properties;
mod vim;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;

use super::{Editor, Look};

const FAMILY: &str = "👨‍👩‍👧‍👦";

fn editor(state: &str) -> Editor {
    let mut editor = Editor::new();
    editor.set_text(&state.replace('|', ""));
    editor.field.move_to(state.find('|').expect("a state has a cursor"));
    editor
}

fn state(editor: &Editor) -> String {
    let (before, after) = editor.field.text().split_at(editor.field.cursor());
    format!("{before}|{after}")
}

/// Returns whether the last key was used.
fn press(editor: &mut Editor, mut keys: &str) -> bool {
    let mut used = false;
    while let Some(first) = keys.chars().next() {
        let plain = || keys.split_at(first.len_utf8());
        let (name, rest) = keys.strip_prefix('<').and_then(|keys| keys.split_once('>')).unwrap_or_else(plain);
        used = editor.key(key(name));
        keys = rest;
    }
    used
}

fn key(name: &str) -> KeyEvent {
    for (prefix, modifier) in [("C-", KeyModifiers::CONTROL), ("A-", KeyModifiers::ALT), ("S-", KeyModifiers::SHIFT)] {
        if let Some(rest) = name.strip_prefix(prefix).map(key) {
            return KeyEvent::new(rest.code, rest.modifiers | modifier);
        }
    }
    KeyEvent::from(match name {
        "left" => KeyCode::Left,
        "right" => KeyCode::Right,
        "up" => KeyCode::Up,
        "down" => KeyCode::Down,
        "home" => KeyCode::Home,
        "end" => KeyCode::End,
        "bs" => KeyCode::Backspace,
        "del" => KeyCode::Delete,
        "esc" => KeyCode::Esc,
        "enter" => KeyCode::Enter,
        "tab" => KeyCode::Tab,
        "f7" => KeyCode::F(7),
        character => KeyCode::Char(character.parse().expect("a key is a name or one character")),
    })
}

/// The rows as drawn, with `|` before the cell that has the cursor.
fn screen(editor: &mut Editor, width: u16, max_height: u16) -> Vec<String> {
    let area = Rect::new(0, 0, width, editor.height(width, max_height));
    let mut buffer = Buffer::empty(area);
    let cursor = editor.draw(area, &mut buffer, &Look { placeholder_text: "Ask", ..Look::default() });
    let row = |y| {
        let (mut row, mut x) = (String::new(), 0);
        while x < width {
            row.extend((cursor == Some((x, y).into())).then_some('|'));
            row.push_str(buffer[(x, y)].symbol());
            x += buffer[(x, y)].cell_width();
        }
        row.trim_end().to_owned()
    };
    (0..area.height).map(row).collect()
}
