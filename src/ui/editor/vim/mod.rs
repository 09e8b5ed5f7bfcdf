//! Vim's insert and normal modes. There is no visual mode, mark, macro or named register.

mod command;
mod edits;
mod motions;
mod objects;
mod search;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::field::Run;
use super::keys::typed_character;
use super::view::Vertical;
use super::{Editor, motion};
use command::{Action, Command, Find, Motion, NoCommand, Operator, Place, Target};
use motions::{Motions, Span};

#[derive(Default)]
pub struct Vim {
    mode: Mode,
    /// The keys of an unfinished command.
    pending: String,
    last_find: Option<Find>,
    /// As it was typed, with its `/` or `?`.
    last_search: String,
    /// What `.` repeats: a command, and what was typed after it.
    last_change: Option<(Command, String)>,
}

#[derive(Clone, Copy)]
enum Mode {
    /// With the command that began it, unless the field opened in this mode.
    Insert(Option<Command>),
    Normal,
}

impl Default for Mode {
    fn default() -> Self {
        Self::Insert(None)
    }
}

impl Vim {
    pub fn is_inserting(&self) -> bool {
        matches!(self.mode, Mode::Insert(_))
    }

    pub fn label(&self) -> &str {
        match self.mode {
            Mode::Insert(_) => "INSERT",
            Mode::Normal if self.is_searching() => &self.pending,
            Mode::Normal => "NORMAL",
        }
    }

    pub fn wants_escape(&self) -> bool {
        self.is_inserting() || !self.pending.is_empty()
    }

    pub fn key(&mut self, editor: &mut Editor, key: KeyEvent) -> bool {
        let is_ctrl = |character| key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char(character);
        if key.code == KeyCode::Esc || is_ctrl('[') {
            let used = self.wants_escape();
            self.pending.clear();
            self.leave_insert(editor);
            return used;
        }
        if self.is_inserting() {
            // Corrections are part of the insertion, for `u` and for `.`.
            return editor.plain_key(key, Run::Typing);
        }
        if self.search_key(editor, key) {
            return true;
        }
        let backspace = (key.code == KeyCode::Backspace && self.pending.is_empty()).then_some('h');
        let Some(character) = typed_character(key).or(backspace) else {
            let count = std::mem::take(&mut self.pending).parse::<u16>().unwrap_or(1);
            if is_ctrl('r') {
                (0..count).for_each(|_| editor.field.redo());
                return true;
            }
            return editor.plain_key(key, Run::Erasing);
        };
        // These would do nothing here, and they begin a slash command or a shell command.
        if matches!(character, '/' | '$' | '!') && editor.is_empty() && self.pending.is_empty() {
            self.mode = Mode::default();
            return editor.plain_key(key, Run::Typing);
        }
        self.pending.push(character);
        match Command::parse(&self.pending) {
            Ok(command) => {
                self.pending.clear();
                return self.run(editor, command);
            }
            Err(NoCommand::Unknown) => self.pending.clear(),
            Err(NoCommand::Unfinished) => {}
        }
        true
    }

    /// Returns false for `k` on the first row and `j` on the last, as for the arrows.
    fn run(&mut self, editor: &mut Editor, command: Command) -> bool {
        if let Action::Move(Motion::Find(find)) | Action::Operate(_, Target::Motion(Motion::Find(find))) =
            command.action
        {
            self.last_find = Some(find);
        }
        let (text, cursor, revision) = (editor.field.text(), editor.field.cursor(), editor.revision());
        let count = command.count.unwrap_or(1);
        let motions = Motions { text, cursor, count: command.count, last_find: self.last_find };
        match command.action {
            // A prompt is mostly long lines, so these two go by rows on the screen.
            Action::Move(Motion::Up) => return move_by_rows(editor, Vertical::Up, count),
            Action::Move(Motion::Down) => return move_by_rows(editor, Vertical::Down, count),
            Action::Move(motion) => editor.field.move_to(motions.target(motion).unwrap_or(cursor)),
            Action::Operate(operator, target) => {
                let span = match target {
                    Target::Motion(motion) => motions.span(operator, motion),
                    Target::Lines => Some(Span::lines(text, cursor..motions.target(Motion::LineEnd).unwrap_or(cursor))),
                    Target::Object { object, around } => objects::span(text, cursor, object, around, count),
                };
                if let Some(span) = span {
                    edits::operate(editor, operator, span);
                    if operator == Operator::Change {
                        self.mode = Mode::Insert(Some(command));
                    }
                }
            }
            Action::Insert(place) => {
                edits::open(&mut editor.field, place);
                self.mode = Mode::Insert(Some(command));
            }
            Action::Replace(character) => edits::replace(editor, character, count),
            Action::PutBefore => edits::put(editor, false, count),
            Action::PutAfter => edits::put(editor, true, count),
            Action::Join => edits::join(&mut editor.field, count),
            Action::SwitchCase => edits::switch_case(&mut editor.field, count),
            Action::Undo => (0..count).for_each(|_| editor.field.undo()),
            Action::Repeat => self.repeat(editor, command.count),
        }
        if editor.revision() != revision && !matches!(command.action, Action::Undo | Action::Repeat) {
            self.last_change = Some((command, String::new()));
        }
        true
    }

    fn repeat(&mut self, editor: &mut Editor, count: Option<usize>) {
        let Some((command, typed)) = self.last_change.clone() else { return };
        self.run(editor, Command { count: count.or(command.count), ..command });
        if self.is_inserting() {
            editor.field.replace(editor.field.selection(), &typed, Run::Typing);
            self.leave_insert(editor);
        }
    }

    fn leave_insert(&mut self, editor: &mut Editor) {
        let Mode::Insert(command) = std::mem::replace(&mut self.mode, Mode::Normal) else { return };
        let command = command.unwrap_or(Command { count: None, action: Action::Insert(Place::Before) });
        let typed = editor.field.typed().to_owned();
        if let (Action::Insert(place), Some(count)) = (command.action, command.count) {
            let is_line = matches!(place, Place::LineAbove | Place::LineBelow);
            let copy = if is_line { format!("\n{typed}") } else { typed.clone() };
            let copies = copy.repeat(edits::copies(editor, &copy, count - 1));
            editor.field.replace(editor.field.selection(), &copies, Run::Typing);
        }
        if !typed.is_empty() {
            self.last_change = Some((command, typed));
        }
        let (text, cursor) = (editor.field.text(), editor.field.cursor());
        editor.field.move_to(motion::previous(text, cursor).max(motion::line_start(text, cursor)));
    }
}

fn move_by_rows(editor: &mut Editor, direction: Vertical, count: usize) -> bool {
    (0..count).take_while(|_| editor.move_by_row(direction, false)).count() > 0
}
