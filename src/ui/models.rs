//! Picking the model and the effort from Codex's catalog.

use super::App;
use super::commands::Command;
use super::widgets::{Item, Picker};
use crate::conversation::Level;
use crate::protocol::Effort;

pub const COMMANDS: &[Command] = &[
    Command::new("model", "Choose the model for this thread", model).argument("id or size"),
    Command::new("effort", "Choose how hard the model thinks", effort).aliases(&["reasoning"]).argument("effort"),
    Command::new("effort-down", "Think less", |app, _| step_effort(app, -1))
        .keys(&["alt-,"])
        .idle_keys(&["shift-down"])
        .key_only(),
    Command::new("effort-up", "Think more", |app, _| step_effort(app, 1))
        .keys(&["alt-."])
        .idle_keys(&["shift-up"])
        .key_only(),
];

fn model(app: &mut App, name: &str) {
    if !app.require_open_thread() {
        return;
    }
    if !name.is_empty() {
        return pick_model(app, name.to_owned());
    }
    let picker = Picker::new("Model", models(app), pick_model)
        .when_empty("Codex lists no model. Type an id.")
        .on_query(|picker, app| {
            let query = picker.query();
            picker.set_items(models(app));
            if !query.is_empty() && !query.contains(' ') && !picker.list.values().any(|id| *id == query) {
                // Found by its detail, so that it ranks below every model whose name matches.
                picker.add_items(vec![Item::new(query.clone(), "…").detail(format!("Use the id {query} as typed"))]);
            }
        });
    app.open(picker);
}

fn models(app: &App) -> Vec<Item<String>> {
    let conversation = &app.tab().conversation;
    let is_current = |id: &str| conversation.settings().is_some_and(|settings| settings.model == id);
    let sizes = app.setup.settings.sizes().into_iter().map(|(size, choice)| {
        let effort = choice.effort.as_ref().map(|effort| format!(", {effort} effort")).unwrap_or_default();
        Item::new(size.to_owned(), size).detail(format!("{}{effort}", conversation.model_name(&choice.model)))
    });
    let listed =
        conversation.catalog().models.iter().filter(|model| !model.hidden || is_current(&model.model)).map(|model| {
            Item::new(model.model.clone(), &model.display_name)
                .detail(&model.description)
                .keywords(&model.model)
                .current(is_current(&model.model))
        });
    listed.chain(sizes).collect()
}

fn pick_model(app: &mut App, name: String) {
    match app.setup.settings.resolve_model(&name) {
        Ok(choice) if choice.model.contains(char::is_whitespace) => {
            app.flash(Level::Warning, "A model's id has no spaces.")
        }
        Ok(choice) => app.conversation().set_model(&choice.model, choice.effort.as_deref()),
        Err(unset) => app.flash(Level::Warning, unset.to_string()),
    }
}

/// The efforts of the thread's model, and which of them is in force.
fn efforts(app: &App) -> (&[Effort], Option<usize>) {
    let conversation = &app.tab().conversation;
    let Some(settings) = conversation.settings() else { return (&[], None) };
    let efforts =
        conversation.catalog().model(&settings.model).map_or(&[][..], |model| &model.supported_reasoning_efforts);
    (efforts, efforts.iter().position(|it| Some(it.reasoning_effort.as_str()) == conversation.effort_of(settings)))
}

fn effort(app: &mut App, name: &str) {
    if !app.require_open_thread() {
        return;
    }
    let (efforts, current) = efforts(app);
    let names: Vec<&str> = efforts.iter().map(|effort| effort.reasoning_effort.as_str()).collect();
    let name = name.to_lowercase();
    if name.is_empty() {
        let item = |(index, it): (usize, &Effort)| {
            Item::new(it.reasoning_effort.clone(), &it.reasoning_effort)
                .detail(&it.description)
                .current(Some(index) == current)
        };
        let picker = Picker::new("Effort", efforts.iter().enumerate().map(item).collect(), |app, it| {
            app.conversation().set_effort(&it)
        });
        let unlisted = "Codex does not list this model's efforts. Name one: /effort NAME";
        app.open(if names.is_empty() { picker.when_empty(unlisted) } else { picker });
    } else if names.is_empty() || names.contains(&name.as_str()) {
        app.conversation().set_effort(&name);
    } else {
        app.flash(Level::Warning, format!("This model has no effort {name}. It has {}.", names.join(", ")));
    }
}

fn step_effort(app: &mut App, direction: isize) {
    let (efforts, current) = efforts(app);
    match current
        .and_then(|current| efforts.get(current.checked_add_signed(direction)?))
        .map(|it| it.reasoning_effort.clone())
    {
        Some(next) if app.require_open_thread() => app.conversation().set_effort(&next),
        Some(_) => {}
        None => app.flash(
            Level::Info,
            format!("This model has no {} effort.", if direction < 0 { "lower" } else { "higher" }),
        ),
    }
}
