//! `/hooks`. Codex runs a hook only once the user has trusted it as it now stands.

use serde_json::json;

use super::switches;
use crate::conversation::Level;
use crate::protocol::extras::{Hook, HookTrust, ListHooks};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::widgets::{Dialog, Item, confirm_unless_held, short_path};

const STATE_TABLE: &str = "hooks.state";
/// A longer command might not be seen whole in the question at 80x24.
const LONGEST_SHOWN: usize = 400;

pub fn hooks(app: &mut App, _: &str) {
    if app.require_open_thread() {
        app.open(switches::list("Hooks", "on, off or trust", switch, about));
        load(app);
    }
}

fn load(app: &mut App) {
    app.call(ListHooks { cwds: vec![app.tab().conversation.cwd().to_owned()] }, |app, page| {
        let items = page.map(|page| {
            for folder in &page.data {
                switches::tell_errors(app, &folder.errors);
                folder.warnings.iter().for_each(|warning| app.conversation().notice(Level::Warning, warning));
            }
            page.data.into_iter().flat_map(|folder| folder.hooks).map(item).collect()
        });
        switches::fill(app, items, "There is no hook. Codex reads them from hooks.json.");
    });
}

fn item(hook: Hook) -> Item<Hook> {
    let tail = match hook.trust_status {
        HookTrust::Untrusted => Row::of("? not trusted", Ink::Warning),
        HookTrust::Modified => Row::of("? changed", Ink::Warning),
        HookTrust::Managed => Row::of("managed  ", Ink::Muted).with(switches::state(hook.enabled).text(), Ink::Muted),
        HookTrust::Trusted => switches::state(hook.enabled),
    };
    Item { tail, ..Item::new(hook.clone(), &hook.event_name).detail(action(&hook)) }
}

/// What it runs, on one line, with nothing hidden.
fn action(hook: &Hook) -> String {
    let tool = || Some(format!("{}.{}", hook.server.as_ref()?, hook.tool.as_ref()?));
    let action = hook.command.clone().or_else(tool).unwrap_or_else(|| hook.handler_type.clone());
    text::spell_out(&action).replace('\n', "<LF>")
}

fn source(hook: &Hook, app: &App) -> String {
    short_path(&hook.source_path, None, &app.setup.folders.home)
}

fn switch(app: &mut App, hook: Hook) {
    match hook.trust_status {
        HookTrust::Managed => app.flash(Level::Info, "An administrator manages this hook."),
        HookTrust::Trusted => switches::write(app, STATE_TABLE, &hook.key, json!({ "enabled": !hook.enabled }), load),
        HookTrust::Untrusted | HookTrust::Modified => ask_for_trust(app, hook),
    }
}

fn ask_for_trust(app: &mut App, hook: Hook) {
    let action = Some(action(&hook)).filter(|action| text::width(action) <= LONGEST_SHOWN);
    let body = format!(
        "{}\nIt will run outside the sandbox, unasked, on {}. It comes from {}",
        action.as_deref().unwrap_or("Its command is too long to show here: read it in its file first."),
        hook.event_name,
        source(&hook, app),
    );
    let trust = move |app: &mut App| {
        let fields = json!({ "trusted_hash": hook.current_hash, "enabled": true });
        switches::write(app, STATE_TABLE, &hook.key, fields, load);
    };
    let dialog = Dialog::new("Trust this hook?", &body).warning().choice("Cancel", |_| {});
    app.open(dialog.choice("Trust it", |app| confirm_unless_held(app, trust)));
}

fn about(hook: &Hook, app: &App) -> Vec<Row> {
    let matcher = hook.matcher.as_ref().map(|matcher| format!(" · only for {matcher}")).unwrap_or_default();
    vec![Row::of(source(hook, app) + &matcher, Ink::Muted), Row::of(action(hook), Ink::Text)]
}
