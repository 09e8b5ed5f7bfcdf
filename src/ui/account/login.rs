//! Signing in and out.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::{card, endpoint, providers};
use crate::codex::account::login_problem;
use crate::conversation::{Conversation, ConversationId, Level};
use crate::jobs::account::OpenPage;
use crate::protocol::Notification;
use crate::protocol::account::{CancelLogin, LoginStarted, Logout, ReadAccount, Secret, StartLogin};
use crate::text::{Ink, Row};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};
use crate::ui::widgets::{Canvas, Dialog, Hints, Prompt, is_cancel, is_plain};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Browser,
    DeviceCode,
    Key,
}

pub struct Attempt {
    /// Tells it from one that was cancelled before Codex had answered.
    number: u64,
    tab: ConversationId,
    /// `None` until Codex has answered.
    started: Option<LoginStarted>,
    /// OpenAI is to become the provider, once there is a login for it.
    then_select: bool,
}

pub fn command(app: &mut App, _: &str) {
    let conversation = &app.tab().conversation;
    match conversation.provider() {
        gateway if !gateway.uses_login && conversation.account().waits_for_sign_in() => endpoint::new_key(app, gateway),
        _ => card::open(app, None),
    }
}

pub fn begin(app: &mut App, way: Way, then_select: bool) {
    let params = match way {
        Way::Key => return app.open(key_prompt(then_select)),
        Way::Browser => StartLogin::Chatgpt,
        Way::DeviceCode => StartLogin::ChatgptDeviceCode,
    };
    let (number, tab) = (app.next_number(), app.tab().id);
    app.account.attempt = Some(Attempt { number, tab, started: None, then_select });
    app.open(Waiting);
    app.call(params, move |app, reply| {
        let attempt = app.account.attempt.as_mut().filter(|attempt| attempt.number == number);
        match (attempt, reply) {
            (Some(attempt), Ok(started)) => {
                attempt.started = Some(started.clone());
                if way == Way::Browser {
                    open_page(app, started.url);
                }
            }
            (Some(_), Err(error)) => end(app, Err(login_problem(&error))),
            (None, Ok(started)) => app.call_for(tab, CancelLogin { login_id: started.login_id }, |_, _| {}),
            (None, Err(_)) => {}
        }
    });
}

pub fn key_prompt(then_select: bool) -> Prompt {
    let prompt = Prompt::new("OpenAI API key", move |app, text| {
        let (api_key, tab) = (Secret::parse(&text)?, app.tab().id);
        app.close::<card::Card>();
        app.call(StartLogin::ApiKey { api_key }, move |app, reply| match reply {
            Ok(_) => signed_in(app, tab, then_select),
            Err(error) => card::open(app, Some(login_problem(&error))),
        });
        Ok(())
    });
    prompt.explanation("Paste a key from platform.openai.com/api-keys.").masked()
}

pub fn notified(app: &mut App, notification: &Notification) {
    let started = app.account.attempt.as_ref().and_then(|attempt| attempt.started.as_ref());
    if let Notification::LoginCompleted { login_id: Some(id), success, error } = notification
        && started.is_some_and(|started| started.login_id == *id)
    {
        let problem = || format!("Could not sign in: {}", error.as_deref().unwrap_or("Codex gave no reason"));
        end(app, success.then_some(()).ok_or_else(problem));
    }
}

fn end(app: &mut App, outcome: Result<(), String>) {
    let Some(attempt) = app.account.attempt.take() else { return };
    app.close::<Waiting>();
    app.close::<card::Card>();
    match outcome {
        Ok(()) => signed_in(app, attempt.tab, attempt.then_select),
        Err(problem) => card::open(app, Some(problem)),
    }
}

fn signed_in(app: &mut App, tab: ConversationId, then_select: bool) {
    let Some(conversation) = app.tab_by_id(tab).map(|tab| &tab.conversation) else { return };
    let (how_long, provider) = (how_long(conversation), conversation.provider());
    if then_select {
        return providers::select_openai(app);
    } else if !provider.uses_login {
        return app
            .flash(Level::Info, format!("Signed in. This thread uses {}; /providers has the others.", provider.name));
    }
    app.call_for(tab, ReadAccount { refresh_token: false }, move |app, reply| {
        let with = reply.ok().and_then(|it| it.account).map(|identity| format!(" with {identity}")).unwrap_or_default();
        app.flash(Level::Info, format!("Signed in{with}{how_long}."));
    });
}

/// Follows the name of a login that is not saved.
pub fn how_long(conversation: &Conversation) -> &'static str {
    if conversation.forgets_logins() { ", for this launch only" } else { "" }
}

pub fn log_out(app: &mut App, _: &str) {
    let body = "Codex forgets the login, here and in every other terminal. Gateways keep their keys.";
    let dialog = Dialog::new("Sign out of Codex?", body).choice("Stay signed in", |_| {}).choice("Sign out", |app| {
        app.call(Logout, |app, reply| match reply {
            Ok(_) => app.flash(Level::Info, "Signed out."),
            Err(error) => app.flash(Level::Error, format!("Could not sign out: {error}")),
        });
    });
    app.open(dialog);
}

fn open_page(app: &mut App, url: String) {
    app.job(OpenPage(url), |app, has_opened| {
        if !has_opened {
            app.flash(Level::Warning, "No browser could be started. Copy the address into one.");
        }
    });
}

/// Shows where to sign in, until that has happened.
struct Waiting;

impl Layer for Waiting {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        let Some(attempt) = &app.account.attempt else { return Outcome::Close };
        let (tab, started) = (attempt.tab, attempt.started.clone());
        if is_cancel(key) {
            app.account.attempt = None;
            if let Some(LoginStarted { login_id, .. }) = started {
                app.call_for(tab, CancelLogin { login_id }, |_, _| {});
            }
            return Outcome::Close;
        }
        match started {
            Some(started) if is_plain(key, KeyCode::Char('c')) => app.copy(started.user_code.unwrap_or(started.url)),
            Some(started) if is_plain(key, KeyCode::Char('o')) => open_page(app, started.url),
            _ => {}
        }
        Outcome::Stay
    }

    fn paste(&mut self, _: &str, _: &mut App) -> Outcome {
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        let rows = match started(app) {
            None => vec![Row::of("Starting…", Ink::Muted)],
            Some(LoginStarted { url, user_code: None, .. }) => {
                vec![Row::of("Finish in the browser. If it did not open, go to:", Ink::Text), Row::new(), link(url)]
            }
            Some(LoginStarted { url, user_code: Some(code), .. }) => vec![
                link(url).prefixed(Row::of("On any device, open  ", Ink::Text)),
                Row::of("and enter the code   ", Ink::Text).with(code, Ink::Accent.bold()),
                Row::new(),
                Row::of("Enter a code only if you asked for it yourself.", Ink::Muted),
            ],
        };
        let rows: Vec<Row> =
            rows.into_iter().flat_map(|row| row.wrapped(area.width.saturating_sub(4).into())).collect();
        let title = Row::of("Sign in with ChatGPT", Ink::Accent.bold());
        let (inner, height) = canvas.card(area, rows.len(), Ink::Accent, title, Row::of("waiting", Ink::Muted));
        canvas.rows(inner, &rows);
        canvas.cursor = None;
        height
    }

    fn hints(&self, app: &App) -> Hints {
        let has_code = started(app).is_some_and(|started| started.user_code.is_some());
        let copy = if has_code { "copy the code" } else { "copy the address" };
        Hints::new().with("Esc", "cancel").with("c", copy).with("o", "open the page")
    }
}

fn started(app: &App) -> Option<&LoginStarted> {
    app.account.attempt.as_ref()?.started.as_ref()
}

fn link(url: &str) -> Row {
    let mut row = Row::of(url, Ink::Link);
    row.spans.iter_mut().for_each(|span| span.link = Some(span.text.as_str().into()));
    row
}
