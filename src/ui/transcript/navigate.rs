//! Moving through the transcript, and taking things out of it.

use super::{find, selection};
use crate::conversation::{Body, ConversationId, Entry, Level, Seq};
use crate::text::{self, CodeBlock};
use crate::ui::commands::Command;
use crate::ui::widgets::{Item, Picker, Place};
use crate::ui::{App, Effect};

/// How far back /copy looks. What is older is quicker to find and select.
const COPY_CHOICES: usize = 60;
/// Code blocks are offered from this much of the newest answers, since finding them takes a parse.
const PARSED_BYTES: usize = 256 * 1024;
const LABEL_BYTES: usize = 300;

pub const COMMANDS: &[Command] = &[
    Command::new("find", "Search this thread", find::find_text).argument("text").keys(&["f3"]).idle_keys(&["ctrl-f"]),
    Command::new("outline", "Jump to one of your prompts", outline).keys(&["f2"]),
    Command::new("copy", "Copy an answer, a code block or a command's output", copy),
    Command::new("copy-last", "Copy the last answer", copy_last).keys(&["ctrl-o"]),
    Command::new("select", "Select text with the keyboard", selection::open).keys(&["ctrl-space"]),
    Command::new("mouse", "Hand the mouse to the terminal, or take it back", toggle_mouse)
        .aliases(&["raw"])
        .keys(&["f6", "alt-r"]),
    Command::new("details", "Open or fold every item", toggle_all).keys(&["ctrl-t"]),
    Command::new("fold", "Open or fold the marked item, or the last", toggle_one).keys(&["alt-o"]),
    Command::new("previous-item", "Mark the item before", |app, _| step_item(app, -1)).keys(&["f4", "alt-k"]),
    Command::new("next-item", "Mark the item after", |app, _| step_item(app, 1)).keys(&["shift-f4", "alt-j"]),
    Command::new("previous-prompt", "Go to the prompt before", |app, _| step_prompt(app, -1))
        .keys(&["alt-p", "ctrl-pageup"]),
    Command::new("next-prompt", "Go to the prompt after", |app, _| step_prompt(app, 1))
        .keys(&["alt-n", "ctrl-pagedown"]),
    Command::new("line-up", "Scroll up a line", |app, _| app.tab_mut().view.pager.scroll(-1))
        .keys(&["ctrl-up"])
        .key_only(),
    Command::new("line-down", "Scroll down a line", |app, _| app.tab_mut().view.pager.scroll(1))
        .keys(&["ctrl-down"])
        .key_only(),
    Command::new("page-up", "Scroll up a page", |app, _| app.tab_mut().view.pager.page(-1))
        .keys(&["pageup"])
        .key_only(),
    Command::new("page-down", "Scroll down a page", |app, _| app.tab_mut().view.pager.page(1))
        .keys(&["pagedown"])
        .key_only(),
    Command::new("top", "Go to the first message", top).keys(&["ctrl-home", "alt-<"]),
    Command::new("bottom", "Go to the latest", |app, _| app.tab_mut().view.pager.go_to_end())
        .keys(&["ctrl-end", "alt->"]),
];

fn top(app: &mut App, _: &str) {
    app.conversation().load_from_beginning();
    app.tab_mut().view.pager.go_to_start();
}

fn toggle_all(app: &mut App, _: &str) {
    let is_open = app.tab_mut().view.folds.toggle_all();
    app.flash(Level::Info, if is_open { "Showing every item whole." } else { "Long items are folded." });
}

fn toggle_mouse(app: &mut App, _: &str) {
    let is_ours = !app.setup.settings.mouse;
    app.setup.settings.mouse = is_ours;
    app.effect(Effect::CaptureMouse(is_ours));
    app.flash(
        Level::Info,
        if is_ours { "Quire has the mouse." } else { "The terminal has the mouse, for its own selection." },
    );
}

fn can_fold(entry: &Entry) -> bool {
    matches!(entry.body, Body::Command(_) | Body::Patch(_) | Body::Tool(_))
}

fn toggle_one(app: &mut App, _: &str) {
    let tab = app.tab_mut();
    let transcript = tab.conversation.transcript();
    let in_view = tab.view.pager.lines().iter().rev().map(|line| line.spot.entry);
    let last = || in_view.into_iter().find(|&seq| transcript.get(seq).is_some_and(can_fold));
    if let Some(seq) = tab.view.focus.or_else(last) {
        tab.view.folds.toggle(seq);
        tab.view.pager.go_to(Place::start_of(seq));
    }
}

/// The nearest entry of some kind on one side of another.
fn neighbour(app: &App, from: Seq, direction: i64, is_wanted: impl Fn(&Entry) -> bool) -> Option<Seq> {
    let transcript = app.tab().conversation.transcript();
    let numbers = (1..).map(|steps| from + steps * direction);
    numbers.map_while(|seq| Some((seq, transcript.get(seq)?))).find(|(_, entry)| is_wanted(entry)).map(|(seq, _)| seq)
}

fn step_item(app: &mut App, direction: i64) {
    let lines = app.tab().view.pager.lines();
    let edge = if direction < 0 { lines.last() } else { lines.first() }.map(|line| line.spot.entry - direction);
    let is_item = |entry: &Entry| !matches!(entry.body, Body::Totals(_));
    let Some(seq) = app.tab().view.focus.or(edge).and_then(|from| neighbour(app, from, direction, is_item)) else {
        return;
    };
    let view = &mut app.tab_mut().view;
    view.focus = Some(seq);
    let is_in_view = |entry| view.pager.lines().iter().any(|line| line.spot.entry == entry);
    if !is_in_view(seq - 1) || !is_in_view(seq + 1) {
        view.pager.go_to(Place::start_of(seq));
    }
}

fn step_prompt(app: &mut App, direction: i64) {
    let Some(top) = app.tab().view.pager.lines().first().map(|line| line.spot.entry) else { return };
    match neighbour(app, top, direction, |entry| matches!(entry.body, Body::Prompt { .. })) {
        Some(seq) => app.tab_mut().view.pager.go_to(Place::start_of(seq)),
        None if direction > 0 => app.tab_mut().view.pager.go_to_end(),
        None => {
            let first = app.tab().conversation.transcript().range().start;
            app.tab_mut().view.pager.go_to(Place::start_of(first));
        }
    }
}

#[derive(Clone, Copy)]
struct PromptAt(Seq);

fn outline(app: &mut App, _: &str) {
    app.conversation().load_all();
    let picker = Picker::new("Your prompts, newest first", prompts(app), |app, PromptAt(seq)| {
        app.tab_mut().view.pager.go_to(Place::start_of(seq));
    });
    app.open(picker.when_empty("No prompt matches."));
}

/// Adds the prompts of history that has arrived since the outline opened.
pub fn history_loaded(app: &mut App, tab: ConversationId) {
    if app.tab().id == tab {
        app.with_layer(|picker: &mut Picker<PromptAt>, app| picker.set_items(prompts(app)));
    }
}

fn prompts(app: &App) -> Vec<Item<PromptAt>> {
    let prompts = app.tab().conversation.transcript().iter().rev().filter_map(|(seq, entry)| match &entry.body {
        Body::Prompt { text, .. } => Some(Item::new(PromptAt(seq), opening(text.source()))),
        _ => None,
    });
    prompts.collect()
}

fn opening(text: &str) -> String {
    let text = text.trim_start();
    text::clean(&text[..text.floor_char_boundary(LABEL_BYTES)]).into_owned()
}

fn copy_last(app: &mut App, _: &str) {
    let last = app.tab().conversation.transcript().iter().rev().find_map(|(_, entry)| match &entry.body {
        Body::Answer(text) | Body::Plan(text) => Some(text.source().to_owned()),
        _ => None,
    });
    match last {
        Some(text) => app.copy(text),
        None => app.flash(Level::Info, "There is no answer to copy yet."),
    }
}

/// What is large is read only once it is chosen.
#[derive(Clone)]
enum Copyable {
    Entry(Seq),
    Code(String),
}

fn copy(app: &mut App, _: &str) {
    let mut parsed = 0;
    let choices = app.tab().conversation.transcript().iter().rev().flat_map(|(seq, entry)| match &entry.body {
        Body::Answer(text) | Body::Plan(text) => {
            parsed += text.source().len();
            let blocks = if parsed <= PARSED_BYTES { text.code_blocks() } else { Vec::new() };
            let blocks = blocks.into_iter().map(|CodeBlock { language, text }| {
                let (shown, lines) = (opening(&text), text::count(text.lines().count(), "line"));
                Item::new(Copyable::Code(text), format!("  Code {}", opening(&language))).detail(shown).tail(lines)
            });
            [Item::new(Copyable::Entry(seq), "Answer").detail(opening(text.source()))]
                .into_iter()
                .chain(blocks)
                .collect()
        }
        Body::Command(command) if !command.output.is_empty() => {
            vec![Item::new(Copyable::Entry(seq), "Output").detail(opening(command.line.source()))]
        }
        _ => Vec::new(),
    });
    let choices = choices.take(COPY_CHOICES).collect();
    app.open(Picker::new("Copy", choices, copy_choice).when_empty("There is nothing to copy."));
}

fn copy_choice(app: &mut App, choice: Copyable) {
    let text = match choice {
        Copyable::Code(code) => code,
        Copyable::Entry(seq) => match app.tab().conversation.transcript().get(seq).map(|entry| &entry.body) {
            Some(Body::Answer(text) | Body::Plan(text)) => text.source().to_owned(),
            Some(Body::Command(command)) => command.output.text(),
            _ => return,
        },
    };
    app.copy(text);
}
