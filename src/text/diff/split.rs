//! A diff in two columns: the old text on the left and the new on the right.

use std::ops::Range;

use regex::Regex;

use super::index::{Entry, Side};
use super::{Diff, LineKind, layout};
use crate::text::document::copy_lines;
use crate::text::{Colours, Document, Ink, Position, Row};

const DIVIDER: &str = "│";
/// Offsets in the right column count from here, which no line reaches.
const RIGHT_OFFSET: usize = 1 << 30;

/// A view of a [`Diff`] that costs nothing to make again for each frame.
#[derive(Clone, Copy)]
pub struct SplitDiff<'a> {
    diff: &'a Diff,
    pairs: &'a [Pair],
}

/// The pieces of the unified diff on the left and on the right.
pub(super) type Pair = [Option<usize>; 2];

impl<'a> SplitDiff<'a> {
    pub(super) fn new(diff: &'a Diff) -> Self {
        Self { diff, pairs: diff.pairs.get_or_init(|| pairs(&diff.index().entries)) }
    }

    /// The pieces of the unified diff that a piece shows on the left and on the right.
    pub fn unified_pieces(&self, piece: usize) -> [Option<usize>; 2] {
        self.pairs.get(piece).copied().unwrap_or_default()
    }

    /// The piece that shows a piece of the unified diff.
    pub fn piece_of(&self, unified: usize) -> usize {
        self.pairs.iter().position(|pair| pair.contains(&Some(unified))).unwrap_or(self.pairs.len())
    }

    fn entry(&self, piece: usize, side: Side) -> Option<&'a Entry> {
        Some(&self.diff.index().entries[self.unified_pieces(piece)[side as usize]?])
    }
}

fn pairs(entries: &[Entry]) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = Vec::new();
    // The first pair whose right side an added line may take.
    let mut free = 0;
    for (piece, entry) in entries.iter().enumerate() {
        match entry.kind {
            LineKind::Removed => pairs.push([Some(piece), None]),
            LineKind::Added => {
                match pairs.get_mut(free) {
                    Some([_, right]) => *right = Some(piece),
                    None => pairs.push([None, Some(piece)]),
                }
                free += 1;
            }
            LineKind::Context | LineKind::Gap => {
                pairs.push([Some(piece); 2]);
                free = pairs.len();
            }
        }
    }
    pairs
}

impl Document for SplitDiff<'_> {
    fn pieces(&self) -> usize {
        self.pairs.len()
    }

    fn rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        let left_width = width.saturating_sub(1) / 2;
        let columns = [(Side::Old, left_width), (Side::New, width.saturating_sub(left_width + 1))];
        let [left, mut right] = columns.map(|(side, width)| {
            self.entry(piece, side)
                .map(|entry| layout::rows(self.diff, entry, &[side], width, colours))
                .unwrap_or_default()
        });
        for source in right.iter_mut().flat_map(|row| &mut row.spans).filter_map(|span| span.source.as_mut()) {
            *source = source.start + RIGHT_OFFSET..source.end + RIGHT_OFFSET;
        }
        let height = left.len().max(right.len());
        let [left, right] = [left, right].map(|mut rows| {
            rows.resize(height, Row { spans: Vec::new(), fill: rows.first().map(|row| row.fill).unwrap_or_default() });
            rows
        });
        let rows = left.into_iter().zip(right).map(|(left, right)| {
            let left = Row { spans: left.padded(left_width).spans, ..Row::new() };
            right.prefixed(left.with(DIVIDER, Ink::Border)).truncated(width)
        });
        rows.collect()
    }

    /// Copies from the column in which the selection starts.
    fn copy(&self, range: Range<Position>) -> String {
        let is_left = range.start.offset < RIGHT_OFFSET && self.entry(range.start.piece, Side::Old).is_some();
        let (side, base) = if is_left { (Side::Old, 0) } else { (Side::New, RIGHT_OFFSET) };
        let [start, end] = [range.start, range.end].map(|at| Position { offset: at.offset.saturating_sub(base), ..at });
        copy_lines(start..end, self.pieces(), |piece| self.diff.copied(self.entry(piece, side)?))
    }

    /// A line that stands in both columns is searched on the right only.
    fn find(&self, piece: usize, pattern: &Regex) -> Vec<Range<usize>> {
        let [left, right] = self.unified_pieces(piece);
        let left = left.filter(|_| left != right).into_iter().flat_map(|piece| self.diff.find(piece, pattern));
        let right = right.into_iter().flat_map(|piece| self.diff.find(piece, pattern));
        left.chain(right.map(|hit| hit.start + RIGHT_OFFSET..hit.end + RIGHT_OFFSET)).collect()
    }
}
