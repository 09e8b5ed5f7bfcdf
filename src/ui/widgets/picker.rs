//! The one picker: a title, a filter and a list.

use crossterm::event::{KeyCode, KeyEvent, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;

use super::{Canvas, Hints, Item, List, cells, is_cancel};
use crate::config::Key;
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::editor::Editor;
use crate::ui::layer::{Layer, Outcome};

/// More than this is no search, and would only be slow.
const LONGEST_QUERY: usize = 500;

type Handler<T> = Box<dyn FnMut(&mut Picker<T>, &mut App) -> Outcome>;
type Listener<T> = Box<dyn FnMut(&mut Picker<T>, &mut App)>;
type Preview<T> = Box<dyn FnMut(&T, &mut App, usize) -> Vec<Row>>;

/// A reply that comes later finds it by the type of its values, through [`App::with_layer`].
pub struct Picker<T> {
    pub title: String,
    pub list: List<T>,
    /// Shown in place of an empty list.
    pub empty_text: String,
    query: Editor,
    actions: Vec<(Key, &'static str, Handler<T>)>,
    on_move: Option<Listener<T>>,
    on_query: Option<Listener<T>>,
    preview: Option<(usize, Preview<T>)>,
}

impl<T: Clone + 'static> Picker<T> {
    /// Enter closes it and gives the chosen value.
    pub fn new(title: impl Into<String>, items: Vec<Item<T>>, mut on_pick: impl FnMut(&mut App, T) + 'static) -> Self {
        let picker = Self {
            title: title.into(),
            list: List::new(items),
            empty_text: "Nothing matches.".into(),
            query: Editor::new(),
            actions: Vec::new(),
            on_move: None,
            on_query: None,
            preview: None,
        };
        picker.action("enter", "choose", move |picker, app| match picker.list.chosen().cloned() {
            Some(value) => {
                on_pick(app, value);
                Outcome::Close
            }
            None => Outcome::Stay,
        })
    }

    /// Adds a key, or replaces what Enter or Esc does.
    pub fn action(
        mut self,
        key: &str,
        hint: &'static str,
        run: impl FnMut(&mut Self, &mut App) -> Outcome + 'static,
    ) -> Self {
        if let Ok(key) = Key::parse(key) {
            self.actions.retain(|(taken, ..)| *taken != key);
            self.actions.push((key, hint, Box::new(run)));
        }
        self
    }

    pub fn on_move(self, listener: impl FnMut(&mut Self, &mut App) + 'static) -> Self {
        Self { on_move: Some(Box::new(listener)), ..self }
    }

    /// Runs after the list has been filtered by a changed query.
    pub fn on_query(self, listener: impl FnMut(&mut Self, &mut App) + 'static) -> Self {
        Self { on_query: Some(Box::new(listener)), ..self }
    }

    /// Shows up to `height` rows about the chosen value under the list. The function is given the width.
    pub fn preview(self, height: usize, rows: impl FnMut(&T, &mut App, usize) -> Vec<Row> + 'static) -> Self {
        Self { preview: Some((height, Box::new(rows))), ..self }
    }

    pub fn when_empty(self, text: impl Into<String>) -> Self {
        Self { empty_text: text.into(), ..self }
    }

    pub fn query(&self) -> String {
        self.query.text().trim().to_owned()
    }

    /// Replaces the items, and keeps the filter and the chosen row's place.
    pub fn set_items(&mut self, items: Vec<Item<T>>) {
        let position = (!self.list.is_empty()).then(|| self.list.position());
        self.list = List::new(items);
        if !self.query.is_empty() {
            self.list.filter(&self.query());
        }
        self.list.choose(position.unwrap_or(self.list.position()));
    }

    pub fn add_items(&mut self, items: Vec<Item<T>>) {
        let position = self.list.position();
        self.list.extend(items);
        self.list.filter(&self.query());
        self.list.choose(position);
    }

    fn query_changed(&mut self, app: &mut App) {
        self.list.filter(&self.query());
        self.tell(|picker| &mut picker.on_query, app);
        self.tell(|picker| &mut picker.on_move, app);
    }

    fn tell(&mut self, slot: fn(&mut Self) -> &mut Option<Listener<T>>, app: &mut App) {
        if let Some(mut listener) = slot(self).take() {
            listener(self, app);
            *slot(self) = Some(listener);
        }
    }
}

impl<T: Clone + 'static> Layer for Picker<T> {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        let meant = Key::from(if is_cancel(key) { KeyCode::Esc.into() } else { key });
        if let Some(at) = self.actions.iter().position(|(key, ..)| *key == meant) {
            // The Enter that opened the picker may still be down.
            if key.code == KeyCode::Enter && app.keyboard.is_repeat() {
                return Outcome::Stay;
            }
            let mut actions = std::mem::take(&mut self.actions);
            let outcome = (actions[at].2)(self, app);
            self.actions = actions;
            return outcome;
        }
        let revision = self.query.revision();
        if is_cancel(key) {
            return Outcome::Close;
        } else if self.list.key(key) {
            self.tell(|picker| &mut picker.on_move, app);
        } else if self.query.key(key) && self.query.revision() != revision {
            self.query_changed(app);
        }
        Outcome::Stay
    }

    fn paste(&mut self, pasted: &str, app: &mut App) -> Outcome {
        self.query.insert(text::clean(&pasted[..pasted.floor_char_boundary(LONGEST_QUERY)]).trim());
        self.query_changed(app);
        Outcome::Stay
    }

    fn mouse(&mut self, mouse: MouseEvent, app: &mut App) -> Outcome {
        match mouse.kind {
            MouseEventKind::ScrollUp => self.list.choose(self.list.position().saturating_sub(1)),
            MouseEventKind::ScrollDown => self.list.choose(self.list.position() + 1),
            _ => return Outcome::Stay,
        }
        self.tell(|picker| &mut picker.on_move, app);
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        let preview_height =
            self.preview.as_ref().map_or(0, |(height, _)| (height + 1).min(usize::from(area.height) / 2));
        let count = if self.list.is_empty() {
            String::new()
        } else {
            format!("{} of {}", self.list.position() + 1, self.list.len())
        };
        let (title, count) = (Row::of(&self.title, Ink::Text.bold()), Row::of(count, Ink::Muted));
        let (inner, height) = canvas.card(area, self.list.len().max(1) + 1 + preview_height, Ink::Border, title, count);
        canvas.field(
            Rect { height: inner.height.min(1), ..inner },
            Row::of("› ", Ink::Accent),
            &mut self.query,
            "Type to filter",
        );
        let list = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1 + cells(preview_height)), ..inner };
        self.list.draw(list, canvas);
        match (self.list.chosen(), &mut self.preview) {
            (None, _) => canvas.row(list, 0, &Row::of(format!("  {}", self.empty_text), Ink::Muted)),
            (Some(value), Some((_, rows))) => {
                let below = Rect { y: list.bottom(), height: inner.bottom().saturating_sub(list.bottom()), ..inner };
                let rule = Row::of("─".repeat(inner.width.into()), Ink::Border);
                canvas.rows(below, [rule].iter().chain(&rows(value, app, inner.width.into())));
            }
            (Some(_), None) => {}
        }
        height
    }

    fn hints(&self, _: &App) -> Hints {
        let hints = self.actions.iter().fold(Hints::new(), |hints, (key, hint, _)| hints.with(key.to_string(), hint));
        if hints.0.iter().any(|(key, _)| key == "Esc") { hints } else { hints.with("Esc", "close") }
    }
}
