//! Choosing a Codex. This runs before the first frame, so it starts a process only as a last resort.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use semver::Version;

use super::{Executable, NotUsable, OLDEST_VERSION, package};

/// Returns the `explicit` Codex, or else the one on `PATH`, or else Quire's own copy under `own_copies`.
pub fn find(explicit: Option<&Path>, own_copies: &Path) -> Result<Executable, NotUsable> {
    match explicit {
        Some(path) => chosen(path),
        None => search(&std::env::var_os("PATH").unwrap_or_default(), own_copies),
    }
}

fn chosen(path: &Path) -> Result<Executable, NotUsable> {
    let refuse = |reason: String| NotUsable::BadChoice { path: path.to_owned(), reason };
    let program = which::which(path).map_err(|_| refuse("there is no such executable file".into()))?;
    let codex = identify(program).map_err(refuse)?;
    if codex.version < OLDEST_VERSION {
        return Err(refuse(format!("it is Codex {}, and Quire needs {OLDEST_VERSION} or newer", codex.version)));
    }
    Ok(codex)
}

pub(super) fn search(search_path: &OsStr, own_copies: &Path) -> Result<Executable, NotUsable> {
    on_path(search_path).or_else(|problem| package::own_copy(own_copies).ok_or(problem))
}

fn on_path(search_path: &OsStr) -> Result<Executable, NotUsable> {
    // A relative entry would let the project in the current folder supply its own "codex".
    let path = which::which_in_global("codex", Some(search_path))
        .ok()
        .and_then(|mut found| found.find(|path| path.is_absolute()))
        .ok_or(NotUsable::Missing)?;
    match identify(path.clone()) {
        Ok(Executable { version, .. }) if version < OLDEST_VERSION => Err(NotUsable::TooOld { path, version }),
        Ok(codex) => Ok(codex),
        Err(reason) => Err(NotUsable::Broken { path, reason }),
    }
}

fn identify(program: PathBuf) -> Result<Executable, String> {
    let real = program.canonicalize().map_err(|error| error.to_string())?;
    let native = package::behind_launcher(&real);
    if let Some(codex) = package::describe(native.as_deref().unwrap_or(&real)) {
        return Ok(codex);
    }
    // Not `real`: a version manager's shim acts on the name that it was called by.
    let path = native.unwrap_or(program);
    Ok(Executable { version: ask_version(&path)?, path })
}

fn ask_version(program: &Path) -> Result<Version, String> {
    let output =
        Command::new(program).arg("--version").stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(format!("`--version` failed ({})", output.status));
    }
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .find_map(|line| line.strip_prefix("codex-cli ")?.trim().parse().ok())
        .ok_or_else(|| "`--version` names no version of Codex".into())
}
