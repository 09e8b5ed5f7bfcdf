//! Keeps the cost of a streamed message linear in its size.
//!
//! The parser is not incremental. But once the first line of a block, a line of code or a row of a table is complete,
//! nothing that follows can change what came before it. So each parse starts at the last such line, behind a short
//! prelude that puts the parser back into the lists, quotes, fence or table that were open there.

use std::ops::Range;
use std::sync::Arc;

use super::builder;
use super::piece::{Container, Content, Kind, Piece, Run, follows_blank_line};
use crate::text::document::{PIECE_BYTES, cut_line, line_ranges, without_ending};

/// An open block larger than a piece is parsed again only after growing by one part in this many.
const GROWTH_DIVISOR: usize = 4;
/// It is also parsed when it seems to have ended, while such guesses have cost less than this many passes.
const GUESSED_PASSES: usize = 2;
/// An unfinished line of only these, and no longer than a wide table's rule, is held back: `-` would turn the line
/// above into a heading for a moment, and half a closing fence would show as code.
const MARKUP: &[u8] = b" \t\r-=`~*_#>|:+";
const MAX_HELD_BYTES: usize = 256;
/// Parsing more than this at once would stall a frame.
pub(super) const MAX_PARSED_BYTES: usize = 256 * 1024;

#[derive(Debug, Default)]
pub(super) struct Parsed {
    pub content: Content,
    /// All that the parser has been given so far.
    pub parsed_bytes: usize,
    guessed_bytes: usize,
    resume: Resume,
    /// How much of the source has been looked at, and how much of it was parsed.
    seen: usize,
    parsed_to: usize,
    /// Where the last piece of unparsed text starts, and its index.
    plain_from: (usize, usize),
}

/// A line from which parsing can start again.
#[derive(Clone, Debug, Default)]
pub(super) struct Resume {
    pub offset: usize,
    /// How many pieces stand before it.
    pub pieces: usize,
    /// The containers that were opened on earlier lines.
    pub containers: Vec<Container>,
    /// The block that it lies inside, with the lines that open it.
    pub inside: Option<(Kind, Range<usize>)>,
}

impl Parsed {
    pub fn is_behind(&self, source: &str) -> bool {
        self.seen < source.len()
    }

    /// How much of the source the next parse would be given.
    pub fn bytes_to_parse(&self, source: &str) -> usize {
        if self.is_behind(source) { source.len() - self.resume.offset } else { 0 }
    }

    /// Prepares for the last parse. If it can, that starts from the top, which resolves link definitions.
    pub fn finish(&mut self) {
        if self.seen <= MAX_PARSED_BYTES {
            *self = Self::default();
        }
        self.seen = 0;
    }

    pub fn catch_up(&mut self, source: &str, is_finished: bool) {
        self.seen = source.len();
        let source = if is_finished { source } else { without_undecided_line(source) };
        let open = self.resume.prelude_bytes() + self.parsed_to - self.resume.offset;
        let growth = source.len().saturating_sub(self.parsed_to);
        if !is_finished && open > PIECE_BYTES && growth < open / GROWTH_DIVISOR {
            let has_new_block = self.show_plain(source);
            if !has_new_block || self.guessed_bytes + open > GUESSED_PASSES * source.len() {
                return;
            }
            self.guessed_bytes += open;
        }
        self.parse(source);
    }

    fn parse(&mut self, source: &str) {
        let Content { pieces, fences, tables } = &mut self.content;
        pieces.truncate(self.resume.pieces);
        fences.truncate(fences.partition_point(|fence| fence.source.start < self.resume.offset));
        tables.truncate(tables.partition_point(|table| table.start < self.resume.offset));
        self.parsed_bytes += self.resume.prelude_bytes() + source.len() - self.resume.offset;
        self.resume = builder::parse(source, &self.resume, &mut self.content);
        self.parsed_to = source.len();
        self.plain_from = (source.len(), self.content.pieces.len());
    }

    /// Shows the text that waits to be parsed as it is. Says whether a line after a blank one was completed.
    fn show_plain(&mut self, source: &str) -> bool {
        let (from, index) = self.plain_from;
        let pieces = &mut self.content.pieces;
        pieces.truncate(index);
        let containers = pieces.last().map_or_else(Arc::default, |last| last.containers.clone());
        let mut has_new_block = false;
        for line in line_ranges(source.get(from..).unwrap_or_default()) {
            let (start, text) = (from + line.start, &source[from + line.start..from + line.end]);
            let is_spaced = follows_blank_line(source, start);
            has_new_block |= is_spaced && text.ends_with('\n');
            for part in cut_line(source, start..start + without_ending(text).len()).filter(|part| !part.is_empty()) {
                self.plain_from = (part.start, pieces.len());
                let (is_spaced, runs) = (is_spaced && part.start == start, vec![Run::plain(part.clone())]);
                pieces.push(Piece { kind: Kind::Prose, source: part, containers: containers.clone(), is_spaced, runs });
            }
            if text.ends_with('\n') {
                self.plain_from = (from + line.end, pieces.len());
            }
        }
        has_new_block
    }
}

impl Resume {
    /// Markdown that leaves the parser in the state it had at this line.
    pub fn prelude(&self, source: &str) -> String {
        let block = self.inside.as_ref().map_or(self.offset..self.offset, |(_, opening)| opening.clone());
        let mut prelude = String::new();
        let mut done = 0;
        for Container { opening, .. } in &self.containers {
            if opening.start >= done && opening.end < block.start {
                // An empty heading stands in for the first block, as any other block may follow it at once.
                prelude.extend([&source[opening.clone()], "#\n"]);
                done = opening.end;
            }
        }
        prelude + &source[block]
    }

    fn prelude_bytes(&self) -> usize {
        let openings = self.containers.iter().map(|container| &container.opening);
        openings.chain(self.inside.iter().map(|(_, opening)| opening)).map(Range::len).sum()
    }
}

fn without_undecided_line(source: &str) -> &str {
    let markup = source.bytes().rev().take(MAX_HELD_BYTES).take_while(|byte| MARKUP.contains(byte)).count();
    let before = &source[..source.len() - markup];
    if before.is_empty() || before.ends_with('\n') { before } else { source }
}
