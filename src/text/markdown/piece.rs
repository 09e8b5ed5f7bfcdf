//! Parsed markdown as a flat list of pieces: a line of prose, a line of code or a row of a table.

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use super::table::Table;
use crate::text::clean::Reveal;
use crate::text::document::matches;
use crate::text::{Row, Span, Style};

#[derive(Debug, Default)]
pub(super) struct Content {
    pub pieces: Vec<Piece>,
    pub fences: Vec<Fence>,
    pub tables: Vec<Table>,
}

#[derive(Debug)]
pub(super) struct Piece {
    pub kind: Kind,
    /// Its bytes in the message, from which its offsets count. Those of code leave out the marks of containers.
    pub source: Range<usize>,
    /// The quotes and list items around it, outermost first.
    pub containers: Arc<[Container]>,
    /// Whether a blank row stands before it.
    pub is_spaced: bool,
    pub runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Prose,
    Heading,
    Rule,
    /// A line of the fence with this index.
    Code(usize),
    /// A row of the table with this index.
    TableRow(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Container {
    pub marker: Marker,
    /// The piece that shows its marker.
    pub first_piece: usize,
    /// The source from the start of its first line to its first block.
    pub opening: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marker {
    Quote,
    Bullet,
    Number(u64),
}

/// A block of code, fenced or indented.
#[derive(Debug)]
pub(super) struct Fence {
    pub language: String,
    pub first_piece: usize,
    /// The source of the whole block, with its fences.
    pub source: Range<usize>,
}

/// Text in one style.
#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    pub source: Range<usize>,
    /// What is shown, where that is not the source: an entity, a checkbox, the address after a link.
    pub replacement: Option<Box<str>>,
    pub style: Style,
    pub link: Option<Arc<str>>,
    /// In a table, its column, and its line within the cell.
    pub cell: (u16, u16),
}

impl Piece {
    /// Adds a run. The parser parts text at every mark, so runs that belong together are joined again.
    pub fn add(&mut self, run: Run) {
        self.source.end = self.source.end.max(run.source.end);
        match self.runs.last_mut() {
            Some(last) if last.is_continued_by(&run) => last.source.end = run.source.end,
            // Most pieces have one run, and a vector would make room for four.
            None => self.runs = vec![run],
            Some(_) => self.runs.push(run),
        }
    }

    /// The given runs of this piece as one unwrapped row.
    pub fn row(&self, source: &str, runs: &[Run]) -> Row {
        let mut row = Row::new();
        for run in runs {
            let (first, start) = (row.spans.len(), run.source.start.saturating_sub(self.source.start));
            match &run.replacement {
                Some(text) => {
                    row.spans.push(Span { source: Some(start..start + run.source.len()), ..Span::new(text, run.style) })
                }
                None => row.push_source(&source[run.source.clone()], start, run.style, Reveal::Nothing),
            }
            for span in &mut row.spans[first..] {
                span.link.clone_from(&run.link);
            }
        }
        row
    }

    /// The runs of each line of each cell. Outside a table that is all of them.
    pub fn lines(&self) -> impl Iterator<Item = &[Run]> {
        self.runs.chunk_by(|left, right| left.cell == right.cell)
    }

    /// Searches what is shown, so that a phrase is found across the marks of emphasis within it.
    pub fn find(&self, source: &str, pattern: &Regex) -> Vec<Range<usize>> {
        let mut hits = Vec::new();
        for row in self.lines().map(|runs| self.row(source, runs)) {
            let source_of = |mut offset: usize| {
                for span in &row.spans {
                    match offset.checked_sub(span.text.len()) {
                        Some(rest) => offset = rest,
                        None => return span.source_of(offset..offset + 1),
                    }
                }
                None
            };
            let found = matches(&row.text(), pattern).into_iter();
            hits.extend(found.filter_map(|hit| Some(source_of(hit.start)?.start..source_of(hit.end - 1)?.end)));
        }
        hits.dedup();
        hits
    }
}

impl Run {
    pub fn plain(source: Range<usize>) -> Self {
        Self { source, ..Self::default() }
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        self.source.end == next.source.start
            && (&self.replacement, &next.replacement) == (&None, &None)
            && (self.style, &self.link, self.cell) == (next.style, &next.link, next.cell)
    }
}

/// The start of the line that `offset` is in.
pub(super) fn line_start(source: &str, offset: usize) -> usize {
    source[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Whether the line before the one that starts at `start` holds nothing but the marks of quotes.
pub(super) fn follows_blank_line(source: &str, start: usize) -> bool {
    source[..start]
        .strip_suffix('\n')
        .is_some_and(|before| before.trim_end_matches([' ', '\t', '\r', '>']).ends_with('\n'))
}
