//! Changing one setting in `config.toml` and leaving the rest as the user wrote it.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use toml_edit::{Document, Item, TableLike, Value};

use crate::config::source::Source;
use crate::config::{Folders, Problem, names, read_text};

/// Sets `key`, which is a name such as `theme` or a path such as `models.small`. A file that cannot be read is refused.
pub fn save_setting(folders: &Folders, key: &str, value: Value) -> Result<(), Problem> {
    rewrite(folders, key, |document, old| {
        let mut document = document.into_mut();
        // In a file of only comments, toml_edit would put the first setting above them.
        let mut new = String::new();
        if document.is_empty() && !old.trim().is_empty() {
            new = format!("{}\n", old.trim_end());
            document.set_trailing("");
        }
        set(document.as_table_mut(), key, value)?;
        Ok(new + &document.to_string())
    })
}

/// Gives a top-level setting its default again. Its line becomes a comment, so the comments around it stay too.
pub fn unset_setting(folders: &Folders, name: &str) -> Result<(), Problem> {
    rewrite(folders, name, |document, old| {
        let spelling = document.iter().map(|(spelt, _)| spelt).find(|spelt| names::same(spelt, name));
        let found = spelling.and_then(|spelt| document.get_key_value(spelt));
        let span = found.and_then(|(key, item)| Some(key.span()?.start..item.as_value()?.span()?.end));
        let mut new = old.to_owned();
        if let Some(span) = span {
            new.replace_range(span.clone(), &format!("# {}", old[span].replace('\n', "\n# ")));
        }
        Ok(new)
    })
}

fn rewrite(
    folders: &Folders,
    key: &str,
    edit: impl FnOnce(Document<String>, &str) -> io::Result<String>,
) -> Result<(), Problem> {
    let path = folders.config_file();
    let failed = |error: io::Error| Problem::with_file(&path, format!("cannot save {key:?}: {error}."));
    let (target, old) = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => (path.clone(), String::new()),
        _ => (path.canonicalize().map_err(failed)?, read_text(&path).map_err(failed)?),
    };
    let mut new = edit(Source::parse(&path, &old)?.into_document(), &old).map_err(failed)?;
    if old.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    replace(&target, &new).map_err(failed)
}

fn set(table: &mut dyn TableLike, key: &str, mut value: Value) -> io::Result<()> {
    let (name, rest) = key.split_once('.').map_or((key, None), |(name, rest)| (name, Some(rest)));
    let spelling = table.iter().map(|(spelt, _)| spelt).find(|spelt| names::same(spelt, name));
    let spelling = spelling.unwrap_or(name).to_owned();
    if let Some(rest) = rest {
        let inner = table.entry(&spelling).or_insert_with(toml_edit::table).as_table_like_mut();
        return set(inner.ok_or_else(|| io::Error::other(format!("{spelling:?} is not a table")))?, rest, value);
    }
    match table.get_mut(&spelling) {
        Some(Item::Value(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        _ => drop(table.insert(&spelling, Item::Value(value))),
    }
    Ok(())
}

/// A reader sees the old file or the new one, never a part.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(path) {
        // A rename would get round the protection.
        if old.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
