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

    pub fn open(&mut self, entry: Seq) {
        if !self.is_open(entry) {
            self.toggle(entry);
        }
    }

    /// Says whether all are now open.
    pub fn toggle_all(&mut self) -> bool {
        *self = Self { all_open: !self.all_open, exceptions: HashSet::new() };
        self.all_open
    }
}
