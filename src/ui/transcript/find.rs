//! Finding text in the whole thread: in folded output, and in history that is not yet loaded.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use regex::{Regex, RegexBuilder};

use super::Entries;
use super::folds::Folds;
use crate::conversation::Seq;
use crate::text::{self, Ink, Row};
use crate::ui::editor::Editor;
use crate::ui::layer::{Layer, Outcome};
use crate::ui::widgets::{Canvas, Content, Hints, Place, Spot, is_cancel, is_ctrl};
use crate::ui::{App, SLICE};

const LONGEST_QUERY: usize = 500;

#[derive(Default)]
struct Find {
    query: Editor,
    /// Newest first.
    hits: Vec<Place>,
    /// The entry that was opened to show a hit. It is folded again when the search moves on.
    opened: Option<Seq>,
    /// Where the transcript ended when the search began, and whether it was still growing.
    began_at: (Seq, bool),
    /// Everything from here on has been searched. The search runs from the newest entry backwards.
    reached: Option<Spot>,
}

/// Opens the find bar with this text in it, and goes to its newest match.
pub fn find_text(app: &mut App, text: &str) {
    app.close::<Find>();
    app.conversation().load_all();
    let mut find = Find::default();
    find.paste(text, app);
    app.open(find);
}

impl Find {
    fn restart(&mut self, app: &mut App) {
        let query = self.query.text();
        let pattern = RegexBuilder::new(&regex::escape(&query)).case_insensitive(true).build();
        let view = &mut app.tab_mut().view;
        (view.pattern, view.hit) = (pattern.ok().filter(|_| !query.is_empty()), None);
        self.opened.take().into_iter().for_each(|entry| view.folds.toggle(entry));
        (self.hits, self.reached) = (Vec::new(), None);
    }

    fn current(&self, app: &App) -> usize {
        app.tab().view.hit.map_or(0, |current| self.hits.partition_point(|hit| *hit > current))
    }

    /// Says whether it has searched all that is loaded.
    fn search(&mut self, entries: &Entries, pattern: &Regex) -> bool {
        let (began, range) = (Instant::now(), entries.entries());
        let mut reached = self.reached.unwrap_or(Spot { entry: range.end, part: 0, piece: 0 });
        for entry in (range.start..range.end.min(reached.entry + 1)).rev() {
            for (part, it) in entries.parts(entry).iter().enumerate().rev() {
                let is_begun = (entry, part) == (reached.entry, reached.part);
                for piece in (0..if is_begun { reached.piece } else { it.document().pieces() }).rev() {
                    let spot = Spot { entry, part, piece };
                    if spot >= reached {
                        break;
                    }
                    self.hits.extend(
                        it.document()
                            .find(piece, pattern)
                            .into_iter()
                            .rev()
                            .map(|found| Place { spot, offset: found.start }),
                    );
                    reached = spot;
                    self.reached = Some(reached);
                    if began.elapsed() > SLICE {
                        return false;
                    }
                }
            }
        }
        true
    }

    fn show(&mut self, index: usize, app: &mut App) {
        let Some(&hit) = self.hits.get(index) else { return };
        let view = &mut app.tab_mut().view;
        view.hit = Some(hit);
        self.opened.into_iter().for_each(|entry| view.folds.toggle(entry));
        self.opened = view.folds.open(hit.spot.entry).then_some(hit.spot.entry);
        view.pager.go_to(hit);
        view.pager.scroll(-(view.pager.area().height as isize) / 3);
    }
}

impl Layer for Find {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        let (count, current) = (self.hits.len().max(1), self.current(app));
        let is_again = matches!(key.code, KeyCode::Enter | KeyCode::F(3)) || is_ctrl(key, 'f');
        let revision = self.query.revision();
        if is_cancel(key) {
            let view = &mut app.tab_mut().view;
            (view.pattern, view.hit) = (None, None);
            return Outcome::Close;
        } else if key.code == KeyCode::Down || is_ctrl(key, 'n') || is_again && key.modifiers == KeyModifiers::SHIFT {
            self.show((current + count - 1) % count, app);
        } else if key.code == KeyCode::Up || is_ctrl(key, 'p') || is_again {
            self.show((current + 1) % count, app);
        } else if matches!(key.code, KeyCode::PageUp | KeyCode::PageDown) {
            return Outcome::Pass;
        } else if self.query.key(key) && self.query.revision() != revision {
            self.restart(app);
        }
        Outcome::Stay
    }

    fn paste(&mut self, pasted: &str, app: &mut App) -> Outcome {
        self.query.insert(&text::clean(&pasted[..pasted.floor_char_boundary(LONGEST_QUERY)]));
        self.restart(app);
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        let tab = app.tab();
        let now_at = (tab.conversation.transcript().range().end, tab.conversation.is_busy());
        if std::mem::replace(&mut self.began_at, now_at) != now_at {
            (self.hits, self.reached) = (Vec::new(), None);
        }
        let mut all_open = Folds::default();
        all_open.toggle_all();
        let entries = Entries::new(&tab.conversation, &all_open, &app.setup);
        let is_through = tab.view.pattern.as_ref().is_none_or(|pattern| self.search(&entries, pattern));
        let more = if is_through && !tab.conversation.has_older() { "" } else { "…" };
        let count = match self.hits.len() {
            _ if self.query.is_empty() => Row::new(),
            0 if more.is_empty() => Row::of("no match", Ink::Warning),
            0 => Row::of("searching…", Ink::Muted),
            hits => Row::of(format!("{} of {hits}{more}", hits.min(self.current(app) + 1)), Ink::Muted),
        };
        if tab.view.hit.is_none() {
            self.show(0, app);
        }
        if !is_through {
            app.after(Duration::ZERO, |_| {});
        }
        let (inner, height) = canvas.card(area, 1, Ink::Border, Row::of("Find", Ink::Text.bold()), count);
        canvas.field(inner, Row::of("› ", Ink::Accent), &mut self.query, "");
        height
    }

    fn hints(&self, _: &App) -> Hints {
        Hints::new().with("Enter", "older").with("↓", "newer").with("Esc", "close")
    }
}
