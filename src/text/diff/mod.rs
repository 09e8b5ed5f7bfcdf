//! The changes to one file.
//!
//! A *change* is a run of removed lines with the added lines that replace it. A *hunk* is one or more changes with a
//! few lines of context. A *gap* stands for the unchanged lines between hunks.

mod compare;
mod hunks;
mod index;
mod layout;
mod patch;
mod split;
#[cfg(test)]
mod tests;
mod words;

use std::cell::{OnceCell, RefCell};
use std::ops::{Add, AddAssign, Range};

use regex::Regex;

pub use self::index::Side;
use self::index::{Entry, Index};
pub use self::patch::{FilePatch, split_patch};
pub use self::split::SplitDiff;
use super::clean::Reveal;
use super::document::{PIECE_BYTES, copy_lines, matches, without_ending};
use super::highlight::unique_id;
use super::{Colours, Document, Position, Row};

/// A diff in one column, with one piece for each line or gap. Nothing is parsed or compared until it is needed.
#[derive(Clone, Debug)]
pub struct Diff {
    path: String,
    /// The old and the new text, if they are known whole.
    texts: Option<[String; 2]>,
    hunks_text: String,
    reveal: Reveal,
    id: u64,
    index: OnceCell<Index>,
    pairs: OnceCell<Vec<split::Pair>>,
    stresses: RefCell<words::Stresses>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub added: usize,
    pub removed: usize,
}

/// What a piece shows. Line numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiffLine<'a> {
    pub kind: LineKind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// Without its sign and its line ending.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Added,
    Removed,
    Gap,
}

/// The pieces of a hunk, and the numbers of its lines in the old and the new text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub pieces: Range<usize>,
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl Diff {
    pub fn added(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self::between(path, "", content)
    }

    pub fn deleted(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self::between(path, content, "")
    }

    /// From `@@` hunks. Text that is no valid diff is still shown, coloured by the sign that starts each line.
    pub fn from_hunks(path: impl Into<String>, hunks: impl Into<String>) -> Self {
        Self::new(path.into(), None, hunks.into())
    }

    /// From both whole texts, which lets gaps expand and syntax be read from the top.
    pub fn between(path: impl Into<String>, old: impl Into<String>, new: impl Into<String>) -> Self {
        Self::with_hunks(path, old, new, "")
    }

    /// As [`between`](Self::between), but the texts are compared only if `hunks` does not fit them.
    pub fn with_hunks(
        path: impl Into<String>,
        old: impl Into<String>,
        new: impl Into<String>,
        hunks: impl Into<String>,
    ) -> Self {
        Self::new(path.into(), Some([old.into(), new.into()]), hunks.into())
    }

    fn new(path: String, texts: Option<[String; 2]>, mut hunks_text: String) -> Self {
        // In hunks only the marker says that a line has no ending.
        if !hunks_text.is_empty() && !hunks_text.ends_with('\n') {
            hunks_text.push('\n');
        }
        let (index, pairs, stresses) = Default::default();
        Self { path, texts, hunks_text, reveal: Reveal::Controls, id: unique_id(), index, pairs, stresses }
    }

    /// Hides nothing: zero-width characters are named too, and a huge line takes several pieces instead of being cut.
    pub fn spelled_out(self) -> Self {
        Self { reveal: Reveal::Everything, index: OnceCell::new(), pairs: OnceCell::new(), ..self }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn totals(&self) -> Totals {
        let sizes = self.index().changes.iter().map(|[old, new]| Totals { added: new.len(), removed: old.len() });
        sizes.sum()
    }

    /// What a piece shows. Past the end that is a gap.
    pub fn line(&self, piece: usize) -> DiffLine<'_> {
        let index = self.index();
        let Some(entry) = index.entries.get(piece) else {
            return DiffLine { kind: LineKind::Gap, old: None, new: None, text: "" };
        };
        let [old, new] = [Side::Old, Side::New].map(|side| index.number(entry, side));
        DiffLine { kind: entry.kind, old, new, text: without_ending(self.text(entry)) }
    }

    pub fn hunks(&self) -> &[Hunk] {
        &self.index().hunks
    }

    /// Shows more of the lines that a gap stands for. Says whether it could: that takes a gap and the whole texts.
    pub fn expand(&mut self, gap_piece: usize) -> bool {
        self.index();
        self.pairs.take();
        self.texts.is_some() && self.index.get_mut().is_some_and(|index| index.expand(gap_piece))
    }

    /// The same diff in two columns.
    pub fn split(&self) -> SplitDiff<'_> {
        SplitDiff::new(self)
    }

    /// The piece that shows a line of one side, which is brought out of its gap if need be.
    pub fn reveal(&mut self, side: Side, number: u32) -> Option<usize> {
        self.index();
        self.pairs.take();
        self.texts.as_ref()?;
        self.index.get_mut()?.reveal(side, (number as usize).checked_sub(1)?)
    }

    /// The number of the line with this text that is nearest to `number`.
    pub fn nearest(&self, side: Side, number: u32, text: &str) -> Option<u32> {
        let numbers = 1..=self.index().lines[side as usize].len() as u32;
        let has_text = |number: &u32| without_ending(self.side_line(side, *number as usize - 1)) == text;
        numbers.filter(has_text).min_by_key(|found| found.abs_diff(number))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = match &self.texts {
                Some(texts) => compare::index(texts, &self.hunks_text),
                None => hunks::index(&self.hunks_text),
            };
            if self.reveal == Reveal::Everything {
                index.cut_long_lines([self.source(Side::Old), self.source(Side::New)]);
            }
            index
        })
    }

    /// The text that the lines of a side lie in.
    fn source(&self, side: Side) -> &str {
        self.texts.as_ref().map_or(&self.hunks_text, |texts| &texts[side as usize])
    }

    /// A line of a side, with its ending.
    fn side_line(&self, side: Side, line: usize) -> &str {
        &self.source(side)[self.index().lines[side as usize][line].clone()]
    }

    /// The text of an entry, with its ending.
    fn text(&self, entry: &Entry) -> &str {
        if entry.kind == LineKind::Gap {
            return "";
        }
        let line = self.side_line(entry.side(), entry.line());
        entry.part.as_ref().map_or(line, |part| &line[part.start as usize..part.end as usize])
    }

    /// As much of the text of an entry as is shown.
    fn shown(&self, entry: &Entry) -> &str {
        let text = without_ending(self.text(entry));
        &text[..text.floor_char_boundary(PIECE_BYTES)]
    }

    /// The text of an entry for a copy, in which a line with no ending must not run into the next.
    fn copied(&self, entry: &Entry) -> Option<String> {
        let text = self.text(entry);
        let ending = if text.ends_with('\n') || entry.part.is_some() { "" } else { "\n" };
        (entry.kind != LineKind::Gap).then(|| [text, ending].concat())
    }
}

impl Document for Diff {
    fn pieces(&self) -> usize {
        self.index().entries.len()
    }

    fn rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        let index = self.index();
        index
            .entries
            .get(piece)
            .map(|entry| layout::rows(self, entry, index.sides(), width, colours))
            .unwrap_or_default()
    }

    fn copy(&self, range: Range<Position>) -> String {
        copy_lines(range, self.pieces(), |piece| self.copied(&self.index().entries[piece]))
    }

    fn find(&self, piece: usize, pattern: &Regex) -> Vec<Range<usize>> {
        self.index().entries.get(piece).map(|entry| matches(self.shown(entry), pattern)).unwrap_or_default()
    }
}

impl DiffLine<'_> {
    /// Its number in the new text, or in the old one if it was removed.
    pub fn place(&self) -> Option<(Side, u32)> {
        self.new.map(|number| (Side::New, number)).or(self.old.map(|number| (Side::Old, number)))
    }
}

impl Hunk {
    /// The new file with this hunk taken back. It works on the bytes, which may be in any encoding.
    pub fn reverted(&self, old: &[u8], new: &[u8]) -> Vec<u8> {
        let span = |bytes: &[u8], lines: &Range<u32>| {
            let offset = |number: u32| -> usize {
                bytes.split_inclusive(|&byte| byte == b'\n').take(number as usize - 1).map(<[u8]>::len).sum()
            };
            offset(lines.start)..offset(lines.end)
        };
        let replaced = span(new, &self.new);
        [&new[..replaced.start], &old[span(old, &self.old)], &new[replaced.end..]].concat()
    }
}

impl Add for Totals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { added: self.added + other.added, removed: self.removed + other.removed }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Totals {
    fn sum<All: Iterator<Item = Self>>(all: All) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
