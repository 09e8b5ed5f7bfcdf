//! The transcript as a document: drawn, scrolled, folded, searched and copied.

mod entries;
mod find;
mod folds;
mod navigate;
mod selection;
mod work;

use std::time::Duration;

use ratatui::layout::Rect;
use regex::Regex;

pub use entries::Entries;
pub use find::find_text;
pub use navigate::{COMMANDS, history_loaded};
pub use selection::mouse;
pub use work::{checklist_rows, dotted, edit_heading, line_totals};

use super::App;
use super::widgets::{Canvas, Content, Line, Pager, Place};
use crate::conversation::{Body, Seq, Transcript};
use crate::text::{Ink, Paper, Row};
use folds::Folds;
use selection::Selection;

/// How far back the prompt that the reader is under is looked for. Past this, none is pinned.
const PINNED_REACH: usize = 2000;

#[derive(Default)]
pub struct View {
    pub pager: Pager,
    /// Something has come in below while the reader was further up.
    pub has_news: bool,
    folds: Folds,
    selection: Option<Selection>,
    pattern: Option<Regex>,
    hit: Option<Place>,
    /// The entry that moving by item has reached.
    focus: Option<Seq>,
}

impl View {
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    pub fn has_focus(&self) -> bool {
        self.focus.is_some()
    }

    /// Drops the selection and the focus, and says whether there was either.
    pub fn dismiss(&mut self) -> bool {
        self.selection.take().is_some() | self.focus.take().is_some()
    }
}

pub fn draw(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let tab = &mut app.tabs[app.active];
    let view = &mut tab.view;
    let entries = Entries::new(&tab.conversation, &view.folds, &app.setup);
    if let Some(beginning) = tab.conversation.beginning().filter(|_| view.pager.holds_start()) {
        let mut pager = Pager::default();
        pager.go_to_start();
        return canvas
            .rows(area, pager.lay_out(&entries.of(beginning), area, &mut app.colours).iter().map(|line| &line.row));
    }
    let was_following = view.pager.is_following();
    view.pager.lay_out(&entries, area, &mut app.colours);
    if view.pattern.is_some() || view.selection.is_some() || view.focus.is_some() {
        draw_with_marks(view, &entries, area, canvas);
    } else {
        canvas.whole_lines(area, view.pager.lines().iter().map(|line| &line.row));
    }
    if !view.pager.shows_start() {
        pin_prompt(tab.conversation.transcript(), view.pager.lines(), area, canvas);
    }
    view.has_news &= !view.pager.is_following();
    if view.pager.shows_start() && !view.pager.holds_start() {
        tab.conversation.load_older();
    }
    // The hints were drawn before the layout had shown whether the end is in view.
    if view.pager.is_following() != was_following {
        app.after(Duration::ZERO, |_| {});
    }
}

/// Works in the matches of a search, the selection and the marked item.
fn draw_with_marks(view: &View, entries: &Entries, area: Rect, canvas: &mut Canvas) {
    let mut searched = (None, Vec::new());
    for (y, line) in (0..).zip(view.pager.lines()) {
        let mut row = line.row.clone();
        if let Some(pattern) = &view.pattern {
            if searched.0.replace(line.spot) != Some(line.spot) {
                searched.1 = entries.parts(line.spot.entry)[line.spot.part].document().find(line.spot.piece, pattern);
            }
            let is_hit = |start| view.hit == Some(Place { spot: line.spot, offset: start });
            row.restyle(searched.1.iter().map(|found| (found.clone(), is_hit(found.start))), |style, &is_hit| {
                (style.paper, style.bold, style.underline) = (Paper::Match, is_hit, is_hit);
            });
        }
        let selected = view.selection.as_ref().and_then(|selection| selection.within(line.spot));
        row.restyle(selected.map(|range| (range, ())), |style, ()| style.paper = Paper::Selected);
        canvas.row(area, y, &row);
        if view.focus == Some(line.spot.entry) && line.spot.part > 0 {
            canvas.row(Rect { x: area.x.saturating_sub(1), width: 1, ..area }, y, &Row::of("┃", Ink::Accent));
        }
    }
}

/// Shows the prompt that the reader is under in the row above the transcript.
fn pin_prompt(transcript: &Transcript, lines: &[Line], area: Rect, canvas: &mut Canvas) {
    let Some(top) = lines.first().map(|line| line.spot) else { return };
    let earlier = (transcript.range().start..=top.entry).rev().take(PINNED_REACH);
    let prompt = earlier.into_iter().find_map(|seq| match &transcript.get(seq)?.body {
        Body::Prompt { text, .. } => Some((seq, text.source())),
        _ => None,
    });
    if let Some((_, text)) = prompt.filter(|(seq, _)| *seq < top.entry) {
        let words = &text[..text.floor_char_boundary(4 * usize::from(area.width))];
        let mut row = Row::of("▌ ", Ink::Border.on(Paper::Surface))
            .with(words, Ink::Muted.on(Paper::Surface))
            .truncated(area.width.into());
        row.fill = Paper::Surface;
        canvas.row(Rect { y: area.y.saturating_sub(1), height: area.y.saturating_sub(1).min(1), ..area }, 0, &row);
    }
}
