//! What was sent before: ↑ and ↓, and a search. Shell mode has a history of its own.

use std::collections::HashSet;

use super::Composer;
use crate::jobs::drafts::{HistoryKind, ReadHistory, Remember};
use crate::text;
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker};

const LABEL_BYTES: usize = 400;

pub struct Browsing {
    /// Oldest first, and last the empty draft.
    entries: Vec<String>,
    position: usize,
    /// The editor's revision when it showed that entry. An edit ends the browsing.
    revision: u64,
}

fn kind(composer: &Composer) -> HistoryKind {
    if composer.shell.is_some() { HistoryKind::Shell } else { HistoryKind::Prompt }
}

pub fn remember(app: &mut App) {
    let composer = &app.tab().composer;
    let text = composer.editor.text();
    if !text.trim().is_empty() {
        // A store that fails has said so already, for the draft.
        app.job(Remember(kind(composer), text), |_, _| {});
    }
}

pub fn forget_if_edited(composer: &mut Composer) {
    let revision = composer.editor.revision();
    composer.browsing.take_if(|browsing| browsing.revision != revision);
}

pub fn step(app: &mut App, direction: isize) {
    let composer = &mut app.tab_mut().composer;
    match &mut composer.browsing {
        Some(browsing) => {
            let position = browsing.position.saturating_add_signed(direction).min(browsing.entries.len() - 1);
            if position != browsing.position {
                composer.editor.set_text(&browsing.entries[position]);
                (browsing.position, browsing.revision) = (position, composer.editor.revision());
            }
        }
        None if direction < 0 && composer.editing.is_none() => {
            let job = ReadHistory(kind(composer));
            app.job(job, |app, mut entries| {
                let editor = &app.tab().composer.editor;
                let is_newest = entries.last().is_some_and(|newest| *newest == editor.text());
                // A draft that is in no history would be lost under the entry.
                if !editor.is_empty() && !is_newest {
                    return;
                }
                let (position, revision) = (entries.len() - usize::from(is_newest), editor.revision());
                entries.push(String::new());
                app.tab_mut().composer.browsing = Some(Browsing { entries, position, revision });
                super::keys::edit(app, |app| step(app, -1));
            });
        }
        None => {}
    }
}

pub fn search(app: &mut App, _: &str) {
    app.job(ReadHistory(kind(&app.tab().composer)), |app, entries| {
        let mut seen = HashSet::new();
        let items = entries
            .iter()
            .rev()
            .filter(|entry| seen.insert(*entry))
            .map(|entry| Item::new(entry.clone(), text::clean(&entry[..entry.floor_char_boundary(LABEL_BYTES)])));
        let picker = Picker::new("History, newest first", items.collect(), |app, entry| {
            remember(app);
            super::keys::edit(app, |app| app.tab_mut().composer.editor.set_text(&entry));
            app.tab_mut().composer.completion.close();
        });
        let step = |direction: isize| {
            move |picker: &mut Picker<String>, _: &mut App| {
                picker.list.choose(picker.list.position().saturating_add_signed(direction));
                Outcome::Stay
            }
        };
        app.open(picker.action("ctrl-r", "older", step(1)).action("ctrl-s", "newer", step(-1)));
    });
}
