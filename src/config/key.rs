use std::fmt;

use crokey::KeyCombination;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::names;

/// A key with its modifiers, in one form however the terminal reported it or the user wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(KeyCombination);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown key {text:?}. {advice}")]
pub struct UnknownKey {
    text: String,
    advice: &'static str,
}

/// In the order in which they are shown.
const MODIFIERS: [(&str, KeyModifiers); 4] = [
    ("Ctrl", KeyModifiers::CONTROL),
    ("Alt", KeyModifiers::ALT),
    ("Cmd", KeyModifiers::SUPER),
    ("Shift", KeyModifiers::SHIFT),
];
const OTHER_MODIFIER_NAMES: [(&str, KeyModifiers); 4] = [
    ("Control", KeyModifiers::CONTROL),
    ("Option", KeyModifiers::ALT),
    ("Meta", KeyModifiers::ALT),
    ("Super", KeyModifiers::SUPER),
];

/// Names that crokey lacks, or that crossterm shows differently by platform. The first for a key is the one shown.
const KEY_NAMES: [(&str, KeyCode); 12] = [
    ("↑", KeyCode::Up),
    ("↓", KeyCode::Down),
    ("←", KeyCode::Left),
    ("→", KeyCode::Right),
    ("Enter", KeyCode::Enter),
    ("Return", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Escape", KeyCode::Esc),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("PgUp", KeyCode::PageUp),
    ("PgDn", KeyCode::PageDown),
];

impl Key {
    /// Reads `ctrl-t`, `Ctrl+T` and whatever `Display` writes. Case matters only for a letter alone: `G` is Shift+G.
    pub fn parse(text: &str) -> Result<Self, UnknownKey> {
        let unknown = |advice| UnknownKey { text: text.to_owned(), advice };
        let mut modifiers = KeyModifiers::NONE;
        let mut name = text.trim();
        while let Some((modifier, rest)) = split_modifier(name) {
            modifiers |= modifier;
            name = rest;
        }
        let code = key_code(&if modifiers.is_empty() { name.to_owned() } else { name.to_lowercase() })
            .ok_or_else(|| unknown(r#"Write one key, such as "ctrl-t", "shift-tab", "f3" or "page-up"."#))?;
        if modifiers.contains(KeyModifiers::SHIFT) && is_symbol(code) {
            return Err(unknown(r#"Write the character that it types, such as "?" for "shift-/"."#));
        }
        Ok(KeyEvent::new(code, modifiers).into())
    }
}

fn split_modifier(text: &str) -> Option<(KeyModifiers, &str)> {
    let (first, rest) = text.split_once(['-', '+', '_'])?;
    let (_, modifier) = MODIFIERS.iter().chain(&OTHER_MODIFIER_NAMES).find(|(name, _)| names::same(name, first))?;
    Some((*modifier, rest.trim_start()))
}

fn key_code(name: &str) -> Option<KeyCode> {
    let named = KEY_NAMES.iter().find(|(known, _)| names::same(known, name)).map(|(_, code)| *code);
    named
        .or_else(|| name.parse().ok().map(KeyCode::Char))
        .or_else(|| crokey::parse_key_code(&names::letters(name).collect::<String>(), false).ok())
}

/// A character for which Shift is part of typing it, and differs between keyboard layouts.
fn is_symbol(code: KeyCode) -> bool {
    matches!(code, KeyCode::Char(character) if !character.is_alphabetic() && character != ' ')
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let mut modifiers = event.modifiers;
        let control = modifiers.contains(KeyModifiers::CONTROL);
        let code = match event.code {
            KeyCode::BackTab => {
                modifiers |= KeyModifiers::SHIFT;
                KeyCode::Tab
            }
            // Most terminals send one byte for each of these groups, which crossterm reports as the digit.
            KeyCode::Char('4') if control => KeyCode::Char('\\'),
            KeyCode::Char('5') if control => KeyCode::Char(']'),
            KeyCode::Char('6') if control => KeyCode::Char('^'),
            KeyCode::Char('7' | '/') if control => KeyCode::Char('_'),
            KeyCode::Char(letter) if letter.is_uppercase() || modifiers.contains(KeyModifiers::SHIFT) => {
                modifiers |= KeyModifiers::SHIFT;
                KeyCode::Char(capital(letter))
            }
            code => code,
        };
        if is_symbol(code) {
            modifiers -= KeyModifiers::SHIFT;
        }
        Self(KeyCombination::one_key(code, modifiers))
    }
}

fn capital(letter: char) -> char {
    letter.to_uppercase().to_string().parse().unwrap_or(letter)
}

impl From<Key> for KeyEvent {
    fn from(Key(key): Key) -> Self {
        Self::new(*key.codes.first(), key.modifiers)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let KeyEvent { code, modifiers, .. } = (*self).into();
        let name = match (KEY_NAMES.iter().find(|(_, named)| *named == code), code) {
            (Some((name, _)), _) => name.to_string(),
            (None, KeyCode::Char(letter)) if letter != ' ' && !modifiers.is_empty() => capital(letter).to_string(),
            (None, code) => code.to_string(),
        };
        let held = MODIFIERS.iter().filter(|(_, modifier)| modifiers.contains(*modifier)).map(|(name, _)| *name);
        formatter.pad(&held.chain([name.as_str()]).collect::<Vec<_>>().join("+"))
    }
}

#[cfg(test)]
mod tests {
    use KeyCode::{BackTab, Char, Tab};

    use super::*;

    #[test]
    fn a_key_is_shown_one_way_and_reads_back() {
        for (written, shown) in [
            ("ctrl-t", "Ctrl+T"),
            ("CONTROL + T", "Ctrl+T"),
            ("shift-ctrl-t", "Ctrl+Shift+T"),
            ("backtab", "Shift+Tab"),
            ("f3", "F3"),
            ("alt-up", "Alt+↑"),
            ("return", "Enter"),
            ("escape", "Esc"),
            ("Page_Up", "PgUp"),
            ("ctrl-home", "Ctrl+Home"),
            ("ctrl-space", "Ctrl+Space"),
            ("alt--", "Alt+-"),
            ("alt-+", "Alt++"),
            ("-", "-"),
            ("g", "g"),
            ("G", "Shift+G"),
            ("alt-é", "Alt+É"),
        ] {
            let key = Key::parse(written).unwrap();
            assert_eq!(key.to_string(), shown);
            assert_eq!(Key::parse(shown), Ok(key));
        }
    }

    #[test]
    fn equal_presses_are_equal_keys() {
        let (none, shift, control) = (KeyModifiers::NONE, KeyModifiers::SHIFT, KeyModifiers::CONTROL);
        for (written, presses) in [
            ("shift-tab", [(BackTab, none), (BackTab, shift), (Tab, shift)]),
            ("shift-g", [(Char('G'), none), (Char('G'), shift), (Char('g'), shift)]),
            ("ctrl-_", [(Char('7'), control), (Char('_'), control | shift), (Char('/'), control)]),
        ] {
            for (code, modifiers) in presses {
                assert_eq!(Key::parse(written), Ok(KeyEvent::new(code, modifiers).into()), "{code:?}");
            }
        }
        assert_eq!(Key::parse("?"), Ok(KeyEvent::new(Char('?'), shift).into()));
        assert_ne!(Key::parse("g"), Key::parse("G"));
    }

    #[test]
    fn what_no_single_press_sends_is_refused() {
        for text in ["", "ctrl-", "ctl-t", "a-b", "ctrl-x ctrl-e", "f25", "shift-/"] {
            assert!(Key::parse(text).is_err(), "{text}");
        }
    }
}
