//! Keeps rows in place around emoji whose width terminals disagree on.

use std::num::NonZeroU16;

use ratatui::buffer::{Buffer, CellDiffOption, CellWidth};

/// Asks for the emoji form of the character before it, which some terminals draw in one cell and some in two.
const EMOJI_SELECTOR: char = '\u{fe0f}';
/// Blanks two cells and leaves the cursor where it is.
const ERASE_TWO_CELLS: &str = "\x1b[2X";

/// Prepares a finished frame for a real terminal.
///
/// ratatui clears the second cell of such an emoji after writing it, without moving the cursor, which shifts the rest
/// of the row wherever the emoji took both cells. So both are cleared first instead.
pub fn pin_emoji(frame: &mut Buffer) {
    for cell in frame.content.iter_mut().filter(|cell| cell.symbol().len() > EMOJI_SELECTOR.len_utf8()) {
        if cell.symbol().contains(EMOJI_SELECTOR)
            && let Some(width) = NonZeroU16::new(cell.cell_width()).filter(|width| width.get() == 2)
        {
            let symbol = [ERASE_TWO_CELLS, cell.symbol()].concat();
            cell.set_symbol(&symbol).set_diff_option(CellDiffOption::ForcedWidth(width));
        }
    }
}
