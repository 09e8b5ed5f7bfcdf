//! Choosing which changes the review screen shows.

use super::screen::{Landing, ReviewScreen};
use crate::conversation::Level;
use crate::jobs::review::Prompt;
use crate::jobs::review::changes::{ListRevisions, Selection};
use crate::ui::App;
use crate::ui::widgets::{Item, Picker, ago};

pub fn diff(app: &mut App, argument: &str) {
    let selection = match argument.split_whitespace().collect::<Vec<_>>().as_slice() {
        [] => {
            let id = app.tab().id;
            return match app.review.reviewed.take_if(|(tab, _)| *tab == id) {
                Some((_, selection)) => ReviewScreen::open(app, selection, Landing::FirstNote),
                None => ReviewScreen::open(app, Selection::LastTurn, Landing::Stay),
            };
        }
        ["thread"] => Some(Selection::Thread),
        ["uncommitted"] => Some(Selection::Uncommitted),
        ["branch"] => Some(Selection::Branch(None)),
        ["branch", base] => Some(Selection::Branch(Some((*base).to_owned()))),
        [number] | ["turn", number] => number.parse().ok().map(Selection::Turn),
        _ => None,
    };
    match selection {
        Some(selection) => ReviewScreen::open(app, selection, Landing::Stay),
        None => app.flash(Level::Warning, "/diff takes a turn's number, thread, uncommitted, or branch and its base."),
    }
}

impl ReviewScreen {
    pub fn ask_for_scope(&mut self, app: &mut App) {
        let Some(changes) = &self.changes else { return };
        let has_turns = !changes.prompts.is_empty();
        let fixed = [
            (has_turns, Selection::LastTurn, "Last turn", "follows the thread"),
            (has_turns, Selection::Thread, "Whole thread", "what all its turns changed"),
            (true, Selection::Uncommitted, "Uncommitted changes", "staged, unstaged and untracked"),
            (true, Selection::Branch(None), "Branch", "against its base"),
        ];
        let fixed = fixed.into_iter().filter(|(applies, ..)| *applies);
        let fixed = fixed.map(|(_, selection, label, detail)| Item::new(selection, label).detail(detail));
        let turns = changes.prompts.iter().rev().map(|prompt| prompt_item(Selection::Turn(prompt.number), prompt));
        let items = fixed.chain(turns).map(|item| Item { is_current: item.value == changes.selection, ..item });
        app.open(Picker::new("Show the changes of", items.collect(), |app, selection| {
            app.with_layer(|screen: &mut Self, app| screen.select(app, selection));
        }));
        app.job(ListRevisions(self.subject.cwd.clone()), |app, revisions| {
            let item = |name: String| {
                Item::new(Selection::Branch(Some(name.clone())), "Branch").detail(format!("against {name}"))
            };
            let items = revisions.unwrap_or_default().0.into_iter().map(|branch| item(branch.name)).collect();
            app.with_layer(|picker: &mut Picker<Selection>, _| picker.add_items(items));
        });
    }
}

pub fn prompt_item<T>(value: T, prompt: &Prompt) -> Item<T> {
    let item = Item::new(value, format!("{}. {}", prompt.number, prompt.title()));
    item.tail(prompt.started_at.map(ago).unwrap_or_default())
}
