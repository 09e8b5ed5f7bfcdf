//! One picture of the terminal.

use std::fmt;
use std::sync::{Arc, Mutex};

use vt100::Color;

use super::emulator::Emulator;
use super::terminal::lock;

#[derive(Clone)]
pub struct Screen {
    pub(super) cells: Vec<Vec<Cell>>,
    /// The patterns that were masked in it.
    pub(super) masks: Vec<String>,
    cursor: Option<Position>,
    source: Arc<Mutex<Emulator>>,
}

/// The second half of a wide character has no text, and a blank has a space.
#[derive(Clone, PartialEq)]
pub(super) struct Cell {
    pub text: String,
    pub style: Style,
}

/// Counted from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub foreground: Color,
    pub background: Color,
    pub bold: bool,
    pub dim: bool,
    pub italic: bool,
    pub underline: bool,
    pub inverse: bool,
}

impl Screen {
    pub(super) fn of(source: &Arc<Mutex<Emulator>>) -> Self {
        let emulator = lock(source);
        let screen = emulator.shown();
        let (rows, columns) = screen.size();
        let row = |row| (0..columns.get()).map(|column| Cell::at(screen, row, column)).collect();
        let cursor = screen.cursor_position();
        let cursor = Position { row: cursor.0.into(), column: cursor.1.into() };
        let (cells, cursor) = ((0..rows.get()).map(row).collect(), (!screen.hide_cursor()).then_some(cursor));
        Self { cells, masks: Vec::new(), cursor, source: source.clone() }
    }

    /// The same terminal as it is now, with the same masks.
    pub(super) fn again(&self) -> Self {
        self.masks.iter().fold(Self::of(&self.source), |screen, pattern| screen.mask(pattern))
    }

    /// Each row, without the blanks at its end.
    pub fn rows(&self) -> Vec<String> {
        self.cells.iter().map(|row| text_of(row).trim_end().into()).collect()
    }

    pub fn text(&self) -> String {
        self.rows().join("\n")
    }

    pub fn contains(&self, text: &str) -> bool {
        self.text().contains(text) || self.find(text).is_some()
    }

    pub fn count(&self, text: &str) -> usize {
        self.text().matches(text).count()
    }

    /// The first row that holds `text`.
    #[track_caller]
    pub fn row_with(&self, text: &str) -> String {
        self.rows().swap_remove(self.position(text).row)
    }

    /// Where `text` first stands, within one row.
    pub fn find(&self, text: &str) -> Option<Position> {
        self.cells.iter().enumerate().find_map(|(row, cells)| {
            let byte = text_of(cells).find(text)?;
            Some(Position { row, column: column_at(cells, byte) })
        })
    }

    #[track_caller]
    pub fn position(&self, text: &str) -> Position {
        let Some(position) = self.find(text) else { panic!("{text:?} is not on the screen:\n{self}") };
        position
    }

    /// The style of the first cell of `text`.
    #[track_caller]
    pub fn style(&self, text: &str) -> Style {
        self.style_at(self.position(text))
    }

    /// The style of each cell of `text`.
    #[track_caller]
    pub fn styles(&self, text: &str) -> Vec<Style> {
        let Position { row, column } = self.position(text);
        let cells = &self.cells[row][column..];
        cells[..column_at(cells, text.len())].iter().map(|cell| cell.style).collect()
    }

    pub fn style_at(&self, at: Position) -> Style {
        self.cells[at.row][at.column].style
    }

    /// Nothing while the cursor is hidden.
    pub fn cursor(&self) -> Option<Position> {
        self.cursor
    }
}

pub(super) fn text_of(cells: &[Cell]) -> String {
    cells.iter().map(|cell| cell.text.as_str()).collect()
}

/// The cell that holds this byte of the row's text.
pub(super) fn column_at(cells: &[Cell], byte: usize) -> usize {
    let mut end = 0;
    let before = cells.iter().take_while(|cell| {
        end += cell.text.len();
        end <= byte
    });
    before.count()
}

impl Cell {
    fn at(screen: &vt100::Screen, row: u16, column: u16) -> Self {
        let cell = screen.cell(row, column).unwrap();
        if cell.is_wide_continuation() && column > 0 {
            return Self { text: String::new(), ..Self::at(screen, row, column - 1) };
        }
        let text = if cell.has_contents() { cell.contents() } else { " " };
        let style = Style {
            foreground: cell.fgcolor(),
            background: cell.bgcolor(),
            bold: cell.bold(),
            dim: cell.dim(),
            italic: cell.italic(),
            underline: cell.underline(),
            inverse: cell.inverse(),
        };
        Self { text: text.into(), style }
    }
}

impl PartialEq for Screen {
    fn eq(&self, other: &Self) -> bool {
        (&self.cells, self.cursor) == (&other.cells, other.cursor)
    }
}

impl fmt::Display for Screen {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rule = "─".repeat(self.cells[0].len());
        writeln!(formatter, "┌{rule}┐")?;
        self.cells.iter().try_for_each(|row| writeln!(formatter, "│{}│", text_of(row)))?;
        writeln!(formatter, "└{rule}┘")
    }
}

impl fmt::Debug for Screen {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "cursor at {:?}\n{self}", self.cursor)
    }
}
