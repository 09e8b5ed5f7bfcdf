//! What the user sent before, for recall in the composer.

use rusqlite::params;

use super::{Store, StoreError};

/// Entries kept of each kind: weeks of daily use, and still quick to load and search.
pub(super) const MAX_ENTRIES: u32 = 1000;
/// Text kept of each kind. A history is loaded whole, so large pastes must not pile up. The newest entry always stays.
pub(super) const MAX_BYTES: u32 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HistoryKind {
    Prompt,
    Shell,
}

impl HistoryKind {
    fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Shell => "shell",
        }
    }
}

impl Store {
    /// Adds an entry, unless it repeats the last one, and forgets the oldest beyond the limits.
    pub fn remember(&self, kind: HistoryKind, text: &str) -> Result<(), StoreError> {
        self.run_atomically(|connection| {
            connection.execute(
                "INSERT INTO history (kind, text) SELECT ?1, ?2
                 WHERE ?2 IS NOT (SELECT text FROM history WHERE kind = ?1 ORDER BY id DESC LIMIT 1)",
                [kind.name(), text],
            )?;
            connection.execute(
                "DELETE FROM history WHERE id IN (
                     SELECT id FROM (
                         SELECT id, count(*) OVER newest AS entries, sum(size) OVER newest AS bytes
                         FROM (SELECT id, octet_length(text) AS size FROM history WHERE kind = ?1)
                         WINDOW newest AS (ORDER BY id DESC)
                     ) WHERE entries > ?2 OR (entries > 1 AND bytes > ?3)
                 )",
                params![kind.name(), MAX_ENTRIES, MAX_BYTES],
            )?;
            Ok(())
        })
    }

    /// Oldest first.
    pub fn history(&self, kind: HistoryKind) -> Result<Vec<String>, StoreError> {
        self.run(|connection| {
            connection
                .prepare("SELECT text FROM history WHERE kind = ?1 ORDER BY id")?
                .query_and_then([kind.name()], |row| Ok(row.get(0)?))?
                .collect()
        })
    }
}
