use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

/// A mistake in one of the user's files. It displays on one line, as `FILE:LINE: what is wrong and what to do`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    pub(super) fn with_file(file: &Path, message: String) -> Self {
        Self { file: file.to_owned(), line: None, message }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        // Problems are also printed straight to the terminal, and they quote names from files.
        format!("{}{line}: {}", self.file.display(), self.message).chars().try_for_each(|letter| {
            if letter.is_control() {
                write!(formatter, "{}", letter.escape_debug())
            } else {
                formatter.write_char(letter)
            }
        })
    }
}

impl std::error::Error for Problem {}
