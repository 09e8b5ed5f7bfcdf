//! What is Quire's own, in one SQLite file that several processes use at once.
//!
//! Features keep JSON records under a kind and a key, so a new feature needs no new table.

mod error;
mod file;
mod history;
mod records;
mod schema;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use error::StoreError;
use file::StoreFile;
pub use history::HistoryKind;

/// A connection to the store. Each thread of execution opens its own.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
    file: Option<StoreFile>,
    set_aside: Option<PathBuf>,
}

impl Store {
    /// Opens the store in `state_dir`, creating both if need be.
    ///
    /// A damaged store is set aside and an empty one takes its place. One from a newer Quire is refused untouched.
    pub fn open(state_dir: &Path) -> Result<Self, StoreError> {
        let file = StoreFile::in_folder(state_dir);
        let (connection, set_aside) = file.open()?;
        Ok(Self { connection, file: Some(file), set_aside })
    }

    /// A store that lasts as long as this value, for when the file cannot be used.
    pub fn in_memory() -> Self {
        let connection = Connection::open_in_memory().expect("an in-memory database needs only memory");
        schema::migrate(&connection, schema::MIGRATIONS).expect("the migrations apply to an empty database");
        Self { connection, file: None, set_aside: None }
    }

    /// Where this opening moved a damaged store, if it found one.
    pub fn set_aside(&self) -> Option<&Path> {
        self.set_aside.as_deref()
    }

    /// Every query goes through here, so that damage too deep to see at opening is noticed.
    fn run<T>(&self, work: impl FnOnce(&Connection) -> Result<T, StoreError>) -> Result<T, StoreError> {
        work(&self.connection).inspect_err(|error| {
            if let (StoreError::Damaged(_), Some(file)) = (error, &self.file) {
                file.mark_damaged();
            }
        })
    }

    /// Takes the write lock first, so that no other process writes between a read and what follows from it.
    fn run_atomically<T>(&self, work: impl FnOnce(&Connection) -> Result<T, StoreError>) -> Result<T, StoreError> {
        self.run(|connection| {
            let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }
}
