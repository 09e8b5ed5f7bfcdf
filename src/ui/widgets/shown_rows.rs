//! Rows that have their lines of the terminal to themselves, so that a frame need paint only those that are new.

use std::ops::Range;
use std::path::PathBuf;

use ratatui::layout::Rect;

use super::Canvas;
use crate::config::Theme;
use crate::text::Row;

pub struct ShownRows {
    area: Rect,
    theme: Theme,
    cwd: PathBuf,
    /// Each with whether the terminal has it already, once its lines have risen.
    rows: Vec<(Row, bool)>,
    rise: isize,
}

impl ShownRows {
    pub fn lines(&self) -> Range<usize> {
        self.area.top().into()..self.area.bottom().into()
    }

    /// How far what the terminal has on those lines must move up, or down if it is negative.
    pub fn rise(&self) -> isize {
        self.rise
    }

    /// Whether a line was left unpainted.
    pub fn keeps(&self, line: usize) -> bool {
        line.checked_sub(self.lines().start).and_then(|row| self.rows.get(row)).is_some_and(|(_, is_kept)| *is_kept)
    }
}

impl Canvas<'_> {
    /// As [`Self::rows`], where nothing else is painted on the same lines in this frame.
    pub fn whole_lines<'r>(&mut self, area: Rect, rows: impl IntoIterator<Item = &'r Row>) {
        let rows: Vec<&Row> = rows.into_iter().take(area.height.into()).collect();
        let looks_the_same = |it: &ShownRows| it.area == area && it.theme.is(self.theme) && it.cwd == self.cwd;
        let earlier = self.earlier.take().filter(looks_the_same).map(|it| it.rows).unwrap_or_default();
        let mut earlier: Vec<Row> = earlier.into_iter().map(|(row, _)| row).collect();
        let rise = rise(&earlier.iter().collect::<Vec<_>>(), &rows);
        let mut shown = Vec::with_capacity(rows.len());
        for (y, row) in (0..).zip(rows) {
            let same = usize::from(y).checked_add_signed(rise).and_then(|from| earlier.get_mut(from));
            shown.push(match same.filter(|same| *same == row) {
                Some(same) => (std::mem::take(same), true),
                None => {
                    self.row(area, y, row);
                    (row.clone(), false)
                }
            });
        }
        self.shown = Some(ShownRows { area, theme: self.theme.clone(), cwd: self.cwd.to_owned(), rows: shown, rise });
    }
}

/// Of the moves that would account for the first row, the one that leaves most rows right.
fn rise(old: &[&Row], new: &[&Row]) -> isize {
    let places = |first: Option<&&Row>, rows: &[&Row]| -> Vec<isize> {
        (0..).zip(rows).filter(|(_, row)| Some(*row) == first).map(|(place, _)| place).collect()
    };
    let right_rows = |rise: &isize| {
        let (old, new) = (&old[rise.max(&0).unsigned_abs()..], &new[rise.min(&0).unsigned_abs()..]);
        old.iter().zip(new).filter(|(old, new)| old == new).count()
    };
    let falls = places(old.first(), new).into_iter().map(|place| -place);
    places(new.first(), old).into_iter().chain(falls).chain([0]).max_by_key(right_rows).unwrap_or(0)
}
