//! Text shown as it was typed.

use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use regex::Regex;

use super::clean::Reveal;
use super::document::{cut_line, line_ranges, matches, without_ending};
use super::highlight::{Block, BlockId};
use super::{Colours, Document, Ink, Position, Row, Style};

/// Text with no markup, one piece to a line.
#[derive(Clone, Debug)]
pub struct Plain {
    source: String,
    style: Style,
    code: Option<Code>,
    reveal: Reveal,
    pieces: OnceCell<Vec<Range<usize>>>,
}

#[derive(Clone, Debug)]
struct Code {
    language: String,
    /// Equal code shares its colours, so a value made anew for each frame is highlighted once.
    hash: u64,
}

impl Plain {
    pub fn new(text: &str, style: impl Into<Style>) -> Self {
        Self { source: text.into(), style: style.into(), code: None, reveal: Reveal::Nothing, pieces: OnceCell::new() }
    }

    /// Highlighted code. `language` is a name or an extension, as after a markdown fence.
    pub fn code(text: &str, language: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        (text, language).hash(&mut hasher);
        Self { code: Some(Code { language: language.into(), hash: hasher.finish() }), ..Self::new(text, Ink::Text) }
    }

    /// Names the control, bidi and zero-width characters instead of dropping them.
    pub fn spelled_out(self) -> Self {
        Self { reveal: Reveal::Everything, pieces: OnceCell::new(), ..self }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    fn ranges(&self) -> &[Range<usize>] {
        self.pieces.get_or_init(|| {
            let lines = line_ranges(&self.source).map(|range| {
                let line = &self.source[range.clone()];
                // To a shell, the CR of a CRLF is part of the last word.
                let shown =
                    if self.reveal == Reveal::Nothing { without_ending(line) } else { line.trim_end_matches('\n') };
                range.start..range.start + shown.len()
            });
            lines.flat_map(|line| cut_line(&self.source, line)).collect()
        })
    }

    fn piece(&self, piece: usize) -> Option<&str> {
        self.ranges().get(piece).map(|range| &self.source[range.clone()])
    }

    fn offset(&self, position: Position) -> usize {
        self.ranges().get(position.piece).map_or(self.source.len(), |range| {
            self.source.floor_char_boundary(range.start + position.offset.min(range.len()))
        })
    }
}

impl Document for Plain {
    fn pieces(&self) -> usize {
        self.ranges().len()
    }

    fn rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        let Some(text) = self.piece(piece) else { return Vec::new() };
        let mut row = Row { spans: Vec::new(), fill: self.style.paper };
        row.push_source(text, 0, self.style, self.reveal);
        let Some(code) = &self.code else {
            row.link_addresses();
            return row.wrapped(width);
        };
        let block = Block { id: BlockId { document: code.hash, part: 0 }, language: &code.language };
        colours.paint(&mut row, block, piece, |line| self.piece(line).unwrap_or_default());
        row.wrapped_with_marks(width)
    }

    fn copy(&self, range: Range<Position>) -> String {
        self.source.get(self.offset(range.start)..self.offset(range.end)).unwrap_or_default().to_owned()
    }

    fn find(&self, piece: usize, pattern: &Regex) -> Vec<Range<usize>> {
        matches(self.piece(piece).unwrap_or_default(), pattern)
    }
}
