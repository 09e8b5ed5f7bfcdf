//! Quire's folders and store, shared by everything in one process.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::config::Folders;
use crate::store::Store;

#[derive(Clone)]
pub struct Machine(Arc<Shared>);

struct Shared {
    folders: Folders,
    keeper_program: Option<PathBuf>,
    /// Opened on first use, which keeps it off the way to the first frame.
    store: OnceLock<Mutex<Store>>,
    store_problem: Mutex<Option<String>>,
}

impl Machine {
    /// `keeper_program` is the `quire` binary. A program that only uses the library has none.
    pub fn new(folders: Folders, keeper_program: Option<PathBuf>) -> Self {
        Self(Arc::new(Shared { folders, keeper_program, store: OnceLock::new(), store_problem: Mutex::new(None) }))
    }

    pub fn folders(&self) -> &Folders {
        &self.0.folders
    }

    pub(super) fn keeper_program(&self) -> Option<&Path> {
        self.0.keeper_program.as_deref()
    }

    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.0.store.get_or_init(|| Mutex::new(self.open_store())).lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What went wrong in opening the store, given once.
    pub fn take_store_problem(&self) -> Option<String> {
        self.0.store_problem.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn open_store(&self) -> Store {
        let (store, problem) = match Store::open(&self.0.folders.state) {
            Ok(store) => {
                let problem = store.set_aside().map(|aside| {
                    format!(
                        "Quire's store was damaged, so it starts a new one. The old one is kept as {}.",
                        aside.display()
                    )
                });
                (store, problem)
            }
            Err(error) => (Store::in_memory(), Some(format!("Drafts and picks will not outlast this run: {error}"))),
        };
        *self.0.store_problem.lock().unwrap_or_else(PoisonError::into_inner) = problem;
        store
    }
}
