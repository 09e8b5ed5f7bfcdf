//! The names that theme files give to inks and papers, and each one's place in a theme's table.

use crate::text::{Ink, Paper};

pub(super) const INKS: [(&str, Ink); 20] = [
    ("text", Ink::Text),
    ("muted", Ink::Muted),
    ("border", Ink::Border),
    ("accent", Ink::Accent),
    ("success", Ink::Success),
    ("warning", Ink::Warning),
    ("error", Ink::Error),
    ("heading", Ink::Heading),
    ("link", Ink::Link),
    ("inline-code", Ink::InlineCode),
    ("added", Ink::Added),
    ("removed", Ink::Removed),
    ("comment", Ink::Comment),
    ("keyword", Ink::Keyword),
    ("string", Ink::String),
    ("constant", Ink::Constant),
    ("type", Ink::Type),
    ("function", Ink::Function),
    ("attribute", Ink::Attribute),
    ("operator", Ink::Operator),
];

/// The first is the terminal's own background, which a theme cannot set.
pub(super) const PAPERS: [(&str, Paper); 8] = [
    ("none", Paper::None),
    ("surface", Paper::Surface),
    ("selected", Paper::Selected),
    ("match", Paper::Match),
    ("added", Paper::Added),
    ("added-word", Paper::AddedWord),
    ("removed", Paper::Removed),
    ("removed-word", Paper::RemovedWord),
];

pub(super) fn ink_index(ink: Ink) -> usize {
    match ink {
        Ink::Text | Ink::Terminal(_) => 0,
        Ink::Muted => 1,
        Ink::Border => 2,
        Ink::Accent => 3,
        Ink::Success => 4,
        Ink::Warning => 5,
        Ink::Error => 6,
        Ink::Heading => 7,
        Ink::Link => 8,
        Ink::InlineCode => 9,
        Ink::Added => 10,
        Ink::Removed => 11,
        Ink::Comment => 12,
        Ink::Keyword => 13,
        Ink::String => 14,
        Ink::Constant => 15,
        Ink::Type => 16,
        Ink::Function => 17,
        Ink::Attribute => 18,
        Ink::Operator => 19,
    }
}

pub(super) fn paper_index(paper: Paper) -> usize {
    match paper {
        Paper::None | Paper::Terminal(_) => 0,
        Paper::Surface => 1,
        Paper::Selected => 2,
        Paper::Match => 3,
        Paper::Added => 4,
        Paper::AddedWord => 5,
        Paper::Removed => 6,
        Paper::RemovedWord => 7,
    }
}
