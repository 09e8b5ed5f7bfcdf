//! Who gets a key, a paste or a click.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};

use super::layer::{Layer, Outcome};
use super::{App, approval, composer, threads, transcript};
use crate::conversation::Level;

/// Terminals do not say that a key is held. It repeats faster than this, and nobody answers twice as quickly.
const REPEAT_GAP: Duration = Duration::from_millis(250);
const WHEEL_ROWS: isize = 3;

#[derive(Default)]
pub struct Keyboard {
    last: Option<(KeyCode, Instant)>,
    /// The time since the key being handled was last pressed, if nothing came in between.
    since_same: Option<Duration>,
    /// Counts keys and pastes, so that a timer can tell whether any came while it ran.
    pub presses: u64,
    /// The last Esc found nothing to stop or close.
    pub escaped_idle: bool,
}

impl Keyboard {
    pub fn is_repeat(&self) -> bool {
        self.is_second_press(REPEAT_GAP)
    }

    pub fn is_second_press(&self, within: Duration) -> bool {
        self.since_same.is_some_and(|gap| gap < within)
    }
}

impl App {
    pub(super) fn terminal_event(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(text) => {
                self.keyboard = Keyboard { presses: self.keyboard.presses + 1, ..Keyboard::default() };
                if self.offer(|layer, app| layer.paste(&text, app)) && !approval::paste(self, &text) {
                    composer::paste(self, &text);
                }
            }
            Event::Mouse(mouse) if self.offer(|layer, app| layer.mouse(mouse, app)) => self.mouse(mouse),
            Event::FocusGained => threads::focus_changed(self, true),
            Event::FocusLost => threads::focus_changed(self, false),
            Event::Key(_) | Event::Mouse(_) | Event::Resize(..) => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        let earlier = self.keyboard.last.replace((key.code, self.now)).filter(|(code, _)| *code == key.code);
        self.keyboard.since_same = earlier.map(|(_, at)| self.now.duration_since(at));
        self.keyboard.presses += 1;
        self.flash = None;
        let command = self.keymap.command(key, self.tab().composer.is_empty());
        if let Some(command) = command.filter(|command| command.works_everywhere) {
            return (command.run)(self, "");
        }
        if !self.offer(|layer, app| layer.key(key, app)) || composer::intercept(self, key) {
            return;
        }
        if self.layers.is_empty() && approval::key(self, key) {
            return;
        }
        match command {
            Some(command) => (command.run)(self, ""),
            None => composer::key(self, key),
        }
    }

    /// Gives an event to the top layer, and says whether the main screen should get it too.
    fn offer(&mut self, give: impl FnOnce(&mut dyn Layer, &mut Self) -> Outcome) -> bool {
        let Some(mut layer) = self.layers.pop() else { return true };
        let at = self.layers.len();
        let outcome = give(layer.as_mut(), self);
        let passes = outcome == Outcome::Pass && !layer.is_full_screen();
        if outcome != Outcome::Close {
            self.layers.insert(at.min(self.layers.len()), layer);
        }
        passes
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let place = (mouse.column, mouse.row).into();
        match mouse.kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                let rows = if mouse.kind == MouseEventKind::ScrollUp { -WHEEL_ROWS } else { WHEEL_ROWS };
                let tab = self.tab_mut();
                match tab.card.as_mut().filter(|card| card.pager.area().contains(place)) {
                    Some(card) => card.pager.scroll(rows),
                    None => tab.view.pager.scroll(rows),
                }
            }
            MouseEventKind::Down(MouseButton::Left) if self.composer_area.contains(place) => {
                self.tab_mut().composer.editor.click(mouse.column, mouse.row);
            }
            _ => transcript::mouse(self, mouse),
        }
    }

    pub(super) fn copy(&mut self, text: String) {
        self.flash(Level::Info, format!("Copied {}.", crate::text::count(text.lines().count().max(1), "line")));
        self.effect(super::Effect::Copy(text));
    }
}
