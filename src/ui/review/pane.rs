//! One file's diff with a cursor in it.
//!
//! A *line* here is a piece of the unified diff. A *piece* is what the pager shows: one line, or in the split view two.

use std::ops::RangeInclusive;

use ratatui::layout::{Position, Rect};
use regex::Regex;

use super::page::Page;
use crate::jobs::review::changes::{Compared, Since};
use crate::jobs::review::notes::{Lines, Note, abridged};
use crate::text::{self, Colours, Diff, Document, LineKind, Side};
use crate::ui::widgets::{Canvas, Pager, Place, Spot};

/// From this width on, each half of a split view holds a usual line of code.
const SPLIT_FROM_WIDTH: u16 = 110;
/// Rows kept in view beyond the cursor.
const MARGIN: usize = 2;

pub struct Pane {
    pub diff: Diff,
    pub since: Since,
    /// What stands in place of a diff that has no lines.
    pub without_lines: String,
    pub has_cursor: bool,
    pub cursor: usize,
    /// The other end of the selection.
    pub anchor: Option<usize>,
    pub is_split: bool,
    /// Each with its line.
    pub notes: Vec<(usize, Note)>,
    pager: Pager,
    follow: Follow,
}

/// How the view and the cursor are brought together at the next frame.
#[derive(Clone, Copy, PartialEq)]
enum Follow {
    /// The view has been scrolled, and the cursor goes with it.
    View,
    Step,
    /// What follows the cursor matters, so it is shown near the top.
    Jump,
}

impl Pane {
    pub fn new(Compared { diff, binary_sizes }: Compared, since: Since) -> Self {
        let size = |size: Option<usize>| size.map_or("nothing".to_owned(), |size| text::count(size, "byte"));
        let without_lines = match binary_sizes {
            Some([old, new]) => format!("Binary file: {} → {}", size(old), size(new)),
            None => "No line changed.".to_owned(),
        };
        let mut pane = Self {
            diff,
            since,
            without_lines,
            has_cursor: true,
            cursor: 0,
            anchor: None,
            is_split: false,
            notes: Vec::new(),
            pager: Pager::default(),
            follow: Follow::Step,
        };
        pane.cursor = pane.first_change(0).unwrap_or(0);
        pane.pager.go_to_start();
        pane
    }

    pub fn pieces(&self) -> usize {
        if self.is_split { self.diff.split().pieces() } else { self.diff.pieces() }.max(1)
    }

    /// The left one first.
    pub fn lines_of(&self, piece: usize) -> impl DoubleEndedIterator<Item = usize> + use<> {
        if self.is_split { self.diff.split().unified_pieces(piece) } else { [Some(piece), None] }.into_iter().flatten()
    }

    fn piece_of(&self, line: usize) -> usize {
        if self.is_split { self.diff.split().piece_of(line) } else { line }
    }

    pub fn notes_at(&self, piece: usize) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(move |(line, _)| self.lines_of(piece).any(|it| it == *line)).map(|(_, note)| note)
    }

    pub fn notes_at_cursor(&self) -> impl Iterator<Item = &Note> {
        self.notes_at(self.piece_of(self.cursor))
    }

    pub fn hunk_at(&self, line: usize) -> Option<usize> {
        let hunks = self.diff.hunks();
        let index = hunks.partition_point(|hunk| hunk.pieces.end <= line);
        hunks.get(index)?.pieces.contains(&line).then_some(index)
    }

    pub fn first_change(&self, hunk: usize) -> Option<usize> {
        self.diff.hunks().get(hunk)?.pieces.clone().find(|&line| self.diff.line(line).kind != LineKind::Context)
    }

    pub fn selected(&self) -> RangeInclusive<usize> {
        let anchor = self.anchor.unwrap_or(self.cursor);
        anchor.min(self.cursor)..=anchor.max(self.cursor)
    }

    /// The selection as a comment quotes it.
    pub fn selected_lines(&self) -> Option<Lines> {
        let lines: Vec<_> = self.selected().map(|line| self.diff.line(line)).collect();
        let (side, _) = lines.iter().filter_map(|line| line.place()).max_by_key(|(side, _)| *side == Side::New)?;
        let mut numbered =
            lines.iter().filter_map(|line| Some((if side == Side::New { line.new } else { line.old }?, line.text)));
        let first = numbered.next()?;
        let (last, anchor) = numbered.next_back().unwrap_or(first);
        let quote = lines.iter().map(|line| match line.kind {
            LineKind::Added => format!("+{}", line.text),
            LineKind::Removed => format!("-{}", line.text),
            LineKind::Context => format!(" {}", line.text),
            LineKind::Gap => " …".to_owned(),
        });
        Some(Lines { side, first: first.0, last, anchor: anchor.to_owned(), quote: abridged(quote.collect()) })
    }

    /// The line of the new text that is at the cursor, or else nearest to it.
    pub fn new_number(&self) -> u32 {
        let around = (self.cursor..self.diff.pieces()).chain((0..self.cursor).rev());
        around.into_iter().find_map(|line| self.diff.line(line).new).unwrap_or(1)
    }

    pub fn step(&mut self, pieces: isize) {
        self.put_on(self.piece_of(self.cursor).saturating_add_signed(pieces));
        self.follow = Follow::Step;
    }

    fn put_on(&mut self, piece: usize) {
        self.cursor = self.lines_of(piece.min(self.pieces() - 1)).next_back().unwrap_or(0);
    }

    pub fn jump(&mut self, line: usize) {
        (self.cursor, self.follow) = (line, Follow::Jump);
    }

    /// Goes to the nearest of these lines in a direction, and says whether there was one.
    pub fn jump_among(&mut self, lines: Vec<usize>, is_forward: bool) -> bool {
        let here: Vec<usize> = self.lines_of(self.piece_of(self.cursor)).collect();
        let others = lines.into_iter().filter(|line| !here.contains(line) && (*line > self.cursor) == is_forward);
        others.min_by_key(|line| line.abs_diff(self.cursor)).inspect(|&line| self.jump(line)).is_some()
    }

    pub fn go_to(&mut self, side: Side, number: u32) {
        self.reveal(side, number).into_iter().for_each(|line| self.jump(line));
    }

    pub fn scroll(&mut self, rows: isize) {
        self.pager.scroll(rows);
        self.follow = Follow::View;
    }

    pub fn page(&mut self, direction: isize) {
        self.pager.page(direction);
        self.follow = Follow::View;
    }

    pub fn click(&mut self, at: Position, is_drag: bool) {
        let area = self.pager.area();
        let line = area.contains(at).then(|| self.pager.lines().get(usize::from(at.y - area.y))).flatten();
        if let Some(piece) = line.map(|line| line.spot.piece) {
            self.anchor = is_drag.then(|| self.anchor.unwrap_or(self.cursor));
            self.put_on(piece);
        }
    }

    /// Opens the gap at the cursor, or else those above and below it.
    pub fn expand(&mut self) {
        let is_gap = |line: &usize| self.diff.line(*line).kind == LineKind::Gap;
        let below = (self.cursor..self.diff.pieces()).find(is_gap);
        let above = (0..self.cursor).rfind(is_gap).filter(|_| below != Some(self.cursor));
        for gap in below.into_iter().chain(above) {
            self.reshape(|diff| diff.expand(gap).then_some(gap));
        }
        self.follow = Follow::Jump;
    }

    /// Puts each note at its line, wherever that has moved. One whose line is gone keeps its number.
    pub fn set_notes(&mut self, notes: impl Iterator<Item = Note>) {
        self.notes.clear();
        for note in notes {
            let line = note.place.lines.as_ref().and_then(|lines| {
                let number = self.diff.nearest(lines.side, lines.last, &lines.anchor).unwrap_or(lines.last);
                self.reveal(lines.side, number)
            });
            self.notes.push((line.unwrap_or(0), note));
        }
        if self.follow == Follow::View {
            self.follow = Follow::Step;
        }
    }

    fn reveal(&mut self, side: Side, number: u32) -> Option<usize> {
        self.reshape(|diff| diff.reveal(side, number))
    }

    /// Makes a change that may add lines around the one that it gives, and keeps all that points at later ones.
    fn reshape(&mut self, change: impl FnOnce(&mut Diff) -> Option<usize>) -> Option<usize> {
        let before = self.diff.pieces();
        let is_gap = |line: &usize| self.diff.line(*line).kind == LineKind::Gap;
        let gaps: Vec<usize> = (0..before).filter(is_gap).collect();
        let line = change(&mut self.diff)?;
        let added = self.diff.pieces() - before;
        if let Some(&gap) = gaps.iter().rfind(|&&gap| gap <= line) {
            let pointers =
                self.notes.iter_mut().map(|(line, _)| line).chain(&mut self.anchor).chain([&mut self.cursor]);
            pointers.filter(|line| **line > gap).for_each(|line| *line += added);
        }
        Some(line)
    }

    /// Stands where another pane stood, which showed an earlier state of the same file.
    pub fn take_place_of(&mut self, earlier: Self) {
        let line = earlier.diff.line(earlier.cursor);
        if let Some((side, number)) = line.place() {
            self.go_to(side, self.diff.nearest(side, number, line.text).unwrap_or(number));
        }
        (self.pager, self.is_split, self.follow) = (earlier.pager, earlier.is_split, Follow::Step);
    }

    /// With no wish, the width decides whether it is split. A file with only one side never is.
    pub fn draw(&mut self, area: Rect, canvas: &mut Canvas, colours: &mut Colours, look: Look) {
        let has_both_sides = self.diff.hunks().first().is_some_and(|hunk| !hunk.old.is_empty() && !hunk.new.is_empty());
        let is_split = has_both_sides && look.split.unwrap_or(area.width >= SPLIT_FROM_WIDTH);
        if std::mem::replace(&mut self.is_split, is_split) != is_split && self.pager.area() != Rect::ZERO {
            self.pager.go_to_start();
            self.follow = Follow::Jump;
        }
        let mut pager = std::mem::take(&mut self.pager);
        pager.lay_out(&Page { pane: self, pattern: look.pattern }, area, colours);
        if self.has_cursor && self.bring_together(&mut pager, colours) {
            pager.lay_out(&Page { pane: self, pattern: look.pattern }, area, colours);
        }
        pager.hold_still();
        canvas.rows(area, pager.lines().iter().map(|line| &line.row));
        (self.pager, self.follow) = (pager, Follow::View);
    }

    /// Says whether either had to move.
    fn bring_together(&mut self, pager: &mut Pager, colours: &mut Colours) -> bool {
        let (piece, area, lines) = (self.piece_of(self.cursor), pager.area(), pager.lines());
        let Some((top, bottom)) = lines.first().zip(lines.last()) else { return false };
        if self.follow == Follow::View {
            let nearest = piece.clamp(top.spot.piece, bottom.spot.piece);
            return (nearest != piece).then(|| self.put_on(nearest)).is_some();
        }
        let height = usize::from(area.height);
        let own = Page { pane: self, pattern: None }.rows(piece, area.width.into(), colours).len();
        let wanted_below = if self.follow == Follow::Jump { height / 3 } else { MARGIN };
        let row = lines.iter().position(|line| line.spot.piece == piece);
        let above = match row {
            Some(row) if (row >= MARGIN || pager.shows_start()) && row + own + wanted_below <= height => return false,
            _ if self.follow == Follow::Jump => height / 4,
            Some(..MARGIN) => MARGIN,
            None if piece < top.spot.piece => MARGIN,
            _ => height.saturating_sub(own + MARGIN),
        };
        pager.go_to(Place { spot: Spot { entry: 0, part: 0, piece }, offset: 0 });
        pager.scroll(-above.min(height.saturating_sub(own)).cast_signed());
        true
    }
}

#[derive(Clone, Copy, Default)]
pub struct Look<'a> {
    pub split: Option<bool>,
    pub pattern: Option<&'a Regex>,
}
