//! Forgets old checkpoints, and packs the rest into one file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::time::{Duration, SystemTime};

use super::checkpoints::Checkpoints;
use super::error::{At, Result};
use super::index::Index;
use super::journal::Entry;
use super::limits::{KEEP_TIME, KEEP_TURNS};
use super::objects::EMPTY_TREE;
use super::store::{Durability, Lock, Store, age};
use super::turn::{State, TurnRecord};

/// How often pruning is due, and how long an object is kept with no record that names it.
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Each snapshot of a changed tree adds a pack, of two files, and each run of git opens them all.
const MAX_PACK_FILES: usize = 2 * 100;

/// What the remaining records name.
#[derive(Default)]
struct Needed {
    objects: BTreeSet<String>,
    gaps: BTreeSet<String>,
}

impl Checkpoints {
    /// Prunes if it is due, which is once a day or after 100 packs. Otherwise it only looks at two folders.
    ///
    /// A folder keeps its newest [`KEEP_TURNS`] turns, for [`KEEP_TIME`]. A thread's rewinds and reverts are kept for
    /// that time after the last one, and for good if one was cut short. The stores of other folders go once they have
    /// been unused for as long. Snapshots wait while it works, so call it after a turn has ended.
    pub fn prune(&self) -> Result<()> {
        let store = self.project()?.store;
        let is_due = || -> Result<bool> {
            let last = age(&store.folder.join("pruned")).or_else(|| age(&store.folder.join("format")));
            Ok(last.is_some_and(|age| age > DAY) || store.list("objects/pack")?.len() > MAX_PACK_FILES)
        };
        if !is_due()? {
            return Ok(());
        }
        let lock = store.lock()?;
        if is_due()? {
            store.write("pruned", b"", Durability::Cached)?;
            store.prune(&lock)?;
            drop(lock);
            store.remove_unused_neighbours()?;
        }
        Ok(())
    }
}

impl Store {
    fn prune(&self, lock: &Lock) -> Result<()> {
        let mut needed = Needed::default();
        self.prune_turns(&mut needed)?;
        self.prune_journals(&mut needed)?;
        self.prune_recent(&mut needed)?;
        let index = self.read_index()?;
        needed.objects.insert(Index::parse(&index).tree.to_owned());
        needed.objects.remove(EMPTY_TREE);
        self.repack(lock, &needed.objects)?;
        self.write_index(index)?;

        let unneeded = |name: &str| !needed.gaps.contains(name);
        self.remove_where("gaps", |name, age| age > DAY && unneeded(name))?;
        self.remove_where("", |name, _| name.starts_with(".tmp") || name.starts_with("fast_import_crash"))
    }

    fn prune_turns(&self, needed: &mut Needed) -> Result<()> {
        for (rank, (path, age)) in self.list("turns")?.into_iter().enumerate() {
            if rank >= KEEP_TURNS || age > KEEP_TIME {
                fs::remove_file(&path).at(path)?;
            } else if let Some(record) = self.load_or_set_aside::<TurnRecord>(path)? {
                for snapshot in record.before.into_iter().chain(record.after) {
                    needed.objects.insert(snapshot.tree);
                    needed.gaps.extend(snapshot.gaps);
                }
                for file in record.touched.into_values() {
                    let states = [file.proposed, file.original, file.patched.map(|(_, state)| state), file.last];
                    let versions = states.iter().flatten().filter_map(State::version);
                    needed.objects.extend(versions.map(|version| version.id.clone()));
                }
            }
        }
        Ok(())
    }

    fn prune_journals(&self, needed: &mut Needed) -> Result<()> {
        for (path, age) in self.list("journals")? {
            let Some(entries) = self.load_or_set_aside::<Vec<Entry>>(&path)? else { continue };
            if age > KEEP_TIME && !is_cut_short(&entries) {
                fs::remove_file(&path).at(path)?;
                continue;
            }
            let edits = entries.iter().flat_map(|entry| entry.edits.iter().chain(&entry.undo));
            needed.objects.extend(edits.flat_map(|edit| edit.versions()).map(|version| version.id.clone()));
        }
        Ok(())
    }

    fn prune_recent(&self, needed: &mut Needed) -> Result<()> {
        let oldest = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(DAY).as_secs();
        let mut kept = String::new();
        for line in String::from_utf8_lossy(&self.read("recent")?.unwrap_or_default()).lines() {
            if let Some((time, id)) = line.split_once(' ')
                && id.len() == EMPTY_TREE.len()
                && time.parse().is_ok_and(|time: u64| time >= oldest)
            {
                needed.objects.insert(id.to_owned());
                kept.extend(["\n", line]);
            }
        }
        self.write("recent", kept.as_bytes(), Durability::Cached)
    }

    /// The old packs go only once the new one is complete, so a kill at any point loses nothing.
    fn repack(&self, _: &Lock, objects: &BTreeSet<String>) -> Result<()> {
        let git = self.git().set("pack.threads=1").set("pack.writeReverseIndex=false");
        let git = git.subcommand("pack-objects --quiet --revs --delta-base-offset objects/pack/pack");
        let output = git.feed(|input| objects.iter().try_for_each(|id| writeln!(input, "{id}")))?;
        let pack = format!("pack-{}.", String::from_utf8_lossy(output.trim_ascii()));
        let index = format!("objects/pack/{pack}idx");
        if !self.folder.join(&index).exists() {
            return Err(self.damaged(index, "git did not write it"));
        }
        self.remove_where("objects/pack", |name, _| !name.starts_with(&pack))
    }

    fn remove_where(&self, folder: &str, is_unwanted: impl Fn(&str, Duration) -> bool) -> Result<()> {
        for (path, age) in self.list(folder)? {
            if path.file_name().and_then(OsStr::to_str).is_some_and(|name| is_unwanted(name, age)) {
                fs::remove_file(&path).at(path)?;
            }
        }
        Ok(())
    }

    /// Every write to a store passes through its top folder, so that folder's time tells when it was last used.
    fn remove_unused_neighbours(&self) -> Result<()> {
        for (folder, _) in self.list("..")?.into_iter().filter(|(path, age)| *age > KEEP_TIME && path.is_dir()) {
            let store = Store { folder };
            let (file, _) = store.lock_file()?;
            let is_unused = file.try_lock().is_ok() && age(&store.folder).is_some_and(|age| age > KEEP_TIME);
            let is_settled = |(path, _): &(_, _)| matches!(store.load::<Vec<Entry>>(path), Ok(Some(entries)) if !is_cut_short(&entries));
            if is_unused && store.exists().is_ok() && store.list("journals")?.iter().all(is_settled) {
                // Without its index first, a store that is half removed names no tree that is gone.
                store.remove_where("", |name, _| name == "files" || name == "format")?;
                fs::remove_dir_all(&store.folder).at(&store.folder)?;
            }
        }
        Ok(())
    }
}

fn is_cut_short(entries: &[Entry]) -> bool {
    entries.last().is_some_and(|entry| entry.stage.is_writing())
}
