//! A diff as a flat list of entries, each of which points into the lines of the old or the new side.

use std::ops::Range;

use super::compare::CONTEXT_LINES;
use super::{Hunk, LineKind};
use crate::text::document::{PIECE_BYTES, cut_line, without_ending};

/// How many more lines one expansion shows beside each hunk.
const EXPANSION_LINES: usize = 20;

/// Every array of two holds the old side and then the new.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// The known lines of each side, with their endings.
    pub lines: [Vec<Range<usize>>; 2],
    pub stretches: Vec<Stretch>,
    pub changes: Vec<Change>,
    pub entries: Vec<Entry>,
    pub hunks: Vec<Hunk>,
}

/// The lines removed and the lines added in their place.
pub(super) type Change = [Range<usize>; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Side {
    Old,
    New,
}

/// Known lines that follow each other in the file: all of them, or those of one hunk.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub first_lines: [usize; 2],
    /// Unknown where a hunk has no readable header.
    pub first_numbers: Option<[u32; 2]>,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub kind: LineKind,
    /// Its line on each side; on a side that lacks it, the next line.
    pub lines: [usize; 2],
    pub stretch: u32,
    /// For a gap, how many lines it stands for, or zero if that is unknown.
    pub hidden: u32,
    /// The bytes of a line that takes several pieces.
    pub part: Option<Range<u32>>,
}

impl Entry {
    /// The side whose text it shows.
    pub fn side(&self) -> Side {
        if self.kind == LineKind::Removed { Side::Old } else { Side::New }
    }

    pub fn line(&self) -> usize {
        self.lines[self.side() as usize]
    }

    pub fn is_on(&self, side: Side) -> bool {
        self.kind == LineKind::Context || (self.kind != LineKind::Gap && self.side() == side)
    }
}

impl Index {
    pub fn push(&mut self, kind: LineKind, lines: [usize; 2], hidden: usize) {
        let stretch = self.stretches.len().saturating_sub(1) as u32;
        self.entries.push(Entry { kind, lines, stretch, hidden: hidden as u32, part: None });
    }

    pub fn number(&self, entry: &Entry, side: Side) -> Option<u32> {
        let stretch = self.stretches.get(entry.stretch as usize).filter(|_| entry.is_on(side))?;
        let within = entry.lines[side as usize] - stretch.first_lines[side as usize];
        Some(stretch.first_numbers?[side as usize].saturating_add(within as u32))
    }

    /// The sides that need a column of numbers.
    pub fn sides(&self) -> &'static [Side] {
        match self.lines.each_ref().map(Vec::is_empty) {
            [true, _] => &[Side::New],
            [_, true] => &[Side::Old],
            _ => &[Side::Old, Side::New],
        }
    }

    /// The width of a column of numbers.
    pub fn digits(&self) -> usize {
        let last = self.stretches.last().and_then(|stretch| {
            let numbers = stretch.first_numbers?;
            [0, 1]
                .map(|side| numbers[side] as usize + self.lines[side].len() - stretch.first_lines[side])
                .into_iter()
                .max()
        });
        last.and_then(|end| end.saturating_sub(1).checked_ilog10()).map_or(0, |log| log as usize + 1)
    }

    pub fn expand(&mut self, piece: usize) -> bool {
        let Some(gap) = self.entries.get(piece).filter(|entry| entry.kind == LineKind::Gap) else { return false };
        let hidden = gap.hidden as usize;
        let above = if piece > 0 { EXPANSION_LINES } else { 0 };
        let below = if piece + 1 < self.entries.len() { EXPANSION_LINES } else { 0 };
        let rest = above.min(hidden)..hidden.saturating_sub(below).max(above.min(hidden));
        self.split_gap(
            piece,
            [(LineKind::Context, rest.start), (LineKind::Gap, rest.end), (LineKind::Context, hidden)],
        );
        true
    }

    /// The entry of a line, which is taken out of its gap together with the lines around it.
    pub fn reveal(&mut self, side: Side, line: usize) -> Option<usize> {
        self.lines[side as usize].get(line)?;
        if self.entries.is_empty() {
            self.push(LineKind::Gap, [0, 0], self.lines[side as usize].len());
        }
        let has_begun =
            |entry: &Entry| (entry.is_on(side) || entry.kind == LineKind::Gap) && entry.lines[side as usize] <= line;
        let piece = self.entries.iter().rposition(has_begun)?;
        let entry = &self.entries[piece];
        if entry.kind != LineKind::Gap {
            return Some(piece);
        }
        let (within, hidden) = (line - entry.lines[side as usize], entry.hidden as usize);
        let shown = within.saturating_sub(CONTEXT_LINES)..hidden.min(within + CONTEXT_LINES + 1);
        self.split_gap(piece, [(LineKind::Gap, shown.start), (LineKind::Context, shown.end), (LineKind::Gap, hidden)]);
        self.entries.iter().rposition(has_begun)
    }

    /// Replaces a gap by runs of context and smaller gaps, each given by where it ends.
    fn split_gap(&mut self, piece: usize, runs: [(LineKind, usize); 3]) {
        let gap = self.entries[piece].clone();
        let at = |kind, skipped: usize, hidden: usize| Entry {
            kind,
            lines: gap.lines.map(|line| line + skipped),
            hidden: hidden as u32,
            ..gap.clone()
        };
        let (mut shown, mut start) = (Vec::new(), 0);
        for (kind, end) in runs {
            match (kind, end - start) {
                (LineKind::Gap, hidden @ 2..) => shown.push(at(kind, start, hidden)),
                _ => shown.extend((start..end).map(|line| at(LineKind::Context, line, 0))),
            }
            start = end;
        }
        for hunk in self.hunks.iter_mut().filter(|hunk| hunk.pieces.start > piece) {
            hunk.pieces = hunk.pieces.start + shown.len() - 1..hunk.pieces.end + shown.len() - 1;
        }
        self.entries.splice(piece..=piece, shown);
    }

    /// Gives each line that is too long for one piece as many as it needs.
    pub fn cut_long_lines(&mut self, sources: [&str; 2]) {
        let mut new_places = Vec::with_capacity(self.entries.len() + 1);
        for entry in std::mem::take(&mut self.entries) {
            new_places.push(self.entries.len());
            let side = entry.side() as usize;
            let line =
                if entry.kind == LineKind::Gap { "" } else { &sources[side][self.lines[side][entry.line()].clone()] };
            let length = without_ending(line).len();
            if length <= PIECE_BYTES {
                self.entries.push(entry);
                continue;
            }
            self.entries.extend(cut_line(line, 0..length).map(|part| {
                let end = if part.end == length { line.len() } else { part.end };
                Entry { part: Some(part.start as u32..end as u32), ..entry.clone() }
            }));
        }
        new_places.push(self.entries.len());
        for hunk in &mut self.hunks {
            hunk.pieces = new_places[hunk.pieces.start]..new_places[hunk.pieces.end];
        }
    }
}
