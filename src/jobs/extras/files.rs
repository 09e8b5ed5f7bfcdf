//! Paths that the user types after a command.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::codex::{Machine, usable_folder};
use crate::jobs::Job;
use crate::jobs::files::expand_home;

pub struct Exists(pub PathBuf);

impl Job for Exists {
    type Output = bool;
    const IS_QUICK: bool = true;

    fn run(self, _: &Machine) -> bool {
        self.0.symlink_metadata().is_ok()
    }
}

/// Gives the folder with its links followed, which is how the sandbox will see it.
pub struct FindFolder {
    pub typed: String,
    pub cwd: PathBuf,
}

impl Job for FindFolder {
    type Output = Result<PathBuf>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        usable_folder(&expand(&self.typed, &self.cwd, machine))
    }
}

/// It never replaces a file, nor writes through a link.
pub fn write_new(path: &Path, text: &str) -> Result<()> {
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} exists already. Name another file", path.display())
        }
        written => written.with_context(|| format!("cannot write {}", path.display())),
    }
}

pub(super) fn expand(typed: &str, cwd: &Path, machine: &Machine) -> PathBuf {
    let unquoted = ['"', '\''].into_iter().find_map(|quote| typed.strip_prefix(quote)?.strip_suffix(quote));
    cwd.join(expand_home(unquoted.unwrap_or(typed), &machine.folders().home))
}
