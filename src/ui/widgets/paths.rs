//! Paths and times as people say them.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// Relative to `cwd` if it is inside, and otherwise with `~` for the home folder.
pub fn short_path(path: &Path, cwd: Option<&Path>, home: &Path) -> String {
    let inside = cwd.and_then(|cwd| path.strip_prefix(cwd).ok()).filter(|rest| !rest.as_os_str().is_empty());
    match (inside, path.strip_prefix(home)) {
        (Some(relative), _) => relative.display().to_string(),
        (None, Ok(rest)) if rest.as_os_str().is_empty() => "~".to_owned(),
        (None, Ok(rest)) if home != Path::new("/") => format!("~/{}", rest.display()),
        (None, _) => path.display().to_string(),
    }
}

pub fn ago(seconds_since_epoch: u64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    match now.saturating_sub(seconds_since_epoch) / 60 {
        0 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes}m ago"),
        minutes @ ..1440 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1440),
    }
}
