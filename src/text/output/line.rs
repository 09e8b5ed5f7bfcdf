//! One line of output: while the cursor is still in it, and once it is complete.

use vte::{Params, Perform};

use super::sgr;
use crate::text::clean::Reveal;
use crate::text::document::PIECE_BYTES;
use crate::text::{Ink, Row, Style, count};

/// A line is one piece, so what comes after this is counted and dropped.
pub(super) const MAX_LINE_CHARACTERS: usize = PIECE_BYTES;
/// Commands align their columns for a terminal's tab stops.
const TAB_STOP: usize = 8;
/// Roughly what the allocator adds to each line.
const ALLOCATION_BYTES: usize = 24;
/// The room kept for the next line, so that one long line does not cost its memory for good.
const USUAL_LINE_CHARACTERS: usize = 128;
const BLANK: char = ' ';

#[derive(Clone)]
pub(super) struct Line {
    pub text: Box<str>,
    /// Each offset at which the style changes.
    styles: Box<[(u16, Style)]>,
    cut_characters: usize,
}

impl Line {
    pub fn uniform(text: &str, style: Style) -> Self {
        let styles = if style == Style::default() { Box::default() } else { [(0, style)].into() };
        Self { text: text.into(), styles, cut_characters: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + ALLOCATION_BYTES + self.text.len() + size_of_val(&*self.styles)
    }

    pub fn row(&self) -> Row {
        let mut row = Row::new();
        row.push_tabbed(&self.text, 0, Style::default(), Reveal::Nothing, TAB_STOP);
        let ends = self.styles.iter().skip(1).map(|&(start, _)| start.into()).chain([self.text.len()]);
        let styles = self.styles.iter().zip(ends).map(|(&(start, style), end)| (start.into()..end, style));
        row.restyle(styles, |style, &wanted| *style = wanted);
        row.link_addresses();
        row.with(self.cut_note(), Ink::Muted)
    }

    pub fn cut_note(&self) -> String {
        match self.cut_characters {
            0 => String::new(),
            cut => format!(" … {}", count(cut, "more character")),
        }
    }
}

/// The line that the cursor is in. Only colours and moves within the line have any effect.
#[derive(Default)]
pub(super) struct OpenLine {
    pub style: Style,
    /// Bytes given to the parser since it last printed.
    pub silent_bytes: usize,
    cells: Vec<(char, Style)>,
    cursor: usize,
    cut_characters: usize,
}

impl OpenLine {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn line(&self) -> Line {
        let (mut text, mut styles) = (String::with_capacity(self.cells.len()), Vec::new());
        let mut current = Style::default();
        for &(character, style) in &self.cells {
            if style != current {
                // Four bytes for each of the most characters in a line still fit.
                styles.push((text.len() as u16, style));
                current = style;
            }
            text.push(character);
        }
        Line { text: text.into(), styles: styles.into(), cut_characters: self.cut_characters }
    }

    /// Gives the finished line and begins the next.
    pub fn close(&mut self) -> Line {
        let line = self.line();
        self.erase_from(0);
        self.cells.shrink_to(USUAL_LINE_CHARACTERS);
        self.cursor = 0;
        line
    }

    fn erase_from(&mut self, column: usize) {
        self.cells.truncate(column);
        self.cut_characters = 0;
    }
}

impl Perform for OpenLine {
    fn print(&mut self, character: char) {
        self.silent_bytes = 0;
        if character == '\x7f' {
            return;
        }
        if self.cursor >= MAX_LINE_CHARACTERS {
            self.cut_characters += 1;
            return;
        }
        if self.cursor >= self.cells.len() {
            self.cells.resize(self.cursor + 1, (BLANK, Style::default()));
        }
        self.cells[self.cursor] = (character, self.style);
        self.cursor += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.cursor = 0,
            b'\x08' => self.cursor = self.cursor.saturating_sub(1),
            b'\t' => self.print('\t'),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, intermediates: &[u8], is_overlong: bool, action: char) {
        if is_overlong || !intermediates.is_empty() {
            return;
        }
        let first = parameters.iter().flatten().next().map_or(0, |&first| usize::from(first));
        match (action, first) {
            ('m', _) => sgr::apply(&mut self.style, parameters),
            ('K', 0) => self.erase_from(self.cursor),
            ('K', 1) => self.cells.iter_mut().take(self.cursor + 1).for_each(|cell| *cell = (BLANK, Style::default())),
            ('K', 2) => self.erase_from(0),
            ('G', column) => self.cursor = column.saturating_sub(1).min(MAX_LINE_CHARACTERS),
            ('C', columns) => self.cursor = (self.cursor + columns.max(1)).min(MAX_LINE_CHARACTERS),
            ('D', columns) => self.cursor = self.cursor.saturating_sub(columns.max(1)),
            _ => {}
        }
    }
}
