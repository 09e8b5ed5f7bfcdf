//! Breaks a long row into rows that fit.

use std::ops::Range;

use super::measure::graphemes;
use super::{Ink, Row};

/// Starts each further row of a line of code, so that a wrap is never read as a line break.
const CONTINUATION: &str = "↪ ";
/// The fewest columns of content worth keeping beside a gutter. With fewer, the gutter goes.
pub(super) const MIN_CONTENT_WIDTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wrap {
    /// Between words, dropping the spaces at the break.
    Prose,
    /// After a space if one is near the edge, keeping every character.
    Code,
}

impl Row {
    /// The row wrapped between words, with its styles, sources and links. There is always at least one row.
    pub fn wrapped(self, width: usize) -> Vec<Row> {
        self.wrapped_as(Wrap::Prose, width, width)
    }

    /// The row wrapped as a line of code, with a mark at the start of each further row.
    pub(super) fn wrapped_with_marks(self, width: usize) -> Vec<Row> {
        let mark = if width < MIN_CONTENT_WIDTH { "" } else { CONTINUATION };
        let rows = self.wrapped_as(Wrap::Code, width, width - super::width(mark)).into_iter().enumerate();
        rows.map(|(index, row)| if index == 0 { row } else { row.prefixed(Row::of(mark, Ink::Muted)) }).collect()
    }

    pub(super) fn wrapped_as(self, wrap: Wrap, first_width: usize, later_width: usize) -> Vec<Row> {
        if first_width == 0 || self.width() <= first_width {
            return vec![self.truncated(first_width)];
        }
        let (mut index, mut span_start) = (0, 0);
        let rows = self.breaks(wrap, first_width, later_width).into_iter().map(|(part, fits)| {
            let mut row = Row { spans: Vec::new(), fill: self.fill };
            while let Some(span) = self.spans.get(index) {
                let span_end = span_start + span.text.len();
                let (start, end) = (part.start.max(span_start), part.end.min(span_end));
                row.spans.extend((start < end).then(|| span.slice(start - span_start..end - span_start)));
                if span_end > part.end {
                    break;
                }
                (index, span_start) = (index + 1, span_end);
            }
            if fits { row } else { row.truncated(later_width) }
        });
        rows.collect()
    }

    /// The bytes of the text on each row, and whether they fit: a single grapheme may be wider than a row.
    fn breaks(&self, wrap: Wrap, mut width: usize, later_width: usize) -> Vec<(Range<usize>, bool)> {
        let mut parts = Vec::new();
        let (mut start, mut offset, mut column) = (0, 0, 0);
        // Where the last grapheme that is no space ends, and whether a row may begin after what came last.
        let (mut word_end, mut may_break) = (0, false);
        let mut last_chance: Option<Break> = None;
        for (grapheme, cells) in self.spans.iter().flat_map(|span| graphemes(&span.text)) {
            let is_space = grapheme == " ";
            if !is_space && word_end > start && (may_break || cells > 1) {
                last_chance =
                    Some(Break { end: if wrap == Wrap::Prose { word_end } else { offset }, next: offset, column });
            }
            let hangs = is_space && wrap == Wrap::Prose && word_end > start;
            while !hangs && column > 0 && column + cells > width {
                let chosen = last_chance.take().filter(|chance| wrap == Wrap::Prose || chance.column * 2 > width);
                let chosen = chosen.unwrap_or(Break { end: offset, next: offset, column });
                parts.push((start..chosen.end, chosen.column <= width));
                (start, column, width) = (chosen.next, column - chosen.column, later_width);
            }
            offset += grapheme.len();
            column += cells;
            may_break = is_space || cells > 1;
            if !is_space {
                word_end = offset;
            }
        }
        let end = if column > width && word_end > start { word_end } else { offset };
        parts.push((start..end, column <= width));
        parts
    }
}

/// A place where one row can end and the next begin.
struct Break {
    end: usize,
    next: usize,
    /// The column at which `next` stands before the break.
    column: usize,
}
