//! Which entries are shown whole.

use std::collections::HashSet;

use crate::conversation::Seq;

#[derive(Default)]
pub struct Folds {
    all_open: bool,
    /// The entries that are the other way.
    exceptions: HashSet<Seq>,
}

impl Folds {
    pub fn is_open(&self, entry: Seq) -> bool {
        self.all_open != self.exceptions.contains(&entry)
    }

    pub fn toggle(&mut self, entry: Seq) {
        if !self.exceptions.remove(&entry) {
            self.exceptions.insert(entry);
        }
    }

    /// Says whether it was folded.
    pub fn open(&mut self, entry: Seq) -> bool {
        let was_folded = !self.is_open(entry);
        if was_folded {
            self.toggle(entry);
        }
        was_folded
    }

    /// Says whether all are now open.
    pub fn toggle_all(&mut self) -> bool {
        *self = Self { all_open: !self.all_open, exceptions: HashSet::new() };
        self.all_open
    }
}
