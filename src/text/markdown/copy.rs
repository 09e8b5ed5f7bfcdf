//! The source behind a selection.

use std::ops::Range;

use super::piece::{Content, Kind, Piece};
use crate::text::Position;
use crate::text::document::copy_lines;

/// A selection within one block of code gives that code. Any other gives markdown, with the marks at either end of a
/// line that is selected up to there.
pub(super) fn selection(source: &str, content: &Content, range: Range<Position>) -> String {
    let Range { start, end } = range;
    let pieces = &content.pieces;
    let Some(first) = pieces.get(start.piece).filter(|_| start < end) else { return String::new() };
    let end = end.min(Position { piece: pieces.len() - 1, offset: usize::MAX });
    let last = &pieces[end.piece];
    if matches!(first.kind, Kind::Code(_)) && first.kind == last.kind {
        return code(source, pieces, start..end);
    }
    let place = |piece: &Piece, offset: usize| piece.source.start + offset.min(piece.source.len());
    let (mut from, mut to) = (place(first, start.offset), place(last, end.offset));
    let spans_runs = start.piece < end.piece
        || first.runs.iter().filter(|run| run.source.start < to && from < run.source.end).count() > 1;
    if spans_runs && first.runs.first().is_none_or(|run| from <= run.source.start) {
        from = match first.kind {
            Kind::Code(fence) if content.fences[fence].first_piece == start.piece => content.fences[fence].source.start,
            _ => first.source.start,
        };
    }
    if spans_runs && last.runs.last().is_some_and(|run| to >= run.source.end) {
        let ends_block = pieces.get(end.piece + 1).is_none_or(|next| next.kind != last.kind);
        to = match last.kind {
            Kind::Code(fence) if ends_block => content.fences[fence].source.end,
            _ => last.source.end,
        };
    }
    source.get(source.floor_char_boundary(from)..source.floor_char_boundary(to)).unwrap_or_default().to_owned()
}

/// Lines of code, without the marks of the lists and quotes around them.
pub(super) fn code(source: &str, pieces: &[Piece], range: Range<Position>) -> String {
    copy_lines(range, pieces.len(), |piece| {
        let line = &pieces[piece].source;
        let ending = ["\n", "\r\n"].into_iter().find(|ending| source[line.end..].starts_with(ending));
        Some(&source[line.start..line.end + ending.map_or(0, str::len)])
    })
}
