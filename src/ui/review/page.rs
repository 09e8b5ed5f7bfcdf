//! The rows of one file: its diff, with the cursor, the matches and the notes worked in.

use std::ops::Range;

use regex::Regex;

use super::pane::Pane;
use crate::conversation::Seq;
use crate::jobs::review::changes::Since;
use crate::jobs::review::notes::{Author, Note};
use crate::text::{self, Colours, Document, Ink, LineKind, Paper, Position, Row};
use crate::ui::widgets::{Content, Part};

/// A line that wraps further is cut there, unless the cursor is on it.
const MOST_ROWS_A_LINE: usize = 4;
const MARK_WIDTH: usize = 2;
/// A note is easier to read when its lines are no longer.
const WIDEST_NOTE: usize = 100;

pub struct Page<'a> {
    pub pane: &'a Pane,
    pub pattern: Option<&'a Regex>,
}

impl Page<'_> {
    fn line_rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        let (pane, split) = (self.pane, self.pane.diff.split());
        if pane.diff.pieces() == 0 {
            return Row::of(&pane.without_lines, Ink::Muted).wrapped(width);
        }
        let document: &dyn Document = if pane.is_split { &split } else { &pane.diff };
        let mut rows = document.rows(piece, width, colours);
        let hits = self.pattern.map(|pattern| document.find(piece, pattern)).unwrap_or_default();
        for row in &mut rows {
            row.restyle(hits.iter().map(|hit| (hit.clone(), ())), |style, ()| {
                (style.ink, style.paper) = (Ink::Text, Paper::Match);
            });
        }
        if rows.len() > MOST_ROWS_A_LINE + 1 && !pane.lines_of(piece).any(|line| line == pane.cursor) {
            let more = text::count(rows.len() - MOST_ROWS_A_LINE, "more row");
            rows.truncate(MOST_ROWS_A_LINE);
            rows.push(Row::new().with_right(Row::of(format!("… {more}"), Ink::Muted), width));
        }
        let is_change = |line: &usize| matches!(pane.diff.line(*line).kind, LineKind::Added | LineKind::Removed);
        if let Some(line) = pane.lines_of(piece).find(is_change).filter(|&line| self.is_gone(line)) {
            rows.iter_mut().for_each(fade);
            if let Some(first) = rows.first_mut().filter(|_| !line.checked_sub(1).as_ref().is_some_and(is_change)) {
                *first = std::mem::take(first).with_right(Row::of("reverted ", Ink::Warning), width);
            }
        }
        rows
    }

    fn is_gone(&self, line: usize) -> bool {
        match &self.pane.since {
            Since::Untouched => false,
            Since::Reverted => true,
            Since::Edited(gone) => self.pane.hunk_at(line).is_some_and(|hunk| gone.get(hunk) == Some(&true)),
        }
    }
}

impl Document for Page<'_> {
    fn pieces(&self) -> usize {
        self.pane.pieces()
    }

    fn rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        let (pane, room) = (self.pane, width.saturating_sub(MARK_WIDTH));
        let has_cursor = pane.has_cursor && pane.lines_of(piece).any(|line| line == pane.cursor);
        let is_selected = pane.anchor.is_some() && pane.lines_of(piece).any(|line| pane.selected().contains(&line));
        let mut rows = self.line_rows(piece, room, colours);
        for (index, row) in rows.iter_mut().enumerate() {
            let mark = match (has_cursor && index == 0, is_selected) {
                (true, _) => "❯ ",
                (false, true) => "┃ ",
                (false, false) => "  ",
            };
            let gutters = row.spans.iter_mut().filter(|span| span.source.is_none() && span.style.ink == Ink::Muted);
            gutters
                .filter(|_| has_cursor || is_selected)
                .for_each(|span| span.style = Ink::Accent.bold().on(span.style.paper));
            *row = std::mem::take(row).prefixed(Row::of(mark, Ink::Accent.bold()));
        }
        rows.extend(pane.notes_at(piece).flat_map(|note| note_rows(note, room)));
        rows
    }

    fn copy(&self, range: Range<Position>) -> String {
        self.pane.diff.copy(range)
    }

    fn find(&self, piece: usize, pattern: &Regex) -> Vec<Range<usize>> {
        self.pane.lines_of(piece).flat_map(|line| self.pane.diff.find(line, pattern)).collect()
    }
}

impl Content for Page<'_> {
    fn entries(&self) -> Range<Seq> {
        0..1
    }

    fn parts(&self, _: Seq) -> Vec<Part<'_>> {
        vec![Part::of(self)]
    }
}

fn fade(row: &mut Row) {
    row.fill = Paper::None;
    row.spans.iter_mut().filter(|span| span.style.ink != Ink::Border).for_each(|span| span.style = Ink::Muted.into());
}

fn note_rows(note: &Note, width: usize) -> Vec<Row> {
    let (author, ink) = match note.author {
        Author::User => ("You", Ink::Accent),
        Author::Codex => ("Codex", Ink::Warning),
    };
    let place = match &note.place.lines {
        Some(lines) if lines.last > lines.first => format!(" · lines {}–{}", lines.first, lines.last),
        Some(lines) => format!(" · line {}", lines.last),
        None => " · the whole file".to_owned(),
    };
    let heading = Row::of(author, ink.bold()).with(place, Ink::Muted);
    let body = note.text.lines().map(|line| Row::of(line, Ink::Text));
    let rows = [heading].into_iter().chain(body).flat_map(|row| row.wrapped(width.saturating_sub(3).min(WIDEST_NOTE)));
    let set_off = |row: Row| {
        let mut row = Row { fill: Paper::Surface, ..row.prefixed(Row::of("▌ ", ink)) };
        row.spans.iter_mut().for_each(|span| span.style.paper = Paper::Surface);
        row.prefixed(Row::new().padded(MARK_WIDTH))
    };
    rows.map(set_off).collect()
}
