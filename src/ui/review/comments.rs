//! Writing comments and sending them, and marking files as seen.

use super::screen::{Landing, ReviewScreen};
use super::told;
use crate::conversation::{Action, Level, Message};
use crate::jobs::review::notes::{self, Author, Note, Place, SaveMark};
use crate::text;
use crate::ui::App;
use crate::ui::widgets::{Dialog, Prompt};

impl ReviewScreen {
    pub fn comments(&self) -> impl Iterator<Item = &Note> {
        self.marks.notes.iter().filter(|note| note.author == Author::User)
    }

    fn note_at_cursor(&self, author: Author) -> Option<Note> {
        self.shown.as_ref()?.1.notes_at_cursor().find(|note| note.author == author).cloned()
    }

    pub fn comment(&mut self, app: &mut App) {
        let Some((file, pane)) = &self.shown else { return };
        let note = self.note_at_cursor(Author::User).filter(|_| pane.anchor.is_none()).unwrap_or_else(|| {
            let place = Place { path: file.name(), lines: pane.selected_lines() };
            Note::new(&self.subject, Author::User, place, String::new())
        });
        let (title, text) = (format!("Comment on {}", note.place.label()), note.text.clone());
        let prompt = Prompt::new(title, move |app, text| {
            let mut note = note.clone();
            note.text = text;
            app.with_layer(|screen: &mut Self, app| match note.text.is_empty() {
                true => screen.remove(app, vec![note]),
                false => screen.keep(app, note),
            });
            Ok(())
        });
        app.open(prompt.text(&text));
    }

    pub fn adopt_finding(&mut self, app: &mut App) {
        let Some(mut note) = self.note_at_cursor(Author::Codex) else {
            return app.flash(Level::Info, "There is no finding at this line. } goes to the next.");
        };
        note.author = Author::User;
        self.keep(app, note);
    }

    pub fn delete_note(&mut self, app: &mut App) {
        match (self.note_at_cursor(Author::User), self.note_at_cursor(Author::Codex)) {
            (Some(note), _) => {
                let dialog = Dialog::new("Delete this comment?", &note.text).choice("Keep it", |_| {});
                app.open(
                    dialog.choice("Delete it", |app| app.with_layer(|it: &mut Self, app| it.remove(app, vec![note]))),
                );
            }
            (None, Some(finding)) => self.remove(app, vec![finding]),
            (None, None) => app.flash(Level::Info, "There is no comment at this line."),
        }
    }

    pub fn ask_to_send(&mut self, app: &mut App) {
        let count = self.comments().count();
        if count == 0 {
            return app.flash(Level::Info, "There is no comment to send. c writes one.");
        }
        let prompt = Prompt::new(format!("Send {}", text::count(count, "comment")), |app, preface| {
            let mut outcome = Ok(());
            app.with_layer(|screen: &mut Self, app| outcome = screen.send(app, &preface));
            outcome.inspect(|()| app.close::<Self>())
        });
        app.open(prompt.explanation("Add a word on the whole, or just press Enter."));
    }

    /// From here on the message is the conversation's, which gives it back to the composer if it is not delivered.
    fn send(&mut self, app: &mut App, preface: &str) -> Result<(), String> {
        let mut comments: Vec<&Note> = self.comments().collect();
        comments.sort_by_key(|note| (&note.place.path, note.place.lines.as_ref().map(|lines| lines.first)));
        let message = Message::new(notes::message(preface, &comments));
        message.problem().map_or(Ok(()), Err)?;
        let tab = app.tab_by_id(self.tab).ok_or("The thread has been closed.")?;
        tab.view.pager.go_to_end();
        tab.conversation.act(Action::Send(message));
        self.remove(app, comments.into_iter().cloned().collect());
        Ok(())
    }

    fn keep(&mut self, app: &mut App, note: Note) {
        self.marks.notes.retain(|other| !other.is(&note));
        self.marks.notes.push(note.clone());
        self.pane().into_iter().for_each(|pane| pane.anchor = None);
        save(app, SaveMark::Note(note));
        self.notes_changed(app);
    }

    fn remove(&mut self, app: &mut App, notes: Vec<Note>) {
        self.marks.notes.retain(|other| !notes.iter().any(|note| other.is(note)));
        save(app, SaveMark::Removed(notes));
        self.notes_changed(app);
    }

    /// The mark goes by itself when the file changes again.
    pub fn toggle_seen(&mut self, app: &mut App) {
        let Some((file, change)) = self.files.current().and_then(|file| Some((file, file.change.as_ref()?))) else {
            return;
        };
        let (path, was_seen) = (file.name(), file.is_seen(&self.marks));
        let fingerprint = if was_seen { String::new() } else { change.fingerprint() };
        self.marks.seen.insert(path.clone(), fingerprint.clone());
        save(app, SaveMark::Seen { owner: self.subject.key(), path, fingerprint });
        match self.files.next(true, |file| file.change.is_some() && !file.is_seen(&self.marks)) {
            _ if was_seen => {}
            None => app.flash(Level::Info, "You have seen every file."),
            next => self.choose(app, next, Landing::Stay),
        }
    }
}

fn save(app: &mut App, mark: SaveMark) {
    app.job(mark, |app, outcome| _ = told(app, "save that", outcome));
}
