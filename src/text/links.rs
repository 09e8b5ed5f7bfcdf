//! Finds what can be opened: web addresses, and paths of files.

use std::ops::Range;
use std::sync::Arc;

use super::clean::is_control;
use super::{Ink, Row, Span};

/// Terminals drop longer addresses, and each cell of a link repeats it.
const MAX_LINK_BYTES: usize = 2048;
const WEB_SCHEMES: [&str; 2] = ["https://", "http://"];
/// Extensions that tell a bare file name from a field access such as `self.items`.
const FILE_EXTENSIONS: &str = "c cc cfg conf cpp cs css csv dart ex exs go h hpp hs html ini java js json jsx kt lock \
    lua md mjs nix php proto py rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml zig";

impl Row {
    /// Makes a link of each web address in the text, and of each path that has a line number.
    pub(super) fn link_addresses(&mut self) {
        self.link_each(|text, from| next_address(text, from).map(|found| (found.clone(), link_to(&text[found]))), true);
        self.link_paths(':');
    }

    /// Makes a link of each path that holds `mark`. It keeps its look, as a listing would otherwise be all lines.
    pub(super) fn link_paths(&mut self, mark: char) {
        self.link_each(|text, from| next_path(text, from, mark), false);
    }

    fn link_each(&mut self, next: impl Fn(&str, usize) -> Option<Found>, is_styled: bool) {
        if !self.spans.iter().any(|span| span.link.is_none() && next(&span.text, 0).is_some()) {
            return;
        }
        for span in std::mem::take(&mut self.spans) {
            let mut done = 0;
            while let Some((found, link)) = next(&span.text, done).filter(|_| span.link.is_none()) {
                self.spans.extend((found.start > done).then(|| span.slice(done..found.start)));
                done = found.end;
                let mut linked = span.slice(found);
                linked.style.underline |= is_styled && link.is_some();
                if is_styled && linked.style.ink == Ink::Text {
                    linked.style.ink = Ink::Link;
                }
                self.spans.push(Span { link, ..linked });
            }
            self.spans.extend((done < span.text.len()).then(|| span.slice(done..span.text.len())));
        }
    }
}

type Found = (Range<usize>, Option<Arc<str>>);

fn next_path(text: &str, from: usize, mark: char) -> Option<Found> {
    let is_part = |character: char| character.is_alphanumeric() || "/._-~@+:".contains(character);
    text[from..]
        .match_indices(mark)
        .scan(from, |looked_to, (at, _)| {
            let at = from + at;
            if at < *looked_to {
                return Some(None);
            }
            let start = from + text[from..at].trim_end_matches(is_part).len();
            *looked_to = text.len() - text[at..].trim_start_matches(is_part).len();
            let word = text[start..*looked_to].trim_end_matches(['.', ':']);
            // What begins with a host's name is no file.
            let has_host = word.split_once('/').is_some_and(|(first, _)| first.trim_start_matches('.').contains('.'));
            let is_whole =
                [start, start + word.len()].iter().all(|&edge| super::measure::floor_boundary(text, edge) == edge);
            let link = link_for_code(word).filter(|_| word.contains(mark) && !has_host && is_whole);
            Some(link.map(|link| (start..start + word.len(), Some(link))))
        })
        .flatten()
        .next()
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
