//! The entries of a thread, in order.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::Entry;

/// An entry's number. It never changes: older history gets numbers below those in use.
pub type Seq = i64;

#[derive(Default)]
pub struct Transcript {
    /// Boxed, or growing to hold 100,000 would stall several frames.
    entries: VecDeque<Box<Entry>>,
    first: Seq,
    /// By turn, since some providers give the same ids to the items of every turn.
    by_turn: HashMap<String, HashMap<String, Seq>>,
}

impl Transcript {
    pub fn range(&self) -> Range<Seq> {
        self.first..self.first + self.entries.len() as Seq
    }

    pub fn get(&self, seq: Seq) -> Option<&Entry> {
        self.entries.get(usize::try_from(seq - self.first).ok()?).map(Box::as_ref)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Seq, &Entry)> {
        let first = self.first;
        self.entries.iter().enumerate().map(move |(index, entry)| (first + index as Seq, &**entry))
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn has_turns(&self) -> bool {
        !self.by_turn.is_empty()
    }

    pub fn has_turn(&self, turn: &str) -> bool {
        self.by_turn.contains_key(turn)
    }

    pub fn find(&self, turn: &str, id: &str) -> Option<Seq> {
        self.by_turn.get(turn)?.get(id).copied()
    }

    /// The entries of one turn, in order.
    pub fn of_turn(&self, turn: &str) -> Vec<(Seq, &Entry)> {
        let mut numbers: Vec<Seq> = self.by_turn.get(turn).into_iter().flat_map(HashMap::values).copied().collect();
        numbers.sort_unstable();
        numbers.into_iter().filter_map(|seq| Some((seq, self.get(seq)?))).collect()
    }

    pub(super) fn get_mut(&mut self, seq: Seq) -> Option<&mut Entry> {
        self.entries.get_mut(usize::try_from(seq - self.first).ok()?).map(Box::as_mut)
    }

    pub(super) fn find_mut(&mut self, turn: &str, id: &str) -> Option<&mut Entry> {
        self.get_mut(self.find(turn, id)?)
    }

    pub(super) fn push(&mut self, entry: Entry) -> Seq {
        let seq = self.range().end;
        self.index(seq, &entry);
        self.entries.push_back(entry.into());
        seq
    }

    /// Puts the entry in the place of the one with its turn and id, or else at the end.
    pub(super) fn put(&mut self, entry: Entry) -> Seq {
        match self.find(&entry.turn, &entry.id) {
            Some(seq) => {
                *self.entries[(seq - self.first) as usize] = entry;
                seq
            }
            None => self.push(entry),
        }
    }

    pub(super) fn push_front(&mut self, entry: Entry) {
        self.first -= 1;
        self.index(self.first, &entry);
        self.entries.push_front(entry.into());
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }

    fn index(&mut self, seq: Seq, entry: &Entry) {
        if !entry.turn.is_empty() {
            self.by_turn.entry(entry.turn.clone()).or_default().insert(entry.id.clone(), seq);
        }
    }
}
