//! A message too long to parse within a frame, cut into sections that are each parsed when they are first seen.
//!
//! A section gets as many piece numbers as it could need. Those that turn out to be spare have no rows.

use std::cell::OnceCell;
use std::ops::Range;

use regex::Regex;

use super::Markdown;
use crate::text::document::{PIECE_BYTES, cut_line, line_ranges};
use crate::text::{Colours, Document, Position, Row};

/// A section ends at the first blank line after this much, or after twice as much wherever it is.
const SECTION_BYTES: usize = 16 * 1024;

#[derive(Debug)]
pub(super) struct Sections {
    all: Vec<Section>,
    /// The text of the last section, which may still grow.
    pub last: Markdown,
}

#[derive(Debug)]
struct Section {
    source: Range<usize>,
    /// The line that opened the fence in which it begins, if it does.
    fence: Range<usize>,
    first_piece: usize,
    is_spaced: bool,
    markdown: OnceCell<Markdown>,
}

impl Sections {
    pub fn of(source: &str, is_finished: bool) -> Self {
        let mut all = Vec::new();
        let mut section =
            Section { source: 0..0, fence: 0..0, first_piece: 0, is_spaced: false, markdown: OnceCell::new() };
        let (mut fence, mut pieces, mut follows_blank) = (0..0, 0, false);
        for line in line_ranges(source) {
            let text = &source[line.clone()];
            for part in cut_line(source, line.clone()) {
                let is_spaced = follows_blank && fence.is_empty() && !text.starts_with(char::is_whitespace);
                if section.source.len() > if is_spaced { SECTION_BYTES } else { 2 * SECTION_BYTES } {
                    let (source, fence, markdown) = (part.start..part.start, fence.clone(), OnceCell::new());
                    let next = Section { source, fence, first_piece: pieces + 1, is_spaced, markdown };
                    all.push(std::mem::replace(&mut section, next));
                    pieces += 1;
                }
                // A line is one piece, unless it is long: then any two pieces in a row hold more than the most for one.
                pieces += if line.len() > PIECE_BYTES { 3 } else { 1 };
                (section.source.end, follows_blank) = (part.end, false);
            }
            follows_blank = text.trim_ascii_start().is_empty();
            match if fence.is_empty() { opening_marks(text) } else { fence_marks(text) } {
                Some(_) if fence.is_empty() && line.len() < PIECE_BYTES => fence = line,
                Some((marks, ""))
                    if opening_marks(&source[fence.clone()]).is_some_and(|it| marks.starts_with(it.0)) =>
                {
                    fence = 0..0;
                }
                _ => {}
            }
        }
        let last = Markdown { is_finished, ..section.markdown(source) };
        all.push(section);
        Self { all, last }
    }

    pub fn pieces(&self) -> usize {
        self.all.last().map_or(0, |last| last.first_piece) + self.last.pieces()
    }

    pub fn rows(&self, source: &str, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        let (section, markdown, piece) = self.locate(source, piece);
        let gap = (piece == 0 && section.is_spaced).then(Row::new);
        gap.into_iter().chain(markdown.rows(piece, width, colours)).collect()
    }

    pub fn find(&self, source: &str, piece: usize, pattern: &Regex) -> Vec<Range<usize>> {
        let (_, markdown, piece) = self.locate(source, piece);
        markdown.find(piece, pattern)
    }

    pub fn copy(&self, source: &str, Range { start, end }: Range<Position>) -> String {
        let ((first, markdown, from), (last, _, to)) =
            (self.locate(source, start.piece), self.locate(source, end.piece));
        if first.first_piece == last.first_piece {
            return markdown.copy(Position { piece: from, ..start }..Position { piece: to, ..end });
        }
        source.get(self.offset(source, start)..self.offset(source, end)).unwrap_or_default().to_owned()
    }

    fn offset(&self, source: &str, position: Position) -> usize {
        let (section, markdown, piece) = self.locate(source, position.piece);
        let within = markdown.parsed().content.pieces.get(piece).map_or(markdown.source.len(), |piece| {
            let is_at_start =
                piece.runs.first().is_none_or(|run| position.offset <= run.source.start - piece.source.start);
            piece.source.start + if is_at_start { 0 } else { position.offset.min(piece.source.len()) }
        });
        source.floor_char_boundary(section.source.start + within.saturating_sub(section.fence.len()))
    }

    /// The section of a piece, its text, and the piece's number within that.
    fn locate(&self, source: &str, piece: usize) -> (&Section, &Markdown, usize) {
        let index = self.all.partition_point(|section| section.first_piece <= piece) - 1;
        let section = &self.all[index];
        let is_last = index + 1 == self.all.len();
        let markdown = if is_last { &self.last } else { section.markdown.get_or_init(|| section.markdown(source)) };
        (section, markdown, piece - section.first_piece)
    }

    #[cfg(test)]
    pub fn parsed_bytes(&self) -> usize {
        let made = self.all.iter().filter_map(|section| section.markdown.get());
        made.chain([&self.last]).map(|markdown| markdown.parsed.borrow().parsed_bytes).sum()
    }
}

impl Section {
    fn markdown(&self, source: &str) -> Markdown {
        Markdown::new([&source[self.fence.clone()], &source[self.source.clone()]].concat())
    }
}

/// A fence can open on the first line of a list's item.
fn opening_marks(line: &str) -> Option<(&str, &str)> {
    fence_marks(line.trim_start_matches(|it| matches!(it, '0'..='9' | ' ' | '-' | '*' | '+' | '.' | ')')))
}

/// The marks of a line that can open or close a fence, and what follows them.
fn fence_marks(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_ascii_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !rest.contains('`')).then(|| (marks, rest.trim_ascii()))
}
