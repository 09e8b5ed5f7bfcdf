//! Which key runs which command, with the user's bindings over the defaults.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::Command;
use crate::config::{Key, Settings};

pub struct Keymap {
    /// The user's come first, and so win.
    bindings: Vec<Binding>,
}

struct Binding {
    key: Key,
    command: &'static Command,
    only_when_idle: bool,
}

impl Keymap {
    pub fn new(settings: &Settings) -> Self {
        let mut bindings = Vec::new();
        for (command, keys) in super::all().filter_map(|command| Some((command, settings.keys.get(command.name)?))) {
            bindings.extend(keys.iter().map(|&key| Binding { key, command, only_when_idle: is_typed(key) }));
        }
        let chosen = bindings.len();
        for command in super::all().filter(|command| !settings.keys.contains_key(command.name)) {
            let defaults =
                command.keys.iter().map(|key| (key, false)).chain(command.idle_keys.iter().map(|key| (key, true)));
            for (key, only_when_idle) in defaults.filter_map(|(key, idle)| Some((Key::parse(key).ok()?, idle))) {
                if !bindings[..chosen].iter().any(|binding| binding.key == key) {
                    bindings.push(Binding { key, command, only_when_idle });
                }
            }
        }
        Self { bindings }
    }

    pub fn command(&self, key: KeyEvent, composer_is_empty: bool) -> Option<&'static Command> {
        let key = Key::from(key);
        let binding = self.bindings.iter().find(|binding| binding.key == key)?;
        (composer_is_empty || !binding.only_when_idle).then_some(binding.command)
    }

    pub fn keys<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Key> + 'a {
        self.bindings.iter().filter(move |binding| binding.command.name == name).map(|binding| binding.key)
    }

    /// The way to run a command, for a hint: its first key, or else its name.
    pub fn hint(&self, name: &str) -> String {
        self.keys(name).next().map_or_else(|| format!("/{name}"), |key| key.to_string())
    }

    /// One line for each key that the user gave to two commands.
    pub fn clashes(&self) -> Vec<String> {
        let clash = |(at, later): (usize, &Binding)| {
            let first =
                self.bindings[..at].iter().find(|it| it.key == later.key && it.command.name != later.command.name)?;
            Some(format!(
                "{} is bound to both {} and {}, and runs only the first.",
                later.key, first.command.name, later.command.name
            ))
        };
        self.bindings.iter().enumerate().filter_map(clash).collect()
    }
}

/// A key that writes a character must still do so in the middle of a message.
fn is_typed(key: Key) -> bool {
    let key = KeyEvent::from(key);
    matches!(key.code, KeyCode::Char(_)) && !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
}
