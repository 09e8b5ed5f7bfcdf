//! How many cells text takes, by the rule that ratatui paints with.

use ratatui::buffer::CellWidth;
use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

/// The number of cells that `text` takes. Control characters take none.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.bytes().filter(|byte| !byte.is_ascii_control()).count();
    }
    graphemes(text).map(|(_, cells)| cells).sum()
}

/// Each grapheme of `text` with its width.
pub(super) fn graphemes(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        // Nothing in ASCII joins the character before it, so most text needs no Unicode tables.
        let (length, cells) = match rest.as_bytes() {
            [first @ 0..0x80] | [first @ 0..0x80, 0..0x80, ..] => (1, usize::from(!first.is_ascii_control())),
            _ => {
                let grapheme = rest.graphemes(true).next()?;
                (grapheme.len(), if grapheme.contains(char::is_control) { 0 } else { grapheme.cell_width().into() })
            }
        };
        let grapheme;
        (grapheme, rest) = rest.split_at(length);
        Some((grapheme, cells))
    })
}

/// The last grapheme boundary at or before `offset`.
pub(super) fn floor_boundary(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    if text.as_bytes().get(offset.saturating_sub(1)..=offset).is_none_or(<[u8]>::is_ascii) {
        return offset;
    }
    let mut cursor = GraphemeCursor::new(offset, text.len(), true);
    match cursor.is_boundary(text, 0) {
        Ok(false) => cursor.prev_boundary(text, 0).ok().flatten().unwrap_or(0),
        _ => offset,
    }
}
