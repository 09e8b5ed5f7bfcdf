//! The popups that follow typing: the `/` palette, `@` files, `$` skills, and paths in shell mode.

use std::path::Path;
use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::{images, submit};
use crate::conversation::{Action, Conversation};
use crate::jobs::files::{CompletePath, ListFiles, MatchFiles};
use crate::jobs::images::is_named_like_image;
use crate::text::{Ink, Row};
use crate::ui::widgets::{Canvas, Item, List, is_plain};
use crate::ui::{App, commands, extras};

/// A word longer than this is no name of anything.
const LONGEST_WORD: usize = 300;
const MOST_WORD_ROWS: usize = 10;

#[derive(Default)]
pub struct State {
    popup: Option<Popup>,
    /// Listed once for each mention.
    files: Files,
    /// An Enter or a Tab that came before the files that it was meant to choose from.
    early_key: Option<KeyEvent>,
    /// How many skills there were when the popup was last made.
    skills: usize,
}

#[derive(Default)]
enum Files {
    #[default]
    Unlisted,
    /// A job is listing or matching them. When it ends, it looks at what has been typed meanwhile.
    Busy,
    Listed(Arc<str>),
}

struct Popup {
    title: &'static str,
    /// What it would replace.
    word: String,
    list: List<Choice>,
}

#[derive(Clone)]
enum Choice {
    Command(&'static commands::Command),
    Word(String),
    File(String),
}

impl State {
    pub fn is_open(&self) -> bool {
        self.popup.as_ref().is_some_and(|popup| !popup.list.is_empty())
    }

    pub fn close(&mut self) {
        (self.popup, self.early_key) = (None, None);
        if !matches!(self.files, Files::Busy) {
            self.files = Files::Unlisted;
        }
    }
}

/// A popup opens with an edit, and closes when the cursor leaves its word.
pub fn refresh(app: &mut App, has_changed: bool) {
    app.tab_mut().composer.completion.early_key = None;
    let composer = &app.tab().composer;
    let word = composer.editor.word_before_cursor();
    if !has_changed && composer.completion.popup.as_ref().is_none_or(|popup| popup.word == word) {
        return;
    }
    let is_candidate =
        has_changed && composer.shell.is_none() && composer.browsing.is_none() && word.len() <= LONGEST_WORD;
    let is_all = composer.editor.line_count() == 1 && composer.editor.first_line() == word;
    let (title, mut list, query) = match word.split_at_checked(1).filter(|_| is_candidate) {
        // Enter would run whichever command happens to look like it.
        Some(("/", name)) if extras::left_out(name).is_some() => return app.tab_mut().composer.completion.close(),
        Some(("/", name)) if is_all && (name.is_empty() || submit::slash_command(word).is_some()) => {
            ("Commands", palette(app), name)
        }
        Some(("$", name)) if !app.tab().conversation.names_skill(name) => {
            let skills = skills(&app.tab().conversation).filter(|skill| skill.label.contains(name));
            ("Skills", List::new(skills.collect()), name)
        }
        Some(("@", _)) => return match_files(app),
        _ => return app.tab_mut().composer.completion.close(),
    };
    list.filter(query);
    app.tab_mut().composer.completion.popup = Some(Popup { title, word: word.to_owned(), list });
}

/// Codex lists its skills a moment after the start, when the user may already be looking for one.
pub fn follow_skills(app: &mut App) {
    let tab = app.tab_mut();
    let (count, completion) = (tab.conversation.catalog().skills().len(), &mut tab.composer.completion);
    let lists_skills = completion.popup.as_ref().is_some_and(|popup| popup.word.starts_with(['/', '$']));
    if std::mem::replace(&mut completion.skills, count) != count && lists_skills {
        let position = completion.popup.as_ref().map_or(0, |popup| popup.list.position());
        refresh(app, true);
        app.tab_mut().composer.completion.popup.iter_mut().for_each(|popup| popup.list.choose(position));
    }
}

fn palette(app: &App) -> List<Choice> {
    let commands = commands::all().filter(|command| !command.is_key_only).map(|command| {
        let key = app.keymap.keys(command.name).next().map(|key| key.to_string()).unwrap_or_default();
        Item::new(Choice::Command(command), format!("/{}", command.name))
            .detail(command.description)
            .tail(key)
            .keywords(command.aliases.join(" "))
    });
    List::new(commands.chain(skills(&app.tab().conversation)).collect())
}

fn skills(conversation: &Conversation) -> impl Iterator<Item = Item<Choice>> {
    conversation.catalog().skills().iter().map(|skill| {
        Item::new(Choice::Word(format!("${} ", skill.name)), format!("${}", skill.name))
            .detail(&skill.description)
            .tail("skill")
    })
}

fn match_files(app: &mut App) {
    let (id, cwd) = (app.tab().id, app.tab().conversation.cwd().to_owned());
    let composer = &mut app.tab_mut().composer;
    let word = composer.editor.word_before_cursor().to_owned();
    let Some(query) = word.strip_prefix('@').map(str::to_owned) else { return composer.completion.close() };
    let finish = move |app: &mut App, files: Arc<str>, popup: Option<Popup>| {
        let Some(composer) = app.tab_by_id(id).map(|tab| &mut tab.composer) else { return };
        composer.completion.files = Files::Listed(files);
        match popup.filter(|popup| popup.word == composer.editor.word_before_cursor()) {
            Some(popup) => {
                composer.completion.popup = Some(popup);
                if let Some(early) = composer.completion.early_key.take().filter(|_| app.tab().id == id)
                    && !key(app, early)
                    && early.code == KeyCode::Enter
                {
                    submit::send(app);
                }
            }
            None if app.tab().id == id => match_files(app),
            None => {}
        }
    };
    match std::mem::replace(&mut composer.completion.files, Files::Busy) {
        Files::Busy => {}
        Files::Unlisted => app.job(ListFiles(cwd), move |app, files| finish(app, files, None)),
        Files::Listed(files) => app.job(MatchFiles { files: files.clone(), query }, move |app, found| {
            let list = List::new(found.into_iter().map(|file| Item::new(Choice::File(file.clone()), file)).collect());
            finish(app, files, Some(Popup { title: "Files", word, list }));
        }),
    }
}

pub fn complete_path(app: &mut App) {
    let word = app.tab().composer.editor.word_before_cursor().to_owned();
    let job = CompletePath { cwd: app.tab().conversation.cwd().to_owned(), word: word.clone() };
    app.job(job, move |app, mut paths| {
        let tab = app.tab_mut();
        if tab.composer.shell == Some('$') && tab.composer.editor.first_line() == word {
            let skills = tab.conversation.catalog().skills().iter().filter(|skill| skill.name.starts_with(&word));
            paths.extend(skills.map(|skill| format!("{} ", skill.name)));
        }
        let composer = &mut tab.composer;
        match paths.as_slice() {
            _ if composer.editor.word_before_cursor() != word => {}
            [only] => composer.editor.replace_word_before_cursor(only),
            _ => {
                let list = List::new(paths.iter().map(|path| Item::new(Choice::Word(path.clone()), path)).collect());
                composer.completion.popup = Some(Popup { title: "Paths", word, list });
            }
        }
    });
}

/// Whether the popup took the key.
pub fn key(app: &mut App, key: KeyEvent) -> bool {
    let composer = &mut app.tab_mut().composer;
    let is_enter = is_plain(key, KeyCode::Enter);
    let chooses = is_enter || is_plain(key, KeyCode::Tab);
    let is_awaited =
        matches!(composer.completion.files, Files::Busy) && composer.editor.word_before_cursor().starts_with('@');
    if chooses && is_awaited {
        composer.completion.early_key = Some(key);
        return true;
    }
    let Some(popup) = &mut composer.completion.popup else { return false };
    let Some(choice) = popup.list.chosen().cloned() else { return false };
    if !chooses && key.code != KeyCode::Esc {
        return popup.list.key(key);
    }
    composer.completion.close();
    match choice {
        _ if key.code == KeyCode::Esc => {}
        Choice::Command(command) if is_enter => submit::run_command(app, command.name, "", Action::Send),
        Choice::Command(command) => composer.editor.replace_word_before_cursor(&format!("/{} ", command.name)),
        Choice::Word(word) => composer.editor.replace_word_before_cursor(&word),
        Choice::File(file) => {
            let quote = if file.contains(char::is_whitespace) { "\"" } else { "" };
            composer.editor.replace_word_before_cursor(&format!("{quote}{file}{quote} "));
            if is_named_like_image(Path::new(&file)) {
                images::attach(app, &shlex::try_quote(&file).unwrap_or_default());
            }
        }
    }
    true
}

/// Gives the rows that it took.
pub fn draw(app: &mut App, area: Rect, canvas: &mut Canvas) -> u16 {
    let popup = app.tab_mut().composer.completion.popup.as_mut();
    let Some(popup) = popup.filter(|popup| !popup.list.is_empty()) else { return 0 };
    let is_palette = popup.word.starts_with('/') && popup.title == "Commands";
    let most = if is_palette { (usize::from(area.height) * 2 / 3).max(MOST_WORD_ROWS) } else { MOST_WORD_ROWS };
    let count = Row::of(format!("{} of {}", popup.list.position() + 1, popup.list.len()), Ink::Muted);
    let (inner, height) =
        canvas.card(area, popup.list.len().min(most), Ink::Border, Row::of(popup.title, Ink::Text.bold()), count);
    popup.list.draw(inner, canvas);
    height
}
