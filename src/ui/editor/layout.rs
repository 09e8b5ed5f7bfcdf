//! How each grapheme shows, and where rows break.

use std::ops::Range;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

use super::chips::Chips;

const TAB: &str = "    ";
const BULLET: &str = "•";
/// Stands for what would be invisible or would steer the terminal.
const UNPRINTABLE: &str = "\u{fffd}";

/// The visible text, with all that decides its look.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub text: &'a str,
    pub chips: &'a Chips,
    pub masked: bool,
}

pub struct Glyph<'a> {
    pub source: Range<usize>,
    pub symbol: &'a str,
    pub width: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Space,
    Chip,
    LineEnd,
}

impl<'a> Layout<'a> {
    pub fn glyphs(self, range: Range<usize>) -> impl Iterator<Item = Glyph<'a>> {
        let base = range.start;
        self.text[range].grapheme_indices(true).map(move |(start, grapheme)| {
            let (symbol, kind) = match grapheme {
                _ if self.masked => (BULLET, Kind::Text),
                "\n" => ("", Kind::LineEnd),
                "\t" => (TAB, Kind::Space),
                " " => (" ", Kind::Space),
                _ => match self.chips.label(grapheme) {
                    Some(label) => (label, Kind::Chip),
                    None if is_printable(grapheme) => (grapheme, Kind::Text),
                    None => (UNPRINTABLE, Kind::Text),
                },
            };
            Glyph {
                source: base + start..base + start + grapheme.len(),
                symbol,
                width: symbol.cell_width().into(),
                kind,
            }
        })
    }

    /// The bytes of each row, without line ends; never none. The last column is kept for the cursor and for the space
    /// at which a row breaks.
    pub fn wrap(self, width: u16) -> Vec<Range<usize>> {
        let width = usize::from(width.max(2));
        let mut rows = Vec::new();
        let (mut row_start, mut row_width) = (0, 0);
        let (mut word_start, mut word_width) = (0, 0);
        let text_end = Glyph { source: self.text.len()..self.text.len(), symbol: "", width: 0, kind: Kind::LineEnd };
        for glyph in self.glyphs(0..self.text.len()).chain([text_end]) {
            // Scripts of wide characters have no spaces, and break anywhere.
            let is_own_word = glyph.kind != Kind::Text || glyph.width > 1;
            if is_own_word {
                (word_start, word_width) = (glyph.source.start, 0);
            }
            let limit = if glyph.kind == Kind::Space { width } else { width - 1 };
            while row_width > 0 && row_width + glyph.width > limit {
                if word_start == row_start {
                    (word_start, word_width) = (glyph.source.start, 0);
                }
                rows.push(row_start..word_start);
                (row_start, row_width) = (word_start, word_width);
            }
            row_width += glyph.width;
            word_width += glyph.width;
            if is_own_word {
                (word_start, word_width) = (glyph.source.end, 0);
            }
            if glyph.kind == Kind::LineEnd {
                rows.push(row_start..glyph.source.start);
                (row_start, row_width) = (glyph.source.end, 0);
            }
        }
        rows
    }

    pub fn width(self, range: Range<usize>) -> usize {
        self.glyphs(range).map(|glyph| glyph.width).sum()
    }

    /// The start of the glyph that covers a column of a row, if the row reaches that far.
    pub fn offset_at(self, row: Range<usize>, column: usize) -> Option<usize> {
        let mut right_edge = 0;
        self.glyphs(row).find_map(|glyph| {
            right_edge += glyph.width;
            (right_edge > column).then_some(glyph.source.start)
        })
    }
}

fn is_printable(grapheme: &str) -> bool {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    !grapheme.contains(steers) && grapheme.cell_width() > 0
}
