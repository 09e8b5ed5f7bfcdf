//! Vim's text objects: words, quotes, brackets and paragraphs.

use std::ops::Range;

use super::command::{Object, Word};
use super::motions::{Span, class_at, is_blank, repeat, run_end, run_start};
use crate::ui::editor::motion::{Class, line_end, line_start, next, skip_back, skip_forward};

pub fn span(text: &str, cursor: usize, object: Object, around: bool, count: usize) -> Option<Span> {
    Some(match object {
        Object::Word(word) => Span::Characters(words(text, cursor, word, around, count)),
        Object::Quotes(quote) => {
            let (open, close) = quotes(text, cursor, quote)?;
            Span::Characters(if around { with_blanks(text, open..close + 1) } else { open + 1..close })
        }
        Object::Brackets(opener, closer) => {
            let (open, close) = brackets(text, cursor, opener, closer, count)?;
            let last_line = line_start(text, close);
            let is_block = text[open + 1..].starts_with('\n') && text[last_line..close].chars().all(is_blank);
            match around {
                true => Span::Characters(open..close + 1),
                false if is_block && open + 2 < last_line => Span::Lines(open + 2..last_line - 1),
                false => Span::Characters(open + 1..close),
            }
        }
        Object::Paragraph => Span::Lines(paragraph(text, cursor, around)),
    })
}

/// The partner of the first bracket from the cursor to the end of its line.
pub fn matching_bracket(text: &str, cursor: usize) -> Option<usize> {
    let at = cursor + text[cursor..line_end(text, cursor)].find(['(', ')', '[', ']', '{', '}'])?;
    let mut pairs = [('(', ')'), ('[', ']'), ('{', '}')].into_iter();
    let (opener, closer) = pairs.find(|&(opener, closer)| text[at..].starts_with([opener, closer]))?;
    let (open, close) = brackets(text, at, opener, closer, 1)?;
    [(open, close), (close, open)].into_iter().find_map(|(from, to)| (from == at).then_some(to))
}

fn words(text: &str, cursor: usize, word: Word, around: bool, count: usize) -> Range<usize> {
    let start = run_start(text, cursor, word);
    if !around {
        return start..repeat(count, cursor, |at| run_end(text, at, word));
    }
    let range = start..repeat(count, cursor, |at| run_end(text, skip_forward(text, at, is_blank), word));
    if class_at(text, cursor, word) == Class::Space { range } else { with_blanks(text, range) }
}

/// Adds the blanks after a range, or else those before it.
fn with_blanks(text: &str, range: Range<usize>) -> Range<usize> {
    match skip_forward(text, range.end, is_blank) {
        end if end > range.end => range.start..end,
        end => skip_back(text, range.start, is_blank)..end,
    }
}

/// The pair of quotes around the cursor, or the next on its line.
fn quotes(text: &str, cursor: usize, quote: char) -> Option<(usize, usize)> {
    let start = line_start(text, cursor);
    let marks = text[start..line_end(text, cursor)].match_indices(quote).map(|(length, _)| start + length);
    let marks: Vec<_> = marks.filter(|&at| !text[..at].ends_with('\\')).collect();
    let before = marks.partition_point(|&at| at < cursor);
    let first = if marks.get(before) == Some(&cursor) { before - before % 2 } else { before.saturating_sub(1) };
    Some((*marks.get(first)?, *marks.get(first + 1)?))
}

/// The pair of brackets `depth` levels out from the cursor, or else the next on its line.
fn brackets(text: &str, cursor: usize, opener: char, closer: char, depth: usize) -> Option<(usize, usize)> {
    let from = if text[cursor..].starts_with(opener) { next(text, cursor) } else { cursor };
    let open = unmatched(text[..from].char_indices().rev(), opener, closer, depth)
        .or_else(|| text[cursor..line_end(text, cursor)].find(opener).map(|length| cursor + length))?;
    let close = open + 1 + unmatched(text[open + 1..].char_indices(), closer, opener, 1)?;
    Some((open, close))
}

fn unmatched(
    mut characters: impl Iterator<Item = (usize, char)>,
    wanted: char,
    partner: char,
    mut depth: usize,
) -> Option<usize> {
    characters.find_map(|(at, character)| {
        depth = depth + usize::from(character == partner) - usize::from(character == wanted);
        (depth == 0).then_some(at)
    })
}

/// The lines around the cursor that are all empty or all not. `around` adds the next such run, or else the one before.
fn paragraph(text: &str, cursor: usize, around: bool) -> Range<usize> {
    let is_empty = |at| line_start(text, at) == line_end(text, at);
    let run = |at: usize| {
        let (mut start, mut end) = (line_start(text, at), line_end(text, at));
        while start > 0 && is_empty(start - 1) == is_empty(at) {
            start = line_start(text, start - 1);
        }
        while end < text.len() && is_empty(end + 1) == is_empty(at) {
            end = line_end(text, end + 1);
        }
        start..end
    };
    match run(cursor) {
        own if around && own.end < text.len() => own.start..run(own.end + 1).end,
        own if around && own.start > 0 && !is_empty(cursor) => run(own.start - 1).start..own.end,
        own => own,
    }
}
