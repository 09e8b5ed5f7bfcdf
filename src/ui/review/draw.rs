//! Draws the review screen.

use ratatui::layout::Rect;

use super::files::{Listed, ending, totals};
use super::pane::{Look, Pane};
use super::screen::ReviewScreen;
use crate::conversation::State;
use crate::jobs::review::changes::{Selection, Since};
use crate::jobs::review::notes::Author;
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::transcript::dotted;
use crate::ui::widgets::{Canvas, cells};
use crate::workspace::{FileKind, FileStatus};

/// On a narrower screen the diff needs all the room.
const LIST_FROM_WIDTH: u16 = 70;
const LIST_WIDTHS: (u16, u16) = (24, 40);

impl ReviewScreen {
    pub fn draw_all(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) {
        let has_list = self.shows_files && area.width >= LIST_FROM_WIDTH && !self.files.all.is_empty();
        let list_width = if has_list { (area.width / 4).clamp(LIST_WIDTHS.0, LIST_WIDTHS.1) } else { 0 };
        let body = Rect { y: area.y + 2, height: area.height.saturating_sub(3), ..area };
        canvas.row(area, 0, &framed(self.title(), self.summary(app), area.width));
        canvas.row(area, 1, &rule(area.width, has_list.then_some((list_width, "┬"))));
        canvas.row(
            area,
            area.height.saturating_sub(1).max(2),
            &self.last_rule(area.width, has_list.then_some(list_width)),
        );
        self.files.draw(Rect { width: list_width, ..body }, canvas, &self.marks);
        let divider = Rect { x: body.x + list_width, width: has_list.into(), ..body };
        canvas.rows(divider, std::iter::repeat(&Row::of("│", Ink::Border)));

        let right = Rect { x: divider.right(), width: body.right() - divider.right(), ..body };
        let look = Look { split: self.split, pattern: self.found.as_ref().map(|found| &found.pattern) };
        let Some((file, pane)) = &mut self.shown else { return self.draw_emptiness(right, canvas) };
        let details = details(file, pane).wrapped(right.width.saturating_sub(3).into());
        let details: Vec<Row> =
            details.into_iter().filter(|row| row.width() > 0).map(|row| row.prefixed(Row::new().padded(2))).collect();
        let heading_height = (1 + cells(details.len())).min(right.height);
        let lines = Rect { y: right.y + heading_height, height: right.height - heading_height, ..right };
        pane.draw(lines, canvas, &mut app.colours, look);
        canvas.rows(right, [heading(file, pane, right.width)].iter().chain(&details));
    }

    fn title(&self) -> Row {
        let changes = self.changes.as_ref();
        let selection = changes.map_or(&self.selection, |changes| &changes.selection);
        let prompts = changes.and_then(|changes| selection.prompts(&changes.prompts).ok()).unwrap_or_default();
        let first = prompts.first().map(|prompt| prompt.title()).unwrap_or_default();
        let (name, about) = match selection {
            Selection::LastTurn => ("Last turn".to_owned(), first),
            Selection::Turn(number) => (format!("Turn {number}"), first),
            Selection::Thread => ("Whole thread".to_owned(), text::count(prompts.len(), "turn")),
            Selection::Uncommitted => ("Uncommitted changes".to_owned(), String::new()),
            Selection::Branch(_) => {
                let base = self.review().and_then(|review| review.base.as_ref());
                ("Branch".to_owned(), base.map(|base| format!("against {base}")).unwrap_or_default())
            }
        };
        dotted([Row::of(name, Ink::Text.bold()), Row::of(about, Ink::Muted)])
    }

    fn summary(&self, app: &App) -> Row {
        let state = match app.tabs.iter().find(|tab| tab.id == self.tab).map(|tab| tab.conversation.state()) {
            Some(State::Working) => Row::of("● working", Ink::Accent),
            Some(State::NeedsYou(_)) => Row::of("? needs you: Esc", Ink::Warning.bold()),
            _ => Row::new(),
        };
        let counted = |count, noun, ink| if count == 0 { Row::new() } else { Row::of(text::count(count, noun), ink) };
        let notes = |author| self.marks.notes.iter().filter(|note| note.author == author).count();
        let files = self.review().filter(|review| !review.files.is_empty()).map(|review| {
            totals(review.totals()).prefixed(Row::of(text::count(review.files.len(), "file") + " ", Ink::Muted))
        });
        let findings = counted(notes(Author::Codex), "finding", Ink::Warning);
        dotted([state, findings, counted(notes(Author::User), "comment", Ink::Accent), files.unwrap_or_default()])
    }

    /// What cannot be shown is set into its left end, and the search into its right end.
    fn last_rule(&self, width: u16, divider: Option<u16>) -> Row {
        let not_shown = match self.changes.as_ref().map(|changes| changes.not_shown.as_slice()) {
            Some([one]) => Row::of(format!(" ! Not shown: {one} "), Ink::Warning),
            Some(all @ [first, ..]) => Row::of(format!(" ! {} not shown, such as {first} ", all.len()), Ink::Warning),
            _ => Row::new(),
        };
        let right = self.found.as_ref().map(|it| Row::of(format!(" {} ", it.label()), Ink::Text)).unwrap_or_default();
        let left = not_shown.truncated(usize::from(width).saturating_sub(right.width()));
        let (start, end) = (cells(left.width()), width.saturating_sub(cells(right.width())));
        let divider = divider.and_then(|at| at.checked_sub(start)).map(|at| (at, "┴"));
        let mut row = rule(end.saturating_sub(start), divider).prefixed(left);
        row.append(right);
        row
    }

    fn draw_emptiness(&self, area: Rect, canvas: &mut Canvas) {
        let said = match self.changes.as_ref().map(|changes| (&changes.review, changes.not_shown.is_empty())) {
            Some((Err(error), _)) => Row::of(format!("Nothing to show: {error:#}"), Ink::Warning),
            _ if !self.files.all.is_empty() => return,
            None => Row::of("Reading the changes…", Ink::Muted),
            Some((_, true)) => Row::of("No file changed.", Ink::Text).with(" Press s for another scope.", Ink::Muted),
            Some((_, false)) => Row::of("No change can be shown.", Ink::Text).with(" Press ! to see why.", Ink::Muted),
        };
        let width = usize::from(area.width);
        for (y, row) in (area.height / 3..).zip(said.wrapped(width.saturating_sub(4))) {
            let indent = Row::new().padded(width.saturating_sub(row.width()) / 2);
            canvas.row(area, y, &row.prefixed(indent));
        }
    }
}

/// A row from edge to edge, with a column of space at each.
pub fn framed(left: Row, right: Row, width: u16) -> Row {
    left.with_right(right, width.saturating_sub(2).into()).prefixed(Row::new().padded(1))
}

fn rule(width: u16, joint: Option<(u16, &str)>) -> Row {
    let piece = |column| joint.filter(|(at, _)| *at == column).map_or("─", |(_, joint)| joint);
    Row::of((0..width).map(piece).collect::<String>(), Ink::Border)
}

fn heading(file: &Listed, pane: &Pane, width: u16) -> Row {
    let hunks = pane.diff.hunks().len();
    let hunk = match pane.hunk_at(pane.cursor) {
        _ if hunks < 2 => String::new(),
        Some(hunk) => format!("hunk {} of {hunks}", hunk + 1),
        None => text::count(hunks, "hunk"),
    };
    let tail = dotted([Row::of(hunk, Ink::Muted), file.totals()]);
    let path = ending(&file.name(), usize::from(width).saturating_sub(tail.width() + 4));
    framed(Row::of(format!(" {path}"), Ink::Text.bold()), tail, width)
}

/// What the lines do not tell.
fn details(file: &Listed, pane: &Pane) -> Row {
    let Some(change) = &file.change else { return Row::of("not changed in this scope", Ink::Muted) };
    let status = match &change.status {
        FileStatus::Added => "new file".to_owned(),
        FileStatus::Deleted => "deleted".to_owned(),
        FileStatus::Renamed { from } => format!("renamed from {}", text::spell_out(&from.to_string_lossy())),
        _ => String::new(),
    };
    let name = |kind| match kind {
        FileKind::Regular => "plain file",
        FileKind::Executable => "executable",
        FileKind::Symlink => "symlink",
    };
    let kind = match change.kinds() {
        (Some(old), Some(new)) if old != new => format!("mode changed: {} → {}", name(old), name(new)),
        (old, new) => new.or(old).filter(|kind| *kind != FileKind::Regular).map(name).unwrap_or_default().to_owned(),
    };
    let mixed = if change.includes_other_edits { "includes edits made between the turns" } else { "" };
    let since = match &pane.since {
        Since::Untouched => "",
        Since::Edited(gone) if gone.contains(&true) => "partly reverted",
        Since::Edited(_) => "edited since",
        Since::Reverted => "reverted",
    };
    dotted([
        Row::of(status, Ink::Muted),
        Row::of(kind, Ink::Muted),
        Row::of(mixed, Ink::Warning),
        Row::of(since, Ink::Warning),
    ])
}
