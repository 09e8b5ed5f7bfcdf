//! Scrolls through content of any length at the cost of one screen.
//!
//! Nothing totals heights. The pager either follows the end, or holds on to the piece at its top edge, so a resize
//! or history that is added above leaves the reader in place.

use ratatui::layout::Rect;

use super::{Content, Part};
use crate::conversation::Seq;
use crate::text::{Colours, Row};

/// One piece of one part of one entry.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Spot {
    pub entry: Seq,
    pub part: usize,
    pub piece: usize,
}

/// A byte of the content, whatever the width.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Place {
    pub spot: Spot,
    pub offset: usize,
}

impl Place {
    pub fn start_of(entry: Seq) -> Self {
        Self { spot: Spot { entry, part: 0, piece: 0 }, offset: 0 }
    }
}

pub struct Line {
    pub spot: Spot,
    /// Among the rows of its piece.
    index: usize,
    pub row: Row,
}

impl Line {
    pub fn first_offset(&self) -> Option<usize> {
        self.row.spans.iter().find_map(|span| Some(span.source.as_ref()?.start))
    }
}

#[derive(Default)]
pub struct Pager {
    hold: Hold,
    /// Rows to move at the next layout, since only that knows what they are.
    pending: isize,
    area: Rect,
    lines: Vec<Line>,
    shows_start: bool,
    shows_end: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Hold {
    #[default]
    End,
    /// Stays at the start while earlier content arrives.
    Start,
    /// The row of a piece at this width, and the place that it shows, for any other.
    Row {
        place: Place,
        index: usize,
        width: u16,
    },
    Place(Place),
}

impl Pager {
    pub fn scroll(&mut self, rows: isize) {
        self.pending += rows;
    }

    /// Keeps two rows of the old page in view.
    pub fn page(&mut self, direction: isize) {
        self.scroll(direction * (self.area.height as isize - 2).max(1));
    }

    pub fn go_to_start(&mut self) {
        (self.hold, self.pending) = (Hold::Start, 0);
    }

    pub fn go_to_end(&mut self) {
        (self.hold, self.pending) = (Hold::End, 0);
    }

    /// Puts a place at the top, or as near as the end allows.
    pub fn go_to(&mut self, place: Place) {
        (self.hold, self.pending) = (Hold::Place(place), 0);
    }

    /// Stops following, so that what is on screen stays where it is.
    pub fn hold_still(&mut self) {
        if let Some(top) = self.lines.first() {
            self.hold = holding(top, self.area.width);
        }
    }

    pub fn is_following(&self) -> bool {
        self.hold == Hold::End && self.pending >= 0
    }

    pub fn holds_start(&self) -> bool {
        self.hold == Hold::Start
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// What the last layout showed.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    pub fn shows_start(&self) -> bool {
        self.shows_start
    }

    pub fn shows_end(&self) -> bool {
        self.shows_end
    }

    pub fn lay_out(&mut self, content: &dyn Content, area: Rect, colours: &mut Colours) -> &[Line] {
        let mut walker = Walker { content, width: area.width.into(), colours, entry: None };
        let (height, pending) = (usize::from(area.height), std::mem::take(&mut self.pending));
        self.area = area;
        let top = match self.hold {
            Hold::End if pending >= 0 => None,
            Hold::End => walker.before(None, height).first().map(|line| (line.spot, line.index)),
            Hold::Start => Some((Spot { entry: content.entries().start, part: 0, piece: 0 }, 0)),
            Hold::Row { place, index, width } if width == area.width => Some((place.spot, index)),
            Hold::Row { place, .. } | Hold::Place(place) => Some((place.spot, walker.row_of(place))),
        };
        let top = top.map(|top| {
            walker.before(Some(top), pending.min(0).unsigned_abs()).first().map_or(top, |it| (it.spot, it.index))
        });
        let down = pending.max(0).unsigned_abs();
        self.lines =
            top.map_or_else(Vec::new, |top| walker.from(top, down + height + 1).into_iter().skip(down).collect());
        self.shows_end = self.lines.len() <= height;
        if self.shows_end {
            self.lines = walker.before(None, height);
        }
        self.lines.truncate(height);
        self.shows_start = self.lines.first().is_none_or(|top| top.index == 0 && walker.previous(top.spot).is_none());
        self.hold = match (self.hold, self.lines.first()) {
            (Hold::Start, _) if pending <= 0 => Hold::Start,
            (_, Some(_)) if self.shows_end => Hold::End,
            // Keeping the very place, not the start of its new row, lets a resize be undone exactly.
            (Hold::Row { place, .. }, Some(top)) if pending == 0 && place.spot == top.spot => {
                Hold::Row { place, index: top.index, width: area.width }
            }
            (_, Some(top)) => holding(top, area.width),
            (hold, None) => hold,
        };
        &self.lines
    }

    /// How many rows the content has, counting no further than `most`.
    pub fn measure(content: &dyn Content, width: u16, most: usize, colours: &mut Colours) -> usize {
        let first = Spot { entry: content.entries().start, part: 0, piece: 0 };
        Walker { content, width: width.into(), colours, entry: None }.from((first, 0), most).len()
    }
}

fn holding(top: &Line, width: u16) -> Hold {
    Hold::Row { place: Place { spot: top.spot, offset: top.first_offset().unwrap_or(0) }, index: top.index, width }
}

struct Walker<'a> {
    content: &'a dyn Content,
    width: usize,
    colours: &'a mut Colours,
    entry: Option<(Seq, Vec<Part<'a>>)>,
}

impl<'a> Walker<'a> {
    fn parts(&mut self, entry: Seq) -> &[Part<'a>] {
        self.entry.take_if(|(held, _)| *held != entry);
        &self.entry.get_or_insert_with(|| (entry, self.content.parts(entry))).1
    }

    /// The first shown piece at or after a spot, which may have been folded away.
    fn at_or_after(&mut self, spot: Spot) -> Option<Spot> {
        let entries = self.content.entries();
        (spot.entry.max(entries.start)..entries.end).find_map(|entry| {
            let firsts = self.parts(entry).iter().enumerate().filter_map(|(part, it)| {
                let piece = if (entry, part) == (spot.entry, spot.part) {
                    spot.piece.max(it.pieces.start)
                } else {
                    it.pieces.start
                };
                it.pieces.contains(&piece).then_some(Spot { entry, part, piece })
            });
            firsts.into_iter().find(|first| *first >= spot)
        })
    }

    fn previous(&mut self, spot: Spot) -> Option<Spot> {
        let entries = self.content.entries();
        (entries.start..entries.end.min(spot.entry.saturating_add(1))).rev().find_map(|entry| {
            let lasts = self.parts(entry).iter().enumerate().rev().filter_map(|(part, it)| {
                let end = if (entry, part) == (spot.entry, spot.part) {
                    spot.piece.min(it.pieces.end)
                } else {
                    it.pieces.end
                };
                (end > it.pieces.start).then(|| Spot { entry, part, piece: end - 1 })
            });
            lasts.into_iter().find(|last| *last < spot)
        })
    }

    fn lines(&mut self, spot: Spot) -> Vec<Line> {
        self.parts(spot.entry);
        let part = self
            .entry
            .as_ref()
            .and_then(|(_, parts)| parts.get(spot.part))
            .filter(|part| part.pieces.contains(&spot.piece));
        let rows = part.map(|part| part.rows(spot.piece, self.width, self.colours)).unwrap_or_default();
        rows.into_iter().enumerate().map(|(index, row)| Line { spot, index, row }).collect()
    }

    fn row_of(&mut self, place: Place) -> usize {
        let has_begun =
            |line: &Line| place.offset > 0 && line.first_offset().is_some_and(|first| first <= place.offset);
        self.lines(place.spot).iter().rposition(has_begun).unwrap_or(0)
    }

    fn from(&mut self, (top, index): (Spot, usize), count: usize) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut next = self.at_or_after(top);
        while let Some(spot) = next.filter(|_| lines.len() < count) {
            lines.extend(self.lines(spot).into_iter().skip(if spot == top { index } else { 0 }));
            next = self.at_or_after(Spot { piece: spot.piece + 1, ..spot });
        }
        lines.truncate(count);
        lines
    }

    /// The lines before a row, or before the end.
    fn before(&mut self, bottom: Option<(Spot, usize)>, count: usize) -> Vec<Line> {
        let (mut spot, index) = bottom.unwrap_or((Spot { entry: Seq::MAX, part: 0, piece: 0 }, 0));
        let mut lines: Vec<Line> = if index == 0 || count == 0 {
            Vec::new()
        } else {
            self.lines(spot).into_iter().take(index).rev().collect()
        };
        while lines.len() < count {
            let Some(previous) = self.previous(spot) else { break };
            lines.extend(self.lines(previous).into_iter().rev());
            spot = previous;
        }
        lines.truncate(count);
        lines.reverse();
        lines
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::ops::Range;

    use super::*;
    use crate::text::{Ink, Plain};

    struct Paragraphs {
        entries: Range<Seq>,
        text: Plain,
        asked: Cell<usize>,
    }

    impl Content for Paragraphs {
        fn entries(&self) -> Range<Seq> {
            self.entries.clone()
        }

        fn parts(&self, entry: Seq) -> Vec<Part<'_>> {
            self.asked.set(self.asked.get() + 1);
            vec![
                Part::decoration(Row::of(format!("#{entry}"), Ink::Text)),
                Part::blank().when(false),
                Part::of(&self.text),
            ]
        }
    }

    fn paragraphs(entries: Range<Seq>) -> Paragraphs {
        Paragraphs { entries, text: Plain::new("one two three four five six", Ink::Text), asked: Cell::new(0) }
    }

    fn screen(pager: &mut Pager, content: &Paragraphs, width: u16) -> Vec<String> {
        let lines = pager.lay_out(content, Rect::new(0, 0, width, 4), &mut Colours::default());
        lines.iter().map(|line| line.row.text().trim_end().to_owned()).collect()
    }

    #[test]
    fn a_frame_costs_the_same_however_long_the_thread() {
        let cost = |entries| {
            let (content, mut pager) = (paragraphs(0..entries), Pager::default());
            screen(&mut pager, &content, 10);
            pager.scroll(-30);
            screen(&mut pager, &content, 10);
            pager.go_to_start();
            screen(&mut pager, &content, 10);
            content.asked.get()
        };
        assert_eq!(cost(100), cost(100_000));
    }

    #[test]
    fn the_reader_stays_in_place_through_a_resize_and_new_entries() {
        let mut pager = Pager::default();
        pager.go_to(Place::start_of(3));
        pager.scroll(2);
        let before = screen(&mut pager, &paragraphs(0..9), 10);
        assert_eq!(before[0], "three four");
        assert_eq!(screen(&mut pager, &paragraphs(-5..20), 14)[0], "one two three");
        assert_eq!(screen(&mut pager, &paragraphs(-5..20), 10), before);
    }

    #[test]
    fn scrolling_to_the_end_follows_again() {
        let mut pager = Pager::default();
        pager.scroll(-1);
        screen(&mut pager, &paragraphs(0..9), 40);
        assert!(!pager.is_following());
        pager.scroll(1);
        screen(&mut pager, &paragraphs(0..9), 40);
        assert_eq!(screen(&mut pager, &paragraphs(0..10), 40)[2], "#9");
    }
}
