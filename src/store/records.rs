//! JSON values under a kind and a key, such as `THREAD` or `THREAD/TURN`.

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, StoreError};

/// No UTF-8 text holds the byte FF, so this range is exactly the keys that start with `?2`.
const UNDER_PREFIX: &str = "kind = ?1 AND key >= ?2 AND key < ?2 || x'ff'";
const ID_LENGTH: u32 = uuid::fmt::Hyphenated::LENGTH as u32;

impl Store {
    /// Adds or replaces a record. A replaced one keeps its place in [`Store::list`].
    pub fn put(&self, kind: &str, key: &str, value: &(impl Serialize + ?Sized)) -> Result<(), StoreError> {
        self.run(|connection| write(connection, kind, key, value))
    }

    pub fn get<T: DeserializeOwned>(&self, kind: &str, key: &str) -> Result<Option<T>, StoreError> {
        self.run(|connection| read(connection, kind, key))
    }

    pub fn remove(&self, kind: &str, key: &str) -> Result<(), StoreError> {
        self.run(|connection| delete(connection, kind, key))
    }

    /// Removes the records of every kind whose key starts with one of these ids of threads and turns.
    pub fn forget(&self, ids: &[String]) -> Result<(), StoreError> {
        let remove = "DELETE FROM records WHERE substr(key, 1, ?1) IN (SELECT value FROM json_each(?2))";
        let ids = serde_json::Value::from(ids).to_string();
        self.run(|connection| Ok(connection.execute(remove, (ID_LENGTH, ids)).map(drop)?))
    }

    /// Gets and removes a record in one step, so that only one process ever gets it.
    pub fn take<T: DeserializeOwned>(&self, kind: &str, key: &str) -> Result<Option<T>, StoreError> {
        self.run_atomically(|connection| {
            let value = read(connection, kind, key)?;
            delete(connection, kind, key)?;
            Ok(value)
        })
    }

    /// Replaces a record by what `change` makes of it, with no other write in between, and gives the new value.
    pub fn update<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        key: &str,
        change: impl FnOnce(Option<T>) -> T,
    ) -> Result<T, StoreError> {
        self.run_atomically(|connection| {
            let value = change(read(connection, kind, key)?);
            write(connection, kind, key, &value)?;
            Ok(value)
        })
    }

    /// The records whose key starts with `key_prefix`, with their whole keys, in order of first insertion.
    pub fn list<T: DeserializeOwned>(&self, kind: &str, key_prefix: &str) -> Result<Vec<(String, T)>, StoreError> {
        self.run(|connection| {
            connection
                .prepare(&format!("SELECT key, value FROM records WHERE {UNDER_PREFIX} ORDER BY id"))?
                .query_and_then([kind, key_prefix], |row| {
                    let key: String = row.get(0)?;
                    let value = decode(kind, &key, &row.get::<_, String>(1)?)?;
                    Ok((key, value))
                })?
                .collect()
        })
    }
}

fn read<T: DeserializeOwned>(connection: &Connection, kind: &str, key: &str) -> Result<Option<T>, StoreError> {
    let json: Option<String> = connection
        .query_row("SELECT value FROM records WHERE kind = ?1 AND key = ?2", [kind, key], |row| row.get(0))
        .optional()?;
    json.map(|json| decode(kind, key, &json)).transpose()
}

fn write(connection: &Connection, kind: &str, key: &str, value: &(impl Serialize + ?Sized)) -> Result<(), StoreError> {
    let json = serde_json::to_string(value).map_err(|cause| wrong_form(kind, key, cause))?;
    connection.execute(
        "INSERT INTO records (kind, key, value) VALUES (?1, ?2, ?3) ON CONFLICT (kind, key) DO UPDATE SET value = ?3",
        [kind, key, &json],
    )?;
    Ok(())
}

fn delete(connection: &Connection, kind: &str, key: &str) -> Result<(), StoreError> {
    connection.execute("DELETE FROM records WHERE kind = ?1 AND key = ?2", [kind, key])?;
    Ok(())
}

fn decode<T: DeserializeOwned>(kind: &str, key: &str, json: &str) -> Result<T, StoreError> {
    serde_json::from_str(json).map_err(|cause| wrong_form(kind, key, cause))
}

fn wrong_form(kind: &str, key: &str, cause: serde_json::Error) -> StoreError {
    StoreError::Record { kind: kind.to_owned(), key: key.to_owned(), cause }
}
