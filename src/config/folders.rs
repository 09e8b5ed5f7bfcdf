use std::env;
use std::path::{Path, PathBuf};

use directories::BaseDirs;

const APP: &str = "quire";

/// Where Quire keeps things. None of these need exist: whoever writes to one creates it, private to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folders {
    /// The user's settings and themes.
    pub config: PathBuf,
    /// The store.
    pub state: PathBuf,
    /// Large things that cannot be thrown away at will.
    pub data: PathBuf,
    pub cache: PathBuf,
    /// What is of use only while a process lives.
    pub runtime: PathBuf,
    pub home: PathBuf,
    pub codex_home: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot find your home folder. Set HOME to its full path")]
pub struct NoHome;

impl Folders {
    pub fn locate() -> Result<Self, NoHome> {
        let platform = BaseDirs::new().filter(|platform| platform.home_dir().is_absolute()).ok_or(NoHome)?;
        Ok(Self::from_variables(&platform, |name| env::var_os(name).map(PathBuf::from)))
    }

    /// Every folder under one root, for work that must leave the user's own alone.
    pub fn under(root: &Path) -> Self {
        Self {
            config: root.join("config"),
            state: root.join("state"),
            data: root.join("data"),
            cache: root.join("cache"),
            runtime: root.join("run"),
            home: root.to_owned(),
            codex_home: root.join("codex"),
        }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// Where Quire installs Codex.
    pub fn own_codex(&self) -> PathBuf {
        self.data.join("codex")
    }

    fn from_variables(platform: &BaseDirs, variable: impl Fn(&str) -> Option<PathBuf>) -> Self {
        // `directories` ignores these on macOS. A relative one would let the current project supply the settings.
        let xdg = |name| variable(name).filter(|path| path.is_absolute()).map(|path| path.join(APP));
        let state = xdg("XDG_STATE_HOME").unwrap_or_else(|| match platform.state_dir() {
            Some(state) => state.join(APP),
            None => platform.data_dir().join(APP).join("state"),
        });
        let cache = xdg("XDG_CACHE_HOME").unwrap_or_else(|| platform.cache_dir().join(APP));
        let home = platform.home_dir();
        Self {
            config: xdg("XDG_CONFIG_HOME").unwrap_or_else(|| platform.config_dir().join(APP)),
            data: xdg("XDG_DATA_HOME").unwrap_or_else(|| platform.data_dir().join(APP)),
            // After `su`, and on WSL, the variable often names a folder that is missing or is someone else's.
            runtime: xdg("XDG_RUNTIME_DIR")
                .filter(|runtime| runtime.parent().is_some_and(is_writable))
                .unwrap_or_else(|| if can_hold_files(&state) { &state } else { &cache }.join("run")),
            cache,
            state,
            home: home.to_owned(),
            // Made absolute, because Codex is started in another folder. An empty value has no absolute form.
            codex_home: variable("CODEX_HOME")
                .and_then(|path| std::path::absolute(path).ok())
                .unwrap_or_else(|| home.join(".codex")),
        }
    }
}

fn can_hold_files(folder: &Path) -> bool {
    folder.ancestors().find(|it| it.exists()).is_some_and(|nearest| nearest.is_dir() && is_writable(nearest))
}

fn is_writable(folder: &Path) -> bool {
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_place_every_folder_and_nothing_is_created() {
        let root = tempfile::tempdir().unwrap();
        let folders = Folders::from_variables(&BaseDirs::new().unwrap(), |_| Some(root.path().to_owned()));
        for folder in [folders.config, folders.state, folders.data, folders.cache, folders.runtime] {
            assert_eq!(folder, root.path().join("quire"));
        }
        assert_eq!(folders.codex_home, root.path());
        assert_eq!(root.path().read_dir().unwrap().count(), 0);
    }

    #[test]
    fn empty_relative_and_stale_variables_are_ignored() {
        let platform = BaseDirs::new().unwrap();
        let root = tempfile::tempdir().unwrap();
        let folders = Folders::from_variables(&platform, |name| match name {
            "CODEX_HOME" => Some(PathBuf::new()),
            "XDG_RUNTIME_DIR" => Some(root.path().join("missing")),
            _ => Some("in/the/project".into()),
        });
        assert_eq!(folders, Folders::from_variables(&platform, |_| None));
        assert_eq!(folders.runtime, folders.state.join("run"));
        assert_eq!(folders.codex_home, folders.home.join(".codex"));
    }
}
