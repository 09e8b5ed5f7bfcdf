//! The Codex executable: finding it, and installing the tested version.

mod download;
mod find;
mod install;
mod package;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use semver::Version;

pub use find::find;
pub use install::{Cancelled, Progress, Stage, install};

/// The version that the tests run on, and that [`install`] fetches.
pub const TESTED_VERSION: Version = Version::new(0, 177, 4);

/// The first version whose stable protocol has paged history, steering and shell commands.
pub const OLDEST_VERSION: Version = Version::new(0, 151, 0);

/// A Codex that Quire can use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    pub path: PathBuf,
    pub version: Version,
}

/// Why [`find`] has no Codex to offer.
#[derive(Debug, thiserror::Error)]
pub enum NotUsable {
    #[error("Codex is not installed")]
    Missing,
    #[error("{} is Codex {version}, and Quire needs {OLDEST_VERSION} or newer", path.display())]
    TooOld { path: PathBuf, version: Version },
    #[error("{} does not work as Codex: {reason}", path.display())]
    Broken { path: PathBuf, reason: String },
    /// Installing would not help here: the user's choice always wins.
    #[error("cannot use {}, given by --codex or QUIRE_CODEX: {reason}", path.display())]
    BadChoice { path: PathBuf, reason: String },
}
