//! What the terminal shows, line by line, and the bytes that turn it into the next frame.

use std::io::{self, Write};

use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::text;
use crate::ui::ShownRows;

#[derive(Default)]
pub struct Grid {
    lines: Vec<Buffer>,
    /// Blank between two uses.
    spare_line: Buffer,
}

impl Grid {
    pub fn blank(size: Rect) -> Self {
        let line = Buffer::empty(Rect { height: 1, ..size });
        Self { lines: vec![line.clone(); size.height.into()], spare_line: line }
    }

    /// Writes nothing if the frame changes nothing. It leaves the frame blank.
    pub fn change_to(&mut self, frame: &mut Buffer, rows: Option<&ShownRows>, output: &mut Vec<u8>) -> io::Result<()> {
        if let Some(rows) = rows.filter(|rows| rows.rise() != 0) {
            self.scroll(rows, output)?;
        }
        let painted = frame.content.chunks_mut(frame.area.width.max(1).into());
        for (y, (shown, painted)) in (0..).zip(self.lines.iter_mut().zip(painted)) {
            if rows.is_some_and(|rows| rows.keeps(y.into())) {
                continue;
            }
            self.spare_line.content.swap_with_slice(painted);
            text::pin_emoji(&mut self.spare_line);
            let mut changes = shown.diff_iter(&self.spare_line).map(|(x, _, cell)| (x, y, cell)).peekable();
            if changes.peek().is_some() {
                CrosstermBackend::new(&mut *output).draw(changes)?;
            }
            std::mem::swap(shown, &mut self.spare_line);
            self.spare_line.reset();
        }
        Ok(())
    }

    /// Deletes or inserts lines within margins, which every terminal since the VT102 can do.
    fn scroll(&mut self, rows: &ShownRows, output: &mut Vec<u8>) -> io::Result<()> {
        let (top, bottom, count) = (rows.lines().start + 1, rows.lines().end, rows.rise().unsigned_abs());
        let lines = &mut self.lines[rows.lines()];
        let action = if rows.rise() > 0 {
            lines[..count].iter_mut().for_each(Buffer::reset);
            lines.rotate_left(count);
            'M'
        } else {
            lines.rotate_right(count);
            lines[..count].iter_mut().for_each(Buffer::reset);
            'L'
        };
        write!(output, "\x1b[{top};{bottom}r\x1b[{top};1H\x1b[{count}{action}\x1b[r")
    }
}
