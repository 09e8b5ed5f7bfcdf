//! Writes frames to the terminal: only what changed, in one write.

use std::io::{self, Write};
use std::time::Instant;

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::queue;
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, SetTitle};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::grid::Grid;
use super::modes;
use crate::text;
use crate::ui::{App, Drawn, ShownRows};

pub struct Screen {
    shown: Grid,
    rows: Option<ShownRows>,
    /// Blank between two frames.
    next: Buffer,
    /// What is on the terminal is not known, and it must be cleared.
    is_stale: bool,
    cursor: Option<Position>,
    title: String,
    has_mouse: bool,
    output: Vec<u8>,
}

impl Screen {
    pub fn open(has_mouse: bool) -> io::Result<Self> {
        let mut screen = Self {
            shown: Grid::default(),
            rows: None,
            next: Buffer::default(),
            is_stale: true,
            cursor: None,
            title: String::new(),
            has_mouse,
            output: Vec::new(),
        };
        screen.enter()?;
        Ok(screen)
    }

    pub fn enter(&mut self) -> io::Result<()> {
        modes::enter(self.has_mouse)?;
        let (columns, rows) = terminal::size()?;
        self.resize(columns, rows);
        self.title.clear();
        Ok(())
    }

    pub fn leave(&mut self) {
        modes::leave();
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.next.resize(Rect::new(0, 0, columns, rows));
        self.forget_contents();
    }

    pub fn forget_contents(&mut self) {
        self.is_stale = true;
        (self.shown, self.rows) = (Grid::blank(self.next.area), None);
    }

    pub fn draw(&mut self, app: &mut App, now: Instant) -> io::Result<()> {
        let Drawn { cursor, rows } = app.draw(&mut self.next, self.rows.take(), now);
        self.rows = rows;
        let (output, title) = (&mut self.output, app.title());
        output.clear();
        queue!(output, BeginSynchronizedUpdate, Hide)?;
        let opening = output.len();
        if std::mem::take(&mut self.is_stale) {
            queue!(output, Clear(ClearType::All))?;
        }
        self.shown.change_to(&mut self.next, self.rows.as_ref(), output)?;
        if output.len() == opening && cursor == self.cursor && title == self.title {
            return Ok(());
        }
        if title != self.title {
            queue!(output, SetTitle(text::clean(&title)))?;
        }
        if let Some(cursor) = cursor {
            queue!(output, MoveTo(cursor.x, cursor.y), Show)?;
        }
        queue!(output, EndSynchronizedUpdate)?;
        (self.cursor, self.title) = (cursor, title);
        modes::write(&self.output)
    }

    pub fn capture_mouse(&mut self, capture: bool) {
        self.has_mouse = capture;
        send(if capture { modes::MOUSE.0 } else { modes::MOUSE.1 });
    }

    /// Asks the terminal to set the clipboard, which also works through SSH.
    pub fn copy(&mut self, text: &str) {
        let mut stdout = io::stdout().lock();
        let _ = queue!(stdout, CopyToClipboard::to_clipboard_from(text)).and_then(|()| stdout.flush());
    }

    /// A desktop notification where the terminal has them, and the bell, which passes through anything.
    pub fn notify(&mut self, text: &str) {
        let notification = format!("\x1b]9;Quire: {}\x1b\\", text::clean(text));
        match modes::is_in_tmux() {
            true => send(&format!("\x1bPtmux;{}\x1b\\\x07", notification.replace('\x1b', "\x1b\x1b"))),
            false => send(&format!("{notification}\x07")),
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        modes::leave();
    }
}

/// If the terminal has gone, the next frame finds out.
fn send(sequence: &str) {
    let _ = modes::write(sequence.as_bytes());
}
