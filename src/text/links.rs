//! Finds what can be opened: web addresses, and paths of files.

use std::ops::Range;
use std::sync::Arc;

use super::clean::is_control;
use super::{Ink, Row};

/// Terminals drop longer addresses, and each cell of a link repeats it.
const MAX_LINK_BYTES: usize = 2048;
const WEB_SCHEMES: [&str; 2] = ["https://", "http://"];
/// Extensions that tell a bare file name from a field access such as `self.items`.
const FILE_EXTENSIONS: &str = "c cc cfg conf cpp cs css csv dart ex exs go h hpp hs html ini java js json jsx kt lock \
    lua md mjs nix php proto py rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml zig";

impl Row {
    /// Makes a link of each web address in the text.
    pub(super) fn link_addresses(&mut self) {
        if !self.spans.iter().any(|span| span.text.contains("://")) {
            return;
        }
        for span in std::mem::take(&mut self.spans) {
            let mut done = 0;
            while let Some(found) = next_address(&span.text, done).filter(|_| span.link.is_none()) {
                self.spans.extend((found.start > done).then(|| span.slice(done..found.start)));
                done = found.end;
                let mut address = span.slice(found);
                address.link = link_to(&address.text);
                address.style.underline = address.link.is_some();
                if address.style.ink == Ink::Text {
                    address.style.ink = Ink::Link;
                }
                self.spans.push(address);
            }
            self.spans.extend((done < span.text.len()).then(|| span.slice(done..span.text.len())));
        }
    }
}

fn next_address(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].match_indices("http").find(|(at, _)| is_web_address(&text[from + at..]))?.0;
    let mut depth = 0;
    let length = text[start..].find(|character: char| {
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        let is_foreign_punctuation = !character.is_ascii() && !character.is_alphanumeric();
        depth < 0 || is_foreign_punctuation || matches!(character, ' ' | '<' | '>' | '"' | '`')
    });
    let address = &text[start..length.map_or(text.len(), |length| start + length)];
    let end = start + address.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']).len();
    Some(start..super::measure::floor_boundary(text, end)).filter(|found| !found.is_empty())
}

pub(super) fn is_web_address(text: &str) -> bool {
    WEB_SCHEMES.iter().any(|scheme| text.strip_prefix(scheme).is_some_and(|rest| !rest.is_empty()))
}

/// The link for the target of a markdown link: a web address, or a path with an optional `:line`. Other schemes
/// start programs, so they get none.
pub(super) fn link_to(target: &str) -> Option<Arc<str>> {
    if target.len() > MAX_LINK_BYTES || target.contains(is_control) {
        return None;
    }
    if is_web_address(target) {
        return Some(target.into());
    }
    let (path, line) = split_line(target.strip_prefix("file://").unwrap_or(target));
    if path.is_empty() || path.contains(':') {
        return None;
    }
    Some(line.map_or_else(|| path.into(), |line| format!("{path}:{line}").into()))
}

/// The link for inline code that looks like the path of a file.
pub(super) fn link_for_code(code: &str) -> Option<Arc<str>> {
    let (path, line) = split_line(code);
    let (stem, extension) = path.rsplit_once('.')?;
    let has_folder = stem.contains('/') && extension.starts_with(char::is_alphabetic) && !extension.contains('/');
    let is_file = has_folder || (!stem.is_empty() && FILE_EXTENSIONS.split(' ').any(|known| known == extension));
    let is_one_word = path.chars().all(|character| character.is_alphanumeric() || "/._-~@+".contains(character));
    (is_file && is_one_word && (line.is_some() || path == code)).then(|| link_to(code))?
}

/// Parts `path:12`, `path:12:5`, `path:12-20` or `path#L12` into the path and its first line.
fn split_line(target: &str) -> (&str, Option<u32>) {
    let Some((path, place)) = target.split_once([':', '#']) else { return (target, None) };
    let digits = place.trim_start_matches('L').split([':', '-', 'C']).next();
    match digits.and_then(|digits| digits.parse().ok()) {
        None if target[path.len()..].starts_with(':') => (target, None),
        line => (path, line),
    }
}
