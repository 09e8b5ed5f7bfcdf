//! Builds the index of a diff from `@@` hunks, and shows whatever else it is given.

use super::index::{Index, Stretch};
use super::{Hunk, LineKind};
use crate::text::document::{line_ranges, without_ending};

/// What git writes above the first hunk.
const FILE_HEADERS: [&str; 4] = ["diff --git ", "index ", "--- ", "+++ "];
/// What Codex writes below the last hunk of a file that it moves.
const MOVE_TRAILER: &str = "Moved to: ";

/// `text` must end in a newline.
pub(super) fn index(text: &str) -> Index {
    let mut index = Index::default();
    let has_header = text.starts_with("@@") || text.contains("\n@@");
    // How many more lines of each side the header has promised.
    let mut promised = [0u32; 2];
    for range in line_ranges(text) {
        let line = without_ending(&text[range.clone()]);
        let (kind, sign) = match line.bytes().next() {
            _ if line.starts_with("@@") => {
                let header = header(line);
                promised = header.map_or([0, 0], |sides| sides.map(|(_, length)| length));
                // The number of an empty side is that of the line before it.
                start_hunk(
                    &mut index,
                    header.map(|sides| sides.map(|(first, length)| first.saturating_add((length == 0).into()))),
                );
                continue;
            }
            _ if has_header && index.hunks.is_empty() && FILE_HEADERS.iter().any(|start| line.starts_with(start)) => {
                continue;
            }
            _ if promised == [0, 0] && (line.is_empty() || line.starts_with(MOVE_TRAILER)) => continue,
            Some(b'\\') if line.starts_with("\\ ") => {
                drop_last_ending(&mut index, text);
                continue;
            }
            Some(b'+') => (LineKind::Added, 1),
            Some(b'-') => (LineKind::Removed, 1),
            Some(b' ') => (LineKind::Context, 1),
            _ => (LineKind::Context, 0),
        };
        if index.hunks.is_empty() {
            start_hunk(&mut index, None);
        }
        for side in sides(kind) {
            promised[side] = promised[side].saturating_sub(1);
        }
        push_line(&mut index, kind, range.start + sign..range.end);
    }
    index
}

fn sides(kind: LineKind) -> std::ops::Range<usize> {
    match kind {
        LineKind::Removed => 0..1,
        LineKind::Added => 1..2,
        LineKind::Context => 0..2,
        LineKind::Gap => 0..0,
    }
}

/// The first number and the length of each side.
fn header(line: &str) -> Option<[(u32, u32); 2]> {
    let mut words = line.split(' ').skip(1);
    let mut side = |sign| {
        let word = words.next()?.strip_prefix(sign)?;
        let (first, length) = word.split_once(',').unwrap_or((word, "1"));
        Some((first.parse().ok()?, length.parse().ok()?))
    };
    Some([side('-')?, side('+')?])
}

fn start_hunk(index: &mut Index, first_numbers: Option<[u32; 2]>) {
    let first_lines = index.lines.each_ref().map(Vec::len);
    let [old, new] = first_numbers.unwrap_or_default();
    if let Some(before) = index.hunks.last() {
        let hidden = if before.old.start == 0 { 0 } else { old.saturating_sub(before.old.end) };
        index.push(LineKind::Gap, first_lines, hidden as usize);
    }
    index.stretches.push(Stretch { first_lines, first_numbers });
    index.hunks.push(Hunk { pieces: index.entries.len()..index.entries.len(), old: old..old, new: new..new });
}

fn push_line(index: &mut Index, kind: LineKind, text: std::ops::Range<usize>) {
    let before = index.lines.each_ref().map(Vec::len);
    let follows_change =
        index.entries.last().is_some_and(|last| matches!(last.kind, LineKind::Added | LineKind::Removed));
    index.push(kind, before, 0);
    for side in sides(kind) {
        index.lines[side].push(text.clone());
    }
    let after = index.lines.each_ref().map(Vec::len);
    match index.changes.last_mut() {
        _ if kind == LineKind::Context => {}
        Some([removed, added]) if follows_change => [removed.end, added.end] = after,
        _ => index.changes.push([before[0]..after[0], before[1]..after[1]]),
    }
    if let Some(hunk) = index.hunks.last_mut() {
        hunk.pieces.end += 1;
        hunk.old.end = hunk.old.end.saturating_add((after[0] > before[0]).into());
        hunk.new.end = hunk.new.end.saturating_add((after[1] > before[1]).into());
    }
}

/// Acts on `\ No newline at end of file`.
fn drop_last_ending(index: &mut Index, text: &str) {
    for side in index.entries.last().map_or(0..0, |last| sides(last.kind)) {
        if let Some(line) = index.lines[side].last_mut() {
            line.end -= usize::from(text[line.clone()].ends_with('\n'));
        }
    }
}
