use std::io;
use std::path::PathBuf;

use rusqlite::ErrorCode;

/// Why the store could not do something. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot keep Quire's store in {}: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error("the store was written by a newer Quire (format {found}; this one reads up to {known}). Upgrade Quire")]
    Newer { found: u32, known: u32 },
    #[error("Quire's store is damaged ({0}). The next start sets it aside and begins a new one")]
    Damaged(rusqlite::Error),
    #[error("cannot use Quire's store: {0}")]
    Database(rusqlite::Error),
    #[error("the {kind} record {key:?} in Quire's store has the wrong form: {cause}")]
    Record { kind: String, key: String, cause: serde_json::Error },
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error),
            _ => Self::Database(error),
        }
    }
}
