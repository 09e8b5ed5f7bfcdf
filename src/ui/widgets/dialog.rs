//! A question of Quire's own, answered as an approval is: with the arrows and Enter, never with a letter.

use std::any::Any;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::{Canvas, Guard, Hints, cells, confirm_unless_held, is_cancel, is_plain};
use crate::text::{self, Ink, Paper, Row};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};

type Action = Box<dyn FnOnce(&mut App)>;

pub struct Dialog {
    title: String,
    ink: Ink,
    body: Vec<Row>,
    choices: Vec<(String, Action)>,
    chosen: usize,
    /// The choice that gives access, which a held key must not make.
    grant: Option<usize>,
    on_escape: Option<Action>,
    /// Set for a question that came by itself, perhaps while the user was typing.
    guard: Option<Guard>,
}

impl Dialog {
    pub fn new(title: impl Into<String>, body: &str) -> Self {
        let body = body.lines().map(|line| Row::of(text::spell_out(line), Ink::Text)).collect();
        Self {
            title: title.into(),
            ink: Ink::Accent,
            body,
            choices: Vec::new(),
            chosen: 0,
            grant: None,
            on_escape: None,
            guard: None,
        }
    }

    /// The first choice is preselected, so it must be the safe one.
    pub fn choice(mut self, label: impl Into<String>, action: impl FnOnce(&mut App) + 'static) -> Self {
        self.choices.push((label.into(), Box::new(action)));
        self
    }

    pub fn granting_choice(self, label: impl Into<String>, action: impl FnOnce(&mut App) + 'static) -> Self {
        Self { grant: Some(self.choices.len()), ..self }.choice(label, action)
    }

    pub fn on_escape(self, action: impl FnOnce(&mut App) + 'static) -> Self {
        Self { on_escape: Some(Box::new(action)), ..self }
    }

    pub fn warning(self) -> Self {
        Self { ink: Ink::Warning, ..self }
    }

    /// Typing goes on in the composer, and keys in the first moment answer nothing.
    pub fn unprompted(self) -> Self {
        Self { guard: Some(Guard::default()), ..self }
    }
}

impl Layer for Dialog {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        let is_typing = self.guard.is_some() && !app.tab().composer.is_empty();
        let may_answer = self.guard.map_or(!app.keyboard.is_repeat(), |guard| guard.admits(app));
        let count = self.choices.len().max(1);
        match key.code {
            KeyCode::Left | KeyCode::Right | KeyCode::Enter if is_typing => return Outcome::Pass,
            KeyCode::Left | KeyCode::Up => self.chosen = (self.chosen + count - 1) % count,
            KeyCode::Right | KeyCode::Down => self.chosen = (self.chosen + 1) % count,
            KeyCode::Enter | KeyCode::Esc if !may_answer => {}
            _ if is_plain(key, KeyCode::Enter) && Some(self.chosen) == self.grant => confirm_unless_held(app, grant),
            _ if is_plain(key, KeyCode::Enter) && self.chosen < self.choices.len() => {
                (self.choices.swap_remove(self.chosen).1)(app);
                return Outcome::Close;
            }
            _ if key.code == KeyCode::Esc || is_cancel(key) && self.guard.is_none() => {
                self.on_escape.take().into_iter().for_each(|action| action(app));
                return Outcome::Close;
            }
            _ if self.guard.is_some() || matches!(key.code, KeyCode::PageUp | KeyCode::PageDown) => {
                return Outcome::Pass;
            }
            _ => {}
        }
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        self.guard = self.guard.map(|guard| guard.shown(app));
        let width = usize::from(area.width.saturating_sub(4));
        let body: Vec<Row> = self.body.iter().flat_map(|row| row.clone().wrapped(width)).chain([Row::new()]).collect();
        let choices = choice_rows(self.choices.iter().map(|(label, _)| label.as_str()), self.chosen, width);
        let (inner, height) =
            canvas.card(area, body.len() + choices.len(), self.ink, Row::of(&self.title, self.ink.bold()), Row::new());
        let body_height = inner.height.saturating_sub(cells(choices.len()));
        canvas.rows(Rect { height: body_height, ..inner }, &body);
        canvas.rows(Rect { y: inner.y + body_height, height: inner.height - body_height, ..inner }, &choices);
        if self.guard.is_none() {
            canvas.cursor = None;
        }
        height
    }

    fn hints(&self, app: &App) -> Hints {
        match self.guard {
            Some(_) if !app.tab().composer.is_empty() => Hints::new().with("Enter", "send the draft, then answer"),
            Some(guard) if !guard.has_been_read(app) => Hints::new().with("←→", "choose"),
            _ => Hints::new().with("←→", "choose").with("Enter", "answer"),
        }
    }
}

/// No key has come since, so the dialog is still on top, unless a reply has opened something over it.
fn grant(app: &mut App) {
    let is_dialog = |layer: &mut Box<dyn Layer>| {
        (layer.as_ref() as &dyn Any).downcast_ref().is_some_and(|it: &Dialog| it.grant.is_some())
    };
    if let Some(mut dialog) =
        app.layers.pop_if(is_dialog).and_then(|layer| (layer as Box<dyn Any>).downcast::<Dialog>().ok())
    {
        (dialog.choices.swap_remove(dialog.chosen).1)(app);
    }
}

/// The choices side by side. If they do not fit, the second half starts a row, which parts the yeses from the noes.
pub fn choice_rows<'a>(labels: impl Iterator<Item = &'a str>, chosen: usize, width: usize) -> Vec<Row> {
    let choice = |(index, label)| match index == chosen {
        true => Row::of(format!("❯ {label} "), Ink::Accent.bold().on(Paper::Surface)),
        false => Row::of(format!("  {label} "), Ink::Text),
    };
    let choices: Vec<Row> = labels.enumerate().map(choice).collect();
    let is_crowded = choices.iter().map(|choice| choice.width() + 1).sum::<usize>() > width + 1;
    let second_half = is_crowded.then(|| choices.len().div_ceil(2));
    let mut rows: Vec<Row> = Vec::new();
    for (index, choice) in choices.into_iter().enumerate() {
        match rows.last_mut().filter(|row| Some(index) != second_half && row.width() + 1 + choice.width() <= width) {
            Some(row) => row.append(choice.prefixed(Row::of(" ", Ink::Text))),
            None => rows.push(choice),
        }
    }
    rows
}
