//! Splits output into lines, and keeps the first and the latest of them.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::Piece;
use super::line::{Line, MAX_LINE_CHARACTERS, OpenLine};
use crate::text::document::without_ending;

/// The memory for the first lines, where a command says what it is about to do.
const FIRST_BYTES: usize = 128 * 1024;
/// The memory for the latest lines: several thousand of them, and under a megabyte in all.
const LATEST_BYTES: usize = 768 * 1024;
/// An escape sequence this long is abandoned, as the parser would otherwise keep all of it.
const MAX_SEQUENCE_BYTES: usize = 64 * 1024;
/// Ends whatever escape sequence is open.
const CANCEL: &[u8] = b"\x18";

#[derive(Default)]
pub(super) struct Screen {
    parser: vte::Parser,
    open: OpenLine,
    /// Whether the parser has been given any of the present line.
    mid_line: bool,
    first: Vec<Line>,
    first_bytes: usize,
    left_out: usize,
    latest: VecDeque<Line>,
    latest_bytes: usize,
}

impl Screen {
    pub fn feed(&mut self, text: &str) {
        for part in text.split_inclusive('\n') {
            let (content, is_complete) = (without_ending(part), part.ends_with('\n'));
            if is_complete && !self.mid_line && is_simple(content) {
                self.keep(Line::uniform(content, self.open.style));
                continue;
            }
            self.open.silent_bytes += content.len();
            self.parser.advance(&mut self.open, content.as_bytes());
            // No sequence outlasts its line, so a broken one cannot swallow the rest of the output.
            if is_complete || self.open.silent_bytes > MAX_SEQUENCE_BYTES {
                self.parser.advance(&mut self.open, CANCEL);
                self.open.silent_bytes = 0;
            }
            self.mid_line = !is_complete;
            if is_complete {
                let line = self.open.close();
                self.keep(line);
            }
        }
    }

    pub fn left_out(&self) -> usize {
        self.left_out
    }

    pub fn pieces(&self) -> usize {
        self.first.len() + usize::from(self.left_out > 0) + self.latest.len() + usize::from(!self.open.is_empty())
    }

    pub fn piece(&self, piece: usize) -> Option<Piece<'_>> {
        let Some(later) = piece.checked_sub(self.first.len()) else {
            return Some(Piece::Line(Cow::Borrowed(&self.first[piece])));
        };
        let Some(latest) = later.checked_sub(usize::from(self.left_out > 0)) else {
            return Some(Piece::LeftOut(self.left_out));
        };
        match self.latest.get(latest) {
            Some(line) => Some(Piece::Line(Cow::Borrowed(line))),
            None => (piece < self.pieces()).then(|| Piece::Line(Cow::Owned(self.open.line()))),
        }
    }

    fn keep(&mut self, line: Line) {
        if self.first_bytes < FIRST_BYTES {
            self.first_bytes += line.bytes();
            return self.first.push(line);
        }
        self.latest_bytes += line.bytes();
        self.latest.push_back(line);
        while self.latest_bytes > LATEST_BYTES
            && let Some(oldest) = self.latest.pop_front()
        {
            self.latest_bytes -= oldest.bytes();
            self.left_out += 1;
        }
    }
}

/// Whether a line is shown just as it is, so that it can skip the parser.
fn is_simple(line: &str) -> bool {
    // Folding has no early exit, which lets the compiler test many bytes at once.
    line.len() <= MAX_LINE_CHARACTERS && line.bytes().fold(true, |simple, byte| simple & matches!(byte, b' '..=b'~'))
}
