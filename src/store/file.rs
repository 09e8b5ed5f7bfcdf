//! The store on disk: creating it in private, opening it beside other processes, and setting it aside.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::{StoreError, schema};

const DATABASE: &str = "store.sqlite";
const OPENING_LOCK: &str = "store.lock";
const DAMAGE_MARK: &str = "store.damaged";

/// Writes take well under a millisecond, so only a stuck process makes another wait this long.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// Records are small and seldom read twice, so SQLite's default of 2 MiB would be wasted.
const PAGE_CACHE_KIB: i32 = 128;

#[derive(Debug)]
pub(super) struct StoreFile {
    folder: PathBuf,
}

impl StoreFile {
    pub(super) fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// Gives the connection, and where a damaged store was moved.
    pub(super) fn open(&self) -> Result<(Connection, Option<PathBuf>), StoreError> {
        let _lock = self.lock().map_err(|cause| self.unusable(cause))?;
        match self.connect() {
            Ok(connection) if self.confirms_damage(&connection) => keep_log_on_close(&connection, true)?,
            Ok(connection) => return Ok((connection, None)),
            Err(StoreError::Damaged(_)) => {}
            Err(StoreError::Database(cause)) => return Err(self.unusable(io::Error::other(cause))),
            Err(error) => return Err(error),
        }
        let moved_to = self.move_aside().map_err(|cause| self.unusable(cause))?;
        Ok((self.connect()?, Some(moved_to)))
    }

    /// Has the next opening check every page, which would be too slow to do at each start.
    pub(super) fn mark_damaged(&self) {
        // The caller is already reporting the damage, and the next query to meet it tries again.
        let _ = private_file().create(true).open(self.folder.join(DAMAGE_MARK));
    }

    /// The mark alone is no proof: it may come from a process that still has an earlier, damaged file open.
    fn confirms_damage(&self, connection: &Connection) -> bool {
        if fs::remove_file(self.folder.join(DAMAGE_MARK)).is_err() {
            return false;
        }
        match connection.pragma_query_value(None, "integrity_check", |row| row.get::<_, String>(0)) {
            Ok(verdict) => verdict != "ok",
            Err(error) => matches!(error.into(), StoreError::Damaged(_)),
        }
    }

    /// One process at a time opens the store: SQLite's own locks cover neither the switch to WAL nor a rename.
    fn lock(&self) -> io::Result<File> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        make_private(&self.folder)?;
        let lock = private_file().create(true).open(self.folder.join(OPENING_LOCK))?;
        lock.lock()?;
        Ok(lock)
    }

    fn connect(&self) -> Result<Connection, StoreError> {
        let path = self.folder.join(DATABASE);
        // SQLite gives its log the database's mode. Only a new file is opened here, because closing a descriptor
        // drops every lock that this process's other connections hold on the file.
        match private_file().create_new(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => make_private(&path),
            created => created.map(drop),
        }
        .map_err(|cause| self.unusable(cause))?;

        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&path, flags)?;
        if connection.is_readonly(MAIN_DB)? {
            return Err(self.unusable(ErrorKind::PermissionDenied.into()));
        }
        keep_log_on_close(&connection, true)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        schema::migrate(&connection, schema::MIGRATIONS)?;
        connection.pragma_update(None, "journal_mode", "wal")?;
        // With WAL this survives a killed process, and a write does not wait for the disk.
        connection.pragma_update(None, "synchronous", "normal")?;
        connection.pragma_update(None, "cache_size", -PAGE_CACHE_KIB)?;
        keep_log_on_close(&connection, false)?;
        Ok(connection)
    }

    /// Renames the database and its log together, so that SQLite's tools can still recover from them.
    fn move_aside(&self) -> io::Result<PathBuf> {
        let name = (1..u32::MAX)
            .map(|number| format!("store-damaged-{number}.sqlite"))
            .find(|name| !self.folder.join(name).exists())
            .ok_or(ErrorKind::AlreadyExists)?;
        for suffix in ["-wal", "-shm", "-journal", ""] {
            let from = self.folder.join(format!("{DATABASE}{suffix}"));
            if from.exists() {
                fs::rename(from, self.folder.join(format!("{name}{suffix}")))?;
            }
        }
        Ok(self.folder.join(name))
    }

    fn unusable(&self, cause: io::Error) -> StoreError {
        StoreError::Folder { folder: self.folder.clone(), cause }
    }
}

/// Closing normally folds the log into the database, which must not happen to a damaged or newer one.
fn keep_log_on_close(connection: &Connection, keep: bool) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep).map(drop)
}

fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.write(true).mode(0o600);
    options
}

fn make_private(path: &Path) -> io::Result<()> {
    let mode = fs::metadata(path)?.permissions().mode();
    if mode & 0o077 == 0 { Ok(()) } else { fs::set_permissions(path, Permissions::from_mode(mode & 0o700)) }
}
