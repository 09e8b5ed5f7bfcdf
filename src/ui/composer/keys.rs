//! The composer's commands, and the keys that no command takes.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{clearing, completion, history, images, queue, submit};
use crate::conversation::Level;
use crate::ui::commands::Command;
use crate::ui::editor::typed_character;
use crate::ui::widgets::{is_ctrl, is_plain};
use crate::ui::{App, Program, review};

/// How soon the second press of Esc Esc, or of Ctrl+C, must follow the first.
pub(super) const SECOND_PRESS: Duration = Duration::from_secs(2);

pub const COMMANDS: &[Command] = &[
    Command::new("send", "Send, or steer the running turn", |app, _| submit::send(app)).keys(&["enter"]).key_only(),
    Command::new("send-later", "Queue for after the running turn", |app, _| submit::queue(app))
        .keys(&["tab"])
        .key_only(),
    Command::new("newline", "Start a new line", newline).keys(&["ctrl-j", "shift-enter", "alt-enter"]).key_only(),
    Command::new("interrupt", "Stop the turn; twice when idle, rewind", escape).keys(&["esc"]).key_only(),
    Command::new("clear-draft", "Clear the draft, which ↑ brings back; twice, quit", clearing::clear)
        .keys(&["ctrl-c"])
        .key_only(),
    Command::new("editor", "Write the draft in $EDITOR", external_editor).keys(&["ctrl-g"]),
    Command::new("open-paste", "Open the paste beside the cursor", open_paste).keys(&["alt-e"]).key_only(),
    Command::new("history", "Search what you have sent before", history::search).keys(&["ctrl-r"]),
    Command::new("queue", "Edit, reorder or drop queued messages", queue::manage),
    Command::new("edit-queued", "Edit the queued message before", |app, _| queue::step(app, -1))
        .keys(&["alt-up"])
        .idle_keys(&["shift-left"])
        .key_only(),
    Command::new("edit-queued-next", "Edit the queued message after", |app, _| queue::step(app, 1))
        .keys(&["alt-down"])
        .key_only(),
    Command::new("mention", "Mention a file, as @ does", |app, _| {
        edit(app, |app| app.tab_mut().composer.editor.insert("@"))
    }),
    Command::new("image", "Attach an image file, or the clipboard's", images::attach)
        .argument("path")
        .keys(&["ctrl-v"]),
    Command::new("vim", "Switch vim keys on or off", toggle_vim),
];

/// Takes the keys that mean something else while a popup is open or vim is inserting.
pub fn intercept(app: &mut App, key: KeyEvent) -> bool {
    if completion::key(app, key) {
        return true;
    }
    let editor = &app.tab().composer.editor;
    let is_vims = match key.code {
        KeyCode::Esc => editor.wants_escape() && !editor.is_empty(),
        KeyCode::Enter | KeyCode::Tab => editor.wants_enter(),
        _ => is_ctrl(key, 'r') && editor.mode_label() == Some("NORMAL"),
    };
    if is_vims {
        self::key(app, key);
    }
    is_vims
}

pub fn key(app: &mut App, key: KeyEvent) {
    let is_up = is_plain(key, KeyCode::Up) || is_ctrl(key, 'p');
    let is_shifted = key.modifiers == KeyModifiers::SHIFT;
    edit(app, |app| {
        let composer = &mut app.tab_mut().composer;
        let mark = typed_character(key).filter(|mark| "$!".contains(*mark) && composer.is_empty());
        match key.code {
            _ if mark.is_some() => {
                (composer.shell, composer.browsing) = (mark, None);
                composer.editor.start_inserting();
            }
            _ if (is_up || clearing::is_undone_by(composer, key)) && clearing::bring_back(composer) => {}
            KeyCode::Left if is_shifted && queue::is_untouched(composer) => queue::step(app, -1),
            KeyCode::Right if is_shifted && queue::is_untouched(composer) => queue::step(app, 1),
            KeyCode::Backspace if composer.editor.is_empty() && composer.shell.is_some() => {
                (composer.shell, composer.browsing) = (None, None);
            }
            KeyCode::Backspace if composer.editor.is_empty() => drop(composer.images.pop()),
            // An entry of many lines is passed with one press.
            _ if is_up && composer.browsing.is_some() && composer.editor.cursor_at_end() => history::step(app, -1),
            _ if composer.editor.key(key) => {}
            _ if is_up || key.code.is_char('k') && key.modifiers.is_empty() => history::step(app, -1),
            _ if is_plain(key, KeyCode::Down) || is_plain(key, KeyCode::Char('j')) || is_ctrl(key, 'n') => {
                history::step(app, 1);
            }
            _ => {}
        }
    });
}

pub fn paste(app: &mut App, text: &str) {
    if !images::dropped(app, text) {
        insert_paste(app, text);
    }
}

pub(super) fn insert_paste(app: &mut App, text: &str) {
    edit(app, |app| app.tab_mut().composer.editor.paste(text));
}

/// Makes a change as the user's own, and keeps the popups in step with it.
pub(super) fn edit(app: &mut App, change: impl FnOnce(&mut App)) {
    let (was_empty, revision) = (app.tab().composer.is_empty(), app.tab().composer.editor.revision());
    change(app);
    let now = app.now;
    let composer = &mut app.tab_mut().composer;
    if was_empty || composer.is_empty() {
        composer.typed_since = (!composer.is_empty()).then_some(now);
    }
    history::forget_if_edited(composer);
    let has_changed = composer.editor.revision() != revision;
    completion::refresh(app, has_changed);
}

fn newline(app: &mut App, _: &str) {
    edit(app, |app| app.tab_mut().composer.editor.newline());
}

fn escape(app: &mut App, _: &str) {
    let is_second = app.keyboard.is_second_press(SECOND_PRESS);
    let was_idle = std::mem::take(&mut app.keyboard.escaped_idle);
    let tab = app.tab_mut();
    if tab.composer.is_editing_queue() {
        queue::finish(app);
    } else if tab.conversation.is_busy() {
        tab.conversation.interrupt();
    } else if tab.view.dismiss() {
    } else if tab.composer.shell.is_some() {
        (tab.composer.shell, tab.composer.browsing) = (None, None);
    } else if !tab.view.pager.is_following() {
        tab.view.pager.go_to_end();
    } else if is_second && was_idle {
        review::open_rewind(app);
    } else if tab.conversation.transcript().has_turns() {
        app.keyboard.escaped_idle = true;
        app.flash(Level::Info, "Esc again to rewind.");
    }
}

fn external_editor(app: &mut App, _: &str) {
    let id = app.tab().id;
    super::save_draft(app, id, false);
    app.run(Program::EditText(app.tab().composer.editor.text()), |app, text| {
        edit(app, |app| app.tab_mut().composer.editor.set_text(text.trim_end_matches(['\r', '\n'])));
    });
}

fn open_paste(app: &mut App, _: &str) {
    let editor = &mut app.tab_mut().composer.editor;
    if !editor.chip_at_cursor() {
        app.flash(Level::Info, "Put the cursor beside a paste to open it.");
    } else if !editor.open_chip() {
        external_editor(app, "");
    }
}

fn toggle_vim(app: &mut App, _: &str) {
    let vim = !app.setup.settings.vim;
    app.setup.settings.vim = vim;
    app.tabs.iter_mut().for_each(|tab| tab.composer.editor.set_vim(vim));
    app.flash(
        Level::Info,
        format!("Vim keys are {} until you quit. /settings keeps it so.", if vim { "on" } else { "off" }),
    );
}
