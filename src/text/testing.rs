//! What the tests of every kind of document share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;

use super::clean::is_control;
use super::{Colours, Document, Highlighter, Position, Row, Span};

/// Text that is hard to measure or that must not reach a terminal.
pub const AWKWARD: &[&str] = &[
    "a",
    "word ",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "\0",
    "\x08",
    "\x1b",
    "\x1b[31m",
    "\x1b]0;t\x07",
    "\u{9b}",
    "名前",
    "é",
    "e\u{301}",
    "\u{301}",
    "⚠\u{fe0f}",
    "👨‍👩‍👧",
    "🇯🇵",
    "ｶﾞ",
    "\u{202e}",
    "\u{200b}",
    "\u{2028}",
    "https://a.b/c_d",
];

/// The same cases on every run, unless `PROPTEST_RNG_SEED` and `PROPTEST_CASES` ask for others.
pub fn seeded() -> ProptestConfig {
    let config = ProptestConfig::default();
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..config }
}

/// Up to `most` of the given parts, joined.
pub fn text_of(parts: &[&[&'static str]], most: usize) -> impl Strategy<Value = String> + use<> {
    prop::collection::vec(prop::sample::select(parts.concat()), 0..most).prop_map(|parts| parts.concat())
}

/// `text` in chunks of the given sizes, repeated.
pub fn chunks<'a>(mut text: &'a str, sizes: &'a [usize]) -> impl Iterator<Item = &'a str> {
    sizes.iter().cycle().map_while(move |&size| {
        let chunk;
        (chunk, text) = text.split_at(text.ceil_char_boundary(size));
        (!chunk.is_empty()).then_some(chunk)
    })
}

pub fn rows_with(document: &dyn Document, width: usize, colours: &mut Colours) -> Vec<Row> {
    (0..document.pieces()).flat_map(|piece| document.rows(piece, width, colours)).collect()
}

pub fn rows(document: &dyn Document, width: usize) -> Vec<Row> {
    rows_with(document, width, &mut Colours::default())
}

/// The rows once their syntax colours have arrived.
pub fn coloured_rows(document: &dyn Document, width: usize) -> Vec<Row> {
    let mut colours = Colours::default();
    rows_with(document, width, &mut colours);
    colours.settle(&mut Highlighter::new());
    rows_with(document, width, &mut colours)
}

pub fn texts(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| row.text().trim_end().to_owned()).collect()
}

pub fn shown(document: &dyn Document, width: usize) -> Vec<String> {
    texts(&rows(document, width))
}

/// The first span that holds `text`.
pub fn span<'a>(rows: &'a [Row], text: &str) -> &'a Span {
    let mut spans = rows.iter().flat_map(|row| &row.spans);
    spans.find(|span| span.text.contains(text)).unwrap_or_else(|| panic!("no span holds {text:?} in {rows:#?}"))
}

pub fn at(piece: usize, offset: usize) -> Position {
    Position { piece, offset }
}

pub fn copy_all(document: &dyn Document) -> String {
    document.copy(at(0, 0)..at(usize::MAX, usize::MAX))
}

/// What must hold for any document: rows fit and are clean, and no position makes a copy or a search panic.
pub fn assert_sound(document: &dyn Document, width: usize) {
    for row in rows(document, width) {
        assert!(row.width() <= width, "{row:?} is wider than {width}");
        let links = row.spans.iter().filter_map(|span| span.link.as_deref());
        assert!(!links.chain([row.text().as_str()]).any(|text| text.contains(is_control)), "{row:?} holds a control");
    }
    let pattern = Regex::new(r"(?-u:\w)+|名").unwrap();
    for piece in 0..=document.pieces() {
        for hit in document.find(piece, &pattern) {
            assert!(!document.copy(at(piece, hit.start)..at(piece, hit.end)).is_empty());
        }
        document.copy(at(piece, width)..at(piece + 1, width / 2));
        document.copy(at(piece, width)..at(0, 1));
    }
    assert_eq!(document.rows(document.pieces(), width, &mut Colours::default()), []);
}
