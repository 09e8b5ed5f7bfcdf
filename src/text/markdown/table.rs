//! Tables: how wide each column wants to be, and the rows of one table row at a given width.

use pulldown_cmark::Alignment;

use super::piece::Piece;
use crate::text::{Ink, Row, width};

const COLUMN_GAP: usize = 2;
/// A table whose columns would be squeezed below this is shown as a list of records instead.
const MIN_COLUMN_WIDTH: usize = 6;
/// A column stays wide enough for its longest word where it can, unless the word is longer than this.
const MAX_WHOLE_WORD: usize = 24;

#[derive(Debug)]
pub(super) struct Table {
    /// Where its first line starts in the source.
    pub start: usize,
    header_piece: usize,
    columns: Vec<Column>,
}

#[derive(Debug)]
struct Column {
    alignment: Alignment,
    complete_rows: Need,
    /// Kept apart because it can shrink, as when the marks of `**bold` close.
    open_row: Need,
}

#[derive(Clone, Copy, Debug, Default)]
struct Need {
    line: usize,
    word: usize,
}

impl Table {
    pub fn new(start: usize, header_piece: usize, alignments: &[Alignment]) -> Self {
        let column = |&alignment| Column { alignment, complete_rows: Need::default(), open_row: Need::default() };
        Self { start, header_piece, columns: alignments.iter().map(column).collect() }
    }

    pub fn forget_open_row(&mut self) {
        for column in &mut self.columns {
            column.open_row = Need::default();
        }
    }

    /// Widens the columns for the pieces of one row.
    pub fn measure(&mut self, source: &str, row: &[Piece], is_complete: bool) {
        for (index, line) in row.iter().flat_map(|piece| cell_lines(source, piece)) {
            let Some(column) = self.columns.get_mut(index) else { continue };
            let need = if is_complete { &mut column.complete_rows } else { &mut column.open_row };
            need.line = need.line.max(line.width());
            need.word = line.text().split(' ').map(width).fold(need.word, usize::max);
        }
    }

    pub fn rows(&self, source: &str, pieces: &[Piece], index: usize, width: usize) -> Vec<Row> {
        let Some(widths) = self.widths(width) else { return self.record(source, pieces, index, width) };
        let mut cells = vec![Vec::new(); widths.len()];
        for (column, line) in cell_lines(source, &pieces[index]).filter(|&(column, _)| column < widths.len()) {
            cells[column].extend(line.wrapped(widths[column]));
        }
        let mut rows = vec![Row::new(); cells.iter().map(Vec::len).fold(1, usize::max)];
        let mut left = 0;
        for ((cell, column), &room) in cells.into_iter().zip(&self.columns).zip(&widths) {
            for (line, row) in cell.into_iter().zip(&mut rows) {
                let spare = room - line.width();
                let indent = match column.alignment {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                *row = line.prefixed(std::mem::take(row).padded(left + indent));
            }
            left += room + COLUMN_GAP;
        }
        let is_squeezed = self.columns.iter().zip(&widths).any(|(column, &room)| room < column.need().line);
        if index == self.header_piece {
            let rules: Vec<_> = widths.iter().map(|&room| "─".repeat(room)).collect();
            rows.push(Row::of(rules.join(&" ".repeat(COLUMN_GAP)), Ink::Border));
        } else if is_squeezed && index > self.header_piece + 1 {
            // Rows that wrap would otherwise run into each other.
            rows.insert(0, Row::new());
        }
        rows
    }

    /// The width of each column, if they all fit.
    fn widths(&self, width: usize) -> Option<Vec<usize>> {
        let room = width.checked_sub(self.columns.len().saturating_sub(1) * COLUMN_GAP)?;
        let needs: Vec<_> = self.columns.iter().map(Column::need).collect();
        let at_least = |least: fn(&Need) -> usize| {
            let widths: Vec<_> = needs.iter().map(|need| least(need).min(need.line)).collect();
            room.checked_sub(widths.iter().sum()).map(|spare| (widths, spare))
        };
        let (mut widths, spare) = at_least(|need| need.line)
            .or_else(|| at_least(|need| need.word.clamp(MIN_COLUMN_WIDTH, MAX_WHOLE_WORD)))
            .or_else(|| at_least(|_| MIN_COLUMN_WIDTH))?;
        for _ in 0..spare {
            let wanting = widths.iter_mut().zip(&needs).filter(|(width, need)| **width < need.line);
            let Some(narrowest) = wanting.map(|(width, _)| width).min() else { break };
            *narrowest += 1;
        }
        Some(widths)
    }

    /// A row as one line for each cell, named by its heading.
    fn record(&self, source: &str, pieces: &[Piece], index: usize, width: usize) -> Vec<Row> {
        let cells = cell_lines(source, &pieces[index]);
        if index == self.header_piece {
            let mut row = Row::new();
            for (column, line) in cells {
                row.push(if column > 0 { " · " } else { "" }, Ink::Muted);
                row.append(line);
            }
            return row.wrapped(width);
        }
        let headings: Vec<_> = cell_lines(source, &pieces[self.header_piece]).collect();
        let lines = cells.flat_map(|(column, line)| {
            let heading = headings.iter().find(|(heading, _)| *heading == column);
            let label = heading.map(|(_, heading)| Row::of(heading.text() + ": ", Ink::Muted));
            line.prefixed(label.unwrap_or_default()).wrapped(width)
        });
        std::iter::once(Row::new()).chain(lines).collect()
    }
}

impl Column {
    fn need(&self) -> Need {
        let (complete, open) = (self.complete_rows, self.open_row);
        Need { line: complete.line.max(open.line).max(1), word: complete.word.max(open.word) }
    }
}

/// Each line of each cell, with its column.
fn cell_lines(source: &str, piece: &Piece) -> impl Iterator<Item = (usize, Row)> {
    piece.lines().map(|runs| {
        let mut row = piece.row(source, runs);
        row.link_addresses();
        (runs[0].cell.0.into(), row)
    })
}
