//! The keys of the present context, as many as fit.

use crate::text::{Ink, Row};

/// The most useful first.
#[derive(Clone, Debug, Default)]
pub struct Hints(pub Vec<(String, &'static str)>);

impl Hints {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with(mut self, key: impl Into<String>, action: &'static str) -> Self {
        self.0.push((key.into(), action));
        self
    }

    pub fn row(&self, width: usize) -> Row {
        let mut row = Row::new();
        for (key, action) in &self.0 {
            let gap = if row.spans.is_empty() { "" } else { "  " };
            let hint = Row::of(gap, Ink::Muted).with(key, Ink::Text).with(format!(" {action}"), Ink::Muted);
            if row.width() + hint.width() <= width {
                row.append(hint);
            }
        }
        row
    }
}
