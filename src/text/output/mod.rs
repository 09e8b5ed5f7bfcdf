//! What a command printed, as a terminal would show it line by line.

mod line;
mod screen;
mod sgr;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cell::{OnceCell, Ref, RefCell};
use std::fmt;
use std::ops::Range;

use regex::Regex;

use self::line::Line;
use self::screen::Screen;
use super::document::{copy_lines, matches};
use super::wrap::Wrap;
use super::{Colours, Document, Ink, Position, Row, count};

/// Output that nobody looks at is still read at this size, so that a flood does not pile up.
const MAX_UNREAD_BYTES: usize = 64 * 1024;

/// The first and the latest lines of a command's output, one piece each, with one piece for those left out between.
#[derive(Default)]
pub struct Output {
    unread: RefCell<String>,
    /// Made when first needed, as most output in a long thread is never looked at.
    screen: OnceCell<Box<RefCell<Screen>>>,
}

enum Piece<'a> {
    Line(Cow<'a, Line>),
    LeftOut(usize),
}

impl Output {
    /// Output that is read when it is first shown.
    pub fn new(text: &str) -> Self {
        Self { unread: RefCell::new(text.into()), screen: OnceCell::new() }
    }

    pub fn push(&mut self, text: &str) {
        let unread = self.unread.get_mut();
        if unread.len() + text.len() <= MAX_UNREAD_BYTES {
            unread.push_str(text);
        } else {
            self.read().borrow_mut().feed(text);
        }
    }

    /// Whether there is nothing to show.
    pub fn is_empty(&self) -> bool {
        let has_unread_line = self.unread.borrow().contains('\n');
        !has_unread_line && self.pieces() == 0
    }

    /// The kept lines without their styles, with a note of whatever was left out.
    pub fn text(&self) -> String {
        self.copy(Position::default()..Position { piece: usize::MAX, offset: 0 })
    }

    /// How many lines the pieces stand for, with those left out.
    pub fn lines(&self) -> usize {
        self.pieces() + self.screen().left_out().saturating_sub(1)
    }

    fn screen(&self) -> Ref<'_, Screen> {
        self.read().borrow()
    }

    fn read(&self) -> &RefCell<Screen> {
        let (screen, unread) = (self.screen.get_or_init(Box::default), self.unread.take());
        if !unread.is_empty() {
            screen.borrow_mut().feed(&unread);
        }
        screen
    }
}

impl Document for Output {
    fn pieces(&self) -> usize {
        self.screen().pieces()
    }

    fn rows(&self, piece: usize, width: usize, _: &mut Colours) -> Vec<Row> {
        match self.screen().piece(piece) {
            Some(Piece::Line(line)) => line.row().wrapped_as(Wrap::Code, width, width),
            Some(Piece::LeftOut(lines)) => vec![Row::of(left_out_note(lines), Ink::Muted).truncated(width)],
            None => Vec::new(),
        }
    }

    fn copy(&self, range: Range<Position>) -> String {
        let screen = self.screen();
        copy_lines(range, screen.pieces(), |piece| match screen.piece(piece)? {
            Piece::Line(line) => Some(format!("{}{}\n", line.text, line.cut_note())),
            Piece::LeftOut(lines) => Some(left_out_note(lines) + "\n"),
        })
    }

    fn find(&self, piece: usize, pattern: &Regex) -> Vec<Range<usize>> {
        match self.screen().piece(piece) {
            Some(Piece::Line(line)) => matches(&line.text, pattern),
            _ => Vec::new(),
        }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Output").field(&self.text()).finish()
    }
}

fn left_out_note(lines: usize) -> String {
    format!("… {} left out", count(lines, "line"))
}
