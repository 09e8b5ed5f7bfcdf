//! Turns untrusted text into rows of styled spans: prose, markdown, command output and diffs.

mod clean;
mod diff;
mod document;
mod emoji;
mod highlight;
mod links;
mod markdown;
mod measure;
mod numbers;
mod output;
mod plain;
mod row;
mod style;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod wrap;

pub use clean::{clean, printable, spell_out};
pub use diff::{Diff, DiffLine, FilePatch, Hunk, LineKind, Side, SplitDiff, Totals, split_patch};
pub use document::{Document, Position};
pub use emoji::pin_emoji;
pub use highlight::{Colours, HighlightJob, Highlighted, Highlighter};
pub use markdown::{CodeBlock, Markdown};
pub use measure::width;
pub use numbers::{compact_number, count, duration};
pub use output::Output;
pub use plain::Plain;
pub use row::{Row, Span};
pub use style::{Ink, Paper, Style, TerminalColour};
