//! What vim's commands do to the text. Each is one step to undo.

use unicode_segmentation::UnicodeSegmentation;

use super::command::{Operator, Place};
use super::motions::{Span, first_non_blank, is_blank, line_below, repeat};
use crate::ui::editor::field::{Field, Run};
use crate::ui::editor::motion::{line_end, line_start, next, previous};
use crate::ui::editor::{Editor, Register};

pub fn operate(editor: &mut Editor, operator: Operator, span: Span) {
    let field = &mut editor.field;
    let (range, linewise) = match span {
        Span::Characters(range) => (range, false),
        Span::Lines(range) => (range, true),
    };
    if linewise || !range.is_empty() {
        let text = field.text()[range.clone()].to_owned() + if linewise { "\n" } else { "" };
        editor.register = Register { text, linewise, cut_at: None };
    }
    match operator {
        Operator::Yank if linewise && range.start == line_start(field.text(), field.cursor()) => {}
        Operator::Yank => field.move_to(range.start),
        Operator::Change => field.replace(range, "", Run::Typing),
        Operator::Delete if linewise => {
            let is_last = range.end == field.text().len();
            let range = if is_last { range.start.saturating_sub(1)..range.end } else { range.start..range.end + 1 };
            field.replace(range, "", Run::Alone);
            field.move_to(first_non_blank(field.text(), field.cursor()));
        }
        Operator::Delete => field.replace(range, "", Run::Alone),
    }
}

pub fn open(field: &mut Field, place: Place) {
    let (text, cursor) = (field.text(), field.cursor());
    let (start, end) = (line_start(text, cursor), line_end(text, cursor));
    match place {
        Place::Before => field.move_to(cursor),
        Place::After => field.move_to(next(text, cursor).min(end)),
        Place::LineStart => field.move_to(first_non_blank(text, cursor)),
        Place::LineEnd => field.move_to(end),
        Place::LineAbove => {
            field.replace(start..start, "\n", Run::Typing);
            field.go_on_typing_at(start);
        }
        Place::LineBelow => {
            field.replace(end..end, "\n", Run::Typing);
            field.go_on_typing_at(end + 1);
        }
    }
}

pub fn put(editor: &mut Editor, after: bool, count: usize) {
    let copies = copies(editor, &editor.register.text, count).max(1);
    let mut put = editor.register.text.repeat(copies);
    if put.is_empty() {
        return;
    }
    let field = &mut editor.field;
    let (text, cursor) = (field.text(), field.cursor());
    let (start, end) = (line_start(text, cursor), line_end(text, cursor));
    if editor.register.linewise {
        if after {
            put.pop();
            put.insert(0, '\n');
        }
        let at = if after { end } else { start };
        field.replace(at..at, &put, Run::Alone);
        field.move_to(first_non_blank(field.text(), at + usize::from(after)));
    } else {
        let at = if after { next(text, cursor).min(end) } else { cursor };
        field.replace(at..at, &put, Run::Alone);
        field.move_to(previous(field.text(), field.cursor()));
    }
}

/// How many of the copies that a count asks for fit in the field.
pub fn copies(editor: &Editor, text: &str, count: usize) -> usize {
    count.min(editor.room() / text.len().max(1))
}

pub fn replace(editor: &mut Editor, character: char, count: usize) {
    let (text, cursor) = (editor.field.text(), editor.field.cursor());
    let rest = &text[cursor..line_end(text, cursor)];
    if let Some((start, last)) = rest.grapheme_indices(true).nth(count - 1) {
        editor.write(cursor..cursor + start + last.len(), &character.to_string().repeat(count), Run::Alone);
        editor.field.move_to(previous(editor.field.text(), editor.field.cursor()));
    }
}

pub fn switch_case(field: &mut Field, count: usize) {
    let (text, cursor) = (field.text(), field.cursor());
    let line_end = line_end(text, cursor);
    let range = cursor..repeat(count, cursor, |at| next(text, at).min(line_end));
    let switch = |c: char| if c.is_lowercase() { c.to_uppercase().to_string() } else { c.to_lowercase().to_string() };
    let switched: String = text[range.clone()].chars().map(switch).collect();
    field.replace(range, &switched, Run::Alone);
}

pub fn join(field: &mut Field, count: usize) {
    let (text, cursor) = (field.text(), field.cursor());
    let range = line_start(text, cursor)..line_end(text, line_below(text, cursor, count.max(2) - 1));
    let Some((first, rest)) = text[range.clone()].split_once('\n') else { return };
    let mut joined = first.to_owned();
    let mut seam = 0;
    for line in rest.split('\n').map(str::trim_start) {
        seam = range.start + joined.len();
        if !(line.is_empty() || line.starts_with(')') || joined.is_empty() || joined.ends_with(is_blank)) {
            joined.push(' ');
        }
        joined.push_str(line);
    }
    field.replace(range, &joined, Run::Alone);
    field.move_to(seam);
}
