//! The threads of every launch on this machine, kept current while they are shown.

use std::time::Duration;

use super::strip::{label, mark};
use super::{manage, tabs};
use crate::codex::Summary;
use crate::conversation::{Body, Conversation, ConversationId, Level, Phase, State};
use crate::jobs::threads::SurveyThreads;
use crate::text::{self, Colours, Document, Ink, Markdown, Plain, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Dialog, Item, Picker, short_path};

/// Other launches' servers are asked again this often. This launch's tabs need no asking.
const REFRESH_EVERY: Duration = Duration::from_secs(1);
/// On a narrower screen the words for a state would leave no room for the title.
const ROOM_FOR_WORDS: u16 = 60;
const PREVIEW_ROWS: usize = 5;
/// More than the preview's rows hold on any screen.
const PREVIEW_BYTES: usize = 2000;

#[derive(Default)]
pub struct Overview {
    surveyed: Vec<Summary>,
    is_surveying: bool,
    /// The threads that are being ended. One that had no tab gets one, until it is archived.
    ending: Vec<ConversationId>,
}

#[derive(Clone, PartialEq)]
enum Listed {
    Tab(ConversationId),
    Elsewhere(String),
}

pub fn open(app: &mut App, _: &str) {
    let mut picker = Picker::new("Threads", items(app), show)
        .action("enter", "open or answer", |picker, app| {
            picker.list.chosen().cloned().map(|listed| show(app, listed)).map_or(Outcome::Stay, |()| Outcome::Close)
        })
        .action("ctrl-e", "end", |picker, app| {
            picker.list.chosen().cloned().into_iter().for_each(|listed| confirm_end(app, listed));
            Outcome::Stay
        })
        .preview(PREVIEW_ROWS + 1, preview);
    picker.list.choose(app.active);
    app.open(picker);
    if !std::mem::replace(&mut app.threads.overview.is_surveying, true) {
        survey(app);
    }
}

fn survey(app: &mut App) {
    if !app.is_open::<Picker<Listed>>() {
        (app.threads.overview.surveyed, app.threads.overview.is_surveying) = (Vec::new(), false);
        return;
    }
    app.job(SurveyThreads(app.setup.remote.clone()), |app, surveyed| {
        match surveyed {
            Ok(surveyed) => app.threads.overview.surveyed = surveyed,
            Err(error) => app.flash(Level::Error, format!("Could not list the threads: {error:#}")),
        }
        app.after(REFRESH_EVERY, survey);
    });
}

pub fn follow(app: &mut App) {
    let is_opening =
        |id: &ConversationId| app.tabs.iter().any(|tab| tab.id == *id && tab.conversation.phase() == &Phase::Opening);
    for id in app.threads.overview.ending.extract_if(.., |id| !is_opening(id)).collect::<Vec<_>>() {
        manage::end(app, id);
    }
    super::refill(app, items);
}

fn items(app: &App) -> Vec<Item<Listed>> {
    let item = |listed, title: &str, state: State, id: &str, place: String| {
        let (symbol, ink) = mark(state);
        let tail = match app.composer_area.width < ROOM_FOR_WORDS {
            true => Row::of(symbol, ink),
            false => Row::of(format!("{place}  "), Ink::Muted).with(format!("{symbol} {:<20}", state.to_string()), ink),
        };
        Item { tail, ..Item::new(listed, title).keywords(format!("{id} {state}")) }
    };
    let tabs = app.tabs.iter().enumerate().map(|(index, tab)| {
        let (id, place) = (tab.conversation.thread_id().unwrap_or_default(), format!("tab {}", index + 1));
        item(Listed::Tab(tab.id), &label(tab, &app.tabs), tab.conversation.state(), id, place)
    });
    let has_tab = |id: &str| app.tabs.iter().any(|tab| tab.conversation.thread_id() == Some(id));
    let others = app.threads.overview.surveyed.iter().filter(|summary| !has_tab(&summary.thread.id));
    let others = others.map(|Summary { thread, state, .. }| {
        let folder = Row::of(thread.cwd.file_name().unwrap_or_default().to_string_lossy(), Ink::Muted).truncated(16);
        let title = text::clean(head(thread.title()).lines().next().unwrap_or_default());
        item(Listed::Elsewhere(thread.id.clone()), &title, *state, &thread.id, folder.text())
    });
    tabs.chain(others).collect()
}

fn head(text: &str) -> &str {
    text[..text.floor_char_boundary(PREVIEW_BYTES)].trim()
}

fn preview(listed: &Listed, app: &mut App, width: usize) -> Vec<Row> {
    let found = match listed {
        Listed::Tab(id) => app.tabs.iter().find(|tab| tab.id == *id).map(|tab| {
            let conversation = &tab.conversation;
            let model = conversation.settings().map(|settings| settings.model.clone());
            (conversation.cwd(), model, conversation.state(), detail(conversation))
        }),
        Listed::Elsewhere(id) => (app.threads.overview.surveyed.iter().find(|summary| summary.thread.id == *id))
            .map(|it| (it.thread.cwd.as_path(), it.thread.model.clone(), it.state, head(&it.detail).to_owned())),
    };
    let Some((cwd, model, state, detail)) = found else { return Vec::new() };
    let place = [Some(short_path(cwd, None, &app.setup.folders.home)), model].into_iter().flatten();
    let place = Row::of(place.collect::<Vec<_>>().join(" · "), Ink::Muted).truncated(width);
    // A request is shown as it is, with nothing hidden. Anything else is most likely an answer.
    let document: &dyn Document = match state {
        State::NeedsYou(_) => &Plain::new(&detail, Ink::Text).spelled_out(),
        _ => &Markdown::new(detail),
    };
    // It is made afresh for each frame, so colours would never catch up with it.
    let rows = (0..document.pieces()).flat_map(|piece| document.rows(piece, width, &mut Colours::default()));
    [place].into_iter().chain(rows.filter(|row| row.width() > 0).take(PREVIEW_ROWS)).collect()
}

/// What the tab asks, or else the newest thing that was said or run in it.
fn detail(conversation: &Conversation) -> String {
    if let Some(request) = conversation.requests().next() {
        return format!("{}\n{}", request.title, head(&request.summary()));
    }
    let newest = conversation.transcript().iter().rev().find_map(|(_, entry)| match &entry.body {
        Body::Answer(text) | Body::Plan(text) => Some(text.source()),
        Body::Prompt { text, .. } | Body::Notice(Level::Error, text) => Some(text.source()),
        Body::Command(command) => Some(command.line.source()),
        _ => None,
    });
    head(newest.unwrap_or_default()).to_owned()
}

/// A request is answered on its card, where all of it can be read.
fn show(app: &mut App, listed: Listed) {
    match listed {
        Listed::Tab(id) => app.active = app.tabs.iter().position(|tab| tab.id == id).unwrap_or(app.active),
        Listed::Elsewhere(thread) => drop(app.show_thread(app.options_to_visit(&thread))),
    }
}

fn confirm_end(app: &mut App, listed: Listed) {
    let title = items(app).into_iter().find(|item| item.value == listed).map(|item| item.label).unwrap_or_default();
    let body = format!("{title:.100}\nIts work and its commands stop, and it is archived. Its history is kept.");
    app.open(Dialog::new("End this thread?", &body).choice("Cancel", |_| {}).choice("End it", move |app| {
        let before = app.tab().id;
        show(app, listed);
        let (id, conversation) = (app.tab().id, &app.tab().conversation);
        if conversation.is_saved() || conversation.phase() == &Phase::Opening {
            app.threads.overview.ending.push(id);
        } else {
            tabs::stop_and_remove(app, id);
        }
        show(app, Listed::Tab(before));
    }));
}

pub fn archived(app: &mut App, thread: &str) {
    app.threads.overview.surveyed.retain(|summary| summary.thread.id != thread);
}
