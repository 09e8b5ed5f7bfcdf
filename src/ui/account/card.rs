//! The card that offers the ways to sign in.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::login::{self, Way};
use super::{endpoint, open_beneath};
use crate::codex::account::Endpoint;
use crate::jobs::account::ReadStoredLogin;
use crate::protocol::account::StoredLogin;
use crate::text::{Ink, Row};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};
use crate::ui::widgets::{Canvas, Guard, Hints, Item, List, cells, is_cancel, is_plain};

pub struct Card {
    /// `None` stands for a custom endpoint.
    ways: List<Option<Way>>,
    problem: Option<String>,
    /// Set when it came by itself, perhaps while the user was typing.
    guard: Option<Guard>,
}

pub fn open(app: &mut App, problem: Option<String>) {
    app.close::<Card>();
    app.open(Card::new(app, problem, None));
}

pub fn open_unprompted(app: &mut App) {
    if app.is_open::<Card>() || app.account.attempt.is_some() {
        return;
    }
    open_beneath(app, Card::new(app, None, Some(Guard::default())));
    app.job(ReadStoredLogin, |app, login| {
        if login == StoredLogin::Damaged {
            let problem = "Codex's auth.json is damaged. Signing in replaces it.";
            app.with_layer(|card: &mut Card, _| card.problem = Some(problem.into()));
        }
    });
}

impl Card {
    fn new(app: &App, problem: Option<String>, guard: Option<Guard>) -> Self {
        let mut ways = vec![
            Item::new(Some(Way::Browser), "ChatGPT in the browser").detail("Uses your subscription"),
            Item::new(Some(Way::DeviceCode), "ChatGPT with a device code").detail("For a browser on another machine"),
            Item::new(Some(Way::Key), "An OpenAI API key").detail("Billed by use"),
            Item::new(None, "A custom endpoint").detail("A gateway, or a server of your own"),
        ];
        if app.setup.is_over_ssh {
            ways.swap(0, 1);
        }
        Self { ways: List::new(ways), problem, guard }
    }

    fn yields_to_draft(&self, app: &App) -> bool {
        self.guard.is_some() && !app.tab().composer.is_empty()
    }
}

impl Layer for Card {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        let may_answer = self.guard.map_or(!app.keyboard.is_repeat(), |guard| guard.admits(app));
        match key.code {
            KeyCode::Esc => Outcome::Close,
            _ if self.yields_to_draft(app) => Outcome::Pass,
            _ if is_cancel(key) => Outcome::Close,
            KeyCode::Enter if !may_answer => Outcome::Stay,
            _ if is_plain(key, KeyCode::Enter) => {
                match self.ways.chosen().copied().flatten() {
                    Some(way) => login::begin(app, way, false),
                    None => endpoint::edit(app, Endpoint::default()),
                }
                // It stays beneath what it has opened, so that cancelling comes back to it.
                (self.problem, self.guard) = (None, None);
                Outcome::Stay
            }
            KeyCode::PageUp | KeyCode::PageDown => Outcome::Pass,
            _ if self.ways.key(key) || self.guard.is_none() => Outcome::Stay,
            _ => Outcome::Pass,
        }
    }

    /// A key pasted at the sight of the card must not end up in the draft.
    fn paste(&mut self, text: &str, app: &mut App) -> Outcome {
        if text.trim().starts_with("sk-") && !text.trim().contains(char::is_whitespace) {
            app.open(login::key_prompt(false).text(text.trim()));
            return Outcome::Stay;
        }
        if self.guard.is_some() { Outcome::Pass } else { Outcome::Stay }
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        self.guard = self.guard.map(|guard| guard.shown(app));
        let conversation = &app.tab().conversation;
        let said = match (&self.problem, conversation.account().identity()) {
            (Some(problem), _) => Some(Row::of(problem, Ink::Warning)),
            (None, Some(identity)) if !conversation.account().waits_for_sign_in() => {
                Some(Row::of(format!("This replaces the login with {identity}."), Ink::Muted))
            }
            _ if conversation.waiting().next().is_some() => {
                Some(Row::of("Your message is kept, and is sent once you are signed in.", Ink::Muted))
            }
            _ => None,
        };
        let said = said.map(|row| row.wrapped(area.width.saturating_sub(4).into())).unwrap_or_default();
        let (above, title) =
            (said.len() + usize::from(!said.is_empty()), Row::of("Sign in to Codex", Ink::Accent.bold()));
        let (inner, height) = canvas.card(area, above + self.ways.len(), Ink::Accent, title, Row::new());
        let above = cells(above).min(inner.height.saturating_sub(cells(self.ways.len())));
        canvas.rows(Rect { height: above, ..inner }, &said);
        self.ways.draw(Rect { y: inner.y + above, height: inner.height - above, ..inner }, canvas);
        if self.guard.is_none() {
            canvas.cursor = None;
        }
        height
    }

    fn hints(&self, app: &App) -> Hints {
        match self.yields_to_draft(app) {
            true => Hints::new().with("Enter", "send the draft, then choose"),
            false if self.guard.is_some_and(|guard| !guard.has_been_read(app)) => Hints::new().with("↑↓", "choose"),
            false => Hints::new().with("↑↓", "choose").with("Enter", "answer").with("Esc", "not now"),
        }
    }
}
