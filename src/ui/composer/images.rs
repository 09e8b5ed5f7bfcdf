//! Attaching images: by path, by dropping a file on the terminal, or from the clipboard.

use std::path::PathBuf;

use super::keys::{edit, insert_paste};
use crate::conversation::Level;
use crate::jobs::files::expand_home;
use crate::jobs::images::{CheckImage, Clipped, ReadClipboard, is_named_like_image};
use crate::ui::App;

const LONGEST_PATH: usize = 4096;

pub fn attach(app: &mut App, path: &str) {
    if path.is_empty() {
        return app.job(ReadClipboard, |app, clipped| match clipped {
            Ok(Clipped::Image(path)) => add(app, path),
            Ok(Clipped::Text(text)) => super::paste(app, &text),
            Err(error) => app.flash(Level::Warning, format!("{error}.")),
        });
    }
    app.job(CheckImage(as_path(app, path)), |app, checked| match checked {
        Ok(path) => add(app, path),
        Err(error) => app.flash(Level::Error, format!("Not attached: {error:#}.")),
    });
}

/// A terminal pastes the path of a file that is dropped on it. Says whether this paste may be one.
pub fn dropped(app: &mut App, pasted: &str) -> bool {
    if pasted.len() > LONGEST_PATH || pasted.trim().contains(['\r', '\n']) || app.tab().composer.shell.is_some() {
        return false;
    }
    let path = as_path(app, pasted);
    if !is_named_like_image(&path) {
        return false;
    }
    let pasted = pasted.to_owned();
    app.job(CheckImage(path), move |app, checked| match checked {
        Ok(path) => add(app, path),
        Err(_) => insert_paste(app, &pasted),
    });
    true
}

/// Takes a path as it is, quoted or escaped for a shell, or as a file address.
fn as_path(app: &App, text: &str) -> PathBuf {
    let text = text.trim();
    let path = match text.strip_prefix("file://") {
        Some(encoded) => percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned(),
        None => shlex::split(text)
            .and_then(|words| <[String; 1]>::try_from(words).ok())
            .map_or(text.to_owned(), |[word]| word),
    };
    app.tab().conversation.cwd().join(expand_home(&path, &app.setup.folders.home))
}

fn add(app: &mut App, path: PathBuf) {
    edit(app, |app| app.tab_mut().composer.images.push(path));
}
