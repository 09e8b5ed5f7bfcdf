//! Finding files to mention, and completing paths in shell mode.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::Job;
use crate::codex::Machine;

/// A larger tree is no project, and walking on would only burn time and memory.
const MOST_FILES: usize = 500_000;
const MOST_MATCHES: usize = 50;
/// Nobody looks through more, and another letter narrows them.
const MOST_PATHS: usize = 1000;

/// The files and folders that git would not ignore, relative to the folder. They are one text, with NUL after
/// each, since freeing so many strings would hold up a key.
pub struct ListFiles(pub PathBuf);

impl Job for ListFiles {
    type Output = Arc<str>;

    fn run(self, _: &Machine) -> Self::Output {
        let walk = WalkBuilder::new(&self.0)
            .hidden(false)
            .require_git(false)
            .filter_entry(|it| it.file_name() != ".git")
            .build();
        let names = walk.flatten().skip(1).filter_map(|entry| {
            let path = entry.path().strip_prefix(&self.0).ok()?.to_str()?;
            Some(if entry.file_type()?.is_dir() { format!("{path}/\0") } else { format!("{path}\0") })
        });
        names.take(MOST_FILES).collect::<String>().into()
    }
}

pub struct MatchFiles {
    pub files: Arc<str>,
    pub query: String,
}

impl Job for MatchFiles {
    type Output = Vec<String>;

    fn run(self, _: &Machine) -> Self::Output {
        let pattern = Pattern::new(&self.query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
        let mut rank = |file: &str| pattern.score(Utf32Str::new(file, &mut buffer), &mut matcher);
        let mut ranked: Vec<_> = self
            .files
            .split_terminator('\0')
            .filter_map(|file| Some((Reverse(rank(file)?), file.len(), file)))
            .collect();
        if ranked.len() > MOST_MATCHES {
            ranked.select_nth_unstable(MOST_MATCHES);
            ranked.truncate(MOST_MATCHES);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., file)| file.to_owned()).collect()
    }
}

/// The ways to go on with the start of a path, each as a shell word.
pub struct CompletePath {
    pub cwd: PathBuf,
    pub word: String,
}

impl Job for CompletePath {
    type Output = Vec<String>;

    fn run(self, machine: &Machine) -> Self::Output {
        let (folder, start) = self.word.split_at(self.word.rfind('/').map_or(0, |slash| slash + 1));
        let unquoted = |word: &str| shlex::split(word).and_then(|mut words| words.pop()).unwrap_or_default();
        let (place, start) = (self.cwd.join(expand_home(&unquoted(folder), &machine.folders().home)), unquoted(start));
        let completions = fs::read_dir(place).into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let fits = name.starts_with(&start) && (!name.starts_with('.') || !start.is_empty());
            let end = if fits && entry.path().is_dir() { "/" } else { " " };
            // A name that starts with a dash would be read as an option.
            let folder = if folder.is_empty() && name.starts_with('-') { "./" } else { folder };
            Some(format!("{folder}{}{end}", shlex::try_quote(&name).ok().filter(|_| fits)?))
        });
        let mut completions: Vec<String> = completions.collect();
        completions.sort_unstable();
        completions.truncate(MOST_PATHS);
        completions
    }
}

pub fn expand_home(path: &str, home: &Path) -> PathBuf {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => home.join(rest.trim_start_matches('/')),
        _ => path.into(),
    }
}
