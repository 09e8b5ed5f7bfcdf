//! Keeps control characters off the terminal, by removing them or by spelling them out.

use std::borrow::Cow;

use super::{Ink, Row, Span, Style, width};

/// Columns between tab stops in prose, code and diffs, where the eight of a terminal waste the width.
const TAB_STOP: usize = 4;

/// `text` as one line, without escape sequences and control characters. Tabs and line breaks become a space.
pub fn clean(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let mut cleaned = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(is_control) {
        cleaned.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with(['\t', '\n', '\u{2028}', '\u{2029}']) {
            cleaned.push(' ');
        }
        rest = &rest[control_length(rest)..];
    }
    (cleaned + rest).into()
}

/// `text` with every control, bidi and zero-width character but the newline named, as `<ESC>` or `<U+202E>`.
pub fn spell_out(text: &str) -> Cow<'_, str> {
    let is_hidden = |character| character != '\n' && Reveal::Everything.affects(character);
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) { spelled.push_str(&name(character)) } else { spelled.push(character) }
    }
    spelled.into()
}

/// Which of the characters that cannot be seen are spelled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reveal {
    Nothing,
    /// Control and bidi characters, which no ordinary file holds.
    Controls,
    /// Also zero-width characters, which emoji and some scripts need.
    Everything,
}

impl Reveal {
    fn affects(self, character: char) -> bool {
        is_control(character) || (self == Self::Everything && is_invisible(character))
    }
}

impl Row {
    /// Adds text that stands at `offset` in its piece. Tabs become spaces up to the next stop.
    pub(super) fn push_source(&mut self, text: &str, offset: usize, style: Style, reveal: Reveal) {
        self.push_tabbed(text, offset, style, reveal, TAB_STOP);
    }

    pub(super) fn push_tabbed(&mut self, text: &str, mut offset: usize, style: Style, reveal: Reveal, tab_stop: usize) {
        let mut rest = text;
        let (mut column, mut measured) = (0, 0);
        while let Some(first) = rest.chars().next() {
            let (shown, length, style) = if first == '\t' {
                column += self.spans[measured..].iter().map(|span| width(&span.text)).sum::<usize>();
                measured = self.spans.len();
                (" ".repeat(tab_stop - column % tab_stop), 1, style)
            } else if !reveal.affects(first) {
                let length = rest.find(|character| reveal.affects(character)).unwrap_or(rest.len());
                (rest[..length].to_owned(), length, style)
            } else if reveal == Reveal::Nothing {
                let length = control_length(rest);
                (clean(&rest[..length]).into_owned(), length, style)
            } else {
                (name(first), first.len_utf8(), Style { ink: Ink::Warning, ..style })
            };
            if !shown.is_empty() {
                self.spans.push(Span { text: shown, style, source: Some(offset..offset + length), link: None });
            }
            offset += length;
            rest = &rest[length..];
        }
    }
}

/// Whether a terminal may act on `character` instead of showing it.
pub(super) fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Unicode's default-ignorable characters, and the spaces that look like U+0020 but do not part shell words.
fn is_invisible(character: char) -> bool {
    !character.is_ascii()
        && (character.is_whitespace()
            || matches!(character,
                '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
                | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
                | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
                | '\u{e0000}'..='\u{e0fff}'))
}

fn name(character: char) -> String {
    match character {
        '\0' => "<NUL>".into(),
        '\x07' => "<BEL>".into(),
        '\x08' => "<BS>".into(),
        '\t' => "<TAB>".into(),
        '\r' => "<CR>".into(),
        '\x1b' => "<ESC>".into(),
        '\x7f' => "<DEL>".into(),
        _ => format!("<U+{:04X}>", u32::from(character)),
    }
}

/// The length of the escape sequence or control character that `text` starts with. A string sequence that never
/// ends loses only its introducer, so that it cannot hide what follows.
fn control_length(text: &str) -> usize {
    let past_final_byte = |start: usize, inner: std::ops::RangeInclusive<u8>| {
        let end = start + text.bytes().skip(start).take_while(|byte| inner.contains(byte)).count();
        end + usize::from(text.as_bytes().get(end).is_some_and(u8::is_ascii_graphic))
    };
    match text.as_bytes() {
        [0x1b, b'[', ..] => past_final_byte(2, 0x20..=0x3f),
        [0x1b, b']' | b'P' | b'X' | b'^' | b'_', body @ ..] => match body.iter().position(u8::is_ascii_control) {
            Some(end) if body[end] == 0x07 => end + 3,
            Some(end) if body[end..].starts_with(b"\x1b\\") => end + 4,
            _ => 2,
        },
        [0x1b, ..] => past_final_byte(1, 0x20..=0x2f),
        _ => text.ceil_char_boundary(1),
    }
}

/// Many lines for a terminal that Quire does not draw on: their ends and tabs are kept, and all else is cleaned.
pub fn printable(text: &str) -> String {
    let line = |line: &str| line.trim_end_matches('\r').split('\t').map(clean).collect::<Vec<_>>().join("\t");
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}
