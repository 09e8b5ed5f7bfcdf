//! What the screen needs from any long text: rows for the part in view, a copy of a selection, and search hits.

use std::ops::Range;

use regex::Regex;

use super::measure::floor_boundary;
use super::{Colours, Row};

/// The most text in one piece, so that no piece can stall a frame.
pub(super) const PIECE_BYTES: usize = 4096;

/// A text in pieces of bounded size, each laid out by itself.
pub trait Document {
    fn pieces(&self) -> usize;

    /// The rows of a piece, with the blank row before a block. None is wider than `width`.
    fn rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row>;

    /// The source of a selection, with no gutter and no wrap breaks. Positions past the end are clamped.
    fn copy(&self, range: Range<Position>) -> String;

    /// The matches in a piece, in the terms of [`Span::source`](super::Span::source).
    fn find(&self, piece: usize, pattern: &Regex) -> Vec<Range<usize>>;
}

/// A place in a document that no resize moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub piece: usize,
    /// In the terms of [`Span::source`](super::Span::source).
    pub offset: usize,
}

/// Copies from a document of lines. `line` gives the text of a piece with its line ending, if it has any text.
pub(super) fn copy_lines<Line: AsRef<str>>(
    range: Range<Position>,
    pieces: usize,
    line: impl Fn(usize) -> Option<Line>,
) -> String {
    let mut copied = String::new();
    let last = range.end.piece.min(pieces.saturating_sub(1));
    for piece in (range.start.piece..=last).take(pieces) {
        let Some(line) = line(piece) else { continue };
        let line = line.as_ref();
        let text = without_ending(line);
        let start = if piece == range.start.piece { text.floor_char_boundary(range.start.offset) } else { 0 };
        let end = match piece {
            _ if piece == range.end.piece => text.floor_char_boundary(range.end.offset),
            _ if piece == last => text.len(),
            _ => line.len(),
        };
        copied.push_str(&line[start..end.max(start)]);
    }
    copied
}

pub(super) fn matches(text: &str, pattern: &Regex) -> Vec<Range<usize>> {
    pattern.find_iter(text).map(|found| found.range()).filter(|found| !found.is_empty()).collect()
}

pub(super) fn without_ending(line: &str) -> &str {
    line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line))
}

/// The range of each line of `text`, with its ending.
pub(super) fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).filter(|line| !line.is_empty())
}

/// Cuts a line of `source` into ranges that each fit a piece, after a space where there is one. An empty line gives
/// one empty range.
pub(super) fn cut_line(source: &str, line: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(line.start);
    std::iter::from_fn(move || {
        let start = next?;
        let rest = &source[start..line.end];
        let mut length = rest.len();
        if length > PIECE_BYTES {
            let most = rest.floor_char_boundary(PIECE_BYTES);
            let wanted = rest[..most].rfind(' ').filter(|&space| space > most / 2).map_or(most, |space| space + 1);
            length = Some(floor_boundary(rest, wanted)).filter(|&length| length > 0).unwrap_or(most);
        }
        next = (length < rest.len()).then_some(start + length);
        Some(start..start + length)
    })
}
