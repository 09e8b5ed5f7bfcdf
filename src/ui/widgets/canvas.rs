//! Paints rows into a frame, in the theme's colours.

use std::fmt::Write;
use std::num::NonZeroU16;
use std::path::Path;

use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::{Position, Rect};
use unicode_segmentation::UnicodeSegmentation;

use super::{ShownRows, cells};
use crate::config::Theme;
use crate::text::{self, Ink, Paper, Row, Span};
use crate::ui::editor::{Editor, Look};

/// Longer addresses are refused by terminals, and each cell of a link holds its own copy.
const LONGEST_LINK: usize = 2000;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// What a link to a relative path is relative to.
    pub cwd: &'a Path,
    /// Where the terminal's own cursor goes.
    pub cursor: Option<Position>,
    /// What [`Self::whole_lines`] showed in the frame before, and what it shows in this one.
    pub earlier: Option<ShownRows>,
    pub shown: Option<ShownRows>,
}

impl Canvas<'_> {
    /// Paints on line `y` of `area`, cutting off whatever does not fit.
    pub fn row(&mut self, area: Rect, y: u16, row: &Row) {
        let area = area.intersection(self.buffer.area);
        if y >= area.height || area.is_empty() {
            return;
        }
        let start = self.buffer.index_of(area.x, area.y + y);
        let mut columns = start..start + usize::from(area.width);
        for span in &row.spans {
            self.span(span, &mut columns);
        }
        if row.fill != Paper::None {
            let style = self.theme.style(Ink::Text.on(row.fill));
            self.buffer.content[columns].iter_mut().for_each(|cell| _ = cell.set_style(style));
        }
    }

    pub fn rows<'r>(&mut self, area: Rect, rows: impl IntoIterator<Item = &'r Row>) {
        (0..area.height).zip(rows).for_each(|(y, row)| self.row(area, y, row));
    }

    fn span(&mut self, span: &Span, columns: &mut std::ops::Range<usize>) {
        let style = self.theme.style(span.style);
        let link = span.link.as_deref().and_then(|target| address(target, self.cwd));
        if span.text.is_ascii() && link.is_none() {
            for (at, column) in (0..span.text.len()).zip(columns) {
                self.buffer.content[column].set_symbol(&span.text[at..=at]).set_style(style);
            }
            return;
        }
        for grapheme in span.text.graphemes(true) {
            let Some(width) = NonZeroU16::new(cells(text::width(grapheme))) else { continue };
            let end = columns.start + usize::from(width.get());
            if end > columns.end {
                columns.start = columns.end;
                return;
            }
            let cell = self.buffer.content[columns.start].set_style(style);
            match &link {
                // Each cell opens and closes the link, so that a popup can cover half of it.
                Some(link) => cell
                    .set_symbol(&format!("{link}{grapheme}\x1b]8;;\x1b\\"))
                    .set_diff_option(CellDiffOption::ForcedWidth(width)),
                None => cell.set_symbol(grapheme),
            };
            columns.start = end;
        }
    }

    pub fn clear(&mut self, area: Rect) {
        for position in area.intersection(self.buffer.area).positions() {
            self.buffer[position].reset();
        }
    }

    /// A rule with something set into each end.
    pub fn rule(&mut self, area: Rect, ink: Ink, left: Row, right: Row) {
        self.row(area, 0, &ruled(["─", "─"], ink, left, right, area.width.into()));
    }

    /// Draws a box with room for `height` rows at the bottom of `area`. It gives that room, and the box's height.
    pub fn card(&mut self, area: Rect, height: usize, ink: Ink, title: Row, corner: Row) -> (Rect, u16) {
        let height = cells(height + 2).min(area.height);
        let outer = Rect { y: area.bottom() - height, height, ..area };
        let width = usize::from(outer.width);
        self.clear(outer);
        let sides = Row::of(format!("│{}│", " ".repeat(width.saturating_sub(2))), ink);
        (1..height).for_each(|y| self.row(outer, y, &sides));
        self.row(outer, height.saturating_sub(1), &ruled(["╰", "╯"], ink, Row::new(), Row::new(), width));
        self.row(outer, 0, &ruled(["╭", "╮"], ink, title, corner, width));
        let inner = Rect::new(
            outer.x.saturating_add(2),
            outer.y.saturating_add(1),
            outer.width.saturating_sub(4),
            height.saturating_sub(2),
        );
        self.clear(inner);
        (inner.intersection(outer), height)
    }

    /// Draws a text field after a mark, and puts the cursor in it.
    pub fn field(&mut self, area: Rect, mark: Row, editor: &mut Editor, placeholder: &str) {
        self.row(area, 0, &mark);
        let indent = cells(mark.width()).min(area.width);
        let look = Look {
            text: self.theme.style(Ink::Text),
            chip: self.theme.style(Ink::Accent.on(Paper::Surface)),
            selection: self.theme.style(Ink::Text.on(Paper::Selected)),
            placeholder: self.theme.style(Ink::Muted),
            placeholder_text: placeholder,
        };
        let area = Rect { x: area.x + indent, width: area.width - indent, ..area }.intersection(self.buffer.area);
        self.cursor = editor.draw(area, self.buffer, &look);
    }
}

fn ruled([first, last]: [&str; 2], ink: Ink, left: Row, right: Row, width: usize) -> Row {
    let spaced = |row: Row| if row.spans.is_empty() { row } else { row.prefixed(Row::of(" ", ink)).with(" ", ink) };
    let left = spaced(left.truncated(width.saturating_sub(4)));
    let right = Some(spaced(right)).filter(|right| left.width() + right.width() + 3 <= width).unwrap_or_default();
    let between = "─".repeat(width.saturating_sub(left.width() + right.width() + 2));
    let mut row = left.prefixed(Row::of(first, ink)).with(between, ink);
    row.append(right);
    row.with(last, ink)
}

/// The sequence that opens a link. Only web, mail and file addresses get one, with every odd byte encoded.
fn address(target: &str, cwd: &Path) -> Option<String> {
    let is_web = ["http://", "https://", "mailto:"].iter().any(|scheme| target.starts_with(scheme));
    let file = target.split([':', '#']).next().filter(|_| !target.contains("://"));
    let address = if is_web { target.to_owned() } else { format!("file://{}", cwd.join(file?).display()) };
    let mut encoded = String::new();
    for byte in address.bytes() {
        match byte {
            b'%' | b'?' if !is_web => write!(encoded, "%{byte:02X}").ok()?,
            b'!'..=b'~' => encoded.push(byte.into()),
            _ => write!(encoded, "%{byte:02X}").ok()?,
        }
    }
    // With one id, a terminal treats the parts of a wrapped link as one.
    let id = encoded.bytes().fold(0u16, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    (encoded.len() <= LONGEST_LINK).then(|| format!("\x1b]8;id={id:x};{encoded}\x1b\\"))
}
