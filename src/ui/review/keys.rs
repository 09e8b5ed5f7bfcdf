//! The keys of the review screen, in one table for the screen and its help.

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;

use super::pane::Pane;
use super::screen::{Landing, ReviewScreen};
use crate::config::Key;
use crate::conversation::Level;
use crate::jobs::review::notes::Author;
use crate::text::{Ink, LineKind, Row};
use crate::ui::layer::{Layer, Outcome};
use crate::ui::widgets::{Canvas, Hints, Sheet, is_cancel, is_ctrl, is_plain};
use crate::ui::{App, Program};

const WHEEL_ROWS: isize = 3;

/// Its keys, what the help says of it, and what it does.
type Binding = (&'static [&'static str], &'static str, fn(&mut ReviewScreen, &mut App));

const BINDINGS: &[Binding] = &[
    (&["down", "j"], "Next line", |it, _| it.in_pane(|pane| pane.step(1))),
    (&["up", "k"], "Previous line", |it, _| it.in_pane(|pane| pane.step(-1))),
    (&["pagedown", "ctrl-d"], "Next page", |it, _| it.in_pane(|pane| pane.page(1))),
    (&["pageup", "ctrl-u"], "Previous page", |it, _| it.in_pane(|pane| pane.page(-1))),
    (&["home", "g"], "Start of the file", |it, _| it.in_pane(|pane| pane.step(isize::MIN))),
    (&["end", "shift-g"], "End of the file", |it, _| it.in_pane(|pane| pane.step(isize::MAX))),
    (&["]"], "Next hunk", |it, app| it.go_to_hunk(app, true)),
    (&["["], "Previous hunk", |it, app| it.go_to_hunk(app, false)),
    (&["tab", "right"], "Next file", |it, app| it.choose(app, it.files.next(true, |_| true), Landing::Stay)),
    (&["shift-tab", "left"], "Previous file", |it, app| it.choose(app, it.files.next(false, |_| true), Landing::Stay)),
    (&["}"], "Next comment or finding", |it, app| it.go_to_note(app, true)),
    (&["{"], "Previous comment or finding", |it, app| it.go_to_note(app, false)),
    (&["/", "ctrl-f"], "Search all the files", ReviewScreen::ask_for_search),
    (&["n"], "Next match, or hunk", |it, app| it.go_to_match(app, true)),
    (&["shift-n"], "Previous match, or hunk", |it, app| it.go_to_match(app, false)),
    (&["enter"], "Show more unchanged lines", |it, _| it.in_pane(Pane::expand)),
    (&["space"], "Mark the file as seen and go on, or unmark it", ReviewScreen::toggle_seen),
    (&["v"], "Start or drop a selection", |it, _| it.in_pane(|pane| pane.anchor = pane.anchor.xor(Some(pane.cursor)))),
    (&["c"], "Comment on the line or selection, or edit the comment", ReviewScreen::comment),
    (&["a"], "Adopt the finding as a comment of yours", ReviewScreen::adopt_finding),
    (&["d"], "Delete the comment or finding", ReviewScreen::delete_note),
    (&["shift-s"], "Send the comments as one message", ReviewScreen::ask_to_send),
    (&["x"], "Revert the hunk", ReviewScreen::revert_hunk),
    (&["shift-x"], "Revert the file", |it, app| it.revert(app, None)),
    (&["u"], "Undo the last revert", ReviewScreen::undo_revert),
    (&["e"], "Open the file in $EDITOR at this line", ReviewScreen::edit),
    (&["s"], "Choose the scope", ReviewScreen::ask_for_scope),
    (&["t"], "Switch between unified and split", |it, _| it.split = it.pane().map(|pane| !pane.is_split)),
    (&["f"], "Hide or show the list of files", |it, _| it.shows_files ^= true),
    (&["r"], "Read the files again", ReviewScreen::refresh),
    (&["!"], "List what cannot be shown", ReviewScreen::list_not_shown),
    (&["?", "f1"], "Show the keys", |_, app| app.open(Sheet::new("Review keys", help))),
];

impl Layer for ReviewScreen {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        let is_leaving = is_cancel(key) || is_plain(key, KeyCode::Char('q'));
        if is_ctrl(key, 'c') || is_leaving && self.changes.is_none() && self.typed_ahead.is_empty() {
            return Outcome::Close;
        }
        if !self.is_ready() {
            self.typed_ahead.push(Event::Key(key));
            return Outcome::Stay;
        }
        if is_leaving {
            let drops_something = is_cancel(key)
                && (self.pane().and_then(|pane| pane.anchor.take()).is_some() || self.found.take().is_some());
            return if drops_something { Outcome::Stay } else { Outcome::Close };
        }
        // What is reverted leaves some scopes, so a key that is held down would go on to the next hunk.
        let is_held = self.last_key.replace(key) == Some(key) && app.keyboard.is_repeat();
        if is_held && matches!(key.code, KeyCode::Char('x' | 'X')) {
            return Outcome::Stay;
        }
        let is_pressed = |name: &&str| Key::parse(name).is_ok_and(|bound| bound == Key::from(key));
        if let Some((_, _, run)) = BINDINGS.iter().find(|(keys, ..)| keys.iter().any(is_pressed)) {
            run(self, app);
        }
        Outcome::Stay
    }

    fn paste(&mut self, text: &str, _: &mut App) -> Outcome {
        self.typed_ahead.extend((!self.is_ready()).then(|| Event::Paste(text.to_owned())));
        Outcome::Stay
    }

    fn mouse(&mut self, mouse: MouseEvent, app: &mut App) -> Outcome {
        let place = (mouse.column, mouse.row).into();
        let is_on_list = self.files.area.contains(place);
        match mouse.kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                let direction = if mouse.kind == MouseEventKind::ScrollUp { -1 } else { 1 };
                let next = self.files.chosen.checked_add_signed(direction).filter(|&it| it < self.files.all.len());
                match is_on_list {
                    true => self.choose(app, next, Landing::Stay),
                    false => self.in_pane(|pane| pane.scroll(direction * WHEEL_ROWS)),
                }
            }
            MouseEventKind::Down(MouseButton::Left) if is_on_list => {
                self.choose(app, self.files.at(place), Landing::Stay)
            }
            MouseEventKind::Down(MouseButton::Left) => self.in_pane(|pane| pane.click(place, false)),
            MouseEventKind::Drag(MouseButton::Left) => self.in_pane(|pane| pane.click(place, true)),
            _ => {}
        }
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        self.draw_all(area, canvas, app);
        area.height
    }

    /// What the cursor's place offers comes first, and the way to all the other keys always fits.
    fn hints(&self, _: &App) -> Hints {
        let pane = self.shown.as_ref().map(|(_, pane)| pane);
        let has_note = |author| pane.is_some_and(|pane| pane.notes_at_cursor().any(|note| note.author == author));
        let is_on_gap = pane.is_some_and(|it| {
            it.diff.hunks().len() + it.notes.len() > 0 && it.diff.line(it.cursor).kind == LineKind::Gap
        });
        let hints = [
            (true, "?", "keys"),
            (true, "Esc", "back"),
            (self.comments().next().is_some(), "S", "send"),
            (self.found.is_some(), "n N", "match"),
            (is_on_gap, "Enter", "expand"),
            (has_note(Author::Codex), "a", "adopt"),
            (pane.is_some(), "c", if has_note(Author::User) { "edit" } else { "comment" }),
            (has_note(Author::User) || has_note(Author::Codex), "d", "delete"),
            (pane.is_some(), "x", "revert"),
            (self.files.all.len() > 1, "Tab", "file"),
            (pane.is_some(), "]", "hunk"),
            (true, "s", "scope"),
            (pane.is_some(), "Space", "seen"),
            (pane.is_some(), "v", "select"),
            (pane.is_some(), "/", "search"),
            (pane.is_some(), "e", "editor"),
            (pane.is_some(), "t", if pane.is_some_and(|pane| pane.is_split) { "unified" } else { "split" }),
        ];
        hints.into_iter().filter(|(applies, ..)| *applies).fold(Hints::new(), |all, (_, key, what)| all.with(key, what))
    }

    fn is_full_screen(&self) -> bool {
        true
    }
}

impl ReviewScreen {
    fn in_pane(&mut self, work: impl FnOnce(&mut Pane)) {
        if let Some(pane) = self.pane() {
            work(pane);
        }
    }

    pub fn go_to_hunk(&mut self, app: &mut App, is_forward: bool) {
        let Some(pane) = self.pane() else { return };
        let starts = (0..pane.diff.hunks().len()).filter_map(|hunk| pane.first_change(hunk)).collect();
        if !pane.jump_among(starts, is_forward) {
            let landing = if is_forward { Landing::FirstHunk } else { Landing::LastHunk };
            self.choose(app, self.files.next(is_forward, |_| true), landing);
        }
    }

    fn go_to_note(&mut self, app: &mut App, is_forward: bool) {
        let Some(pane) = self.pane() else { return };
        if !pane.jump_among(pane.notes.iter().map(|(line, _)| *line).collect(), is_forward) {
            let landing = if is_forward { Landing::FirstNote } else { Landing::LastNote };
            self.choose(app, self.files.next(is_forward, |file| self.has_notes(file)), landing);
        }
    }

    fn edit(&mut self, app: &mut App) {
        let Some(((file, pane), changes)) = self.shown.as_ref().zip(self.changes.as_ref()) else { return };
        if file.change.as_ref().is_some_and(|change| change.kinds().1.is_none()) {
            return app.flash(Level::Info, "This file was deleted. X brings it back.");
        }
        let program = Program::EditFile { path: changes.root.join(&file.path), line: pane.new_number() };
        app.run(program, |app, _| app.with_layer(Self::refresh));
    }

    fn list_not_shown(&mut self, app: &mut App) {
        let all = self.changes.as_ref().map(|changes| changes.not_shown.clone()).unwrap_or_default();
        if all.is_empty() {
            return app.flash(Level::Info, "Every change is shown.");
        }
        app.open(Sheet::new("Not shown", move |_| {
            all.iter().map(|it| (String::new(), Row::of(it, Ink::Text))).collect()
        }));
    }
}

fn help(_: &App) -> Vec<(String, Row)> {
    let line = |(keys, what, _): &Binding| {
        let keys: Vec<String> = keys.iter().filter_map(|key| Some(Key::parse(key).ok()?.to_string())).collect();
        (keys.join(", "), Row::of(what, Ink::Text))
    };
    BINDINGS.iter().map(line).chain([("Esc, q".to_owned(), Row::of("Close", Ink::Text))]).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_key_is_valid_and_bound_once() {
        let mut seen = HashSet::new();
        for key in BINDINGS.iter().flat_map(|(keys, ..)| *keys) {
            assert!(seen.insert(Key::parse(key).unwrap()), "{key}");
        }
    }
}
