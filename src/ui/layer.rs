//! What stands over the main screen and takes its keys: a picker, a dialog, the review.

use std::any::Any;

use crossterm::event::{KeyEvent, MouseEvent};
use ratatui::layout::Rect;

use super::App;
use super::widgets::{Canvas, Hints};

pub trait Layer: Any {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome;

    fn paste(&mut self, _text: &str, _app: &mut App) -> Outcome {
        Outcome::Pass
    }

    fn mouse(&mut self, _mouse: MouseEvent, _app: &mut App) -> Outcome {
        Outcome::Pass
    }

    /// `area` is the whole screen, or else all that is above the composer, whose bottom the layer should keep to.
    /// It gives the number of rows taken, so that the transcript can end above them.
    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16;

    /// The keys to show above the composer.
    fn hints(&self, _app: &App) -> Hints {
        Hints::new()
    }

    fn is_full_screen(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Outcome {
    Stay,
    Close,
    /// The layer stays, and the main screen gets the event.
    Pass,
}
