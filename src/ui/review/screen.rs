//! The review screen's state, and how it keeps up with the files.

use std::sync::Arc;
use std::time::Duration;

use crossterm::event::{Event, KeyEvent};

use super::files::{Files, Listed};
use super::pane::Pane;
use super::search::Found;
use super::{told, with_subject};
use crate::conversation::ConversationId;
use crate::jobs::Job;
use crate::jobs::review::Subject;
use crate::jobs::review::changes::{Changes, Compared, ListChanges, ReadFile, Selection, Since};
use crate::jobs::review::notes::{Marks, ReadMarks};
use crate::text::{Diff, Side};
use crate::ui::App;
use crate::workspace::{FileStatus, NotCovered, Review};

/// Nothing tells of the edits that a command makes, so the files are looked at this often while a thread works.
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(700);

pub struct ReviewScreen {
    /// Tells this screen's replies from those for one that was closed.
    serial: u64,
    pub tab: ConversationId,
    pub subject: Subject,
    pub selection: Selection,
    /// `None` until the selection has been read.
    pub changes: Option<Changes>,
    pub marks: Marks,
    pub files: Files,
    /// The file on the screen, which is the chosen one as soon as that has been read.
    pub shown: Option<(Listed, Pane)>,
    pub landing: Landing,
    pub found: Option<Found>,
    pub split: Option<bool>,
    pub shows_files: bool,
    /// What was typed before the screen was ready for it.
    pub typed_ahead: Vec<Event>,
    pub last_key: Option<KeyEvent>,
    /// A revert or a search is under way, which the next key may depend on.
    pub is_occupied: bool,
    listing: Progress,
    reading: Progress,
    is_timer_set: bool,
}

/// Where the cursor goes in the next file that is shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Landing {
    #[default]
    Stay,
    FirstHunk,
    LastHunk,
    FirstNote,
    LastNote,
    Line(Side, u32),
}

/// One job of a kind runs at a time, and all that was asked for meanwhile makes one more.
#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    Idle,
    Running,
    Outdated,
}

impl Progress {
    fn may_start(&mut self) -> bool {
        *self = if *self == Self::Idle { Self::Running } else { Self::Outdated };
        *self == Self::Running
    }

    fn ends_outdated(&mut self) -> bool {
        std::mem::take(self) == Self::Outdated
    }
}

impl ReviewScreen {
    pub fn open(app: &mut App, selection: Selection, landing: Landing) {
        let tab = app.tab().id;
        with_subject(app, tab, move |app, subject| {
            let mut screen = Self {
                serial: app.next_number(),
                tab,
                subject,
                selection,
                changes: None,
                marks: Marks::default(),
                files: Files::default(),
                shown: None,
                landing,
                found: None,
                split: None,
                shows_files: true,
                typed_ahead: Vec::new(),
                last_key: None,
                is_occupied: false,
                listing: Progress::Idle,
                reading: Progress::Idle,
                is_timer_set: false,
            };
            screen.read_marks(app);
            screen.refresh(app);
            app.open(screen);
        });
    }

    pub fn job<J: Job>(&self, app: &mut App, job: J, then: impl FnOnce(&mut Self, &mut App, J::Output) + 'static) {
        let serial = self.serial;
        app.job(job, move |app, output| {
            let mut typed = Vec::new();
            app.with_layer(|screen: &mut Self, app| {
                if screen.serial == serial {
                    then(screen, app, output);
                    typed = screen.typed_ahead.split_off(if screen.is_ready() { 0 } else { screen.typed_ahead.len() });
                }
            });
            typed.into_iter().for_each(|event| app.terminal_event(event));
        });
    }

    /// Whether what is on the screen is what a key would act on.
    pub fn is_ready(&self) -> bool {
        let shown = self.shown.as_ref().map(|(file, _)| &file.path);
        self.changes.is_some() && !self.is_occupied && shown == self.files.current().map(|file| &file.path)
    }

    pub fn review(&self) -> Option<&Arc<Review>> {
        self.changes.as_ref()?.review.as_ref().ok()
    }

    pub fn pane(&mut self) -> Option<&mut Pane> {
        self.shown.as_mut().map(|(_, pane)| pane)
    }

    pub fn select(&mut self, app: &mut App, selection: Selection) {
        (self.selection, self.changes, self.shown, self.found) = (selection, None, None, None);
        self.files = Files::default();
        self.refresh(app);
    }

    pub fn read_marks(&mut self, app: &mut App) {
        self.job(app, ReadMarks(self.subject.clone()), |screen, app, marks| {
            screen.marks = told(app, "read the comments", marks).unwrap_or_default();
            screen.notes_changed(app);
        });
    }

    pub fn notes_changed(&mut self, app: &mut App) {
        if self.changes.is_some() {
            self.list_files(app);
            self.place_notes();
        }
    }

    pub fn refresh(&mut self, app: &mut App) {
        if !self.listing.may_start() {
            return;
        }
        let conversation = app.tab_by_id(self.tab).map(|tab| &tab.conversation);
        self.subject.thread = conversation.filter(|it| it.is_saved()).and_then(|it| Some(it.thread_id()?.to_owned()));
        let selection = self.selection.clone();
        self.job(app, ListChanges(self.subject.clone(), selection.clone()), move |screen, app, changes| {
            if selection == screen.selection {
                let (earlier, now) = (screen.review().map(|it| &it.files), changes.review.as_ref().map(|it| &it.files));
                let is_news = earlier != now.ok() || earlier.is_none();
                screen.changes = Some(changes);
                if is_news {
                    screen.list_files(app);
                    screen.search_again(app);
                } else {
                    screen.read_file(app);
                }
            }
            if screen.listing.ends_outdated() {
                screen.refresh(app);
            }
            screen.look_again_soon(app);
        });
    }

    fn look_again_soon(&mut self, app: &mut App) {
        if app.tabs.iter().any(|tab| tab.conversation.is_busy()) && !std::mem::replace(&mut self.is_timer_set, true) {
            app.after(LOOK_AGAIN_AFTER, |app| {
                app.with_layer(|screen: &mut Self, app| {
                    if std::mem::take(&mut screen.is_timer_set) {
                        screen.refresh(app);
                    }
                });
            });
        }
    }

    fn list_files(&mut self, app: &mut App) {
        let (review, is_first) = (self.review().cloned(), self.files.all.is_empty());
        self.files.set(review.as_ref().map_or(&[], |review| &review.files), &self.marks);
        if is_first && self.landing == Landing::FirstNote {
            self.files.chosen = self.files.all.iter().position(|file| self.has_notes(file)).unwrap_or(0);
        }
        self.read_file(app);
    }

    pub fn has_notes(&self, file: &Listed) -> bool {
        self.marks.notes.iter().any(|note| note.place.path == file.name())
    }

    pub fn choose(&mut self, app: &mut App, index: Option<usize>, landing: Landing) {
        let Some(index) = index else { return };
        self.landing = landing;
        match std::mem::replace(&mut self.files.chosen, index) == index && self.is_ready() {
            true => self.land(),
            false => self.read_file(app),
        }
    }

    fn read_file(&mut self, app: &mut App) {
        let Some(file) = self.files.current().cloned() else { return self.shown = None };
        if !self.reading.may_start() {
            return;
        }
        let change = self.review().cloned().zip(file.change.clone());
        let read = ReadFile { subject: self.subject.clone(), path: file.path.clone(), change };
        self.job(app, read, move |screen, app, read| {
            if screen.files.current() == Some(&file) {
                screen.show(file, read);
            }
            if screen.reading.ends_outdated() {
                screen.read_file(app);
            }
        });
    }

    fn show(&mut self, file: Listed, read: anyhow::Result<(Compared, Since)>) {
        let is_too_large = file.change.as_ref().is_some_and(|change| change.status == FileStatus::TooLarge);
        let mut pane = match read
            .and_then(|read| if is_too_large { Err(NotCovered::TooLarge.into()) } else { Ok(read) })
        {
            Ok((compared, since)) => Pane::new(compared, since),
            Err(error) => {
                let mut pane = Pane::new(Compared { diff: Diff::added("", ""), binary_sizes: None }, Since::Untouched);
                pane.without_lines = format!("Not shown: {error:#}");
                pane
            }
        };
        match self.shown.take() {
            // Its opened gaps, its selection and its colours stay.
            Some((earlier, mut kept)) if earlier == file && file.change.is_some() => {
                kept.since = pane.since;
                self.shown = Some((file, kept));
            }
            earlier => {
                earlier.filter(|(it, _)| it.path == file.path).into_iter().for_each(|(_, it)| pane.take_place_of(it));
                self.shown = Some((file, pane));
                self.place_notes();
            }
        }
        self.land();
    }

    fn place_notes(&mut self) {
        if let Some((file, pane)) = &mut self.shown {
            pane.set_notes(self.marks.notes.iter().filter(|note| note.place.path == file.name()).cloned());
        }
    }

    fn land(&mut self) {
        let Some((_, pane)) = &mut self.shown else { return };
        let noted = pane.notes.iter().map(|(line, _)| *line);
        let line = match std::mem::take(&mut self.landing) {
            Landing::Stay => None,
            Landing::FirstHunk => pane.first_change(0),
            Landing::LastHunk => pane.first_change(pane.diff.hunks().len().saturating_sub(1)),
            Landing::FirstNote => noted.min(),
            Landing::LastNote => noted.max(),
            Landing::Line(side, number) => return pane.go_to(side, number),
        };
        line.into_iter().for_each(|line| pane.jump(line));
    }
}
