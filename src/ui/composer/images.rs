//! Attaching images: by path, by dropping a file on the terminal, or from the clipboard.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::keys::{edit, insert_paste};
use crate::conversation::Level;
use crate::jobs::files::expand_home;
use crate::jobs::images::{CheckImages, Clipped, ReadClipboard, is_named_like_image};
use crate::ui::App;

/// Room for the paths of a few dozen files.
const LONGEST_DROP: usize = 8192;

pub fn attach(app: &mut App, path: &str) {
    if path.is_empty() {
        return app.job(ReadClipboard, |app, clipped| match clipped {
            Ok(Clipped::Image(path)) => add(app, vec![path]),
            Ok(Clipped::Text(text)) => super::paste(app, &text),
            Err(error) => app.flash(Level::Warning, format!("{error}.")),
        });
    }
    app.job(CheckImages(vec![as_path(app, path)]), |app, checked| match checked {
        Ok(paths) => add(app, paths),
        Err(error) => app.flash(Level::Error, format!("Not attached: {error:#}.")),
    });
}

/// A terminal pastes the full paths of the files that are dropped on it. Says whether this paste may be such.
pub fn dropped(app: &mut App, pasted: &str) -> bool {
    if pasted.len() > LONGEST_DROP || app.tab().composer.shell.is_some() {
        return false;
    }
    let is_full = |path: &&str| ["/", "~/", "file://"].iter().any(|start| path.starts_with(start));
    let words = shlex::split(&pasted.replace('\r', "\n")).filter(|words| words.iter().all(|it| is_full(&it.as_str())));
    let paths: Vec<PathBuf> = match words {
        Some(words) => words.iter().map(|word| located(app, word)).collect(),
        None => Some(pasted.trim()).filter(is_full).map(|path| located(app, path)).into_iter().collect(),
    };
    if paths.is_empty() || !paths.iter().all(|path| is_named_like_image(path)) {
        return false;
    }
    let pasted = pasted.to_owned();
    app.job(CheckImages(paths), move |app, checked| match checked {
        Ok(paths) => add(app, paths),
        Err(_) => insert_paste(app, &pasted),
    });
    true
}

/// Takes a path as it is, or quoted or escaped for a shell.
fn as_path(app: &App, text: &str) -> PathBuf {
    match shlex::split(text).as_deref() {
        Some([word]) => located(app, word),
        _ => located(app, text),
    }
}

fn located(app: &App, path: &str) -> PathBuf {
    let path = path.strip_prefix("file://").map_or(path.into(), |it| percent_decode_str(it).decode_utf8_lossy());
    app.tab().conversation.cwd().join(expand_home(&path, &app.setup.folders.home))
}

fn add(app: &mut App, paths: Vec<PathBuf>) {
    edit(app, |app| app.tab_mut().composer.images.extend(paths));
}
