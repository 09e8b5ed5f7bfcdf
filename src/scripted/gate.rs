//! Holding a stream until a test is ready, in place of a sleep.

use std::sync::{Arc, OnceLock};

/// Closed at first, and open for good once opened. Clones are the same gate.
#[derive(Clone, Default)]
pub struct Gate(Arc<OnceLock<()>>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.get_or_init(|| ());
    }

    pub(super) fn wait(&self) {
        self.0.wait();
    }
}
