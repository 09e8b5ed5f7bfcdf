//! A page to read and close.

use crossterm::event::{KeyCode, KeyEvent, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;

use super::{Canvas, Hints, is_cancel};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};

type Lines = Box<dyn Fn(&App) -> Vec<(String, Row)>>;

pub struct Sheet {
    title: String,
    lines: Lines,
    top: usize,
    page: usize,
}

impl Sheet {
    /// Each line is a label and what it labels; one with no label takes the whole width. They are made afresh
    /// for every frame, and so stay current.
    pub fn new(title: impl Into<String>, lines: impl Fn(&App) -> Vec<(String, Row)> + 'static) -> Self {
        Self { title: title.into(), lines: Box::new(lines), top: 0, page: 1 }
    }

    fn rows(&self, app: &App, width: usize) -> Vec<Row> {
        let lines = (self.lines)(app);
        let column = lines.iter().map(|(label, _)| text::width(label) + 2).max().unwrap_or(0).min(width / 2);
        let mut rows = Vec::new();
        for (label, value) in lines {
            let indent = if label.is_empty() { 0 } else { column };
            let mut label = Row::of(label, Ink::Muted).truncated(indent.saturating_sub(1));
            let wrapped = value.wrapped(width - indent).into_iter();
            rows.extend(wrapped.map(|row| row.prefixed(std::mem::take(&mut label).padded(indent))));
        }
        rows
    }
}

impl Layer for Sheet {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        self.top = match key.code {
            KeyCode::Up | KeyCode::Char('k') => self.top.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => self.top + 1,
            KeyCode::PageUp => self.top.saturating_sub(self.page),
            KeyCode::PageDown | KeyCode::Char(' ') => self.top + self.page,
            KeyCode::Home => 0,
            KeyCode::End => usize::MAX / 2,
            KeyCode::Enter if app.keyboard.is_repeat() => self.top,
            _ if is_cancel(key) || matches!(key.code, KeyCode::Enter | KeyCode::Char('q' | '?')) => {
                return Outcome::Close;
            }
            KeyCode::Char('c') => {
                let line = |(label, value): (String, Row)| format!("{label}  {}", value.text()).trim().to_owned();
                let lines: Vec<String> = (self.lines)(app).into_iter().map(line).collect();
                app.copy(lines.join("\n"));
                self.top
            }
            _ => self.top,
        };
        Outcome::Stay
    }

    fn mouse(&mut self, mouse: MouseEvent, app: &mut App) -> Outcome {
        match mouse.kind {
            MouseEventKind::ScrollUp => self.key(KeyCode::Up.into(), app),
            MouseEventKind::ScrollDown => self.key(KeyCode::Down.into(), app),
            _ => Outcome::Stay,
        }
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        let rows = self.rows(app, area.width.saturating_sub(4).into());
        self.page = usize::from(area.height.saturating_sub(2)).max(1);
        self.top = self.top.min(rows.len().saturating_sub(self.page));
        let below = rows.len().saturating_sub(self.top + self.page);
        let more = Row::of(if below > 0 { format!("↓ {below} more") } else { String::new() }, Ink::Muted);
        let (inner, height) = canvas.card(area, rows.len(), Ink::Border, Row::of(&self.title, Ink::Text.bold()), more);
        canvas.rows(inner, &rows[self.top..]);
        canvas.cursor = None;
        height
    }

    fn hints(&self, _: &App) -> Hints {
        Hints::new().with("↑↓", "scroll").with("c", "copy").with("Esc", "close")
    }
}
