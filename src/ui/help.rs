//! The keys of the present context, and then all the others.

use super::commands::{Command, GROUPS};
use super::widgets::Sheet;
use super::{App, approval};
use crate::text::{Ink, Row};

pub const COMMANDS: &[Command] =
    &[Command::new("help", "Show the keys", help).aliases(&["keys", "keymap"]).idle_keys(&["?", "f1"])];

/// What is typed and not bound, and so is in no table.
const TYPED: [(&str, &str); 5] = [
    ("/", "Commands and skills"),
    ("$, !", "Run a shell command, on an empty composer"),
    ("@, $name", "Mention a file or a skill, inside a message"),
    ("↑ ↓", "What you sent before"),
    ("Ctrl+_, Alt+Shift+Z", "Undo and redo; the Emacs keys work too"),
];

fn help(app: &mut App, _: &str) {
    app.open(Sheet::new("Keys", lines));
}

fn lines(app: &App) -> Vec<(String, Row)> {
    let mut lines = Vec::new();
    let mut section = |title: &str, keys: Vec<(String, &str)>| {
        if !keys.is_empty() {
            lines.extend((!lines.is_empty()).then(|| (String::new(), Row::new())));
            lines.push((String::new(), Row::of(title, Ink::Accent.bold())));
            lines.extend(keys.into_iter().map(|(key, what)| (key, Row::of(what, Ink::Text))));
        }
    };
    let paging = ("PgUp, PgDn".to_owned(), "read all of it");
    section(
        "This request",
        approval::hints(app).map(|(hints, _)| hints.0.into_iter().chain([paging]).collect()).unwrap_or_default(),
    );
    section("Typing", TYPED.map(|(key, what)| (key.to_owned(), what)).to_vec());
    for (group, lists) in GROUPS.iter().rev().take(2).rev().chain(&GROUPS[..GROUPS.len() - 2]) {
        let bound = lists.iter().copied().flatten().filter_map(|command| {
            let keys: Vec<String> = app.keymap.keys(command.name).take(2).map(|key| key.to_string()).collect();
            (!keys.is_empty()).then(|| (keys.join(", "), command.description))
        });
        section(group, bound.collect());
    }
    lines
}
