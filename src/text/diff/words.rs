//! Finds the words that changed within a line. Lines are paired first, so that unrelated ones stay calm.

use std::collections::HashMap;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::index::{Entry, Side};
use super::{Diff, LineKind};

/// Lines are paired within windows of this many, so that a huge change costs only what is in view.
const WINDOW_LINES: usize = 32;
/// How many added lines are tried for each removed one.
const CANDIDATES: usize = 6;
/// Comparing words takes time quadratic in the worst case, so longer lines are left alone.
const MAX_LINE_BYTES: usize = 500;
/// Lines that share less of their text than this are not versions of each other.
const MIN_SHARED_PERCENT: usize = 50;

/// By change and window: for each side and line, the bytes to stress.
pub(super) type Stresses = HashMap<(usize, usize), [Vec<Ranges>; 2]>;
type Ranges = Vec<Range<usize>>;

/// The changed bytes of an entry's line, which may take in its ending.
pub(super) fn changed(diff: &Diff, entry: &Entry) -> Ranges {
    if entry.kind == LineKind::Context {
        return Vec::new();
    }
    let (changes, side) = (&diff.index().changes, entry.side() as usize);
    let change = changes.partition_point(|change| change[side].end <= entry.line());
    if changes[change].iter().any(Range::is_empty) {
        return Vec::new();
    }
    let line = entry.line() - changes[change][side].start;
    let window = line / WINDOW_LINES;
    let mut stresses = diff.stresses.borrow_mut();
    let sides = stresses.entry((change, window)).or_insert_with(|| {
        pair([Side::Old, Side::New].map(|side| {
            let lines = changes[change][side as usize].clone().skip(window * WINDOW_LINES).take(WINDOW_LINES);
            lines.map(|line| words(diff.side_line(side, line))).collect()
        }))
    });
    sides[side][line % WINDOW_LINES].clone()
}

/// Pairs each removed line with the most similar of the next added ones, keeping their order.
fn pair([removed, added]: [Vec<Vec<&str>>; 2]) -> [Vec<Ranges>; 2] {
    let (mut old_ranges, mut new_ranges) = (vec![Vec::new(); removed.len()], vec![Vec::new(); added.len()]);
    let mut next = 0;
    for (line, old) in removed.iter().enumerate() {
        // Where both sides are equally long, the line in the same place is nearly always the partner.
        let in_place =
            (removed.len() == added.len() && line >= next).then(|| Some((line, compare(old, &added[line])?)));
        let best = in_place.flatten().or_else(|| {
            let candidates = (next..added.len()).take(CANDIDATES).rev();
            candidates
                .filter_map(|line| Some((line, compare(old, &added[line])?)))
                .max_by_key(|(_, (shared, _))| *shared)
        });
        if let Some((partner, (_, [old, new]))) = best {
            (old_ranges[line], new_ranges[partner], next) = (old, new, partner + 1);
        }
    }
    [old_ranges, new_ranges]
}

/// The percentage that two lines share and the bytes in which they differ, if they are similar enough.
fn compare(old: &[&str], new: &[&str]) -> Option<(usize, [Ranges; 2])> {
    if old.is_empty() || new.is_empty() {
        return None;
    }
    let mut ranges = [Ranges::new(), Ranges::new()];
    let (mut offsets, mut word_ends) = ([0, 0], [0, 0]);
    let (mut shared, mut total) = (0, 0);
    for step in capture_diff_slices(Algorithm::Myers, old, new) {
        for (side, words) in [&old[step.old_range()], &new[step.new_range()]].into_iter().enumerate() {
            let start = offsets[side];
            offsets[side] += words.iter().map(|word| word.len()).sum::<usize>();
            let weight: usize = words.iter().map(|word| word.trim().len()).sum();
            total += weight;
            match ranges[side].last_mut() {
                _ if step.tag() == DiffTag::Equal => {
                    shared += weight;
                    // A space or a single mark between two changes is stressed with them, which is easier to read.
                    word_ends[side] = if weight > 1 { offsets[side] } else { word_ends[side] };
                }
                _ if words.is_empty() => {}
                Some(last) if last.end > word_ends[side] => last.end = offsets[side],
                _ => ranges[side].push(start..offsets[side]),
            }
        }
    }
    let percent = (shared * 100).checked_div(total).unwrap_or(100);
    (percent >= MIN_SHARED_PERCENT).then_some((percent, ranges))
}

/// Names and numbers whole, and every other character by itself. None for a line that is too long.
fn words(line: &str) -> Vec<&str> {
    let mut rest = if line.len() > MAX_LINE_BYTES { "" } else { line };
    let next_word = || {
        let name = rest.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(name.max(rest.chars().next()?.len_utf8()));
        Some(word)
    };
    std::iter::from_fn(next_word).collect()
}
