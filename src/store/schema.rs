//! The format of the file. Its version is SQLite's `user_version`: the number of migrations applied.

use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::StoreError;

/// Append only. `tests/fixtures/store-v1.sql` must keep opening.
pub(super) const MIGRATIONS: &[&str] = &["
    CREATE TABLE records (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        UNIQUE (kind, key)
    ) STRICT;
    CREATE TABLE history (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        text TEXT NOT NULL
    ) STRICT;
"];

/// Applies the migrations that the database lacks, all or none. A newer format is refused without a write.
pub(super) fn migrate(connection: &Connection, migrations: &[&str]) -> Result<(), StoreError> {
    let known = migrations.len() as u32;
    let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if found > known {
        return Err(StoreError::Newer { found, known });
    }
    if found < known {
        let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
        for migration in &migrations[found as usize..] {
            transaction.execute_batch(migration)?;
        }
        transaction.pragma_update(None, "user_version", known)?;
        transaction.commit()?;
    }
    Ok(())
}
