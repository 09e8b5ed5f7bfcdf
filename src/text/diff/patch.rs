//! Splits a git-style diff into its files.

use crate::text::document::without_ending;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FilePatch {
    /// None for a file that is added.
    pub old_path: Option<String>,
    /// None for a file that is deleted.
    pub new_path: Option<String>,
    /// From the first `@@` on. Empty for a binary file, or where only the name or the mode changed.
    pub hunks: String,
}

pub fn split_patch(patch: &str) -> Vec<FilePatch> {
    let mut files: Vec<FilePatch> = Vec::new();
    for whole_line in patch.split_inclusive('\n') {
        let line = without_ending(whole_line);
        if let Some(paths) = line.strip_prefix("diff --git ") {
            // Names may hold spaces, but unless the file moved they are equally long. If it did, later lines tell.
            let (old, new) = paths.split_at(paths.floor_char_boundary(paths.len() / 2));
            files.push(FilePatch {
                old_path: path(old, "a/"),
                new_path: path(new.trim_start(), "b/"),
                hunks: String::new(),
            });
            continue;
        }
        let Some(file) = files.last_mut() else { continue };
        if !file.hunks.is_empty() || line.starts_with("@@") {
            file.hunks.push_str(whole_line);
        } else if let Some(name) = line.strip_prefix("--- ") {
            file.old_path = path(name, "a/");
        } else if let Some(name) = line.strip_prefix("+++ ") {
            file.new_path = path(name, "b/");
        } else if let Some(name) = line.strip_prefix("rename from ") {
            file.old_path = path(name, "");
        } else if let Some(name) = line.strip_prefix("rename to ") {
            file.new_path = path(name, "");
        } else if line.starts_with("new file mode") {
            file.old_path = None;
        } else if line.starts_with("deleted file mode") {
            file.new_path = None;
        }
    }
    files
}

fn path(name: &str, prefix: &str) -> Option<String> {
    // Git puts a tab after a name that holds a space.
    let name = name.strip_suffix('\t').unwrap_or(name);
    let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).map_or_else(|| name.to_owned(), unquote);
    (name != "/dev/null").then(|| name.strip_prefix(prefix).unwrap_or(&name).to_owned())
}

/// Undoes the C escapes with which git writes unusual names.
fn unquote(name: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), name.as_bytes());
    loop {
        let byte;
        (byte, rest) = match rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', rest @ ..] => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), rest)
            }
            [b'\\', letter, rest @ ..] => (
                b"abtnvfr".iter().zip(0x07..).find(|(known, _)| *known == letter).map_or(*letter, |(_, byte)| byte),
                rest,
            ),
            [byte, rest @ ..] => (*byte, rest),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
    }
}
