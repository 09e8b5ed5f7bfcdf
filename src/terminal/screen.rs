//! Writes frames to the terminal: only what changed, in one write.

use std::io::{self, Write};
use std::time::Instant;

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::queue;
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, SetTitle};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::modes;
use crate::text;
use crate::ui::App;

pub struct Screen {
    shown: Buffer,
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
        let empty = || Buffer::empty(Rect::ZERO);
        let mut screen = Self {
            shown: empty(),
            next: empty(),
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
        self.shown = Buffer::empty(self.next.area);
    }

    pub fn draw(&mut self, app: &mut App, now: Instant) -> io::Result<()> {
        self.next.reset();
        let cursor = app.draw(&mut self.next, now);
        text::pin_emoji(&mut self.next);
        let (output, title) = (&mut self.output, app.title());
        let mut changes = self.shown.diff_iter(&self.next).peekable();
        if changes.peek().is_none() && !self.is_stale && cursor == self.cursor && title == self.title {
            return Ok(());
        }
        output.clear();
        queue!(output, BeginSynchronizedUpdate, Hide)?;
        if std::mem::take(&mut self.is_stale) {
            queue!(output, Clear(ClearType::All))?;
        }
        CrosstermBackend::new(&mut *output).draw(changes)?;
        if title != self.title {
            queue!(output, SetTitle(text::clean(&title)))?;
        }
        if let Some(cursor) = cursor {
            queue!(output, MoveTo(cursor.x, cursor.y), Show)?;
        }
        queue!(output, EndSynchronizedUpdate)?;
        (self.cursor, self.title) = (cursor, title);
        std::mem::swap(&mut self.shown, &mut self.next);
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
