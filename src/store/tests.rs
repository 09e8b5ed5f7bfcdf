use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Barrier;
use std::thread;

use tempfile::tempdir;

use super::HistoryKind::{Prompt, Shell};
use super::*;

fn keys(store: &Store, prefix: &str) -> Vec<String> {
    store.list::<u32>("note", prefix).unwrap().into_iter().map(|(key, _)| key).collect()
}

/// Runs `work` on eight connections that all start to open at the same moment.
fn race<T: Send>(folder: &Path, work: impl Fn(Store) -> T + Sync) -> Vec<T> {
    let start = Barrier::new(8);
    let run = || {
        start.wait();
        work(Store::open(folder).unwrap())
    };
    thread::scope(|scope| [(); 8].map(|()| scope.spawn(run)).map(|runner| runner.join().unwrap()).into())
}

#[test]
fn records_outlive_the_connection_and_kinds_are_separate() {
    let folder = tempdir().unwrap();
    Store::open(folder.path()).unwrap().put("draft", "t", "it's \0 here").unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.remove("policy", "t").unwrap();
    assert_eq!(store.get::<String>("draft", "t").unwrap().unwrap(), "it's \0 here");
    assert_eq!(store.get::<String>("policy", "t").unwrap(), None);
    store.remove("draft", "t").unwrap();
    assert_eq!(store.get::<String>("draft", "t").unwrap(), None);
    assert_eq!(store.set_aside(), None);
}

#[test]
fn a_list_is_in_order_of_first_insertion_and_a_prefix_is_plain_text() {
    let store = Store::in_memory();
    for key in ["a/2", "a/1", "A/3", "a%", "a/\u{10ffff}", "b", "a/2"] {
        store.put("note", key, &1).unwrap();
    }
    assert_eq!(keys(&store, "a/"), ["a/2", "a/1", "a/\u{10ffff}"]);
    assert_eq!(keys(&store, "a%"), ["a%"]);
    assert!(keys(&store, "_").is_empty());
}

#[test]
fn a_record_of_the_wrong_form_is_named_and_kept() {
    let store = Store::in_memory();
    store.put("draft", "t", "words").unwrap();
    assert!(store.take::<u32>("draft", "t").unwrap_err().to_string().starts_with("the draft record \"t\""));
    assert_eq!(store.take::<String>("draft", "t").unwrap().unwrap(), "words");
}

#[test]
fn racing_first_openings_lose_no_update_and_only_one_takes() {
    let folder = tempdir().unwrap();
    let state = folder.path().join("new/state");
    race(&state, |store| {
        for _ in 0..20 {
            store.update("count", "", |count: Option<u32>| count.unwrap_or(0) + 1).unwrap();
        }
    });
    let taken = race(&state, |store| store.take::<u32>("count", "").unwrap());
    assert_eq!(taken.into_iter().flatten().collect::<Vec<_>>(), [160]);
}

#[test]
fn history_skips_repeats_and_keeps_kinds_apart() {
    let store = Store::in_memory();
    for (kind, text) in [(Prompt, "a"), (Shell, "a"), (Prompt, "a"), (Prompt, "b"), (Prompt, "a")] {
        store.remember(kind, text).unwrap();
    }
    assert_eq!(store.history(Prompt).unwrap(), ["a", "b", "a"]);
    assert_eq!(store.history(Shell).unwrap(), ["a"]);
}

#[test]
fn history_forgets_the_oldest_beyond_its_limits() {
    let store = Store::in_memory();
    for number in 0..history::MAX_ENTRIES {
        store.connection.execute("INSERT INTO history (kind, text) VALUES ('prompt', ?1)", [number]).unwrap();
    }
    store.remember(Shell, "ls").unwrap();
    store.remember(Prompt, "newest").unwrap();
    let entries = store.history(Prompt).unwrap();
    assert_eq!((entries.len(), entries[0].as_str()), (history::MAX_ENTRIES as usize, "1"));

    let huge = "x".repeat(history::MAX_BYTES as usize + 1);
    store.remember(Prompt, &huge).unwrap();
    assert!(store.history(Prompt).unwrap() == [huge]);
    assert_eq!(store.history(Shell).unwrap(), ["ls"]);
}

#[test]
fn the_folder_and_its_files_are_private() {
    let folder = tempdir().unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.put("draft", "t", "secret").unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(folder.path()), 0o700);
    let modes: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| mode(&entry.unwrap().path())).collect();
    assert_eq!(modes, [0o600; 4]);
}

#[test]
fn format_1_opens() {
    let folder = tempdir().unwrap();
    let fixture = include_str!("../../tests/fixtures/store-v1.sql");
    Connection::open(folder.path().join("store.sqlite")).unwrap().execute_batch(fixture).unwrap();
    let store = Store::open(folder.path()).unwrap();
    let records = store.list::<String>("example", "thread-1/").unwrap();
    assert_eq!(records[1], ("thread-1/turn-1".to_owned(), "written second: 日本語".to_owned()));
    assert_eq!(store.history(Prompt).unwrap(), ["Fix the checkout test"]);
    assert_eq!(store.history(Shell).unwrap(), ["cargo test"]);
}

#[test]
fn migrations_apply_once_and_all_or_none() {
    let connection = Connection::open_in_memory().unwrap();
    let (first, second) = ("CREATE TABLE t (a); INSERT INTO t VALUES (1)", "UPDATE t SET a = a + 1");
    let value = || connection.query_row("SELECT a FROM t", [], |row| row.get::<_, u32>(0)).unwrap();
    schema::migrate(&connection, &[first]).unwrap();
    schema::migrate(&connection, &[first, second, "not SQL"]).unwrap_err();
    assert_eq!(value(), 1);
    schema::migrate(&connection, &[first, second]).unwrap();
    schema::migrate(&connection, &[first, second]).unwrap();
    assert_eq!(value(), 2);
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let folder = tempdir().unwrap();
    Store::open(folder.path()).unwrap().connection.pragma_update(None, "user_version", 99).unwrap();
    let bytes = || fs::read(folder.path().join("store.sqlite")).unwrap();
    let before = bytes();
    assert!(matches!(Store::open(folder.path()), Err(StoreError::Newer { found: 99, .. })));
    assert!(bytes() == before);
}

#[test]
fn each_damaged_store_is_set_aside_once_and_whole() {
    let folder = tempdir().unwrap();
    let mut kept = Vec::new();
    for garbage in ["not a database", "nor is this"] {
        fs::write(folder.path().join("store.sqlite"), garbage).unwrap();
        let moved = race(folder.path(), |store| {
            store.put("draft", "t", "works").unwrap();
            store.set_aside().map(Path::to_owned)
        });
        kept.extend(moved.into_iter().flatten());
    }
    let kept: Vec<_> = kept.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    assert_eq!(kept, ["not a database", "nor is this"]);
}

#[test]
fn damage_found_by_a_query_is_set_aside_at_the_next_opening() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("store.sqlite");
    Store::open(folder.path()).unwrap().put("draft", "t", "words").unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[4096..].fill(0xAA);
    fs::write(&path, &bytes).unwrap();

    let first = Store::open(folder.path()).unwrap();
    assert!(matches!(first.get::<String>("draft", "t"), Err(StoreError::Damaged(_))));
    let second = Store::open(folder.path()).unwrap();
    assert!(fs::read(second.set_aside().unwrap()).unwrap() == bytes);
    second.put("draft", "t", "new").unwrap();

    // A process that still has the old file must not condemn the new one, nor remove its log.
    first.get::<String>("draft", "t").unwrap_err();
    drop(first);
    let third = Store::open(folder.path()).unwrap();
    assert_eq!(third.set_aside(), None);
    assert_eq!(third.get::<String>("draft", "t").unwrap().unwrap(), "new");
}

#[test]
fn a_full_store_refuses_the_write_and_keeps_the_old_value() {
    let folder = tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.put("draft", "t", "old").unwrap();
    store.connection.pragma_update(None, "max_page_count", 1).unwrap();
    assert!(store.put("draft", "t", &"x".repeat(100_000)).unwrap_err().to_string().contains("disk is full"));
    assert_eq!(store.get::<String>("draft", "t").unwrap().unwrap(), "old");
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = Store::open(&file.path().join("state")).unwrap_err().to_string();
    assert!(error.contains(file.path().to_str().unwrap()), "{error}");
}
