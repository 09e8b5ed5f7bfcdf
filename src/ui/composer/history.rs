//! What was sent before: ↑ and ↓, and a search. Shell mode has a history of its own.

use super::Composer;
use crate::jobs::drafts::{HistoryKind, ReadHistory, Remember};
use crate::text;
use crate::ui::App;
use crate::ui::widgets::{Item, Picker};

const LABEL_BYTES: usize = 400;

pub struct Browsing {
    /// Oldest first, and last the draft that browsing began from.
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
                let (position, revision) = (entries.len(), editor.revision());
                entries.push(editor.text());
                app.tab_mut().composer.browsing = Some(Browsing { entries, position, revision });
                super::keys::edit(app, |app| step(app, -1));
            });
        }
        None => {}
    }
}

pub fn search(app: &mut App, _: &str) {
    app.job(ReadHistory(kind(&app.tab().composer)), |app, entries| {
        let item =
            |entry: String| Item::new(entry.clone(), text::clean(&entry[..entry.floor_char_boundary(LABEL_BYTES)]));
        let picker =
            Picker::new("History, newest first", entries.into_iter().rev().map(item).collect(), |app, entry| {
                remember(app);
                super::keys::edit(app, |app| app.tab_mut().composer.editor.set_text(&entry));
            });
        app.open(picker);
    });
}
