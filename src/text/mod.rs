//! Turns untrusted text into rows of styled spans: prose, markdown, command output and diffs.

mod row;
mod style;

pub use row::{Row, Span};
pub use style::{Ink, Paper, Style, TerminalColour};
