//! The list of files, under their folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ratatui::layout::{Position, Rect};

use crate::jobs::review::notes::Marks;
use crate::text::{self, Ink, Paper, Row, Totals};
use crate::ui::transcript::line_totals;
use crate::ui::widgets::Canvas;
use crate::workspace::{ChangedFile, FileStatus, LineTotals};

#[derive(Clone, PartialEq)]
pub struct Listed {
    pub path: PathBuf,
    /// `None` for a file that is listed only for the notes in it.
    pub change: Option<ChangedFile>,
}

#[derive(Default)]
pub struct Files {
    pub all: Vec<Listed>,
    pub chosen: usize,
    rows: Vec<Entry>,
    top: usize,
    pub area: Rect,
}

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    /// The folder of the file at this index.
    Folder(usize),
    File(usize),
}

impl Listed {
    /// As notes and marks have it.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn is_seen(&self, marks: &Marks) -> bool {
        self.change.as_ref().is_some_and(|change| marks.seen.get(&self.name()) == Some(&change.fingerprint()))
    }

    pub fn totals(&self) -> Row {
        match &self.change {
            Some(change) if change.is_binary() => Row::of("binary", Ink::Muted),
            Some(ChangedFile { lines: Some(lines), .. }) if *lines != LineTotals::default() => totals(*lines),
            _ => Row::new(),
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

pub fn totals(LineTotals { added, removed }: LineTotals) -> Row {
    line_totals(Totals { added, removed })
}

impl Files {
    pub fn current(&self) -> Option<&Listed> {
        self.all.get(self.chosen)
    }

    /// The chosen file stays so, for as long as it is listed.
    pub fn set(&mut self, changes: &[ChangedFile], marks: &Marks) {
        let chosen = self.current().map(|file| file.path.clone());
        self.all = changes.iter().map(|it| Listed { path: it.path.clone(), change: Some(it.clone()) }).collect();
        let noted: BTreeSet<&str> = marks.notes.iter().map(|note| note.place.path.as_str()).collect();
        let unchanged = noted.into_iter().filter(|name| !changes.iter().any(|it| it.path.to_string_lossy() == *name));
        self.all.extend(unchanged.map(|name| Listed { path: name.into(), change: None }));
        self.all.sort_by_cached_key(|file| file.folder().as_os_str().to_owned());
        self.rows.clear();
        let mut folder = Path::new("");
        for (index, file) in self.all.iter().enumerate() {
            self.rows.extend((std::mem::replace(&mut folder, file.folder()) != folder).then_some(Entry::Folder(index)));
            self.rows.push(Entry::File(index));
        }
        let same = chosen.and_then(|path| self.position(&path));
        self.chosen = same.unwrap_or(self.chosen.min(self.all.len().saturating_sub(1)));
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        self.all.iter().position(|file| file.path == path)
    }

    /// The nearest other file that is wanted, going round the ends. The chosen one comes last.
    pub fn next(&self, is_forward: bool, is_wanted: impl Fn(&Listed) -> bool) -> Option<usize> {
        let count = self.all.len();
        let away = |steps| (self.chosen + if is_forward { steps } else { count - steps }) % count;
        (1..=count).map(away).find(|&index| is_wanted(&self.all[index]))
    }

    pub fn at(&self, place: Position) -> Option<usize> {
        let row = self.area.contains(place).then(|| self.top + usize::from(place.y - self.area.y))?;
        let (Entry::Folder(index) | Entry::File(index)) = self.rows.get(row)?;
        Some(*index)
    }

    pub fn draw(&mut self, area: Rect, canvas: &mut Canvas, marks: &Marks) {
        let (height, width) = (usize::from(area.height).max(2), usize::from(area.width));
        let chosen = self.rows.iter().position(|row| *row == Entry::File(self.chosen)).unwrap_or(0);
        self.top = self.top.clamp((chosen + 1).saturating_sub(height), chosen.saturating_sub(1));
        self.top = self.top.min(self.rows.len().saturating_sub(height));
        self.area = area;
        for (y, entry) in (0..area.height).zip(&self.rows[self.top..]) {
            let row = match *entry {
                Entry::Folder(index) => {
                    let folder = format!("{}/", self.all[index].folder().display());
                    Row::of(format!(" {}", ending(&folder, width.saturating_sub(2))), Ink::Muted)
                }
                Entry::File(index) => file_row(&self.all[index], index == self.chosen, marks, width),
            };
            canvas.row(area, y, &row);
        }
    }
}

fn file_row(file: &Listed, is_chosen: bool, marks: &Marks, width: usize) -> Row {
    let is_seen = file.is_seen(marks);
    let (letter, ink) = match file.change.as_ref().map(|change| &change.status) {
        _ if is_seen => ("✓", Ink::Success),
        Some(FileStatus::Added) => ("A", Ink::Added),
        Some(FileStatus::Deleted) => ("D", Ink::Removed),
        Some(FileStatus::Renamed { .. }) => ("R", Ink::Warning),
        Some(_) => ("M", Ink::Muted),
        None => ("·", Ink::Muted),
    };
    let style = match (is_chosen, is_seen) {
        (true, _) => Ink::Accent.bold(),
        (false, true) => Ink::Muted.into(),
        (false, false) => Ink::Text.into(),
    };
    let name = file.name();
    let mut tail = match marks.notes.iter().filter(|note| note.place.path == name).count() {
        0 => Row::new(),
        notes => Row::of(format!("●{notes}"), Ink::Accent),
    };
    let row = Row::of(format!("{letter} "), ink)
        .with(text::spell_out(&file.path.file_name().unwrap_or(file.path.as_os_str()).to_string_lossy()), style);
    // The name matters more than the totals, which the diff's heading has too.
    if tail.spans.is_empty() || row.width() + tail.width() + file.totals().width() + 5 <= width {
        tail.append(file.totals().prefixed(Row::new().padded(tail.spans.len())));
    }
    choosable(row, tail.with(" ", Ink::Text), is_chosen, width)
}

/// A row of a list, with its tail at the right edge.
pub fn choosable(row: Row, tail: Row, is_chosen: bool, width: usize) -> Row {
    let mut row = row.prefixed(Row::of(if is_chosen { "❯ " } else { "  " }, Ink::Accent)).with_right(tail, width);
    if is_chosen {
        row.spans.iter_mut().for_each(|span| span.style.paper = Paper::Surface);
        row.fill = Paper::Surface;
    }
    row
}

/// As much of the end of a path as fits.
pub fn ending(path: &str, width: usize) -> String {
    let path = text::spell_out(path);
    if text::width(&path) <= width {
        return path.into_owned();
    }
    let fitting = path.char_indices().map(|(at, _)| &path[at..]).find(|rest| text::width(rest) < width);
    format!("…{}", fitting.unwrap_or_default())
}
