//! A TOML file of the user's, read so that every complaint can point at its line.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml_edit::{Document, Item, TableLike};

use super::{Problem, names};

/// Far above any settings, theme or schema file, and small enough to refuse a wrong file at once.
const MAX_FILE_MIB: u64 = 16;

pub(super) struct Source {
    path: PathBuf,
    document: Document<String>,
}

/// One `name = value`, or one `[name]` with what is under it.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    source: &'a Source,
    table: &'a dyn TableLike,
    pub name: &'a str,
    pub item: &'a Item,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Self, Problem> {
        let text = read_text(path).map_err(|error| Problem::with_file(path, format!("cannot be read: {error}.")))?;
        Self::parse(path, &text)
    }

    pub(super) fn parse(path: &Path, text: &str) -> Result<Self, Problem> {
        let document = Document::parse(text.to_owned()).map_err(|error| Problem {
            file: path.to_owned(),
            line: line_of(text, error.span()),
            message: format!("not valid TOML: {}.", error.message()),
        })?;
        Ok(Self { path: path.to_owned(), document })
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries_of(self.document.as_table())
    }

    pub(super) fn into_document(self) -> Document<String> {
        self.document
    }

    fn entries_of<'a>(&'a self, table: &'a dyn TableLike) -> impl Iterator<Item = Entry<'a>> {
        table.iter().map(move |(name, item)| Entry { source: self, table, name, item })
    }
}

impl<'a> Entry<'a> {
    /// What this entry's name stands for among `choices`.
    pub(super) fn identify<T: Copy>(self, what: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        let choice = names::choose(what, self.name, choices).map_err(|message| self.problem(message))?;
        // TOML refuses only a name that is repeated exactly.
        match self.table.iter().find(|(name, _)| names::same(name, self.name)) {
            Some((first, _)) if first != self.name => {
                Err(self.problem(format!("{:?} is already set as {first:?}. Remove one of them.", self.name)))
            }
            _ => Ok(choice),
        }
    }

    pub(super) fn entries(self) -> Result<impl Iterator<Item = Entry<'a>>, Problem> {
        let table = self.item.as_table_like().ok_or_else(|| self.expected(&format!("a table, [{}]", self.name)))?;
        Ok(self.source.entries_of(table))
    }

    pub(super) fn text(self) -> Result<&'a str, Problem> {
        let text = self.item.as_str().map(str::trim).filter(|text| !text.is_empty());
        text.ok_or_else(|| self.expected("a name in quotes"))
    }

    pub(super) fn switch(self) -> Result<bool, Problem> {
        self.item.as_bool().ok_or_else(|| self.expected("true or false, without quotes"))
    }

    pub(super) fn choice<T: Copy>(self, what: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        names::choose(what, self.text()?, choices).map_err(|message| self.problem(message))
    }

    /// Reads a list, or a single value as a list of one. A whole number reads as its digits.
    pub(super) fn list<T>(self, read: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, Problem> {
        let wrong_type = || self.expected("a name in quotes, or a list of them");
        let value = self.item.as_value().ok_or_else(wrong_type)?;
        let values = value.as_array().map_or_else(|| vec![value], |array| array.iter().collect());
        let read_value = |value: &toml_edit::Value| {
            let number = value.as_integer().map(|number| number.to_string());
            let text = value.as_str().or(number.as_deref()).ok_or_else(wrong_type)?;
            read(text).map_err(|message| self.problem_at(value.span(), message))
        };
        values.into_iter().map(read_value).collect()
    }

    pub(super) fn expected(self, form: &str) -> Problem {
        self.problem(format!("{:?} should be {form}.", self.name))
    }

    pub(super) fn problem(self, message: String) -> Problem {
        self.problem_at(self.table.key(self.name).and_then(toml_edit::Key::span), message)
    }

    fn problem_at(self, span: Option<Range<usize>>, message: String) -> Problem {
        Problem { file: self.source.path.clone(), line: line_of(self.source.document.raw(), span), message }
    }
}

fn line_of(text: &str, span: Option<Range<usize>>) -> Option<usize> {
    span.map(|span| 1 + text.bytes().take(span.start).filter(|byte| *byte == b'\n').count())
}

/// Reads a UTF-8 file of the user's, without the byte-order mark that some editors put first.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_MIB << 20 {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {MAX_FILE_MIB} MiB")));
    }
    let text = str::from_utf8(&bytes)
        .map_err(|_| io::Error::new(ErrorKind::InvalidData, "it is in another encoding. Save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
