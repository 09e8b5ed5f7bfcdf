//! The picker of earlier threads, from Quire, from Codex's own UI and from `codex exec`.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use super::commands::Command;
use super::layer::Outcome;
use super::widgets::{Item, Picker, ago, short_path};
use super::{App, lifecycle};
use crate::protocol::{ListThreads, SearchThreads, Thread};
use crate::text;

const TITLE_BYTES: usize = 300;
/// What is kept of a snippet before its match, so that the match shows on a narrow screen.
const CHARACTERS_BEFORE_MATCH: usize = 10;

pub const COMMANDS: &[Command] =
    &[Command::new("resume", "Open an earlier thread, or search them all", resume).argument("text")];

#[derive(Clone)]
struct Earlier {
    thread: String,
    /// What was searched for, when it was found in something that was said.
    found: Option<String>,
}

/// What the picker shows, shared by its keys and by the replies that fill it.
#[derive(Default)]
struct Listing {
    cwd: Option<PathBuf>,
    archived: bool,
    threads: Vec<Thread>,
    /// The threads in which `searched` was said, with a snippet of each.
    searched: String,
    found: Vec<(Thread, String)>,
    is_searching: bool,
    is_listed: bool,
    problem: Option<String>,
    /// Counts the changes of scope, so that a page of an earlier one is dropped.
    scope: u32,
}

impl Listing {
    fn empty_text(&self) -> String {
        match &self.problem {
            Some(problem) => problem.clone(),
            None if self.is_searching || !self.is_listed => "Looking…".into(),
            None if !self.searched.is_empty() => "That was said in no thread.".into(),
            None if self.cwd.is_some() => "There is none here. Tab shows every folder.".into(),
            None => "There is none.".into(),
        }
    }

    /// Among thousands of long titles, nearly any few letters match loosely, and would bury what was searched for.
    fn unfound<'a>(&self, threads: &'a [Thread]) -> impl Iterator<Item = &'a Thread> {
        let found: HashSet<&str> = self.found.iter().map(|(thread, _)| thread.id.as_str()).collect();
        let searched = self.searched.to_lowercase();
        threads.iter().filter(move |thread| {
            let has_words = || {
                let title = title(thread).to_lowercase();
                searched.split_whitespace().all(|word| title.contains(word))
            };
            !found.contains(thread.id.as_str()) && (thread.id.starts_with(&searched) || has_words())
        })
    }
}

type Shared = Rc<RefCell<Listing>>;

fn resume(app: &mut App, text: &str) {
    open_picker(app, false, false);
    app.with_layer(|picker: &mut Picker<Earlier>, app| _ = super::layer::Layer::paste(picker, text, app));
}

/// At the start there is nothing behind the picker, so closing it quits.
pub fn open_picker(app: &mut App, all: bool, is_at_start: bool) {
    let cwd = app.tab().conversation.cwd().to_owned();
    let listing = Rc::new(RefCell::new(Listing { cwd: Some(cwd.clone()).filter(|_| !all), ..Listing::default() }));
    let rescope = |change: fn(&mut Listing, &PathBuf)| {
        let (listing, cwd) = (listing.clone(), cwd.clone());
        move |picker: &mut Picker<Earlier>, app: &mut App| {
            change(&mut listing.borrow_mut(), &cwd);
            start_listing(&listing, picker, app);
            Outcome::Stay
        }
    };
    let picker = Picker::new("", Vec::new(), move |app, earlier: Earlier| {
        // Flags given with `quire resume` are meant for whichever thread is picked.
        let options = match is_at_start {
            true => app.options_for(crate::conversation::Target::Resume(earlier.thread)),
            false => app.options_to_visit(&earlier.thread),
        };
        match earlier.found {
            Some(text) => app.show_match(options, text),
            None => drop(app.show_thread(options)),
        }
    });
    let picker = picker.action(
        "tab",
        "this folder or all",
        rescope(|listing, cwd| listing.cwd = listing.cwd.take().xor(Some(cwd.clone()))),
    );
    let picker = picker.action("ctrl-a", "archived", rescope(|listing, _| listing.archived = !listing.archived));
    let searching = listing.clone();
    let mut picker =
        picker.on_query(move |picker, app| search(&searching, picker, app)).action("esc", "close", move |_, app| {
            if is_at_start {
                lifecycle::leave(app);
            }
            Outcome::Close
        });
    start_listing(&listing, &mut picker, app);
    app.open(picker);
}

fn start_listing(shared: &Shared, picker: &mut Picker<Earlier>, app: &mut App) {
    let mut listing = shared.borrow_mut();
    *listing =
        Listing { cwd: listing.cwd.take(), archived: listing.archived, scope: listing.scope + 1, ..Listing::default() };
    let kind = if listing.archived { "Archived threads" } else { "Threads" };
    picker.title = format!("{kind} {}", if listing.cwd.is_some() { "in this folder" } else { "in every folder" });
    picker.empty_text = listing.empty_text();
    picker.set_items(Vec::new());
    drop(listing);
    load_page(shared.clone(), None, app);
    search(shared, picker, app);
}

fn load_page(shared: Shared, cursor: Option<String>, app: &mut App) {
    let Listing { cwd, archived, scope, .. } = &*shared.borrow();
    let (shared, scope) = (shared.clone(), *scope);
    app.call(
        ListThreads { cursor, cwd: cwd.clone(), archived: *archived, ..ListThreads::default() },
        move |app, page| {
            app.with_layer(|picker: &mut Picker<Earlier>, app| {
                let mut listing = shared.borrow_mut();
                let next = match page {
                    _ if listing.scope != scope => return,
                    Err(error) => {
                        listing.problem = Some(format!("Codex could not list its threads: {error}"));
                        None
                    }
                    Ok(page) => {
                        picker.add_items(listing.unfound(&page.data).map(|it| item(&listing, it, None, app)).collect());
                        listing.threads.extend(page.data);
                        page.next_cursor
                    }
                };
                listing.is_listed = next.is_none();
                picker.empty_text = listing.empty_text();
                drop(listing);
                if next.is_some() {
                    load_page(shared.clone(), next, app);
                }
            });
        },
    );
}

/// Searches what was said. One search runs at a time, and the next is for whatever has been typed by then.
fn search(shared: &Shared, picker: &mut Picker<Earlier>, app: &mut App) {
    let (query, mut listing) = (picker.query(), shared.borrow_mut());
    if listing.is_searching || listing.searched == query {
        return;
    }
    if query.is_empty() {
        (listing.searched, listing.found) = (query, Vec::new());
        picker.empty_text = listing.empty_text();
        return picker.set_items(items(&listing, app));
    }
    listing.is_searching = true;
    picker.empty_text = listing.empty_text();
    let (shared, scope) = (shared.clone(), listing.scope);
    app.call(SearchThreads::new(&query, listing.archived), move |app, page| {
        app.with_layer(|picker: &mut Picker<Earlier>, app| {
            let mut listing = shared.borrow_mut();
            if listing.scope != scope {
                return;
            }
            listing.problem = page.as_ref().err().map(|error| format!("Codex could not search: {error}"));
            let found = page.map(|page| page.data).unwrap_or_default().into_iter().map(|hit| (hit.thread, hit.snippet));
            (listing.is_searching, listing.searched, listing.found) = (false, query, found.collect());
            picker.empty_text = listing.empty_text();
            picker.set_items(items(&listing, app));
            drop(listing);
            search(&shared, picker, app);
        });
    });
}

/// A search reaches every folder, since the user may not remember where it was said.
fn items(listing: &Listing, app: &App) -> Vec<Item<Earlier>> {
    let found = listing.found.iter().map(|(thread, snippet)| item(listing, thread, Some(snippet), app));
    let others = listing.unfound(&listing.threads);
    found.chain(others.map(|thread| item(listing, thread, None, app))).collect()
}

fn item(listing: &Listing, thread: &Thread, snippet: Option<&str>, app: &App) -> Item<Earlier> {
    let is_elsewhere = thread.cwd != app.tab().conversation.cwd();
    let folder = if is_elsewhere {
        format!("{} · ", short_path(&thread.cwd, None, &app.setup.folders.home))
    } else {
        String::new()
    };
    let earlier = Earlier { thread: thread.id.clone(), found: snippet.map(|_| listing.searched.clone()) };
    let keywords = format!("{} {}", thread.id, snippet.map(|_| listing.searched.to_lowercase()).unwrap_or_default());
    Item::new(earlier, text::clean(title(thread)))
        .detail(snippet.map(|snippet| from_match(snippet, &listing.searched)).unwrap_or_default())
        .keywords(keywords)
        .tail(format!("{folder}{}", ago(thread.updated_at)))
}

fn title(thread: &Thread) -> &str {
    let title = thread.title().trim_start();
    &title[..title.floor_char_boundary(TITLE_BYTES)]
}

fn from_match(snippet: &str, searched: &str) -> String {
    let lowered = snippet.to_lowercase();
    let before = lowered.find(&searched.to_lowercase()).map_or(0, |at| lowered[..at].chars().count());
    let skipped = before.saturating_sub(CHARACTERS_BEFORE_MATCH);
    let rest: String = (skipped > 0).then_some('…').into_iter().chain(snippet.chars().skip(skipped)).collect();
    text::clean(&rest).into_owned()
}
