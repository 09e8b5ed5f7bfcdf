//! Holding a stream until a test is ready, in place of a sleep.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Closed at first, and open for good once opened. Clones are the same gate.
#[derive(Clone, Default)]
pub struct Gate(Arc<OnceLock<Instant>>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.get_or_init(Instant::now);
    }

    pub fn opened_at(&self) -> Option<Instant> {
        self.0.get().copied()
    }

    pub(super) fn wait(&self) {
        self.0.wait();
    }
}
