//! What the lists of skills, plugins, hooks and MCP servers share: they stay open, and show only what Codex reports.

use serde_json::json;

use crate::conversation::Level;
use crate::protocol::extras::LoadError;
use crate::protocol::{CallError, ConfigEdit, Merge, Method, WriteConfig};
use crate::text::{Ink, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker};

const ABOUT_ROWS: usize = 3;

/// `about` gives the paragraphs that stand under the list.
pub fn list<T: Clone + 'static>(
    title: &str,
    hint: &'static str,
    act: fn(&mut App, T),
    about: fn(&T, &App) -> Vec<Row>,
) -> Picker<T> {
    Picker::new(title, Vec::new(), act)
        .when_empty("Asking Codex…")
        .preview(ABOUT_ROWS, move |value, app, width| {
            about(value, app).into_iter().flat_map(|row| row.wrapped(width)).collect()
        })
        .action("enter", hint, move |picker, app| {
            picker.list.chosen().into_iter().for_each(|value| act(app, value.clone()));
            Outcome::Stay
        })
}

pub fn fill<T: Clone + 'static>(app: &mut App, items: Result<Vec<Item<T>>, CallError>, when_none: &str) {
    app.with_layer(|picker: &mut Picker<T>, _| {
        picker.empty_text = match &items {
            Ok(items) if items.is_empty() => when_none.to_owned(),
            Ok(_) => "Nothing matches.".to_owned(),
            Err(error) => format!("Not available: {error}"),
        };
        picker.set_items(items.unwrap_or_default());
    });
}

pub fn state(is_on: bool) -> Row {
    if is_on { Row::of("● on ", Ink::Success) } else { Row::of("○ off", Ink::Muted) }
}

pub fn tell_errors(app: &mut App, errors: &[LoadError]) {
    for LoadError { path, message } in errors {
        app.conversation().notice(Level::Warning, &format!("{}: {message}", path.display()));
    }
}

/// Merges `fields` into the entry `name` of a table in Codex's configuration. Names hold dots, so they are no path.
pub fn write(app: &mut App, table: &str, name: &str, fields: serde_json::Value, then: fn(&mut App)) {
    let edit = ConfigEdit { key_path: table.into(), value: json!({ name: fields }), merge_strategy: Merge::Upsert };
    save(app, vec![edit], then);
}

/// For a call that changes Codex's configuration behind the backs of the threads that are loaded.
pub fn call_and_reload(app: &mut App, call: impl Method, then: fn(&mut App)) {
    app.call(call, move |app, outcome| match outcome {
        Ok(_) => save(app, Vec::new(), then),
        Err(error) => refused(app, &error),
    });
}

fn save(app: &mut App, edits: Vec<ConfigEdit>, then: fn(&mut App)) {
    app.call(WriteConfig { edits, reload_user_config: true }, move |app, outcome| match outcome {
        Ok(_) => {
            app.tabs.iter_mut().for_each(|tab| tab.conversation.load_skills());
            app.flash(Level::Info, "Saved in Codex's config, for every thread, from its next turn.");
            then(app);
        }
        Err(error) => refused(app, &error),
    });
}

fn refused(app: &mut App, error: &CallError) {
    app.flash(Level::Error, format!("Codex refused the change: {error}"));
}
