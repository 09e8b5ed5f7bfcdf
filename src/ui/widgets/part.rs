//! What a pager pages through: entries made of parts, each a stretch of some document behind a gutter.

use std::ops::Range;

use regex::Regex;

use crate::conversation::Seq;
use crate::text::{Colours, Document, Ink, Paper, Position, Row};

pub trait Content {
    fn entries(&self) -> Range<Seq>;

    /// An entry has the same parts in the same order whether it is folded or not; some may show nothing.
    fn parts(&self, entry: Seq) -> Vec<Part<'_>>;
}

pub struct Part<'a> {
    source: Source<'a>,
    pub pieces: Range<usize>,
    /// Before the very first row, in place of the gutter.
    lead: Option<Row>,
    gutter: Row,
    /// At the right end of the very first row.
    tail: Option<Row>,
    /// For plain text, in place of its own.
    ink: Option<Ink>,
    paper: Paper,
    most_rows_a_piece: usize,
    /// Set into the middle of a rule across the whole width.
    is_ruled: bool,
}

enum Source<'a> {
    Document(&'a dyn Document),
    Label(Label),
}

impl<'a> Part<'a> {
    pub fn of(document: &'a dyn Document) -> Self {
        Self::new(Source::Document(document))
    }

    pub fn label(label: Label) -> Self {
        Self::new(Source::Label(label))
    }

    /// Layout, which is neither found nor copied.
    pub fn decoration(row: Row) -> Self {
        Self::label(Label(row))
    }

    pub fn blank() -> Self {
        Self::decoration(Row::new())
    }

    fn new(source: Source<'a>) -> Self {
        let mut part = Self {
            source,
            pieces: 0..0,
            lead: None,
            gutter: Row::new(),
            tail: None,
            ink: None,
            paper: Paper::None,
            most_rows_a_piece: usize::MAX,
            is_ruled: false,
        };
        part.pieces = 0..part.document().pieces();
        part
    }

    pub fn document(&self) -> &dyn Document {
        match &self.source {
            Source::Document(document) => *document,
            Source::Label(label) => label,
        }
    }

    pub fn when(self, is_shown: bool) -> Self {
        if is_shown { self } else { self.pieces(0..0) }
    }

    pub fn pieces(self, pieces: Range<usize>) -> Self {
        Self { pieces, ..self }
    }

    pub fn gutter(self, gutter: Row) -> Self {
        Self { gutter, ..self }
    }

    pub fn indent(self, columns: usize) -> Self {
        self.gutter(Row::new().padded(columns))
    }

    /// The rows after the first are indented as far.
    pub fn lead(self, lead: Row) -> Self {
        let width = lead.width();
        Self { lead: Some(lead), ..self.indent(width) }
    }

    pub fn tail(self, tail: Row) -> Self {
        Self { tail: Some(tail).filter(|tail| tail.width() > 0), ..self }
    }

    pub fn ink(self, ink: Ink) -> Self {
        Self { ink: Some(ink), ..self }
    }

    pub fn paper(self, paper: Paper) -> Self {
        Self { paper, ..self }
    }

    pub fn most_rows_a_piece(self, most_rows_a_piece: usize) -> Self {
        Self { most_rows_a_piece, ..self }
    }

    pub fn ruled(self) -> Self {
        Self { is_ruled: true, ..self }
    }

    pub fn rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        let is_first = piece == self.pieces.start;
        let room = width.saturating_sub(self.gutter.width());
        let tail = self.tail.as_ref().filter(|_| is_first);
        let beside = tail.filter(|tail| tail.width() * 5 <= room * 3);
        let own_width = room - beside.map_or(0, |tail| (tail.width() + 2).min(room));
        let mut rows = self.document().rows(piece, own_width, colours);
        if rows.len() > self.most_rows_a_piece {
            rows.truncate(self.most_rows_a_piece);
            if let Some(last) = rows.last_mut() {
                *last = std::mem::take(last).truncated(own_width.saturating_sub(2)).with(" …", Ink::Muted);
            }
        }
        match (beside, tail, rows.first_mut()) {
            (Some(tail), _, Some(first)) => *first = std::mem::take(first).with_right(tail.clone(), room),
            (_, Some(tail), _) => rows.extend(tail.clone().wrapped(room)),
            _ => {}
        }
        for (index, row) in rows.iter_mut().enumerate() {
            for span in row.spans.iter_mut().filter(|span| span.style.ink == Ink::Text) {
                span.style.ink = self.ink.unwrap_or(Ink::Text);
            }
            if let Some(spare) = room.checked_sub(row.width() + 2).filter(|_| self.is_ruled) {
                let (before, after) = ("─".repeat(spare / 2) + " ", " ".to_owned() + &"─".repeat(spare.div_ceil(2)));
                *row = std::mem::take(row).prefixed(Row::of(before, Ink::Border)).with(after, Ink::Border);
            }
            let gutter = self.lead.as_ref().filter(|_| is_first && index == 0).unwrap_or(&self.gutter);
            row.spans.splice(0..0, gutter.spans.iter().cloned());
            if self.paper != Paper::None {
                row.spans.iter_mut().for_each(|span| span.style.paper = self.paper);
                row.fill = self.paper;
            }
        }
        rows
    }
}

/// One styled line as a document, so that it wraps, and can be found and copied.
pub struct Label(Row);

impl Label {
    pub fn new(mut row: Row) -> Self {
        let mut end = 0;
        for span in &mut row.spans {
            span.source = Some(end..end + span.text.len());
            end += span.text.len();
        }
        Self(row)
    }

    fn source(&self) -> String {
        self.0.spans.iter().filter(|span| span.source.is_some()).map(|span| span.text.as_str()).collect()
    }
}

impl Document for Label {
    fn pieces(&self) -> usize {
        1
    }

    fn rows(&self, _: usize, width: usize, _: &mut Colours) -> Vec<Row> {
        if self.0.width() <= width { vec![self.0.clone()] } else { self.0.clone().wrapped(width) }
    }

    fn copy(&self, range: Range<Position>) -> String {
        let source = self.source();
        let at = |position: Position| {
            source.floor_char_boundary(if position.piece == 0 { position.offset } else { usize::MAX })
        };
        source.get(at(range.start)..at(range.end)).unwrap_or_default().to_owned()
    }

    fn find(&self, _: usize, pattern: &Regex) -> Vec<Range<usize>> {
        pattern.find_iter(&self.source()).map(|found| found.range()).filter(|found| !found.is_empty()).collect()
    }
}
