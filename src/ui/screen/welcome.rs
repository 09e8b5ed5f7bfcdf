//! What an empty thread shows.

use ratatui::layout::Rect;

use crate::conversation::Target;
use crate::text::{Ink, Row};
use crate::ui::App;
use crate::ui::widgets::{Canvas, cells};

pub fn draw(app: &App, area: Rect, canvas: &mut Canvas) {
    let conversation = &app.tab().conversation;
    if conversation.options().target != Target::New || conversation.is_busy() {
        return;
    }
    let tips = [
        ("/".to_owned(), "commands and skills"),
        ("$".to_owned(), "run a shell command"),
        ("@".to_owned(), "mention a file"),
        ("/diff".to_owned(), "review what the agent changed"),
        ("/resume".to_owned(), "pick up an earlier thread"),
        (app.keymap.hint("help"), "every key"),
    ];
    let name = Row::of("Quire", Ink::Accent.bold()).with(concat!("  ", env!("CARGO_PKG_VERSION")), Ink::Muted);
    let tips = tips.into_iter().map(|(key, what)| Row::of(key, Ink::Text).padded(10).with(what, Ink::Muted));
    let rows: Vec<Row> = [name, Row::new()].into_iter().chain(tips).collect();
    let (width, height) = (cells(rows.iter().map(Row::width).max().unwrap_or(0)), cells(rows.len()));
    if width <= area.width && height <= area.height {
        canvas.rows(
            Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height),
            &rows,
        );
    }
}
