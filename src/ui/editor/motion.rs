//! Places in a text: the edges of graphemes, words and lines. Each function takes an offset and returns one.

use unicode_segmentation::UnicodeSegmentation;

use super::chips;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Space,
    Word,
    Punctuation,
    Chip,
}

pub fn class(character: char) -> Class {
    match character {
        _ if character.is_whitespace() => Class::Space,
        _ if character.is_alphanumeric() || character == '_' => Class::Word,
        _ if chips::is_chip(character) => Class::Chip,
        _ => Class::Punctuation,
    }
}

pub fn next(text: &str, at: usize) -> usize {
    at + text[at..].graphemes(true).next().map_or(0, str::len)
}

pub fn previous(text: &str, at: usize) -> usize {
    at - text[..at].graphemes(true).next_back().map_or(0, str::len)
}

/// Where Backspace deletes back to. In the scripts from Hebrew to Myanmar, and in Khmer, each vowel and tone mark is
/// a key of its own, so a slip takes back one mark and not the syllable.
pub fn backspace(text: &str, at: usize) -> usize {
    match text[..at].char_indices().next_back() {
        Some((start, '\u{590}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')) => start,
        _ => previous(text, at),
    }
}

/// Passes the graphemes whose first character is accepted.
pub fn skip_forward(text: &str, at: usize, accept: impl Fn(char) -> bool) -> usize {
    at + text[at..].graphemes(true).take_while(|grapheme| grapheme.starts_with(&accept)).map(str::len).sum::<usize>()
}

pub fn skip_back(text: &str, at: usize, accept: impl Fn(char) -> bool) -> usize {
    let graphemes = text[..at].graphemes(true).rev();
    at - graphemes.take_while(|grapheme| grapheme.starts_with(&accept)).map(str::len).sum::<usize>()
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |line_feed| line_feed + 1)
}

pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

/// The end of the next word or chip.
pub fn word_forward(text: &str, at: usize) -> usize {
    let start = skip_forward(text, at, is_between_words);
    skip_forward(text, start, |c| class(c) == Class::Word).max(next(text, start))
}

/// The start of the last word or chip.
pub fn word_back(text: &str, at: usize) -> usize {
    let end = skip_back(text, at, is_between_words);
    skip_back(text, end, |c| class(c) == Class::Word).min(previous(text, end))
}

/// Back to white space, as a shell's Ctrl+W goes. A chip counts as a word of its own.
pub fn shell_word_back(text: &str, at: usize) -> usize {
    let end = skip_back(text, at, char::is_whitespace);
    skip_back(text, end, |c| matches!(class(c), Class::Word | Class::Punctuation)).min(previous(text, end))
}

fn is_between_words(character: char) -> bool {
    matches!(class(character), Class::Space | Class::Punctuation)
}
