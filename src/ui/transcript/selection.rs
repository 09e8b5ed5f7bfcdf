//! Selecting with the mouse or the keyboard. A copy is of the source, and not of the screen.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position as Cell, Rect};
use unicode_segmentation::UnicodeSegmentation;

use super::Entries;
use crate::conversation::Level;
use crate::text::{self, Position};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};
use crate::ui::widgets::{Canvas, Content, Hints, Line, Pager, Place, Spot, is_cancel};

/// Each end is the stretch of one cell, and both are included.
pub struct Selection {
    anchor: Range<Place>,
    head: Range<Place>,
    has_moved: bool,
    /// The mouse button is still down.
    is_dragged: bool,
}

impl Selection {
    fn at(cell: Range<Place>) -> Self {
        Self { anchor: cell.clone(), head: cell, has_moved: false, is_dragged: true }
    }

    fn extend(&mut self, cell: Range<Place>) {
        self.has_moved |= cell != self.head;
        self.head = cell;
    }

    fn range(&self) -> Range<Place> {
        self.anchor.start.min(self.head.start)..self.anchor.end.max(self.head.end)
    }

    /// The bytes of a piece that are selected.
    pub fn within(&self, spot: Spot) -> Option<Range<usize>> {
        let Range { start, end } = self.range();
        let offset = |place: Place, otherwise| if place.spot == spot { place.offset } else { otherwise };
        (self.has_moved && (start.spot..=end.spot).contains(&spot)).then(|| offset(start, 0)..offset(end, usize::MAX))
    }

    fn text(&self, entries: &Entries) -> String {
        let Range { start, end } = self.range();
        let mut copied: Vec<String> = Vec::new();
        for entry in start.spot.entry..=end.spot.entry {
            for (part, it) in entries.parts(entry).iter().enumerate().filter(|(_, it)| !it.pieces.is_empty()) {
                let place = |piece, offset| Place { spot: Spot { entry, part, piece }, offset };
                let (from, to) = (start.max(place(it.pieces.start, 0)), end.min(place(it.pieces.end - 1, usize::MAX)));
                let position = |place: Place| Position { piece: place.spot.piece, offset: place.offset };
                if from < to {
                    copied.push(it.document().copy(position(from)..position(to)));
                }
            }
        }
        copied.join("\n").trim_matches('\n').to_owned()
    }
}

/// The source under a cell of the screen. A gutter belongs to the start of its row, and the margin to the end.
fn source_at(pager: &Pager, cell: Cell) -> Option<Range<Place>> {
    let (area, lines) = (pager.area(), pager.lines());
    let y = usize::from(cell.y.saturating_sub(area.y));
    let column = if y < lines.len() { cell.x.saturating_sub(area.x).into() } else { usize::MAX };
    let line = lines.get(y).or(lines.last())?;
    let offsets = offsets_at(line, column);
    Some(Place { spot: line.spot, offset: offsets.start }..Place { spot: line.spot, offset: offsets.end })
}

fn offsets_at(line: &Line, column: usize) -> Range<usize> {
    let (mut x, mut end) = (0, 0);
    for span in &line.row.spans {
        let Some(source) = span.source.clone() else {
            x += text::width(&span.text);
            continue;
        };
        if column < x {
            return source.start..source.start;
        }
        for (at, grapheme) in span.text.grapheme_indices(true) {
            x += text::width(grapheme);
            if column < x {
                let is_exact = source.len() == span.text.len();
                return if is_exact { source.start + at..source.start + at + grapheme.len() } else { source };
            }
        }
        end = source.end;
    }
    end..end
}

fn copy_selection(app: &mut App) {
    let tab = app.tab();
    let entries = Entries::new(&tab.conversation, &tab.view.folds, &app.setup);
    let text = tab.view.selection.as_ref().map(|selection| selection.text(&entries));
    match text.filter(|text| !text.is_empty()) {
        Some(text) => app.copy(text),
        None => app.flash(Level::Info, "There is no text there to copy."),
    }
}

pub fn mouse(app: &mut App, mouse: MouseEvent) {
    let view = &mut app.tab_mut().view;
    let (area, cell) = (view.pager.area(), Cell::new(mouse.column, mouse.row));
    let source = source_at(&view.pager, cell);
    match (mouse.kind, &mut view.selection) {
        (MouseEventKind::Down(MouseButton::Left), selection) => {
            *selection = source.filter(|_| (area.top()..area.bottom()).contains(&cell.y)).map(Selection::at);
        }
        (_, Some(selection)) if !selection.is_dragged => {}
        (MouseEventKind::Drag(MouseButton::Left), Some(selection)) => {
            source.into_iter().for_each(|source| selection.extend(source));
            view.pager.scroll(isize::from(cell.y >= area.bottom()) - isize::from(cell.y < area.top()));
        }
        (MouseEventKind::Up(MouseButton::Left), Some(selection)) if selection.has_moved => {
            selection.is_dragged = false;
            copy_selection(app);
        }
        // A click on what says that lines are folded away opens them.
        (MouseEventKind::Up(MouseButton::Left), Some(selection)) => {
            let spot = selection.anchor.start.spot;
            view.selection = None;
            if view
                .pager
                .lines()
                .iter()
                .any(|line| line.spot == spot && line.first_offset().is_none() && line.row.text().contains('…'))
            {
                view.folds.open(spot.entry);
                view.pager.hold_still();
            }
        }
        _ => {}
    }
}

/// The keyboard's cursor, as a cell of the transcript's area.
struct Caret {
    column: u16,
    row: u16,
}

pub fn open(app: &mut App, _: &str) {
    let view = &mut app.tab_mut().view;
    view.selection = None;
    let row = view.pager.lines().iter().rposition(|line| line.first_offset().is_some()).unwrap_or(0);
    app.open(Caret { column: 0, row: crate::ui::widgets::cells(row) });
}

impl Caret {
    fn cell(&self, area: Rect) -> Cell {
        Cell::new(
            area.x + self.column.min(area.width.saturating_sub(1)),
            area.y + self.row.min(area.height.saturating_sub(1)),
        )
    }

    fn follow(&self, app: &mut App) {
        let view = &mut app.tab_mut().view;
        if let Some((selection, source)) =
            view.selection.as_mut().zip(source_at(&view.pager, self.cell(view.pager.area())))
        {
            selection.extend(source);
        }
    }
}

impl Layer for Caret {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        let view = &mut app.tab_mut().view;
        let area = view.pager.area();
        let here = source_at(&view.pager, self.cell(area));
        let is_move = !matches!(key.code, KeyCode::Char(_) | KeyCode::Enter);
        if key.modifiers == KeyModifiers::SHIFT && is_move && view.selection.is_none() {
            view.selection = here.clone().map(Selection::at);
        }
        match key.code {
            _ if is_cancel(key) || key.code == KeyCode::Char('q') => {
                view.selection = None;
                return Outcome::Close;
            }
            KeyCode::Enter | KeyCode::Char('y') => {
                // With nothing marked, the line under the cursor is meant.
                let whole =
                    here.map(|cell| Place { offset: 0, ..cell.start }..Place { offset: usize::MAX, ..cell.end });
                view.selection = view.selection.take().or(whole.map(Selection::at));
                copy_selection(app);
                app.tab_mut().view.selection = None;
                return Outcome::Close;
            }
            KeyCode::Char(' ' | 'v') => view.selection = here.filter(|_| view.selection.is_none()).map(Selection::at),
            KeyCode::Left | KeyCode::Char('h') => self.column = self.column.min(area.width).saturating_sub(1),
            KeyCode::Right | KeyCode::Char('l') => self.column = self.column.saturating_add(1),
            KeyCode::Home | KeyCode::Char('0') => self.column = 0,
            KeyCode::End | KeyCode::Char('$') => self.column = u16::MAX,
            KeyCode::Up | KeyCode::Char('k') if self.row == 0 => view.pager.scroll(-1),
            KeyCode::Up | KeyCode::Char('k') => self.row -= 1,
            KeyCode::Down | KeyCode::Char('j') if usize::from(self.row) + 1 >= view.pager.lines().len() => {
                view.pager.scroll(1)
            }
            KeyCode::Down | KeyCode::Char('j') => self.row += 1,
            KeyCode::Char('g') => {
                view.pager.go_to_start();
                (self.row, self.column) = (0, 0);
            }
            KeyCode::Char('G') => {
                view.pager.go_to_end();
                (self.row, self.column) = (u16::MAX - 1, u16::MAX);
            }
            KeyCode::PageUp => view.pager.page(-1),
            KeyCode::PageDown => view.pager.page(1),
            _ => {}
        }
        self.follow(app);
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        // What is under the cursor is only known once a scroll has been laid out.
        let tab = &mut app.tabs[app.active];
        let area = tab.view.pager.area().intersection(area);
        tab.view.pager.lay_out(&Entries::new(&tab.conversation, &tab.view.folds, &app.setup), area, &mut app.colours);
        self.row = self.row.min(crate::ui::widgets::cells(tab.view.pager.lines().len().saturating_sub(1)));
        self.follow(app);
        canvas.cursor = Some(self.cell(area));
        0
    }

    fn hints(&self, _: &App) -> Hints {
        Hints::new().with("arrows", "move").with("Space", "mark").with("Enter", "copy").with("Esc", "close")
    }
}
