//! Syntax colours, which arrive after the text and never change its layout.
//!
//! [`Colours`] lives with the screen and notes which visible lines lack colour. Its jobs go to a [`Highlighter`] on
//! another thread, whose results come back to it.

mod colours;
mod highlighter;
mod scopes;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};

pub use colours::Colours;
pub use highlighter::Highlighter;

use super::Ink;

/// A line cannot be interrupted once the parser has started on it, so longer ones stay plain.
const MAX_LINE_BYTES: usize = 1000;

/// Lines that are parsed in order. A line must not change once it has been painted.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub id: BlockId,
    /// The name of a language, an extension or the name of a file.
    pub language: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BlockId {
    pub document: u64,
    pub part: usize,
}

/// A number that no other call returns.
pub(super) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Work for a [`Highlighter`].
#[derive(Debug)]
pub struct HighlightJob(Job);

#[derive(Debug)]
enum Job {
    /// The next lines of a section, each with a newline.
    Parse { ticket: Ticket, language: String, lines: String },
    /// No more lines will come, and no more results are wanted.
    Forget(Ticket),
}

/// The colours of the next lines of a section.
#[derive(Debug)]
pub struct Highlighted {
    ticket: Ticket,
    lines: Vec<Box<[Token]>>,
}

/// A stretch of a block that one parser reads from the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SectionId {
    block: BlockId,
    index: usize,
}

/// One stay of a section in the cache, so that late results for an evicted one are not taken for new ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Ticket {
    section: SectionId,
    serial: u64,
}

#[derive(Clone, Copy, Debug)]
struct Token {
    start: u16,
    end: u16,
    ink: Ink,
}
