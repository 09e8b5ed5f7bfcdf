//! The visible text, its cursor and its undo steps, over `tui_textarea`, which no other file imports.
//!
//! The library holds the lines and their history. It measures and moves by code point, which misplaces the cursor
//! after a joined emoji, so `motion` and `layout` do that by grapheme.

use std::ops::Range;

use tui_textarea::{CursorMove, TextArea};

use super::motion;

pub struct Field {
    area: TextArea<'static>,
    /// The lines of `area`, joined.
    text: String,
    cursor: usize,
    anchor: Option<usize>,
    revision: u64,
    done: Vec<Step>,
    undone: Vec<Step>,
    run: Run,
    run_start: usize,
}

/// Edits of one kind that follow each other are undone together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Typing,
    Erasing,
    Alone,
}

/// One step to undo. The library records a replacement as two edits.
struct Step {
    edits: usize,
    cursor_before: usize,
    cursor_after: usize,
}

impl Default for Field {
    fn default() -> Self {
        let mut area = TextArea::default();
        // Dropping the oldest edits would cut a step in two. `reset` frees them all.
        area.set_max_histories(usize::MAX);
        Self {
            area,
            text: String::new(),
            cursor: 0,
            anchor: None,
            revision: 0,
            done: Vec::new(),
            undone: Vec::new(),
            run: Run::Alone,
            run_start: 0,
        }
    }
}

impl Field {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn line_count(&self) -> usize {
        self.area.lines().len()
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Empty, and at the cursor, when nothing is selected.
    pub fn selection(&self) -> Range<usize> {
        let anchor = self.anchor.unwrap_or(self.cursor);
        anchor.min(self.cursor)..anchor.max(self.cursor)
    }

    /// What the present run of typing has added.
    pub fn typed(&self) -> &str {
        if self.run == Run::Typing { &self.text[self.run_start..self.cursor] } else { "" }
    }

    pub fn move_to(&mut self, offset: usize) {
        self.cursor = offset;
        self.anchor = None;
        self.run = Run::Alone;
    }

    pub fn select_to(&mut self, offset: usize) {
        let anchor = self.anchor.unwrap_or(self.cursor);
        self.move_to(offset);
        self.anchor = Some(anchor);
    }

    /// Moves without ending the run, so that what is typed next is undone with the last edit.
    pub fn go_on_typing_at(&mut self, offset: usize) {
        self.cursor = offset;
        self.run_start = offset;
    }

    /// Leaves the cursor after the new text, which must hold no carriage return.
    pub fn replace(&mut self, range: Range<usize>, text: &str, run: Run) {
        let cursor_after = range.start + text.len();
        if self.text[range.clone()] == *text {
            return self.move_to(cursor_after);
        }
        self.place_library_cursor(range.start);
        let deleted = self.area.delete_str(self.text[range.clone()].chars().count());
        let edits = usize::from(deleted) + usize::from(self.area.insert_str(text));
        match self.done.last_mut() {
            Some(step) if run == self.run && run != Run::Alone => {
                step.edits += edits;
                step.cursor_after = cursor_after;
                self.run_start = self.run_start.min(range.start);
            }
            _ => {
                self.done.push(Step { edits, cursor_before: self.cursor, cursor_after });
                self.run_start = range.start;
            }
        }
        self.undone.clear();
        self.after_change(cursor_after);
        self.run = run;
    }

    pub fn undo(&mut self) {
        let Some(step) = self.done.pop() else { return };
        for _ in 0..step.edits {
            self.area.undo();
        }
        self.after_change(step.cursor_before);
        self.undone.push(step);
    }

    pub fn redo(&mut self) {
        let Some(step) = self.undone.pop() else { return };
        for _ in 0..step.edits {
            self.area.redo();
        }
        self.after_change(step.cursor_after);
        self.done.push(step);
    }

    pub fn reset(&mut self) {
        *self = Self { revision: self.revision + 1, ..Self::default() };
    }

    fn after_change(&mut self, cursor: usize) {
        self.text = self.area.lines().join("\n");
        self.revision += 1;
        self.move_to(cursor);
    }

    fn place_library_cursor(&mut self, offset: usize) {
        let before = &self.text[..offset];
        let row = before.matches('\n').count();
        let column = before[motion::line_start(before, offset)..].chars().count();
        // A jump takes 16 bits, and the rest of the way is walked.
        let reach = |distance| u16::try_from(distance).unwrap_or(u16::MAX);
        if self.area.cursor() != (row, column) {
            self.area.move_cursor(CursorMove::Jump(reach(row), reach(column)));
        }
        if self.area.cursor().0 < row {
            (self.area.cursor().0..row).for_each(|_| self.area.move_cursor(CursorMove::Down));
            self.area.move_cursor(CursorMove::Head);
        }
        (self.area.cursor().1..column).for_each(|_| self.area.move_cursor(CursorMove::Forward));
    }
}
