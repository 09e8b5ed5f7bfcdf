//! Listing the providers, and choosing the one for new threads.

use serde_json::Value;

use super::endpoint;
use super::login::{self, Way};
use crate::codex::account::{Endpoint, LocalServer, selection};
use crate::conversation::Level;
use crate::jobs::account::{ListServedModels, ReadStoredLogin};
use crate::protocol::account::{Identity, Provider, StoredLogin};
use crate::protocol::{ReadConfig, WriteConfig};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker, Prompt};

const LLAMA_CPP: (&str, &str) = ("llama.cpp", "http://localhost:8080/v1");

#[derive(Clone)]
enum Choice {
    OpenAi { way: Way, is_signed_in: bool },
    Custom(Provider),
    Local(LocalServer),
    New(Endpoint),
}

pub fn open(app: &mut App, _: &str) {
    with_config(app, |app, config| {
        app.job(ReadStoredLogin, move |app, login| {
            let picker = Picker::new("Provider for new threads", items(app, &config, &login), choose);
            app.open(picker.action("ctrl-e", "edit", |picker, app| match picker.list.chosen().cloned() {
                Some(choice) => {
                    edit(app, choice);
                    Outcome::Close
                }
                None => Outcome::Stay,
            }));
        });
    });
}

pub fn with_config(app: &mut App, then: impl FnOnce(&mut App, Value) + 'static) {
    app.call(ReadConfig { cwd: None }, |app, reply| match reply {
        Ok(response) => then(app, response.config.into()),
        Err(error) => app.flash(Level::Error, format!("Codex cannot read its configuration: {error}")),
    });
}

fn items(app: &App, config: &Value, login: &StoredLogin) -> Vec<Item<Choice>> {
    let options = &app.setup.options;
    let current = options.provider.as_deref().or_else(|| options.config.get("model_provider")?.as_str());
    let current = current.map_or_else(|| Provider::default_of(config).id, str::to_owned);
    let (has_chatgpt, has_key) = match app.tab().conversation.account().identity() {
        Some(identity) => (matches!(identity, Identity::Chatgpt { .. }), *identity == Identity::ApiKey),
        None if app.tab().conversation.account().needs_sign_in() => (false, false),
        None => (*login == StoredLogin::Chatgpt, matches!(login, StoredLogin::Key(_))),
    };
    let chatgpt = if app.setup.is_over_ssh { Way::DeviceCode } else { Way::Browser };
    let openai = [("ChatGPT subscription", chatgpt, has_chatgpt), ("OpenAI API key", Way::Key, has_key)];
    let openai = openai.map(|(label, way, is_signed_in)| {
        Item::new(Choice::OpenAi { way, is_signed_in }, label)
            .detail(if is_signed_in { "Signed in" } else { "Not signed in" })
            .current(is_signed_in && current == Provider::OPENAI)
    });
    let custom = Provider::all_of(config);
    let llama = (!custom.iter().any(|provider| provider.name == LLAMA_CPP.0)).then(|| {
        let endpoint = Endpoint { name: LLAMA_CPP.0.into(), base_url: LLAMA_CPP.1.into(), ..Endpoint::default() };
        Item::new(Choice::New(endpoint), LLAMA_CPP.0).detail("On this machine")
    });
    let custom = custom.into_iter().map(|provider| {
        Item::new(Choice::Custom(provider.clone()), &provider.name)
            .detail(provider.address().unwrap_or_default())
            .keywords(&provider.id)
            .current(current == provider.id)
    });
    let local = LocalServer::ALL.map(|server| {
        Item::new(Choice::Local(server), server.name()).detail("On this machine").current(current == server.id())
    });
    let add = Item::new(Choice::New(Endpoint::default()), "Add…").detail("A gateway or a custom endpoint");
    openai.into_iter().chain(custom).chain(local).chain(llama).chain([add]).collect()
}

fn choose(app: &mut App, choice: Choice) {
    match choice {
        Choice::OpenAi { is_signed_in: true, .. } => select_openai(app),
        Choice::Custom(provider) => choose_model(app, provider),
        Choice::Local(server) => {
            ask_server(app, server.id().into(), server.name().into(), ListServedModels::Local(server))
        }
        choice => edit(app, choice),
    }
}

fn edit(app: &mut App, choice: Choice) {
    let endpoint = match choice {
        Choice::OpenAi { way, .. } => return login::begin(app, way, true),
        Choice::Custom(provider) => endpoint::of(provider),
        // Codex's own entry cannot be changed, so one at another address is a provider of its own.
        Choice::Local(server) => {
            Endpoint { name: server.name().into(), base_url: server.address(), ..Endpoint::default() }
        }
        Choice::New(endpoint) => endpoint,
    };
    endpoint::edit(app, endpoint);
}

/// Selects a provider, once it is known which of its models to use.
pub fn choose_model(app: &mut App, provider: Provider) {
    match provider.base_url.filter(|_| !provider.has_key) {
        Some(address) => ask_server(app, provider.id, provider.name, ListServedModels::At(address)),
        None => ask_for_model(app, provider.id, provider.name),
    }
}

fn ask_server(app: &mut App, id: String, name: String, job: ListServedModels) {
    app.job(job, move |app, models| match models {
        Ok(models) if models.is_empty() => ask_for_model(app, id, name),
        Ok(models) => {
            let items = models.into_iter().map(|model| Item::new(model.clone(), model)).collect();
            app.open(Picker::new(format!("Model on {name}"), items, move |app, model| {
                select(app, &id, &name, Some(model));
            }));
        }
        Err(problem) => app.flash(Level::Warning, format!("{problem}.")),
    });
}

fn ask_for_model(app: &mut App, id: String, name: String) {
    let present = app.tab().conversation.settings().map(|settings| settings.model.clone()).unwrap_or_default();
    let prompt = Prompt::new(format!("Model on {name}"), move |app, model| {
        if model.is_empty() || model.contains(char::is_whitespace) {
            return Err("A model's id is one word.".into());
        }
        select(app, &id, &name, Some(model));
        Ok(())
    });
    app.open(prompt.explanation("The id that it knows the model by.").text(&present));
}

/// The configured model stays only if it is one of OpenAI's.
pub fn select_openai(app: &mut App) {
    with_config(app, |app, config| {
        let is_default = Provider::default_of(&config).id == Provider::OPENAI;
        let catalog = app.tab().conversation.catalog();
        let model = config["model"].as_str().filter(|model| is_default || catalog.model(model).is_some());
        select(app, Provider::OPENAI, "OpenAI", model.map(str::to_owned));
    });
}

fn select(app: &mut App, id: &str, name: &str, model: Option<String>) {
    app.close::<super::card::Card>();
    let (id, name, tab) = (id.to_owned(), name.to_owned(), app.tab().id);
    app.call(WriteConfig { edits: selection(&id, model.as_deref()), reload_user_config: false }, move |app, reply| {
        if let Err(error) = reply {
            return app.flash(Level::Error, format!("Could not save the choice: {error}"));
        }
        // It outranks what this launch was started with.
        let options = &mut app.setup.options;
        (options.provider, options.model, options.default_model) = (Some(id.clone()), None, model.clone());
        let Some(conversation) = app.tab_by_id(tab).map(|tab| &mut tab.conversation) else { return };
        let own = conversation.provider();
        let first_listed = || conversation.catalog().models.iter().find(|it| !it.hidden).map(|it| it.model.clone());
        let model = model.or_else(first_listed);
        let said = match own.id == id {
            _ if conversation.switch_provider(&id, model) => format!("Using {name}."),
            true => format!("New threads use {name}, as this one does."),
            false => format!("New threads use {name}. This one keeps {}; /new starts another.", own.name),
        };
        app.flash(Level::Info, said);
    });
}
