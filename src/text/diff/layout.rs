//! Lays out one entry of a diff: numbers, sign, and the text in its syntax colours over a tint.

use std::fmt::Write;

use super::index::{Entry, Side};
use super::{Diff, LineKind, words};
use crate::text::document::without_ending;
use crate::text::highlight::{Block, BlockId};
use crate::text::wrap::{MIN_CONTENT_WIDTH, Wrap};
use crate::text::{Colours, Ink, Paper, Row, count};

/// The sign and the space after it.
const SIGN_WIDTH: usize = 2;

/// The rows of an entry, with a column of numbers for each of `sides`.
pub(super) fn rows(diff: &Diff, entry: &Entry, sides: &[Side], width: usize, colours: &mut Colours) -> Vec<Row> {
    let numbers = numbers(diff, entry, sides);
    let numbers = if numbers.len() + SIGN_WIDTH + MIN_CONTENT_WIDTH > width { "" } else { &numbers };
    let (sign, ink, paper, word_paper) = match entry.kind {
        LineKind::Added => ("+ ", Ink::Added, Paper::Added, Paper::AddedWord),
        LineKind::Removed => ("- ", Ink::Removed, Paper::Removed, Paper::RemovedWord),
        LineKind::Context => ("  ", Ink::Text, Paper::None, Paper::None),
        LineKind::Gap => {
            let note = if entry.hidden == 0 { String::new() } else { count(entry.hidden as usize, "unchanged line") };
            return vec![Row::of(format!("{numbers}┆ {note}").trim_end(), Ink::Muted).truncated(width)];
        }
    };
    let sign = if width > SIGN_WIDTH { sign } else { "" };
    let gutter = numbers.len() + sign.len();
    let rows = text(diff, entry, paper, word_paper, colours).wrapped_as(Wrap::Code, width - gutter, width - gutter);
    let rows = rows.into_iter().enumerate().map(|(index, row)| {
        // Further rows repeat the sign, so that they are not told from context by their colour alone.
        let is_first = index == 0 && entry.part.as_ref().is_none_or(|part| part.start == 0);
        let numbers = if is_first { numbers.to_owned() } else { " ".repeat(numbers.len()) };
        row.prefixed(Row::of(numbers, Ink::Muted.on(paper)).with(sign, ink.on(paper)))
    });
    rows.collect()
}

fn numbers(diff: &Diff, entry: &Entry, sides: &[Side]) -> String {
    let (index, mut numbers) = (diff.index(), String::new());
    let digits = index.digits();
    for &side in sides.iter().filter(|_| digits > 0) {
        let number = index.number(entry, side).map(|number| number.to_string()).unwrap_or_default();
        // Writing to a string cannot fail.
        _ = write!(numbers, "{number:>digits$} ");
    }
    numbers
}

/// The line as one unwrapped row.
fn text(diff: &Diff, entry: &Entry, paper: Paper, word_paper: Paper, colours: &mut Colours) -> Row {
    let (whole, shown, side) = (diff.text(entry), diff.shown(entry), entry.side());
    let mut row = Row { spans: Vec::new(), fill: paper };
    row.push_source(shown, 0, Ink::Text.on(paper), diff.reveal);

    let first = diff.index().stretches[entry.stretch as usize].first_lines[side as usize];
    let id = BlockId { document: diff.id, part: entry.stretch as usize * 2 + side as usize };
    let block = Block { id, language: diff.path.rsplit('/').next().unwrap_or_default() };
    colours.paint(&mut row, block, entry.line() - first, |line| without_ending(diff.side_line(side, first + line)));

    let changed = words::changed(diff, entry);
    let has_changed_return = whole.ends_with("\r\n") && changed.iter().any(|range| range.contains(&shown.len()));
    row.restyle(changed.into_iter().map(|range| (range, word_paper)), |style, &paper| style.paper = paper);
    if has_changed_return {
        row.push("<CR>", Ink::Muted.on(word_paper));
    }
    let cut = without_ending(whole).len() - shown.len();
    if cut > 0 {
        row.push(format!(" … {}", count(cut, "more byte")), Ink::Muted.on(paper));
    }
    let line = diff.side_line(side, entry.line());
    let ends_line = entry.part.as_ref().is_none_or(|part| part.end as usize == line.len());
    if ends_line && entry.kind != LineKind::Context && !line.ends_with('\n') {
        row.push("  (no newline at end)", Ink::Muted.on(paper));
    }
    row
}
