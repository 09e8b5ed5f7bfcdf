//! `/export`, which first loads whatever history is not on the screen yet.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::conversation::{ConversationId, Level, Seq};
use crate::jobs::extras::export::{Export, Format, Render, Save};
use crate::ui::widgets::{Item, Picker, Prompt, short_path};
use crate::ui::{App, SLICE};

pub struct Exporting {
    tab: ConversationId,
    destination: Destination,
    /// Once the history is whole: the export so far, and the entries still to be added.
    gathered: Option<(Export, Range<Seq>)>,
}

#[derive(Clone)]
enum Destination {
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
    let tab = app.tab().id;
    app.conversation().load_all();
    if app.tab().conversation.has_older() {
        app.flash(Level::Info, "Reading the earlier turns…");
    }
    app.extras.exports.push(Exporting { tab, destination, gathered: None });
    history_loaded(app, tab);
}

/// It begins afresh, since the transcript may have been read anew after a rewind.
pub fn history_loaded(app: &mut App, tab: ConversationId) {
    let Some(conversation) = app.tabs.iter().find(|it| it.id == tab).map(|it| &it.conversation) else { return };
    let Some(thread) = conversation.thread().filter(|_| !conversation.has_older()) else { return };
    for exporting in app.extras.exports.iter_mut().filter(|it| it.tab == tab) {
        exporting.gathered = Some((Export::new(thread, conversation.cwd()), conversation.transcript().range()));
    }
    gather(app);
}

fn gather(app: &mut App) {
    let (began, tabs) = (Instant::now(), &app.tabs);
    let is_complete = |exporting: &mut Exporting| {
        let Some((export, rest)) = &mut exporting.gathered else { return false };
        let transcript = tabs.iter().find(|tab| tab.id == exporting.tab).map(|tab| tab.conversation.transcript());
        while !rest.is_empty() && began.elapsed() < SLICE {
            let Some(entry) = transcript.and_then(|transcript| transcript.get(rest.start)) else {
                exporting.gathered = None;
                return false;
            };
            export.add(entry);
            rest.start += 1;
        }
        rest.is_empty()
    };
    for Exporting { tab, destination, gathered } in app.extras.exports.extract_if(.., is_complete).collect::<Vec<_>>() {
        if let Some((export, _)) = gathered {
            deliver(app, tab, export, destination);
        }
    }
    if app.extras.exports.iter().any(|it| it.gathered.is_some()) {
        app.after(Duration::ZERO, gather);
    }
}

fn deliver(app: &mut App, tab: ConversationId, export: Export, destination: Destination) {
    let Destination::File(typed) = destination else {
        return app.job(Render(export, Format::Markdown), App::copy);
    };
    app.job(Save { typed, export }, move |app, written| match written {
        Ok(path) => {
            let path = short_path(&path, None, &app.setup.folders.home);
            super::tell(app, tab, Level::Info, &format!("Exported to {path}"));
        }
        Err(problem) => super::tell(app, tab, Level::Error, &format!("Not exported: {problem:#}")),
    });
}

/// An export still waits with no history left to come: reading it failed, and a part must not pass for the whole.
pub fn follow(app: &mut App) {
    let tabs = &app.tabs;
    let has_failed = |it: &mut Exporting| {
        it.gathered.is_none() && !tabs.iter().any(|tab| tab.id == it.tab && tab.conversation.has_older())
    };
    if app.extras.exports.extract_if(.., has_failed).count() > 0 {
        app.flash(Level::Error, "Not exported, since the earlier turns could not be read.");
    }
}
