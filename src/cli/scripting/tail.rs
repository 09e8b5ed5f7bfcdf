//! A run's newest entries on standard error, redrawn in place.

use std::io::{self, Write};

use crossterm::style::{Color, ContentStyle, Stylize};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::config::ColourDepth;
use crate::text::{self, Colours, Document, Ink, Plain, Row};
use crate::{Entry, EntryKind, EntryStatus};

/// Above the rate at which a run's state changes, so that no change is left undrawn.
const FRAMES_A_SECOND: u8 = 60;
/// For a terminal that does not say.
const USUAL_SIZE: (usize, usize) = (80, 24);

pub struct Tail {
    area: ProgressBar,
    has_colour: bool,
}

impl Tail {
    pub fn on_terminal() -> Option<Self> {
        let area = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr_with_hz(FRAMES_A_SECOND))
            .with_style(ProgressStyle::with_template("{msg}").ok()?);
        (!area.is_hidden()).then(|| Self { area, has_colour: ColourDepth::detect() != ColourDepth::None })
    }

    pub fn show(&self, entries: &[Entry]) {
        let (width, height) = size();
        let mut rows: Vec<Row> = entries.iter().flat_map(|entry| rows(entry, Some(width))).collect();
        // What has scrolled off the screen could not be redrawn.
        rows.drain(..rows.len().saturating_sub(height.saturating_sub(2)));
        self.area.set_message(rows.iter().map(|row| self.painted(row)).collect::<Vec<_>>().join("\n"));
    }

    /// Writes a remark above the tail, where it stays.
    pub fn keep(&self, remark: &str) {
        self.area.suspend(|| self.write(text::printable(remark).lines().map(|line| Row::of(line, Ink::Muted))));
    }

    pub fn finish(&self, entries: &[Entry], summary: &str) {
        self.area.finish_and_clear();
        let rows = entries.iter().flat_map(|entry| rows(entry, Some(size().0)));
        self.write(rows.chain([Row::of(summary, Ink::Muted)]));
    }

    fn write(&self, rows: impl Iterator<Item = Row>) {
        let text: String = rows.map(|row| self.painted(&row) + "\n").collect();
        // The terminal may have gone.
        let _ = io::stderr().write_all(text.as_bytes());
    }

    /// In the terminal's own colours, which suit whatever background it has.
    fn painted(&self, row: &Row) -> String {
        let style = |ink| match ink {
            _ if !self.has_colour => ContentStyle::new(),
            Ink::Muted => ContentStyle::new().dim(),
            Ink::Accent => ContentStyle::new().with(Color::DarkCyan),
            Ink::Success => ContentStyle::new().with(Color::DarkGreen),
            Ink::Warning => ContentStyle::new().with(Color::DarkYellow),
            Ink::Error => ContentStyle::new().with(Color::DarkRed),
            _ => ContentStyle::new(),
        };
        row.spans.iter().map(|span| style(span.style.ink).apply(&span.text).to_string()).collect()
    }
}

/// An entry as lines for a log.
pub fn plain(entry: &Entry) -> impl Iterator<Item = String> + use<> {
    rows(entry, None).into_iter().map(|row| row.text())
}

/// With a width, prose is wrapped to it and all else is cut.
fn rows(entry: &Entry, width: Option<usize>) -> Vec<Row> {
    let cut = |row: Row| row.truncated(width.unwrap_or(usize::MAX));
    if entry.title.is_empty() {
        let ink = if entry.kind == EntryKind::Answer { Ink::Text } else { Ink::Muted };
        let Some(width) = width else { return entry.text.lines().map(|line| Row::of(line, ink)).collect() };
        let prose = Plain::new(&entry.text, ink);
        return (0..prose.pieces()).flat_map(|piece| prose.rows(piece, width, &mut Colours::default())).collect();
    }
    let (mark, ink, outcome) = match (entry.status, entry.exit_code) {
        (EntryStatus::Running, _) => ("● ", Ink::Accent, String::new()),
        (EntryStatus::Done, _) => ("✓ ", Ink::Success, String::new()),
        (EntryStatus::Failed, Some(code)) => ("✗ ", Ink::Error, format!(" · exit {code}")),
        (EntryStatus::Failed, None) => ("✗ ", Ink::Error, " · failed".to_owned()),
        (EntryStatus::Rejected, _) => ("⊘ ", Ink::Warning, " · rejected".to_owned()),
        (EntryStatus::Interrupted, _) => ("■ ", Ink::Warning, " · interrupted".to_owned()),
    };
    let whose = if entry.kind == EntryKind::Check { "check: " } else { "" };
    let heading = Row::of(mark, ink).with(whose, Ink::Muted).with(&entry.title, Ink::Text);
    let room = width.map_or(usize::MAX, |width| width.saturating_sub(text::width(&outcome)));
    let output = entry.text.lines().map(|line| cut(Row::of(format!("  │ {line}"), Ink::Muted)));
    [heading.truncated(room).with(outcome, ink)].into_iter().chain(output).collect()
}

/// The last column is left free, since terminals differ on what follows a full row.
fn size() -> (usize, usize) {
    let size = rustix::termios::tcgetwinsize(io::stderr()).ok().filter(|size| size.ws_col > 1 && size.ws_row > 0);
    let (columns, rows) = size.map_or(USUAL_SIZE, |size| (size.ws_col.into(), size.ws_row.into()));
    (columns - 1, rows)
}
