//! The keys of the present context, and then all the others.

use super::commands::{Command, GROUPS};
use super::widgets::{Hints, Sheet};
use super::{App, approval};
use crate::text::{Ink, Row};

pub const COMMANDS: &[Command] = &[
    Command::new("help", "Show the keys", help).aliases(&["keys", "keymap"]).idle_keys(&["?"]),
    Command::new("help-here", "Show the keys, over a draft or a list too", help).keys(&["f1"]).everywhere().key_only(),
];

/// What is typed and not bound, and so is in no table.
const TYPED: [(&str, &str); 4] = [
    ("/", "Commands and skills"),
    ("$, !", "Run a shell command, on an empty composer"),
    ("@, $name", "Mention a file or a skill, inside a message"),
    ("↑, ↓", "What you sent before"),
];
const EDITING: [(&str, &str); 7] = [
    ("Ctrl+A, Ctrl+E", "To the start or the end of the line"),
    ("Alt+B, Alt+F", "A word back or on"),
    ("Ctrl+W, Alt+D", "Cut the word before or after"),
    ("Ctrl+U, Ctrl+K", "Cut to the start or the end of the line"),
    ("Ctrl+Y", "Put back what was cut"),
    ("Alt+Z, F7", "Undo"),
    ("Alt+Shift+Z", "Redo"),
];
/// These groups are needed most, and so come first.
const EVERYDAY: [&str; 2] = ["Composer", "Transcript"];

type Keys = Vec<(String, &'static str)>;

fn help(app: &mut App, _: &str) {
    if app.is_open::<Sheet>() {
        return app.close::<Sheet>();
    }
    let here = app.layers.last().map(|layer| layer.hints(app));
    app.open(Sheet::new("Keys", move |app| lines(app, here.clone())));
}

fn lines(app: &App, of_layer: Option<Hints>) -> Vec<(String, Row)> {
    let listed = |keys: &[(&str, &'static str)]| keys.iter().map(|&(key, what)| (key.to_owned(), what)).collect();
    let mut groups = GROUPS.to_vec();
    groups.sort_by_key(|(group, _)| !EVERYDAY.contains(group));
    let bound = groups.into_iter().map(|(group, lists)| {
        let keys = lists.iter().copied().flatten().filter_map(|command| {
            let keys: Vec<String> = app.keymap.keys(command.name).take(2).map(|key| key.to_string()).collect();
            (!keys.is_empty()).then(|| (keys.join(", "), command.description))
        });
        (group, keys.collect())
    });
    let present = of_layer.map(|hints| ("Here", hints.0)).or_else(|| context(app));
    let sections = present.into_iter().chain([("Typing", listed(&TYPED))]).chain(bound);
    let mut lines = Vec::new();
    for (title, keys) in sections.chain([("Editing", listed(&EDITING))]).filter(|(_, keys)| !keys.is_empty()) {
        lines.extend((!lines.is_empty()).then(|| (String::new(), Row::new())));
        lines.push((String::new(), Row::of(title, Ink::Accent.bold())));
        lines.extend(keys.into_iter().map(|(key, what)| (key, Row::of(what, Ink::Text))));
    }
    lines
}

fn context(app: &App) -> Option<(&'static str, Keys)> {
    let tab = app.tab();
    let (title, commands): (_, &[_]) = match approval::hints(app) {
        Some((hints, _)) => return Some(("This request", hints.with("PgUp, PgDn", "read all of it").0)),
        None if tab.composer.is_editing_queue() => (
            "Editing a queued message",
            &[
                ("send", "Save it; an empty one is dropped"),
                ("edit-queued", "Edit the one before"),
                ("edit-queued-next", "Edit the one after"),
            ],
        ),
        None if tab.composer.shell.is_some() => (
            "Shell mode",
            &[
                ("send", "Run the line, outside the sandbox"),
                ("send-later", "Complete a path"),
                ("history", "Search the lines that you ran before"),
            ],
        ),
        None if tab.conversation.is_busy() => (
            "While Codex works",
            &[
                ("send", "Steer: the model reads it at its next step"),
                ("send-later", "Queue: it gets a turn of its own"),
                ("edit-queued", "Edit what is queued"),
                ("interrupt", "Stop, and get back what was not delivered"),
            ],
        ),
        None => return None,
    };
    Some((title, commands.iter().map(|&(command, what)| (app.keymap.hint(command), what)).collect()))
}
