//! Asks for one piece of text.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::{Canvas, Hints, cells, is_cancel};
use crate::text::{Ink, Row};
use crate::ui::App;
use crate::ui::editor::Editor;
use crate::ui::layer::{Layer, Outcome};

const MOST_ROWS: u16 = 5;

type Submit = Box<dyn FnMut(&mut App, String) -> Result<(), String>>;

pub struct Prompt {
    title: String,
    explanation: String,
    editor: Editor,
    problem: Option<String>,
    submit: Submit,
}

impl Prompt {
    /// An error from `submit` is shown, and the prompt stays open with its text.
    pub fn new(title: impl Into<String>, submit: impl FnMut(&mut App, String) -> Result<(), String> + 'static) -> Self {
        Self {
            title: title.into(),
            explanation: String::new(),
            editor: Editor::new(),
            problem: None,
            submit: Box::new(submit),
        }
    }

    pub fn explanation(self, explanation: impl Into<String>) -> Self {
        Self { explanation: explanation.into(), ..self }
    }

    pub fn text(mut self, text: &str) -> Self {
        self.editor.set_text(text);
        self
    }

    pub fn masked(self) -> Self {
        Self { editor: Editor::masked(), ..self }
    }
}

impl Layer for Prompt {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        if is_cancel(key) {
            return Outcome::Close;
        }
        if key.code != KeyCode::Enter {
            self.editor.key(key);
            self.problem = None;
        } else if !app.keyboard.is_repeat() {
            match (self.submit)(app, self.editor.text().trim().to_owned()) {
                Ok(()) => return Outcome::Close,
                Err(problem) => self.problem = Some(problem),
            }
        }
        Outcome::Stay
    }

    fn paste(&mut self, text: &str, _: &mut App) -> Outcome {
        self.editor.insert(text.trim_matches(['\r', '\n']));
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, _: &mut App) -> u16 {
        let width = area.width.saturating_sub(4);
        let said = self.explanation.lines().map(|line| Row::of(line, Ink::Muted));
        let said = said.chain(self.problem.iter().map(|problem| Row::of(problem, Ink::Error)));
        let said: Vec<Row> = said.flat_map(|row| row.wrapped(width.into())).collect();
        let field_height = self.editor.height(width.saturating_sub(2), MOST_ROWS);
        let title = Row::of(&self.title, Ink::Text.bold());
        let (inner, height) = canvas.card(area, said.len() + usize::from(field_height), Ink::Border, title, Row::new());
        let above = cells(said.len()).min(inner.height.saturating_sub(field_height));
        canvas.rows(Rect { height: above, ..inner }, &said);
        canvas.field(
            Rect { y: inner.y + above, height: inner.height - above, ..inner },
            Row::of("› ", Ink::Accent),
            &mut self.editor,
            "",
        );
        height
    }

    fn hints(&self, _: &App) -> Hints {
        Hints::new().with("Enter", "confirm").with("Esc", "cancel")
    }
}
