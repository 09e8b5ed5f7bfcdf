//! Adding and editing a gateway or custom endpoint, one question at a time.

use crossterm::event::KeyEvent;
use ratatui::layout::Rect;

use super::open_beneath;
use super::providers::{choose_model, with_config};
use crate::codex::account::{Endpoint, parse_address, same_origin};
use crate::conversation::Level;
use crate::jobs::account::{RemoveStaleKey, SaveEndpoint};
use crate::protocol::WriteConfig;
use crate::protocol::account::{Provider, Secret};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};
use crate::ui::widgets::{Canvas, Dialog, Hints, Prompt};

pub fn of(provider: Provider) -> Endpoint {
    Endpoint { id: Some(provider.id), name: provider.name, base_url: provider.base_url.unwrap_or_default(), key: None }
}

/// Nothing is saved before the last question is answered.
pub fn edit(app: &mut App, old: Endpoint) {
    let shown = parse_address(&old.base_url).unwrap_or_default();
    let prompt = Prompt::new("Address of the endpoint", move |app, text| {
        let base_url = parse_address(&text)?;
        let without_key = match &old.id {
            None => "Leave it empty if it needs none.",
            Some(_) if same_origin(&old.base_url, &base_url) => "Leave it empty to keep the one that it has.",
            Some(_) => "This is another host, so the old key and headers are dropped.",
        };
        ask_name(app, Endpoint { base_url, ..old.clone() }, without_key);
        Ok(())
    });
    app.open(prompt.explanation("It must speak the Responses API, as in https://gateway.example.com/v1").text(&shown));
}

fn ask_name(app: &mut App, endpoint: Endpoint, without_key: &'static str) {
    let offered = if endpoint.name.is_empty() { endpoint.host() } else { endpoint.name.clone() };
    let explanation = format!("Leave it empty for {offered}.");
    let prompt = Prompt::new("Name of the endpoint", move |app, name| {
        let name = if name.is_empty() { offered.clone() } else { name };
        ask_key(app, Endpoint { name, ..endpoint.clone() }, Some(without_key));
        Ok(())
    });
    app.open(prompt.explanation(explanation));
}

/// `without_key` says what an empty answer means, if one is allowed.
fn ask_key(app: &mut App, endpoint: Endpoint, without_key: Option<&'static str>) {
    let how = if endpoint.base_url.starts_with("http:") { ", unencrypted" } else { "" };
    let explanation = format!("It is sent only to {}{how}. {}", endpoint.host(), without_key.unwrap_or_default());
    let prompt = Prompt::new(format!("Key for {}", endpoint.name), move |app, text| {
        let key = (!text.is_empty() || without_key.is_none()).then(|| Secret::parse(&text)).transpose()?;
        save(app, Endpoint { key, ..endpoint.clone() });
        Ok(())
    });
    app.open(prompt.explanation(explanation).masked());
}

pub fn offer_new_key(app: &mut App) {
    let gateway = app.tab().conversation.provider();
    if gateway.base_url.is_none() || app.is_open::<KeyOffer>() {
        return;
    }
    let dialog =
        Dialog::new(format!("{} needs a key", gateway.name), "With a new one, the work goes on where it stopped.");
    open_beneath(
        app,
        KeyOffer(dialog.choice("Enter a key", |app| new_key(app, gateway)).choice("Not now", |_| {}).unprompted()),
    );
}

/// A type of its own, so that it can be closed when a key comes from elsewhere.
pub struct KeyOffer(Dialog);

impl Layer for KeyOffer {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        self.0.key(key, app)
    }

    /// A key pasted at the sight of the question must not end up in the draft, so one word is not let through.
    fn paste(&mut self, text: &str, app: &mut App) -> Outcome {
        if !app.tab().composer.is_empty() || Secret::parse(text).is_err() {
            return Outcome::Pass;
        }
        app.flash(Level::Info, "If that is the key, press Enter first. For the draft, press Esc first.");
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        self.0.draw(area, canvas, app)
    }

    fn hints(&self, app: &App) -> Hints {
        self.0.hints(app)
    }
}

/// For a provider that may be defined only in a profile or a flag, which would outrank what is saved here.
pub fn new_key(app: &mut App, gateway: Provider) {
    with_config(app, move |app, config| {
        let saved = Provider::of(&config, &gateway.id);
        let is_overridden =
            app.setup.options.config.get("model_providers").is_some_and(|all| all.get(&saved.id).is_some());
        if saved.base_url.is_some() && !is_overridden {
            return ask_key(app, of(saved), None);
        }
        let advice = format!("{} is not set up in config.toml alone. Change its key where it is set up.", gateway.name);
        app.flash(Level::Warning, advice);
    });
}

fn save(app: &mut App, endpoint: Endpoint) {
    if endpoint.key.is_some() && app.setup.remote.is_some() {
        return app
            .flash(Level::Warning, "A key is saved on the server's machine: run `quire login --endpoint` there.");
    }
    with_config(app, move |app, config| {
        app.job(SaveEndpoint { endpoint: endpoint.clone(), config }, move |app, saved| {
            let mut saved = match saved {
                Ok(saved) => saved,
                Err(problem) => return app.flash(Level::Error, format!("Could not save the key: {problem:#}")),
            };
            let edits = std::mem::take(&mut saved.edits);
            app.call(WriteConfig { edits, reload_user_config: false }, move |app, reply| match reply {
                Ok(_) => {
                    follow_up(app, &saved.id, endpoint);
                    app.job(RemoveStaleKey(saved), |_, ()| {});
                }
                Err(error) => app.flash(Level::Error, format!("Could not save {}: {error}", endpoint.name)),
            });
        });
    });
}

/// A new provider is selected, and the threads on an edited one take up its settings.
fn follow_up(app: &mut App, id: &str, endpoint: Endpoint) {
    if endpoint.id.is_none() {
        let Endpoint { name, base_url, key, .. } = endpoint;
        let added = Provider {
            id: id.to_owned(),
            name,
            base_url: Some(base_url),
            uses_login: false,
            has_key: key.is_some(),
            key_file: None,
        };
        return choose_model(app, added);
    }
    let conversations = app.tabs.iter_mut().map(|tab| &mut tab.conversation);
    conversations.filter(|it| it.provider().id == id).for_each(|it| it.reload_provider());
    app.flash(Level::Info, format!("Saved {}.", endpoint.name));
}
