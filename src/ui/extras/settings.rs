//! `/settings`: each change is saved at once, and the file is then read again, so the screen shows what it holds.

use toml_edit::{Array, Value};

use super::themes;
use crate::config::{Density, FooterItem, Notifications, Settings};
use crate::conversation::{Level, Policy};
use crate::jobs::extras::settings::{LoadSettings, MakeConfigFolder, SaveSetting};
use crate::ui::commands::Keymap;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker, short_path};
use crate::ui::{App, Effect, Program, command_names};

const UNSET: &str = "Codex's own";

/// What Enter does on a row.
#[derive(Clone, Copy)]
struct Change(fn(&mut App));

pub fn settings(app: &mut App, _: &str) {
    let picker = Picker::new("Settings", rows(app), |_, _| {}).action("enter", "change", |picker, app| {
        picker.list.chosen().into_iter().for_each(|Change(change)| change(app));
        Outcome::Stay
    });
    app.open(picker);
}

fn rows(app: &App) -> Vec<Item<Change>> {
    let settings = &app.setup.settings;
    let row = |label: &str, value: &str, change| Item::new(Change(change), label).detail(value);
    let switch = |is_on| if is_on { "on" } else { "off" };
    let footer: Vec<_> = settings.footer.iter().map(|item| name_of(&FooterItem::NAMED, *item)).collect();
    let file = short_path(&app.setup.folders.config_file(), None, &app.setup.folders.home);
    vec![
        row("Theme", &settings.theme, |app| themes::theme(app, "")),
        row("Density", name_of(&Density::NAMED, settings.density), |app| {
            save(app, "density", after(&Density::NAMED, app.setup.settings.density));
        }),
        row("Footer", &footer.join(", "), |app| self::footer(app, "")),
        row("Notifications", name_of(&Notifications::NAMED, settings.notifications), |app| {
            save(app, "notifications", after(&Notifications::NAMED, app.setup.settings.notifications));
        }),
        row("Vim keys", switch(settings.vim), |app| save(app, "vim", Some((!app.setup.settings.vim).into()))),
        row("Mouse", switch(settings.mouse), |app| save(app, "mouse", Some((!app.setup.settings.mouse).into()))),
        row("Default model", settings.model.as_deref().unwrap_or(UNSET), default_model),
        row("Default effort", settings.effort.as_deref().unwrap_or(UNSET), default_effort),
        row("Default policy", settings.policy.map_or(UNSET, Policy::label), default_policy),
        row("Keys and the rest", &format!("Edit {file}"), edit_file),
    ]
}

fn name_of<T: Copy + PartialEq>(named: &[(&'static str, T)], value: T) -> &'static str {
    named.iter().find(|(_, it)| *it == value).map_or("", |(name, _)| name)
}

/// The next choice, going round.
fn after<T: PartialEq>(named: &[(&'static str, T)], value: T) -> Option<Value> {
    let at = named.iter().position(|(_, it)| *it == value)?;
    Some(named[(at + 1) % named.len()].0.into())
}

/// An item that is switched on goes to the end, which is how they are put in order.
pub fn footer(app: &mut App, _: &str) {
    let picker = Picker::new("Footer", footer_rows(app), |_, _| {}).action("enter", "show or hide", |picker, app| {
        if let Some(&chosen) = picker.list.chosen() {
            let shown = &app.setup.settings.footer;
            let items = shown.iter().copied().filter(|item| *item != chosen);
            let items = items.chain((!shown.contains(&chosen)).then_some(chosen));
            let names: Array = items.map(|item| name_of(&FooterItem::NAMED, item)).collect();
            save(app, "footer", Some(names.into()));
        }
        Outcome::Stay
    });
    app.open(picker);
}

fn footer_rows(app: &App) -> Vec<Item<FooterItem>> {
    let row = |(name, item)| Item { is_current: app.setup.settings.footer.contains(&item), ..Item::new(item, name) };
    FooterItem::NAMED.map(row).into()
}

fn default_model(app: &mut App) {
    let listed = app.tab().conversation.catalog().models.iter().filter(|model| !model.hidden);
    let listed = listed.map(|model| Item::new(model.model.clone(), &model.display_name).detail(&model.description));
    let sizes = app.setup.settings.sizes().into_iter();
    let items = listed.chain(sizes.map(|(size, it)| Item::new(size.to_owned(), size).detail(&it.model))).collect();
    choose_default(app, "model", app.setup.settings.model.clone(), items);
}

fn default_effort(app: &mut App) {
    let conversation = &app.tab().conversation;
    let model = app.setup.options.default_model.as_ref().or(conversation.settings().map(|it| &it.model));
    let efforts = model.and_then(|model| conversation.catalog().model(model)).into_iter();
    let items = efforts
        .flat_map(|model| &model.supported_reasoning_efforts)
        .map(|it| Item::new(it.reasoning_effort.clone(), &it.reasoning_effort).detail(&it.description));
    choose_default(app, "effort", app.setup.settings.effort.clone(), items.collect());
}

fn default_policy(app: &mut App) {
    let settings = &app.setup.settings;
    let offered = settings.allowed_policies.iter().filter(|policy| **policy != Policy::FullAccess);
    let items = offered.map(|it| Item::new(it.name().to_owned(), it.label()).detail(it.description())).collect();
    choose_default(app, "policy", settings.policy.map(|policy| policy.name().to_owned()), items);
}

fn choose_default(app: &mut App, name: &'static str, current: Option<String>, items: Vec<Item<String>>) {
    let current = current.unwrap_or_default();
    let unset = Item::new(String::new(), UNSET).detail("Whatever Codex's config.toml says");
    let items = [unset].into_iter().chain(items).map(|item| Item { is_current: item.value == current, ..item });
    app.open(Picker::new(format!("The {name} of new threads"), items.collect(), move |app, value: String| {
        save(app, name, (!value.is_empty()).then(|| value.into()));
    }));
}

fn edit_file(app: &mut App) {
    app.job(MakeConfigFolder, |app, made| match made {
        Ok(()) => {
            app.run(Program::EditFile { path: app.setup.folders.config_file(), line: 1 }, |app, _| reload(app, None))
        }
        Err(error) => app.flash(Level::Error, format!("Could not make the config folder: {error}")),
    });
}

pub fn save(app: &mut App, name: &'static str, value: Option<Value>) {
    app.job(SaveSetting { name, value }, move |app, saved| match saved {
        Ok(()) => reload(app, Some(name)),
        Err(problem) => app.flash(Level::Error, format!("Not saved. {problem}")),
    });
}

fn reload(app: &mut App, saved: Option<&'static str>) {
    app.job(LoadSettings { commands: command_names() }, move |app, (mut settings, problems)| {
        // `/vim` and `/mouse` last until Quire quits, whatever else is saved meanwhile.
        if saved.is_some_and(|saved| saved != "vim") {
            settings.vim = app.setup.settings.vim;
        }
        if saved.is_some_and(|saved| saved != "mouse") {
            settings.mouse = app.setup.settings.mouse;
        }
        apply(app, settings);
        let problems: Vec<String> = problems.iter().map(ToString::to_string).chain(app.keymap.clashes()).collect();
        let told = std::mem::replace(&mut app.extras.told_problems, problems.clone());
        for problem in problems.iter().filter(|problem| !told.contains(problem)) {
            app.conversation().notice(Level::Warning, problem);
        }
        app.with_layer(|picker: &mut Picker<Change>, app| picker.set_items(rows(app)));
        app.with_layer(|picker: &mut Picker<FooterItem>, app| picker.set_items(footer_rows(app)));
    });
}

/// Only what has changed takes effect, so that a flag of this launch is not undone.
fn apply(app: &mut App, new: Settings) {
    let old = std::mem::replace(&mut app.setup.settings, new.clone());
    app.keymap = Keymap::new(&new);
    if new.theme != old.theme {
        themes::show(app, new.theme.clone());
    }
    if new.vim != old.vim {
        app.tabs.iter_mut().for_each(|tab| tab.composer.editor.set_vim(new.vim));
    }
    if new.mouse != old.mouse {
        app.effect(Effect::CaptureMouse(new.mouse));
    }
    let options = &mut app.setup.options;
    if (&new.model, &new.effort, &new.models) != (&old.model, &old.effort, &old.models) {
        let choice = new.model.as_deref().and_then(|name| new.resolve_model(name).ok());
        options.default_effort = choice.as_ref().and_then(|choice| choice.effort.clone()).or(new.effort);
        options.default_model = choice.map(|choice| choice.model);
    }
    if new.policy != old.policy {
        options.default_policy = new.policy;
    }
    options.allowed_policies = new.allowed_policies;
}
