//! One screen row, ready to paint.

use std::ops::Range;
use std::sync::Arc;

use super::measure::{floor_boundary, graphemes};
use super::{Ink, Paper, Style, clean, width};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub spans: Vec<Span>,
    /// The background from the last span to the right edge.
    pub fill: Paper,
}

/// A run of text in one style. It never holds a control character.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub style: Style,
    /// The bytes of the piece that this span shows; none for gutters, bullets and padding. When its
    /// length equals that of `text` the two match byte for byte, and otherwise only as a whole.
    pub source: Option<Range<usize>>,
    pub link: Option<Arc<str>>,
}

impl Row {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn of(text: impl AsRef<str>, style: impl Into<Style>) -> Self {
        Self::new().with(text, style)
    }

    pub fn with(mut self, text: impl AsRef<str>, style: impl Into<Style>) -> Self {
        self.push(text, style);
        self
    }

    pub fn push(&mut self, text: impl AsRef<str>, style: impl Into<Style>) {
        let span = Span::new(text, style);
        if !span.text.is_empty() {
            self.spans.push(span);
        }
    }

    /// Adds the spans of `other`, and takes its fill if it has one.
    pub fn append(&mut self, mut other: Row) {
        self.spans.append(&mut other.spans);
        if other.fill != Paper::None {
            self.fill = other.fill;
        }
    }

    pub fn width(&self) -> usize {
        self.spans.iter().map(|span| width(&span.text)).sum()
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    pub fn prefixed(self, mut prefix: Row) -> Self {
        prefix.append(self);
        prefix
    }

    /// The row cut to `width`, ending in an ellipsis if anything was lost.
    pub fn truncated(mut self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let spans = std::mem::take(&mut self.spans);
        let Some(mut room) = width.checked_sub(1) else { return self };
        for span in spans {
            let mut length = 0;
            for (grapheme, cells) in graphemes(&span.text) {
                let Some(left) = room.checked_sub(cells) else { break };
                room = left;
                length += grapheme.len();
            }
            if length < span.text.len() {
                self.spans.extend((length > 0).then(|| span.slice(0..length)));
                return self.with("…", span.style);
            }
            self.spans.push(span);
        }
        self
    }

    /// The row with `right` against the right edge. The left side gives way first.
    pub fn with_right(self, right: Row, width: usize) -> Self {
        let right = right.truncated(width);
        if right.spans.is_empty() {
            return self.truncated(width);
        }
        let room = width - right.width();
        let mut row = self.truncated(room.saturating_sub(1)).padded(room);
        row.append(right);
        row
    }

    /// The row filled up to `width` with spaces.
    pub fn padded(self, width: usize) -> Self {
        let (missing, style) = (width.saturating_sub(self.width()), Ink::Text.on(self.fill));
        self.with(" ".repeat(missing), style)
    }

    /// Changes the style of whatever shows the given source ranges, which must be in order. No grapheme is split.
    pub fn restyle<T>(&mut self, ranges: impl IntoIterator<Item = (Range<usize>, T)>, change: impl Fn(&mut Style, &T)) {
        let mut ranges = ranges.into_iter().peekable();
        if ranges.peek().is_none() {
            return;
        }
        for span in std::mem::take(&mut self.spans) {
            let mut done = 0;
            while let (Some(source), Some((range, value))) = (&span.source, ranges.peek())
                && range.start < source.end
            {
                let part = span.showing(range);
                if part.end > part.start.max(done) {
                    self.spans.extend((part.start > done).then(|| span.slice(done..part.start)));
                    let mut changed = span.slice(part.start.max(done)..part.end);
                    change(&mut changed.style, value);
                    self.spans.push(changed);
                    done = part.end;
                }
                if range.end > source.end {
                    break;
                }
                ranges.next();
            }
            match done {
                0 => self.spans.push(span),
                _ => self.spans.extend((done < span.text.len()).then(|| span.slice(done..span.text.len()))),
            }
        }
    }
}

impl Span {
    /// A span of `text`, cleaned.
    pub fn new(text: impl AsRef<str>, style: impl Into<Style>) -> Self {
        Self { text: clean(text.as_ref()).into_owned(), style: style.into(), source: None, link: None }
    }

    pub(super) fn slice(&self, part: Range<usize>) -> Self {
        let source = self.source_of(part.clone());
        Self { text: self.text[part].to_owned(), style: self.style, source, link: self.link.clone() }
    }

    /// The source bytes behind a part of the text.
    pub(super) fn source_of(&self, part: Range<usize>) -> Option<Range<usize>> {
        let source = self.source.clone()?;
        Some(if source.len() == self.text.len() { source.start + part.start..source.start + part.end } else { source })
    }

    /// The part of the text that shows the source bytes in `range`.
    fn showing(&self, range: &Range<usize>) -> Range<usize> {
        match &self.source {
            Some(source) if source.len() == self.text.len() => {
                let place = |offset: usize| floor_boundary(&self.text, offset.saturating_sub(source.start));
                place(range.start)..place(range.end)
            }
            Some(source) if range.start < source.end && source.start < range.end => 0..self.text.len(),
            _ => 0..0,
        }
    }
}
