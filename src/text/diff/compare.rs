//! Builds the index of a diff from both whole texts.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::index::{Change, Index, Stretch};
use super::{Hunk, LineKind, hunks};
use crate::text::document::line_ranges;

/// Unchanged lines on either side of a change, as in git.
pub(super) const CONTEXT_LINES: usize = 3;
/// After this the comparison settles for a diff that is right, but longer than it need be.
const COMPARISON_TIME: Duration = Duration::from_millis(200);

pub(super) fn index(texts: &[String; 2], hunks_text: &str) -> Index {
    let ranges = texts.each_ref().map(|text| line_ranges(text).collect::<Vec<_>>());
    let lines = [0, 1].map(|side| ranges[side].iter().map(|line| &texts[side][line.clone()]).collect::<Vec<_>>());
    let changes = given_changes(&lines, hunks_text).unwrap_or_else(|| find_changes(&lines));
    let whole = Stretch { first_lines: [0, 0], first_numbers: Some([1, 1]) };
    let mut index = Index { lines: ranges, stretches: vec![whole], ..Index::default() };
    let mut done = [0, 0];
    // A gap of one line would save nothing.
    for hunk in changes.chunk_by(|before, after| after[0].start - before[0].end <= 2 * CONTEXT_LINES + 1) {
        let unchanged = hunk[0][0].start - done[0];
        push_gap(&mut index, &mut done, unchanged.saturating_sub(CONTEXT_LINES));
        let (first_piece, first_lines) = (index.entries.len(), done);
        for [removed, added] in hunk {
            push_context(&mut index, &mut done, removed.start);
            removed.clone().for_each(|line| index.push(LineKind::Removed, [line, added.start], 0));
            added.clone().for_each(|line| index.push(LineKind::Added, [removed.end, line], 0));
            done = [removed.end, added.end];
        }
        let end = lines[0].len().min(done[0] + CONTEXT_LINES);
        push_context(&mut index, &mut done, end);
        let [old, new] = [0, 1].map(|side| first_lines[side] as u32 + 1..done[side] as u32 + 1);
        index.hunks.push(Hunk { pieces: first_piece..index.entries.len(), old, new });
    }
    if !changes.is_empty() {
        let rest = lines[0].len() - done[0];
        push_gap(&mut index, &mut done, rest);
    }
    Index { changes, ..index }
}

fn push_context(index: &mut Index, done: &mut [usize; 2], old_end: usize) {
    while done[0] < old_end {
        index.push(LineKind::Context, *done, 0);
        *done = done.map(|line| line + 1);
    }
}

fn push_gap(index: &mut Index, done: &mut [usize; 2], hidden: usize) {
    if hidden <= 1 {
        return push_context(index, done, done[0] + hidden);
    }
    index.push(LineKind::Gap, *done, hidden);
    *done = done.map(|line| line + hidden);
}

fn find_changes([old, new]: &[Vec<&str>; 2]) -> Vec<Change> {
    let steps = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + COMPARISON_TIME));
    let mut changes = Vec::new();
    let mut done = [0, 0];
    for run in steps.chunk_by(|left, right| (left.tag() == DiffTag::Equal) == (right.tag() == DiffTag::Equal)) {
        let start = done;
        for step in run {
            done = [done[0] + step.old_range().len(), done[1] + step.new_range().len()];
        }
        if run[0].tag() != DiffTag::Equal {
            changes.push([start[0]..done[0], start[1]..done[1]]);
        }
    }
    changes
}

/// The changes that the hunks name, if everything outside them is the same in both texts.
fn given_changes([old, new]: &[Vec<&str>; 2], hunks_text: &str) -> Option<Vec<Change>> {
    let given = hunks::index(hunks_text);
    let mut changes = Vec::new();
    let mut done = [0, 0];
    for change in &given.changes {
        let begun = given
            .stretches
            .partition_point(|stretch| (0..2).all(|side| stretch.first_lines[side] <= change[side].start));
        let stretch = &given.stretches[begun.checked_sub(1)?];
        let numbers = stretch.first_numbers?;
        let [removed, added] = [0, 1].map(|side| {
            let start = (numbers[side] as usize).saturating_sub(1) + change[side].start - stretch.first_lines[side];
            start..start + change[side].len()
        });
        if old.get(done[0]..removed.start)? != new.get(done[1]..added.start)? {
            return None;
        }
        done = [removed.end, added.end];
        changes.push([removed, added]);
    }
    (old.get(done[0]..)? == new.get(done[1]..)?).then_some(changes)
}
