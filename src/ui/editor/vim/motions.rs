//! Where vim's motions lead, and what an operator takes along the way.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::command::{Find, Motion, Operator, Word};
use super::objects;
use crate::ui::editor::motion::{self, Class, line_end, line_start, next, previous, skip_back, skip_forward};

/// What an operator works on.
pub enum Span {
    Characters(Range<usize>),
    /// From the start of a line to the end of one, without the last line end.
    Lines(Range<usize>),
}

impl Span {
    pub fn lines(text: &str, range: Range<usize>) -> Self {
        Self::Lines(line_start(text, range.start)..line_end(text, range.end))
    }
}

pub struct Motions<'a> {
    pub text: &'a str,
    pub cursor: usize,
    pub count: Option<usize>,
    pub last_find: Option<Find>,
}

impl Motions<'_> {
    /// None when the motion fails, which cancels its operator.
    pub fn target(&self, motion: Motion) -> Option<usize> {
        let Self { text, cursor, .. } = *self;
        let count = self.count.unwrap_or(1);
        let line = line_start(text, cursor)..line_end(text, cursor);
        let moved = |target| (target != line.start).then_some(target);
        let numbered_line = |number: usize| first_non_blank(text, line_below(text, 0, number - 1));
        Some(match motion {
            Motion::Left => repeat(count, cursor, |at| previous(text, at).max(line.start)),
            Motion::Right => repeat(count, cursor, |at| next(text, at).min(line.end)),
            Motion::Up => moved(repeat(count, line.start, |at| line_start(text, previous(text, at))))?,
            Motion::Down => moved(line_below(text, cursor, count))?,
            Motion::NextWord(word) => repeat(count, cursor, |at| next_word(text, at, word)),
            Motion::PreviousWord(word) => repeat(count, cursor, |at| previous_word(text, at, word)),
            Motion::WordEnd(word) => repeat(count, cursor, |at| word_end(text, next(text, at), word).max(at)),
            Motion::PreviousWordEnd(word) => repeat(count, cursor, |at| {
                previous(text, skip_back(text, run_start(text, at, word), char::is_whitespace))
            }),
            Motion::LineStart => line.start,
            Motion::FirstNonBlank => first_non_blank(text, cursor),
            Motion::LineEnd => line_end(text, line_below(text, cursor, count - 1)),
            Motion::FirstLine => numbered_line(count),
            Motion::LastLine => numbered_line(self.count.unwrap_or(usize::MAX)),
            Motion::NextParagraph => repeat(count, cursor, |at| {
                let start = skip_forward(text, at, |c| c == '\n');
                text[start..].find("\n\n").map_or(text.len(), |length| start + length + 1)
            }),
            Motion::PreviousParagraph => repeat(count, cursor, |at| {
                text[..at].trim_end_matches('\n').rfind("\n\n").map_or(0, |line_feed| line_feed + 1)
            }),
            Motion::MatchingBracket => objects::matching_bracket(text, cursor)?,
            Motion::Find(find) => self.find(find, false)?,
            Motion::FindAgain { reversed } => {
                let last = self.last_find?;
                self.find(Find { forward: last.forward != reversed, ..last }, true)?
            }
        })
    }

    pub fn span(&self, operator: Operator, motion: Motion) -> Option<Span> {
        let Self { text, cursor, .. } = *self;
        let count = self.count.unwrap_or(1);
        let target = self.target(motion)?;
        let (start, end) = (target.min(cursor), target.max(cursor));
        let is_on_word = class_at(text, cursor, Word::Big) != Class::Space;
        let end = match motion {
            Motion::Up | Motion::Down | Motion::FirstLine | Motion::LastLine => {
                return Some(Span::lines(text, start..end));
            }
            // `cw` leaves the space after the word.
            Motion::NextWord(word) if operator == Operator::Change && is_on_word => {
                repeat(count, cursor, |at| next(text, word_end(text, at, word)))
            }
            // The last word of a line does not take the line end with it.
            Motion::NextWord(word) => {
                let last_word = repeat(count - 1, cursor, |at| next_word(text, at, word));
                end.min(line_end(text, last_word).max(next(text, last_word)))
            }
            Motion::NextParagraph if end < text.len() && cursor <= first_non_blank(text, cursor) => {
                return Some(Span::lines(text, start..end - 1));
            }
            Motion::NextParagraph if end < text.len() => end - 1,
            Motion::WordEnd(_) | Motion::PreviousWordEnd(_) | Motion::MatchingBracket => next(text, end),
            Motion::Find(find) if find.forward => next(text, end),
            Motion::FindAgain { .. } if target > cursor => next(text, end),
            _ => end,
        };
        Some(Span::Characters(start..end))
    }

    fn find(&self, find: Find, is_repeated: bool) -> Option<usize> {
        let Self { text, cursor, .. } = *self;
        let line = line_start(text, cursor)..line_end(text, cursor);
        let hits = text[line.clone()]
            .grapheme_indices(true)
            .filter(|(_, grapheme)| grapheme.starts_with(find.character))
            .map(|(start, _)| line.start + start);
        let stop = |hit| match (find.stops_short, find.forward) {
            (false, _) => hit,
            (true, true) => previous(text, hit),
            (true, false) => next(text, hit),
        };
        // A repeated `t` would otherwise stay before the character that it stopped at.
        let is_progress = |&stop: &usize| !is_repeated || stop != cursor;
        let skipped = self.count.unwrap_or(1) - 1;
        if find.forward {
            hits.filter(|&hit| hit > cursor).map(stop).filter(is_progress).nth(skipped)
        } else {
            hits.rev().filter(|&hit| hit < cursor).map(stop).filter(is_progress).nth(skipped)
        }
    }
}

/// Takes up to `count` steps, and stops at one that gets no further.
pub fn repeat(count: usize, from: usize, step: impl Fn(usize) -> usize) -> usize {
    let places = std::iter::successors(Some(from), |&at| Some(step(at)).filter(|&to| to != at));
    places.take(count + 1).last().unwrap_or(from)
}

pub fn is_blank(character: char) -> bool {
    character.is_whitespace() && character != '\n'
}

pub fn first_non_blank(text: &str, at: usize) -> usize {
    skip_forward(text, line_start(text, at), is_blank)
}

/// The start of the line that is `count` lines down, or of the last.
pub fn line_below(text: &str, at: usize, count: usize) -> usize {
    let last_line_feed = text[at..].match_indices('\n').take(count).last();
    last_line_feed.map_or(line_start(text, at), |(length, _)| at + length + 1)
}

pub fn class_at(text: &str, at: usize, word: Word) -> Class {
    text[at..].chars().next().map_or(Class::Space, |character| class(character, word))
}

/// The start of the word, or of the blanks, under the cursor.
pub fn run_start(text: &str, at: usize, word: Word) -> usize {
    let own = class_at(text, at, word);
    skip_back(text, at, |c| c != '\n' && class(c, word) == own)
}

pub fn run_end(text: &str, at: usize, word: Word) -> usize {
    let own = class_at(text, at, word);
    skip_forward(text, at, |c| c != '\n' && class(c, word) == own)
}

fn class(character: char, word: Word) -> Class {
    match (motion::class(character), word) {
        (Class::Punctuation, Word::Big) => Class::Word,
        (class, _) => class,
    }
}

/// An empty line counts as a word, here and in `previous_word`.
fn next_word(text: &str, at: usize, word: Word) -> usize {
    let end = run_end(text, at, word);
    let start = skip_forward(text, end, char::is_whitespace);
    text[end..start].find("\n\n").map_or(start, |length| end + length + 1)
}

fn previous_word(text: &str, at: usize, word: Word) -> usize {
    let end = skip_back(text, at, char::is_whitespace);
    match text[end..at].rfind("\n\n") {
        Some(length) => end + length + 1,
        None => run_start(text, previous(text, end), word),
    }
}

/// The last grapheme of the word at or after a place.
fn word_end(text: &str, at: usize, word: Word) -> usize {
    previous(text, run_end(text, skip_forward(text, at, char::is_whitespace), word))
}
