//! The field on screen: its height, its cells, its cursor, and moves that depend on where rows break.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use super::layout::{Kind, Layout};
use super::{Editor, motion};

#[derive(Clone, Copy, Debug, Default)]
pub struct Look<'a> {
    pub text: Style,
    pub chip: Style,
    pub selection: Style,
    pub placeholder: Style,
    pub placeholder_text: &'a str,
}

#[derive(Clone, Copy)]
pub enum Vertical {
    Up,
    Down,
}

#[derive(Default)]
pub struct View {
    rows: Vec<Range<usize>>,
    /// The revision and width that `rows` were wrapped for.
    wrapped_for: Option<(u64, u16)>,
    area: Rect,
    top_row: usize,
    goal: Option<Goal>,
}

/// The column that Up and Down return to after a short row, as long as nothing else moves the cursor.
#[derive(Clone, Copy)]
struct Goal {
    column: usize,
    revision_and_cursor: (u64, usize),
}

impl Editor {
    /// The rows that the text needs, up to `max`.
    pub fn height(&mut self, width: u16, max: u16) -> u16 {
        self.wrap(width);
        u16::try_from(self.view.rows.len()).unwrap_or(max).min(max)
    }

    /// Returns the place for the terminal's own cursor, unless the area is empty.
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, look: &Look) -> Option<Position> {
        let area = area.intersection(buffer.area);
        self.view.area = area;
        if area.is_empty() {
            return None;
        }
        self.wrap(area.width);
        let (cursor_row, cursor_column) = self.cursor_cell();
        let height = usize::from(area.height);
        let top_row = self.view.top_row.min(self.view.rows.len().saturating_sub(height));
        self.view.top_row = top_row.clamp((cursor_row + 1).saturating_sub(height), cursor_row);

        for position in area.positions() {
            buffer[position].set_char(' ').set_style(look.text);
        }
        if self.is_empty() {
            buffer.set_stringn(area.x, area.y, look.placeholder_text, area.width.into(), look.placeholder);
        }
        for (row, line) in self.view.rows[self.view.top_row..].iter().zip(area.rows()) {
            self.draw_row(row.clone(), line, buffer, look);
        }
        let column = cursor_column.min(usize::from(area.width - 1));
        Some(Position::new(area.x + column as u16, area.y + (cursor_row - self.view.top_row) as u16))
    }

    /// Puts the cursor at a cell of the screen. A click outside the area last drawn does nothing.
    pub fn click(&mut self, column: u16, row: u16) {
        let area = self.view.area;
        if area.contains(Position::new(column, row)) {
            self.wrap(area.width);
            let row = (self.view.top_row + usize::from(row - area.y)).min(self.view.rows.len() - 1);
            self.field.move_to(self.offset_at(row, usize::from(column - area.x)));
            self.settle_cursor();
        }
    }

    /// Returns false where there is no further row. A selection then grows to the end of the text instead.
    pub(super) fn move_by_row(&mut self, direction: Vertical, selecting: bool) -> bool {
        self.wrap(self.view.wrapped_for.map_or(u16::MAX, |(_, width)| width));
        let (row, column) = self.cursor_cell();
        let goal = self.view.goal.filter(|goal| goal.revision_and_cursor == (self.revision(), self.field.cursor()));
        let column = goal.map_or(column, |goal| goal.column);
        let target = match direction {
            Vertical::Up if row > 0 => self.offset_at(row - 1, column),
            Vertical::Down if row + 1 < self.view.rows.len() => self.offset_at(row + 1, column),
            _ if !selecting => return false,
            Vertical::Up => 0,
            Vertical::Down => self.field.text().len(),
        };
        self.go_to(target, selecting);
        self.view.goal = Some(Goal { column, revision_and_cursor: (self.revision(), target) });
        true
    }

    /// Moves the cursor within its row without giving up the column that Up and Down aim for.
    pub(super) fn nudge_cursor(&mut self, offset: usize) {
        if let Some(Goal { revision_and_cursor: (_, cursor), .. }) = &mut self.view.goal
            && *cursor == self.field.cursor()
        {
            *cursor = offset;
        }
        self.field.move_to(offset);
    }

    fn draw_row(&self, row: Range<usize>, line: Rect, buffer: &mut Buffer, look: &Look) {
        let selection = self.field.selection();
        let mut x = line.x;
        for glyph in self.layout().glyphs(row) {
            let mut style = if glyph.kind == Kind::Chip { look.text.patch(look.chip) } else { look.text };
            if selection.contains(&glyph.source.start) {
                style = style.patch(look.selection);
            }
            (x, _) = buffer.set_stringn(x, line.y, glyph.symbol, usize::from(line.right() - x), style);
        }
    }

    fn layout(&self) -> Layout<'_> {
        Layout { text: self.field.text(), chips: &self.chips, masked: self.masked }
    }

    fn wrap(&mut self, width: u16) {
        let wanted = Some((self.revision(), width));
        if self.view.wrapped_for != wanted {
            self.view.rows = self.layout().wrap(width);
            self.view.wrapped_for = wanted;
        }
    }

    fn cursor_cell(&self) -> (usize, usize) {
        let cursor = self.field.cursor();
        let row = self.view.rows.partition_point(|row| row.start <= cursor) - 1;
        (row, self.layout().width(self.view.rows[row].start..cursor))
    }

    fn offset_at(&self, row: usize, column: usize) -> usize {
        let range = self.view.rows[row].clone();
        // The end of a wrapped row is the start of the next, where the cursor would show a row too low.
        let is_wrapped = self.view.rows.get(row + 1).is_some_and(|next| next.start == range.end);
        let last = if is_wrapped { motion::previous(self.field.text(), range.end) } else { range.end };
        self.layout().offset_at(range, column).unwrap_or(last)
    }
}
