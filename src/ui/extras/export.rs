//! `/export`, which first loads whatever history is not on the screen yet.

use std::path::Path;

use crate::conversation::{ConversationId, Level};
use crate::jobs::extras::export::{Export, Format};
use crate::jobs::extras::files::WriteNewFile;
use crate::ui::App;
use crate::ui::widgets::{Item, Picker, Prompt, short_path};

#[derive(Clone)]
pub enum Destination {
    Clipboard,
    File(String),
}

pub fn export(app: &mut App, path: &str) {
    let conversation = &app.tab().conversation;
    let Some(thread) = conversation.thread_id().filter(|_| conversation.transcript().has_turns()) else {
        return app.flash(Level::Warning, "There is nothing to export yet.");
    };
    if !path.is_empty() {
        return start(app, Destination::File(path.to_owned()));
    }
    // The start of an id is its time, and the end tells threads apart.
    let stem = format!("thread-{}", thread.rsplit('-').next().unwrap_or(thread));
    let items = vec![
        Item::new(Destination::Clipboard, "Copy as markdown"),
        Item::new(Destination::File(format!("{stem}.md")), "Save as markdown"),
        Item::new(Destination::File(format!("{stem}.json")), "Save as JSON"),
    ];
    app.open(Picker::new("Export this thread", items, |app, destination| match destination {
        Destination::Clipboard => start(app, destination),
        Destination::File(name) => app.open(Prompt::new("Save as", save_as).text(&name)),
    }));
}

fn save_as(app: &mut App, path: String) -> Result<(), String> {
    if path.is_empty() {
        return Err("Name a file.".into());
    }
    start(app, Destination::File(path));
    Ok(())
}

fn start(app: &mut App, destination: Destination) {
    let id = app.tab().id;
    app.conversation().load_all();
    app.extras.exports.push((id, destination));
    history_loaded(app, id);
    if !app.extras.exports.is_empty() {
        app.flash(Level::Info, "Reading the earlier turns…");
    }
}

pub fn history_loaded(app: &mut App, id: ConversationId) {
    let Some(conversation) = app.tabs.iter().find(|tab| tab.id == id).map(|tab| &tab.conversation) else { return };
    let is_wanted = app.extras.exports.iter().any(|(waiting, _)| *waiting == id);
    let Some(thread) = conversation.thread().filter(|_| is_wanted && !conversation.has_older()) else { return };
    let cwd = conversation.cwd().to_owned();
    let export = Export::new(thread, &cwd, conversation.transcript().iter().map(|(_, entry)| entry));
    for (_, destination) in app.extras.exports.extract_if(.., |(waiting, _)| *waiting == id).collect::<Vec<_>>() {
        match destination {
            Destination::Clipboard => app.copy(export.text(Format::Markdown)),
            Destination::File(typed) => {
                let text = export.text(Format::of_file(Path::new(&typed)));
                app.job(WriteNewFile { typed, cwd: cwd.clone(), text }, move |app, written| match written {
                    Ok(path) => {
                        let path = short_path(&path, None, &app.setup.folders.home);
                        super::tell(app, id, Level::Info, &format!("Exported to {path}"));
                    }
                    Err(problem) => super::tell(app, id, Level::Error, &format!("Not exported: {problem:#}")),
                });
            }
        }
    }
}

/// An export still waits with no history left to come: reading it failed, and a part must not pass for the whole.
pub fn follow(app: &mut App) {
    let tabs = &app.tabs;
    let has_failed = |(id, _): &mut (_, _)| !tabs.iter().any(|tab| tab.id == *id && tab.conversation.has_older());
    if app.extras.exports.extract_if(.., has_failed).count() > 0 {
        app.flash(Level::Error, "Not exported, since the earlier turns could not be read.");
    }
}
