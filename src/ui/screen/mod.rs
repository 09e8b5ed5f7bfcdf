//! Lays out and draws the main screen, from the bottom up.

mod activity;
mod frame;
mod welcome;

use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::widgets::{Canvas, ShownRows, cells};
use super::{App, Effect, approval, composer, transcript};
use crate::config::Density;
use crate::text::{Ink, Row};

pub struct Drawn {
    pub cursor: Option<Position>,
    pub rows: Option<ShownRows>,
}

impl App {
    /// Draws one frame into an empty buffer. It leaves out those of the `earlier` rows that are still in view.
    pub fn draw(&mut self, buffer: &mut Buffer, earlier: Option<ShownRows>, now: Instant) -> Drawn {
        self.now = now;
        let (theme, cwd, area) = (self.setup.theme.clone(), self.tab().conversation.cwd().to_owned(), buffer.area);
        let mut canvas = Canvas { buffer, theme: &theme, cwd: &cwd, cursor: None, earlier, shown: None };
        match self.layers.iter().rposition(|layer| layer.is_full_screen()) {
            Some(base) => self.draw_full_screen(base, area, &mut canvas),
            None => self.draw_main(area, &mut canvas),
        }
        let jobs = self.colours.take_jobs();
        if !jobs.is_empty() {
            self.effect(Effect::Highlight(jobs));
        }
        Drawn { cursor: canvas.cursor.filter(|cursor| area.contains(*cursor)), rows: canvas.shown }
    }

    /// The last row is for what is said in passing, or else the keys. Any layer above is drawn as a card.
    fn draw_full_screen(&mut self, base: usize, mut area: Rect, canvas: &mut Canvas) {
        let last = take(&mut area, 1);
        self.draw_layer(base, area, canvas);
        if base + 1 < self.layers.len() {
            self.draw_layer(self.layers.len() - 1, inset(area), canvas);
        }
        let hints = || self.layers.last().map(|layer| layer.hints(self).row(inset(last).width.into()));
        canvas.row(inset(last), 0, &activity::flash(self).or_else(hints).unwrap_or_default());
    }

    fn draw_layer(&mut self, index: usize, area: Rect, canvas: &mut Canvas) -> u16 {
        let mut layer = self.layers.remove(index);
        let height = layer.draw(area, canvas, self);
        self.layers.insert(index.min(self.layers.len()), layer);
        height
    }

    fn draw_main(&mut self, whole: Rect, canvas: &mut Canvas) {
        let mut area = inset(whole);
        let width = usize::from(area.width);
        if whole.height > 4 {
            canvas.row(take(&mut area, 1), 0, &frame::footer(self, width));
        }
        self.draw_composer(&mut area, canvas);
        let (ink, activity) = activity::state(self);
        let hints = activity::hints(self).row(width.saturating_sub(activity.width() + 8));
        canvas.rule(take(&mut area, 1), ink, activity, hints);
        let notes = activity::notes(self, width);
        let height = cells(notes.len()).min(area.height / 2);
        canvas.rows(take(&mut area, height), &notes[notes.len() - usize::from(height)..]);
        if whole.height > 12 {
            canvas.row(area, 0, &frame::header(self, width));
            area = Rect { y: area.y + 2, height: area.height.saturating_sub(2), ..area };
        }
        let covered = match composer::draw_completion(self, area, canvas) {
            0 if self.layers.is_empty() => approval::draw(self, area, canvas),
            0 => self.draw_layer(self.layers.len() - 1, area, canvas),
            covered => covered,
        };
        let gap = u16::from(self.setup.settings.density == Density::Comfortable && covered == 0 && area.height > 8);
        take(&mut area, covered + gap);
        if self.tab().conversation.transcript().is_empty() && covered == 0 {
            welcome::draw(self, area, canvas);
        }
        transcript::draw(self, area, canvas);
    }

    fn draw_composer(&mut self, area: &mut Rect, canvas: &mut Canvas) {
        let placeholder = activity::placeholder(self);
        let composer = &mut self.tabs[self.active].composer;
        let mark = if composer.shell.is_some() {
            Row::of("$ ", Ink::Warning.bold())
        } else {
            Row::of("› ", Ink::Accent.bold())
        };
        let height = composer.editor.height(area.width.saturating_sub(2), (area.height / 3).max(1));
        self.composer_area = take(area, height);
        canvas.field(self.composer_area, mark, &mut composer.editor, placeholder);
        if !composer.images.is_empty() {
            let names =
                composer.images.iter().map(|path| format!(" [{}]", path.file_name().unwrap_or_default().display()));
            canvas.row(
                take(area, 1),
                0,
                &Row::of(format!(" {}", names.collect::<String>()), Ink::Accent).truncated(area.width.into()),
            );
        }
    }
}

/// Takes rows off the bottom of an area.
fn take(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

fn inset(area: Rect) -> Rect {
    let margin = u16::from(area.width >= 20);
    Rect { x: area.x + margin, width: area.width - 2 * margin, ..area }
}
