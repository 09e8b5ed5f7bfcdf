//! One screen row, ready to paint.

use std::ops::Range;
use std::sync::Arc;

use super::{Paper, Style};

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
