//! `/plugins`: those that are installed, and those in marketplaces on this machine.

use std::path::PathBuf;

use serde_json::json;

use super::switches;
use crate::protocol::extras::{InstallPlugin, ListPlugins, Marketplace, Plugin, ReloadMcpServers};
use crate::text::{Ink, Row};
use crate::ui::App;
use crate::ui::widgets::{Dialog, Item, confirm_unless_held, short_path};

#[derive(Clone)]
struct Listed {
    plugin: Plugin,
    marketplace: Option<PathBuf>,
}

pub fn plugins(app: &mut App, _: &str) {
    if app.require_open_thread() {
        app.open(switches::list("Plugins", "on, off or install", switch, about));
        load(app);
    }
}

fn load(app: &mut App) {
    app.call(ListPlugins { cwds: vec![app.tab().conversation.cwd().to_owned()] }, |app, listed| {
        let items = listed.map(|listed| {
            switches::tell_errors(app, &listed.marketplace_load_errors);
            listed.marketplaces.into_iter().flat_map(items).collect()
        });
        switches::fill(app, items, "There is no plugin. `codex plugin` adds one.");
    });
}

fn items(Marketplace { name, path, plugins }: Marketplace) -> Vec<Item<Listed>> {
    let item = |plugin: Plugin| Item {
        tail: if plugin.installed { switches::state(plugin.enabled) } else { Row::of("not installed", Ink::Muted) },
        ..Item::new(Listed { plugin: plugin.clone(), marketplace: path.clone() }, plugin.name).detail(&name)
    };
    plugins.into_iter().filter(|plugin| plugin.installed || path.is_some()).map(item).collect()
}

fn switch(app: &mut App, Listed { plugin, marketplace }: Listed) {
    let Some(marketplace_path) = marketplace.filter(|_| !plugin.installed) else {
        return switches::write(app, "plugins", &plugin.id, json!({ "enabled": !plugin.enabled }), changed);
    };
    let body = format!(
        "{}, from {}\nA plugin can bring MCP servers, which run outside the sandbox.",
        plugin.name,
        short_path(&marketplace_path, None, &app.setup.folders.home)
    );
    let install = InstallPlugin { marketplace_path, plugin_name: plugin.name };
    app.open(Dialog::new("Install this plugin?", &body).choice("Cancel", |_| {}).choice("Install it", |app| {
        confirm_unless_held(app, |app| switches::call_and_reload(app, install, changed));
    }));
}

fn changed(app: &mut App) {
    app.call(ReloadMcpServers, |app, _| load(app));
}

fn about(Listed { plugin, .. }: &Listed, _: &App) -> Vec<Row> {
    let description = plugin.interface.iter().flat_map(|interface| &interface.short_description);
    [Row::of(&plugin.id, Ink::Muted)].into_iter().chain(description.map(|text| Row::of(text, Ink::Text))).collect()
}
